//! What the journal adds to a verification: deadlines where no witness saw them, lines of the timeline, and notes.

use nodewise_model::units;
use nodewise_proto::{
    UnitOutcome,
    time::{ProtoTime, from_proto},
    v1::{JournalEvent, JournalPod, ShutdownJournal, ShutdownRecord, Subject},
};

use super::{
    check_result::{CheckResult, Fault, RecordGap, Violation},
    completion, host,
};
use crate::shutdown::{
    dependencies::{self, StagedPod},
    fixes,
};

/// The runtime allows a container this long, whatever its grace.
const MIN_GRACE_SECONDS: i64 = 2;
/// The kubelet logs a pod's stop once its sandbox and network are gone too, which alone can use up a grace this short.
const SHORT_GRACE_SECONDS: i64 = 5;
/// journald stamps a line when it reads it, so the kubelet's own span can be this much longer than the journal's.
const TOLERANCE_SECONDS: f64 = 0.25;
/// A pod that stops later than this before its stage's end leaves too little time to tell that an unmount was stuck.
const MIN_UNMOUNT_WAIT_SECONDS: f64 = 3.0;

/// A record's journal, if it could be read.
pub fn of(record: &ShutdownRecord) -> Option<&ShutdownJournal> {
    record.journal.as_ref().filter(|journal| journal.problem.is_empty())
}

pub fn seconds_between(start: Option<ProtoTime>, end: Option<ProtoTime>) -> Option<f64> {
    Some(from_proto(end)?.duration_since(from_proto(start)?).as_secs_f64())
}

/// Judges the deadlines by the kubelet's lines. `None` if it logged none.
pub fn deadlines(record: &ShutdownRecord) -> Option<CheckResult> {
    let journal = of(record).filter(|journal| journal.kubelet_start_time.is_some())?;
    let mut result = CheckResult::default();
    for pod in journal.pods.iter().filter(|pod| !is_nodewise(record, pod)) {
        if has_overrun(pod, record, journal) {
            let owner = planned(record, pod).map(|staged| fixes::owner_of(staged.pod));
            let owner = owner.unwrap_or_else(|| Subject::new("Pod", &pod.namespace, &pod.name));
            let evidence = format!("{} had not stopped at its deadline, after {}s", name(pod), allowed_seconds(pod));
            result.violations.push(Violation { fault: Fault::Overran(owner), evidence });
        } else if pod.stopped_time.is_none() {
            result.gaps.push(RecordGap::StillStopping { subject: name(pod) });
        } else if used_its_grace(pod, journal) {
            result.gaps.push(RecordGap::KilledOrSlow { pod: name(pod) });
        }
    }
    if journal.incomplete || journal.kubelet_end_time.is_none() {
        result.gaps.push(RecordGap::JournalIncomplete);
    }
    Some(result)
}

/// The kubelet ends a stage once its pods have stopped and their volumes are unmounted. So if a stage ran out well
/// after its last pod had stopped, an unmount did not return, even if the mount table no longer showed it.
pub fn unmount_wait(record: &ShutdownRecord) -> Option<Violation> {
    let journal = of(record).filter(|journal| journal.kubelet_start_time.is_some() && !journal.incomplete)?;
    let had_stopped = |pod: &JournalPod, time_up| {
        from_proto(pod.stop_time) >= from_proto(time_up)
            || seconds_between(pod.stopped_time, time_up).is_some_and(|waited| waited >= MIN_UNMOUNT_WAIT_SECONDS)
    };
    let mut timeouts = journal.stage_timeout_times.iter().map(|time| Some(*time));
    let time_up = timeouts.find(|time_up| journal.pods.iter().all(|pod| had_stopped(pod, *time_up)))?;
    let offset = seconds_between(record.start_time, time_up)?;
    let evidence = format!("the kubelet was still waiting for an unmount when a stage's time was up, at {offset:+.1}s");
    Some(Violation { fault: Fault::LeftMounted(String::new()), evidence })
}

fn planned<'a>(record: &'a ShutdownRecord, pod: &JournalPod) -> Option<StagedPod<'a>> {
    dependencies::staged_pods(record.plan.as_ref()?)
        .find(|staged| staged.pod.namespace == pod.namespace && staged.pod.name == pod.name)
}

/// With no plan, only the names that the chart gives them mark nodewise's own pods.
fn is_nodewise(record: &ShutdownRecord, pod: &JournalPod) -> bool {
    let by_name = || ["nodewise-agent-", "nodewise-aggregator-"].iter().any(|name| pod.name.contains(name));
    planned(record, pod).map_or_else(by_name, |staged| staged.is_nodewise())
}

fn name(pod: &JournalPod) -> String {
    format!("{}/{}", pod.namespace, pod.name)
}

fn allowed_seconds(pod: &JournalPod) -> i64 {
    pod.grace_seconds.max(MIN_GRACE_SECONDS)
}

