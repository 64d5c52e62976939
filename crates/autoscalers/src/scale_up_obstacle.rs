//! Why a node group does not grow for a pod that one of its nodes would fit.

use std::fmt;

use nodewise_findings::Gap;

use crate::groups::{Exclusion, NodeGroup};

#[derive(Clone, Debug, PartialEq)]
pub enum ScaleUpObstacle {
    // The autoscaler does nothing for this pod, whatever the group.
    PodIsExpendable,
    /// The scheduler is making room for it on this node.
    PodIsNominated(String),
    PodOfDaemonSet,
    /// Its scheduler has not marked it `Unschedulable`.
    PodNotMarked,
    /// It is younger than the scale-up delay.
    PodIsNew,
    /// The autoscaler expects it to go to this node.
    FitsExistingNode(String),
    /// It fits a node that this group has been asked for already.
    NodeOnItsWay(String),
    /// Karpenter gets to this other NodePool first, which can make a node too.
    OtherGroupChosen(String),

    // The group cannot grow.
    NotAutoscaled(Option<Exclusion>),
    AutoscalerStopped,
    ClusterUnhealthy,
    MaxSizeReached,
    /// One more node would pass this limit, which is cited with its value and where it is set.
    LimitReached(String),
    /// With the cloud's error, or empty.
    BackedOff(String),
    GroupUnhealthy,
    /// The autoscaler keeps asking, and this many machines have not become nodes in time.
    NodesNeverRegister(u32),

    // It is not known whether the group grows.
    NoAutoscalerFound,
    NotKnownToBeAutoscaled,
    /// The autoscaler tries the pod on any one of the group's nodes, and the cloud decides where the group grows.
    GroupSpansZones,
    /// It has no healthy node to copy, and may or may not remember one.
    OnlyCordonedNodes,
    InstanceTypesUnknown,
    UnmirroredFlag(String),
    MissingEvidence(Gap),
}

impl ScaleUpObstacle {
    /// Answers and finding ids hold these names, so they never change.
    pub fn name(&self) -> &'static str {
        match self {
            Self::PodIsExpendable => "PodIsExpendable",
            Self::PodIsNominated(_) => "PodIsNominated",
            Self::PodOfDaemonSet => "PodOfDaemonSet",
            Self::PodNotMarked => "PodNotMarked",
            Self::PodIsNew => "PodIsNew",
            Self::FitsExistingNode(_) => "FitsExistingNode",
            Self::NodeOnItsWay(_) => "NodeOnItsWay",
            Self::OtherGroupChosen(_) => "OtherGroupChosen",
            Self::InstanceTypesUnknown => "InstanceTypesUnknown",
            Self::NotAutoscaled(_) => "NotAutoscaled",
            Self::AutoscalerStopped => "AutoscalerStopped",
            Self::ClusterUnhealthy => "ClusterUnhealthy",
            Self::MaxSizeReached => "MaxSizeReached",
            Self::LimitReached(_) => "LimitReached",
            Self::BackedOff(_) => "BackedOff",
            Self::GroupUnhealthy => "GroupUnhealthy",
            Self::NodesNeverRegister(_) => "NodesNeverRegister",
            Self::NoAutoscalerFound => "NoAutoscalerFound",
            Self::NotKnownToBeAutoscaled => "NotKnownToBeAutoscaled",
            Self::GroupSpansZones => "GroupSpansZones",
            Self::OnlyCordonedNodes => "OnlyCordonedNodes",
            Self::UnmirroredFlag(_) => "UnmirroredFlag",
            Self::MissingEvidence(_) => "MissingEvidence",
        }
    }

    /// Whether it keeps the autoscaler from asking for a node. `None` if that is not known.
    pub fn stops_scale_up(&self) -> Option<bool> {
        match self {
            Self::NoAutoscalerFound
            | Self::NotKnownToBeAutoscaled
            | Self::GroupSpansZones
            | Self::OnlyCordonedNodes
            | Self::InstanceTypesUnknown
            | Self::UnmirroredFlag(_)
            | Self::MissingEvidence(_) => None,
            Self::NodesNeverRegister(_) => Some(false),
            _ => Some(true),
        }
    }

    /// Whether it would hold for any group of the same autoscaler.
    pub fn is_about_the_pod(&self) -> bool {
        use ScaleUpObstacle::*;
        matches!(self, PodIsExpendable | PodIsNominated(_) | PodOfDaemonSet | PodNotMarked | PodIsNew)
            || matches!(self, FitsExistingNode(_) | NodeOnItsWay(_))
    }

    /// What lets the group grow again. `None` unless the group is meant to grow and cannot.
    pub fn advice(&self, group: &NodeGroup) -> Option<String> {
        Some(match self {
            Self::MaxSizeReached => {
                format!("If the pods are worth more nodes, raise the maximum {}.", group.where_size_is_set())
            }
            Self::LimitReached(_) => "If the pods are worth more nodes, raise that limit.".into(),
            Self::BackedOff(_) => {
                "Mend what the cloud reports, such as a quota or a sold-out machine type, or give the \
                pods another group that fits. The autoscaler tries again by itself."
                    .into()
            }
            Self::GroupUnhealthy => "Repair or delete the group's unready nodes.".into(),
            Self::NodesNeverRegister(_) => "Read the boot and kubelet logs of one of the group's new machines: its \
                image, credentials or network keep it from joining."
                .into(),
            Self::NotAutoscaled(Some(exclusion @ (Exclusion::Paused | Exclusion::NoCapacity))) => {
                exclusion.advice().into()
            }
            _ => return None,
        })
    }
}

