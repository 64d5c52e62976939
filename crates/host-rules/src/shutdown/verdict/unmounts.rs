//! Checks that each volume was unmounted while that was still possible.

use jiff::{SignedDuration, Timestamp};
use nodewise_proto::{
    time::from_proto,
    v1::{VolumeUnmount, WatchedMount, WatchedPod},
};

use super::{
    check_result::{CheckResult, Fault, RecordGap, Violation},
    timeline::{ObservedPod, Timeline},
};

/// The agent sees the first stage begin, an exit and an unmount this much apart from the kubelet.
const TOLERANCE: SignedDuration = SignedDuration::from_millis(250);
/// The start of a later stage is an estimate, and can be this much too early.
const ESTIMATE_TOLERANCE: SignedDuration = SignedDuration::from_secs(1);

pub fn check(timeline: &mut Timeline) -> CheckResult {
    let mut result = CheckResult::default();
    for mount in &timeline.record.mounts {
        let user = timeline.pods.iter().find(|(_, pod)| is_mount_of(mount, pod.watched));
        let volume = match user {
            Some((_, pod)) if pod.staged.is_some_and(|staged| staged.is_nodewise()) => continue,
            Some((name, _)) => format!("volume {} of {name}", mount.volume),
            None => mount.path.clone(),
        };
        let evidence = match from_proto(mount.unmount_time) {
            Some(time) => why_late(timeline, mount, user, time)
                .map(|why| format!("{volume} was unmounted only at {}: {why}", timeline.offset(time))),
            None => why_left(timeline, mount, user).map(|why| format!("{volume} was left mounted: {why}")),
        };
        match evidence {
            Some(evidence) => {
                result.violations.push(Violation { fault: Fault::LeftMounted(mount.driver.clone()), evidence });
                timeline.failed_mounts.push(&mount.path);
            }
            None if mount.unmount_time.is_some() => {}
            None => result.gaps.push(RecordGap::StillMounted { volume }),
        }
    }
    result
}

/// Why a volume that was still mounted at the end of the watch could no longer be unmounted. `None` if it still could.
fn why_left(timeline: &Timeline, mount: &WatchedMount, user: Option<(&String, &ObservedPod)>) -> Option<String> {
    if let Some((exit, name)) = first_exit_of_needed(timeline, mount, user) {
        return Some(format!("it needs {name}, which exited at {}", timeline.offset(exit)));
    }
    let time_up = user.and_then(|(_, pod)| pod.staged).map(|staged| timeline.time_up(staged.stage));
    if let Some(time_up) = time_up.filter(|time_up| *time_up <= timeline.watched_until) {
        return Some(format!("its stage's time was up at {}", timeline.offset(time_up)));
    }
    let none_left = timeline.record.pods_problem.is_empty() && timeline.pods.values().all(|pod| pod.exit.is_some());
    (none_left && !mount.driver.is_empty()).then(|| "no pod was left to unmount it".into())
}

/// Why an unmount came too late, if it did. A staging mount belongs to no stage, and the kubelet never waits for one.
fn why_late(
    timeline: &Timeline,
    mount: &WatchedMount,
    user: Option<(&String, &ObservedPod)>,
    time: Timestamp,
) -> Option<String> {
    let stage = user?.1.staged?.stage;
    if let Some((exit, name)) = first_exit_of_needed(timeline, mount, user)
        && time.duration_since(exit) > TOLERANCE
        && timeline.pods.get(name).is_some_and(|needed| !needed.watched.already_gone)
    {
        return Some(format!("it needs {name}, which exited at {}", timeline.offset(exit)));
    }
    let (time_up, tolerance) = (timeline.time_up(stage), if stage == 0 { TOLERANCE } else { ESTIMATE_TOLERANCE });
    (time.duration_since(time_up) > tolerance)
        .then(|| format!("its stage's time was up at {}", timeline.offset(time_up)))
}

/// When the first of a volume's driver and servers exited, and which that was.
fn first_exit_of_needed<'a>(
    timeline: &Timeline<'a>,
    mount: &WatchedMount,
    user: Option<(&String, &ObservedPod)>,
) -> Option<(Timestamp, &'a String)> {
    let volumes = timeline.plan.volumes.iter().filter(|volume| match user {
        Some((name, _)) => volume.pod == *name && volume.name == mount.volume,
        None => !mount.driver.is_empty() && volume.driver == mount.driver,
    });
    volumes.flat_map(|volume| &volume.needs).filter_map(|name| Some((timeline.pods.get(name)?.exit?, name))).min()
}

fn is_mount_of(mount: &WatchedMount, pod: &WatchedPod) -> bool {
    !mount.pod_uid.is_empty() && mount.pod_uid == pod.uid
}

/// The record's mounts in the order in which they were unmounted, followed by those that never were.
pub fn listed(timeline: &Timeline) -> Vec<VolumeUnmount> {
    let record = timeline.record;
    let unmounts = record.mounts.iter().map(|mount| {
        let user = record.pods.iter().find(|pod| is_mount_of(mount, pod));
        let has_failed = timeline.failed_mounts.contains(&mount.path.as_str());
        VolumeUnmount {
            volume: mount.volume.clone(),
            pod: user.map(|pod| format!("{}/{}", pod.namespace, pod.name)).unwrap_or_default(),
            path: mount.path.clone(),
            time: mount.unmount_time,
            left_mounted: mount.unmount_time.is_none() && has_failed,
            late: mount.unmount_time.is_some() && has_failed,
        }
    });
    let mut unmounts: Vec<VolumeUnmount> = unmounts.collect();
    unmounts.sort_by_key(|unmount| (unmount.time.is_none(), from_proto(unmount.time)));
    unmounts
}
