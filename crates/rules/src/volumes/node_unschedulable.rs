use nodewise_findings::{Found, Outcome, fix};
use nodewise_model::{Kind, Node, Pod, Taint, local_data, owner};
use nodewise_proto::{Severity, v1::Subject};
use serde_json::json;

use super::{
    node_index::NodeIndex,
    progress::{NodeState, RETRIED, VolumeIndex},
    volume_topology,
};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "volume-node-unschedulable",
    severity: Severity::Critical,
    summary: "A pod waits because its local volume is on a node that is cordoned, tainted or not ready.",
    explanation: "A local volume ties its pod to one node, so a drain evicts a pod that can start nowhere else. The \
        scheduler blames the volume's node affinity on every other node, and a new node cannot help. The pod has two minutes.",
    fix: "Uncordon or repair the node, or tolerate its taint. If the node is leaving for good, move the data first.",
    needs: &[Kind::Node, Kind::Pod, Kind::PersistentVolumeClaim, Kind::PersistentVolume],
    reads: &[Kind::CSINode],
    check: Check::Cluster(check),
};

const CORDON_TAINT: &str = "node.kubernetes.io/unschedulable";
/// The autoscalers' marks on a node that they are removing.
const REMOVAL_TAINTS: [&str; 3] =
    ["ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption"];

/// What keeps a pod off a node. If there are several, the first of these is the one to act on.
enum Barrier<'a> {
    Removal,
    NotReady,
    Cordon,
    Taint(&'a Taint),
}

fn check(world: &World, outcome: &mut Outcome) {
    let (volumes, mut nodes) = (VolumeIndex::of(world), None);
    let has_waited = |pod: &&Pod| !pod.is_terminating() && volumes.has_lasted(pod.metadata.creation_timestamp, RETRIED);
    for pod in world.cluster.pending_pods().filter(has_waited) {
        for volume in
            volumes.volumes_of(pod).filter(|volume| volume.affinity().and_then(local_data::only_node).is_some())
        {
            let index = nodes.get_or_insert_with(|| NodeIndex::of(world));
            let accepting = volume_topology::accepting_nodes(index, volume);
            let Some(node) = accepting.minimum().filter(|_| accepting.count_ones(..) == 1).map(|at| &index.nodes[at])
            else {
                continue;
            };
            let Some(barrier) = Barrier::of(world, node, pod) else { continue };
            let (name, workload) = (node.name(), owner::workload_of(&world.cluster, pod));
            let message =
                format!("Pods wait because their local volumes are on node {name}, which {}.", barrier.describe());
            let claim = volume.spec.claim_ref.as_ref().map_or("", |claim| &claim.name);
            let mut found = outcome.found(name, workload.clone(), message);
            found.node(name).evidence(format!(
                "pod {} of {workload} needs volume {} of claim {claim}, which is only on {name}",
                pod.metadata.qualified_name(),
                volume.metadata.name
            ));
            barrier.add_fix(name, found.waiting([workload]));
        }
    }
}

impl<'a> Barrier<'a> {
    fn of(world: &World, node: &'a Node, pod: &Pod) -> Option<Self> {
        let repels = |taint: &&Taint| {
            taint.effect != "PreferNoSchedule" && !pod.spec.tolerations.iter().any(|one| one.tolerates(taint))
        };
        let cordon = Taint { key: CORDON_TAINT.into(), effect: "NoSchedule".into(), ..Taint::default() };
        let (is_cordoned, taint) = (node.spec.unschedulable && repels(&&cordon), node.spec.taints.iter().find(repels));
        let is_leaving =
            node.metadata.deletion_timestamp.is_some() || REMOVAL_TAINTS.iter().any(|key| node.taint(key).is_some());
        if is_leaving && (is_cordoned || taint.is_some()) {
            Some(Self::Removal)
        } else if matches!(NodeState::of(world, node.name()), NodeState::NotReady(_)) {
            Some(Self::NotReady)
        } else if is_cordoned {
            Some(Self::Cordon)
        } else {
            taint.map(Self::Taint)
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Removal => "is being removed".into(),
            Self::NotReady => "is not ready".into(),
            Self::Cordon => "is cordoned".into(),
            Self::Taint(taint) => format!("has the taint {taint}"),
        }
    }

    fn add_fix(&self, node: &str, found: &mut Found) {
        match self {
            Self::Removal => found.fix("Copy the data off the node now, while its disk is still there."),
            Self::NotReady => found.fix("Bring the node back. The pods can start nowhere else."),
            Self::Cordon => found
                .fix("When the work on the node is done, uncordon it. Other pods may then be placed on it too.")
                .patch(fix::patch(Subject::node(node), "merge", &json!({"spec": {"unschedulable": false}}))),
            Self::Taint(taint) if taint.key.starts_with("node.kubernetes.io/") => {
                found.fix("This taint stands for a condition of the node. Clear that, and the pods start.")
            }
            Self::Taint(_) => {
                found.fix("Take the taint off the node, or add a toleration for it to the workload's template.")
            }
        };
        found.fix(
            "If the node will not be used again, save the data or make sure that a replica has it. Only then delete each \
             claim and its pod, which start again empty on another node.",
        );
    }
}
