//! Checks that each pod exited by itself before its deadline.
//!
//! Only a process's parent learns how it ended, so a pod that lasted until its deadline is taken to have been killed.

use jiff::{SignedDuration, Timestamp};
use nodewise_proto::time::from_proto;

use super::{
    check_result::{CheckResult, Fault, RecordGap, Violation},
    journal,
    timeline::{ObservedPod, Timeline},
};
use crate::shutdown::{dependencies::StagedPod, fixes};

/// The agent can get logind's signal this much later than the kubelet does.
const TOLERANCE: SignedDuration = SignedDuration::from_millis(250);

pub fn check(timeline: &mut Timeline) -> CheckResult {
    let mut result = CheckResult::default();
    let mut killed = Vec::new();
    for (name, pod) in &timeline.pods {
        let Some(staged) = pod.staged else {
            result.gaps.push(RecordGap::NotInPlan { pod: name.clone() });
            continue;
        };
        if staged.is_nodewise() {
            continue;
        }
        let last_seen = pod.exit.unwrap_or(timeline.watched_until);
        let is_late = timeline.deadline(staged).is_some_and(|deadline| reaches(last_seen, deadline));
        if is_late && pod.watched.already_gone {
            result.gaps.push(RecordGap::GoneBeforeWatch { pod: name.clone() });
        } else if is_late {
            let fault = Fault::Killed(fixes::owner_of(staged.pod));
            result.violations.push(Violation { fault, evidence: describe(timeline, pod, staged) });
            killed.push(name.clone());
        } else if pod.exit.is_none() && !kubelet_saw_it_stop(timeline, staged) {
            result.gaps.push(RecordGap::StillRunning { pod: name.clone(), offset: timeline.offset(last_seen) });
        }
    }
    for name in killed {
        timeline.pods.entry(name).and_modify(|pod| pod.killed = true);
    }
    result
}

fn reaches(time: Timestamp, deadline: Timestamp) -> bool {
    deadline.duration_since(time) <= TOLERANCE
}

/// The kubelet's `killPods` leaves a stage early only when all its pods have stopped. So if the kubelet finished before
/// a pod's deadline, the pod stopped in time, although the agent did not see it. Its line about the pod shows the same.
fn kubelet_saw_it_stop(timeline: &Timeline, staged: StagedPod) -> bool {
    let end = timeline.record.kubelet.as_ref().and_then(|kubelet| from_proto(kubelet.end_time));
    let limit = timeline.deadline(staged).map(|deadline| deadline.min(timeline.time_up(staged.stage)));
    let mut logged = journal::of(timeline.record).into_iter().flat_map(|journal| &journal.pods);
    let logged = logged.find(|pod| pod.namespace == staged.pod.namespace && pod.name == staged.pod.name);
    let stopped = logged.and_then(|pod| from_proto(pod.stopped_time));
    [end.zip(limit), stopped.zip(timeline.deadline(staged))]
        .into_iter()
        .flatten()
        .any(|(time, limit)| !reaches(time, limit))
}

fn describe(timeline: &Timeline, pod: &ObservedPod, staged: StagedPod) -> String {
    let (name, grace) = (staged.name(), staged.pod.kill_after_seconds);
    match pod.exit {
        Some(exit) => format!("{name} was killed at its deadline, after {grace}s, at {}", timeline.offset(exit)),
        None => format!("{name} was still running at its deadline, after {grace}s"),
    }
}
