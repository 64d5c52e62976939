//! The scheduler's words for each reason, beside nodewise's.

use std::collections::BTreeMap;

use nodewise_tests::items;
use serde_json::Value;

/// A filter, a part of the scheduler's text, and a part of nodewise's. The first row that matches counts.
const REASONS: &[(&str, &str, &str)] = &[
    ("NodeUnschedulable", "were unschedulable", "cordoned"),
    ("TaintToleration", "untolerated taint", "untolerated taint"),
    ("NodeAffinity", "Pod's node affinity/selector", "the pod's node selector"),
    ("NodePorts", "free ports", "host port"),
    ("NodeResourcesFit", "Too many pods", "too many pods"),
    ("NodeResourcesFit", "Insufficient cpu", "insufficient cpu"),
    ("NodeResourcesFit", "Insufficient memory", "insufficient memory"),
    ("NodeResourcesFit", "Insufficient example.com/gpu", "insufficient example.com/gpu"),
    ("VolumeRestrictions", "no available disk", "has the disk of volume"),
    ("VolumeRestrictions", "ReadWriteOncePod", "ReadWriteOncePod"),
    ("NodeVolumeLimits", "max volume count", "attach limit"),
    ("VolumeBinding", "PersistentVolume's node affinity", "node affinity of volume"),
    ("VolumeBinding", "persistent volumes to bind", "no volume for claim"),
    ("VolumeBinding", "enough free storage", "enough free storage"),
    ("VolumeZone", "no available volume zone", "zone or region label"),
    ("PodTopologySpread", "(missing required label)", "over which the pod spreads"),
    ("PodTopologySpread", "topology spread constraints", "maxSkew"),
    ("InterPodAffinity", "match pod affinity rules", "the pod's affinity requires"),
    ("InterPodAffinity", "match pod anti-affinity rules", "the pod's anti-affinity"),
    ("InterPodAffinity", "existing pods anti-affinity", "whose anti-affinity"),
];

/// Refusals made before any node is tried, in the scheduler's words and in nodewise's.
const WHOLE_POD: [(&str, &str); 2] =
    [("unbound immediate PersistentVolumeClaims", "is not bound"), ("\" not found", "does not exist")];

/// Filters that stop at the first of their own reasons.
const GIVE_ONE_REASON: [&str; 3] = ["VolumeRestrictions", "PodTopologySpread", "InterPodAffinity"];

pub fn all() -> impl Iterator<Item = &'static str> {
    REASONS.iter().map(|(_, theirs, _)| *theirs).chain(WHOLE_POD.map(|(theirs, _)| theirs))
}

/// The number of nodes for each reason in `0/8 nodes are available: 3 Too many pods, 5 ...`.
pub fn of_scheduler(message: &str) -> BTreeMap<&'static str, u64> {
    let list = message.split("preemption:").next().unwrap().split_once(": ").map_or("", |(_, list)| list);
    let mut counts = BTreeMap::new();
    for entry in list.split(", ") {
        if let Some(reason) = all().find(|reason| entry.contains(reason)) {
            *counts.entry(reason).or_default() += entry.split(' ').next().unwrap().parse().unwrap_or(0);
        }
    }
    counts
}

pub fn agree(message: &str, node_sets: &[Value]) -> bool {
    let says = |words: &str| node_sets.iter().all(|set| set["reasons"].to_string().contains(words));
    if let Some((_, ours)) = WHOLE_POD.iter().find(|(theirs, _)| message.contains(theirs)) {
        return says(ours);
    }
    // A pod that is pinned by name has most nodes discarded unseen, so their reasons cannot be compared.
    message.contains("didn't satisfy plugin(s)") || of_scheduler(message) == first_reasons(node_sets)
}

/// What the scheduler would say, which stops at each node's first failing filter.
fn first_reasons(node_sets: &[Value]) -> BTreeMap<&'static str, u64> {
    let mut counts = BTreeMap::new();
    for set in node_sets {
        let row = |reason: &Value| REASONS.iter().find(|(_, _, ours)| reason.as_str().unwrap().contains(ours));
        let mut rows: Vec<_> = items(&set["reasons"]).iter().filter_map(row).collect();
        let Some(&&(first, _, _)) = rows.first() else { continue };
        rows.retain(|(filter, _, _)| *filter == first);
        rows.truncate(if GIVE_ONE_REASON.contains(&first) { 1 } else { usize::MAX });
        rows.dedup();
        for (_, theirs, _) in rows {
            *counts.entry(*theirs).or_default() += set["nodeCount"].as_u64().unwrap();
        }
    }
    counts
}
