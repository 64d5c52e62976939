use nodewise_autoscalers::{Assessor, Reason, Scaler, cluster_autoscaler::Install};
use nodewise_findings::{Outcome, fix};
use nodewise_model::{Kind, Node, SignedDuration};
use nodewise_proto::{Severity, v1::Subject};
use serde_json::json;

use crate::{
    Check, Rule, World,
    scale_down::{
        data_at_risk,
        judge::{Detail, Judge},
    },
};

/// Blockers that end by themselves.
const PASSING: [Reason; 2] = [Reason::DisruptionBudgetWindow, Reason::DisruptionBudgetSpent];
/// Nothing holds a node past its NodeClaim's expiry, so this is the time left for moving its data.
const EXPIRY_NOTICE: SignedDuration = SignedDuration::from_hours(7 * 24);

pub static RULE: Rule = Rule {
    id: data_at_risk::LOCAL_VOLUME_RULE,
    severity: Severity::Critical,
    summary: "The autoscaler will remove a node that holds a bound local volume.",
    explanation: "An autoscaler looks at pods and not at volumes. A running pod with a local volume fits no other node, \
        which keeps Cluster Autoscaler from removing it. While that pod is gone, as when its workload is scaled to zero, \
        nothing does, and the volume's data is deleted with the machine. Karpenter does not stop even for a running \
        pod, and nothing protects a node that expires within a week. The finding is a warning where the node has no \
        verdict or only a disruption budget holds it for now, and info where nothing shows \
        that a managed platform autoscales the pool.",
    fix: "Keep the node from being removed, or move the data to a volume that outlives it.",
    needs: &[Kind::Node, Kind::Pod, Kind::PersistentVolume],
    reads: &[
        Kind::PersistentVolumeClaim,
        Kind::PodDisruptionBudget,
        Kind::Deployment,
        Kind::ConfigMap,
        Kind::NodePool,
        Kind::NodeClaim,
    ],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    let is_autoscaled = |node: &&Node| match world.node_groups().scaler_of(node.name()) {
        Scaler::None => false,
        scaler => scaler != Scaler::Assumed || world.cluster_autoscaler().install.is_found(),
    };
    let mut assessor = Assessor::new(world.autoscalers());
    let mut candidates: Vec<&Node> = Vec::new();
    for node in world.cluster.nodes.iter().filter(is_autoscaled) {
        if data_at_risk::unguarded_local_volumes(world, node).next().is_none() {
            continue;
        }
        let assessment = assessor.assess(node);
        let blockers_pass = assessment.pod_blockers.is_empty()
            && assessment.node_blockers.iter().all(|blocker| PASSING.contains(&blocker.reason));
        if world.karpenter().expiry_of(node).is_some_and(|expiry| expiry.duration_since(world.now) < EXPIRY_NOTICE) {
            report(world, node, Severity::Critical, outcome);
        } else if assessment.is_clear() || world.node_groups().scaler_of(node.name()) == Scaler::OneOfSeveral {
            candidates.push(node);
        } else if blockers_pass {
            report(world, node, Severity::Warning, outcome);
        }
    }
    // Placing pods needs an index of the whole cluster, and most clusters have no such node.
    if candidates.is_empty() {
        return;
    }
    // A missing pod may be the one that uses the volume, and so keeps its node.
    if !world.require_all(Kind::Pod, outcome) {
        return;
    }
    let scheduler = world.scheduler();
    let mut judge = Judge::new(world, &scheduler);
    for node in candidates {
        let is_managed = matches!(world.cluster_autoscaler().install, Install::Gke | Install::Aks);
        let verdict = judge.verdict(node, Detail::Brief);
        match verdict.removable {
            Some(false) if verdict.karpenter.is_some_and(|karpenter| !karpenter.together_with.is_empty()) => {
                report(world, node, Severity::Critical, outcome);
            }
            Some(false) => {}
            Some(true) => report(world, node, Severity::Critical, outcome),
            None if is_managed && world.node_groups().scaler_of(node.name()) == Scaler::Assumed => {
                report(world, node, Severity::Info, outcome);
            }
            None => report(world, node, Severity::Warning, outcome),
        }
    }
}

fn report(world: &World, node: &Node, severity: Severity, outcome: &mut Outcome) {
    let (name, subject) = (node.name(), Subject::node(node.name()));
    let verb = if severity == Severity::Critical { "will" } else { "may" };
    let message = format!("The autoscaler {verb} remove this node, and the data in its local volumes with it.");
    let Some(key) = world.autoscalers().of_node(name).map(|autoscaler| autoscaler.protecting_annotation()) else {
        return;
    };
    let mut found = outcome.found(name, subject.clone(), message);
    found.severity(severity).node(name);
    for volume in data_at_risk::unguarded_local_volumes(world, node) {
        found.evidence(fix::describe_data(&volume)).namespaces(volume.holder.map(|claim| claim.namespace));
    }
    if let Some(why) = world.karpenter().why_unprotectable(node) {
        found.fix(format!("Copy the data off the node now. {why}"));
        return;
    }
    if node.metadata.annotation(key) == Some("true") {
        found.fix("Move the data to a volume that outlives the node.");
    } else {
        found.fix("Move the data to a volume that outlives the node. Until then, keep the node:");
        found.patch(fix::patch(subject, "merge", &json!({"metadata": {"annotations": {key: "true"}}})));
    }
    if let Some(expiry) = world.karpenter().expiry_of(node) {
        found.fix(format!(
            "Its NodeClaim expires at {expiry:.0}, and Karpenter then deletes it whatever its annotations say."
        ));
    }
}
