//! Judging a shutdown's record against the plan inside it.
//!
//! Order, deadlines, unmounts and completion are judged apart. A violation that was seen makes a check `failed`, and
//! a gap in what was seen makes it `unknown`. Only a check with neither has `passed`.

mod completion;
mod deadlines;
mod order;
#[cfg(test)]
mod tests;
mod timeline;
mod unmounts;

use nodewise_model::units;
use nodewise_proto::v1::{ShutdownCheck, ShutdownRecord, ShutdownVerification, Subject};
use timeline::Timeline;

use crate::World;

pub const PASSED: &str = "passed";
pub const FAILED: &str = "failed";
pub const UNKNOWN: &str = "unknown";

/// What went wrong, without the particulars of one shutdown.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    TooEarly(Subject),
    Killed(Subject),
    /// With the volume's CSI driver, if it has one.
    LeftMounted(String),
    CutShort,
    /// There was no graceful shutdown, since it was turned off.
    NotConfigured,
    /// There was none, though it was turned on.
    NotGraceful,
}

/// What one check saw.
#[derive(Debug, Default)]
struct Seen {
    violations: Vec<(Fault, String)>,
    gaps: Vec<String>,
}

impl Seen {
    fn gap(reason: impl Into<String>) -> Self {
        Self { gaps: vec![reason.into()], ..Self::default() }
    }

    fn violation(fault: Fault, detail: impl Into<String>) -> Self {
        Self { violations: vec![(fault, detail.into())], ..Self::default() }
    }

    fn to_check(&self, name: &str) -> ShutdownCheck {
        ShutdownCheck {
            name: name.into(),
            verdict: verdict(!self.violations.is_empty(), !self.gaps.is_empty()).into(),
            violations: self.violations.iter().map(|(_, detail)| detail.clone()).collect(),
            gaps: self.gaps.clone(),
        }
    }
}

fn verdict(has_violation: bool, has_gap: bool) -> &'static str {
    match (has_violation, has_gap) {
        (true, _) => FAILED,
        (false, true) => UNKNOWN,
        (false, false) => PASSED,
    }
}

/// Judges the shutdown that ended one boot of a node, or its last shutdown if `boot_id` is empty.
pub fn verify(world: &World, node: &str, boot_id: &str) -> ShutdownVerification {
    let verification = match record_of(world, node, boot_id) {
        Ok(record) => judge(record).0,
        Err(absence) => {
            ShutdownVerification { verdict: UNKNOWN.into(), summary: absence.to_string(), ..Default::default() }
        }
    };
    let last = world.past.shutdowns.named(node).and_then(|records| records.last());
    let last_boot = last.map(|last| if last.next_boot_id.is_empty() { &last.boot_id } else { &last.next_boot_id });
    let current_boot_id = current_boot(world, node).or(last_boot).cloned().unwrap_or_default();
    ShutdownVerification { node: node.into(), current_boot_id, ..verification }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoRecord {
    #[error("No shutdown of this node has been recorded. The agent records each one from the time it is installed.")]
    Never,
    #[error("There is no record of the end of that boot. The node may still be in it.")]
    OfThatBoot,
    #[error("The node has booted again, and its agent has not yet said how the boot before ended.")]
    NotYet,
}

/// Never an older record in the place of one that is missing.
pub fn record_of<'a>(world: &'a World, node: &str, boot_id: &str) -> Result<&'a ShutdownRecord, NoRecord> {
    let mut records = world.past.shutdowns.named(node).into_iter().flatten().rev();
    if !boot_id.is_empty() {
        return records.find(|record| record.boot_id == boot_id).ok_or(NoRecord::OfThatBoot);
    }
    // By boot before by time, since a node's clock can be set back.
    let current = current_boot(world, node);
    let of_boot = |field: fn(&ShutdownRecord) -> &String| records.clone().find(|record| Some(field(record)) == current);
    match of_boot(|record| &record.boot_id).or(of_boot(|record| &record.next_boot_id)) {
        Some(record) => Ok(record),
        None => match records.next().ok_or(NoRecord::Never)? {
            last if current.is_some() && !last.next_boot_id.is_empty() => Err(NoRecord::NotYet),
            last => Ok(last),
        },
    }
}

fn current_boot<'a>(world: &'a World, node: &str) -> Option<&'a String> {
    let by_kubelet = world.cluster.nodes.named(node).map(|node| &node.status.node_info.boot_id);
    let by_agent = world.reports.named(node).map(|latest| &latest.report.boot_id);
    by_kubelet.into_iter().chain(by_agent).find(|boot_id| !boot_id.is_empty())
}

/// The verification of one record, and each violation with its fault.
pub fn judge(record: &ShutdownRecord) -> (ShutdownVerification, Vec<(Fault, String)>) {
    let mut timeline = Timeline::of(record);
    let completion = completion::check(record);
    let mut unless_unseen = |problem: &str, check: fn(&mut Timeline) -> Seen| match why_unseen(record, &completion) {
        Some(reason) => Seen::gap(reason),
        None if !problem.is_empty() => Seen::gap(problem),
        None => check(&mut timeline),
    };
    let seen = [
        ("order", unless_unseen(&record.pods_problem, order::check)),
        ("deadlines", unless_unseen(&record.pods_problem, deadlines::check)),
        ("unmounts", unless_unseen(&record.mounts_problem, unmounts::check)),
        ("completion", completion),
    ];
    let checks: Vec<ShutdownCheck> = seen.iter().map(|(name, seen)| seen.to_check(name)).collect();
    let any = |verdict| checks.iter().any(|check| check.verdict == verdict);
    let (exits, still_running) = timeline.exits();
    let verification = ShutdownVerification {
        verdict: verdict(any(FAILED), any(UNKNOWN)).into(),
        summary: summary(&checks),
        checks,
        exits,
        still_running,
        unmounts: unmounts::listed(record),
        complete: !record.next_boot_id.is_empty(),
        record: Some(record.clone()),
        ..ShutdownVerification::default()
    };
    (verification, seen.into_iter().flat_map(|(_, seen)| seen.violations).collect())
}

/// Why there are no stages to judge.
fn why_unseen(record: &ShutdownRecord, completion: &Seen) -> Option<&'static str> {
    if record.cancelled {
        Some(completion::CANCELLED)
    } else if completion.violations.iter().any(|(fault, _)| *fault != Fault::CutShort) {
        Some("the kubelet ran no stages")
    } else if record.watched_until.is_none() {
        Some("the agent saw no shutdown: it was not running, or could not reach logind")
    } else if record.plan.as_ref().is_none_or(|plan| plan.configured.is_none()) {
        Some("the kubelet's configuration was not known, so there was no plan")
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
