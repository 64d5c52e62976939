//! Remembers which nodes have no room for which requests.
//!
//! First fit fills nodes in order, so without this every pod would try each full node again. A node that is full stays
//! full while pods are only added. The other two cases are handled here: a fact is forgotten when the addition that it
//! rests on is undone, and no fact is used for a node that has had a pod removed.

use rustc_hash::FxHashMap;

use crate::{
    filters::resources::Amount,
    node_set::{NodeSet, complement},
};

/// One thing that a pod needs room for. Pods that differ in all else still learn from each other about it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Demand<'a> {
    Resource(Amount),
    /// The address of a pod's interned resources.
    Ports(usize),
    /// The driver of each disk that it would newly attach.
    Disks(Vec<&'a str>),
}

/// Names one [`Demand`].
#[derive(Clone, Copy, Debug)]
struct DemandId(u32);

#[derive(Clone, Copy, Debug)]
enum Event {
    PodAdded,
    FoundFull(DemandId),
}

#[derive(Debug)]
pub(super) struct FullNodes<'a> {
    ids: FxHashMap<Demand<'a>, DemandId>,
    /// For each demand, the nodes that have been found full.
    full: Vec<NodeSet>,
    /// For each node, what has happened since the first addition that can still be undone.
    events: Vec<Vec<Event>>,
    /// For each node, the number of pods that were removed from it.
    removals: Vec<u32>,
    /// The nodes where that number is not zero.
    with_removals: NodeSet,
}

impl<'a> FullNodes<'a> {
    pub fn new(node_count: usize) -> Self {
        Self {
            ids: FxHashMap::default(),
            full: Vec::new(),
            events: vec![Vec::new(); node_count],
            removals: vec![0; node_count],
            with_removals: NodeSet::with_capacity(node_count),
        }
    }

    /// The nodes that are not known to be full for any of these demands.
    pub fn maybe_room(&self, demands: impl Iterator<Item = Demand<'a>>) -> NodeSet {
        let mut nodes = complement(NodeSet::with_capacity(self.events.len()));
        demands
            .filter_map(|demand| self.ids.get(&demand))
            .for_each(|id| nodes.difference_with(&self.full[id.0 as usize]));
        nodes |= &self.with_removals;
        nodes
    }

    pub fn found_full(&mut self, demand: Demand<'a>, node: usize) {
        if self.removals[node] == 0 {
            let demand = *self.ids.entry(demand).or_insert_with(|| {
                self.full.push(NodeSet::with_capacity(self.events.len()));
                DemandId(self.full.len() as u32 - 1)
            });
            self.full[demand.0 as usize].insert(node);
            if !self.events[node].is_empty() {
                self.events[node].push(Event::FoundFull(demand));
            }
        }
    }

    /// The nodes from which a pod has been removed.
    pub fn with_removals(&self) -> &NodeSet {
        &self.with_removals
    }

    /// Call this only for an addition that can be undone.
    pub fn pod_added(&mut self, node: usize) {
        self.events[node].push(Event::PodAdded);
    }

    pub fn addition_undone(&mut self, node: usize) {
        while let Some(Event::FoundFull(demand)) = self.events[node].pop() {
            self.full[demand.0 as usize].remove(node);
        }
    }

    /// The node's additions can no longer be undone.
    pub fn additions_committed(&mut self, node: usize) {
        self.events[node] = Vec::new();
    }

    pub fn pod_removed(&mut self, node: usize) {
        self.removals[node] += 1;
        self.with_removals.insert(node);
    }

    pub fn removal_undone(&mut self, node: usize) {
        self.removals[node] -= 1;
        self.with_removals.set(node, self.removals[node] > 0);
    }
}
