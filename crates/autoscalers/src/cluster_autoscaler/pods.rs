//! How Cluster Autoscaler sorts pods and adds up their requests.

use nodewise_model::{
    Container, Pod, Quantity, Timestamp, Version,
    requests::{self, Summing},
};

use super::setup::ClusterAutoscaler;

/// What the autoscaler allows a pod on top of its grace period, before it takes the pod for gone.
const TERMINATION_SLACK_SECONDS: i64 = 30;

/// The pods of a node that the autoscaler sees at all, by namespace and name.
pub fn seen_on<'a>(autoscaler: ClusterAutoscaler<'a>, node: &str) -> impl Iterator<Item = &'a Pod> + use<'a> {
    autoscaler.cluster.pods_on(node).filter(move |pod| !pod.is_finished() && !is_expendable(autoscaler, pod))
}

pub fn is_expendable(autoscaler: ClusterAutoscaler, pod: &Pod) -> bool {
    pod.spec.priority.is_some_and(|priority| priority < autoscaler.settings.expendable_cutoff)
}

/// Whether it looks for a place for this pending pod. Mirrors `ArrangePodsBySchedulability`.
pub(super) fn is_unschedulable(autoscaler: ClusterAutoscaler, pod: &Pod) -> bool {
    let reason = pod.condition("PodScheduled").map_or("", |scheduled| &scheduled.reason);
    let is_bypassed = reason.is_empty() && autoscaler.settings.bypassed_schedulers.contains(&pod.spec.scheduler_name);
    !pod.is_terminating() && pod.status.nominated_node_name.is_empty() && (reason == "Unschedulable" || is_bypassed)
}

pub fn is_daemon(pod: &Pod) -> bool {
    pod.is_owned_by_daemon_set()
        || pod.metadata.annotation("cluster-autoscaler.kubernetes.io/daemonset-pod") == Some("true")
}

/// Mirrors `IsPodLongTerminating`. The deletion time already includes one grace period, and the autoscaler adds another.
pub fn is_long_terminating(pod: &Pod, now: Timestamp) -> bool {
    let allowed = pod.spec.grace_seconds().saturating_add(TERMINATION_SLACK_SECONDS);
    pod.metadata.deletion_timestamp.is_some_and(|deleted| now.duration_since(deleted).as_secs() > allowed)
}

/// A pod's request in thousandths, as this release of the autoscaler sums it for utilization.
pub fn request(pod: &Pod, resource: &str, version: Version) -> i64 {
    let of = |container: &Container| requests::amount(&container.resources.requests, resource);
    let containers = || pod.spec.containers.iter().map(of).sum::<Quantity>();
    let total = match version.minor {
        ..=28 => containers(),
        32 => match pod.spec.init_containers.iter().map(of).fold(containers(), Quantity::max) {
            Quantity::ZERO => Quantity::ZERO,
            largest => largest + requests::amount(&pod.spec.overhead, resource),
        },
        _ => requests::of_pod(pod, resource, Summing::of(version)),
    };
    total.millis()
}
