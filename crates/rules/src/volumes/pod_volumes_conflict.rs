use nodewise_autoscalers::NodeGroup;
use nodewise_findings::Outcome;
use nodewise_model::{Kind, Meta, Pod, PodSpec, owner};
use nodewise_placement::claim_templates;
use nodewise_proto::{Severity, v1::Subject};

use super::{
    conflict::{self, Conflict},
    node_index::NodeIndex,
    text,
};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "pod-volumes-conflict",
    severity: Severity::Warning,
    summary: "A pod's volumes, or its volumes and its own selectors, allow no common node.",
    explanation: "Immediate binding picks each volume's zone without looking at the pod, so two claims can land in \
        different zones, or away from the pool that the pod selects. Editing a selector later has the same result. \
        Each demand alone can be met, which hides the cause. Templates are checked too, so a paused workload is \
        named before it has a pod. It is critical while a pod waits.",
    fix: "Widen the selector, or move a volume by snapshot. Use WaitForFirstConsumer classes, which follow the pod.",
    needs: &[Kind::Node, Kind::PersistentVolume, Kind::PersistentVolumeClaim],
    reads: &[
        Kind::Pod,
        Kind::CSINode,
        Kind::StorageClass,
        Kind::Deployment,
        Kind::ReplicaSet,
        Kind::StatefulSet,
        Kind::Job,
        Kind::CronJob,
    ],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    if !world.require_all(Kind::Node, outcome) {
        return;
    }
    let (index, cluster) = (NodeIndex::of(world), &world.cluster);
    for pod in cluster.pods.iter().filter(|pod| !pod.is_finished() && !pod.is_terminating()) {
        if let Some(conflict) = conflict::of(&index, pod) {
            report(&index, owner::workload_of(cluster, pod), &pod.spec, &conflict, pod.node_name.is_empty(), outcome);
        }
    }
    for kind in [Kind::Deployment, Kind::StatefulSet, Kind::CronJob] {
        for workload in cluster.workloads(kind).into_iter().flat_map(|all| all.iter()) {
            let spec = &workload.template().spec;
            let next_pod = || {
                let metadata = Meta { namespace: workload.metadata.namespace.clone(), ..Meta::default() };
                Pod { metadata, spec: spec.clone(), ..Pod::default() }
            };
            if let Some(conflict) = has_claims(spec).then(|| conflict::of(&index, &next_pod())).flatten() {
                report(&index, owner::subject(kind, &workload.metadata), spec, &conflict, false, outcome);
            }
        }
    }
    // A StatefulSet that has its first pod was judged by that.
    let first_pods = cluster.stateful_sets.iter().filter(|set| !set.spec.volume_claim_templates.is_empty());
    let first_pods: Vec<Pod> = (first_pods.map(claim_templates::first_pod))
        .filter(|pod| cluster.pods.get(&pod.metadata.namespace, &pod.metadata.name).is_none())
        .collect();
    let new_claims = first_pods.iter().flat_map(|pod| claim_templates::to_be_made(cluster, pod, false));
    let with_claims = claim_templates::with_claims(cluster, new_claims);
    for pod in &first_pods {
        if let Some(conflict) = conflict::with_claims_of(&with_claims, &index, pod) {
            report(&index, owner::workload_of(cluster, pod), &pod.spec, &conflict, false, outcome);
        }
    }
}

fn has_claims(spec: &PodSpec) -> bool {
    spec.volumes.iter().any(|volume| volume.persistent_volume_claim.is_some())
}

fn report(
    index: &NodeIndex,
    workload: Subject,
    spec: &PodSpec,
    conflict: &Conflict,
    is_waiting: bool,
    outcome: &mut Outcome,
) {
    let zones = text::zone_names(&conflict.zones);
    let (message, advice) = match conflict.is_with_selector() {
        true => (
            "A pod's volumes are on no node that its selector or node affinity allows.",
            "Let the pod run where its volumes are, add a node there that it selects, or move the volumes by snapshot.",
        ),
        false => (
            "A pod's volumes are in different places, so no node can use them all.",
            "Snapshot one volume and restore it beside the other.",
        ),
    };
    let mut found = outcome.found(workload.to_string(), workload, message);
    for fact in conflict.describe(index, spec) {
        found.evidence(fact);
    }
    for zone in conflict.zones.iter().filter(|zone| !zone.is_empty()) {
        found.zone(zone);
    }
    let is_idle_there = |group: &&NodeGroup| {
        conflict.is_with_selector() && group.nodes.is_empty() && !group.zones.is_disjoint(&conflict.zones)
    };
    if let Some(group) = index.world.node_groups().all().iter().find(is_idle_there) {
        found.evidence(format!("group {} is at size zero in {zones}, and helps if the pod selects it", group.name));
    } else if is_waiting {
        found.severity(Severity::Critical);
    }
    found.fix(advice).fix("Make new claims with a WaitForFirstConsumer class, so that each volume follows its pod.");
}
