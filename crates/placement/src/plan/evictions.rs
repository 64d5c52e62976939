//! The PodDisruptionBudgets of a plan. Only these calls change them: adding and removing pods does not.

use nodewise_model::{BudgetStatus, Pod, PodDisruptionBudget};

use super::{Change, Plan};
use crate::{
    budgets::{self, Health, Refusal},
    snapshot::address,
};

impl<'a> Plan<'a> {
    /// A budget's status after what has been spent and refunded.
    pub fn budget_status(&mut self, budget: &'a PodDisruptionBudget) -> BudgetStatus {
        let key = address(budget);
        let before = self.budget_statuses.entry(key).or_insert_with(|| self.budgets.status(budget));
        budgets::status_after(before.clone(), self.healthy_pods.get(&key))
    }

    /// Counts one ready pod less in each budget that selects this pod, whether or not the budget allows that.
    pub fn spend_budgets(&mut self, pod: &'a Pod) {
        self.budgets.covering(pod).into_iter().for_each(|budget| self.change_healthy_pods(budget, -1));
    }

    /// Counts one ready pod more in each budget that selects this pod, as when its replacement becomes ready.
    pub fn refund_budgets(&mut self, pod: &'a Pod) {
        self.budgets.covering(pod).into_iter().for_each(|budget| self.change_healthy_pods(budget, 1));
    }

    /// The budgets that select a pod, in name order.
    pub fn budgets_of(&mut self, pod: &'a Pod) -> Vec<&'a PodDisruptionBudget> {
        self.budgets.covering(pod)
    }

    /// Whether the budgets, as they stand, let a pod in this state be evicted. Nothing is spent.
    pub fn check_eviction(&mut self, pod: &'a Pod, health: Health) -> Result<(), Refusal<'a>> {
        let covering = self.budgets.covering(pod);
        budgets::check_eviction(health, covering, |budget| self.budget_status(budget)).map(drop)
    }

    /// Has the disruption controller catch up with a budget that was edited after its status was written.
    pub fn sync_budget(&mut self, budget: &'a PodDisruptionBudget) {
        self.budget_statuses.insert(address(budget), self.budgets.computed_status(budget));
    }

    fn change_healthy_pods(&mut self, budget: &'a PodDisruptionBudget, by: i32) {
        self.healthy_pods.add(address(budget), by);
        self.log(Change::HealthyPodsChanged { budget, by });
    }
}
