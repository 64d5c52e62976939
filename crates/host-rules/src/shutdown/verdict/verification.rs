//! Runs the checks on a record, and joins their results.

use nodewise_model::units;
use nodewise_proto::{
    Verdict,
    v1::{ShutdownCheck, ShutdownRecord, ShutdownVerification},
};

use super::{
    check_result::{CheckResult, Fault, RecordGap, Violation},
    completion, deadlines, host, journal, order,
    timeline::Timeline,
    unmounts,
};

/// The verification of one record, and the violations of all its checks.
pub fn judge(record: &ShutdownRecord) -> (ShutdownVerification, Vec<Violation>) {
    let mut timeline = Timeline::of(record);
    let completion = completion::check(record);
    let mut run = |problem: &str, check: fn(&mut Timeline) -> CheckResult| match why_no_stages(record, &completion) {
        Some(gap) => CheckResult::gap(gap),
        None if !problem.is_empty() => CheckResult::gap(RecordGap::Unreadable(problem.into())),
        None => check(&mut timeline),
    };
    let were_pods_watched = why_no_stages(record, &completion).is_none() && record.pods_problem.is_empty();
    let by_journal = journal::deadlines(record).filter(|_| !were_pods_watched && !record.cancelled);
    let journal_events = journal::events(record, by_journal.is_some());
    let order = run(&record.pods_problem, order::check);
    let deadlines = by_journal.unwrap_or_else(|| run(&record.pods_problem, deadlines::check));
    let mut unmounts = run(&record.mounts_problem, unmounts::check);
    if unmounts.violations.is_empty() {
        unmounts.violations.extend(journal::unmount_wait(record));
    }
    let mut results =
        vec![("order", order), ("deadlines", deadlines), ("unmounts", unmounts), ("completion", completion)];
    results.extend(journal::of(record).and_then(host::check).map(|result| ("host", result)));
    let worst = results.iter().map(|(_, result)| result.verdict()).fold(Verdict::Passed, Verdict::min);
    let checks: Vec<ShutdownCheck> = results.iter().map(|(name, result)| result.to_proto(name)).collect();
    let (exits, still_running) = timeline.exits();
    let verification = ShutdownVerification {
        verdict: worst.as_str().into(),
        summary: summary(&checks),
        checks,
        exits,
        still_running,
        unmounts: unmounts::listed(&timeline),
        complete: completion::is_over(record),
        notes: journal::notes(record),
        journal_events,
        record: Some(record.clone()),
        ..ShutdownVerification::default()
    };
    (verification, results.into_iter().flat_map(|(_, result)| result.violations).collect())
}

/// Why the record has no stages to judge, if it has none.
fn why_no_stages(record: &ShutdownRecord, completion: &CheckResult) -> Option<RecordGap> {
    if record.cancelled {
        Some(RecordGap::Cancelled)
    } else if completion.violations.iter().any(|violation| violation.fault != Fault::CutShort) {
        Some(RecordGap::NoStages)
    } else if record.from_journal {
        Some(RecordGap::NoAgent)
    } else if record.watched_until.is_none() {
        Some(RecordGap::NotWatched)
    } else if record.plan.as_ref().is_none_or(|plan| plan.configured.is_none()) {
        Some(RecordGap::NoPlan)
    } else {
        None
    }
}

fn summary(checks: &[ShutdownCheck]) -> String {
    let mut violations = checks.iter().flat_map(|check| &check.violations);
    match (violations.next(), violations.count(), checks.iter().find_map(|check| check.gaps.first())) {
        (Some(only), 0, _) => format!("The shutdown failed: {only}."),
        (Some(first), more, _) => {
            format!("The shutdown failed: {first}; and {}.", units::count(more, "more violation"))
        }
        (None, _, Some(gap)) => format!("Nothing was seen to go wrong, but {gap}."),
        (None, _, None) => "Every pod stopped in order and in time, and no volume was left mounted.".into(),
    }
}
