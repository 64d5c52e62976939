//! The scopes of rules.

use nodewise_findings::Outcome;
use nodewise_model::Node;

use crate::World;

pub type Rule = nodewise_findings::Rule<Check>;

/// A rule's function. Its scope decides who runs it, and how much runs again after a change.
#[derive(Clone, Copy, Debug)]
pub enum Check {
    /// Judges what one host shows. The agent runs it, so the engine has only its reports.
    Host,
    /// Judges one node. It runs again when that node, its pods, its report or its shutdown records change, when the
    /// autoscaler treats nodes differently, or when another input changes that is cluster-scoped or in one of its pods'
    /// namespaces. It does not when other nodes join or leave its group.
    Node(fn(&World, &Node, &mut Outcome)),
    /// As `Node`, where the report, PersistentVolumes and claims only add to what is found. A change to those runs it again
    /// only on nodes that were not clear.
    NodePods(fn(&World, &Node, &mut Outcome)),
    /// Judges the objects of one namespace; cluster-scoped inputs are in the one with the empty name. It runs again when
    /// an input there, or a cluster-scoped one, changes.
    Namespace(fn(&World, &str, &mut Outcome)),
    /// Judges the whole cluster, apart from the other scopes so that it never delays them.
    Cluster(fn(&World, &mut Outcome)),
}
