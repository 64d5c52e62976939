//! The `NodeUnschedulable` and `TaintToleration` plugins.

use std::{collections::BTreeMap, sync::LazyLock};

use nodewise_model::{Taint, Toleration};

use crate::{diagnosis::Diagnosis, node_set::NodeSet, nodes::Nodes, reason::Reason};

/// The node lifecycle controller puts this on a cordoned node.
pub static UNSCHEDULABLE: LazyLock<Taint> = LazyLock::new(|| Taint {
    key: "node.kubernetes.io/unschedulable".into(),
    effect: "NoSchedule".into(),
    ..Taint::default()
});

/// The cluster's taints that keep pods off a node, each with the nodes that have it.
#[derive(Debug)]
pub struct Taints {
    cordoned: NodeSet,
    /// The taints that come and go with a cordon.
    of_cordons: Vec<(Taint, NodeSet)>,
    /// The others, which no plan changes.
    lasting: Vec<(Taint, NodeSet)>,
}

impl Taints {
    pub fn of(nodes: &Nodes) -> Self {
        let mut taints = BTreeMap::new();
        for (position, node) in nodes.iter() {
            for taint in node.spec.taints.iter().filter(|taint| keeps_pods_off(taint)) {
                let entry = taints.entry((&taint.key, &taint.value, &taint.effect));
                entry.or_insert_with(|| (taint.clone(), nodes.none())).1.insert(position);
            }
        }
        let cordoned = nodes.iter().filter(|(_, node)| node.spec.unschedulable).map(|(position, _)| position);
        let (of_cordons, lasting) = taints.into_values().partition(|(taint, _)| is_cordon(taint));
        Self { cordoned: nodes.set_of(cordoned), of_cordons, lasting }
    }

    /// Takes out the nodes with a taint that is not tolerated.
    pub fn remove_untolerated(&self, tolerations: &[Toleration], nodes: &mut NodeSet) {
        let untolerated = self.of_cordons.iter().filter(|(taint, _)| !tolerates(tolerations, taint));
        untolerated.for_each(|(_, tainted)| nodes.difference_with(tainted));
        self.remove_untolerated_lasting(tolerations, nodes);
    }

    pub(crate) fn remove_untolerated_lasting(&self, tolerations: &[Toleration], nodes: &mut NodeSet) {
        self.untolerated_lasting(tolerations).for_each(|(_, tainted)| nodes.difference_with(tainted));
    }

    pub(crate) fn filter_lasting<'a>(&'a self, tolerations: &[Toleration], diagnosis: &mut Diagnosis<'a>) {
        diagnosis
            .reject_each(self.untolerated_lasting(tolerations).map(|(taint, nodes)| (nodes, Reason::Taint(taint))));
    }

    fn untolerated_lasting(&self, tolerations: &[Toleration]) -> impl Iterator<Item = &(Taint, NodeSet)> {
        self.lasting.iter().filter(|(taint, _)| !tolerates(tolerations, taint))
    }
}

/// The cordons of a plan, the taints that go with them, and the taints that the plan has added.
#[derive(Debug)]
pub(crate) struct PlanTaints<'a> {
    pub cordoned: NodeSet,
    taints: Vec<(&'a Taint, NodeSet)>,
}

impl<'a> PlanTaints<'a> {
    pub fn new(in_cluster: &'a Taints) -> Self {
        let taints = in_cluster.of_cordons.iter().map(|(taint, nodes)| (taint, nodes.clone()));
        Self { cordoned: in_cluster.cordoned.clone(), taints: taints.collect() }
    }

    pub fn on(&self, node: usize) -> impl Iterator<Item = &'a Taint> {
        self.taints.iter().filter(move |(_, nodes)| nodes.contains(node)).map(|(taint, _)| *taint)
    }

    /// Adds the taint to the node, or removes it if the node has it.
    pub fn toggle(&mut self, node: usize, taint: &'a Taint) {
        let index = self.taints.iter().position(|(known, _)| *known == taint).unwrap_or_else(|| {
            self.taints.push((taint, NodeSet::with_capacity(self.cordoned.len())));
            self.taints.len() - 1
        });
        self.taints[index].1.toggle(node);
    }

    pub fn filter(&self, tolerations: &[Toleration], diagnosis: &mut Diagnosis<'a>) {
        if !tolerates(tolerations, &UNSCHEDULABLE) {
            diagnosis.reject(&self.cordoned, Reason::Cordoned);
        }
        for (taint, nodes) in self.untolerated(tolerations) {
            diagnosis.reject(nodes, if is_cordon(taint) { Reason::Cordoned } else { Reason::Taint(taint) });
        }
    }

    /// The nodes with one of these taints that is not tolerated.
    pub fn untolerated_nodes(&self, tolerations: &[Toleration]) -> NodeSet {
        let mut all = NodeSet::with_capacity(self.cordoned.len());
        self.untolerated(tolerations).for_each(|(_, nodes)| all |= nodes);
        all
    }

    fn untolerated(&self, tolerations: &[Toleration]) -> impl Iterator<Item = &(&'a Taint, NodeSet)> {
        self.taints.iter().filter(|(taint, _)| keeps_pods_off(taint) && !tolerates(tolerations, taint))
    }
}

/// Whether the scheduler would put a pod with these tolerations on a cordoned node.
pub fn tolerates_cordon(tolerations: &[Toleration]) -> bool {
    tolerates(tolerations, &UNSCHEDULABLE)
}

pub(crate) fn is_cordon(taint: &Taint) -> bool {
    taint.key == UNSCHEDULABLE.key
}

fn keeps_pods_off(taint: &Taint) -> bool {
    matches!(&*taint.effect, "NoSchedule" | "NoExecute")
}

fn tolerates(tolerations: &[Toleration], taint: &Taint) -> bool {
    tolerations.iter().any(|toleration| toleration.tolerates(taint))
}
