//! What a rule is.

use nodewise_model::{Kind, Node};
use nodewise_proto::Severity;

use crate::{Host, Outcome, World};

/// A check, with all that `explain` and the manual say about it.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// Of a detection that sets no other.
    pub severity: Severity,
    /// When it fires, in one sentence.
    pub summary: &'static str,
    /// Why that matters, and what Kubernetes really does.
    pub explanation: &'static str,
    /// The remedy in general. Each finding has the exact one.
    pub fix: &'static str,
    /// Without one of these the rule is reported as not checked.
    pub needs: &'static [Kind],
    /// The other kinds that it reads. It runs again only when something in `needs` or `reads` changes.
    pub reads: &'static [Kind],
    pub check: Check,
}

/// A rule's function. Its scope decides who runs it, and how much runs again after a change.
#[derive(Clone, Copy, Debug)]
pub enum Check {
    /// Judges what one host shows. The agent runs it, and only where it found a kubelet.
    Host(fn(&Host, &mut Outcome)),
    /// Judges one node. It runs again when that node, its pods, its report or its shutdown records change, when the
    /// autoscaler treats nodes differently, or when another input changes that is cluster-scoped or in one of its pods'
    /// namespaces. It does not when other nodes join or leave its group.
    Node(fn(&World, &Node, &mut Outcome)),
    /// Judges the objects of one namespace; cluster-scoped inputs are in the one with the empty name. It runs again when
    /// an input there, or a cluster-scoped one, changes.
    Namespace(fn(&World, &str, &mut Outcome)),
    /// Judges the whole cluster, apart from the other scopes so that it never delays them.
    Cluster(fn(&World, &mut Outcome)),
}

impl Rule {
    /// Everything whose change can alter the outcome.
    pub fn inputs(&self) -> impl Iterator<Item = Kind> {
        self.needs.iter().chain(self.reads).copied()
    }
}
