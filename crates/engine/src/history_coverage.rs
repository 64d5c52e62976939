//! How much of the time that a question asks about is covered by history.

use jiff::Timestamp;
use nodewise_proto::{time::to_proto, v1};
use nodewise_rules::{Gap, Past};

use crate::caveat::Caveat;

const MAX_GAPS_LISTED: usize = 100;
const MAX_GAPS_DESCRIBED: usize = 3;

pub(crate) struct HistoryCoverage {
    /// `None` where no history is kept.
    kept_since: Option<Timestamp>,
    /// `None` for a question about all of the past.
    asked_since: Option<Timestamp>,
    gaps: Vec<Gap>,
}

impl HistoryCoverage {
    pub fn of_entries(past: &Past, asked_since: Option<Timestamp>) -> Self {
        let is_asked_about = |gap: &&Gap| gap.end.is_none() || gap.end >= asked_since;
        let gaps = past.limits.gaps.iter().filter(is_asked_about).copied().collect();
        Self { kept_since: past.since, asked_since, gaps }
    }

    pub fn of_decisions(past: &Past, asked_since: Option<Timestamp>) -> Self {
        Self { kept_since: past.since.max(past.limits.decisions_removed_until), ..Self::of_entries(past, asked_since) }
    }

    pub fn of_evictions(past: &Past, asked_since: Option<Timestamp>) -> Self {
        Self { kept_since: past.since.max(past.limits.evictions_removed_until), ..Self::of_entries(past, asked_since) }
    }

    pub fn of_shutdowns(past: &Past) -> Self {
        Self { kept_since: past.since.max(past.limits.shutdowns_removed_until), ..Self::of_entries(past, None) }
    }

    /// `followed_since` is when the first node's boots began to be followed. They are kept apart from the log.
    pub fn of_boots(past: &Past, followed_since: Option<Timestamp>, asked_since: Option<Timestamp>) -> Self {
        let kept_since = followed_since.map(|since| since.max(past.limits.boots_removed_until.unwrap_or(since)));
        Self { kept_since, ..Self::of_entries(past, asked_since) }
    }

    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    pub fn to_proto(&self) -> v1::HistoryCoverage {
        v1::HistoryCoverage {
            since: self.kept_since.map(to_proto),
            reaches_before_history: self.reaches_before_history(),
            gaps: self.newest_gaps(MAX_GAPS_LISTED).iter().map(|gap| gap.to_proto()).collect(),
            gap_count: self.gaps.len() as u32,
        }
    }

    /// The caveat for a question that reaches back beyond the history that is kept.
    pub fn start_caveat(&self) -> Option<Caveat> {
        let kept_since = self.kept_since.filter(|_| self.reaches_before_history())?;
        Some(Caveat::HistoryStartsLater { kept_since, asked_since: self.asked_since })
    }

    /// A caveat for each of the newest gaps, and one that counts the others.
    pub fn gap_caveats(&self) -> impl Iterator<Item = Caveat> {
        let described = self.newest_gaps(MAX_GAPS_DESCRIBED);
        let earlier = self.gaps.len() - described.len();
        described
            .iter()
            .copied()
            .map(Caveat::HistoryGap)
            .chain((earlier > 0).then_some(Caveat::EarlierHistoryGaps(earlier)))
    }

    fn reaches_before_history(&self) -> bool {
        self.kept_since.is_none() || self.asked_since < self.kept_since
    }

    fn newest_gaps(&self, count: usize) -> &[Gap] {
        &self.gaps[self.gaps.len().saturating_sub(count)..]
    }
}
