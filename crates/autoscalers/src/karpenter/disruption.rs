//! What Karpenter does with one node.

use nodewise_model::{Node, Pod};
use nodewise_proto::v1::KarpenterNewNode;

use super::{
    method::{Candidate, Method, undecidable},
    nodes,
    note::Note,
    obstacle::{self, Obstacle},
    prices,
    scheduling::{has_preferences, lists_every_type, looks_at_zones},
    settings::Switch,
    simulator::{Command, Simulator, Trial},
    unknown::Unknown,
};
use crate::{
    change::Edit,
    node_blocker::{NodeBlocker, Remedy},
};

/// What is left to say about a node once it has been assessed.
#[derive(Debug)]
pub struct Disruption<'a> {
    pub method: Method,
    /// What the simulation or the prices hold against its removal. With `unknown`, that is only a likely reason.
    pub hold: Option<Hold<'a>>,
    pub unknown: Option<Unknown>,
    /// The nodes that its pods would need.
    pub new_nodes: Vec<KarpenterNewNode>,
    pub hourly_price: Option<f64>,
    pub notes: Vec<Note>,
}

#[derive(Debug)]
pub struct Hold<'a> {
    pub blocker: NodeBlocker,
    pub pod: Option<&'a Pod>,
}

impl Hold<'_> {
    /// The setting that its fix turns on, if it does that.
    pub fn switch(&self) -> Option<Switch> {
        match &self.blocker.remedy {
            Some(Remedy::Change(change)) => {
                if let Edit::Karpenter(switch) = change.edit {
                    Some(switch)
                } else {
                    None
                }
            }
            _ => None,
        }
    }
}

impl<'a> Simulator<'a> {
    /// Judges a node alone. Its pods are placed even if something else keeps it, so that every blocker is found.
    pub fn judge(&mut self, node: &Node) -> Disruption<'a> {
        let karpenter = self.karpenter;
        let Candidate { method, assessment, notes } = Candidate::of(karpenter, node, &mut self.budgets);
        let hourly_price = prices::of_node(karpenter, node);
        let mut disruption =
            Disruption { method, hold: None, unknown: None, new_nodes: Vec::new(), hourly_price, notes };
        let is_leaving = nodes::is_being_removed(Some(node), nodes::claim_of(karpenter.cluster, node));
        let Some(pool) = karpenter.node_pool(node).filter(|_| !is_leaving) else { return disruption };
        let settings = karpenter.settings(pool);
        match method {
            _ if undecidable(karpenter, node).is_some() => {}
            Method::Expiry | Method::StaticScaleDown { .. } | Method::Emptiness => {}
            Method::StaticDrift => {
                disruption
                    .new_nodes
                    .push(KarpenterNewNode { node_pool: pool.metadata.name.clone(), ..Default::default() });
            }
            Method::Consolidation if pool.spec.replicas.is_some() => {}
            Method::Drift | Method::Consolidation => {
                let command = Command { nodes: &[node], pool, method, policies: settings.policies };
                let trial = self.try_command(command);
                disruption.hold = self.hold(command, &trial, &assessment.movable);
                let rests_on_zones = || {
                    assessment.movable.iter().any(|pod| looks_at_zones(pod))
                        && !lists_every_type(karpenter.instance_types)
                };
                if assessment.is_clear() && trial.removes() == Some(true) && rests_on_zones() {
                    disruption.notes.push(Note::ZonesAssumed);
                }
                (disruption.unknown, disruption.new_nodes) = (trial.unknown, trial.new_nodes);
            }
        }
        disruption
    }

    /// A setting is offered as the fix only after a simulation with it.
    fn hold(&mut self, command: Command<'_, 'a>, trial: &Trial<'a>, pods: &[&'a Pod]) -> Option<Hold<'a>> {
        if trial.removes() == Some(true) {
            return None;
        }
        let karpenter = self.karpenter;
        let mut removes_with = |switch: Switch| match command.policies.has(switch) {
            true => Some(false),
            false => self.try_command(Command { policies: command.policies.with(switch), ..command }).removes(),
        };
        let by_preference = trial.displaced.filter(|(_, misfit)| misfit.is_preference());
        let preferring =
            by_preference.map(|(pod, _)| pod).or_else(|| pods.iter().copied().find(|pod| has_preferences(pod)));
        let (blocker, pod, switch) = match preferring.filter(|_| removes_with(Switch::IgnorePreferences) == Some(true))
        {
            Some(pod) => {
                let blocker = obstacle::of_preference(karpenter, pod, by_preference.map(|(_, misfit)| misfit));
                (blocker, Some(pod), Some(Switch::IgnorePreferences))
            }
            None => {
                let obstacle: &Obstacle = trial.obstacle.as_ref().filter(|_| trial.unknown.is_none())?;
                let (blocker, pod) = obstacle.explain(karpenter, command.nodes[0], trial);
                (blocker, pod, obstacle.switch().filter(|switch| removes_with(*switch) != Some(false)))
            }
        };
        let change = switch.filter(|switch| karpenter.is_at_least(switch.since())).and_then(|switch| {
            karpenter.settings(command.pool).turn_on(karpenter.cluster, switch, &obstacle::advice_on(switch))
        });
        let blocker = match change {
            Some(change) => blocker.fixed_by(change),
            None if switch == Some(Switch::SpotToSpot) => blocker.advise(None, obstacle::advice_on(Switch::SpotToSpot)),
            None => blocker,
        };
        Some(Hold { blocker, pod })
    }
}
