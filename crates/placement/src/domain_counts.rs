//! How many matching pods each topology domain holds, for topology spread and inter-pod affinity.
//!
//! kube-scheduler counts these afresh for every pod, in `PreFilter`. Here each count is made once, and is then updated
//! as a plan adds and removes pods.

use std::{collections::BTreeMap, ops::Index, rc::Rc};

use nodewise_model::LabelSelector;
use rustc_hash::FxHashMap;

use crate::{affinity_terms::Terms, deltas::Deltas, node_set::NodeSet, scheduler::Scheduler, topology::Topology};

/// Which pods to count.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PodQuery<'a> {
    /// The pods that a spread constraint selects on its eligible nodes. Terminating pods do not count.
    Spread { namespace: &'a str, selector: LabelSelector, eligible: Rc<NodeSet>, honors_taints: bool },
    /// The pods that match all these affinity terms of a pod in this namespace.
    MatchingTerms { namespace: &'a str, terms: Terms<'a> },
    /// The pods that have the anti-affinity term at this position of the pod index.
    HavingAntiAffinity(usize),
    /// Those of them whose term makes an exception of this value.
    MakingException(usize, &'a str),
}

/// The number of pods of one query in each domain of one topology key.
#[derive(Debug)]
pub(crate) struct DomainCounts<'a> {
    pub topology: &'a Topology,
    /// Pods on other nodes are not counted. `None` means every node.
    eligible: Option<Rc<NodeSet>>,
    /// Eligible nodes whose pods are not counted for now, because of a cordon or a taint in the plan.
    ignored: NodeSet,
    /// The equivalence groups that the query matches, sorted.
    pub groups: Vec<usize>,
    /// By domain. Empty domains have no entry.
    counts: FxHashMap<usize, i32>,
    /// For each count, the nodes whose domain has it.
    nodes_by_count: BTreeMap<i32, NodeSet>,
}

impl DomainCounts<'_> {
    pub fn occupied_domains(&self) -> usize {
        self.counts.len()
    }

    /// The smallest count among the domains that are not empty.
    pub fn lowest(&self) -> Option<i32> {
        self.nodes_by_count.keys().next().copied()
    }

    /// The nodes whose domain holds more than `count` pods. `count` must not be negative.
    pub fn above(&self, count: i32) -> NodeSet {
        let mut all = self.topology.none();
        self.nodes_by_count.range(count.saturating_add(1)..).for_each(|(_, nodes)| all |= nodes);
        all
    }

    /// The nodes whose domain holds a pod that `part` does not count. It must count no other pods than this does.
    pub fn beyond(&self, part: &Self) -> NodeSet {
        let mut all = self.above(0);
        for (count, nodes) in &part.nodes_by_count {
            if let Some(own) = self.nodes_by_count.get(count) {
                all.difference_with(&(own & nodes));
            }
        }
        all
    }

    /// Whether the query matches one of these equivalence groups, which must be sorted.
    pub fn counts_any_of(&self, groups: &[usize]) -> bool {
        let (few, many) =
            if groups.len() < self.groups.len() { (groups, &*self.groups) } else { (&*self.groups, groups) };
        few.iter().any(|group| many.binary_search(group).is_ok())
    }

    /// Whether one of these nodes counts as a domain that has no matching pod.
    pub fn has_empty_domain(&self, nodes: &NodeSet) -> bool {
        let mut empty = nodes.clone();
        self.nodes_by_count.values().chain([&self.ignored]).for_each(|others| empty.difference_with(others));
        self.eligible.as_ref().map_or(!empty.is_clear(), |eligible| !empty.is_disjoint(eligible))
    }

    fn add(&mut self, node: usize, by: i32) {
        let is_counted =
            self.eligible.as_ref().is_none_or(|nodes| nodes.contains(node)) && !self.ignored.contains(node);
        let Some(domain) = self.topology.domain_of[node].filter(|_| is_counted && by != 0) else { return };
        let before = self.counts.remove(&domain).unwrap_or(0);
        if let Some(nodes) = self.nodes_by_count.get_mut(&before) {
            self.topology.remove_members(domain, nodes);
            if nodes.is_clear() {
                self.nodes_by_count.remove(&before);
            }
        }
        if before + by != 0 {
            self.counts.insert(domain, before + by);
            let nodes = self.nodes_by_count.entry(before + by).or_insert_with(|| self.topology.none());
            self.topology.add_members(domain, nodes);
        }
    }
}

/// Names one [`DomainCounts`] of a [`PodCounter`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct CountsId(usize);

