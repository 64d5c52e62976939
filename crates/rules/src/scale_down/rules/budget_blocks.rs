use std::collections::{BTreeMap, BTreeSet};

use nodewise_autoscalers::{Scaler, budgets, find_workload};
use nodewise_findings::{Found, Outcome, fix};
use nodewise_model::{
    Condition, CountOrPercent, Kind, Phase, Pod, PodDisruptionBudget, SignedDuration, Workload, owner, units,
};
use nodewise_placement::{
    PodSearch,
    budgets::{Budgets, has_no_limit},
};
use nodewise_proto::Severity;
use serde_json::json;

use super::severity;
use crate::{Check, Rule, World, drains::Departure, node_data, scale_down::data_at_risk};

/// How long a pod may be unready before it is taken to be stuck, outside a rollout and in one.
const PATIENCE: SignedDuration = SignedDuration::from_mins(10);
const ROLLOUT_PATIENCE: SignedDuration = SignedDuration::from_hours(1);
const CRASH_LOOP: i32 = 5;

pub static RULE: Rule = Rule {
    id: "pdb-blocks-eviction",
    severity: Severity::Warning,
    summary: "A PodDisruptionBudget cannot allow an eviction.",
    explanation: "No autoscaler, upgrade or `kubectl drain` can empty a node while a budget refuses one of its pods. The \
        rule fires when that will not pass by itself: the budget requires every pod even when all are healthy; two \
        budgets select one pod, which the Eviction API always refuses; the disruption controller cannot compute it; or \
        pods that have been unready for ten minutes use it up and are shielded by it. A budget that a normal rollout \
        has used up is left alone, and one that a storage engine keeps closed on purpose is info.\n\
        It is a warning wherever a node that is cordoned or being removed waits on the budget, and there it also fires \
        for a budget that has stayed used up for ten minutes, as when a replacement has nowhere to go. Otherwise it is \
        info on a cluster with one node, or where nothing shows that an autoscaler removes nodes.",
    fix: "Allow one pod to be unavailable, give each pod a single budget, and set unhealthyPodEvictionPolicy: AlwaysAllow.",
    needs: &[Kind::PodDisruptionBudget, Kind::Pod],
    reads: &[
        Kind::Deployment,
        Kind::ReplicaSet,
        Kind::StatefulSet,
        Kind::PersistentVolume,
        Kind::PersistentVolumeClaim,
    ],
    check: Check::Namespace(|world, namespace, outcome| {
        check(world, namespace, outcome);
        severity::lower_unless_drain_waits(world, outcome);
    }),
};

fn check(world: &World, namespace: &str, outcome: &mut Outcome) {
    let cluster = &world.cluster;
    let all: Vec<&PodDisruptionBudget> = cluster.budgets.in_namespace(namespace).collect();
    // Most namespaces are clear by their budgets alone, and this runs whenever one of their pods changes.
    if all.iter().all(|budget| budget.status.disruptions_allowed > 0) && cannot_overlap(&all) {
        return;
    }
    let mut index = Budgets::new(cluster);
    let mut covered: BTreeMap<&str, (&PodDisruptionBudget, Vec<&Pod>)> = BTreeMap::new();
    let mut overlaps: BTreeMap<Vec<&str>, (Vec<&PodDisruptionBudget>, Vec<&Pod>)> = BTreeMap::new();
    for pod in cluster.pods.in_namespace(namespace).filter(|pod| would_be_evicted(world, pod)) {
        match &index.covering(pod)[..] {
            [] => {}
            [budget] => covered.entry(&budget.metadata.name).or_insert((budget, vec![])).1.push(pod),
            several => {
                let names = several.iter().map(|budget| budget.metadata.name.as_str()).collect();
                overlaps.entry(names).or_insert_with(|| (several.to_vec(), vec![])).1.push(pod);
            }
        }
    }
    for (names, (budgets, pods)) in overlaps {
        let names = names.join(", ");
        let message = format!("Several budgets select the same pods, so the Eviction API refuses them all: {names}.");
        report(budgets[0], &format!("overlap {names}"), &message, &pods, outcome).fix(budgets::OVERLAP_ADVICE);
    }
    for (budget, pods) in covered.into_values().filter(|(budget, _)| budget.status.disruptions_allowed < 1) {
        let budget = PodDisruptionBudget { status: index.status(budget), ..budget.clone() };
        if budget.status.disruptions_allowed < 1 {
            let found_before = outcome.detections.len();
            check_spent(world, &budget, &pods, outcome);
            if outcome.detections.len() == found_before {
                check_holding_drain(world, &budget, &pods, &mut index.pods, outcome);
            }
        }
    }
}

