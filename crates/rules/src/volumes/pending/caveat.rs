//! What limits the answer about a pending pod.

use std::fmt;

use nodewise_findings::Gap;
use nodewise_placement::claims::Doubt;

pub(super) enum Caveat<'a> {
    /// A kind that could change the verdict is not complete.
    MissingObjects(Gap),
    UnknownClaim(Doubt),
    /// The pod names this scheduler, which may not run the default filters.
    UnknownScheduler(&'a str),
    /// Each node that the pod fits is the nominated node of a pod with at least its priority.
    RoomHeldForNominatedPods,
    /// The scheduler has nominated this node for the pod.
    Nominated(&'a str),
}

impl fmt::Display for Caveat<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingObjects(gap) => gap.fmt(out),
            Self::UnknownClaim(doubt) => doubt.fmt(out),
            Self::UnknownScheduler(name) => write!(out, "it is for the scheduler {name}, whose rules are not known"),
            Self::RoomHeldForNominatedPods => {
                write!(out, "on each node that it fits, room is held for a nominated pod")
            }
            Self::Nominated(node) => write!(out, "it is nominated for node {node}, where pods are being preempted"),
        }
    }
}
