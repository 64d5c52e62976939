use nodewise_autoscalers::{
    Assessor, MissingEvidence, Reason, Scaler,
    cluster_autoscaler::utilization::Utilization,
    find_workload,
    karpenter::{Disruption, Hold, Method, Simulator},
};
use nodewise_findings::{Gap, Outcome};
use nodewise_model::{Kind, Node, owner, units::percent};
use nodewise_proto::{Severity, v1::Subject};

use crate::{
    Check, Rule, World,
    scale_down::{data_at_risk, karpenter::UnconsolidatableEvents},
};

/// A node is lightly used if less than this much of its fullest resource is requested.
const LIGHT_USE: f64 = 0.5;

pub static RULE: Rule = Rule {
    id: "node-unconsolidatable",
    severity: Severity::Warning,
    summary: "Karpenter keeps a lightly used node for a reason in its simulation or its prices.",
    explanation: "Karpenter removes a node only if its pods fit on the other nodes, or on one new node that costs less. It \
        treats a preferred affinity or a ScheduleAnyway spread as a requirement whenever a new node could meet it, and by \
        default replaces no spot node with another. The rule reports nodes that have less than half of their CPU and \
        memory requested and no other blocker, and quotes Karpenter's Unconsolidatable Event where there is one. Without \
        --instance-types, that Event is often the only evidence.\n\
        It is a warning where a preference of a workload outside kube-system holds the node, unless it only keeps up to \
        three replicas apart, or where no NodePool is Ready. \
        Otherwise it is info, since a small cluster's last nodes are often as cheap as they can be.",
    fix: "Drop the preference or have Karpenter ignore it, lower requests, or let the NodePool launch smaller types.",
    needs: &[Kind::Node, Kind::Pod],
    reads: &[
        Kind::NodePool,
        Kind::NodeClaim,
        Kind::Event,
        Kind::PodDisruptionBudget,
        Kind::Deployment,
        Kind::ReplicaSet,
        Kind::DaemonSet,
        Kind::PersistentVolume,
        Kind::PersistentVolumeClaim,
        Kind::StorageClass,
        Kind::CSINode,
    ],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    if !world.karpenter().is_found() || !world.require_all(Kind::Pod, outcome) {
        return;
    }
    let (autoscalers, events) = (world.autoscalers(), UnconsolidatableEvents::of(world));
    let (mut assessor, mut simulator) = (Assessor::new(autoscalers), Simulator::new(world.karpenter()));
    for node in world.cluster.nodes.iter().filter(|node| autoscalers.groups.scaler_of(node.name()) == Scaler::Karpenter)
    {
        let used = Utilization::of(world.cluster_autoscaler(), node).ratio();
        let Some(assessment) = (used < LIGHT_USE).then(|| assessor.assess(node)).filter(|one| one.is_clear()) else {
            continue;
        };
        let Disruption { method, hold, unknown, .. } = simulator.judge(node);
        let mut missing = autoscalers.missing_evidence(node, &assessment);
        missing.extend(unknown.map(MissingEvidence::Karpenter));
        let event = events.message(node.name());
        match missing.first().map(|missing| missing.to_caveat(&world.cluster)) {
            _ if !matches!(method, Method::Consolidation | Method::Drift) => {}
            Some(caveat) if event.is_none() => {
                outcome.not_checked(Gap::NoVerdict { cause: caveat.cause, reason: caveat.message })
            }
            None if hold.is_none() => {}
            _ => report(world, node, used, hold, event, outcome),
        }
    }
}

/// With no `hold`, the Event is all that is known.
fn report(world: &World, node: &Node, used: f64, hold: Option<Hold>, event: Option<&str>, outcome: &mut Outcome) {
    let (name, reason) = (node.name(), hold.as_ref().map(|hold| hold.blocker.reason));
    let workload = hold.as_ref().and_then(|hold| hold.pod).map(|pod| owner::workload_of(&world.cluster, pod));
    let pool = Subject::new(Kind::NodePool.name(), "", world.node_groups().group_name(name));
    let (subject, why) = match (reason, workload) {
        (Some(Reason::PreferenceTreatedAsRequirement), Some(workload)) => {
            (workload, "it treats these pods' preference as a requirement")
        }
        (Some(Reason::NoPlaceToMovePods), Some(workload)) => (workload, "it finds no other place for these pods"),
        (Some(Reason::NoNodePoolReady), _) => (pool, "no NodePool can launch a node"),
        (Some(Reason::SpotToSpotDisabled), _) => (pool, "it does not replace a spot node with another"),
        (Some(Reason::SeveralNewNodesNeeded), _) => (pool, "their pods would need several new nodes"),
        (Some(Reason::TooFewCheaperTypes), _) => (pool, "too few instance types are cheaper"),
        (Some(_), _) => (pool, "nothing cheaper would hold their pods"),
        (None, _) => (pool, "of what its Events report"),
    };
    let replicas = find_workload(&world.cluster, &subject).and_then(|workload| workload.spec.replicas);
    let prefers_nodes = hold
        .as_ref()
        .and_then(|hold| hold.pod)
        .is_some_and(|pod| !pod.spec.affinity.node_affinity.preferred.is_empty());
    let is_meant =
        !prefers_nodes && replicas.is_some_and(|replicas| replicas as usize <= super::placement_blocks::MEANT_NODES);
    let is_warning = reason == Some(Reason::NoNodePoolReady)
        || (reason == Some(Reason::PreferenceTreatedAsRequirement) && subject.namespace != "kube-system" && !is_meant);
    // Nodes that a setting would free have a fix of their own.
    let setting = hold.as_ref().and_then(Hold::switch).map(|switch| switch.flag(true)).unwrap_or_default();
    let cause = format!("{subject} {} {setting}", reason.map_or("Event", Reason::name));
    let mut found = outcome.found(cause, subject, format!("Karpenter keeps lightly used nodes, because {why}."));
    found.severity(if is_warning { Severity::Warning } else { Severity::Info }).node(name);
    let explained = hold.as_ref().map(|hold| format!(" {}", hold.blocker.message)).unwrap_or_default();
    found.evidence(format!("{name} is at {} utilization.{explained}", percent(used)));
    if let Some(event) = event {
        found.evidence(format!("Karpenter says of {name}: {event}"));
    }
    match hold.and_then(|hold| hold.blocker.remedy) {
        Some(remedy) => {
            let (_, steps, effect) = remedy.into_parts(name);
            found.steps(steps).at_risk(data_at_risk::on_node(&effect, world, node));
        }
        None => {
            found.fix("With the cloud's instance types (--instance-types), `nodewise scale-down` says which pod needs a new node, and why.");
        }
    }
}
