//! What a verdict needs and the source lacks. A verdict is absent when any of it could change the verdict.

use std::collections::BTreeSet;

use nodewise_findings::{Gap, fix::quote};
use nodewise_model::{Cluster, Kind, Pod};
use nodewise_placement::{claims::Doubt, missing_kinds};
use nodewise_proto::v1::Caveat;

use crate::{groups::GROUP_LABEL, karpenter, node_blocker::Reason, pod_blocker::PodBlocker};

#[derive(Clone, Debug, PartialEq)]
pub enum MissingEvidence {
    /// Some or all of the objects of a kind were not collected.
    Objects(Kind),
    /// The objects of a kind may have changed since they were last seen.
    CurrentObjects(Kind),
    /// Cluster Autoscaler may run, with settings of its own, among the pods that are missing.
    Autoscaler,
    /// Nothing shows that the node's group is autoscaled and above its minimum.
    GroupIsAutoscaled {
        autoscaler_found: bool,
    },
    /// Nothing shows which of several autoscalers the node belongs to.
    OwnAutoscaler(Gap),
    Flag(UnmirroredFlag),
    /// A pod has devices through dynamic resource allocation, and it is not known what the autoscaler makes of them.
    Devices,
    /// The placement of this pod could not be judged in full, for this reason.
    Placement {
        pod: String,
        doubt: Doubt,
    },
    Karpenter(karpenter::Unknown),
}

/// A flag of the autoscaler's that verdicts cannot take into account.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnmirroredFlag {
    pub name: String,
    pub influence: Influence,
    /// The flag is mirrored, but its value cannot be read, as when it comes from a ConfigMap.
    pub has_unreadable_value: bool,
}

/// Which verdicts a flag that is not mirrored can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Influence {
    /// It can keep a node that shows no blocker, and lifts none.
    KeepsMoreNodes,
    /// The same, for GPU nodes alone.
    KeepsGpuNodes,
    /// It decides where pods fit.
    Placement,
    Anything,
}

/// What a blocker rests on, and so which missing evidence could lift it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockerBasis {
    /// The objects alone, whatever the autoscaler's settings.
    Objects,
    Settings,
    Utilization,
    /// The settings, and that a pod has no budget.
    NoBudget,
    Placement,
}

impl BlockerBasis {
    pub fn of_reason(reason: Reason) -> Self {
        match reason {
            Reason::NotUnderutilized => Self::Utilization,
            Reason::NoPlaceToMovePods => Self::Placement,
            Reason::ClusterUnhealthy
            | Reason::ScaleDownDisabled
            | Reason::ScaleDownUnreadyDisabled
            | Reason::UnexpectedError
            | Reason::MinimalResourceLimitExceeded => Self::Settings,
            _ => Self::Objects,
        }
    }

    /// Even an annotation or a budget rests on the settings, because a flag can make its pod expendable.
    pub fn of_pod_blocker(blocker: &PodBlocker) -> Self {
        if matches!(blocker, PodBlocker::KubeSystem { .. }) { Self::NoBudget } else { Self::Settings }
    }
}

impl MissingEvidence {
    /// What is missing for any autoscaler to move these pods.
    pub(crate) fn of_objects(cluster: &Cluster, movable: &[&Pod]) -> Vec<Self> {
        let mut kinds: BTreeSet<Kind> =
            [Kind::Node, Kind::Pod].into_iter().filter(|kind| !cluster.has_all(*kind)).collect();
        let budgets = cluster.coverage(Kind::PodDisruptionBudget);
        if !budgets.is_listed() || movable.iter().any(|pod| !budgets.is_complete_in(&pod.metadata.namespace)) {
            kinds.insert(Kind::PodDisruptionBudget);
        }
        kinds.extend(movable.iter().flat_map(|pod| missing_kinds::for_pod(cluster, pod)));
        let devices = movable.iter().any(|pod| !pod.spec.resource_claims.is_empty()).then_some(Self::Devices);
        devices.into_iter().chain(kinds.into_iter().map(|kind| Self::of_kind(cluster, kind))).collect()
    }

    pub(crate) fn of_kind(cluster: &Cluster, kind: Kind) -> Self {
        if cluster.coverage(kind).is_stale() { Self::CurrentObjects(kind) } else { Self::Objects(kind) }
    }

