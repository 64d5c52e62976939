//! The nodes that Cluster Autoscaler considers for removal, which several rules are about.

use nodewise_autoscalers::{
    PodBlocker, Scaler,
    cluster_autoscaler::{drain_rules, eligibility, pods, utilization::Utilization},
};
use nodewise_findings::Outcome;
use nodewise_model::{Kind, Node, Pod, annotations::SCALE_DOWN_DISABLED, units::percent};

use crate::World;

/// What the drain rules and their fixes read, beside nodes and pods.
pub(super) const DRAIN_INPUTS: &[Kind] = &[
    Kind::PodDisruptionBudget,
    Kind::Deployment,
    Kind::ReplicaSet,
    Kind::ReplicationController,
    Kind::StatefulSet,
    Kind::DaemonSet,
    Kind::Job,
    Kind::PersistentVolume,
    Kind::PersistentVolumeClaim,
    Kind::ResourceSlice,
    Kind::ResourceClaim,
];

/// A node that Cluster Autoscaler would drain, but for its pods.
pub(super) struct IdleNode<'a> {
    /// Not empty. Budgets are left out, and so are pods that are terminating.
    pub blockers: Vec<(&'a Pod, PodBlocker<'a>)>,
    /// Evidence that the node is idle.
    pub fact: String,
}

impl<'a> IdleNode<'a> {
    /// Only the pods that pass `may_block` are judged.
    pub fn of(world: &'a World, node: &Node, may_block: fn(&Pod) -> bool, outcome: &mut Outcome) -> Option<Self> {
        let (autoscaler, is_candidate) = (world.cluster_autoscaler(), is_candidate(world, node, outcome));
        let staying = pods::seen_on(autoscaler, node.name()).filter(|pod| !pod.is_terminating() && may_block(pod));
        let of_pod = |pod| drain_rules::drainability(autoscaler, pod).blockers.into_iter().map(move |one| (pod, one));
        let blockers: Vec<_> = staying.flat_map(of_pod).collect();
        if blockers.is_empty() {
            return None;
        }
        let fact = match is_candidate.then(|| Utilization::of(autoscaler, node)).filter(|one| !one.is_too_high()) {
            Some(utilization) => {
                let (ratio, threshold) = (percent(utilization.ratio()), percent(utilization.threshold));
                format!("{} is at {ratio} utilization, under the threshold of {threshold}", node.name())
            }
            None if world.judges_busy_nodes && may_become_candidate(world, node) => {
                "a node that is still needed is held as soon as it is idle".into()
            }
            None => return None,
        };
        Some(Self { blockers, fact })
    }
}

/// With no cluster, the node stands for any that Cluster Autoscaler manages.
fn may_become_candidate(world: &World, node: &Node) -> bool {
    (world.cluster.nodes.is_empty() || world.node_groups().scaler_of(node.name()).is_cluster_autoscaler())
        && eligibility::switched_off(world.cluster_autoscaler()).is_none()
        && node.metadata.annotation(SCALE_DOWN_DISABLED) != Some("true")
}

/// A flag as evidence, with a warning where no autoscaler was there to have it.
pub(super) fn setting(world: &World, flag: &str) -> String {
    let cited = world.cluster_autoscaler().settings.cite(flag);
    match world.cluster_autoscaler().install.is_found() {
        true => cited,
        false => format!("no autoscaler was found, so Cluster Autoscaler's defaults apply: {cited}"),
    }
}

pub(super) fn utilization_of_candidate(world: &World, node: &Node, outcome: &mut Outcome) -> Option<Utilization> {
    is_candidate(world, node, outcome).then(|| Utilization::of(world.cluster_autoscaler(), node))
}

/// Whether a node is Cluster Autoscaler's, and nothing about the node itself but its utilization can rule it out.
fn is_candidate(world: &World, node: &Node, outcome: &mut Outcome) -> bool {
    let scaler = world.node_groups().scaler_of(node.name());
    if scaler == Scaler::OneOfSeveral {
        outcome.not_checked(eligibility::unknown_owner(world.cluster_autoscaler()));
        return false;
    }
    // Without some of its pods, a busy node would look idle.
    scaler.is_cluster_autoscaler()
        && eligibility::exclusions(world.cluster_autoscaler(), node).is_empty()
        && world.require_all(Kind::Pod, outcome)
}
