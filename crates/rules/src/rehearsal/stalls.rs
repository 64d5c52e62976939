//! The pods that hold a drain, with the cause and the fix.

use std::collections::BTreeMap;

use nodewise_autoscalers::budgets::{OVERLAP_ADVICE, loosen, storage_engine_advice};
use nodewise_drain::{Obstacle, Shortfall, Stall};
use nodewise_findings::{
    MAX_LISTED,
    fix::{self, Risk, advice, read_only_command},
};
use nodewise_model::{BudgetStatus, Kind, Pod, PodDisruptionBudget, RefusedBy, owner, units};
use nodewise_placement::{
    admission::Answer,
    budgets::{has_no_limit, sync_failure},
};
use nodewise_proto::v1::{DrainStall, FixStep, StuckPod, Subject};

use super::{Rehearsed, workloads};
use crate::scale_down::data_at_risk;

type Explanation = (Subject, String, Vec<FixStep>);

pub(super) fn stuck_pods(rehearsed: &Rehearsed) -> Vec<StuckPod> {
    let (runs, mut all) = (rehearsed.forecast.runs, BTreeMap::new());
    for (stall, _) in rehearsed.forecast.stalls.iter(runs) {
        for ((pod, node), in_every_run) in stall.pods.iter(runs) {
            let (namespace, name) = (&pod.metadata.namespace, &pod.metadata.name);
            let stuck = all.entry((namespace, name)).or_insert_with(|| StuckPod {
                namespace: namespace.clone(),
                name: name.clone(),
                reason: stall.obstacle.reason().into(),
                node: rehearsed.nodes[*node].name().into(),
                certain: false,
            });
            if in_every_run && rehearsed.evidence.settles(&stall.obstacle) {
                (stuck.certain, stuck.reason) = (true, stall.obstacle.reason().into());
            }
        }
    }
    all.into_values().collect()
}

pub(super) fn all(rehearsed: &Rehearsed) -> Vec<DrainStall> {
    let stalls = rehearsed.forecast.stalls.iter(rehearsed.forecast.runs);
    let mut all: Vec<_> = stalls.map(|(stall, in_every_run)| describe(rehearsed, stall, in_every_run)).collect();
    all.sort_by_key(|stall| !stall.certain);
    all
}

fn describe<'a>(rehearsed: &Rehearsed<'_, 'a>, stall: &Stall<'a>, in_every_run: bool) -> DrainStall {
    let held: Vec<(&Pod, usize)> = stall.pods.iter(rehearsed.forecast.runs).map(|(held, _)| *held).collect();
    let pods: Vec<&Pod> = held.iter().map(|(pod, _)| *pod).collect();
    let (pod, node) = (pods[0], Subject::node(rehearsed.nodes[held[0].1].name()));
    let of_budget = |budget: &PodDisruptionBudget| owner::subject(Kind::PodDisruptionBudget, &budget.metadata);
    let describe_pod = read_only_command(&fix::kubectl("describe", &owner::subject(Kind::Pod, &pod.metadata)));
    let (subject, message, steps): Explanation = match &stall.obstacle {
        Obstacle::Budget(budget, status, shortfall) => {
            let (message, steps) = explain_budget(rehearsed, budget, status, *shortfall, &pods);
            (of_budget(budget), message, storage_engine_advice(budget).map_or(steps, |text| vec![advice(text)]))
        }
        Obstacle::SeveralBudgets(budgets) => {
            let names = units::list(budgets.iter().map(|budget| &budget.metadata.name), 3);
            let message =
                format!("Several budgets select the pod, so the Eviction API refuses whatever they allow: {names}.");
            (of_budget(budgets[0]), message, vec![advice(OVERLAP_ADVICE)])
        }
        Obstacle::StaleBudget(budget) => (
            of_budget(budget),
            "The budget has changed, and evictions are refused until the disruption controller has seen that.".into(),
            vec![advice("Ask again in a moment. If this stays, see whether kube-controller-manager is running.")],
        ),
        Obstacle::Admission(by, answer) => explain_admission(*by, *answer, &node),
        Obstacle::Finalizer(name) => (
            owner::workload_of(&rehearsed.world.cluster, pod),
            format!("The pod is evicted, but stays until something removes its finalizer {name}."),
            vec![advice(
                "Make sure that the finalizer's controller runs, and on a node that stays. Removing a finalizer by hand skips that controller's clean-up.",
            )],
        ),
        Obstacle::NodeDown => (
            node,
            "The node's kubelet is silent, so nothing confirms that its pods have stopped.".into(),
            vec![advice(
                "Bring the kubelet back. Or make sure that the machine is off, and only then give the node the taint node.kubernetes.io/out-of-service:NoExecute.",
            )],
        ),
        Obstacle::DeletionOverdue => (
            node,
            "The pod is long past its grace period, and the kubelet has not managed to stop it.".into(),
            vec![advice("Read the kubelet's log, and the pod's Events:"), describe_pod],
        ),
    };
    DrainStall {
        reason: stall.obstacle.reason().into(),
        subject: Some(subject),
        message,
        pods: pods.iter().take(MAX_LISTED).map(|pod| pod.metadata.qualified_name()).collect(),
        pod_count: pods.len() as u32,
        certain: in_every_run && rehearsed.evidence.settles(&stall.obstacle),
        fix_steps: fix::with_notes(&rehearsed.world.cluster, steps),
    }
}

