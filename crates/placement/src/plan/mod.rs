//! The cluster after some changes, like Cluster Autoscaler's `ClusterSnapshot` with its `Fork`, `Revert` and `Commit`.
//!
//! This file has the changes to nodes and pods, and their undoing. `filtering.rs` says where a pod fits,
//! `evictions.rs` spends budgets, and `preemption.rs` says which pods would have to make room.

mod changes;
mod evictions;
mod filtering;
mod full_nodes;
mod newcomers;
mod pod_info;
mod pre_filter;
mod preemption;
#[cfg(test)]
mod tests;

use nodewise_model::{BudgetStatus, Pod, Taint};
use rustc_hash::FxHashMap;

use self::{
    changes::{Change, PodChanges},
    full_nodes::FullNodes,
    pod_info::{PodInfo, PodInfos},
    pre_filter::PreFilterStates,
    preemption::NodesByPriority,
};
pub use self::{filtering::Fit, newcomers::Newcomers, preemption::Preemption};
use crate::{
    budgets::Budgets,
    claims::Doubt,
    deltas::Deltas,
    devices::{DeviceName, DevicesInUse},
    domain_counts::PodCounter,
    filters::{
        ports::UsedPorts,
        resources::FreeResources,
        taints::{self, PlanTaints},
        volume_limits::AttachedDisks,
    },
    node_set::NodeSet,
    scheduler::Scheduler,
    snapshot::address,
};

/// A cluster in which nodes can be added, cordoned and removed, pods moved and budgets spent, and all of that undone.
///
/// Nodes are named by their position in [`Scheduler::nodes`]. Pods and budgets must be references into the scheduler's
/// cluster, or a clone of it. Changes are forced: ask [`Plan::first_fit`] or [`Plan::explain`] whether a pod fits.
///
/// A plan holds caches that stay valid through every change and rollback, so use one plan for many questions.
#[derive(Debug)]
pub struct Plan<'a> {
    scheduler: &'a Scheduler,

    /// The nodes that exist.
    nodes: NodeSet,
    taints: PlanTaints<'a>,
    /// By node.
    pods: Vec<PodChanges<'a>>,
    /// How many ready pods each budget has gained or lost, by the budget's address.
    healthy_pods: Deltas<usize>,

    // These follow from `pods`, and `account` keeps them up to date.
    free: FreeResources,
    ports: UsedPorts<'a>,
    disks: AttachedDisks<'a>,
    devices: DevicesInUse<'a>,
    /// By the claim's address.
    claim_users: Deltas<usize>,
    pod_counter: PodCounter<'a>,

    /// The changes since the outermost open checkpoint, oldest first.
    undo_log: Vec<Change<'a>>,
    open_checkpoints: usize,

    full_nodes: FullNodes<'a>,
    pod_infos: PodInfos<'a>,
    pre_filter_states: PreFilterStates<'a>,
    nodes_by_priority: NodesByPriority,
    /// By a priority, the cluster's room without the pods of any lower one.
    room_by_priority: FxHashMap<i32, FreeResources>,
    budgets: Budgets<'a>,
    /// Each budget's status before any change, by the budget's address.
    budget_statuses: FxHashMap<usize, BudgetStatus>,
}

/// A state to which a plan can return. Checkpoints nest, and the newest must be closed first.
#[derive(Debug)]
#[must_use = "pass it to `roll_back` or `commit`"]
pub struct Checkpoint {
    undo_log_len: usize,
    depth: usize,
}

/// The answer of [`Plan::first_fit`].
#[derive(Debug, PartialEq, Eq)]
pub struct FirstFit {
    pub node: Option<usize>,
    /// What could not be judged, and was taken to allow every node.
    pub doubts: Vec<Doubt>,
}

impl<'a> Plan<'a> {
    /// The cluster as it is, without the scheduler's future nodes.
    pub fn new(scheduler: &'a Scheduler) -> Self {
        let nodes = scheduler.nodes();
        Self {
            scheduler,
            nodes: nodes.existing(),
            taints: PlanTaints::new(&scheduler.taints),
            pods: vec![PodChanges::default(); nodes.len()],
            healthy_pods: Deltas::default(),
            free: scheduler.free.clone(),
            ports: UsedPorts::new(&scheduler.host_ports),
            disks: AttachedDisks::new(scheduler),
            devices: DevicesInUse::new(scheduler),
            claim_users: Deltas::default(),
            pod_counter: PodCounter::new(scheduler),
            undo_log: Vec::new(),
            open_checkpoints: 0,
            full_nodes: FullNodes::new(nodes.len()),
            pod_infos: PodInfos::new(scheduler),
            pre_filter_states: PreFilterStates::default(),
            nodes_by_priority: NodesByPriority::default(),
            room_by_priority: FxHashMap::default(),
            budgets: Budgets::new(&scheduler.snapshot.cluster),
            budget_statuses: FxHashMap::default(),
        }
    }

