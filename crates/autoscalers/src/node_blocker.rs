//! What keeps a node, other than its pods.

use nodewise_findings::fix;
use nodewise_proto::v1::{FixStep, Subject};

use crate::change::{Change, Effect};

/// Cluster Autoscaler's `UnremovableReason`, with more for Karpenter, in the order in which each autoscaler tests them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    NotAutoscaled,
    ClusterUnhealthy,
    ScaleDownDisabled,
    NodeGroupMinSizeReached,
    NodeGroupRollingOut,
    NoNodeClaim,
    NotInitialized,
    CurrentlyBeingDeleted,
    ScaleDownDisabledAnnotation,
    DoNotDisruptAnnotation,
    NodePoolNotFound,
    ScaleDownUnreadyDisabled,
    UnexpectedError,
    NotUnderutilized,
    BlockedByPod,
    NoPlaceToMovePods,
    MinimalResourceLimitExceeded,
    BlockedByOnCompletionPod,
    ConsolidationDisabled,
    NotEmpty,
    DisruptionBudgetZero,
    InstanceTypeUnknown,
    DisruptionBudgetWindow,
    DisruptionBudgetSpent,
    NoNodePoolReady,
    PreferenceTreatedAsRequirement,
    SpotToSpotDisabled,
    TooFewCheaperTypes,
    SeveralNewNodesNeeded,
    NoCheaperNode,
}

impl Reason {
    /// Answers and finding ids hold these names, so they never change.
    pub fn name(self) -> &'static str {
        match self {
            Self::NotAutoscaled => "NotAutoscaled",
            Self::ClusterUnhealthy => "ClusterUnhealthy",
            Self::ScaleDownDisabled => "ScaleDownDisabled",
            Self::NodeGroupMinSizeReached => "NodeGroupMinSizeReached",
            Self::NodeGroupRollingOut => "NodeGroupRollingOut",
            Self::NoNodeClaim => "NoNodeClaim",
            Self::NotInitialized => "NotInitialized",
            Self::CurrentlyBeingDeleted => "CurrentlyBeingDeleted",
            Self::ScaleDownDisabledAnnotation => "ScaleDownDisabledAnnotation",
            Self::DoNotDisruptAnnotation => "DoNotDisruptAnnotation",
            Self::NodePoolNotFound => "NodePoolNotFound",
            Self::ScaleDownUnreadyDisabled => "ScaleDownUnreadyDisabled",
            Self::UnexpectedError => "UnexpectedError",
            Self::NotUnderutilized => "NotUnderutilized",
            Self::BlockedByPod => "BlockedByPod",
            Self::NoPlaceToMovePods => "NoPlaceToMovePods",
            Self::MinimalResourceLimitExceeded => "MinimalResourceLimitExceeded",
            Self::BlockedByOnCompletionPod => "BlockedByOnCompletionPod",
            Self::ConsolidationDisabled => "ConsolidationDisabled",
            Self::NotEmpty => "NotEmpty",
            Self::DisruptionBudgetZero => "DisruptionBudgetZero",
            Self::InstanceTypeUnknown => "InstanceTypeUnknown",
            Self::DisruptionBudgetWindow => "DisruptionBudgetWindow",
            Self::DisruptionBudgetSpent => "DisruptionBudgetSpent",
            Self::NoNodePoolReady => "NoNodePoolReady",
            Self::PreferenceTreatedAsRequirement => "PreferenceTreatedAsRequirement",
            Self::SpotToSpotDisabled => "SpotToSpotDisabled",
            Self::TooFewCheaperTypes => "TooFewCheaperTypes",
            Self::SeveralNewNodesNeeded => "SeveralNewNodesNeeded",
            Self::NoCheaperNode => "NoCheaperNode",
        }
    }
}

#[derive(Debug)]
pub struct NodeBlocker {
    pub reason: Reason,
    pub message: String,
    pub remedy: Option<Remedy>,
}

#[derive(Debug)]
pub enum Remedy {
    /// A change that is sure to remove the blocker.
    Change(Change),
    /// Advice, for where a person must decide or an edit is not enough.
    Advice(Option<Subject>, String),
}

impl NodeBlocker {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), remedy: None }
    }

    pub fn fixed_by(self, change: Change) -> Self {
        Self { remedy: Some(Remedy::Change(change)), ..self }
    }

    pub fn advise(self, owner: Option<Subject>, advice: impl Into<String>) -> Self {
        Self { remedy: Some(Remedy::Advice(owner, advice.into())), ..self }
    }
}

impl Remedy {
    pub fn into_change(self) -> Option<Change> {
        match self {
            Self::Change(change) => Some(change),
            Self::Advice(..) => None,
        }
    }

    /// The owner of what is to change, the steps, and what they let happen. Advice is about getting rid of `node`.
    pub fn into_parts(self, node: &str) -> (Option<Subject>, Vec<FixStep>, Effect) {
        match self {
            Self::Change(Change { owner, steps, effect, .. }) => (Some(owner), steps, effect),
            Self::Advice(owner, advice) => (owner, vec![fix::advice(&advice)], Effect::FreesNode(node.into())),
        }
    }
}