fn explain_budget<'a>(
    rehearsed: &Rehearsed<'_, 'a>,
    budget: &PodDisruptionBudget,
    status: &BudgetStatus,
    shortfall: Shortfall,
    pods: &[&'a Pod],
) -> (String, Vec<FixStep>) {
    let world = rehearsed.world;
    let needs = format!(
        "The budget needs {} and has {}",
        units::count(status.desired_healthy.max(0) as usize, "healthy pod"),
        status.current_healthy
    );
    let named = |pod: &Pod| match rehearsed.forecast.is_deleted(pod) {
        true => format!("the replacement of {}", pod.metadata.name),
        false => pod.metadata.name.clone(),
    };
    match shortfall {
        Shortfall::Uncomputable if has_no_limit(budget) => (
            "The budget has neither minAvailable nor maxUnavailable, so it allows no eviction.".into(),
            vec![advice("Give it one, such as maxUnavailable: 1.")],
        ),
        Shortfall::Uncomputable => {
            let why =
                sync_failure(status).map_or("its pods have no controller with a scale", |failure| &failure.message);
            let fix =
                "maxUnavailable and percentages need a controller with a scale. Use minAvailable with a whole number.";
            (format!("The budget cannot be computed, so it allows no eviction: {why}."), vec![advice(fix)])
        }
        Shortfall::NeedsEveryPod => {
            let steps = workloads::move_by_rollout(rehearsed, pods).unwrap_or_else(|| {
                let budget = PodDisruptionBudget { status: status.clone(), ..budget.clone() };
                let (_, steps, effect) = loosen(&budget, pods).into_parts("");
                let nodes = pods.iter().filter_map(|pod| world.cluster.nodes.named(&pod.node_name));
                let data: Vec<_> = nodes.flat_map(|node| data_at_risk::on_node(&effect, world, node)).collect();
                Risk::of(&data).guard(&steps)
            });
            (format!("{needs}, so it allows no eviction even when every pod is healthy."), steps)
        }
        Shortfall::Unplaced(pod) if pod.node_name.is_empty() => {
            let command = format!("nodewise pending {}", fix::quote(&pod.metadata.qualified_name()));
            let steps = vec![advice("Give that pod a node. This says why it has none:"), read_only_command(&command)];
            (format!("{needs}, because {} has no node.", pod.metadata.name), steps)
        }
        Shortfall::Unplaced(pod) => {
            let fix = format!(
                "Make room for the replacement: see {} under the replacements that find no node.",
                owner::workload_of(&world.cluster, pod)
            );
            (format!("{needs}, and stays spent because {} finds no node.", named(pod)), vec![advice(&fix)])
        }
        Shortfall::NotReplaced(pod) => (
            format!("{needs}, and stays spent because nothing replaces {}.", pod.metadata.name),
            vec![advice("Start that pod again on another node while the drain waits, or lower the budget.")],
        ),
        Shortfall::Unready(pod) => {
            let is_held_itself = pods.iter().any(|pod| !pod.is_ready());
            let policy = " With unhealthyPodEvictionPolicy: AlwaysAllow, the budget lets unready pods go.";
            let fix = format!("Get that pod ready first.{}", if is_held_itself { policy } else { "" });
            let describe = fix::kubectl("describe", &owner::subject(Kind::Pod, &pod.metadata));
            (format!("{needs}, because {} is not ready.", named(pod)), vec![advice(&fix), read_only_command(&describe)])
        }
        Shortfall::MissingPods => (
            format!("{needs}, because fewer pods exist than the {} that it expects.", status.expected_pods),
            vec![advice("Find out from the workload's Events why its other pods are not created.")],
        ),
    }
}

fn explain_admission(by: RefusedBy, answer: Answer, node: &Subject) -> Explanation {
    let kind = match by {
        RefusedBy::Webhook(_) => "Webhook",
        RefusedBy::Policy(_) => Kind::ValidatingAdmissionPolicy.name(),
    };
    let ask =
        format!("kubectl drain {} {} --dry-run=server --timeout=10s", fix::quote(&node.name), super::commands::FLAGS);
    let (message, steps) = match answer {
        Answer::Unserved => (
            "It sees evictions and fails closed, and no ready pod serves it, or none does once the drain has evicted them.".into(),
            vec![advice("Have a ready pod serve it from a node that stays, or remove the webhook if its program is gone.")],
        ),
        Answer::AlwaysRefuses => ("It refuses every eviction of these pods.".into(), vec![advice("Ask the policy's owner to exempt them for the drain.")]),
        Answer::Refused(event) => (format!("It has refused this eviction before: {}", event.message), Vec::new()),
        Answer::MayRefuse | Answer::NoSignOfRefusal => ("It sees these evictions, and its answer cannot be read from the API.".into(), Vec::new()),
    };
    let ask = vec![
        advice("Find out from its owner what it waits for. This asks it without evicting anything:"),
        read_only_command(&ask),
    ];
    (Subject::new(kind, "", by.name()), message, if steps.is_empty() { ask } else { steps })
}
