//! The settings of a NodePool that stop it from removing or launching nodes.

use nodewise_findings::fix;
use nodewise_model::{Condition, Kind, NodePool, owner, units};
use serde_json::json;

use super::{
    disruption_budgets::{Allowance, DisruptionReason},
    settings::Settings,
    setup::Karpenter,
};
use crate::{
    change::{Change, Edit, Effect},
    node_blocker::{NodeBlocker, Reason},
};

/// What a NodePool's own settings forbid for a node that is, or is not, empty.
pub fn blockers(karpenter: Karpenter, pool: &NodePool, is_empty: bool) -> Vec<NodeBlocker> {
    let subject = owner::subject(Kind::NodePool, &pool.metadata);
    let disruption = &pool.spec.disruption;
    let effect = Effect::FreesGroup(subject.name.clone());
    let set = |field: &'static str, value: &'static str, advice: &str| {
        let body = json!({"spec": {"disruption": {field: value}}});
        Change::merge(Edit::DisruptionField { field, value }, subject.clone(), advice, &body, effect.clone())
    };
    let mut found = Vec::new();
    if let Settings { is_stopped: true, controller, .. } = karpenter.settings(pool) {
        let blocker =
            NodeBlocker::new(Reason::ScaleDownDisabled, "Karpenter is scaled to zero, so no node is added or removed.");
        found.push(blocker.advise(controller.clone(), "Start it again."));
    }
    if pool.spec.replicas.is_some() {
        let message = format!("{subject} has a fixed number of replicas, so it is never consolidated.");
        found.push(
            NodeBlocker::new(Reason::ConsolidationDisabled, message)
                .advise(Some(subject.clone()), "Lower spec.replicas."),
        );
    } else if disruption.consolidate_after == "Never" {
        let change = set("consolidateAfter", "10m", "Give it a time to wait.");
        let message = format!("{subject} has consolidateAfter: Never.");
        found.push(NodeBlocker::new(Reason::ConsolidationDisabled, message).fixed_by(change));
    }
    if !is_empty && disruption.consolidation_policy == "WhenEmpty" {
        let change = set("consolidationPolicy", "WhenEmptyOrUnderutilized", "Let Karpenter move pods to empty a node.");
        let message = format!("{subject} has consolidationPolicy: WhenEmpty, and pods run on it.");
        found.push(NodeBlocker::new(Reason::NotEmpty, message).fixed_by(change));
    }
    let reason = if is_empty { DisruptionReason::Empty } else { DisruptionReason::Underutilized };
    found.extend(budget_blocker(karpenter, pool, reason));
    found
}

/// Why the pool's budgets let no node go for this reason now.
pub(super) fn budget_blocker(karpenter: Karpenter, pool: &NodePool, reason: DisruptionReason) -> Option<NodeBlocker> {
    let subject = owner::subject(Kind::NodePool, &pool.metadata);
    let nodes = format!("nodes that are {}", reason.name());
    let blocker = match karpenter.allowance(pool, reason) {
        Allowance::Open(_) => return None,
        Allowance::Invalid(position) => {
            let message = format!(
                "Karpenter cannot read spec.disruption.budgets[{position}] of {subject}, and so disrupts none of its nodes."
            );
            let advice = "Give the budget a number or a percentage of nodes, and either no schedule or a duration and a \
                cron schedule of five fields, with weekdays from 0 to 6.";
            NodeBlocker::new(Reason::DisruptionBudgetZero, message).advise(Some(subject), advice)
        }
        Allowance::Closed { until: Some(until), .. } => {
            let message = format!("A scheduled budget of {subject} allows no disruption of {nodes} until {until:.0}.");
            NodeBlocker::new(Reason::DisruptionBudgetWindow, message)
                .advise(Some(subject), "Wait for the window to end, or shorten it. Schedules are in UTC.")
        }
        Allowance::Closed { positions, until: None } => {
            let open =
                |at| json!({"op": "replace", "path": format!("/spec/disruption/budgets/{at}/nodes"), "value": "10%"});
            let change = Change {
                edit: Edit::OpenDisruptionBudgets(positions.clone()),
                steps: vec![
                    fix::advice("Let some nodes be disrupted, or give the budget a schedule that ends."),
                    fix::apply(fix::patch(subject.clone(), "json", &positions.iter().map(open).collect())),
                ],
                effect: Effect::FreesGroup(subject.name.clone()),
                owner: subject.clone(),
            };
            let message =
                format!("{subject} has a disruption budget of 0 nodes in spec.disruption.budgets that always applies.");
            NodeBlocker::new(Reason::DisruptionBudgetZero, message).fixed_by(change)
        }
        Allowance::Spent { allowed, node_count, by } => {
            let message = format!(
                "The budget of {subject} allows {allowed} of its {} to be disrupted, and is used up by those that are being \
                 removed or are not Ready: {}.",
                units::count(*node_count, "node"),
                units::list(by, 3)
            );
            let advice = "Find out what holds those nodes, with `nodewise node NODE`, or raise the budget.";
            NodeBlocker::new(Reason::DisruptionBudgetSpent, message).advise(Some(subject), advice)
        }
    };
    Some(blocker)
}

/// Whether the pool's budgets are zero now, for every reason.
pub(super) fn allows_no_disruption(karpenter: Karpenter, pool: &NodePool) -> bool {
    [DisruptionReason::Empty, DisruptionReason::Underutilized, DisruptionReason::Drifted]
        .into_iter()
        .all(|reason| matches!(karpenter.allowance(pool, reason), Allowance::Closed { .. }))
}

/// The pool's `consolidationPolicy`, if no mirrored release has it.
pub(super) fn unknown_policy(pool: &NodePool) -> Option<&str> {
    let policy = pool.spec.disruption.consolidation_policy.as_str();
    (!["", "WhenEmpty", "WhenEmptyOrUnderutilized", "WhenUnderutilized"].contains(&policy)).then_some(policy)
}

/// The API group of the pool's node class, which tells which Karpenter manages it.
pub(super) fn provider(pool: &NodePool) -> &str {
    &pool.spec.template.spec.node_class_ref.group
}

/// Why a pool launches no node for any pod.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Idle<'a> {
    Static,
    BeingDeleted,
    NotReady(&'a Condition),
}

/// A pool with no status, as in a manifest, is taken to become Ready.
pub(super) fn why_idle(pool: &NodePool) -> Option<Idle<'_>> {
    let not_ready = Condition::find(&pool.status.conditions, "Ready").filter(|ready| !ready.is_true());
    (pool.spec.replicas.map(|_| Idle::Static))
        .or(pool.metadata.deletion_timestamp.map(|_| Idle::BeingDeleted))
        .or(not_ready.map(Idle::NotReady))
}

/// A clause whose "it" is the pool.
impl std::fmt::Display for Idle<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Static => write!(out, "it has a fixed number of replicas"),
            Self::BeingDeleted => write!(out, "it is being deleted"),
            Self::NotReady(Condition { message, .. }) if message.is_empty() => write!(out, "it is not Ready"),
            Self::NotReady(Condition { message, .. }) => write!(out, "it is not Ready ({message})"),
        }
    }
}
