//! The nodes that exist or are on their way, as Karpenter's scheduler sees them (`StateNode` and `ExistingNode`).

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use fixedbitset::FixedBitSet;
use nodewise_model::{HOSTNAME_LABEL, Labels, Node, NodeClaim, Taint, Toleration};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{amounts::Amounts, labels, requirements::Requirements};
use crate::karpenter::{
    nodes::{claim_of, is_being_removed, is_initialized},
    setup::{Karpenter, POOL_LABEL, pool_of},
};

/// Positions in [`ExistingNodes::all`].
pub type NodeSet = FixedBitSet;

/// A node that is starting has these for a while, so Karpenter disregards them until it is initialized.
const EPHEMERAL_TAINTS: [&str; 5] = [
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/unreachable",
    "node.cloudprovider.kubernetes.io/uninitialized",
    "karpenter.sh/unregistered",
    "readiness.k8s.io/",
];

#[derive(Debug)]
pub struct ExistingNode<'a> {
    /// The NodeClaim's, until the node has registered.
    pub name: &'a str,
    pub node: Option<&'a Node>,
    labels: &'a Labels,
    taints: Vec<&'a Taint>,
    pub is_initialized: bool,
    pub is_being_removed: bool,
    pub capacity: Amounts<'a>,
    /// What was free before any pod was moved. It starts as all that is allocatable.
    pub room: Amounts<'a>,
}

impl<'a> ExistingNode<'a> {
    fn of_node(karpenter: Karpenter<'a>, node: &'a Node, claim: Option<&'a NodeClaim>) -> Self {
        let is_managed = pool_of(node).is_some() && (claim.is_some() || !karpenter.knows_all_claims());
        let mut own = Self {
            name: node.name(),
            node: Some(node),
            labels: &node.metadata.labels,
            taints: node.spec.taints.iter().collect(),
            is_initialized: !is_managed || is_initialized(node),
            is_being_removed: is_being_removed(Some(node), claim),
            capacity: Amounts::of(&node.status.capacity),
            room: Amounts::of(&node.status.allocatable),
        };
        let Some(claim) = claim.filter(|_| !own.is_initialized) else { return own };
        let launched = Self::of_claim(claim);
        if node.metadata.label("karpenter.sh/registered") != Some("true") {
            (own.name, own.labels, own.taints) = (launched.name, launched.labels, launched.taints);
        }
        let passes = |taint: &Taint| {
            let mut at_startup = claim.spec.startup_taints.iter();
            EPHEMERAL_TAINTS.iter().any(|key| taint.key.starts_with(key))
                || at_startup.any(|startup| (&startup.key, &startup.effect) == (&taint.key, &taint.effect))
        };
        own.taints.retain(|taint| !passes(taint));
        // A device plugin that has not started yet reports nothing.
        let or_promised = |reported, promised| if reported == 0 { promised } else { reported };
        own.capacity.combine(&launched.capacity, or_promised);
        own.room.combine(&launched.room, or_promised);
        own
    }

    fn of_claim(claim: &'a NodeClaim) -> Self {
        Self {
            name: &claim.metadata.name,
            node: None,
            labels: &claim.metadata.labels,
            taints: claim.spec.taints.iter().collect(),
            is_initialized: false,
            is_being_removed: is_being_removed(None, Some(claim)),
            capacity: Amounts::of(&claim.status.capacity),
            room: Amounts::of(&claim.status.allocatable),
        }
    }

    /// `key` must be normalized.
    pub fn label(&self, key: &str) -> Option<&'a str> {
        labels::value(self.labels, key).or((key == HOSTNAME_LABEL).then_some(self.name))
    }

    pub fn pool(&self) -> Option<&'a str> {
        self.label(POOL_LABEL)
    }
}

/// What a pod tolerates. Karpenter takes a `PreferNoSchedule` taint as seriously as any other, until it relaxes the pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tolerance<'a> {
    pub tolerations: &'a [Toleration],
    pub ignores_soft_taints: bool,
}

impl Tolerance<'_> {
    pub fn tolerates(self, taint: &Taint) -> bool {
        (self.ignores_soft_taints && taint.effect == "PreferNoSchedule")
            || self.tolerations.iter().any(|toleration| toleration.tolerates(taint))
    }
}

/// The nodes that have each value of one label.
pub type Domains<'a> = BTreeMap<&'a str, NodeSet>;
type Cache<K, V> = RefCell<FxHashMap<K, Rc<V>>>;

