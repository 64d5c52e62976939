use std::sync::Arc;

use nodewise_autoscalers::{NodeTemplates, ScaleUpObstacle, ScaleUpOption};
use nodewise_findings::Outcome;
use nodewise_model::{Kind, Pod, owner};
use nodewise_proto::{Severity, v1::Subject};

use crate::{Check, Rule, World, volumes::pending::StuckGroups};

pub static RULE: Rule = Rule {
    id: "node-group-cannot-grow",
    severity: Severity::Warning,
    summary: "Pods wait on a group that is backed off, at its maximum, or whose nodes never register.",
    explanation: "An unschedulable pod gets a node only if some group that would fit it may grow. The rule fires when \
        none may: the group is at its maximum size, one more node would pass a limit of the cluster or the NodePool, the \
        autoscaler has backed off after the cloud's error, too many of the group's nodes are unready, its new machines \
        never become nodes, or it is paused or has no capacity to scale up from zero with. A pod that another group can \
        take, or that the autoscaler ignores, does not count.",
    fix: "Raise the limit that is named, mend what the cloud reports, or give the pods another group that fits.",
    needs: &[Kind::Node, Kind::Pod],
    reads: &[
        Kind::ConfigMap,
        Kind::DaemonSet,
        Kind::ResourceClaim,
        Kind::ResourceSlice,
        Kind::NodePool,
        Kind::NodeClaim,
        Kind::PersistentVolume,
        Kind::PersistentVolumeClaim,
    ],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    let is_waiting = |pod: &&Pod| {
        !pod.is_terminating()
            && pod.condition("PodScheduled").is_some_and(|scheduled| scheduled.reason == "Unschedulable")
    };
    let waiting: Vec<&Pod> = world.cluster.pending_pods().filter(is_waiting).collect();
    let has_autoscaler = world.cluster_autoscaler().install.is_found() || world.karpenter().is_found();
    // Trying new nodes needs an index of the whole cluster.
    if waiting.is_empty()
        || !has_autoscaler
        || !world.require_all(Kind::Pod, outcome)
        || !world.require_all(Kind::Node, outcome)
    {
        return;
    }
    let templates = NodeTemplates::of(world.autoscalers());
    let mut stuck_groups = StuckGroups::new(world, &templates);
    // Replicas are neighbours, and those with one spec wait for the same groups.
    for replicas in waiting.chunk_by(|one, other| {
        Arc::ptr_eq(&one.spec, &other.spec) && one.metadata.owner_references == other.metadata.owner_references
    }) {
        stuck_groups.of(replicas[0]).iter().for_each(|option| report(world, option, replicas[0], outcome));
    }
}

fn report(world: &World, option: &ScaleUpOption, pod: &Pod, outcome: &mut Outcome) {
    let group = option.group;
    let Some((obstacle, advice)) = option.obstacle.as_ref().and_then(|one| Some((one, one.advice(group)?))) else {
        return;
    };
    // Cluster Autoscaler's limits are on the whole cluster, so one of them is one cause for all groups.
    let is_of_cluster = matches!(obstacle, ScaleUpObstacle::LimitReached(_)) && group.scaler.is_cluster_autoscaler();
    let (subject, message) = match is_of_cluster {
        true => (
            world.cluster_autoscaler().install.subject(),
            "Pods wait, and the cluster is at a limit of the autoscaler.".into(),
        ),
        false => (
            group.object.clone().unwrap_or_else(|| Subject::new("NodeGroup", "", &group.name)),
            format!("Pods wait on node group {}, which cannot grow.", group.name),
        ),
    };
    let workload = owner::workload_of(&world.cluster, pod);
    let mut found = outcome.found(format!("{subject} {}", obstacle.name()), subject, message);
    found.evidence(obstacle.to_string());
    if let (ScaleUpObstacle::MaxSizeReached, Some(size)) = (obstacle, group.size) {
        found.evidence(format!("{} has a maximum of {}", group.id, size.max));
    }
    let verb = if option.expects_fit().is_some() { "would" } else { "may" };
    found.evidence(format!("a node {option} {verb} fit the pods of {workload}"));
    found.namespaces([&pod.metadata.namespace]).waiting([workload]).fix(advice);
    if !option.zone.is_empty() {
        found.zone(&option.zone);
    }
}
