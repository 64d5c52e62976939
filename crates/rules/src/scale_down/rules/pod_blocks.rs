use nodewise_autoscalers::{PodBlocker, Scaler, cluster_autoscaler::utilization::Utilization, karpenter, missing_kind};
use nodewise_findings::{Found, Outcome};
use nodewise_model::{Kind, Node, Pod, owner};
use nodewise_proto::Severity;

use super::{
    candidates::{DRAIN_INPUTS, IdleNode, setting},
    severity,
};
use crate::{Check, Rule, World, scale_down::data_at_risk};

pub static RULE: Rule = Rule {
    id: "pod-blocks-scale-down",
    severity: Severity::Warning,
    summary: "A bare, kube-system, not-safe-to-evict or do-not-disrupt pod holds a node.",
    explanation: "Cluster Autoscaler will not evict a pod that has no controller it knows, a kube-system pod that has no \
        PodDisruptionBudget (from 1.33, only in the pod's first hour), or a pod annotated safe-to-evict=false. The rule \
        fires for nodes that are under the utilization threshold. Karpenter leaves a node alone while any pod on it, \
        even a DaemonSet's, is annotated do-not-disrupt. A hold that ends by itself, or is on a busy Karpenter node, is \
        info.\n\
        It is info on a cluster with one node, or where nothing shows that an autoscaler removes nodes.",
    fix: "Give the pod a controller or a budget, mark it safe to evict, or remove the annotation that protects it.",
    needs: &[Kind::Node, Kind::Pod],
    reads: DRAIN_INPUTS,
    check: Check::NodePods(|world, node, outcome| {
        check(world, node, outcome);
        severity::lower_for_node(world, node, outcome);
    }),
};

fn check(world: &World, node: &Node, outcome: &mut Outcome) {
    if world.node_groups().scaler_of(node.name()) == Scaler::Karpenter {
        return check_karpenter(world, node, outcome);
    }
    let Some(idle) = IdleNode::of(world, node, |_| true, outcome) else { return };
    let budgets_are_known = world.shows_all(Kind::PodDisruptionBudget)
        || world.cluster.coverage(Kind::PodDisruptionBudget).is_complete_in("kube-system");
    for (pod, blocker) in &idle.blockers {
        let what = match blocker {
            PodBlocker::KubeSystem { .. } if !budgets_are_known => {
                outcome.not_checked(missing_kind(&world.cluster, Kind::PodDisruptionBudget));
                continue;
            }
            PodBlocker::NotReplicated => "A pod with no controller that the autoscaler knows",
            PodBlocker::KubeSystem { .. } => "A kube-system pod with no PodDisruptionBudget",
            PodBlocker::NotSafeToEvict => "A pod that is marked not safe to evict",
            PodBlocker::MinReplicas(_) => "A pod with fewer replicas than --min-replica-count",
            PodBlocker::ControllerNotFound(_) => "A pod whose controller cannot be found",
            _ => continue,
        };
        let mut found =
            report(world, node, pod, blocker, &format!("{what} keeps idle nodes from scaling down."), outcome);
        found.evidence(&idle.fact);
        if let Some(flag) = blocker.flag(pod) {
            found.evidence(setting(world, flag));
        }
        if matches!(blocker, PodBlocker::KubeSystem { until: Some(_) }) {
            found.severity(Severity::Info);
        }
    }
}

fn check_karpenter(world: &World, node: &Node, outcome: &mut Outcome) {
    for pod in world.cluster.pods_on(node.name()).filter(|pod| karpenter::pods::is_protected(world.karpenter(), pod)) {
        let message = "A do-not-disrupt pod keeps Karpenter from consolidating its nodes.";
        let mut found = report(world, node, pod, &PodBlocker::DoNotDisrupt, message, outcome);
        let may_be_busy =
            !world.shows_all(Kind::Pod) || Utilization::of(world.cluster_autoscaler(), node).is_too_high();
        if may_be_busy && !world.judges_busy_nodes && karpenter::pods::needs_place(pod) {
            found.severity(Severity::Info);
        }
    }
}

fn report<'a>(
    world: &World,
    node: &Node,
    pod: &Pod,
    blocker: &PodBlocker,
    message: &str,
    outcome: &'a mut Outcome,
) -> Found<'a> {
    let workload = owner::workload_of(&world.cluster, pod);
    let mut found = outcome.found(format!("{workload} {}", blocker.blocking_reason()), workload, message);
    found.evidence(format!("{} on {} {}", pod.metadata.name, pod.node_name, blocker.describe(pod)));
    let (_, steps, effect) = blocker.remedy(&world.cluster, pod).into_parts(node.name());
    found.steps(steps).at_risk(data_at_risk::on_node(&effect, world, node));
    found
}
