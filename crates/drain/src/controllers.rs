//! What a pod's controller does once the pod is deleted.

use nodewise_model::{Cluster, ConditionPattern, Kind, Pod, WorkloadSpec, owner};

/// The Job controller's default.
const BACKOFF_LIMIT: i32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Controller {
    /// It makes a replacement as soon as the pod is terminating. So does a ReplicationController.
    ReplicaSet,
    /// It reuses the pod's name, so the old pod must be gone. With `OrderedReady`, every lower ordinal must be ready too.
    StatefulSet {
        is_ordered: bool,
    },
    /// It makes a replacement after a back-off, unless `failures_left` runs out first. `None` never runs out.
    Job {
        waits_until_stopped: bool,
        failures_left: Option<i32>,
        counts_by_index: bool,
    },
    /// One that nodewise does not know. It is taken to replace a pod that has gone, as database operators do.
    Other,
    None,
}

/// Why a pod that was deleted has no replacement.
#[derive(Clone, Copy, Debug)]
pub enum NoReplacement<'a> {
    NoController,
    /// The eviction was one failure too many, so the Job fails and deletes its other pods.
    JobFails,
    /// The same for one index of an indexed Job.
    JobIndexFails,
    /// Its controller waits for it to go, and it never does.
    NeverGoes,
    /// Its StatefulSet waits for this pod, or its replacement, to be ready.
    WaitsFor(&'a Pod),
    /// It is on a lost node, and tolerates that for ever.
    ToleratesLostNode,
    /// So much of its zone is down that the node controller deletes no pods there.
    TooManyNodesLost,
}

impl Controller {
    pub fn of(cluster: &Cluster, pod: &Pod) -> Self {
        let Some(reference) = pod.metadata.controller() else { return Self::None };
        let object = owner::controller(cluster, &pod.metadata);
        if pod.is_finished() || object.is_some_and(|object| object.metadata.deletion_timestamp.is_some()) {
            return Self::None;
        }
        let spec = object.map(|object| &object.spec);
        match owner::controller_kind(&pod.metadata) {
            Some(Kind::ReplicaSet | Kind::ReplicationController) => Self::ReplicaSet,
            Some(Kind::StatefulSet) => {
                Self::StatefulSet { is_ordered: spec.is_none_or(|spec| &*spec.pod_management_policy != "Parallel") }
            }
            Some(Kind::Job) => {
                Self::of_job(spec.unwrap_or(&WorkloadSpec::default()), object.map_or(0, |job| job.status.failed))
            }
            // A DaemonSet's or a static pod belongs to its node, and a step of a pipeline runs once.
            Some(_) => Self::None,
            None if matches!(&*reference.kind, "Workflow" | "TaskRun" | "Build") => Self::None,
            None => Self::Other,
        }
    }

    fn of_job(spec: &WorkloadSpec, failed: i32) -> Self {
        let is_disruption = |pattern: &ConditionPattern| {
            pattern.r#type == "DisruptionTarget" && matches!(&*pattern.status, "" | "True")
        };
        let mut rules = spec.pod_failure_policy.iter().flat_map(|policy| &policy.rules);
        let action = rules.find(|rule| rule.on_pod_conditions.iter().any(is_disruption)).map(|rule| &*rule.action);
        let (failures_left, counts_by_index) = match (action, spec.backoff_limit_per_index) {
            (Some("Ignore"), _) => (None, false),
            (Some("FailJob"), _) => (Some(0), false),
            (Some("FailIndex"), _) => (Some(0), true),
            (_, Some(limit)) => (Some(limit), true),
            (_, None) => (Some(spec.backoff_limit.unwrap_or(BACKOFF_LIMIT).saturating_sub(failed)), false),
        };
        let waits_until_stopped = spec.pod_failure_policy.is_some() || &*spec.pod_replacement_policy == "Failed";
        Self::Job { waits_until_stopped, failures_left, counts_by_index }
    }

    /// Whether it is still to replace a pod that is terminating already.
    pub fn waits_for_deletion(self) -> bool {
        matches!(self, Self::StatefulSet { .. } | Self::Other | Self::Job { waits_until_stopped: true, .. })
    }
}

/// Whether it can only be assumed how the pod is replaced.
pub fn has_unknown_controller(cluster: &Cluster, pod: &Pod) -> bool {
    Controller::of(cluster, pod) == Controller::Other
}

/// The number at the end of the name of a StatefulSet's pod.
pub(crate) fn ordinal(pod: &Pod) -> Option<u32> {
    pod.metadata.name.rsplit_once('-')?.1.parse().ok()
}

/// The node that the controller's template names. Its pods pass by the scheduler, and so by every cordon.
pub(crate) fn pinned_node<'a>(cluster: &'a Cluster, pod: &Pod) -> Option<&'a str> {
    Some(&*owner::controller(cluster, &pod.metadata)?.template().spec.node_name).filter(|name| !name.is_empty())
}
