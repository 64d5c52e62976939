//! Which pods the scheduler would delete to make room for one of a higher priority. Mirrors `DefaultPreemption`.

use std::{cmp::Reverse, collections::BTreeMap};

use nodewise_model::{Cluster, Pod, PriorityClass, Timestamp};
use rustc_hash::FxHashMap;

use super::Plan;
use crate::{
    diagnosis::Diagnosis,
    filters::resources::FreeResources,
    node_set::{NodeSet, without},
    snapshot::address,
};

/// The pods that must go for a pod to fit a node.
#[derive(Clone, Debug)]
pub struct Preemption<'a> {
    pub node: usize,
    /// The most important first.
    pub victims: Vec<&'a Pod>,
    /// How many of them a budget covers that allows no disruption. The scheduler avoids that only where it can.
    pub budget_violations: usize,
}

/// For each priority, the nodes that have or had such a pod. It is made on first use, since few plans preempt.
#[derive(Debug, Default)]
pub(super) struct NodesByPriority(Option<BTreeMap<i32, NodeSet>>);

impl NodesByPriority {
    pub fn add(&mut self, cluster: &Cluster, pod: &Pod, node: usize) {
        if let Some(all) = &mut self.0 {
            all.entry(priority(cluster, pod)).or_default().grow_and_insert(node);
        }
    }
}

/// Admission copies a pod's priority and preemption policy from its class. A manifest has not been through that.
fn class<'a>(cluster: &'a Cluster, pod: &Pod) -> Option<&'a PriorityClass> {
    cluster.priority_classes.named(&pod.spec.priority_class_name)
}

fn priority(cluster: &Cluster, pod: &Pod) -> i32 {
    pod.spec.priority.or_else(|| Some(class(cluster, pod)?.value)).unwrap_or(0)
}

fn never_preempts(cluster: &Cluster, pod: &Pod) -> bool {
    match &*pod.spec.preemption_policy {
        "" => class(cluster, pod).is_some_and(|class| class.preemption_policy == "Never"),
        policy => policy == "Never",
    }
}

