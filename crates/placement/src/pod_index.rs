//! Finds the pods that a selector or an affinity term matches.
//!
//! Pods that no selector can tell apart form an equivalence group, so a selector is matched once for all replicas.

use std::sync::{Arc, OnceLock};

use nodewise_model::{Cluster, LabelSelector, Labels, Pod, PodAffinityTerm};
use rustc_hash::FxHashMap;

use crate::{
    affinity_terms::{self, SplitTerm},
    label_index::{LabelIndex, Matcher, sorted},
    snapshot::{Snapshot, address},
};

/// Has every pod that takes room on a node or is pending.
#[derive(Debug, Default)]
pub(crate) struct PodIndex {
    pub groups: Vec<EquivalenceGroup>,
    pub anti_affinity_terms: Vec<AntiAffinityTerm>,
    namespaces: FxHashMap<String, NamespaceIndex>,
    /// Only a term with a namespace selector needs it.
    all_namespaces: OnceLock<AllNamespaces>,
}

/// Pods with the same namespace, labels and anti-affinity.
#[derive(Debug)]
pub(crate) struct EquivalenceGroup {
    labels: Arc<Labels>,
    pub is_terminating: bool,
    /// The node of each pod that has one, sorted.
    pub nodes: Vec<u32>,
    /// The anti-affinity terms that select these pods, unless they make an exception of them.
    pub avoided_by: Vec<usize>,
}

/// The required anti-affinity terms that differ only in the values that they make an exception of. See [`SplitTerm`].
#[derive(Debug, Default)]
pub(crate) struct AntiAffinityTerm {
    pub topology_key: String,
    /// The label that the exceptions are values of.
    pub exception_key: Option<String>,
    /// The groups whose pods have such a term, sorted, and once for each term.
    pub owners: Vec<usize>,
    /// For each value, the same for the terms that make an exception of it.
    pub owners_by_exception: FxHashMap<String, Vec<usize>>,
}

/// The addresses of a pod's labels and spec, which replicas share, and whether it is terminating.
type GroupKey = (usize, usize, bool);

#[derive(Debug, Default)]
struct NamespaceIndex {
    groups: Vec<usize>,
    by_key: FxHashMap<GroupKey, usize>,
    /// Of `groups`.
    labels: LabelIndex,
}

#[derive(Debug)]
struct AllNamespaces {
    namespaces: Vec<(String, Arc<Labels>)>,
    namespace_labels: LabelIndex,
    /// For each group, a position in `namespaces`.
    namespace_of: Vec<usize>,
    group_labels: LabelIndex,
}

impl EquivalenceGroup {
    pub fn pods_on(&self, node: usize) -> i32 {
        let before = |end: usize| self.nodes.partition_point(|other| (*other as usize) < end);
        (before(node + 1) - before(node)) as i32
    }
}

