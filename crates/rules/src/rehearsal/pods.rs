//! The pods that are not replaced, that are preempted, or that come back.

use nodewise_drain::NoReplacement;
use nodewise_findings::fix::{self, advice, read_only_command};
use nodewise_model::{Kind, Pod, owner};
use nodewise_proto::v1::{AffectedPod, FixStep};

use super::Rehearsed;

fn affected(pod: &Pod, node: &str, certain: bool, message: String, fix_steps: Vec<FixStep>) -> AffectedPod {
    let (namespace, name) = (pod.metadata.namespace.clone(), pod.metadata.name.clone());
    AffectedPod { namespace, name, node: node.into(), certain, message, fix_steps }
}

pub(super) fn not_replaced(rehearsed: &Rehearsed) -> Vec<AffectedPod> {
    let described = rehearsed.forecast.not_replaced.iter(rehearsed.forecast.runs).map(|(&(pod, why), in_every_run)| {
        let only = |text| vec![advice(text)];
        let confirm_off = "Once the machine is really off, delete its Node or give it the taint node.kubernetes.io/out-of-service:NoExecute.";
        let (message, steps) = match why {
            NoReplacement::NoController => {
                let save = fix::kubectl("get -o yaml", &owner::subject(Kind::Pod, &pod.metadata));
                ("No controller makes it again.".into(), vec![advice("Save its manifest, if it is still needed:"), read_only_command(&save)])
            }
            NoReplacement::JobFails | NoReplacement::JobIndexFails => {
                let what = if matches!(why, NoReplacement::JobFails) { "its Job fails" } else { "its index of the Job fails" };
                let fix = "Let it finish first. In later Jobs, a podFailurePolicy that ignores the condition DisruptionTarget keeps evictions from counting.";
                (format!("An eviction counts as a failure, and {what}."), only(fix))
            }
            NoReplacement::NeverGoes => (
                "Its controller waits until it has gone, and it stays terminating.".into(),
                only(if rehearsed.is_outage() { confirm_off } else { "Clear what keeps it: see the stalls." }),
            ),
            NoReplacement::WaitsFor(earlier) => (
                format!("Its StatefulSet starts pods in order, and waits for {} to be ready.", earlier.metadata.name),
                only("Get that pod ready before this one is evicted."),
            ),
            NoReplacement::ToleratesLostNode => (
                "It tolerates an unreachable node for ever, so it is never deleted.".into(),
                only("Give that toleration tolerationSeconds, or narrow it to the taints that the pod needs."),
            ),
            NoReplacement::TooManyNodesLost => {
                ("So many nodes are down that the node controller stops deleting pods.".into(), only(confirm_off))
            }
        };
        affected(pod, &pod.node_name, in_every_run && rehearsed.evidence.settles_evictions(), message, steps)
    });
    described.collect()
}

pub(super) fn preempted(rehearsed: &Rehearsed) -> Vec<AffectedPod> {
    let described =
        rehearsed.forecast.preempted.iter(rehearsed.forecast.runs).map(|((victim, pod, preemption), in_every_run)| {
            let despite = if preemption.budget_violations > 0 { ", whatever the budgets say" } else { "" };
            let message = format!("It makes room for the replacement of {}{despite}.", pod.metadata.qualified_name());
            let certain = in_every_run && rehearsed.evidence.settles_placement();
            let steps = vec![advice("Add a node first, unless it is meant to give way.")];
            affected(victim, rehearsed.nodes[preemption.node].name(), certain, message, steps)
        });
    described.collect()
}

pub(super) fn returned(rehearsed: &Rehearsed) -> Vec<AffectedPod> {
    let described = rehearsed.forecast.returned.iter(rehearsed.forecast.runs).map(|(&(pod, node), in_every_run)| {
        let node = rehearsed.nodes[node].name();
        let template = owner::controller(&rehearsed.world.cluster, &pod.metadata).map(|owner| owner.template());
        let (why, fix) = match template.is_some_and(|template| !template.spec.node_name.is_empty()) {
            true => ("Its template names the node", "Take nodeName out of its template."),
            false => ("It tolerates the cordon", "Narrow its tolerations to the taints that it needs."),
        };
        let message = format!("{why}, so its replacement runs on {node}, although kubectl says \"drained\".");
        affected(pod, node, in_every_run, message, vec![advice(fix)])
    });
    described.collect()
}
