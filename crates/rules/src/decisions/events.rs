//! Decisions from the Events of Cluster Autoscaler and Karpenter.

use std::collections::HashMap;

use nodewise_model::{Event, ObjectReference};
use nodewise_proto::{
    time::to_proto,
    v1::{Decision, Subject},
};

use super::{decision, on_group, on_node, states};
use crate::World;

/// What comes just before a node's name in an Event on the status ConfigMap.
const BEFORE_NODE: &[&str] =
    &["removing empty node ", "removing node ", "Scale-down: empty node ", "Scale-down: node "];
/// The same for a group's, there or on a pod.
const BEFORE_GROUP: &[&str] = &["scale-up: [{", "setting group ", "Scale-up: group ", " for group ", " to group "];

pub(crate) fn from_events(world: &World) -> Vec<Decision> {
    let is_an_autoscalers = |event: &&Event| {
        // Horizontal and vertical pod autoscalers report under like names, and decide nothing about nodes.
        ["cluster-autoscaler", "karpenter"].iter().any(|name| event.component().contains(name))
            && !event.component().contains("operator")
            && event.reason != "LeaderElection"
    };
    let events = || world.cluster.events.iter().filter(is_an_autoscalers);
    let drained: HashMap<&str, &str> = events().flat_map(|event| drained_pods(&event.message)).collect();
    events().filter_map(|event| from_event(world, event, &drained)).collect()
}

fn from_event(world: &World, event: &Event, drained: &HashMap<&str, &str>) -> Option<Decision> {
    let ObjectReference { kind, namespace, name, .. } = &event.involved_object;
    let subject = Subject::new(kind, if kind == "Node" { "" } else { namespace }, name);
    let found = Decision {
        count: event.count.max(event.series.count).max(1).unsigned_abs(),
        first_time: event.first_time().map(to_proto),
        ..decision("event", &event.reason, subject, event.last_time()?, &event.metadata.name, event.message.clone())
    };
    let node = match kind.as_str() {
        "Node" => Some(name.as_str()),
        "Pod" if event.reason.starts_with("ScaleDown") || matches!(&*event.reason, "Evicted" | "Disrupted") => {
            let bound =
                world.cluster.pods.get(namespace, name).filter(|pod| pod.metadata.uid == event.involved_object.uid);
            bound.map(|pod| pod.node_name.as_str()).or_else(|| drained.get(name.as_str()).copied())
        }
        _ => word_after(&event.message, BEFORE_NODE).filter(|_| event.reason.starts_with("ScaleDown")),
    };
    let claim = world.cluster.node_claims.named(name).filter(|_| kind == "NodeClaim");
    Some(match (node, claim, word_after(&event.message, BEFORE_GROUP)) {
        (Some(node), ..) => on_node(world, node, found),
        (_, Some(claim), _) => states::on_claim(claim, found),
        _ if kind == "NodePool" => on_group(world, name, found),
        (.., Some(group)) => on_group(world, group, found),
        _ => found,
    })
}

/// The pods, each with its node, in `removing node N, utilization: {...}, pods to reschedule: a,b`.
fn drained_pods(message: &str) -> impl Iterator<Item = (&str, &str)> {
    let listed = message
        .split_once("pods to reschedule: ")
        .and_then(|(_, pods)| Some((pods, word_after(message, BEFORE_NODE)?)));
    listed.into_iter().flat_map(|(pods, node)| pods.split(',').map(move |pod| (pod.trim(), node)))
}

fn word_after<'a>(message: &'a str, markers: &[&str]) -> Option<&'a str> {
    let (_, rest) = markers.iter().find_map(|marker| message.split_once(marker))?;
    Some(rest.split(' ').next()?.trim_matches(['"', ',', ':']))
}