/// Whether there is a label of which each budget requires another value.
fn cannot_overlap(all: &[&PodDisruptionBudget]) -> bool {
    let selectors: Vec<_> = all.iter().filter_map(|budget| budget.spec.selector.as_ref()).collect();
    let [first, _, ..] = selectors[..] else { return true };
    first.match_labels.keys().any(|key| {
        let values: BTreeSet<_> = selectors.iter().filter_map(|selector| selector.match_labels.get(key)).collect();
        values.len() == selectors.len()
    })
}

fn would_be_evicted(world: &World, pod: &Pod) -> bool {
    !(pod.node_name.is_empty() || pod.is_finished() || pod.is_terminating() || pod.is_mirror())
        && (!pod.is_owned_by_daemon_set() || world.node_groups().scaler_of(&pod.node_name) == Scaler::Karpenter)
}

fn check_spent(world: &World, budget: &PodDisruptionBudget, pods: &[&Pod], outcome: &mut Outcome) {
    let status = &budget.status;
    let workload = pods.first().and_then(|pod| find_workload(&world.cluster, &owner::workload_of(&world.cluster, pod)));
    let rollout = workload.and_then(rollout_patience);
    // A rollout that stops a pod before it starts the next makes the budget expect too few for a moment.
    let expected =
        status.expected_pods.max(rollout.and(workload).and_then(|workload| workload.spec.replicas).unwrap_or(0));
    let failure = Condition::find(&status.conditions, "DisruptionAllowed").filter(|found| found.reason == "SyncFailed");
    let needs_scale =
        budget.spec.max_unavailable.is_some() || matches!(budget.spec.min_available, Some(CountOrPercent::Percent(_)));
    let is_old = |created| world.now.duration_since(created) > PATIENCE;
    let is_uncounted =
        |pod: &&Pod| pod.metadata.controller().is_none() || pod.metadata.creation_timestamp.is_some_and(is_old);

    if failure.is_some() || (status.expected_pods == 0 && needs_scale && pods.iter().any(is_uncounted)) {
        let message = "The budget cannot be computed, so it allows no eviction.";
        report(budget, "uncomputable", message, pods, outcome)
            .evidence(failure.map_or("its pods have no controller with a scale", |failure| &failure.message))
            .fix(
                "maxUnavailable and percentages need a controller with a scale. Use minAvailable with a whole number.",
            );
    } else if has_no_limit(budget) || (expected > 0 && (status.desired_healthy >= expected || spares_none(budget))) {
        let message = "The budget allows no eviction even when every pod is healthy.";
        let (_, steps, effect) = budgets::loosen(budget, pods).into_parts("");
        let nodes: BTreeSet<&str> = pods.iter().map(|pod| &*pod.node_name).collect();
        let nodes = nodes.into_iter().filter_map(|name| world.cluster.nodes.named(name));
        let mut found = report(budget, "zero", message, pods, outcome);
        if budgets::storage_engine_advice(budget).is_some() {
            found.severity(Severity::Info);
        }
        found.steps(steps).at_risk(nodes.flat_map(|node| data_at_risk::on_node(&effect, world, node)));
    } else if budget.spec.unhealthy_pod_eviction_policy != "AlwaysAllow" {
        check_unready(world, budget, pods, rollout.unwrap_or(PATIENCE), outcome);
    }
}

/// Whether the spec allows no disruption for any number of pods. The status cannot tell during a rollout's surge.
pub fn spares_none(budget: &PodDisruptionBudget) -> bool {
    let is = |amount: &Option<CountOrPercent>, text| amount.as_ref().is_some_and(|amount| amount.to_string() == text);
    is(&budget.spec.max_unavailable, "0")
        || is(&budget.spec.max_unavailable, "0%")
        || is(&budget.spec.min_available, "100%")
        || has_no_limit(budget)
}

fn check_unready(
    world: &World,
    budget: &PodDisruptionBudget,
    pods: &[&Pod],
    patience: SignedDuration,
    outcome: &mut Outcome,
) {
    let is_stuck = |pod: &&Pod| {
        // A pod in a crash loop may be ready for a moment each time.
        let is_looping = pod.status.container_statuses.iter().any(|status| status.restart_count >= CRASH_LOOP);
        let changed = pod.status.conditions.ready_transition_time.filter(|_| !is_looping);
        let since = changed.or(pod.metadata.creation_timestamp);
        !pod.is_ready() && since.is_some_and(|since| world.now.duration_since(since) > patience)
    };
    let stuck: Vec<&Pod> = pods.iter().copied().filter(is_stuck).collect();
    if stuck.is_empty() {
        return;
    }
    let message = "Pods that stay unready have used up the budget, so it allows no eviction.";
    let mut found = report(budget, "unready", message, pods, outcome);
    found.evidence(format!("unready: {}", units::list(stuck.iter().map(|pod| &pod.metadata.name), 5)));
    found.fix("Repair or remove the unready pods: Cluster Autoscaler waits for that in any case.");
    if let Some(advice) = budgets::storage_engine_advice(budget) {
        found.fix(advice);
    // A pod that has not started can always be evicted.
    } else if stuck.iter().any(|pod| pod.status.phase == Phase::Running) {
        let subject = owner::subject(Kind::PodDisruptionBudget, &budget.metadata);
        let body = json!({"spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"}});
        found.fix("To let drains and Karpenter evict unready pods:").patch(fix::patch(subject, "merge", &body));
        found.at_risk(stuck.iter().flat_map(|pod| node_data::lost_on_restart(world, pod)));
    }
}

