//! The pending pods that Karpenter looks for a node for. Mirrors `IsProvisionable` and `Provisioner.Validate`.

use nodewise_model::{HOSTNAME_LABEL, Pod};
use nodewise_placement::claims::{self, State, UnusableClaim};

use super::{
    pods::has_devices,
    scheduling::{Requirements, Values, is_well_known},
    setup::{Karpenter, POOL_LABEL},
};
use crate::scale_up_obstacle::ScaleUpObstacle;

/// Why Karpenter passes a pending pod over.
#[derive(Clone, Debug, PartialEq)]
pub enum PassedOver<'a> {
    AvoidsKarpenter,
    MatchesFields,
    Devices,
    /// It selects nodes by the hostname, or by a label of Karpenter's own.
    RestrictedLabel(&'a str),
    Claim(UnusableClaim<'a>),
    VolumeBeingDeleted(&'a str),
}

/// Whether the scheduler has given up on the pod, and it is Karpenter's to help.
pub(super) fn is_provisioned(karpenter: Karpenter, pod: &Pod) -> bool {
    why_not_waiting(pod).is_none() && why_passed_over(karpenter, pod).is_none()
}

/// A pod that has a node is asked about as if it had been evicted.
pub(super) fn why_not_waiting(pod: &Pod) -> Option<ScaleUpObstacle> {
    let is_marked = pod.condition("PodScheduled").is_some_and(|scheduled| scheduled.reason == "Unschedulable");
    match &*pod.status.nominated_node_name {
        _ if pod.is_owned_by_daemon_set() || pod.is_mirror() => Some(ScaleUpObstacle::PodOfDaemonSet),
        "" => (!is_marked && pod.node_name.is_empty()).then_some(ScaleUpObstacle::PodNotMarked),
        node => Some(ScaleUpObstacle::PodIsNominated(node.into())),
    }
}

pub(super) fn why_passed_over<'a>(karpenter: Karpenter<'a>, pod: &'a Pod) -> Option<PassedOver<'a>> {
    if has_devices(karpenter, pod) {
        return Some(PassedOver::Devices);
    }
    let alternatives = Requirements::alternatives_of(&pod.spec);
    if alternatives[0].get(POOL_LABEL) == Some(&Values::default()) {
        return Some(PassedOver::AvoidsKarpenter);
    }
    let mut terms = pod.spec.affinity.node_affinity.required.iter().flat_map(|required| &required.node_selector_terms);
    if terms.any(|term| !term.match_fields.is_empty()) {
        return Some(PassedOver::MatchesFields);
    }
    let is_restricted = |key: &&str| {
        let domain = key.split('/').next().unwrap_or_default();
        *key == HOSTNAME_LABEL
            || ((domain == "karpenter.sh" || domain.ends_with(".karpenter.sh")) && !is_well_known(key))
    };
    let restricted = alternatives.iter().flat_map(Requirements::iter).map(|(key, _)| key).find(is_restricted);
    restricted.map(PassedOver::RestrictedLabel).or_else(|| {
        claims::of_pod(karpenter.cluster, pod).into_iter().find_map(|claim| match claim.state {
            State::Unusable(unusable) => Some(PassedOver::Claim(unusable)),
            State::Bound(volume) => {
                volume.metadata.deletion_timestamp.map(|_| PassedOver::VolumeBeingDeleted(&volume.metadata.name))
            }
            _ => None,
        })
    })
}

impl std::fmt::Display for PassedOver<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::AvoidsKarpenter => write!(out, "the pod requires a node without the label {POOL_LABEL}"),
            Self::Devices => write!(out, "Karpenter passes over a pod that has a resource claim"),
            Self::MatchesFields => write!(out, "Karpenter passes over a pod whose affinity has matchFields"),
            Self::RestrictedLabel(key) => write!(out, "Karpenter passes over a pod that selects nodes by {key}"),
            Self::Claim(claim) => write!(out, "Karpenter passes the pod over, since {claim}"),
            Self::VolumeBeingDeleted(name) => {
                write!(out, "Karpenter passes the pod over, since volume {name} is being deleted")
            }
        }
    }
}
