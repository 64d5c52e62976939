//! The settings of a NodePool that stop consolidation.

use nodewise_findings::fix;
use nodewise_model::{DisruptionBudget, Kind, NodePool, owner};
use serde_json::json;

use super::setup::Karpenter;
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
    let reason = if is_empty { "Empty" } else { "Underutilized" };
    let limits_reason = |budget: &DisruptionBudget| {
        budget.reasons.as_ref().is_none_or(|reasons| reasons.iter().any(|one| one == reason))
    };
    let closed: Vec<usize> = (disruption.budgets.iter().flatten().enumerate())
        .filter(|(position, budget)| limits_reason(budget) && karpenter.is_budget_always_closed(pool, *position))
        .map(|(position, _)| position)
        .collect();
    if !closed.is_empty() {
        let open =
            |index| json!({"op": "replace", "path": format!("/spec/disruption/budgets/{index}/nodes"), "value": "10%"});
        let change = Change {
            edit: Edit::OpenDisruptionBudgets,
            steps: vec![
                fix::advice("Let some nodes be disrupted, or give the budget a schedule that ends."),
                fix::apply(fix::patch(subject.clone(), "json", &closed.into_iter().map(open).collect())),
            ],
            effect: effect.clone(),
            owner: subject.clone(),
        };
        let message =
            format!("{subject} has a disruption budget of 0 nodes in spec.disruption.budgets that always applies.");
        found.push(NodeBlocker::new(Reason::DisruptionBudgetZero, message).fixed_by(change));
    }
    found
}
