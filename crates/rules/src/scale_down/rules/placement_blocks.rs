use std::collections::{BTreeMap, BTreeSet, HashMap};

use nodewise_autoscalers::{Assessor, BlockerBasis, MissingEvidence, cluster_autoscaler::DrainedNode, missing_kind};
use nodewise_findings::Outcome;
use nodewise_model::{Kind, Node, Pod, PodSpec, SpreadConstraint, owner, units};
use nodewise_placement::Reason;
use nodewise_proto::{Severity, v1::Subject};

use super::{
    candidates::{DRAIN_INPUTS, utilization_of_candidate},
    severity,
};
use crate::{Check, Rule, World};

/// Keeping up to this many replicas apart is what such constraints are for.
pub(super) const MEANT_NODES: usize = 3;

pub static RULE: Rule = Rule {
    id: "placement-blocks-scale-down",
    severity: Severity::Warning,
    summary: "Pods cannot move because of a hard spread, an anti-affinity, a selector or a host port.",
    explanation: "Cluster Autoscaler removes a node only if each of its pods fits on another, and never adds a node to \
        make that so. The rule fires for idle nodes with a pod that another node has room for, and that a required \
        constraint keeps off it. Most releases count the drained node as an empty topology domain, so a hard spread over \
        hostnames with a replica on every node holds them all. A selector counts only if it matches no other node.\n\
        It is info for a workload that holds three nodes or fewer, on a cluster with one node, and where nothing shows \
        that an autoscaler removes nodes.",
    fix: "Make the constraint a preference, or run fewer replicas.",
    needs: &[Kind::Node, Kind::Pod],
    reads: DRAIN_INPUTS,
    check: Check::Cluster(|world, outcome| {
        check(world, outcome);
        severity::lower_for_cluster(world, outcome);
    }),
};

fn check(world: &World, outcome: &mut Outcome) {
    let idle = idle_nodes(world, outcome);
    // Placing pods needs an index of the whole cluster.
    if idle.is_empty() {
        return;
    }
    let scheduler = world.scheduler();
    let mut simulator = world.removal_simulator(&scheduler);
    let workload_of = |pod: &Pod| owner::workload_of(&world.cluster, pod);
    // Finding the constraints visits every node, so it is done for one replica of each workload.
    let mut constraints: HashMap<Subject, Vec<Reason>> = HashMap::new();
    let mut held: BTreeMap<String, Vec<&Pod>> = BTreeMap::new();
    for (node, movable) in idle {
        let mut stuck = simulator.simulate(node, &movable).stuck;
        stuck.retain(|pod| is_constrained(&pod.spec) && !pod.node_name.is_empty());
        if stuck.iter().any(|pod| !constraints.contains_key(&workload_of(pod))) {
            for explained in simulator.explain(node, &movable) {
                constraints.entry(workload_of(explained.pod)).or_insert(explained.constraints);
            }
        }
        stuck.into_iter().for_each(|pod| held.entry(workload_of(pod).to_string()).or_default().push(pod));
    }
    for mut pods in held.into_values() {
        pods.dedup_by_key(|pod| &pod.node_name);
        let workload = workload_of(pods[0]);
        // A pod that avoids its own kind is avoided by them too, and one constraint is enough to name.
        if let Some(reason) = constraints.get(&workload).and_then(|reasons| reasons.first()) {
            report(world, workload, reason, &pods, outcome);
        }
    }
}

/// The nodes that are under the threshold, and that have a constrained pod, each with the pods that must move.
fn idle_nodes<'a>(world: &'a World, outcome: &mut Outcome) -> Vec<(&'a Node, Vec<&'a Pod>)> {
    let (mut assessor, mut idle) = (Assessor::new(world.autoscalers()), Vec::new());
    for node in world.cluster.nodes.iter() {
        let mut pods = world.cluster.pods_on(node.name());
        if !pods.any(|pod| !pod.is_owned_by_daemon_set() && is_constrained(&pod.spec))
            || utilization_of_candidate(world, node, outcome).is_none_or(|utilization| utilization.is_too_high())
        {
            continue;
        }
        let assessment = assessor.assess(node);
        let missing = world.autoscalers().missing_evidence(node, &assessment);
        let reason = nodewise_autoscalers::Reason::NoPlaceToMovePods;
        // When the API server is lost, findings stay as they last were.
        let is_lacking = |gap: &&MissingEvidence| !matches!(gap, MissingEvidence::CurrentObjects(_));
        match missing.iter().filter(is_lacking).find(|gap| gap.could_lift(reason, BlockerBasis::Placement)) {
            None => idle.push((node, assessment.movable)),
            Some(MissingEvidence::Objects(kind)) => outcome.not_checked(missing_kind(&world.cluster, *kind)),
            Some(_) => {}
        }
    }
    idle
}

