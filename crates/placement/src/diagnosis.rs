//! What the filters say about one pod, like kube-scheduler's `framework.Diagnosis`.

use std::{cmp::Reverse, fmt};

use nodewise_model::units;

use crate::{
    claims::Doubt,
    node_set::{NodeSet, without},
    reason::Reason,
};

/// The nodes that pass the filters and, if they were asked for, the reasons why the others do not.
#[derive(Debug)]
pub struct Diagnosis<'a> {
    pub feasible: NodeSet,
    /// In the order of the filters. The scheduler stops at a node's first reason; here a node is listed under each.
    pub rejections: Vec<(Reason<'a>, NodeSet)>,
    /// What could not be judged. It rejects no node.
    pub doubts: Vec<Doubt>,
    /// The nodes whose rejections are recorded.
    explained: Option<NodeSet>,
}

/// The reasons that rule out the last nodes that a pod could use.
#[derive(Clone, Debug)]
pub struct RuledOut<'a> {
    all: usize,
    eligible: usize,
    /// Each with the number of the eligible nodes that it rules out, largest first.
    pub reasons: Vec<(Reason<'a>, usize)>,
}

impl fmt::Display for RuledOut<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reasons = self.reasons.iter().map(|(reason, count)| match *count == self.eligible {
            true => reason.to_string(),
            false => format!("{reason} on {count}"),
        });
        let nodes = match self.eligible {
            0 => return write!(out, "no node is left"),
            eligible if eligible == self.all => "every node is".into(),
            1 => "the one node that it could use is".into(),
            eligible => format!("the {eligible} nodes that it could use are"),
        };
        write!(out, "{nodes} ruled out: {}", units::list(reasons, 3))
    }
}

impl<'a> Diagnosis<'a> {
    /// For a pod that fits no node. Narrows the nodes by its selectors, then by its volumes, then by taints, and then by
    /// all other reasons, and gives the step that leaves none.
    pub fn ruled_out(&self) -> RuledOut<'a> {
        let steps: [fn(&Reason) -> bool; 4] = [
            |reason| *reason == Reason::NodeAffinity,
            |reason| reason.is_about_volumes(),
            |reason| matches!(reason, Reason::Taint(_) | Reason::Cordoned),
            |_| true,
        ];
        let mut remaining = self.explained.clone().unwrap_or_default();
        let (all, mut eligible, mut reasons) = (remaining.count_ones(..), NodeSet::new(), Vec::new());
        for is_in_step in steps {
            (eligible, reasons) = (remaining.clone(), Vec::new());
            for (reason, nodes) in self.rejections.iter().filter(|(reason, _)| is_in_step(reason)) {
                reasons.push((reason.clone(), eligible.intersection_count(nodes)));
                remaining.difference_with(nodes);
            }
            if remaining.is_clear() {
                break;
            }
        }
        reasons.retain(|(_, count)| *count > 0);
        reasons.sort_by_key(|(_, count)| Reverse(*count));
        RuledOut { all, eligible: eligible.count_ones(..), reasons }
    }

    pub(crate) fn without_reasons(nodes: NodeSet) -> Self {
        Self { feasible: nodes, rejections: Vec::new(), doubts: Vec::new(), explained: None }
    }

    pub(crate) fn with_reasons(nodes: NodeSet) -> Self {
        Self { explained: Some(nodes.clone()), ..Self::without_reasons(nodes) }
    }

    /// Rejects every node that is not in `passing`.
    pub(crate) fn keep(&mut self, passing: &NodeSet, reason: Reason<'a>) {
        self.feasible &= passing;
        if let Some(explained) = &self.explained {
            self.record(without(explained.clone(), passing), reason);
        }
    }

    pub(crate) fn reject(&mut self, failing: &NodeSet, reason: Reason<'a>) {
        self.feasible.difference_with(failing);
        if let Some(explained) = &self.explained {
            self.record(explained & failing, reason);
        }
    }

    /// As [`Self::reject`] for each. The reasons must differ, so that thousands of them need not be compared.
    pub(crate) fn reject_each<'n>(&mut self, all: impl Iterator<Item = (&'n NodeSet, Reason<'a>)>) {
        let earlier = self.rejections.len();
        for (failing, reason) in all {
            self.feasible.difference_with(failing);
            if let Some(explained) = self.explained.as_ref().filter(|explained| !explained.is_disjoint(failing)) {
                self.record_among(earlier, explained & failing, reason);
            }
        }
    }

    pub(crate) fn reject_all(&mut self, reason: Reason<'a>) {
        self.keep(&NodeSet::with_capacity(self.feasible.len()), reason);
    }

    /// For a filter that has to look at the nodes one by one.
    pub(crate) fn reject_where(&mut self, fails: impl Fn(usize) -> bool, reason: Reason<'a>) {
        let mut failing = NodeSet::with_capacity(self.feasible.len());
        failing.extend(self.explained.as_ref().unwrap_or(&self.feasible).ones().filter(|node| fails(*node)));
        self.reject(&failing, reason);
    }

    fn record(&mut self, failing: NodeSet, reason: Reason<'a>) {
        self.record_among(self.rejections.len(), failing, reason);
    }

    /// Only the first `count` rejections can have the same reason.
    fn record_among(&mut self, count: usize, failing: NodeSet, reason: Reason<'a>) {
        match self.rejections[..count].iter_mut().find(|(known, _)| *known == reason) {
            Some((_, nodes)) => *nodes |= failing,
            None if failing.is_clear() => {}
            None => self.rejections.push((reason, failing)),
        }
    }
}
