//! What is done to which nodes, and which nodes may be added meanwhile.

use nodewise_model::Pod;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Procedure {
    /// Positions among the scheduler's nodes, in the order in which they are emptied.
    pub nodes: Vec<usize>,
    pub method: Method,
    /// Whether replacements get the time to become ready before the next node is emptied. kubectl gives them none.
    pub waits_between_nodes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// `kubectl drain`: all the nodes are cordoned, and then emptied one after another.
    Drain,
    /// A managed pool's upgrade. Each round adds `surge` new nodes, and then empties and deletes `surge +
    /// max_unavailable` old ones at once. The rest of their replacements are added afterwards.
    Replace { max_unavailable: usize, surge: usize },
    /// Each round empties this many nodes at once, restarts them and uncordons them.
    InPlace { max_unavailable: usize },
    /// The nodes stop without a word, and their Node objects stay.
    Lose,
}

/// A node that does not exist yet.
#[derive(Clone, Debug)]
pub struct NewNode<'a> {
    /// Its position among the scheduler's future nodes.
    pub node: usize,
    /// The DaemonSet and mirror pods that it starts with.
    pub pods: Vec<&'a Pod>,
}

/// A node group that the autoscaler may grow.
#[derive(Clone, Debug)]
pub struct GrowingGroup<'a> {
    /// How many nodes it is below its maximum.
    pub headroom: usize,
    /// For each zone, some equal nodes that it could add.
    pub zones: Vec<Vec<NewNode<'a>>>,
    /// It does not grow for pods of these priorities.
    pub refused_priorities: Vec<Option<i32>>,
}

#[derive(Debug)]
pub struct NewNodes<'a> {
    /// For each node that [`Method::Replace`] may replace, the one that takes its place.
    pub replacements: FxHashMap<usize, NewNode<'a>>,
    pub groups: Vec<GrowingGroup<'a>>,
}
