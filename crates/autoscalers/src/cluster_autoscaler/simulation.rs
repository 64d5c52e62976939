//! The cluster as Cluster Autoscaler simulates it when it tries to remove a node.

use std::{cmp::Reverse, sync::LazyLock};

use nodewise_model::{Pod, Taint, Version};
use nodewise_placement::{NodeSet, Options, Plan, Scheduler, without};

use super::{eligibility, pods, setup::ClusterAutoscaler, taints::DELETION_TAINT};
use crate::removal::RemovalSimulator;

static TO_BE_DELETED: LazyLock<Taint> =
    LazyLock::new(|| Taint { key: DELETION_TAINT.into(), effect: "NoSchedule".into(), ..Taint::default() });

impl<'a> ClusterAutoscaler<'a> {
    /// The index for placing pods with the scheduler that is built into this release.
    pub fn scheduler(self) -> Scheduler {
        let options =
            Options { version: self.settings.version, expendable_below: Some(self.settings.expendable_cutoff) };
        Scheduler::new(self.cluster, options)
    }

    /// Pending pods get room first, by priority, as in `filterOutSchedulablePodListProcessor`. `scheduler` must be that
    /// of the same cluster.
    pub fn place_pending_pods(self, scheduler: &'a Scheduler) -> PendingPlaces {
        let mut plan = self.snapshot(scheduler);
        let destinations = self.destinations(&plan);
        let waits = |(_, pod): &(usize, &Pod)| pods::is_unschedulable(self, pod) && !pods::is_expendable(self, pod);
        let mut waiting: Vec<_> = self.cluster.pending_pods().enumerate().filter(waits).collect();
        waiting.sort_by_key(|(_, pod)| Reverse(pod.spec.priority.unwrap_or(0)));
        let place = |(position, pod)| Some((position, plan.schedule(pod, &destinations).node?));
        PendingPlaces(waiting.into_iter().filter_map(place).collect())
    }

    /// `scheduler` and `places` must be those of the same cluster.
    pub fn removal_simulator(self, scheduler: &'a Scheduler, places: &PendingPlaces) -> RemovalSimulator<'a> {
        let (mut plan, pending) = (self.snapshot(scheduler), Vec::from_iter(self.cluster.pending_pods()));
        places.0.iter().for_each(|&(pod, node)| plan.add_pod(pending[pod], node));
        RemovalSimulator { destinations: self.destinations(&plan), plan, version: self.settings.version }
    }

    /// The cluster at the start of a loop, with each nominated pod on its node.
    pub(super) fn snapshot(self, scheduler: &'a Scheduler) -> Plan<'a> {
        let (mut plan, nodes) = (Plan::new(scheduler), scheduler.nodes());
        if !self.settings.uses_devices {
            plan.ignore_devices();
        }
        for pod in self.cluster.pending_pods().filter(|pod| !pod.is_terminating() && !pods::is_expendable(self, pod)) {
            if let Some(node) = nodes.position(&pod.status.nominated_node_name) {
                plan.add_pod(pod, node);
            }
        }
        plan
    }

    /// The nodes that may take pods. Those that are cordoned or being deleted take none, whatever the pods tolerate.
    pub(super) fn destinations(self, plan: &Plan) -> NodeSet {
        let nodes = plan.scheduler().nodes();
        let staying = nodes.iter().filter(|(_, node)| eligibility::being_deleted(self, node).is_none());
        without(nodes.set_of(staying.map(|(position, _)| position)), plan.cordoned())
    }
}

/// Where the autoscaler expects pending pods to go: positions among those pods and among the nodes, in the order of
/// their placing. Every simulation of a cluster starts from the same.
#[derive(Debug)]
pub struct PendingPlaces(Vec<(usize, usize)>);

/// What `SimulateNodeRemoval` does with a node before it places the node's pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrainedNode {
    /// It stays, with the pods that are not moved.
    Stays,
    IsRemoved,
    IsEmptiedAndTainted,
}

impl DrainedNode {
    pub fn of(version: Version) -> Self {
        match (version.minor, version.patch) {
            (..=31, _) | (32, ..=2) => Self::Stays,
            (32, _) | (33, ..=4) | (34, ..=3) | (35, 0) => Self::IsRemoved,
            _ => Self::IsEmptiedAndTainted,
        }
    }
}

pub(crate) fn vacate<'a>(version: Version, plan: &mut Plan<'a>, node: usize, pods: &[&'a Pod]) {
    match DrainedNode::of(version) {
        DrainedNode::Stays => pods.iter().for_each(|pod| _ = plan.remove_pod(pod, node)),
        DrainedNode::IsRemoved => plan.remove_node(node),
        DrainedNode::IsEmptiedAndTainted => empty_and_taint(plan, node),
    }
}

/// The node remains a topology domain, except for constraints that honor taints.
fn empty_and_taint(plan: &mut Plan, node: usize) {
    plan.remove_all_pods(node);
    plan.taint(node, &TO_BE_DELETED);
}
