//! What a rehearsal lacks or assumes, and what that leaves of its verdict.

use std::collections::BTreeSet;

use nodewise_autoscalers::missing_kind;
use nodewise_drain::{Forecast, Method, Obstacle, Shortfall, has_unknown_controller, is_evicted_by_drain};
use nodewise_model::{Cluster, Kind, Node, Pod, owner, units};
use nodewise_placement::{admission, budgets::Budgets, has_known_scheduler, missing_kinds};
use nodewise_proto::v1::Caveat;

use super::future_nodes::FutureNodes;
use crate::World;

#[derive(Debug, Default)]
pub(super) struct Evidence {
    /// The incomplete kinds that could change what happens.
    missing: BTreeSet<Kind>,
    /// Whether one of them could change whether the drain completes.
    decides_completion: bool,
    /// Few clusters have a webhook on evictions, so these kinds are only named.
    missing_admission: Vec<Kind>,
    unknown_controllers: BTreeSet<String>,
    unknown_schedulers: BTreeSet<String>,
    /// Set if the autoscaler may add nodes that were not tried, with the groups that are known to.
    untried_nodes: Option<Vec<String>>,
    is_chance: bool,
}

impl Evidence {
    pub fn of(world: &World, selected: &[&Node], method: Method, forecast: &Forecast, future: &FutureNodes) -> Self {
        let (cluster, evicts) = (&world.cluster, method != Method::Lose);
        let mut all = Self::default();
        all.missing.extend([Kind::Node, Kind::Pod].into_iter().filter(|kind| !cluster.has_all(*kind)));
        let pods = selected.iter().flat_map(|node| cluster.pods_on(node.name())).filter(|pod| is_evicted_by_drain(pod));
        let (pods, coverage): (Vec<&Pod>, _) = (pods.collect(), cluster.coverage(Kind::PodDisruptionBudget));
        if evicts && (!coverage.is_listed() || pods.iter().any(|pod| !coverage.is_complete_in(&pod.metadata.namespace)))
        {
            all.missing.insert(Kind::PodDisruptionBudget);
        }
        all.decides_completion = !all.missing.is_empty();
        // A local volume goes with its node even if no pod uses it.
        if !forecast.removed_nodes.is_empty() && !cluster.has_all(Kind::PersistentVolume) {
            all.missing.insert(Kind::PersistentVolume);
        }

        let mut budgets = Budgets::new(cluster);
        for pod in pods.into_iter().filter(|pod| !pod.is_finished()) {
            let mut kinds = missing_kinds::for_pod(cluster, pod);
            kinds.retain(|kind| missing_kinds::should_exist(cluster, *kind));
            // These say whether and when a pod is replaced.
            let controller_kind =
                owner::controller_kind(&pod.metadata).filter(|kind| matches!(kind, Kind::Job | Kind::StatefulSet));
            kinds.extend(
                controller_kind
                    .filter(|kind| !cluster.has_all(*kind) && owner::controller(cluster, &pod.metadata).is_none()),
            );
            // Where a replacement goes decides whether its budget is paid back.
            all.decides_completion |= !kinds.is_empty() && !budgets.covering(pod).is_empty();
            all.missing.extend(kinds);
            let controller = pod.metadata.controller().filter(|_| has_unknown_controller(cluster, pod));
            all.unknown_controllers.extend(controller.map(|owner| owner.kind.clone()));
            all.unknown_schedulers.extend((!has_known_scheduler(pod)).then(|| pod.spec.scheduler_name.clone()));
        }
        all.missing_admission = if evicts { admission::missing_kinds(cluster) } else { Vec::new() };
        let may_grow_further = forecast.ran_out_of_new_nodes || !future.groups_with_unknown_nodes.is_empty();
        let has_unplaced = forecast.unplaced.iter(forecast.runs).next().is_some();
        all.untried_nodes = (may_grow_further && has_unplaced).then(|| future.groups_with_unknown_nodes.clone());
        all.is_chance = evicts && forecast.completes().is_none();
        all
    }

    pub fn is_missing(&self) -> bool {
        !self.missing.is_empty()
    }

    /// Whether a replacement that found no node in any run surely finds none.
    pub fn settles_placement(&self) -> bool {
        self.untried_nodes.is_none() && self.missing.iter().all(|kind| *kind == Kind::PodDisruptionBudget)
    }

    /// Whether a pod that was deleted in every run surely is. A budget that is missing may keep it.
    pub fn settles_evictions(&self) -> bool {
        !self.missing.contains(&Kind::PodDisruptionBudget) && !self.missing.contains(&Kind::Pod)
    }

    pub fn settles(&self, obstacle: &Obstacle) -> bool {
        self.settles_placement() || !matches!(obstacle, Obstacle::Budget(_, _, Shortfall::Unplaced(_)))
    }

    pub fn completes(&self, forecast: &Forecast, method: Method) -> Option<bool> {
        let has_settled_stall = || forecast.stalls.iter(forecast.runs).any(|(stall, _)| self.settles(&stall.obstacle));
        let completes = forecast.completes().filter(|_| method != Method::Lose && !self.decides_completion);
        completes.filter(|completes| *completes || has_settled_stall())
    }

    /// docs/api.md lists the causes.
    pub fn caveats(&self, cluster: &Cluster) -> Vec<Caveat> {
        let caveat = |cause: &str, message: String, kinds: &[Kind]| Caveat {
            cause: cause.into(),
            message,
            kinds: kinds.iter().map(ToString::to_string).collect(),
        };
        let of_kind = |kind: &Kind| {
            let gap = missing_kind(cluster, *kind);
            caveat(gap.cause(), format!("Evidence is missing: {gap}."), &[*kind])
        };
        let mut all: Vec<Caveat> = self.missing.iter().map(of_kind).collect();
        if self.is_chance {
            let message = "Whether it completes depends on what is marked \"may\": on the nodes that the scheduler picks, on \
                a race, or on something that the API does not show.";
            all.push(caveat("left-to-chance", message.into(), &[]));
        }
        if let Some(groups) = &self.untried_nodes {
            let message = match &groups[..] {
                [] => "The autoscaler may add more nodes than were tried.".into(),
                _ => format!(
                    "Only nodes like the present ones were tried, and {} may add others.",
                    units::list(groups, 3)
                ),
            };
            all.push(caveat("new-nodes-unknown", message, &[]));
        }
        if !self.unknown_controllers.is_empty() {
            let kinds = units::list(&self.unknown_controllers, 3);
            let message =
                format!("The controller of {kinds} is taken to replace a pod that has gone with one like it.");
            all.push(caveat("not-mirrored", message, &[]));
        }
        if !self.unknown_schedulers.is_empty() {
            let message =
                format!("The rules of the scheduler {} are not known.", units::list(&self.unknown_schedulers, 3));
            all.push(caveat("not-mirrored", message, &[]));
        }
        if !self.missing_admission.is_empty() {
            let message = "Admission webhooks and policies were not collected, and one could refuse evictions.";
            all.push(caveat("admission-unknown", message.into(), &self.missing_admission));
        }
        all
    }
}