/// Finds sets of nodes, and keeps each since many pods ask the same.
#[derive(Debug, Default)]
pub struct ExistingNodes<'a> {
    /// In the order in which pods try them: by name, with the initialized ones first.
    pub all: Vec<ExistingNode<'a>>,
    positions: FxHashMap<&'a str, usize>,
    by_key: Cache<&'a str, Domains<'a>>,
    by_requirements: Cache<Requirements<'a>, NodeSet>,
    by_tolerance: Cache<Tolerance<'a>, NodeSet>,
    by_requests: Cache<Amounts<'a>, NodeSet>,
}

impl<'a> ExistingNodes<'a> {
    pub fn new(karpenter: Karpenter<'a>) -> Self {
        let (cluster, mut claimed) = (karpenter.cluster, FxHashSet::default());
        let of_node = |node| {
            let claim = claim_of(cluster, node);
            claimed.extend(claim.map(|claim| &claim.metadata.name));
            ExistingNode::of_node(karpenter, node, claim)
        };
        let mut all: Vec<_> = cluster.nodes.iter().map(of_node).collect();
        // A claim counts from its launch. One whose node has come and gone is about to be deleted.
        let is_starting = |claim: &&NodeClaim| claim.status.provider_id.is_some() && claim.status.node_name.is_none();
        let unclaimed = cluster.node_claims.iter().filter(|claim| !claimed.contains(&claim.metadata.name));
        all.extend(unclaimed.filter(is_starting).map(ExistingNode::of_claim));
        all.iter_mut().for_each(|node| node.capacity.set("nodes", 1));
        all.sort_by_key(|node| (!node.is_initialized, node.name));
        let positions = all.iter().enumerate().filter_map(|(position, own)| Some((own.node?.name(), position)));
        Self { positions: positions.collect(), all, ..Self::default() }
    }

    pub fn position(&self, node: &Node) -> Option<usize> {
        self.positions.get(node.name()).copied()
    }

    pub fn none(&self) -> NodeSet {
        NodeSet::with_capacity(self.all.len())
    }

    pub fn such_that(&self, test: impl Fn(&ExistingNode<'a>) -> bool) -> NodeSet {
        let mut nodes = self.none();
        (0..self.all.len()).filter(|position| test(&self.all[*position])).for_each(|position| nodes.insert(position));
        nodes
    }

    pub fn domains(&self, key: &'a str) -> Rc<Domains<'a>> {
        cached(&self.by_key, &key, || {
            let mut domains = Domains::new();
            for (position, value) in self.all.iter().enumerate().filter_map(|(at, node)| Some((at, node.label(key)?))) {
                domains.entry(value).or_insert_with(|| self.none()).insert(position);
            }
            domains
        })
    }

    /// The nodes whose labels meet any one of the alternatives.
    pub fn meeting_any(&self, alternatives: &[Requirements<'a>]) -> Rc<NodeSet> {
        if let [only] = alternatives {
            return self.meeting(only);
        }
        let mut nodes = self.none();
        alternatives.iter().for_each(|requirements| nodes.union_with(&self.meeting(requirements)));
        Rc::new(nodes)
    }

    pub fn meeting(&self, requirements: &Requirements<'a>) -> Rc<NodeSet> {
        cached(&self.by_requirements, requirements, || {
            let mut nodes = self.none();
            nodes.insert_range(..);
            for (key, values) in requirements.iter() {
                let (domains, mut matching) = (self.domains(key), self.none());
                match values.listed().filter(|listed| !listed.is_empty()) {
                    Some(listed) => {
                        listed.iter().filter_map(|value| domains.get(value)).for_each(|set| matching |= set)
                    }
                    None => {
                        matching.set_range(.., values.allows_absence());
                        for (value, set) in domains.iter() {
                            if values.has(value) { matching.union_with(set) } else { matching.difference_with(set) }
                        }
                    }
                }
                nodes &= matching;
            }
            nodes
        })
    }

    pub fn tolerated_by(&self, tolerance: Tolerance<'a>) -> Rc<NodeSet> {
        let make = || self.such_that(|node| node.taints.iter().all(|taint| tolerance.tolerates(taint)));
        cached(&self.by_tolerance, &tolerance, make)
    }

    /// The nodes that had room before any pod was moved. No node that takes pods ever gains room.
    pub fn with_room_for(&self, requests: &Amounts<'a>) -> Rc<NodeSet> {
        cached(&self.by_requests, requests, || self.such_that(|node| requests.fits_in(&node.room)))
    }
}

fn cached<K: Clone + Eq + std::hash::Hash, V>(cache: &Cache<K, V>, key: &K, make: impl FnOnce() -> V) -> Rc<V> {
    if let Some(known) = cache.borrow().get(key) {
        return Rc::clone(known);
    }
    let value = Rc::new(make());
    cache.borrow_mut().insert(key.clone(), Rc::clone(&value));
    value
}
