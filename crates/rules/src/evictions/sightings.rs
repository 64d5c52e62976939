//! What one pod, or one Event, says about an eviction.

use jiff::{SignedDuration, Timestamp};
use nodewise_model::{Condition, Event, Node, Pod, owner};
use nodewise_proto::{EvictionCause, time::to_proto, v1::Eviction};

use super::{kubelet_message, workload_names};
use crate::World;

const CLUSTER_AUTOSCALER: &str = "cluster-autoscaler";
const KARPENTER: &str = "karpenter";
/// The taints that each autoscaler puts on a node before it evicts the pods there.
const AUTOSCALER_TAINTS: [(&str, &str); 3] = [
    ("ToBeDeletedByClusterAutoscaler", CLUSTER_AUTOSCALER),
    ("karpenter.sh/disrupted", KARPENTER),
    ("karpenter.sh/disruption", KARPENTER),
];
/// A controller turns a cordon into a taint, which can therefore be dated a little after a drain's first eviction.
const CORDON_TAINT_DELAY: SignedDuration = SignedDuration::from_secs(10);

pub fn is_evicted(pod: &Pod) -> bool {
    !pod.status.reason.is_none() || disruption(pod).is_some()
}

/// The `DisruptionTarget` condition, if the disruption has come about and stopped a pod that had not ended by itself.
fn disruption(pod: &Pod) -> Option<&Condition> {
    let condition = pod.condition("DisruptionTarget").filter(|condition| condition.is_true())?;
    let has_happened = match &*condition.reason {
        // The kubelet never deletes the pod, and the garbage collector fails it first.
        "TerminationByKubelet" | "DeletionByPodGC" => pod.is_finished() || pod.is_terminating(),
        // A drain and the taint controller also remove completed pods, and mark them like any other.
        _ if pod.is_finished() => {
            let stopped = pod.status.conditions.ready_transition_time;
            pod.is_terminating() && stopped.is_none_or(|stopped| Some(stopped) >= condition.last_transition_time)
        }
        _ => pod.is_terminating(),
    };
    has_happened.then_some(condition)
}

pub fn of_pod(world: &World, pod: &Pod, node: Option<&Node>) -> Option<Eviction> {
    let condition = disruption(pod);
    let exact_time = condition.and_then(|condition| condition.last_transition_time);
    let (found, message, exact_time) = match (pod.status.reason.name(), condition) {
        ("", None) => return None,
        // The API server writes the same words for every caller, so they are left out.
        ("", Some(condition)) if condition.reason == "EvictionByEvictionAPI" => {
            (of_eviction_api(node, exact_time), "", exact_time)
        }
        ("", Some(condition)) => (of_condition(condition), &*condition.message, exact_time),
        (reason, _) => {
            // An eviction for a limit sets no condition, so one that is there is about something later.
            let is_same = condition.is_some_and(|condition| condition.reason == "TerminationByKubelet");
            (of_kubelet(reason, &pod.status.message)?, &*pod.status.message, exact_time.filter(|_| is_same))
        }
    };
    let last_known = pod.status.conditions.ready_transition_time.or(pod.status.start_time);
    let time = exact_time.or(last_known).or(pod.metadata.creation_timestamp).unwrap_or(world.now);
    let found = Eviction { time_is_estimated: exact_time.is_none(), message: message.trim().into(), ..found };
    Some(with_pod(world, Eviction { time: Some(to_proto(time)), ..found }, pod))
}

/// The reason decides where the message is missing or unknown. `Terminated` is too general a word for that.
fn of_kubelet(reason: &str, message: &str) -> Option<Eviction> {
    let found = kubelet_message::read(message);
    match (found.cause(), reason) {
        (EvictionCause::Unknown, "Preempting") => Some(Eviction::because(EvictionCause::KubeletPreemption)),
        (EvictionCause::Unknown, "Shutdown") => Some(Eviction::because(EvictionCause::NodeShutdown)),
        (EvictionCause::Unknown, "Terminated") => None,
        _ => Some(found),
    }
}

fn of_condition(condition: &Condition) -> Eviction {
    Eviction::because(match &*condition.reason {
        "TerminationByKubelet" => return kubelet_message::read(&condition.message),
        // Kubernetes 1.25 used the second name.
        "PreemptionByScheduler" | "PreemptionByKubeScheduler" => EvictionCause::SchedulerPreemption,
        "DeletionByTaintManager" | "DeletionByDeviceTaintManager" => EvictionCause::Taint,
        "DeletionByPodGC" => EvictionCause::NodeDeleted,
        _ => EvictionCause::Unknown,
    })
}

/// The API server does not record who asked for an eviction, so that is told from the state of the node.
fn of_eviction_api(node: Option<&Node>, time: Option<Timestamp>) -> Eviction {
    let Some(node) = node else { return Eviction::because(EvictionCause::ApiEviction) };
    let came_later = |key| {
        let added = node.taint(key).and_then(|taint| taint.time_added);
        added.zip(time).is_some_and(|(added, time)| added.duration_since(time) > CORDON_TAINT_DELAY)
    };
    match AUTOSCALER_TAINTS.iter().find(|(key, _)| node.taint(key).is_some() && !came_later(key)) {
        Some((_, autoscaler)) => by(autoscaler, EvictionCause::Autoscaler),
        None if node.spec.unschedulable && !came_later("node.kubernetes.io/unschedulable") => {
            Eviction::because(EvictionCause::Drain)
        }
        None => Eviction::because(EvictionCause::ApiEviction),
    }
}

