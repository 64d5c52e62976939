//! Whether a node is being taken out of service.

use std::fmt;

use nodewise_autoscalers::{
    cluster_autoscaler::{DELETION_TAINT, tainted_at},
    karpenter::DISRUPTED_TAINT,
};
use nodewise_model::{Node, Pod, Taint, Timestamp};
use nodewise_placement::filters::taints::UNSCHEDULABLE;

/// What shows that a node's pods are to leave it, with the time at which that began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Departure {
    Deleted(Timestamp),
    TaintedByClusterAutoscaler(Option<Timestamp>),
    TaintedByKarpenter(Option<Timestamp>),
    Cordoned(Option<Timestamp>),
}

impl Departure {
    pub fn of(node: &Node) -> Option<Self> {
        let deleted = node.metadata.deletion_timestamp.map(Self::Deleted);
        let cordoned_at = || node.taint(&UNSCHEDULABLE.key).and_then(|taint| taint.time_added);
        deleted
            .or_else(|| {
                node.taint(DELETION_TAINT).map(|_| Self::TaintedByClusterAutoscaler(tainted_at(node, DELETION_TAINT)))
            })
            .or_else(|| node.taint(DISRUPTED_TAINT).map(|taint| Self::TaintedByKarpenter(taint.time_added)))
            .or_else(|| node.spec.unschedulable.then(|| Self::Cordoned(cordoned_at())))
    }

    /// Whether this is one of the taints that a node has only on its way out.
    pub(super) fn is_shown_by(taint: &Taint) -> bool {
        [&UNSCHEDULABLE.key, DELETION_TAINT, DISRUPTED_TAINT].contains(&&*taint.key)
    }

    pub fn since(self) -> Option<Timestamp> {
        match self {
            Self::Deleted(since) => Some(since),
            Self::TaintedByClusterAutoscaler(since) | Self::TaintedByKarpenter(since) | Self::Cordoned(since) => since,
        }
    }
}

/// Follows a node's name in a sentence.
impl fmt::Display for Departure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Deleted(_) => "was deleted",
            Self::TaintedByClusterAutoscaler(_) => "was tainted for removal by Cluster Autoscaler",
            Self::TaintedByKarpenter(_) => "was tainted for removal by Karpenter",
            Self::Cordoned(_) => "was cordoned",
        })?;
        self.since().map_or(Ok(()), |since| write!(out, " at {since:.0}"))
    }
}

/// Whether a drain of its node would have to evict this pod.
pub(crate) fn is_drained(pod: &Pod) -> bool {
    !(pod.node_name.is_empty() || pod.is_finished() || pod.is_mirror() || pod.is_owned_by_daemon_set())
}
