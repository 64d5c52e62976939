//! What history does not hold: the times when nothing was recorded, and what retention has removed.

use std::fmt;

use jiff::Timestamp;
use nodewise_proto::{
    time::{from_proto, to_proto},
    v1::HistoryGap,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HistoryLimits {
    /// Oldest first.
    pub gaps: Vec<Gap>,
    /// The time of the newest decision that was removed. Decisions have their own share of the store.
    pub decisions_removed_until: Option<Timestamp>,
    /// When the newest shutdown record that was removed had arrived.
    pub shutdowns_removed_until: Option<Timestamp>,
    /// The last change of any node whose boots were removed.
    pub boots_removed_until: Option<Timestamp>,
    /// The time of the newest eviction that was removed, or of the upgrade before which none were recorded.
    pub evictions_removed_until: Option<Timestamp>,
}

/// A time for which history may lack entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    pub start: Timestamp,
    /// `None` while the gap lasts.
    pub end: Option<Timestamp>,
    pub cause: GapCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GapCause {
    Stopped,
    Killed,
    StoreFailed,
    ClusterUnreadable,
    BackupDamaged,
    /// A cause that only a newer release knows.
    #[serde(other)]
    Unknown,
}

impl GapCause {
    const KNOWN: [Self; 5] =
        [Self::Stopped, Self::Killed, Self::StoreFailed, Self::ClusterUnreadable, Self::BackupDamaged];

    fn as_str(self) -> &'static str {
        match self {
            Self::Stopped => "stopped",
            Self::Killed => "killed",
            Self::StoreFailed => "store-failed",
            Self::ClusterUnreadable => "cluster-unreadable",
            Self::BackupDamaged => "backup-damaged",
            Self::Unknown => "unknown",
        }
    }

    fn explanation(self) -> &'static str {
        match self {
            Self::Stopped => "no aggregator was running, or none could save what it saw",
            Self::Killed => "the aggregator ended without saving, as when it is killed or its node is lost",
            Self::StoreFailed => "the store could not be written, as when its disk is full",
            Self::ClusterUnreadable => "the aggregator could not read the cluster",
            Self::BackupDamaged => "a Secret that held part of it was damaged or emptied",
            Self::Unknown => "the cause is not known to this release",
        }
    }
}

impl Gap {
    pub fn contains(&self, time: Timestamp) -> bool {
        self.start <= time && self.end.is_none_or(|end| time <= end)
    }

    pub fn to_proto(self) -> HistoryGap {
        HistoryGap { start: Some(to_proto(self.start)), end: self.end.map(to_proto), cause: self.cause.as_str().into() }
    }

    pub fn from_proto(gap: &HistoryGap) -> Option<Self> {
        let cause = GapCause::KNOWN.into_iter().find(|cause| cause.as_str() == gap.cause);
        Some(Self {
            start: from_proto(gap.start)?,
            end: from_proto(gap.end),
            cause: cause.unwrap_or(GapCause::Unknown),
        })
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let end = self.end.map_or("now".into(), |end| format!("{end:.0}"));
        write!(formatter, "History has a gap from {:.0} until {end}: {}.", self.start, self.cause.explanation())
    }
}
