//! What limits a whole answer. A [`Gap`] limits only one rule.

use std::fmt;

use jiff::Timestamp;
use nodewise_findings::Gap;
use nodewise_model::{ApiProblem, Kind, units};
use nodewise_proto::v1::{self, Basis};

#[derive(Clone, Debug)]
pub(crate) enum Caveat {
    /// One caveat for all the stale kinds, since an outage takes them all. The time and problem are the oldest one's.
    Stale {
        kinds: Vec<Kind>,
        since: Timestamp,
        problem: ApiProblem,
    },
    Denied(Vec<Kind>),
    /// These kinds cannot be listed, for a reason that is not particular to any of them.
    Unavailable {
        kinds: Vec<Kind>,
        problem: ApiProblem,
    },
    /// A dump has these kinds from only some namespaces.
    SomeNamespaces(Vec<Kind>),
    /// An object or a file was left out, with the reader's account of where and why.
    Unreadable(String),
    /// Why the aggregator could not read the instance types and their prices.
    InstanceTypes(String),

    /// The question reaches back beyond the history that is kept.
    HistoryStartsLater {
        kept_since: Timestamp,
        asked_since: Option<Timestamp>,
    },
    HistoryGap(nodewise_rules::Gap),
    /// The number of gaps that have no caveat of their own.
    EarlierHistoryGaps(usize),
    /// What the store says is wrong with it or with its backup.
    HistoryStore(String),
    NoDecisionHistory,
    NoEvictionHistory,
    /// Pods or Events were not read, and each shows evictions that the other does not.
    EvictionsWithout(Kind),
    NoShutdownHistory,
    /// The number of a node's shutdown records that are kept.
    ShutdownsCapped(usize),
    /// The source has shutdown records, but has not followed the nodes' boots.
    BootsNotFollowed,
    /// Nodes may have gone down or been deleted unseen.
    NodesNotCurrent,
    SinceIsInTheFuture {
        now: Timestamp,
    },
    NoNodeSelected,
    NoPodSelected,
    /// The number of selected nodes that cannot run an agent.
    NodesWithoutAgent(usize),
    /// The number of nodes that a filter kept because their labels are not known.
    LabelsLost(usize),

    /// What reading the autoscaler's flags and status had to say.
    AutoscalerSettings(String),
    NoAutoscaler,
    NoEvents,
    /// Why a change in a what-if has no effect.
    WhatIf(String),
}

impl Caveat {
    pub fn to_proto(&self) -> v1::Caveat {
        let kinds = match self {
            Self::Stale { kinds, .. }
            | Self::Denied(kinds)
            | Self::SomeNamespaces(kinds)
            | Self::Unavailable { kinds, .. } => &kinds[..],
            Self::NoEvents => &[Kind::Event],
            Self::EvictionsWithout(kind) => std::slice::from_ref(kind),
            _ => &[],
        };
        let kinds = kinds.iter().map(ToString::to_string).collect();
        v1::Caveat { cause: self.cause().into(), message: self.to_string(), kinds }
    }

    /// These are part of the API, and docs/api.md lists them.
    fn cause(&self) -> &'static str {
        match self {
            Self::Stale { .. } => "stale",
            Self::Denied(_) => "denied",
            Self::Unavailable { problem, .. } => Gap::cause_of(problem),
            Self::SomeNamespaces(_) => "kind-partial",
            Self::Unreadable(_) => "unreadable",
            Self::InstanceTypes(_) => "instance-types-unreadable",
            Self::HistoryStartsLater { .. } | Self::ShutdownsCapped(_) => "history-too-short",
            Self::HistoryGap(_) | Self::EarlierHistoryGaps(_) => "history-gap",
            Self::HistoryStore(_) => "history-store",
            Self::NoDecisionHistory | Self::NoEvictionHistory | Self::NoShutdownHistory => "needs-history",
            Self::BootsNotFollowed => "needs-history",
            Self::NodesNotCurrent => "nodes-not-current",
            Self::SinceIsInTheFuture { .. } => "since-in-future",
            Self::NoNodeSelected => "no-node-selected",
            Self::NoPodSelected => "no-pod-selected",
            Self::NodesWithoutAgent(_) => "runs-no-agent",
            Self::LabelsLost(_) => "labels-lost",
            Self::EvictionsWithout(Kind::Event) => "no-events",
            Self::EvictionsWithout(_) => "kind-absent",
            Self::AutoscalerSettings(_) => "autoscaler-settings",
            Self::NoAutoscaler => "no-autoscaler",
            Self::NoEvents => "no-events",
            Self::WhatIf(_) => "what-if",
        }
    }
}

