//! The verdict on all the shutdowns since a time.

use jiff::{SignedDuration, Timestamp};
use nodewise_model::{Kind, units};
use nodewise_proto::{
    Verdict,
    time::{from_proto, to_proto},
    v1::{Basis, ShutdownRoll},
};
use nodewise_rules::{Gap, World};

use super::rows::Row;
use crate::{
    caveat::{self, Caveat},
    history_coverage::HistoryCoverage,
};

/// After a gap the nodes are compared with those before it, and agents send their records again. So a gap hides only a
/// node that joined and left within it, which takes longer than this. A control plane's own reboot does not.
const MAX_HARMLESS_GAP: SignedDuration = SignedDuration::from_mins(10);
/// The caller's clock may be this far ahead of the source's.
const MAX_CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(1);

pub fn coverage(world: &World, since: Option<Timestamp>) -> HistoryCoverage {
    HistoryCoverage::of_boots(&world.past, followed_since(world), since)
}

/// To the second, as people and `date` write a time.
fn followed_since(world: &World) -> Option<Timestamp> {
    let first = world.past.boots.iter().filter_map(|known| from_proto(known.first_seen)).min()?;
    Timestamp::from_second(first.as_second()).ok()
}

/// What limits the answer without putting the verdict in doubt is added to `basis`.
pub fn judge(world: &World, since: Timestamp, rows: &[Row], accept_replaced: bool, basis: &mut Basis) -> ShutdownRoll {
    let down = || rows.iter().filter(|row| row.status.shutdown_count > 0);
    let count = |verdict| down().filter(|row| Verdict::of(&row.status.verdict) == verdict).count();
    let replaced = down().filter(|row| row.is_replaced_cleanly).count();
    let accepted = if accept_replaced { replaced } else { 0 };
    let (failed, unknown, passed) =
        (count(Verdict::Failed), count(Verdict::Unknown) - accepted, count(Verdict::Passed));

    let coverage = coverage(world, Some(since));
    let is_harmless = |gap: &Gap| gap.end.is_some_and(|end| end.duration_since(gap.start) <= MAX_HARMLESS_GAP);
    let (harmless, harmful): (Vec<Gap>, Vec<Gap>) = coverage.gaps().iter().copied().partition(is_harmless);
    let without_agent = rows.iter().filter(|row| row.runs_no_agent).count();
    let mut gaps: Vec<Caveat> = match (world.past.since, followed_since(world)) {
        (None, _) => vec![Caveat::NoShutdownHistory],
        (_, None) => vec![Caveat::BootsNotFollowed],
        _ => coverage.start_caveat().into_iter().chain(harmful.into_iter().map(Caveat::HistoryGap)).collect(),
    };
    gaps.extend((!world.cluster.has_all(Kind::Node)).then_some(Caveat::NodesNotCurrent));
    gaps.extend(
        (since.duration_since(world.now) > MAX_CLOCK_SKEW).then_some(Caveat::SinceIsInTheFuture { now: world.now }),
    );
    gaps.extend((rows.len() == without_agent).then_some(Caveat::NoNodeSelected));
    caveat::append(basis, (without_agent > 0).then_some(Caveat::NodesWithoutAgent(without_agent)));
    caveat::append(basis, harmless.into_iter().map(Caveat::HistoryGap));

    let verdict = match (failed, unknown) {
        (1.., _) => Verdict::Failed,
        (0, 0) if gaps.is_empty() => Verdict::Passed,
        (0, _) => Verdict::Unknown,
    };
    let parts = [(failed, "failed"), (unknown, "unknown"), (passed, "passed"), (accepted, "accepted as replaced")];
    let parts: Vec<String> =
        parts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")).collect();
    let summary = match down().count() {
        0 if gaps.is_empty() => format!("No node went down since {since:.0}."),
        0 => format!("No node is known to have gone down since {since:.0}."),
        all => format!("{} went down since {since:.0}: {}.", units::count(all, "node"), parts.join(", ")),
    };
    let advice = (replaced > accepted).then(|| {
        let nodes = units::count(replaced, "deleted node");
        format!(
            "{nodes} passed every check that needs no further boot. To count that as a pass, add --accept-replaced."
        )
    });
    ShutdownRoll {
        advice: advice.unwrap_or_default(),
        since: Some(to_proto(since)),
        verdict: verdict.as_str().into(),
        summary,
        failed_count: failed as u32,
        unknown_count: unknown as u32,
        passed_count: passed as u32,
        replaced_count: replaced as u32,
        gaps: gaps.iter().map(Caveat::to_proto).collect(),
    }
}
