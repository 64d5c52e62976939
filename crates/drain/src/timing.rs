//! How long pods and nodes take to stop and to start, in seconds.

use std::ops::RangeInclusive;

use nodewise_model::{Node, Pod, Timestamp};

/// kubectl tries a refused eviction again after this long.
pub(crate) const EVICTION_RETRY: i64 = 5;
/// A guess at how long a machine takes to boot and become Ready.
pub(crate) const NODE_START: i64 = 120;
/// `node-monitor-grace-period`: a silent node's pods count as ready for this long.
pub(crate) const NODE_MONITOR_GRACE: i64 = 50;
/// The Job controller waits this long before it replaces a failed pod.
pub(crate) const JOB_BACKOFF: i64 = 10;
/// A pod that is terminating on another node is taken to stop within this long, so that its grace period, which may be
/// hours, does not count as the drain's.
pub(crate) const LONGEST_WAIT_FOR_ROOM: i64 = 60;
/// A longer time from a pod's start until it last became ready means that it has been unready since, and tells nothing.
const LONGEST_START: i64 = 600;
/// For a pod whose own start tells nothing.
const ASSUMED_START: i64 = 30;
/// A pod that is still there this long after its grace period has ended is stuck.
const DELETION_PATIENCE: i64 = 300;

pub(crate) fn seconds_between(from: Option<Timestamp>, to: Option<Timestamp>) -> Option<i64> {
    Some(to?.duration_since(from?).as_secs())
}

/// How long a pod takes to go once it is deleted. kubectl looks once a second.
pub(crate) fn to_stop(pod: &Pod) -> RangeInclusive<i64> {
    1..=if pod.is_finished() { 1 } else { pod.spec.grace_seconds().clamp(1, i32::MAX.into()) }
}

/// How long a pod's replacement takes from getting a node to being ready. The pod's own start is the measure, and the
/// replacement may take twice as long, as when its image must be pulled.
pub(crate) fn to_start(pod: &Pod) -> RangeInclusive<i64> {
    let probes = pod.spec.running_containers().flat_map(|one| [&one.startup_probe, &one.readiness_probe]);
    let delay = probes.map(|probe| i64::from(probe.initial_delay_seconds)).max().unwrap_or(0).max(1);
    let own = seconds_between(pod.status.start_time, pod.status.conditions.ready_transition_time);
    let own = own.filter(|seconds| pod.is_ready() && (0..=LONGEST_START.max(2 * delay)).contains(seconds));
    own.map_or(delay, |seconds| delay.max(seconds / 2))..=2 * own.unwrap_or(ASSUMED_START).max(delay) + 2
}

/// Whether an unready pod is so new, and has so little against it, that it is probably still starting.
pub(crate) fn may_be_starting(pod: &Pod, now: Timestamp) -> bool {
    let age = seconds_between(pod.metadata.creation_timestamp, Some(now));
    let mut statuses = pod.status.container_statuses.iter().chain(pod.status.init_container_statuses.iter());
    age.is_some_and(|age| age < LONGEST_START) && statuses.all(|status| status.restart_count == 0)
}

pub(crate) fn is_deletion_overdue(pod: &Pod, now: Timestamp) -> bool {
    // A pod's `deletionTimestamp` is the end of its grace period.
    seconds_between(pod.metadata.deletion_timestamp, Some(now)).is_some_and(|late| late > DELETION_PATIENCE)
}

/// Whether the node's kubelet has stopped reporting. One that reports itself not ready can still stop its pods.
pub(crate) fn is_silent(node: &Node) -> bool {
    node.condition("Ready").is_some_and(|ready| ready.status == "Unknown")
}
