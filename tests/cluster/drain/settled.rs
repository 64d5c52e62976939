//! Whether nothing more will happen to a cluster. It is decided from the state, so a busy machine only takes longer.

use std::time::{Duration, Instant};

use nodewise_model::Kind;
use nodewise_tests::{PATIENCE, eventually, items, text};
use serde_json::{Value, json};

use super::{
    cluster::Cluster,
    pods::{Pod, Pods},
    scenario::Workload,
};
use crate::{api, fixes::manifests};

/// Longer than the disruption controller can remember an eviction, and than a Job's back-off.
const GIVE_UP_AFTER: Duration = Duration::from_secs(300);
/// The lab's scheduler backs off for one second, and looks for expired back-offs every second.
const SCHEDULER_BACK_OFF: Duration = Duration::from_secs(2);

impl Cluster<'_> {
    /// Follows the cluster until `is_done`, which is asked after each moment.
    pub fn follow_until(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < GIVE_UP_AFTER, "{} waited for {what}: {:#?}", self.scenario.namespace, self.pods);
            self.follow();
        }
    }

    /// A cheaper wait, after which a pending pod may still find a node.
    pub fn wait_until_placed(&mut self) {
        self.follow_until("its pods to be placed", |cluster| {
            cluster.are_controllers_done() && cluster.is_watch_current()
        });
    }

    pub fn wait_until_settled(&mut self) {
        self.follow_until("a settled state", Self::is_settled);
    }

    pub fn is_settled(&mut self) -> bool {
        let changed = self.changed;
        if !self.are_controllers_done() {
            return false;
        }
        if self.pods.values().any(Pod::is_unplaced) {
            self.wait_for_scheduler();
            let caught_up = Instant::now();
            self.follow_until("back-offs", |cluster| {
                cluster.changed != changed || caught_up.elapsed() > SCHEDULER_BACK_OFF
            });
            self.wait_for_scheduler();
        }
        self.changed == changed && self.are_budgets_current() && self.is_watch_current()
    }

    pub fn is_watch_current(&self) -> bool {
        self.list(Kind::Pod).iter().map(Pod::of).map(|pod| (pod.uid.clone(), pod)).collect::<Pods>() == self.pods
    }

    fn are_controllers_done(&self) -> bool {
        self.pods.values().all(|pod| self.is_at_rest(pod))
            && self.scenario.workloads.iter().all(|workload| self.has_its_pods(workload))
    }

    fn is_at_rest(&self, pod: &Pod) -> bool {
        if pod.is_terminating {
            (pod.is_held && pod.is_finished) || self.stand_in.slow_to_stop.contains(&pod.uid)
        } else if pod.node.is_empty() {
            pod.is_unschedulable
        } else {
            pod.is_finished || (pod.is_started && pod.is_ready() != self.stand_in.is_unhealthy(pod))
        }
    }

    fn has_its_pods(&self, workload: &Workload) -> bool {
        let pods = || self.pods.values().filter(|pod| pod.app == workload.name);
        let active = pods().filter(|pod| pod.is_active()).count();
        match workload.kind {
            Kind::Pod => true,
            Kind::DaemonSet => active == self.list(Kind::Node).len(),
            Kind::StatefulSet => {
                for ordinal in 0..workload.replicas {
                    match pods().find(|pod| pod.name == format!("{}-{ordinal}", workload.name)) {
                        None => return false,
                        Some(pod) if workload.is_ordered() && !pod.is_ready() => break,
                        Some(_) => {}
                    }
                }
                true
            }
            Kind::Job if active == 0 && workload.spec["backoffLimit"] == 0 => {
                let job = self.api.call("GET", &format!("{}/{}", self.path(Kind::Job), workload.name), &Value::Null);
                items(&job["status"]["conditions"]).iter().any(|one| one["type"] == "Failed")
            }
            _ => active == workload.replicas,
        }
    }

    pub fn are_budgets_current(&self) -> bool {
        self.list(Kind::PodDisruptionBudget).iter().zip(&self.scenario.budgets).all(|(object, budget)| {
            let status = &object["status"];
            let ready = self.pods.values().filter(|pod| pod.is_ready() && budget.covers(&pod.app)).count();
            let is_counted = status["observedGeneration"] == 1
                && status["currentHealthy"] == ready
                && status["disruptedPods"].is_null();
            let is_current = is_counted || status["conditions"][0]["reason"] == "SyncFailed";
            // For a pod with two budgets the controller recounts only one. A change to the other has it counted too.
            let is_shared = |pod: &Pod| {
                budget.covers(&pod.app) && self.scenario.budgets.iter().filter(|one| one.covers(&pod.app)).count() > 1
            };
            if !is_current && self.pods.values().any(is_shared) {
                let path = format!("{}/{}", self.path(Kind::PodDisruptionBudget), text(&object["metadata"]["name"]));
                let seen = json!({"lab.test/seen": object["metadata"]["resourceVersion"]});
                self.api.call("PATCH", &path, &json!({"metadata": {"annotations": seen}}));
            }
            is_current
        })
    }

    /// The scheduler takes pods by priority. So once it has refused a new pod of the lowest, it has seen every earlier
    /// change and has tried every pod that was ready to be tried.
    fn wait_for_scheduler(&self) {
        let spec = json!({"priorityClassName": "lowest", "nodeSelector": {"no": "node"}});
        let name = &self.scenario.namespace;
        self.api.create(&manifests::pod(name, &json!({"metadata": {"namespace": "default"}, "spec": spec})));
        let path = format!("{}/{name}", api::path(Kind::Pod, "default"));
        eventually(PATIENCE, "the scheduler", || Pod::of(&self.api.call("GET", &path, &Value::Null)).is_unschedulable);
        self.api.call("DELETE", &path, &Value::Null);
    }
}
