//! Nodes that are tried for removal together, as if nothing blocked them.

use nodewise_autoscalers::{
    Assessment, RemovalSimulator, RemovedNodes, Scaler,
    karpenter::{Disruption, Method, Simulator, Switch},
};
use nodewise_model::{Node, Pod};

use super::{judge::Judge, saving::Freed};
use crate::World;

pub(super) struct Candidate<'a> {
    pub node: &'a Node,
    /// Whether it has no verdict once its blockers are gone.
    pub lacks_evidence: bool,
    pub movable: Vec<&'a Pod>,
    /// The setting of Karpenter's that has to be turned on for it, and the pod that makes that necessary.
    pub switch: Option<(Switch, Option<&'a Pod>)>,
}

impl<'a> Judge<'a> {
    /// The node with all that blocks it, including what Karpenter's simulation finds. `None` for one whose removal
    /// saves nothing, because its pool would launch the same again.
    pub(super) fn candidate(&mut self, node: &'a Node) -> Option<(Candidate<'a>, Assessment<'a>)> {
        let mut assessment = self.assessor.assess(node);
        let lacks_evidence = !self.world.autoscalers().missing_evidence(node, &assessment).is_empty();
        let mut candidate =
            Candidate { node, lacks_evidence, movable: std::mem::take(&mut assessment.movable), switch: None };
        if is_karpenters(self.world, node) {
            let Disruption { method, hold, unknown, .. } = self.karpenter.judge(node);
            if method == Method::StaticDrift {
                return None;
            }
            candidate.lacks_evidence |= unknown.is_some();
            if let Some(hold) = hold.filter(|hold| unknown.is_none() || hold.switch().is_some()) {
                candidate.switch = hold.switch().map(|switch| (switch, hold.pod));
                assessment.node_blockers.push(hold.blocker);
            }
        }
        Some((candidate, assessment))
    }
}

fn is_karpenters(world: &World, node: &Node) -> bool {
    world.node_groups().scaler_of(node.name()) == Scaler::Karpenter
}

/// The cluster without the nodes that have been removed so far. Each autoscaler has its own simulation.
pub(super) struct Removals<'a> {
    world: &'a World,
    simulator: RemovalSimulator<'a>,
    karpenter: Simulator<'a>,
    removed: RemovedNodes,
}

impl<'a> Removals<'a> {
    pub fn new(world: &'a World, simulator: RemovalSimulator<'a>, karpenter: Simulator<'a>) -> Self {
        Self { world, simulator, karpenter, removed: RemovedNodes::default() }
    }

    /// What becomes of each candidate, in their order. Replacements come last, since a node that might be replaced can
    /// first take the pods of one that then goes altogether.
    pub fn remove(&mut self, candidates: &[&Candidate<'a>]) -> Vec<Option<Freed<'a>>> {
        let deleted: Vec<_> = candidates.iter().map(|candidate| self.delete(candidate)).collect();
        deleted
            .into_iter()
            .zip(candidates)
            .map(|(freed, candidate)| freed.or_else(|| self.replace(candidate)))
            .collect()
    }

    /// The same, and then puts the nodes back.
    pub fn try_removing(&mut self, candidates: &[&Candidate<'a>]) -> Vec<Option<Freed<'a>>> {
        let before = (self.simulator.plan.checkpoint(), self.karpenter.checkpoint(), self.removed.clone());
        let freed = self.remove(candidates);
        self.simulator.plan.roll_back(before.0);
        self.karpenter.roll_back(before.1);
        self.removed = before.2;
        freed
    }

    /// Removes the node if its autoscaler's limits allow that, and its pods all find a place.
    fn delete(&mut self, Candidate { node, lacks_evidence, movable, switch }: &Candidate<'a>) -> Option<Freed<'a>> {
        let autoscalers = self.world.autoscalers();
        let group = autoscalers.groups.group_of(node.name())?;
        let autoscaler = autoscalers.of_group(group)?;
        let can_go = autoscaler.limits_allow_removal(node, &self.removed)
            && match is_karpenters(self.world, node) {
                true => self.karpenter.remove(node, |policies| switch.map_or(policies, |(on, _)| policies.with(on))),
                false => self.simulator.remove(node, movable),
            };
        can_go.then(|| {
            self.removed.add(node, group);
            Freed { node, is_certain: !lacks_evidence, replacement: None }
        })
    }

    fn replace(&mut self, Candidate { node, lacks_evidence, switch, .. }: &Candidate<'a>) -> Option<Freed<'a>> {
        if !is_karpenters(self.world, node) {
            return None;
        }
        match self.karpenter.replace(node, |policies| switch.map_or(policies, |(on, _)| policies.with(on))) {
            Ok(new) => Some(Freed::replaced(self.world, node, &new?, !lacks_evidence)),
            Err(_) => Some(Freed { node, is_certain: false, replacement: None }),
        }
    }
}