/// Keeps every [`DomainCounts`] that a plan has needed so far up to date.
#[derive(Debug)]
pub(crate) struct PodCounter<'a> {
    scheduler: &'a Scheduler,
    all: Vec<DomainCounts<'a>>,
    ids: FxHashMap<(PodQuery<'a>, &'a str), CountsId>,
    by_group: FxHashMap<usize, GroupChanges>,
}

#[derive(Debug, Default)]
struct GroupChanges {
    /// How many pods of the group each node has gained or lost, for counts that are made later.
    by_node: Deltas<u32>,
    counted_in: Vec<CountsId>,
}

impl<'a> PodCounter<'a> {
    pub fn new(scheduler: &'a Scheduler) -> Self {
        Self { scheduler, all: Vec::new(), ids: FxHashMap::default(), by_group: FxHashMap::default() }
    }

    /// Starts to count these pods over a topology key, unless they are counted already.
    pub fn track(&mut self, query: PodQuery<'a>, topology_key: &'a str) -> CountsId {
        let scheduler = self.scheduler;
        *self.ids.entry((query, topology_key)).or_insert_with_key(|(query, _)| {
            let (id, groups) = (CountsId(self.all.len()), matching_groups(scheduler, query));
            let mut by_node = Deltas::default();
            for group in &groups {
                let changes = self.by_group.entry(*group).or_default();
                changes.counted_in.push(id);
                scheduler.pod_index().groups[*group].nodes.iter().for_each(|node| by_node.add(*node, 1));
                changes.by_node.iter().for_each(|(node, by)| by_node.add(*node, by));
            }
            let mut counts = DomainCounts {
                topology: scheduler.nodes().topology(topology_key),
                eligible: if let PodQuery::Spread { eligible, .. } = query { Some(Rc::clone(eligible)) } else { None },
                ignored: NodeSet::new(),
                groups,
                counts: FxHashMap::default(),
                nodes_by_count: BTreeMap::new(),
            };
            by_node.iter().for_each(|(node, count)| counts.add(*node as usize, count));
            self.all.push(counts);
            id
        })
    }

    /// Records that a pod of an equivalence group comes to a node (`by` is 1) or leaves it (-1).
    pub fn update(&mut self, node: usize, group: usize, by: i32) {
        let changes = self.by_group.entry(group).or_default();
        changes.by_node.add(node as u32, by);
        changes.counted_in.iter().for_each(|id| self.all[id.0].add(node, by));
    }

    /// Leaves exactly these nodes and their pods out of one count, until the next call.
    pub fn ignore_nodes(&mut self, id: CountsId, nodes: &NodeSet) {
        let (counts, index) = (&mut self.all[id.0], self.scheduler.pod_index());
        for node in (&counts.ignored ^ nodes).ones() {
            let in_group =
                |group: &usize| index.groups[*group].pods_on(node) + self.by_group[group].by_node.get(&(node as u32));
            let pods: i32 = counts.groups.iter().map(in_group).sum();
            if nodes.contains(node) {
                counts.add(node, -pods);
                counts.ignored.grow_and_insert(node);
            } else {
                counts.ignored.remove(node);
                counts.add(node, pods);
            }
        }
    }
}

impl<'a> Index<CountsId> for PodCounter<'a> {
    type Output = DomainCounts<'a>;

    fn index(&self, id: CountsId) -> &Self::Output {
        &self.all[id.0]
    }
}

fn matching_groups(scheduler: &Scheduler, query: &PodQuery) -> Vec<usize> {
    let (snapshot, index) = (&scheduler.snapshot, scheduler.pod_index());
    match query {
        // From 1.27, `countPodsMatchSelector` counts no pod for an empty selector.
        PodQuery::Spread { selector, .. } if selector.is_empty() && snapshot.is_at_least(27) => Vec::new(),
        PodQuery::Spread { namespace, selector, .. } => {
            let selected = index.selected(namespace, selector).into_iter();
            selected.filter(|group| !index.groups[*group].is_terminating).collect()
        }
        PodQuery::MatchingTerms { namespace, terms } => {
            let by_term = terms.iter().map(|term| index.selected_by_term(&snapshot.cluster, term, namespace));
            let both = |some: Vec<usize>, others: Vec<usize>| {
                some.into_iter().filter(|group| others.binary_search(group).is_ok()).collect()
            };
            by_term.reduce(both).unwrap_or_default()
        }
        PodQuery::HavingAntiAffinity(term) => index.anti_affinity_terms[*term].owners.clone(),
        PodQuery::MakingException(term, value) => {
            index.anti_affinity_terms[*term].owners_by_exception.get(*value).cloned().unwrap_or_default()
        }
    }
}