impl<'a> Plan<'a> {
    /// The preemption that the scheduler would choose for a pod that fits no node. The plan is left as it was.
    ///
    /// Like the scheduler, this compares only the first `max_candidates` nodes on which it would work. `tie_break` gives
    /// the numbers that decide where the scheduler has no preference, and the node at which the search starts. Without it,
    /// what comes first in the cluster is taken.
    pub fn preemption(
        &mut self,
        pod: &'a Pod,
        max_candidates: usize,
        tie_break: Option<&mut dyn FnMut() -> usize>,
    ) -> Option<Preemption<'a>> {
        let cluster = self.scheduler.cluster();
        if never_preempts(cluster, pod) {
            return None;
        }
        let mut nodes = self.nodes_with_priority_below(priority(cluster, pod));
        nodes &= &self.nodes;
        nodes &= &*self.pre_filter_states.of(self.scheduler, &mut self.pod_counter, pod).allowed;
        nodes.difference_with(&self.taints.untolerated_nodes(&pod.spec.tolerations));
        let promising = self.promising_nodes(pod, nodes.clone());
        let mut nodes: Vec<usize> = if tie_break.is_some() { &nodes } else { &promising }.ones().collect();
        let mut none = || 0_usize;
        let tie_break = match tie_break {
            Some(given) => given,
            None => &mut none as &mut dyn FnMut() -> usize,
        };
        let first = tie_break().checked_rem(nodes.len())?;
        nodes.rotate_left(first);
        let candidates = nodes.into_iter().filter_map(|node| {
            // Numbers are drawn for every node, so that a seed's later choices do not depend on which were passed over.
            let lower = self.lower_pods(pod, node, tie_break);
            promising.contains(node).then(|| self.dry_run(|plan| plan.victims_on(pod, node, lower)))?
        });
        let candidates: Vec<_> = candidates.take(max_candidates).collect();
        candidates.into_iter().min_by_key(|candidate| {
            // Mirrors `pickOneNodeForPreemption`. The offset makes each further victim count, whatever its sign.
            let priorities = || candidate.victims.iter().map(|victim| i64::from(priority(cluster, victim)));
            let sum: i64 = priorities().map(|priority| priority + (1 << 31)).sum();
            let most_important = candidate.victims.iter().map(|victim| self.importance(victim, candidate.node)).max();
            (candidate.budget_violations, priorities().max(), sum, candidate.victims.len(), most_important)
        })
    }

    fn nodes_with_priority_below(&mut self, limit: i32) -> NodeSet {
        if self.nodes_by_priority.0.is_none() {
            self.nodes_by_priority.0 = Some(BTreeMap::new());
            let snapshot = &self.scheduler.snapshot;
            let changes = self.pods.iter().enumerate();
            let added = changes.flat_map(|(node, pods)| pods.added.iter().map(move |added| (node, added.pod)));
            for (node, pod) in snapshot.bound_pods().chain(added) {
                self.nodes_by_priority.add(&snapshot.cluster, pod, node);
            }
        }
        let mut nodes = self.scheduler.nodes().none();
        self.nodes_by_priority.0.iter().flat_map(|all| all.range(..limit)).for_each(|(_, set)| nodes |= set);
        nodes
    }

    /// Leaves out the nodes that no preemption would help: the pod's volumes rule them out, or they stay too small.
    fn promising_nodes(&mut self, pod: &'a Pod, nodes: NodeSet) -> NodeSet {
        if nodes.is_clear() {
            return nodes;
        }
        let (snapshot, info) = (&self.scheduler.snapshot, self.pod_infos.of_new(pod));
        let mut diagnosis = Diagnosis::without_reasons(nodes);
        self.filter_by_volume_topology(&info, &mut diagnosis);
        let own = priority(&snapshot.cluster, pod);
        let stays = |other: &Pod| priority(&snapshot.cluster, other) >= own;
        let room = self.room_by_priority.entry(own).or_insert_with(|| FreeResources::with_only(snapshot, stays));
        let unchanged = without(diagnosis.feasible.clone(), self.full_nodes.with_removals());
        let too_small = info.resources.requests.iter().map(|request| room.lacking(request, &unchanged));
        too_small.fold(diagnosis.feasible, |nodes, too_small| without(nodes, &too_small))
    }

    /// The pods on a node that a pod may preempt, the most important first.
    fn lower_pods(&self, pod: &Pod, node: usize, tie_break: &mut dyn FnMut() -> usize) -> Vec<&'a Pod> {
        let cluster = self.scheduler.cluster();
        let mut lower: Vec<&Pod> =
            self.pods_on(node).filter(|other| priority(cluster, other) < priority(cluster, pod)).collect();
        lower.sort_by_cached_key(|other| (Reverse(self.importance(other, node)), tie_break()));
        lower
    }

    /// Mirrors `SelectVictimsOnNode`: takes away every pod of a lower priority, and puts back each that leaves room.
    fn victims_on(&mut self, pod: &'a Pod, node: usize, lower: Vec<&'a Pod>) -> Option<Preemption<'a>> {
        let only = self.scheduler.nodes().set_of([node]);
        for other in &lower {
            self.remove_pod(other, node);
        }
        self.first_fit(pod, &only).node?;

        let (protected, others) = self.split_by_budget_violation(lower);
        let mut victims = Vec::new();
        let mut budget_violations = 0;
        for (index, other) in protected.iter().chain(&others).enumerate() {
            self.add_pod(other, node);
            if self.first_fit(pod, &only).node.is_none() {
                self.remove_pod(other, node);
                victims.push(*other);
                budget_violations += usize::from(index < protected.len());
            }
        }
        victims.sort_by_key(|victim| Reverse(self.importance(victim, node)));
        (!victims.is_empty()).then_some(Preemption { node, victims, budget_violations })
    }

    /// Mirrors `MoreImportantPod`: a higher priority, then an earlier start. A pod that the plan moved has just started.
    fn importance(&self, pod: &Pod, node: usize) -> (i32, Reverse<Timestamp>) {
        let start = pod.status.start_time.filter(|_| pod.node_name == self.scheduler.nodes()[node].name());
        (priority(self.scheduler.cluster(), pod), Reverse(start.unwrap_or(Timestamp::MAX)))
    }

    /// Mirrors `filterPodsWithPDBViolation`. Unlike the Eviction API, it takes an empty selector to match no pod.
    fn split_by_budget_violation(&mut self, pods: Vec<&'a Pod>) -> (Vec<&'a Pod>, Vec<&'a Pod>) {
        let mut allowed = FxHashMap::default();
        pods.into_iter().partition(|pod| {
            let mut budgets = self.budgets.covering(pod);
            budgets.retain(|budget| budget.spec.selector.as_ref().is_some_and(|selector| !selector.is_empty()));
            budgets.into_iter().fold(false, |violates, budget| {
                let left = allowed.entry(address(budget)).or_insert(self.budget_status(budget).disruptions_allowed);
                *left = left.saturating_sub(1);
                violates || *left < 0
            })
        })
    }
}