/// `pods` and `events` are all that have the name of the Event's pod, in the order in which the pods' states were seen.
pub fn of_event(world: &World, event: &Event, pods: &[&Pod], events: &[&Event]) -> Option<Eviction> {
    let target = &event.involved_object;
    // Some Events name no UID. A repeat of one is about a later pod of the same name.
    let time = if target.uid.is_empty() { event.last_time() } else { event.first_time() }?;
    let is_target = |pod: &&&Pod| match &*target.uid {
        "" => pod.metadata.creation_timestamp <= Some(time),
        uid => pod.metadata.uid == uid,
    };
    let pod = pods.iter().filter(is_target).max_by_key(|pod| pod.metadata.creation_timestamp).copied();
    // These Events are written before the attempt, which a disruption budget can still refuse.
    let has_gone = pod.map_or_else(
        || !events.iter().any(|other| other.reason == "ScaleDownFailed" && other.last_time() >= event.last_time()),
        |pod| pod.is_terminating(),
    );
    let found = classify(event, has_gone).filter(|_| target.kind == "Pod")?;
    if found.cause() == EvictionCause::Taint && pod.is_some_and(|pod| pod.is_finished() && !is_evicted(pod)) {
        return None;
    }
    let found = Eviction {
        time: Some(to_proto(time)),
        namespace: target.namespace.clone(),
        name: target.name.clone(),
        uid: target.uid.clone(),
        message: event.message.trim().into(),
        ..found
    };
    Some(match pod {
        Some(pod) => with_pod(world, found, pod),
        None => {
            let workload = workload_names::owner_of(&world.cluster, &target.namespace, &target.name);
            on_node(world, Eviction { workload, ..found }, node_in(event))
        }
    })
}

fn classify(event: &Event, has_gone: bool) -> Option<Eviction> {
    let (component, message) = (event.component(), &event.message);
    match &*event.reason {
        "ScaleDown" if component.contains(CLUSTER_AUTOSCALER) => {
            has_gone.then(|| by(CLUSTER_AUTOSCALER, EvictionCause::Autoscaler))
        }
        "Disrupted" if component.contains(KARPENTER) => has_gone.then(|| by(KARPENTER, EvictionCause::Autoscaler)),
        "Evicted" if component.contains(KARPENTER) => Some(by(KARPENTER, EvictionCause::Autoscaler)),
        "Evicted" | "Preempting" => {
            let found = kubelet_message::read_annotations(&event.metadata);
            let found = found.or_else(|| of_kubelet(&event.reason, message))?;
            let is_of_another = found.cause() == EvictionCause::Unknown && !["", "kubelet"].contains(&component);
            Some(if is_of_another { by(component, EvictionCause::ApiEviction) } else { found })
        }
        // A pod that is preempted "in kube-scheduler memory" had no node yet, and only waits again.
        "Preempted" if !message.contains("in kube-scheduler memory") => {
            let preemptor = event.related.as_ref().map(|pod| format!("pod {}/{}", pod.namespace, pod.name));
            Some(by(&preemptor.unwrap_or_default(), EvictionCause::SchedulerPreemption))
        }
        // The same reason is given when a deletion is cancelled.
        "TaintManagerEviction" if message.starts_with("Marking for deletion") => {
            Some(Eviction::because(EvictionCause::Taint))
        }
        "EvictedByVPA" => Some(by("vpa-updater", EvictionCause::ApiEviction)),
        // The descheduler's reason is the name of a strategy, and its failures are warnings.
        _ if component.contains("descheduler") && event.r#type == "Normal" => {
            Some(by("descheduler", EvictionCause::ApiEviction))
        }
        _ => None,
    }
}

/// A kubelet signs its Events with its node, and the scheduler ends its message with it.
fn node_in(event: &Event) -> &str {
    match event.message.rsplit_once(" on node ") {
        Some((_, node)) if event.reason == "Preempted" => node,
        _ if event.component() == "kubelet" => &event.source.host,
        _ => "",
    }
}

fn by(actor: &str, cause: EvictionCause) -> Eviction {
    Eviction { evicted_by: actor.into(), ..Eviction::because(cause) }
}

fn with_pod(world: &World, eviction: Eviction, pod: &Pod) -> Eviction {
    let metadata = &pod.metadata;
    let eviction = Eviction {
        namespace: metadata.namespace.clone(),
        name: metadata.name.clone(),
        uid: metadata.uid.clone(),
        workload: Some(owner::workload_of(&world.cluster, pod)),
        ..eviction
    };
    on_node(world, eviction, &pod.node_name)
}

fn on_node(world: &World, eviction: Eviction, node: &str) -> Eviction {
    let zone = world.cluster.nodes.named(node).and_then(Node::zone).unwrap_or_default();
    Eviction { node: node.into(), zone: zone.into(), ..eviction }
}
