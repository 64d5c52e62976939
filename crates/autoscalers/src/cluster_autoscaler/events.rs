//! Decisions from Cluster Autoscaler's Events. They name nodes and groups only in their messages.

use std::collections::HashMap;

use nodewise_model::Cluster;
use nodewise_proto::v1::Decision;

use super::{listed::pool_name, setup::ClusterAutoscaler};
use crate::{decisions, groups::NodeGroups};

/// What comes just before a node's name in an Event on the status ConfigMap.
const BEFORE_NODE: &[&str] =
    &["removing empty node ", "removing node ", "Scale-down: empty node ", "Scale-down: node "];
/// The same for a group's, there or on a pod.
const BEFORE_GROUP: &[&str] = &["scale-up: [{", "setting group ", "Scale-up: group ", " for group ", " to group "];

pub fn decisions(autoscaler: ClusterAutoscaler) -> Vec<Decision> {
    let ClusterAutoscaler { cluster, groups, .. } = autoscaler;
    let events: Vec<_> = decisions::from_events(cluster, "cluster-autoscaler").collect();
    let drained: HashMap<&str, &str> = events.iter().flat_map(|(event, _)| drained_pods(&event.message)).collect();
    let located = events.into_iter().map(|(event, decision)| {
        let object = &event.involved_object;
        let node = match object.kind.as_str() {
            "Node" => Some(object.name.as_str()),
            _ if !event.reason.starts_with("ScaleDown") => None,
            "Pod" => decisions::node_of_pod(cluster, object).or_else(|| drained.get(object.name.as_str()).copied()),
            _ => word_after(&event.message, BEFORE_NODE),
        };
        match (node, word_after(&event.message, BEFORE_GROUP)) {
            (Some(node), _) => decisions::on_node(cluster, groups, node, decision),
            (None, Some(group)) => on_group(groups, group, decision),
            (None, None) => decision,
        }
    });
    located.collect()
}

/// By the autoscaler's name for a group, the latest Event about a scale-up of it that failed.
pub(super) fn scale_up_failures(cluster: &Cluster) -> HashMap<&str, &str> {
    let reasons = ["FailedToScaleUpGroup", "ScaleUpFailed", "ScaleUpTimedOut"];
    let mut failures: Vec<_> = cluster.events.iter().filter(|event| reasons.contains(&&*event.reason)).collect();
    failures.sort_by_key(|event| event.last_time());
    failures.iter().filter_map(|event| Some((word_after(&event.message, BEFORE_GROUP)?, &*event.message))).collect()
}

/// `id` is the autoscaler's name for the group.
pub(super) fn on_group(groups: &NodeGroups, id: &str, decision: Decision) -> Decision {
    let name = pool_name(id);
    let group = groups.all().iter().find(|group| group.id == id || (group.id.is_empty() && group.name == name));
    decisions::on_group(group, name, decision)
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