/// Completes "a new node would fit, but ...".
impl fmt::Display for ScaleUpObstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PodIsExpendable => write!(out, "the autoscaler adds no node for a pod of so low a priority"),
            Self::PodIsNominated(node) => write!(out, "the pod is nominated for node {node}, so none is added for it"),
            Self::PodOfDaemonSet => write!(out, "the autoscaler adds no node for a DaemonSet's pod"),
            Self::PodNotMarked => write!(out, "the autoscaler waits until a scheduler marks the pod Unschedulable"),
            Self::PodIsNew => write!(out, "the pod is younger than its scale-up delay"),
            Self::FitsExistingNode(node) => write!(out, "the autoscaler expects the pod to fit on node {node}"),
            Self::NodeOnItsWay(group) => write!(out, "a node of group {group} that fits is on its way already"),
            Self::OtherGroupChosen(pool) => write!(out, "Karpenter takes NodePool {pool} first"),
            Self::InstanceTypesUnknown => write!(out, "the instance types that would settle it were not given"),
            Self::NotAutoscaled(None) => write!(out, "the group is not autoscaled"),
            Self::NotAutoscaled(Some(exclusion)) => write!(out, "the group {exclusion}"),
            Self::AutoscalerStopped => write!(out, "the autoscaler is scaled to zero"),
            Self::ClusterUnhealthy => write!(out, "too many nodes are unready, so the autoscaler has stopped"),
            Self::MaxSizeReached => write!(out, "the group is at its maximum size"),
            Self::LimitReached(limit) => write!(out, "one more node would pass {limit}"),
            Self::BackedOff(error) if error.is_empty() => write!(out, "the group is backed off after a failure"),
            Self::BackedOff(error) => write!(out, "the group is backed off after a failure ({error})"),
            Self::GroupUnhealthy => write!(out, "too many of the group's nodes are unready or missing"),
            Self::NodesNeverRegister(count) => write!(out, "{count} of the group's machines never became nodes"),
            Self::NoAutoscalerFound => write!(out, "no autoscaler was found to add it"),
            Self::NotKnownToBeAutoscaled => write!(out, "nothing shows that the group is autoscaled and may grow"),
            Self::GroupSpansZones => write!(out, "the group spans zones, and the autoscaler cannot choose among them"),
            Self::OnlyCordonedNodes => write!(out, "the autoscaler has only cordoned nodes of the group to copy"),
            Self::UnmirroredFlag(name) => write!(out, "the autoscaler's --{name} is not mirrored"),
            Self::MissingEvidence(gap) => gap.fmt(out),
        }
    }
}
