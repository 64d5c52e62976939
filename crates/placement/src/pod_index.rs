//! Finds the pods that a selector or an affinity term matches.
//!
//! Pods that no selector can tell apart form an equivalence group, so a selector is matched once for all replicas.

use std::{hash::BuildHasher, sync::Arc};

use nodewise_model::{Cluster, LabelSelector, Labels, Pod, PodAffinityTerm};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::snapshot::{Snapshot, address};

/// Has every pod that takes room on a node or is pending.
#[derive(Debug, Default)]
pub(crate) struct PodIndex {
    pub groups: Vec<EquivalenceGroup>,
    pub anti_affinity_terms: Vec<AntiAffinityTerm>,
    namespaces: FxHashMap<String, NamespaceIndex>,
}

/// Pods with the same namespace, labels and anti-affinity.
#[derive(Debug)]
pub(crate) struct EquivalenceGroup {
    labels: Arc<Labels>,
    pub is_terminating: bool,
    /// The node of each pod that has one, sorted.
    pub nodes: Vec<u32>,
    /// The anti-affinity terms that select these pods.
    pub avoided_by: Vec<usize>,
}

/// One required anti-affinity term, and the groups whose pods have it.
#[derive(Debug)]
pub(crate) struct AntiAffinityTerm {
    pub topology_key: String,
    pub owners: Vec<usize>,
}

/// The addresses of a pod's labels and spec, which replicas share, and whether it is terminating.
type GroupKey = (usize, usize, bool);

#[derive(Debug, Default)]
struct NamespaceIndex {
    all: Vec<usize>,
    by_key: FxHashMap<GroupKey, usize>,
    /// The hash of each label of each group, with that group, sorted.
    by_label: Vec<(u64, usize)>,
}

impl EquivalenceGroup {
    pub fn pods_on(&self, node: usize) -> i32 {
        let before = |end: usize| self.nodes.partition_point(|other| (*other as usize) < end);
        (before(node + 1) - before(node)) as i32
    }
}

impl NamespaceIndex {
    /// The groups with this label, and any whose label has the same hash.
    fn with_label(&self, key: &str, value: &str) -> &[(u64, usize)] {
        let hash = hash_of_label(key, value);
        let later = &self.by_label[self.by_label.partition_point(|(other, _)| *other < hash)..];
        &later[..later.partition_point(|(other, _)| *other == hash)]
    }
}

impl PodIndex {
    pub fn of(snapshot: &Snapshot) -> Self {
        let mut pods = Self::default();
        let (mut known, mut known_terms) = (FxHashMap::default(), FxHashMap::default());
        let bound = snapshot.bound_pods().map(|(node, pod)| (Some(node as u32), pod));
        for (node, pod) in bound.chain(snapshot.cluster.pending_pods().map(|pod| (None, pod))) {
            if let Some(group) = pods.find_group(pod) {
                pods.groups[group].nodes.extend(node);
                continue;
            }
            let (namespace, terms) = (pod.metadata.namespace.as_str(), &pod.spec.affinity.pod_anti_affinity.required);
            let key = (namespace, address(&*pod.metadata.labels), pod.is_terminating(), terms);
            let group = *known.entry(key).or_insert_with(|| {
                let group = pods.add_group(pod);
                for term in terms {
                    let position = *known_terms.entry((namespace, term)).or_insert_with(|| pods.add_term(term));
                    pods.anti_affinity_terms[position].owners.push(group);
                }
                group
            });
            pods.namespaces.entry(namespace.into()).or_default().by_key.insert(group_key(pod), group);
            pods.groups[group].nodes.extend(node);
        }
        for index in pods.namespaces.values_mut() {
            index.by_label.sort_unstable();
            index.by_label.shrink_to_fit();
        }
        for ((namespace, term), position) in known_terms {
            for group in pods.selected_by_term(&snapshot.cluster, term, namespace) {
                pods.groups[group].avoided_by.push(position);
            }
        }
        for group in &mut pods.groups {
            group.avoided_by.sort_unstable();
            group.nodes.shrink_to_fit();
        }
        pods.groups.shrink_to_fit();
        pods
    }

    /// `None` for a pod that neither takes room on a node nor is pending.
    pub fn group_of(&self, snapshot: &Snapshot, pod: &Pod) -> Option<usize> {
        let is_counted = if pod.node_name.is_empty() { !pod.is_finished() } else { snapshot.takes_room(pod) };
        self.find_group(pod).filter(|_| is_counted)
    }

    /// The groups of one namespace that a selector matches, sorted.
    pub fn selected(&self, namespace: &str, selector: &LabelSelector) -> Vec<usize> {
        let Some(index) = self.namespaces.get(namespace) else { return Vec::new() };
        let pairs = selector.match_labels.iter().map(|(key, value)| (key, std::slice::from_ref(value)));
        let sets = selector.match_expressions.iter().filter(|requirement| requirement.operator == "In");
        let candidates = pairs
            .chain(sets.map(|set| (&set.key, set.values.as_slice())))
            .map(|(key, values)| values.iter().map(|value| index.with_label(key, value)).collect::<Vec<_>>());
        let shortest = candidates.min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>());
        let matches = |group: &usize| selector.matches(&self.groups[*group].labels);
        match shortest {
            Some(lists) => sorted(lists.into_iter().flatten().map(|(_, group)| *group).filter(matches)),
            None => index.all.iter().copied().filter(matches).collect(),
        }
    }

    /// The groups that a term matches, for a pod in `own_namespace`, sorted.
    pub fn selected_by_term(&self, cluster: &Cluster, term: &PodAffinityTerm, own_namespace: &str) -> Vec<usize> {
        let Some(selector) = &term.label_selector else { return Vec::new() };
        let mut namespaces: Vec<&str> = term.namespaces.iter().map(String::as_str).collect();
        match &term.namespace_selector {
            Some(wanted) => {
                let all = self.namespaces.keys().map(String::as_str);
                namespaces.extend(all.filter(|name| cluster.selects_namespace(wanted, name)));
            }
            None if namespaces.is_empty() => namespaces.push(own_namespace),
            None => {}
        }
        sorted(namespaces.into_iter().flat_map(|namespace| self.selected(namespace, selector)))
    }

    fn find_group(&self, pod: &Pod) -> Option<usize> {
        self.namespaces.get(&pod.metadata.namespace)?.by_key.get(&group_key(pod)).copied()
    }

    fn add_group(&mut self, pod: &Pod) -> usize {
        let (group, labels) = (self.groups.len(), Arc::clone(&pod.metadata.labels));
        let index = self.namespaces.entry(pod.metadata.namespace.clone()).or_default();
        index.all.push(group);
        index.by_label.extend(labels.iter().map(|(key, value)| (hash_of_label(key, value), group)));
        self.groups.push(EquivalenceGroup {
            labels,
            is_terminating: pod.is_terminating(),
            nodes: vec![],
            avoided_by: vec![],
        });
        group
    }

    fn add_term(&mut self, term: &PodAffinityTerm) -> usize {
        self.anti_affinity_terms.push(AntiAffinityTerm { topology_key: term.topology_key.clone(), owners: Vec::new() });
        self.anti_affinity_terms.len() - 1
    }
}

fn group_key(pod: &Pod) -> GroupKey {
    (address(&*pod.metadata.labels), address(&*pod.spec), pod.is_terminating())
}

fn hash_of_label(key: &str, value: &str) -> u64 {
    FxBuildHasher.hash_one((key, value))
}

fn sorted(groups: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut groups: Vec<usize> = groups.collect();
    groups.sort_unstable();
    groups.dedup();
    groups
}