/// A budget that is sound, and that a drain has waited on for too long.
fn check_holding_drain(
    world: &World,
    budget: &PodDisruptionBudget,
    pods: &[&Pod],
    search: &mut PodSearch,
    outcome: &mut Outcome,
) {
    let cluster = &world.cluster;
    let is_long_ago = |since: Option<_>| since.is_some_and(|since| world.now.duration_since(since) > PATIENCE);
    let closed = Condition::find(&budget.status.conditions, "DisruptionAllowed").filter(|found| !found.is_true());
    let is_held = |pod: &&&Pod| {
        let departure = cluster.nodes.named(&pod.node_name).and_then(Departure::of);
        pod.is_ready() && departure.is_some_and(|departure| is_long_ago(departure.since()))
    };
    let Some(held) = pods.iter().find(is_held) else { return };
    if !closed.is_some_and(|closed| is_long_ago(closed.last_transition_time)) {
        return;
    }
    let is_awaited = |pod: &&Pod| !pod.is_ready() && !pod.is_finished();
    let awaited: Vec<&Pod> = search.of_budget(budget).into_iter().filter(is_awaited).collect();
    // A slow rollout keeps a budget used up too, but each of its pods is new.
    if !awaited.is_empty() && !awaited.iter().any(|pod| is_long_ago(pod.metadata.creation_timestamp)) {
        return;
    }
    let message = "The budget stays used up, because the pods that it waits for do not become ready.";
    let mut found = report(budget, "holds drain", message, pods, outcome);
    for pod in awaited.iter().take(3) {
        let state = if pod.node_name.is_empty() { "has no node" } else { "is not ready" };
        found.evidence(format!("pod {} {state}", pod.metadata.name));
    }
    found
        .fix("Make room for the missing pods, or repair them. This says what the drain waits for:")
        .read_only_command(format!("nodewise drain {}", fix::quote(&held.node_name)));
}

/// How long a pod may be unready, if its workload is in a rollout.
fn rollout_patience(workload: &Workload) -> Option<SignedDuration> {
    let status = &workload.status;
    // A Deployment has a deadline of its own, and says when it has passed.
    if let Some(progress) = Condition::find(&status.conditions, "Progressing") {
        return (progress.is_true() && progress.reason != "NewReplicaSetAvailable").then_some(SignedDuration::MAX);
    }
    let is_behind = status.updated_replicas < workload.spec.replicas.unwrap_or(1).max(status.replicas);
    (is_behind || status.observed_generation < workload.metadata.generation).then_some(ROLLOUT_PATIENCE)
}

fn report<'a>(
    budget: &PodDisruptionBudget,
    cause: &str,
    message: &str,
    pods: &[&Pod],
    outcome: &'a mut Outcome,
) -> Found<'a> {
    let subject = owner::subject(Kind::PodDisruptionBudget, &budget.metadata);
    // An operator that gives each of its pods a budget has made one decision, not many.
    let maker = budget.metadata.controller().filter(|_| pods.len() == 1);
    let place = maker.map_or_else(|| subject.to_string(), |maker| format!("{} in {}", maker.kind, subject.namespace));
    let mut found = outcome.found(format!("{place} {cause}"), subject, message);
    let limit = match (&budget.spec.max_unavailable, &budget.spec.min_available) {
        (Some(most), _) => format!("maxUnavailable: {most}"),
        (_, Some(least)) => format!("minAvailable: {least}"),
        _ => "neither minAvailable nor maxUnavailable".into(),
    };
    let (healthy, expected) = (budget.status.current_healthy, budget.status.expected_pods);
    let names = units::list(pods.iter().map(|pod| &pod.metadata.name), 3);
    found.evidence(format!(
        "{} has {limit}, with {healthy} of {expected} pods healthy; it covers {names}",
        budget.metadata.name
    ));
    for pod in pods {
        found.node(&pod.node_name);
    }
    found
}