fn has_overrun(pod: &JournalPod, record: &ShutdownRecord, journal: &ShutdownJournal) -> bool {
    let may_be_its_sandbox = pod.stopped_time.is_some() && pod.grace_seconds <= SHORT_GRACE_SECONDS;
    used_its_grace(pod, journal) && !may_be_its_sandbox && !is_nodewise(record, pod)
}

fn used_its_grace(pod: &JournalPod, journal: &ShutdownJournal) -> bool {
    // The kubelet says nothing more of a pod once systemd has stopped it, and a missing line may have been dropped.
    let silent_until = journal.kubelet_end_time.or(journal.host_stop_time).filter(|_| !journal.incomplete);
    let taken = seconds_between(pod.stop_time, pod.stopped_time.or(silent_until));
    taken.is_some_and(|taken| taken + TOLERANCE_SECONDS >= allowed_seconds(pod) as f64)
}

/// The lines that the journal adds to the timeline. Pods are among them only if they were judged from it.
pub fn events(record: &ShutdownRecord, with_pods: bool) -> Vec<JournalEvent> {
    let Some(journal) = of(record) else { return Vec::new() };
    let mut events: Vec<JournalEvent> = Vec::new();
    let mut add = |time: Option<ProtoTime>, subject: &str, observed: &str, failed| {
        let place = events.partition_point(|event| from_proto(event.time) <= from_proto(time));
        if time.is_some() {
            events.insert(place, JournalEvent { time, subject: subject.into(), observed: observed.into(), failed });
        }
    };
    for pod in journal.pods.iter().filter(|_| with_pods) {
        let (is_late, time) = (has_overrun(pod, record, journal), journal.kubelet_end_time.or(journal.end_time));
        match pod.stopped_time {
            None => add(time, &name(pod), "had not stopped", is_late),
            stopped => add(stopped, &name(pod), if is_late { "stopped at its deadline" } else { "stopped" }, is_late),
        }
    }
    if record.kubelet.as_ref().is_none_or(|kubelet| kubelet.end_time.is_none()) {
        add(journal.kubelet_end_time, "kubelet", "finished", false);
    }
    add(journal.host_stop_time, "systemd", "began to stop the host", false);
    for unit in &journal.units {
        let failed = host::fault(unit, journal).is_some();
        let is_busy_as_usual =
            !failed && !unit.mount_path.is_empty() && UnitOutcome::of(&unit.outcome) == UnitOutcome::Failed;
        if !is_busy_as_usual {
            add(unit.end_time.or(journal.end_time), host::subject(unit), &host::observed(unit, journal), failed);
        }
    }
    match journal.host_finished {
        true => add(journal.end_time, "systemd", "finished", false),
        false => {
            add(journal.host_stop_time.or(journal.kubelet_start_time).and(journal.end_time), "journal", "ends", false)
        }
    }
    events
}

/// Where the evidence is from, how long the host took, and what the journal did not show.
pub fn notes(record: &ShutdownRecord) -> Vec<String> {
    let mut notes = Vec::new();
    if record.from_journal {
        notes.push("This is read from the node's journal, with no agent's record, so it cannot pass.".into());
    }
    if record.soft_reboot {
        notes.push("A soft reboot keeps the boot ID, so the node's next shutdown will replace this record.".into());
    }
    match &record.journal {
        Some(journal) if !journal.problem.is_empty() => {
            notes.push(format!("What the host did after the kubelet is not known: {}.", journal.problem));
        }
        Some(journal) => notes.extend(host_notes(record, journal)),
        None if completion::is_over(record) => {
            notes.push("What the host did after the kubelet is not known: this agent did not read the journal.".into());
        }
        None => {}
    }
    notes
}

fn host_notes(record: &ShutdownRecord, journal: &ShutdownJournal) -> Vec<String> {
    let mut notes = Vec::new();
    let (host, whole) = (
        seconds_between(journal.host_stop_time, journal.end_time),
        seconds_between(record.start_time, journal.end_time),
    );
    match host.zip(whole) {
        Some((host, whole)) if journal.host_finished => {
            notes.push(format!("systemd took {host:.1}s to stop the host, and the whole shutdown took {whole:.1}s."));
        }
        Some((host, _)) => {
            let why = match record.soft_reboot {
                true => "journald stops early in a soft reboot",
                false => "either /var/log is a mount of its own, or the node was cut off",
            };
            notes.push(format!("The journal ends {host:.1}s after systemd began to stop the host: {why}."));
        }
        None => notes.push("The journal does not show systemd stopping the host.".into()),
    }
    if let Some(away) = seconds_between(journal.end_time, journal.next_boot_time).filter(|away| *away >= 0.0) {
        notes.push(format!("The journal resumes {} later, by the node's clock.", units::span(away.round() as i64)));
    }
    if journal.incomplete {
        notes.push("The journal lacks entries: they are dropped, rotated away, damaged or past a limit.".into());
    }
    if journal.more_units > 0 {
        notes.push(format!("Only the worst units are listed, without {} more.", journal.more_units));
    }
    notes
}
