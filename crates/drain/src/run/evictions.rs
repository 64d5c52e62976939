//! kubectl's evictions, and the answers of admission and the Eviction API.

use nodewise_model::{Phase, Pod, PodDisruptionBudget};
use nodewise_placement::{
    admission::{Answer, Backend, Definition},
    budgets::{self, Health, Refusal},
};

use super::{Run, State};
use crate::{
    Obstacle, Shortfall, is_evicted_by_drain,
    obstacle::lasting_finalizers,
    rehearsal::awaits_sync,
    timing::{self, EVICTION_RETRY},
};

impl<'a> Run<'_, 'a> {
    /// Evicts the pods of these nodes at once, as `kubectl drain` does for one. Returns the nodes that stall.
    pub(super) fn empty(&mut self, nodes: &[usize]) -> Vec<usize> {
        self.schedule();
        let (began, first_stuck, mut all_gone_at) = (self.now, self.stuck.len(), self.now);
        let mut left = Vec::new();
        for &node in nodes {
            let own = self.scene.cluster.pods_on(self.scene.node(node).name());
            for pod in own.chain(self.plan.added_pods(node).collect::<Vec<_>>()).filter(|pod| is_evicted_by_drain(pod))
            {
                // A pod that was terminating at the start has been deleted already, and may be there still.
                if pod.is_terminating() && pod.node_name == self.scene.node(node).name() {
                    all_gone_at = all_gone_at.max(self.wait_until_gone(pod, node, *timing::to_stop(pod).start()));
                }
                left.push((pod, node));
            }
        }
        self.choices.order(&mut left);

        loop {
            left.retain(|&(pod, node)| {
                if !self.is_on(pod, node) {
                    return false;
                }
                match self.refusal(pod) {
                    None => {
                        let gone_at = self.evict(pod, node);
                        all_gone_at = all_gone_at.max(self.wait_until_gone(pod, node, gone_at));
                    }
                    Some(obstacle @ Obstacle::SeveralBudgets(_)) => self.stuck.push((pod, node, obstacle)),
                    Some(_) => return true,
                }
                false
            });
            self.schedule();
            // An eviction is tried again for as long as something may still change.
            let Some(next) = self.next_event_time().filter(|_| !left.is_empty()) else { break };
            let tries = (next - self.now).max(1).unsigned_abs().div_ceil(EVICTION_RETRY.unsigned_abs());
            self.advance_to(self.now + EVICTION_RETRY * tries.cast_signed());
        }
        self.advance_to(all_gone_at);
        self.longest_node_seconds = self.longest_node_seconds.max(self.now - began);

        for (pod, node) in left {
            // The last evictions of the round may have made room for an unready pod, but kubectl would find that too.
            match self.refusal(pod).filter(|_| self.is_on(pod, node)) {
                Some(obstacle) => {
                    let obstacle = self.with_shortfall(obstacle);
                    self.stuck.push((pod, node, obstacle));
                }
                None if self.is_on(pod, node) => drop(self.delete(pod, node)),
                None => {}
            }
        }
        // kubectl waits for a pod that never goes until its timeout, and meanwhile the rest settles.
        if self.stuck[first_stuck..].iter().any(|(.., obstacle)| obstacle.is_after_eviction()) {
            self.settle();
        }
        self.stuck[first_stuck..].iter().map(|(_, node, _)| *node).collect()
    }

    /// The time at which a deleted pod is gone, or now for one that is stuck.
    fn wait_until_gone(&mut self, pod: &'a Pod, node: usize, gone_at: i64) -> i64 {
        let Some(obstacle) = self.why_it_stays(pod, node) else { return gone_at };
        self.stuck.push((pod, node, obstacle));
        self.now
    }

    /// What keeps a pod that has been deleted from going.
    pub(super) fn why_it_stays(&self, pod: &'a Pod, node: usize) -> Option<Obstacle<'a>> {
        let is_the_old_pod = pod.node_name == self.scene.node(node).name();
        if self.is_down(node) && !pod.is_finished() {
            Some(Obstacle::NodeDown)
        } else if let Some(finalizer) = lasting_finalizers(pod).next() {
            Some(Obstacle::Finalizer(finalizer))
        } else {
            (is_the_old_pod && timing::is_deletion_overdue(pod, self.scene.now)).then_some(Obstacle::DeletionOverdue)
        }
    }

    /// Why an eviction would be refused now. A budget's shortfall is worked out later, if the refusal lasts.
    fn refusal(&mut self, pod: &'a Pod) -> Option<Obstacle<'a>> {
        if let Some(obstacle) = self.admission_refusal(pod) {
            return Some(obstacle);
        }
        let replica = self.replica(pod);
        let health = match (replica.is_ready, replica.deletions) {
            (true, _) => Health::Ready,
            (false, 0) => Health::of(pod),
            (false, _) if pod.status.phase == Phase::Pending && !replica.is_healthy => Health::NotRunning,
            (false, _) => Health::Unready,
        };
        match self.plan.check_eviction(pod, health) {
            Err(Refusal::SeveralBudgets(all)) => Some(Obstacle::SeveralBudgets(all)),
            Err(Refusal::Exhausted(budget) | Refusal::Stale(budget)) => {
                Some(Obstacle::Budget(budget, self.plan.budget_status(budget), Shortfall::MissingPods))
            }
            Ok(()) if health == Health::Ready && self.choices.doubts_go_badly => {
                self.plan.budgets_of(pod).into_iter().find(|budget| awaits_sync(budget)).map(Obstacle::StaleBudget)
            }
            Ok(()) => None,
        }
    }

    fn admission_refusal(&self, pod: &'a Pod) -> Option<Obstacle<'a>> {
        self.scene.admission.on_eviction(pod).into_iter().find_map(|(check, answer)| {
            // A drain can evict the very pods that serve a webhook.
            let has_lost_its_pods = matches!(
                &check.definition,
                Definition::Webhook { webhook, backend: Backend::Served(pods), .. }
                    if webhook.fails_closed()
                        && pods.iter().all(|pod| self.replica(pod).deletions > 0 && !self.replica(pod).is_ready)
            );
            let answer = if has_lost_its_pods { Answer::Unserved } else { answer };
            let refuses = answer.surely_refuses() || (answer == Answer::MayRefuse && self.choices.doubts_go_badly);
            refuses.then_some(Obstacle::Admission(check.name, answer))
        })
    }

    fn with_shortfall(&mut self, obstacle: Obstacle<'a>) -> Obstacle<'a> {
        let Obstacle::Budget(budget, status, _) = obstacle else { return obstacle };
        let shortfall = if budgets::sync_failure(&status).is_some() || status.expected_pods == 0 {
            Shortfall::Uncomputable
        } else if status.desired_healthy >= status.expected_pods {
            Shortfall::NeedsEveryPod
        } else {
            self.missing_pod(budget)
        };
        Obstacle::Budget(budget, status, shortfall)
    }

    /// The pod that the budget misses. One that the procedure disrupted explains more than one that was unready before.
    fn missing_pod(&mut self, budget: &'a PodDisruptionBudget) -> Shortfall<'a> {
        let pods = self.workloads.under_budget(budget).to_vec();
        let missing = pods.into_iter().map(|pod| self.replica(pod)).filter(|replica| !replica.is_ready);
        let telling = missing.min_by_key(|replica| (!replica.is_disrupted, replica.pod.is_terminating()));
        telling.map_or(Shortfall::MissingPods, |replica| match replica.state {
            State::Pending => Shortfall::Unplaced(replica.pod),
            State::On(_) if replica.deletions > 0 || !replica.pod.is_terminating() => Shortfall::Unready(replica.pod),
            _ => Shortfall::NotReplaced(replica.pod),
        })
    }
}
