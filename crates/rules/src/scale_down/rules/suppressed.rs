use nodewise_autoscalers::{
    Effect, Exclusion, NodeBlocker, Reason, Remedy, RemovedNodes, Scaler,
    cluster_autoscaler::{
        Install, eligibility,
        timers::{self, ENDLESS},
        utilization,
    },
    karpenter::{node_pools, nodes},
};
use nodewise_findings::{Found, Outcome, fix};
use nodewise_model::{Kind, SignedDuration, parse_go_duration};
use nodewise_proto::{
    Severity,
    v1::{Finding, Subject},
};
use serde_json::json;

use super::{cool_down, severity};
use crate::{
    Check, Rule, World,
    scale_down::data_at_risk::{self, Risks},
};

/// Karpenter itself gives a node this long to register.
const TIME_TO_INITIALIZE: SignedDuration = SignedDuration::from_mins(15);

/// What stops a NodePool until someone changes a setting.
const LASTING: [Reason; 3] = [Reason::ScaleDownDisabled, Reason::ConsolidationDisabled, Reason::DisruptionBudgetZero];

pub static RULE: Rule = Rule {
    id: "scale-down-suppressed",
    severity: Severity::Warning,
    summary: "A setting, a cool-down that never ends, or an uninitialized Karpenter node stops scale-down.",
    explanation: "Some things stop scale-down whatever runs on the nodes. In Cluster Autoscaler: scale-down turned off, \
        a threshold or parallelism of zero, a wait of 12 hours or more, resource minimums that no node can go under, no \
        replicas, no node group, too many unready nodes, and scale-ups or failed deletions that come so often that the delay after \
        them never runs out. In Karpenter: no replicas, consolidateAfter: Never, a disruption budget that is always zero, and a node \
        that is still not initialized after 15 minutes.\n\
        It is info on a cluster with one node, or where nothing shows that an autoscaler removes nodes.",
    fix: "Change the setting that is named. For a cool-down, shorten the delay or keep it to the group that grew.",
    needs: &[Kind::Node],
    reads: &[Kind::Event, Kind::ConfigMap, Kind::Deployment, Kind::ClusterAutoscaler, Kind::NodePool, Kind::NodeClaim],
    check: Check::Cluster(|world, outcome| {
        check(world, outcome);
        severity::lower_for_cluster(world, outcome);
    }),
};

/// Whether a finding is about Cluster Autoscaler as a whole, and so concerns every node although it names none.
pub fn stops_all_scale_down(finding: &Finding) -> bool {
    finding.rule == RULE.id && finding.nodes.is_empty()
}

fn check(world: &World, outcome: &mut Outcome) {
    if world.karpenter().is_found() {
        check_karpenter(world, outcome);
    }
    if world.node_groups().all().iter().any(|group| group.scaler.is_cluster_autoscaler()) {
        for blocker in
            [eligibility::halted(world.cluster_autoscaler()), eligibility::switched_off(world.cluster_autoscaler())]
                .into_iter()
                .flatten()
        {
            report(
                world,
                blocker.reason.name().into(),
                world.cluster_autoscaler().install.subject(),
                "",
                blocker,
                outcome,
            );
        }
        if world.cluster_autoscaler().settings.enabled {
            check_settings(world, outcome);
            cool_down::check(world, outcome);
        }
    } else {
        check_discovery(world, outcome);
    }
}

/// For an autoscaler that has no group. GKE and AKS run one with no group when autoscaling is off.
fn check_discovery(world: &World, outcome: &mut Outcome) {
    let autoscaler = world.cluster_autoscaler();
    let passed_over =
        world.node_groups().all().iter().filter(|group| group.exclusion == Some(Exclusion::NotDiscovered));
    let passed_over: Vec<_> = passed_over.map(|group| format!("{} does not match that", group.id)).collect();
    let advice = match autoscaler.install {
        Install::Workload { scaled_to_zero: true, .. }
        | Install::Gke
        | Install::Aks
        | Install::Elsewhere
        | Install::NotFound => return,
        _ if !autoscaler.has_no_group && passed_over.is_empty() => return,
        Install::OpenShift(_) => "Create a MachineAutoscaler for each MachineSet that should scale.",
        _ if autoscaler.settings.cloud_provider == "clusterapi" => {
            "Give each group that should scale the annotations cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size \
            and -max-size, and see that --node-group-auto-discovery matches it."
        }
        _ if autoscaler.settings.discovery.is_empty() => "Name the groups with --nodes or --node-group-auto-discovery.",
        _ => {
            "Give each group that should scale every tag that --node-group-auto-discovery asks for, or correct the flag."
        }
    };
    let message = "Cluster Autoscaler has discovered no node group, so it adds and removes no node.";
    let mut found = outcome.found("no groups", autoscaler.install.subject(), message);
    if autoscaler.has_no_group {
        found.evidence("its status lists no group");
    }
    if !autoscaler.settings.discovery.is_empty() {
        found.evidence(autoscaler.settings.cite("node-group-auto-discovery"));
    }
    passed_over.into_iter().for_each(|fact| _ = found.evidence(fact));
    found.fix(advice);
    if world.karpenter().is_found() {
        found.severity(Severity::Info).fix("If Karpenter has taken over from it, remove it instead.");
    }
}

