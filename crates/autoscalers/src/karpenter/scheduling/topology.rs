//! Where every pod is, and the spread constraints and affinity terms that count them. Mirrors `Topology`.

use std::{collections::BTreeSet, rc::Rc};

use nodewise_model::{Cluster, HOSTNAME_LABEL, Pod, PodAffinityTerm};
use nodewise_placement::affinity_terms::SplitTerm;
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

/// The pods that a rule counts, as positions in the groups: those of one, less those of another. See [`SplitTerm`].
#[derive(Clone, Copy, Debug)]
pub struct Counted {
    pub group: usize,
    pub except: Option<usize>,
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
    /// By an inverse group and a value of its exception key, the group of its pods that make an exception of that value.
    exceptions: FxHashMap<(usize, &'a str), usize>,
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
        let (groups, by_constraint, exceptions) = Default::default();
        let mut topology =
            Self { cluster, pods: tracked, groups, classes, by_constraint, counted_by, avoided_by, exceptions };
        let mut by_term = FxHashMap::default();
        for (position, (pod, node)) in pods.iter().enumerate() {
            for term in &pod.spec.affinity.pod_anti_affinity.required {
                let groups = (by_term.entry((&pod.metadata.namespace, term)))
                    .or_insert_with(|| topology.inverse_groups_of(term, pod, nodes));
                topology.pods[position].inverse_groups.extend(&*groups);
                for (group, node) in groups.iter().filter_map(|group| Some((*group, (*node)?))) {
                    topology.groups[group].count_on_node(node, nodes, 1);
                }
            }
        }
        topology
    }

    /// The groups that count a pod for having this required anti-affinity term.
    fn inverse_groups_of(&mut self, term: &'a PodAffinityTerm, pod: &'a Pod, nodes: &ExistingNodes<'a>) -> Vec<usize> {
        let mut constraint = self.constraint_of(Kind::InverseAntiAffinity, term, pod);
        let SplitTerm { broad, exceptions } = SplitTerm::of(term);
        let Some(exceptions) = exceptions.filter(|_| constraint.key == HOSTNAME_LABEL) else {
            return vec![self.group(constraint, nodes)];
        };
        (constraint.selector, constraint.exception_key) =
            (broad[0].label_selector.clone(), Some(exceptions.key.as_str()));
        let broad = self.group(constraint, nodes);
        let of_value = |value: &'a String| {
            *self.exceptions.entry((broad, value)).or_insert_with(|| {
                self.groups.push(Group::new(Rc::clone(&self.groups[broad].constraint), nodes));
                self.groups.len() - 1
            })
        };
        BTreeSet::from_iter(&exceptions.values).into_iter().map(of_value).chain([broad]).collect()
    }

    pub fn counted_by_term(
        &mut self,
        kind: Kind,
        term: &'a PodAffinityTerm,
        pod: &'a Pod,
        nodes: &ExistingNodes<'a>,
    ) -> Counted {
        let (constraint, split) = (self.constraint_of(kind, term, pod), SplitTerm::of(term));
        let narrow = split.for_exceptions().filter(|_| kind == Kind::AntiAffinity && constraint.key == HOSTNAME_LABEL);
        let Some(narrow) = narrow else { return Counted { group: self.group(constraint, nodes), except: None } };
        let [group, except] = [split.broad, narrow].map(|part| {
            self.group(Constraint { selector: part[0].label_selector.clone(), ..constraint.clone() }, nodes)
        });
        Counted { group, except: Some(except) }
    }

    fn constraint_of(&self, kind: Kind, term: &'a PodAffinityTerm, pod: &'a Pod) -> Constraint<'a> {
        Constraint {
            kind,
            key: labels::normalized(&term.topology_key),
            namespaces: self.classes.namespaces_of(self.cluster, term, &pod.metadata.namespace),
            selector: term.label_selector.clone(),
            exception_key: None,
            node_affinity: Vec::new(),
            tolerance: None,
        }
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
    pub fn avoiding(&self, pod: usize) -> impl Iterator<Item = Counted> {
        let TrackedPod { pod, class, .. } = self.pods[pod];
        self.avoided_by[class].iter().map(move |&group| {
            let value = self.groups[group].constraint.exception_key.and_then(|key| pod.metadata.label(key));
            Counted { group, except: value.and_then(|value| self.exceptions.get(&(group, value)).copied()) }
        })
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
