//! Checks what systemd did once the kubelet had let go, which only the journal shows.

use nodewise_proto::{
    UnitOutcome,
    v1::{HostUnit, ShutdownJournal},
};

use super::{
    check_result::{CheckResult, Fault, RecordGap, Violation},
    journal::seconds_between,
};

/// `None` where the journal shows nothing wrong but does not reach the end. Many healthy nodes keep no journal or
/// close it early, and their verdict rests on the other checks.
pub fn check(journal: &ShutdownJournal) -> Option<CheckResult> {
    let mut result = CheckResult::default();
    for unit in &journal.units {
        let evidence = format!("{} {}", subject(unit), observed(unit, journal));
        match fault(unit, journal) {
            Some(fault) => result.violations.push(Violation { fault, evidence }),
            None if UnitOutcome::of(&unit.outcome) == UnitOutcome::Unfinished => {
                result.gaps.push(RecordGap::StillStopping { subject: subject(unit).into() });
            }
            None => {}
        }
    }
    let saw_all = journal.host_stop_time.is_some() && journal.host_finished && !journal.incomplete;
    (saw_all || !result.violations.is_empty() || !result.gaps.is_empty()).then_some(result)
}

pub fn fault(unit: &HostUnit, journal: &ShutdownJournal) -> Option<Fault> {
    let is_mount = !unit.mount_path.is_empty();
    match UnitOutcome::of(&unit.outcome) {
        UnitOutcome::Stopped => None,
        _ if is_mount && has_hung(unit, journal) => Some(Fault::UnmountFailed),
        // /var and the like are busy at every shutdown, and systemd unmounts them after its last unit.
        UnitOutcome::Failed if unit.is_volume => Some(Fault::UnmountFailed),
        // What a user left running in a login session is no fault of the node.
        UnitOutcome::TimedOut if unit.name.starts_with("session-") || unit.name.starts_with("user@") => None,
        UnitOutcome::TimedOut if is_container(unit) => Some(Fault::UnitTimedOut("a container".into())),
        UnitOutcome::TimedOut => Some(Fault::UnitTimedOut(unit.name.clone())),
        UnitOutcome::Failed | UnitOutcome::Unfinished => None,
    }
}

/// An `umount` that is stuck in the kernel cannot be killed, so only its time shows that it hung.
fn has_hung(unit: &HostUnit, journal: &ShutdownJournal) -> bool {
    UnitOutcome::of(&unit.outcome) == UnitOutcome::TimedOut
        || seconds_taken(unit, journal).is_some_and(|seconds| seconds >= UnitOutcome::SLOW_SECONDS as f64)
}

fn is_container(unit: &HostUnit) -> bool {
    unit.name.ends_with(".scope") && ["cri-containerd-", "crio-", "docker-"].iter().any(|it| unit.name.starts_with(it))
}

fn seconds_taken(unit: &HostUnit, journal: &ShutdownJournal) -> Option<f64> {
    seconds_between(unit.stop_time, unit.end_time.or(journal.end_time))
}

pub fn subject(unit: &HostUnit) -> &str {
    if unit.mount_path.is_empty() { &unit.name } else { &unit.mount_path }
}

/// What happened to a unit, to follow its name.
pub fn observed(unit: &HostUnit, journal: &ShutdownJournal) -> String {
    let span = |word| seconds_taken(unit, journal).map(|seconds| format!(" {word} {seconds:.1}s")).unwrap_or_default();
    match (UnitOutcome::of(&unit.outcome), !unit.mount_path.is_empty()) {
        (UnitOutcome::Stopped, true) => format!("was unmounted by systemd{}", span("in")),
        (UnitOutcome::Unfinished, true) if has_hung(unit, journal) => {
            format!("hung in its unmount{}, until the journal ends", span("for"))
        }
        (_, true) if has_hung(unit, journal) => format!("hung in its unmount{}", span("for")),
        (UnitOutcome::Unfinished, _) => format!("had not stopped{}", span("after")),
        (_, true) => "could not be unmounted".into(),
        (UnitOutcome::TimedOut, false) => format!("was killed at its timeout{}", span("after")),
        (UnitOutcome::Failed, false) => "failed to stop".into(),
        (UnitOutcome::Stopped, false) => format!("stopped{}", span("after")),
    }
}
