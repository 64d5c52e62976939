//! One cluster, ready for any number of runs.

use nodewise_model::{BudgetStatus, Cluster, Kind, Node, Pod, PodDisruptionBudget, Timestamp, owner};
use nodewise_placement::{Plan, Scheduler, admission::Admission, budgets};

use crate::{Forecast, NewNodes, Procedure, choices::Choices, run::Run, workloads::Workloads};

/// The runs of one procedure together move about this many pods, which takes about a second.
const PODS_FOR_ALL_RUNS: usize = 60_000;
const RUNS: std::ops::RangeInclusive<usize> = 3..=64;

/// Whether `kubectl drain --ignore-daemonsets` deletes this pod.
pub fn is_evicted_by_drain(pod: &Pod) -> bool {
    !pod.is_mirror() && (owner::controller_kind(&pod.metadata) != Some(Kind::DaemonSet) || pod.is_finished())
}

/// Whether the budget was changed after its status was written, and nothing shows that the controller has given up.
pub(crate) fn awaits_sync(budget: &PodDisruptionBudget) -> bool {
    let status = &budget.status;
    status.observed_generation < budget.metadata.generation
        && *status != BudgetStatus::default()
        && budgets::sync_failure(status).is_none()
}

pub struct Rehearsal<'a> {
    pub(crate) plan: Plan<'a>,
    pub(crate) scene: Scene<'a>,
    pub(crate) workloads: Workloads<'a>,
}

/// What no run changes.
pub(crate) struct Scene<'a> {
    pub scheduler: &'a Scheduler,
    pub cluster: &'a Cluster,
    pub now: Timestamp,
    pub admission: Admission<'a>,
    pub new_nodes: NewNodes<'a>,
    /// The pods that are terminating or not ready, and so may change by themselves.
    pub unsettled: Vec<&'a Pod>,
}

impl<'a> Scene<'a> {
    pub fn node(&self, position: usize) -> &'a Node {
        &self.scheduler.nodes()[position]
    }
}

impl<'a> Rehearsal<'a> {
    pub fn new(scheduler: &'a Scheduler, new_nodes: NewNodes<'a>, now: Timestamp) -> Self {
        let (cluster, mut plan) = (scheduler.cluster(), Plan::new(scheduler));
        cluster.budgets.iter().filter(|budget| awaits_sync(budget)).for_each(|budget| plan.sync_budget(budget));
        let unsettled =
            cluster.pods.iter().filter(|pod| pod.is_terminating() || !(pod.is_ready() || pod.is_finished()));
        let (admission, unsettled) = (Admission::new(cluster), unsettled.collect());
        let scene = Scene { scheduler, cluster, now, admission, new_nodes, unsettled };
        Self { plan, scene, workloads: Workloads::new(cluster) }
    }

    pub fn forecast(&mut self, procedure: &Procedure) -> Forecast<'a> {
        self.forecast_while(procedure, |_| true)
    }

    /// Stops early after a run that leaves a forecast which is no longer `of_interest`.
    pub(crate) fn forecast_while(
        &mut self,
        procedure: &Procedure,
        of_interest: impl Fn(&Forecast) -> bool,
    ) -> Forecast<'a> {
        let pods: usize = procedure.nodes.iter().map(|node| self.plan.pods_on(*node).count()).sum();
        let runs = (PODS_FOR_ALL_RUNS / (pods + self.scene.unsettled.len()).max(1)).clamp(*RUNS.start(), *RUNS.end());
        let mut forecast = Forecast::default();
        while forecast.runs < runs && (forecast.runs == 0 || of_interest(&forecast)) {
            self.plan.dry_run(|plan| {
                let mut run = Run::new(plan, &self.scene, &mut self.workloads, Choices::of_run(forecast.runs), pods);
                run.follow(procedure);
                run.record(&mut forecast);
            });
            forecast.runs += 1;
        }
        forecast
    }
}