fn check_settings(world: &World, outcome: &mut Outcome) {
    let (install, settings) = (world.cluster_autoscaler().install, world.cluster_autoscaler().settings);
    // A threshold of zero is how newer releases are told to remove only empty nodes.
    let admits_empty = settings.threshold == 0.0 && utilization::admits_equal(settings) && settings.ignore_daemon_sets;
    let stopping = [
        ("scale-down-utilization-threshold", settings.threshold <= 0.0 && !admits_empty, "0.5"),
        ("max-scale-down-parallelism", settings.max_parallelism < 1, "10"),
        ("max-drain-parallelism", settings.max_drain_parallelism < 1, "1"),
    ];
    let stopping = stopping.into_iter().filter(|(_, stops, _)| *stops).map(|(flag, _, default)| (flag, default));
    for (flag, default) in stopping.chain(timers::endless(settings)) {
        let mut found =
            outcome.found(flag, install.subject(), format!("--{flag} is set so that it all but stops scale-down."));
        found.evidence(settings.cite(flag));
        let change = timers::back_to_default(world.cluster_autoscaler(), flag, default);
        data_at_risk::add_fix(&mut found, change, &mut Risks::new(world));
    }
    if let Install::Workload { subject, scaled_to_zero: true, .. } = install {
        outcome
            .found(
                "no replicas",
                subject.clone(),
                "Cluster Autoscaler is scaled to zero, so no node is added or removed.",
            )
            .evidence("spec.replicas is 0")
            .at_risk(Risks::new(world).of(&Effect::FreesIdleNodes).0.iter().cloned())
            .fix("Start it again:")
            .patch(fix::patch(subject.clone(), "merge", &json!({"spec": {"replicas": 1}})));
    }
    let (limits, none) = (world.cluster_autoscaler().limits, RemovedNodes::default());
    let limited: Option<Vec<_>> =
        world.cluster.nodes.iter().map(|node| limits.blocker(settings, node, &none)).collect();
    if let Some(blocker) = limited.and_then(|all| all.into_iter().next()) {
        report(world, "resource minimum".into(), install.subject(), "", blocker, outcome);
    }
}

fn check_karpenter(world: &World, outcome: &mut Outcome) {
    let cluster = &world.cluster;
    for group in world.node_groups().all().iter().filter(|group| group.scaler == Scaler::Karpenter) {
        let subject = Subject::new("NodePool", "", &group.name);
        // A fixed size and WhenEmpty are ways to run a pool, not ways to stop it.
        let pool = cluster
            .node_pools
            .named(&group.name)
            .filter(|pool| pool.spec.replicas.is_none() && !group.nodes.is_empty());
        let blockers = pool
            .into_iter()
            .flat_map(|pool| [true, false].map(|is_empty| node_pools::blockers(world.karpenter(), pool, is_empty)));
        for blocker in blockers.flatten().filter(|blocker| LASTING.contains(&blocker.reason)) {
            // A controller that is scaled to zero is one cause for all the pools.
            let subject = match (&blocker.reason, &blocker.remedy) {
                (Reason::ScaleDownDisabled, Some(Remedy::Advice(Some(controller), _))) => controller.clone(),
                _ => subject.clone(),
            };
            let mut found =
                report(world, format!("{subject} {}", blocker.reason.name()), subject.clone(), "", blocker, outcome);
            for node in &group.nodes {
                found.node(node);
            }
        }
        let wait = pool.map(|pool| &pool.spec.disruption.consolidate_after);
        if let Some(wait) = wait.filter(|wait| parse_go_duration(wait).is_ok_and(|wait| wait >= ENDLESS)) {
            let body = json!({"spec": {"disruption": {"consolidateAfter": "10m"}}});
            let message = "consolidateAfter is so long that it all but stops consolidation.";
            let mut found = outcome.found(format!("{subject} consolidateAfter"), subject.clone(), message);
            found.evidence(format!("{subject} has consolidateAfter: {wait}, counted from a node's last pod change"));
            found.fix("Unless that is meant, shorten it:").patch(fix::patch(subject.clone(), "merge", &body));
            found.at_risk(Risks::new(world).of(&Effect::FreesGroup(group.name.clone())).0.iter().cloned());
            for node in &group.nodes {
                found.node(node);
            }
        }
        for node in group.nodes.iter().filter_map(|name| cluster.nodes.named(name)) {
            let is_late = |created: &_| world.now.duration_since(*created) > TIME_TO_INITIALIZE;
            let Some(created) = node.metadata.creation_timestamp.filter(is_late) else { continue };
            if let Some(mut blocker) = nodes::uninitialized(node, nodes::claim_of(cluster, node)) {
                blocker.message = format!("{}, created at {created:.0}: {}", node.name(), blocker.message);
                report(world, format!("{subject} uninitialized"), subject.clone(), node.name(), blocker, outcome)
                    .node(node.name());
            }
        }
    }
}

/// `node` is the one that the blocker is about, or is empty.
fn report<'a>(
    world: &World,
    cause: String,
    subject: Subject,
    node: &str,
    blocker: NodeBlocker,
    outcome: &'a mut Outcome,
) -> Found<'a> {
    let message = match blocker.reason {
        Reason::ClusterUnhealthy => "Cluster Autoscaler finds the cluster unhealthy, and has stopped.",
        Reason::ScaleDownDisabled => "Scale-down is turned off.",
        Reason::MinimalResourceLimitExceeded => "No node can go without taking the cluster under a resource minimum.",
        Reason::NotInitialized => "Karpenter never removes a node that it does not count as initialized.",
        _ => "The NodePool's settings stop consolidation.",
    };
    let mut found = outcome.found(cause, subject, message);
    found.evidence(blocker.message);
    if let Some((_, steps, effect)) = blocker.remedy.map(|remedy| remedy.into_parts(node)) {
        found.steps(steps).at_risk(Risks::new(world).of(&effect).0.iter().cloned());
    }
    found
}