fn is_constrained(spec: &PodSpec) -> bool {
    let affinity = &spec.affinity;
    // Most charts select an operating system, which would have nearly every idle node simulated.
    spec.node_selector.iter().any(|(key, value)| !key.ends_with("kubernetes.io/os") || value != "linux")
        || !affinity.pod_affinity.required.is_empty()
        || !affinity.pod_anti_affinity.required.is_empty()
        || affinity.node_affinity.required.is_some()
        || spec.topology_spread_constraints.iter().any(|spread| spread.when_unsatisfiable != "ScheduleAnyway")
        || spec.all_containers().any(|container| !container.ports.is_empty())
}

fn report(world: &World, workload: Subject, reason: &Reason, pods: &[&Pod], outcome: &mut Outcome) {
    let (constraint, advice) = describe(world, reason, &pods[0].spec);
    let message = format!("Its {constraint} keeps idle nodes from scaling down.");
    let mut found = outcome.found(format!("{workload} {constraint}"), workload, message);
    if pods.len() <= MEANT_NODES {
        found.severity(Severity::Info);
    }
    found.evidence(format!("each other node that has room for its pod is ruled out: {reason}"));
    for pod in pods {
        found.node(&pod.node_name).evidence(format!("{} holds {}", pod.metadata.name, pod.node_name));
    }
    found.fix(advice);
}

/// The constraint's name, and what to do about it.
fn describe(world: &World, reason: &Reason, spec: &PodSpec) -> (String, String) {
    const PREFER: &str = "make the term preferredDuringSchedulingIgnoredDuringExecution";
    match reason {
        Reason::Skew(key) => {
            let is_tainted =
                DrainedNode::of(world.cluster_autoscaler().settings.version) == DrainedNode::IsEmptiedAndTainted;
            let ignores_taints = |spread: &&SpreadConstraint| spread.node_taints_policy != "Honor";
            let may_honor = spec
                .topology_spread_constraints
                .iter()
                .filter(ignores_taints)
                .any(|spread| spread.topology_key == *key);
            let honor = match is_tainted && may_honor {
                true => " Or keep it hard and set nodeTaintsPolicy: Honor, so that the drained node does not count.",
                false => "",
            };
            let advice = format!(
                "If replicas may be uneven for a while, set whenUnsatisfiable: ScheduleAnyway on that constraint.{honor}"
            );
            (format!("hard spread over {key}"), advice)
        }
        Reason::AntiAffinity(key) | Reason::OthersAntiAffinity(key) => (
            format!("anti-affinity over {key}"),
            format!("If the pods may share a {key}, {PREFER}. Otherwise run fewer replicas."),
        ),
        Reason::Port(port) => {
            (format!("host port {port}"), "Reach the pods through a Service, or run fewer replicas.".into())
        }
        Reason::PodAffinity => {
            let keys: Vec<_> = spec.affinity.pod_affinity.required.iter().map(|term| &*term.topology_key).collect();
            (format!("pod affinity over {}", keys.join(" and ")), format!("If the pods may be apart, {PREFER}."))
        }
        _ => {
            let terms = spec.affinity.node_affinity.required.iter().flat_map(|all| &all.node_selector_terms);
            let required =
                terms.flat_map(|term| term.match_expressions.iter().chain(&term.match_fields)).map(|one| &one.key);
            let keys: BTreeSet<_> = spec.node_selector.keys().chain(required).collect();
            let advice = "No other node matches it. If the pod can run elsewhere, widen the selector.";
            (format!("node selector on {}", units::list(keys, 4)), advice.into())
        }
    }
}
