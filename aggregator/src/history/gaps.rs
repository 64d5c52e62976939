//! Notices the times when history was not recorded, each of which becomes an entry.

use jiff::{SignedDuration, Timestamp};
use nodewise_proto::v1::HistoryEntry;
use nodewise_rules::{Gap, GapCause, HistoryLimits};
use rusqlite::{Connection, params};

use super::{
    database,
    entry::{EntryKind, NewEntry},
    log::Extent,
};

/// An orderly pause this short is no gap: the cluster still has its Events, and agents send their records again.
const MAX_HARMLESS_PAUSE: SignedDuration = SignedDuration::from_secs(60);

/// The last time at which history was up to date, and why nothing has been recorded since.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    recorded_until: Timestamp,
    interruption: Option<GapCause>,
}

impl Progress {
    pub fn up_to_date(now: Timestamp) -> Self {
        Self { recorded_until: now, interruption: None }
    }

    /// Continues from the aggregator that wrote a store, if the store was up to date more recently than this.
    pub fn resume(&mut self, extent: &Extent) {
        if extent.recorded_until > self.recorded_until {
            *self = Self { recorded_until: extent.recorded_until, interruption: Some(ending(extent.stopped)) };
        }
    }

    /// Keeps the first cause, unless that one is forgiven when it is short and the new one always leaves a gap.
    pub fn interrupt(&mut self, cause: GapCause) {
        if self.interruption.is_none_or(|first| is_orderly(first) && !is_orderly(cause)) {
            self.interruption = Some(cause);
        }
    }

    /// A failed watch is noticed late, so the gap begins when the cluster was last known to be current.
    pub fn lose_cluster(&mut self, last_current: Timestamp) {
        if self.interruption.is_none() {
            self.recorded_until = self.recorded_until.min(last_current);
        }
        self.interrupt(GapCause::ClusterUnreadable);
    }

    /// The gap that there would be if recording went on at this time.
    pub fn gap_until(&self, now: Timestamp) -> Option<Gap> {
        between(self.recorded_until, now, self.interruption?)
    }

    pub fn write(&self, connection: &Connection, is_stopping: bool) -> rusqlite::Result<()> {
        let stopped = is_stopping && self.interruption.is_none_or(is_orderly);
        let row = params![self.recorded_until.as_microsecond(), stopped];
        connection.execute("UPDATE extent SET recorded_until = ?, stopped = ?", row).map(drop)
    }
}

/// The cause of the gap that follows an aggregator's end.
pub fn ending(has_stopped_in_order: bool) -> GapCause {
    if has_stopped_in_order { GapCause::Stopped } else { GapCause::Killed }
}

/// The gap that an interruption leaves, if any.
pub fn between(start: Timestamp, end: Timestamp, cause: GapCause) -> Option<Gap> {
    let is_harmless = is_orderly(cause) && end.duration_since(start) <= MAX_HARMLESS_PAUSE;
    // Two nodes' clocks can differ, so the end may seem to come first.
    (!is_harmless).then_some(Gap { start: start.min(end), end: Some(start.max(end)), cause })
}

fn is_orderly(cause: GapCause) -> bool {
    matches!(cause, GapCause::Stopped | GapCause::ClusterUnreadable)
}

pub fn new_entry(gap: Gap) -> NewEntry {
    let mut new = NewEntry::new(EntryKind::Gap, gap.to_string());
    new.entry.gap = Some(gap.to_proto());
    new
}

pub fn load_limits(connection: &Connection, extent: &Extent) -> rusqlite::Result<HistoryLimits> {
    let entries: Vec<HistoryEntry> =
        database::bodies(connection, "SELECT body FROM entries WHERE kind = 'gap' ORDER BY sequence", [])?;
    let if_any = |time: Timestamp| (time != Timestamp::UNIX_EPOCH).then_some(time);
    Ok(HistoryLimits {
        gaps: entries.iter().filter_map(|entry| Gap::from_proto(entry.gap.as_ref()?)).collect(),
        decisions_removed_until: if_any(extent.decisions_removed_until),
        shutdowns_removed_until: if_any(extent.shutdowns_removed_until),
        boots_removed_until: if_any(extent.boots_removed_until),
        evictions_removed_until: if_any(extent.evictions_removed_until),
    })
}
