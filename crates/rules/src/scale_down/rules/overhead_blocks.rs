use std::cmp::Reverse;

use nodewise_autoscalers::cluster_autoscaler::{eligibility, pods};
use nodewise_findings::Outcome;
use nodewise_model::{Kind, Node, owner, units::percent};
use nodewise_proto::Severity;

use super::{
    candidates::{setting, utilization_of_candidate},
    severity,
};
use crate::{Check, Rule, World, scale_down::data_at_risk};

const LARGEST_NAMED: usize = 5;

pub static RULE: Rule = Rule {
    id: "daemonset-overhead-blocks-scale-down",
    severity: Severity::Warning,
    summary: "DaemonSet and mirror pod requests are what keeps a node over the threshold.",
    explanation: "Cluster Autoscaler looks only at nodes whose requests are under its utilization threshold, and by \
        default it counts DaemonSet and mirror pods, though they need no other node. On a small node they can pass the \
        threshold alone, and then even an empty node stays. The rule fires where a node is over the threshold and would \
        be under it with those pods ignored.\n\
        It is info on a cluster with one node, or where nothing shows that an autoscaler removes nodes.",
    fix: "Set --ignore-daemonsets-utilization (on OpenShift, ignoreDaemonsetsUtilization in the ClusterAutoscaler), \
        lower the largest requests, or use larger nodes.",
    needs: &[Kind::Node, Kind::Pod],
    reads: &[Kind::PersistentVolume, Kind::PersistentVolumeClaim, Kind::ResourceSlice, Kind::ResourceClaim],
    check: Check::NodePods(|world, node, outcome| {
        check(world, node, outcome);
        severity::lower_for_node(world, node, outcome);
    }),
};

fn check(world: &World, node: &Node, outcome: &mut Outcome) {
    let Some(utilization) = utilization_of_candidate(world, node, outcome) else { return };
    let Some((flags, relieved)) = utilization.flags_to_get_under_threshold() else { return };
    let fullest = utilization.fullest();
    let message = "The requests of DaemonSet and mirror pods keep nodes over the scale-down threshold.";
    let mut found = outcome.found(flags.join(" "), world.cluster_autoscaler().install.subject(), message);
    found.evidence(format!(
        "{} is at {} of its {} against a threshold of {}; those pods request {}, and ignoring them gives {}",
        node.name(),
        percent(utilization.ratio().min(1.0)),
        fullest.resource,
        percent(utilization.threshold),
        percent(fullest.overhead_share()),
        percent(relieved),
    ));

    let version = world.cluster_autoscaler().settings.version;
    let overhead =
        pods::seen_on(world.cluster_autoscaler(), node.name()).filter(|pod| pods::is_daemon(pod) || pod.is_mirror());
    let mut requests: Vec<_> = overhead.map(|pod| (pods::request(pod, &fullest.resource, version), pod)).collect();
    requests.sort_by_key(|(request, _)| Reverse(*request));
    for (request, pod) in requests.into_iter().take(LARGEST_NAMED).filter(|(request, _)| *request > 0) {
        let workload = owner::workload_of(&world.cluster, pod);
        found.evidence(format!("{workload} requests {} of {}", fullest.amount(request), fullest.resource));
    }
    for flag in flags {
        found.evidence(setting(world, flag));
    }
    data_at_risk::add_fix_for_node(
        &mut found,
        eligibility::ignore_overhead(world.cluster_autoscaler(), flags),
        world,
        node,
    );
    let trial: Vec<String> = flags.iter().map(|flag| format!("--set {flag}=true")).collect();
    found
        .fix("To see first what that would free:")
        .read_only_command(format!("nodewise scale-down {}", trial.join(" ")));
}