    /// Whether a blocker with this reason and basis might be gone if the evidence were there.
    pub fn could_lift(&self, reason: Reason, basis: BlockerBasis) -> bool {
        match self {
            Self::Objects(Kind::PodDisruptionBudget) => basis == BlockerBasis::NoBudget,
            // A missing node could take pods, and counts towards the size of its group and of the cluster.
            Self::Objects(Kind::Node) => {
                basis == BlockerBasis::Placement
                    || matches!(reason, Reason::NodeGroupMinSizeReached | Reason::MinimalResourceLimitExceeded)
            }
            // A missing pod only adds to a node's utilization, but it may be what another's affinity asks for.
            Self::Objects(Kind::ResourceSlice | Kind::ResourceClaim)
            | Self::CurrentObjects(Kind::ResourceSlice | Kind::ResourceClaim) => {
                matches!(basis, BlockerBasis::Utilization | BlockerBasis::Placement)
            }
            Self::Objects(Kind::Pod | Kind::CSINode | Kind::Namespace | Kind::NodePool) => {
                basis == BlockerBasis::Placement
            }
            // A NodeClaim may show that its node has expired, and is deleted whatever holds it.
            Self::Objects(Kind::NodeClaim) => {
                !matches!(reason, Reason::CurrentlyBeingDeleted | Reason::ScaleDownDisabled)
            }
            // A group's definition may have a threshold of its own.
            Self::Objects(Kind::MachineDeployment | Kind::MachineSet | Kind::MachinePool) => {
                reason == Reason::NotAutoscaled || basis == BlockerBasis::Utilization
            }
            Self::Objects(_) => reason == Reason::NotAutoscaled,
            Self::CurrentObjects(Kind::Node | Kind::ConfigMap | Kind::NodePool | Kind::NodeClaim) => true,
            Self::CurrentObjects(kind) => {
                basis != BlockerBasis::Objects && (*kind == Kind::Pod || basis != BlockerBasis::Utilization)
            }
            Self::Autoscaler => basis != BlockerBasis::Objects || reason == Reason::NotAutoscaled,
            Self::OwnAutoscaler(_) | Self::Flag(UnmirroredFlag { influence: Influence::Anything, .. }) => {
                basis != BlockerBasis::Objects
            }
            Self::Flag(flag) => flag.influence == Influence::Placement && basis == BlockerBasis::Placement,
            // The autoscaler judges a node with such devices by their use, and not by CPU and memory.
            Self::Devices => basis == BlockerBasis::Utilization,
            Self::GroupIsAutoscaled { .. } | Self::Placement { .. } | Self::Karpenter(_) => false,
        }
    }

    /// The caveat on a verdict that is absent for lack of this. docs/api.md lists the causes.
    pub fn to_caveat(&self, cluster: &Cluster) -> Caveat {
        let (cause, kinds) = match self {
            Self::Objects(kind) | Self::CurrentObjects(kind) => {
                (missing_kind(cluster, *kind).cause().into(), vec![kind.to_string()])
            }
            Self::Autoscaler => ("autoscaler-unknown".into(), vec![]),
            Self::OwnAutoscaler(gap) => (gap.cause().into(), vec![]),
            Self::GroupIsAutoscaled { .. } => ("group-unknown".into(), vec![]),
            Self::Flag(_) | Self::Devices => ("not-mirrored".into(), vec![]),
            Self::Placement { .. } => ("placement-unknown".into(), vec![]),
            Self::Karpenter(unknown) => (unknown.cause().into(), vec![]),
        };
        Caveat { cause, message: format!("No verdict: {}.", self.explain(cluster)), kinds }
    }

    /// What is missing, and what would settle it.
    fn explain(&self, cluster: &Cluster) -> String {
        match self {
            Self::Objects(kind) | Self::CurrentObjects(kind) => missing_kind(cluster, *kind).to_string(),
            Self::Autoscaler => format!(
                "Cluster Autoscaler and its flags may be among what is missing; collect it with `kubectl get --raw {}`",
                Kind::Deployment.list_path()
            ),
            Self::GroupIsAutoscaled { autoscaler_found } => {
                let what = if *autoscaler_found {
                    "nothing shows that its group is autoscaled"
                } else {
                    "no autoscaler was found"
                };
                format!(
                    "{what}; if the group is, let nodewise read the ConfigMap cluster-autoscaler-status, or give \
                     --autoscaler-flag nodes=MIN:MAX:GROUP (a node with no group needs the label {GROUP_LABEL}=GROUP)"
                )
            }
            Self::OwnAutoscaler(gap) => gap.to_string(),
            Self::Flag(UnmirroredFlag { name, has_unreadable_value: true, .. }) => {
                format!(
                    "the value of the autoscaler's --{name} cannot be read; give it with --autoscaler-flag {name}=VALUE"
                )
            }
            Self::Flag(UnmirroredFlag { name, .. }) => format!(
                "the autoscaler's --{name} is not mirrored; if it changes no scale-down here, say so with \
                 --autoscaler-flag {}",
                quote(&format!("ignore={name}"))
            ),
            Self::Devices => "pods claim devices through dynamic resource allocation, and the autoscaler may or may not \
                look at them; for Cluster Autoscaler, give --autoscaler-flag enable-dynamic-resource-allocation=true or false"
                .into(),
            Self::Placement { pod, doubt } => format!("for pod {pod}, {doubt}"),
            Self::Karpenter(unknown) => unknown.to_string(),
        }
    }
}

/// The gap that a kind leaves when it is not complete.
pub fn missing_kind(cluster: &Cluster, kind: Kind) -> Gap {
    Gap::of_kind(kind, cluster.coverage(kind))
}