/// Adds caveats after those that a basis has, both as text and as data.
pub(crate) fn append(basis: &mut Basis, caveats: impl IntoIterator<Item = Caveat>) {
    insert(basis, basis.caveats.len(), caveats);
}

/// Adds caveats before those that a basis has, where a screen that shows only the first few still shows them.
pub(crate) fn prepend(basis: &mut Basis, caveats: impl IntoIterator<Item = Caveat>) {
    insert(basis, 0, caveats);
}

fn insert(basis: &mut Basis, index: usize, caveats: impl IntoIterator<Item = Caveat>) {
    basis.caveat_details.splice(index..index, caveats.into_iter().map(|caveat| caveat.to_proto()));
    basis.caveats = messages(&basis.caveat_details);
}

/// The list of sentences that stands beside these caveats in a reply.
pub(crate) fn messages(caveats: &[v1::Caveat]) -> Vec<String> {
    caveats.iter().map(|caveat| caveat.message.clone()).collect()
}

impl fmt::Display for Caveat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sentence: &str = match self {
            Self::Stale { kinds, since, problem } => &format!(
                "this answer is stale, and rests on the objects last seen at {since:.0} ({}), because {problem}",
                units::list(kinds.iter().map(|kind| kind.plural()), 3)
            ),
            Self::Denied(kinds) => &ApiProblem::describe_denied(kinds),
            Self::SomeNamespaces(kinds) => &format!(
                "the dump has only some namespaces' {}",
                units::list(kinds.iter().map(|kind| kind.plural()), 3)
            ),
            Self::Unavailable { problem, .. } => &problem.to_string(),
            Self::Unreadable(text)
            | Self::InstanceTypes(text)
            | Self::HistoryStore(text)
            | Self::AutoscalerSettings(text)
            | Self::WhatIf(text) => text,
            Self::HistoryStartsLater { kept_since, asked_since: Some(asked_since) } => &format!(
                "History goes back only to {kept_since:.0}, so what happened from {asked_since:.0} until then may be \
                 missing."
            ),
            Self::HistoryStartsLater { kept_since, asked_since: None } => {
                &format!("History goes back to {kept_since:.0}, so what happened before then may be missing.")
            }
            Self::HistoryGap(gap) => &gap.to_string(),
            Self::EarlierHistoryGaps(count) => {
                &format!("History has {} too: see `nodewise history --kind gap`.", units::count(*count, "earlier gap"))
            }
            Self::NoDecisionHistory => "There is no history here, and a cluster keeps Events for about an hour.",
            Self::NoEvictionHistory => {
                "There is no history here. An evicted pod that was deleted shows only in Events, which last about an \
                 hour, and a drain leaves none."
            }
            Self::EvictionsWithout(Kind::Event) => "No Events were read, so evicted pods that are gone may be missing.",
            Self::EvictionsWithout(_) => "No pods were read, so evictions that have no Event may be missing.",
            Self::NoShutdownHistory => {
                "There is no history here: only an aggregator and its snapshots have shutdown records, and a dump \
                 whose hosts/NODE/var/log/journal holds the end of an earlier boot."
            }
            Self::ShutdownsCapped(count) => &format!("Only the last {count} shutdowns of a node can be verified."),
            Self::BootsNotFollowed => {
                "This history has not followed the nodes' boots, so a node that went down with no record may be missing."
            }
            Self::NodesNotCurrent => "The list of nodes is not whole and current, so one may have gone down unseen.",
            Self::SinceIsInTheFuture { now } => {
                &format!("The time asked about has not come: this answer is as of {now:.0}. Check its time zone.")
            }
            Self::NoNodeSelected => "No node that can run an agent matches the filters.",
            Self::NoPodSelected => "No pod at all matches the selector, waiting or not: check its spelling.",
            Self::NodesWithoutAgent(count) => {
                &format!("The roll leaves out {} on which no agent can run.", units::count(*count, "node"))
            }
            Self::LabelsLost(count) => {
                &format!("The filters keep {} whose labels are not known.", units::count(*count, "node"))
            }
            Self::NoAutoscaler => "No autoscaler was found.",
            Self::NoEvents => "No Events were read, and most decisions are Events.",
        };
        formatter.write_str(sentence)
    }
}
