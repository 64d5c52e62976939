//! The autoscalers' decisions as entries, and what history records beside them: the findings that bear on each, and
//! DaemonSets' requests.

#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use nodewise_autoscalers::{decisions::sort_key, karpenter::story};
use nodewise_model::{owner, requests};
use nodewise_proto::{
    time::to_proto,
    v1::{DaemonSetRequests, Decision, Finding, OpenFinding, Subject},
};

use crate::{World, scale_down::stops_all_scale_down};

const MAX_FINDINGS: usize = 10;

/// The recorded decisions, and those of `seen` that are not among them.
pub fn merged(recorded: &[Decision], seen: impl IntoIterator<Item = Decision>) -> Vec<Decision> {
    let mut by_id: HashMap<String, Decision> = recorded.iter().map(|old| (old.id.clone(), old.clone())).collect();
    for seen in seen {
        by_id.entry(seen.id.clone()).or_insert(seen);
    }
    by_id.into_values().collect()
}

/// Decisions as people are shown them, oldest first: the steps of one action are one entry, and so are repeats.
pub fn entries(world: &World, decisions: &[Decision]) -> Vec<Decision> {
    let mut entries = story::fold(decisions, &world.cluster, world.now);
    entries.sort_by_cached_key(sort_key);
    entries
}

/// The entries that `seen` adds to those of the `recorded` decisions, without their steps. An action is among them once,
/// when it is certain to stay.
pub fn new_entries(world: &World, recorded: &[Decision], seen: &[Decision]) -> Vec<Decision> {
    if seen.is_empty() {
        return Vec::new();
    }
    let settled = |decisions: &[Decision]| entries(world, decisions).into_iter().filter(story::is_settled);
    let known: HashSet<String> = settled(recorded).map(|entry| entry.id).collect();
    let new = settled(&merged(recorded, seen.iter().cloned())).filter(|entry| !known.contains(&entry.id));
    new.map(|entry| Decision { steps: Vec::new(), ..entry }).collect()
}

/// The first few of these findings that bear on a decision: those of its node; for one about a group, those of the
/// group's nodes and zone; those of its pod; and those that stop the autoscaler as a whole.
pub fn concerning<'a>(
    decision: &Decision,
    world: &World,
    findings: impl IntoIterator<Item = &'a Finding>,
) -> Vec<OpenFinding> {
    let pod = decision.subject.as_ref().filter(|subject| subject.kind == "Pod");
    let workload = pod.and_then(|pod| world.cluster.pods.get(&pod.namespace, &pod.name));
    let workload = workload.map(|pod| owner::workload_of(&world.cluster, pod));
    let is_in_group = |node: &String| world.node_groups().group_name(node) == decision.node_group;
    let concerns = |finding: &&Finding| {
        let by_place = match (decision.node.as_str(), finding.nodes.as_slice()) {
            (_, []) => stops_all_scale_down(finding) || finding.zones.contains(&decision.zone),
            ("", nodes) => !decision.node_group.is_empty() && nodes.iter().any(is_in_group),
            (_, nodes) => nodes.contains(&decision.node),
        };
        let is_about_pod = |subject: &Subject| Some(subject) == pod || Some(subject) == workload.as_ref();
        by_place || (pod.is_some() && finding.subject.iter().chain(&finding.waiting_workloads).any(is_about_pod))
    };
    let brief = |Finding { id, rule, severity, subject, .. }: &Finding| OpenFinding {
        id: id.clone(),
        rule: rule.clone(),
        severity: severity.clone(),
        subject: subject.clone(),
    };
    findings.into_iter().filter(concerns).take(MAX_FINDINGS).map(brief).collect()
}

/// What each pod of each DaemonSet requests now.
pub fn daemon_set_requests(world: &World) -> Vec<DaemonSetRequests> {
    let of = |daemon_set: &nodewise_model::Workload| DaemonSetRequests {
        namespace: daemon_set.metadata.namespace.clone(),
        name: daemon_set.metadata.name.clone(),
        time: Some(to_proto(world.now)),
        cpu_millis: requests::of_template(&daemon_set.template().spec, "cpu").millis(),
        memory_bytes: requests::of_template(&daemon_set.template().spec, "memory").units(),
    };
    world.cluster.daemon_sets.iter().map(of).collect()
}