    pub fn scheduler(&self) -> &'a Scheduler {
        self.scheduler
    }

    /// The nodes that exist in the plan.
    pub fn nodes(&self) -> &NodeSet {
        &self.nodes
    }

    pub fn cordoned(&self) -> &NodeSet {
        &self.taints.cordoned
    }

    /// The pods that take room on a node: those that it has kept, in name order, and then those that were added.
    pub fn pods_on(&self, node: usize) -> impl Iterator<Item = &'a Pod> {
        self.kept_pods(node).chain(self.added_pods(node))
    }

    /// The pods that the plan has put on a node, in that order.
    pub fn added_pods(&self, node: usize) -> impl Iterator<Item = &'a Pod> {
        self.pods[node].added.iter().map(|added| added.pod)
    }

    /// The devices that those pods hold.
    pub fn added_devices(&self, node: usize) -> Vec<DeviceName<'a>> {
        self.pods[node].added.iter().flat_map(|added| self.devices.names(&added.devices)).collect()
    }

    /// Leaves out pods' ResourceClaims, as a program without dynamic resource allocation does. Call it before any change.
    pub fn ignore_devices(&mut self) {
        self.devices.are_ignored = true;
    }

    /// Adds one of the scheduler's future nodes, or a node that was removed, with the pods that it starts with.
    ///
    /// # Panics
    /// If the node exists already.
    pub fn add_node(&mut self, node: usize, pods: impl IntoIterator<Item = &'a Pod>) {
        assert!(!self.nodes.put(node), "node {node} is in the plan already");
        self.log(Change::NodeToggled { node });
        pods.into_iter().for_each(|pod| self.add_pod(pod, node));
    }

    /// Deletes a node with all the pods that are still on it, its cordon, and the taints that the plan gave it.
    pub fn remove_node(&mut self, node: usize) {
        if !self.nodes.contains(node) {
            return;
        }
        self.remove_all_pods(node);
        self.uncordon(node);
        self.remove_taints(node, |_| true);
        self.nodes.remove(node);
        self.log(Change::NodeToggled { node });
    }

    /// Marks a node unschedulable, and gives it the taint that follows from that.
    pub fn cordon(&mut self, node: usize) {
        if !self.taints.cordoned.put(node) {
            self.log(Change::CordonToggled { node });
        }
        self.taint(node, &taints::UNSCHEDULABLE);
    }

    pub fn uncordon(&mut self, node: usize) {
        if self.taints.cordoned.contains(node) {
            self.taints.cordoned.remove(node);
            self.log(Change::CordonToggled { node });
        }
        self.remove_taints(node, taints::is_cordon);
    }

    /// Adds a taint to a node. No pod is evicted, even by `NoExecute`.
    pub fn taint(&mut self, node: usize, taint: &'a Taint) {
        if self.taints.on(node).all(|other| other != taint) {
            self.taints.toggle(node, taint);
            self.log(Change::TaintToggled { node, taint });
        }
    }

    /// Starts a pod on a node. If the pod is on some node already, this is one more replica of it.
    ///
    /// # Panics
    /// If the node does not exist.
    pub fn add_pod(&mut self, pod: &'a Pod, node: usize) {
        assert!(self.nodes.contains(node), "node {node} is not in the plan");
        let pod = self.pod_infos.of_new(pod);
        self.add_pod_info(pod, node);
    }

    /// Takes a pod off a node, without asking its budgets. Returns whether it took room there.
    pub fn remove_pod(&mut self, pod: &'a Pod, node: usize) -> bool {
        let PodChanges { added, removed } = &self.pods[node];
        if let Some(index) = added.iter().rposition(|other| std::ptr::eq(other.pod, pod)) {
            self.remove_added_pod(node, index);
            return true;
        }
        let snapshot = &self.scheduler.snapshot;
        let is_there = pod.node_name == snapshot.nodes[node].name()
            && snapshot.takes_room(pod)
            && !removed.iter().any(|other| std::ptr::eq(*other, pod));
        if is_there {
            self.remove_kept_pod(node, pod);
        }
        is_there
    }

    pub fn remove_all_pods(&mut self, node: usize) {
        (0..self.pods[node].added.len()).rev().for_each(|index| self.remove_added_pod(node, index));
        self.kept_pods(node).collect::<Vec<_>>().into_iter().for_each(|pod| self.remove_kept_pod(node, pod));
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        nodewise_model::cancellation::check();
        self.open_checkpoints += 1;
        Checkpoint { undo_log_len: self.undo_log.len(), depth: self.open_checkpoints }
    }

    /// Undoes every change since the checkpoint.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for change in self.undo_log.split_off(checkpoint.undo_log_len).into_iter().rev() {
            self.undo(change);
        }
        self.commit(checkpoint);
    }

    /// Keeps the changes since the checkpoint. An outer checkpoint can still undo them.
    pub fn commit(&mut self, checkpoint: Checkpoint) {
        assert_eq!(checkpoint.depth, self.open_checkpoints, "a newer checkpoint is still open");
        self.open_checkpoints -= 1;
        if self.open_checkpoints == 0 {
            for change in self.undo_log.drain(..) {
                if let Change::PodAdded { node } = change {
                    self.full_nodes.additions_committed(node);
                }
            }
            self.pod_infos.forget_volumes();
        }
    }

    /// Runs `changes`, and then undoes whatever it did.
    pub fn dry_run<T>(&mut self, changes: impl FnOnce(&mut Self) -> T) -> T {
        let checkpoint = self.checkpoint();
        let result = changes(self);
        self.roll_back(checkpoint);
        result
    }

    fn kept_pods(&self, node: usize) -> impl Iterator<Item = &'a Pod> {
        let removed = &self.pods[node].removed;
        self.scheduler.snapshot.pods_on(node).filter(|pod| !removed.iter().any(|other| std::ptr::eq(*other, *pod)))
    }

    fn add_pod_info(&mut self, mut pod: PodInfo<'a>, node: usize) {
        pod.devices = self.devices.allocate(pod.pod, node);
        self.account(node, &pod, 1);
        self.nodes_by_priority.add(self.scheduler.cluster(), pod.pod, node);
        self.pods[node].added.push(pod);
        if self.open_checkpoints > 0 {
            self.full_nodes.pod_added(node);
        }
        self.log(Change::PodAdded { node });
    }

    fn remove_kept_pod(&mut self, node: usize, pod: &'a Pod) {
        self.pods[node].removed.push(pod);
        let pod = PodInfo { devices: self.devices.of_running(pod), ..self.pod_infos.of_running(pod) };
        self.record_removal(node, pod, None);
    }

    fn remove_added_pod(&mut self, node: usize, index: usize) {
        let pod = self.pods[node].take_added(index);
        self.record_removal(node, pod, Some(index));
    }

    fn record_removal(&mut self, node: usize, pod: PodInfo<'a>, added_at: Option<usize>) {
        self.account(node, &pod, -1);
        self.full_nodes.pod_removed(node);
        self.log(Change::PodRemoved { node, pod, added_at });
    }

    fn remove_taints(&mut self, node: usize, is_removed: fn(&Taint) -> bool) {
        for taint in self.taints.on(node).filter(|taint| is_removed(taint)).collect::<Vec<_>>() {
            self.taints.toggle(node, taint);
            self.log(Change::TaintToggled { node, taint });
        }
    }

    /// Tells each filter that a pod comes to a node (`by` is 1) or leaves it (-1), as `NodeInfo.update` does.
    fn account(&mut self, node: usize, info: &PodInfo<'a>, by: i32) {
        self.free.update(node, &info.resources.requests, by);
        self.ports.update(node, &info.resources.ports, by);
        self.disks.update(node, info.disks(), by);
        self.devices.update(&info.devices, by);
        for claim in info.claims().iter().filter_map(|claim| claim.object) {
            self.claim_users.add(address(claim), by);
        }
        if let Some(group) = info.group {
            self.pod_counter.update(node, group, by);
        }
    }

    fn log(&mut self, change: Change<'a>) {
        if self.open_checkpoints > 0 {
            self.undo_log.push(change);
        }
    }

    fn undo(&mut self, change: Change<'a>) {
        match change {
            Change::NodeToggled { node } => self.nodes.toggle(node),
            Change::CordonToggled { node } => self.taints.cordoned.toggle(node),
            Change::TaintToggled { node, taint } => self.taints.toggle(node, taint),
            Change::PodAdded { node } => {
                let last = self.pods[node].added.len() - 1;
                let pod = self.pods[node].take_added(last);
                self.account(node, &pod, -1);
                self.full_nodes.addition_undone(node);
            }
            Change::PodRemoved { node, pod, added_at } => {
                self.account(node, &pod, 1);
                self.full_nodes.removal_undone(node);
                match added_at {
                    Some(index) => self.pods[node].added.insert(index, pod),
                    None => drop(self.pods[node].removed.pop()),
                }
            }
            Change::HealthyPodsChanged { budget, by } => self.healthy_pods.add(address(budget), -by),
        }
    }
}
