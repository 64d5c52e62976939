//! Checks that the kubelet began a graceful shutdown and finished it.
//!
//! The kubelet's `processShutdownEvent` writes both times to its file `graceful_node_shutdown_state`. Where that says
//! nothing, its lines in the journal do.

use nodewise_proto::v1::{KubeletShutdownState, ShutdownJournal, ShutdownPlan, ShutdownRecord};

use super::{
    check_result::{CheckResult, Fault, RecordGap},
    journal,
};

pub fn check(record: &ShutdownRecord) -> CheckResult {
    if record.cancelled {
        return CheckResult::gap(RecordGap::Cancelled);
    }
    let (kubelet, journal) = (record.kubelet.clone().unwrap_or_default(), journal::of(record));
    if kubelet.end_time.is_some() || journal.is_some_and(|journal| journal.kubelet_end_time.is_some()) {
        return CheckResult::default();
    }
    let cut_short =
        || CheckResult::violation(Fault::CutShort, "the node went down before the kubelet finished its stages");
    match journal.filter(|journal| journal.kubelet_start_time.is_some() || !journal.pods.is_empty()) {
        _ if kubelet.start_time.is_some() && !is_over(record) => CheckResult::gap(RecordGap::NotBootedAgain),
        _ if kubelet.start_time.is_some() => cut_short(),
        Some(journal) if journal.host_stop_time.is_some() && !journal.incomplete => cut_short(),
        // The kubelet's last line may be among those that were lost.
        Some(_) => CheckResult::gap(RecordGap::JournalIncomplete),
        None => not_begun(record, &kubelet, journal),
    }
}

/// Whether the boot has ended, so that nothing more will be added to its record.
pub fn is_over(record: &ShutdownRecord) -> bool {
    record.from_journal || !record.next_boot_id.is_empty()
}

fn not_begun(
    record: &ShutdownRecord,
    kubelet: &KubeletShutdownState,
    journal: Option<&ShutdownJournal>,
) -> CheckResult {
    let none = |fault, why: &str| CheckResult::violation(fault, format!("there was no graceful shutdown, since {why}"));
    let fault = if record.from_journal { Fault::NoStagesRun } else { Fault::NotGraceful };
    let was_announced = record.watched_until.is_some() || journal.is_some_and(|journal| !journal.action.is_empty());
    match (&record.plan, journal.filter(|_| !was_announced).and_then(why_unannounced)) {
        (Some(ShutdownPlan { configured: Some(false), .. }), _) => none(Fault::NotConfigured, "it was not configured"),
        (Some(ShutdownPlan { armed: Some(false), armed_reason, .. }), _) => {
            none(fault, &format!("it was not armed ({armed_reason})"))
        }
        _ if !is_over(record) => CheckResult::gap(RecordGap::NotBootedAgain),
        _ if !kubelet.problem.is_empty() => CheckResult::gap(RecordGap::Unreadable(kubelet.problem.clone())),
        (_, Some(why)) => none(fault, why),
        _ if record.from_journal && !was_announced => CheckResult::gap(RecordGap::NoEndInJournal),
        // A state file that is absent may only have been left out of a copy.
        _ if record.from_journal
            && (kubelet.earlier_start_time.is_none() || journal.is_some_and(|it| it.incomplete)) =>
        {
            CheckResult::gap(RecordGap::NoKubeletLines)
        }
        _ if kubelet.path.is_empty() => CheckResult::gap(RecordGap::NoKubeletStateFile),
        _ if was_announced => none(fault, "the kubelet did not act on logind's signal"),
        _ => none(fault, "the node lost power, crashed, or was stopped in a way that bypasses logind"),
    }
}

/// Why logind told the kubelet of no shutdown, if the journal shows that.
fn why_unannounced(journal: &ShutdownJournal) -> Option<&'static str> {
    match journal.host_stop_time {
        _ if journal.incomplete => None,
        Some(_) => Some("systemd was told to stop the host directly, which bypasses logind"),
        None => (journal.left_open && !journal.host_finished)
            .then_some("the node lost power, crashed or was reset: its journal breaks off and was never closed"),
    }
}
