//! Where every pod is, and the spread constraints and affinity terms that count them. Mirrors `Topology`.

use std::rc::Rc;

use nodewise_model::{Cluster, Pod, PodAffinityTerm};
use rustc_hash::FxHashMap;

use super::{
    existing::ExistingNodes,
    labels,
    pod_classes::PodClasses,
    topology_group::{Constraint, Group, Kind},
};

#[derive(Debug)]
pub struct TrackedPod<'a> {
    pub pod: &'a Pod,
    pub class: usize,
    /// The existing node that it is on now.
    pub node: Option<usize>,
    /// Whether it is terminating where it runs, so that it takes room and is not counted.
    pub is_leaving: bool,
    /// The inverse groups of its required anti-affinity terms.
    inverse_groups: Vec<usize>,
}

#[derive(Debug)]
pub struct Topology<'a> {
    cluster: &'a Cluster,
    pub pods: Vec<TrackedPod<'a>>,
    /// Made when a pod first needs them.
    pub groups: Vec<Group<'a>>,
    classes: PodClasses<'a>,
    by_constraint: FxHashMap<Rc<Constraint<'a>>, usize>,
    /// For each class, the groups that count its pods, sorted.
    counted_by: Vec<Vec<usize>>,
    /// For each class, the inverse groups that keep its pods away.
    avoided_by: Vec<Vec<usize>>,
}

impl<'a> Topology<'a> {
    /// `pods` has each pod with its node, if it has one.
    pub fn new(cluster: &'a Cluster, nodes: &ExistingNodes<'a>, pods: &[(&'a Pod, Option<usize>)]) -> Self {
        let mut classes = PodClasses::default();
        let track = |(position, &(pod, node)): (usize, &(&'a Pod, Option<usize>))| {
            let class = classes.add(position, pod);
            TrackedPod { pod, class, node, is_leaving: pod.is_terminating(), inverse_groups: Vec::new() }
        };
        let tracked = pods.iter().enumerate().map(track).collect();
        let (counted_by, avoided_by) = (vec![Vec::new(); classes.all.len()], vec![Vec::new(); classes.all.len()]);
        let by_constraint = FxHashMap::default();
        let mut topology =
            Self { cluster, pods: tracked, groups: Vec::new(), classes, by_constraint, counted_by, avoided_by };
        let mut by_term = FxHashMap::default();
        for (position, (pod, node)) in pods.iter().enumerate() {
            for term in &pod.spec.affinity.pod_anti_affinity.required {
                let group = *(by_term.entry((&pod.metadata.namespace, term)))
                    .or_insert_with(|| topology.group_of_term(Kind::InverseAntiAffinity, term, pod, nodes));
                topology.pods[position].inverse_groups.push(group);
                node.iter().for_each(|node| topology.groups[group].count_on_node(*node, nodes, 1));
            }
        }
        topology
    }

    pub fn group_of_term(
        &mut self,
        kind: Kind,
        term: &'a PodAffinityTerm,
        pod: &'a Pod,
        nodes: &ExistingNodes<'a>,
    ) -> usize {
        let constraint = Constraint {
            kind,
            key: labels::normalized(&term.topology_key),
            namespaces: self.classes.namespaces_of(self.cluster, term, &pod.metadata.namespace),
            selector: term.label_selector.clone(),
            node_affinity: Vec::new(),
            tolerance: None,
        };
        self.group(constraint, nodes)
    }

    /// Finds the group, or makes it and counts the pods where they are now.
    pub fn group(&mut self, constraint: Constraint<'a>, nodes: &ExistingNodes<'a>) -> usize {
        if let Some(known) = self.by_constraint.get(&constraint) {
            return *known;
        }
        let (position, constraint) = (self.groups.len(), Rc::new(constraint));
        let mut group = Group::new(Rc::clone(&constraint), nodes);
        let selected = |selector| self.classes.selected(constraint.namespaces.as_deref(), selector);
        for class in constraint.selector.as_ref().map(selected).unwrap_or_default() {
            if constraint.kind == Kind::InverseAntiAffinity {
                self.avoided_by[class].push(position);
                continue;
            }
            self.counted_by[class].push(position);
            let pods = self.classes.all[class].pods.iter().map(|pod| &self.pods[*pod]).filter(|pod| !pod.is_leaving);
            pods.filter_map(|pod| pod.node).for_each(|node| group.count_on_node(node, nodes, 1));
        }
        self.groups.push(group);
        self.by_constraint.insert(constraint, position);
        position
    }

    pub fn is_counted_by(&self, pod: usize, group: usize) -> bool {
        self.counted_by[self.pods[pod].class].binary_search(&group).is_ok()
    }

    /// The inverse groups that keep this pod away from other pods.
    pub fn avoiding(&self, pod: usize) -> &[usize] {
        &self.avoided_by[self.pods[pod].class]
    }

    /// The groups that count this pod wherever it goes.
    pub fn counting(&self, pod: usize) -> Vec<usize> {
        let pod = &self.pods[pod];
        let selecting = self.counted_by[pod.class].iter().filter(|_| !pod.is_leaving);
        selecting.chain(&pod.inverse_groups).copied().collect()
    }

    /// Puts a pod on an existing node, or on none.
    pub fn move_pod(&mut self, pod: usize, node: Option<usize>, is_leaving: bool, nodes: &ExistingNodes<'a>) {
        self.count(pod, nodes, -1);
        (self.pods[pod].node, self.pods[pod].is_leaving) = (node, is_leaving);
        self.count(pod, nodes, 1);
    }

    fn count(&mut self, pod: usize, nodes: &ExistingNodes<'a>, change: i32) {
        if let Some(node) = self.pods[pod].node {
            self.counting(pod).into_iter().for_each(|group| self.groups[group].count_on_node(node, nodes, change));
        }
    }
}