impl AntiAffinityTerm {
    fn add_owner(&mut self, group: usize, exceptions: &[String]) {
        self.owners.push(group);
        let mut distinct: Vec<&String> = exceptions.iter().collect();
        distinct.sort_unstable();
        distinct.dedup();
        distinct.into_iter().for_each(|value| self.owners_by_exception.entry(value.clone()).or_default().push(group));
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
                for SplitTerm { broad, exceptions } in terms.iter().map(SplitTerm::of) {
                    let exception_key = exceptions.map(|exceptions| &exceptions.key);
                    let position = known_terms.entry((affinity_terms::scope(&broad, namespace), broad, exception_key));
                    let position = *position.or_insert_with_key(|(_, term, _)| pods.add_term(&term[0], exception_key));
                    let exceptions = exceptions.map_or(&[][..], |exceptions| &exceptions.values);
                    pods.anti_affinity_terms[position].add_owner(group, exceptions);
                }
                group
            });
            pods.namespaces.entry(namespace.into()).or_default().by_key.insert(group_key(pod), group);
            pods.groups[group].nodes.extend(node);
        }
        for index in pods.namespaces.values_mut() {
            index.labels = LabelIndex::of(index.groups.iter().map(|group| &*pods.groups[*group].labels));
        }
        for ((namespace, term, _), position) in known_terms {
            for group in pods.selected_by_term(&snapshot.cluster, &term[0], namespace) {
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
        let selected = index.labels.selected(selector, |position| &*self.groups[index.groups[position]].labels);
        selected.into_iter().map(|position| index.groups[position]).collect()
    }

    /// The groups that a term matches, for a pod in `own_namespace`, sorted.
    pub fn selected_by_term(&self, cluster: &Cluster, term: &PodAffinityTerm, own_namespace: &str) -> Vec<usize> {
        let Some(selector) = &term.label_selector else { return Vec::new() };
        let own = affinity_terms::is_in_own_namespace(term).then_some(own_namespace);
        let named = term.namespaces.iter().map(String::as_str).chain(own);
        let others = term.namespace_selector.iter().flat_map(|wanted| self.selected_across(cluster, wanted, selector));
        sorted(named.flat_map(|namespace| self.selected(namespace, selector)).chain(others))
    }

    /// Starts from whichever of the two selectors leaves less to try.
    fn selected_across(&self, cluster: &Cluster, of_namespaces: &LabelSelector, of_pods: &LabelSelector) -> Vec<usize> {
        let all = self.all_namespaces.get_or_init(|| self.index_all_namespaces(cluster));
        let labels_of_namespace = |position: usize| &*all.namespaces[position].1;
        if all.namespace_labels.candidate_count(of_namespaces) < all.group_labels.candidate_count(of_pods) {
            let namespaces = all.namespace_labels.selected(of_namespaces, labels_of_namespace).into_iter();
            return namespaces.flat_map(|position| self.selected(&all.namespaces[position].0, of_pods)).collect();
        }
        let mut groups = all.group_labels.selected(of_pods, |group| &*self.groups[group].labels);
        let matcher = Matcher::new(of_namespaces);
        groups.retain(|group| matcher.matches(labels_of_namespace(all.namespace_of[*group])));
        groups
    }

    fn index_all_namespaces(&self, cluster: &Cluster) -> AllNamespaces {
        let (mut namespaces, mut namespace_of) = (Vec::new(), vec![0; self.groups.len()]);
        for (position, (name, index)) in self.namespaces.iter().enumerate() {
            index.groups.iter().for_each(|group| namespace_of[*group] = position);
            // A namespace that a dump lacks still has the label that the API server gives them all.
            let by_name = || Arc::new([("kubernetes.io/metadata.name".into(), name.clone())].into());
            let labels = cluster.namespaces.named(name).map(|namespace| Arc::clone(&namespace.metadata.labels));
            namespaces.push((name.clone(), labels.unwrap_or_else(by_name)));
        }
        AllNamespaces {
            namespace_labels: LabelIndex::of(namespaces.iter().map(|(_, labels)| &**labels)),
            group_labels: LabelIndex::of(self.groups.iter().map(|group| &*group.labels)),
            namespaces,
            namespace_of,
        }
    }

    fn find_group(&self, pod: &Pod) -> Option<usize> {
        self.namespaces.get(&pod.metadata.namespace)?.by_key.get(&group_key(pod)).copied()
    }

    fn add_group(&mut self, pod: &Pod) -> usize {
        let (group, labels) = (self.groups.len(), Arc::clone(&pod.metadata.labels));
        self.namespaces.entry(pod.metadata.namespace.clone()).or_default().groups.push(group);
        self.groups.push(EquivalenceGroup {
            labels,
            is_terminating: pod.is_terminating(),
            nodes: vec![],
            avoided_by: vec![],
        });
        group
    }

    fn add_term(&mut self, term: &PodAffinityTerm, exception_key: Option<&String>) -> usize {
        let (topology_key, exception_key) = (term.topology_key.clone(), exception_key.cloned());
        self.anti_affinity_terms.push(AntiAffinityTerm { topology_key, exception_key, ..AntiAffinityTerm::default() });
        self.anti_affinity_terms.len() - 1
    }
}

fn group_key(pod: &Pod) -> GroupKey {
    (address(&*pod.metadata.labels), address(&*pod.spec), pod.is_terminating())
}
