use std::collections::{BTreeMap, BTreeSet};

use nodewise_autoscalers::find_workload;
use nodewise_findings::{Outcome, fix};
use nodewise_model::{Cluster, Kind, Pod, PodSpec, Toleration, local_data::is_tied_to_its_node, owner};
use nodewise_placement::filters::taints::UNSCHEDULABLE;
use nodewise_proto::{Severity, v1::Subject};
use serde_json::{Value, json};

use super::{Departure, is_drained};
use crate::{Check, Rule, World, node_data};

/// A workload that tolerates everything usually does so to start on a new cluster, whose nodes have these taints.
const STARTUP_TAINTS: [&str; 3] = [
    "node.cloudprovider.kubernetes.io/uninitialized",
    "node.kubernetes.io/network-unavailable",
    "node.kubernetes.io/not-ready",
];
/// Their pods are replaced for as long as they exist. A Job that tolerates the cordon is usually the maintenance itself.
const REPLICATED: [Kind; 4] = [Kind::Deployment, Kind::ReplicaSet, Kind::StatefulSet, Kind::ReplicationController];

pub static RULE: Rule = Rule {
    id: "pod-tolerates-cordon",
    severity: Severity::Warning,
    summary: "A workload tolerates the cordon, so a drain's replacements come back to the node.",
    explanation: "A cordon keeps pods off a node only through the taint node.kubernetes.io/unschedulable, which a \
        toleration with no key matches too. The node that a drain has just emptied has the most room, so the scheduler \
        tends to choose it. `kubectl drain` still reports success, and the pod is then stopped with the node. An \
        upgrader that waits for an empty node evicts it again and again.\n\
        It is a warning once a pod has come back to a node that is cordoned or being removed, and info before. \
        DaemonSets, Jobs and pods that can run on only one node are left out.",
    fix: "Tolerate only the taints that the workload needs, each by its key.",
    needs: &[Kind::Pod],
    reads: &[Kind::Node, Kind::Deployment, Kind::ReplicaSet, Kind::StatefulSet, Kind::ReplicationController],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    let cluster = &world.cluster;
    // With one node, a pod has nowhere else to go.
    if cluster.nodes.len() == 1 {
        return;
    }
    let mut workloads = BTreeMap::<String, (Subject, Vec<&Pod>)>::new();
    for pod in cluster.pods.iter().filter(|pod| tolerates_cordon(&pod.spec) && is_replaced(pod)) {
        let subject = owner::workload_of(cluster, pod);
        workloads.entry(subject.to_string()).or_insert((subject, Vec::new())).1.push(pod);
    }
    for (subject, mut pods) in workloads.into_values() {
        pods.retain(|pod| !is_tied_to_its_node(cluster, pod));
        if !pods.is_empty() {
            report(world, subject, &pods, outcome);
        }
    }
}

fn tolerates_cordon(spec: &PodSpec) -> bool {
    spec.tolerations.iter().any(|toleration| toleration.tolerates(&UNSCHEDULABLE))
}

fn is_replaced(pod: &Pod) -> bool {
    let kind = pod.metadata.controller().and_then(|owner| Kind::of(&owner.api_version, &owner.kind));
    is_drained(pod) && !pod.is_terminating() && kind.is_some_and(|kind| REPLICATED.contains(&kind))
}

fn report(world: &World, subject: Subject, pods: &[&Pod], outcome: &mut Outcome) {
    let cluster = &world.cluster;
    let returned: Vec<_> = pods.iter().filter_map(|pod| Some((pod, came_back(cluster, pod)?))).collect();
    let template = find_workload(cluster, &subject).map(|workload| &*workload.template().spec);
    // A template that has been mended still has its old pods for a while.
    let is_mended = template.is_some_and(|spec| !tolerates_cordon(spec));
    if template.is_some_and(|spec| !spec.node_name.is_empty()) || (is_mended && returned.is_empty()) {
        return;
    }
    let message = "The workload tolerates the cordon, so a pod that a drain evicts can come back to the same node.";
    let mut found = outcome.found(subject.to_string(), subject.clone(), message);
    for (pod, departure) in &returned {
        let (name, node) = (&pod.metadata.name, &pod.node_name);
        found.node(node).evidence(format!("pod {name} was placed on {node} after the node {departure}"));
    }
    if returned.is_empty() {
        found.severity(Severity::Info).evidence("this is only info, because no pod has come back to a cordoned node");
    }
    for toleration in pods[0].spec.tolerations.iter().filter(|toleration| toleration.tolerates(&UNSCHEDULABLE)) {
        found.evidence(format!("it has the toleration {}", to_json(toleration)));
    }
    let Some(template) = template.filter(|_| !is_mended) else {
        found.fix("Where these pods get their tolerations, name only the taints that they need, each by its key.");
        return;
    };
    found
        .fix(
            "Tolerate only the taints that the pods need. This keeps those of their present nodes and of a node that is \
             starting, and replaces the pods:",
        )
        .patch(fix::patch(subject, "json", &narrowed(cluster, template, pods)))
        .at_risk(pods.iter().flat_map(|pod| node_data::lost_on_restart(world, pod)));
}

/// The state of the pod's node, if the pod was made after that began.
fn came_back(cluster: &Cluster, pod: &Pod) -> Option<Departure> {
    let departure = Departure::of(cluster.nodes.named(&pod.node_name)?)?;
    (departure.since()? <= pod.metadata.creation_timestamp?).then_some(departure)
}

/// A JSON patch, since a merge would have to repeat the other tolerations, of which the model keeps only a part.
fn narrowed(cluster: &Cluster, template: &PodSpec, pods: &[&Pod]) -> Value {
    const LIST: &str = "/spec/template/spec/tolerations";
    let (mut operations, mut added) = (Vec::new(), Vec::new());
    let too_wide = || template.tolerations.iter().enumerate().filter(|(_, one)| one.tolerates(&UNSCHEDULABLE));
    for (index, toleration) in too_wide().rev() {
        let path = format!("{LIST}/{index}");
        operations.push(json!({"op": "test", "path": path, "value": to_json(toleration)}));
        operations.push(json!({"op": "remove", "path": path}));
    }
    if too_wide().any(|(_, one)| one.key.is_empty()) {
        let nodes = pods.iter().filter_map(|pod| cluster.nodes.named(&pod.node_name));
        let taints = nodes.flat_map(|node| node.spec.taints.iter().filter(|taint| !Departure::is_shown_by(taint)));
        let keys = taints.filter(|taint| taint.effect == "NoSchedule").map(|taint| &*taint.key).chain(STARTUP_TAINTS);
        let keys: BTreeSet<&str> = keys.collect();
        added.extend(keys.iter().map(|key| json!({"key": key, "operator": "Exists", "effect": "NoSchedule"})));
    }
    if too_wide().any(|(_, one)| one.key.is_empty() && one.effect.is_empty()) {
        added.push(json!({"operator": "Exists", "effect": "NoExecute"}));
    }
    operations.extend(added.iter().map(|value| json!({"op": "add", "path": format!("{LIST}/-"), "value": value})));
    operations.into()
}

/// As the API server writes it, without empty fields.
fn to_json(toleration: &Toleration) -> Value {
    let Toleration { key, operator, value, effect, .. } = toleration;
    let fields = [("key", key), ("operator", operator), ("value", value), ("effect", effect)];
    fields.into_iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name, text.as_str())).collect()
}
