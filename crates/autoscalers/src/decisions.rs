//! What the autoscalers' decisions have in common: their ids, their order, and how an Event or a taint becomes one.

use nodewise_findings::short_digest;
use nodewise_model::{Cluster, Event, Node, ObjectReference, Timestamp};
use nodewise_proto::{
    time::to_proto,
    v1::{Decision, Subject},
};

use crate::groups::{NodeGroup, NodeGroups};

/// Orders decisions by time. It is text so that it can serve as a page token.
pub fn sort_key(decision: &Decision) -> String {
    let time = decision.time.unwrap_or_default();

    // Most times are whole seconds. Within one, a pod's Event is the cause and the autoscaler's status the effect.
    let step = decision.subject.as_ref().is_some_and(|subject| subject.kind == "ConfigMap");
    format!("{:012} {} {step} {}", time.seconds, decision.source, decision.id)
}

/// Whether a decision says that an autoscaler failed, or could not do what was needed. A kind is an Event's reason, and
/// each release adds some, so they are known by the words that upstream uses in them, as in `FailedToScaleUpGroup`.
pub fn is_trouble(decision: &Decision) -> bool {
    const WORDS: &[&str] = &["Backoff", "Blocked", "Error", "Fail", "NotTrigger", "Reached", "TimedOut", "Unhealthy"];
    decision.is_trouble || WORDS.iter().any(|word| decision.kind.contains(word))
}

/// A decision with no node, zone or group yet. `identity` tells it from the others of its source, kind and subject.
pub(crate) fn new(
    source: &str,
    kind: &str,
    subject: Subject,
    time: Timestamp,
    identity: &str,
    message: String,
) -> Decision {
    Decision {
        id: short_digest(&format!("{source}\n{kind}\n{subject}\n{identity}"), 8),
        time: Some(to_proto(time)),
        kind: kind.into(),
        source: source.into(),
        subject: Some(subject),
        message,
        count: 1,
        ..Decision::default()
    }
}

pub(crate) fn on_node(cluster: &Cluster, groups: &NodeGroups, node: &str, decision: Decision) -> Decision {
    let zone = cluster.nodes.named(node).and_then(|node| node.zone()).unwrap_or_default();
    Decision { node: node.into(), zone: zone.into(), node_group: groups.group_name(node).into(), ..decision }
}

/// `name` stands in where the group is not known. The decision has a zone if the whole group is in one.
pub(crate) fn on_group(group: Option<&NodeGroup>, name: &str, decision: Decision) -> Decision {
    let zone = group.filter(|group| group.zones.len() == 1).and_then(|group| group.zones.first().cloned());
    Decision { zone: zone.unwrap_or_default(), node_group: group.map_or(name, |group| &group.name).into(), ..decision }
}

/// The Events of the component with this name, each with its decision.
pub(crate) fn from_events<'a>(cluster: &'a Cluster, component: &'a str) -> impl Iterator<Item = (&'a Event, Decision)> {
    // An operator that installs an autoscaler reports under a like name, and decides nothing about nodes.
    let events = cluster.events.iter().filter(move |event| {
        event.component().contains(component)
            && !event.component().contains("operator")
            && event.reason != "LeaderElection"
    });
    events.filter_map(|event| {
        let ObjectReference { kind, namespace, name, .. } = &event.involved_object;
        let subject = Subject::new(kind, if kind == "Node" { "" } else { namespace }, name);
        let decision = Decision {
            count: event.count.max(event.series.count).max(1).unsigned_abs(),
            first_time: event.first_time().map(to_proto),
            ..new("event", &event.reason, subject, event.last_time()?, &event.metadata.name, event.message.clone())
        };
        Some((event, decision))
    })
}

/// The node of the pod that an Event is about, while that pod exists.
pub(crate) fn node_of_pod<'a>(cluster: &'a Cluster, pod: &ObjectReference) -> Option<&'a str> {
    let found = cluster.pods.get(&pod.namespace, &pod.name).filter(|found| found.metadata.uid == pod.uid)?;
    Some(&found.node_name)
}

/// The decision that a taint shows, if the node has it. A taint with no time counts from `now`, when it is first seen.
pub(crate) fn from_taint(
    node: &Node,
    key: &str,
    kind: &str,
    what: &str,
    since: Option<Timestamp>,
    now: Timestamp,
) -> Option<Decision> {
    let taint = node.taint(key)?;
    let time = since.or(taint.time_added).or(node.metadata.deletion_timestamp).unwrap_or(now);
    Some(new("taint", kind, Subject::node(node.name()), time, &taint.value, format!("{what}: {taint}")))
}
