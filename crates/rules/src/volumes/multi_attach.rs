use nodewise_findings::{Found, Outcome, fix};
use nodewise_model::{Cluster, Kind, Pod, owner};
use nodewise_proto::Severity;
use serde_json::json;

use super::{
    evidence,
    progress::{Hold, Progress, RETRIED, SETTLED, State, VolumeIndex},
};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "volume-multi-attach",
    severity: Severity::Warning,
    summary: "A one-writer volume is wanted on two nodes, as in a rolling update that surges.",
    explanation: "A ReadWriteOnce volume attaches to one node at a time, and the scheduler does not know that. A \
        Deployment that surges starts its new pod elsewhere, and stops the old one only when the new one is ready, so each \
        waits for the other. A ReadWriteOncePod claim does the same before the new pod has a node. The rule fires after a \
        minute. If the old pod is being stopped, it fires only two minutes after that pod's grace period has run out, and \
        is then critical.",
    fix: "Give the Deployment the Recreate strategy, give each replica a claim of its own, or keep the pods on one node.",
    needs: &[Kind::Pod, Kind::PersistentVolumeClaim, Kind::PersistentVolume],
    reads: &[
        Kind::VolumeAttachment,
        Kind::Event,
        Kind::Node,
        Kind::CSINode,
        Kind::CSIDriver,
        Kind::Deployment,
        Kind::ReplicaSet,
    ],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    let index = VolumeIndex::of(world);
    for (pod, progress) in Progress::of_waiting_pods(&index).filter(|(_, one)| index.has_lasted(one.since, SETTLED)) {
        let State::Held(holder) = &progress.state else { continue };
        let other = match holder.hold() {
            Hold::RunningPod => holder.pods.iter().find(|other| !other.is_terminating()),
            // The deletion timestamp is the end of the grace period.
            Hold::TerminatingPod => {
                holder.pods.iter().find(|other| index.has_lasted(other.metadata.deletion_timestamp, RETRIED))
            }
            Hold::DeadNode | Hold::Attachment => None,
        };
        let Some(other) = other else { continue };
        let workload = owner::workload_of(&world.cluster, pod);
        let message = format!(
            "{workload} waits for claim {}, which has one writer at a time and is in use by another pod.",
            progress.name
        );
        let mut found = outcome.found(format!("{}/{}", pod.metadata.namespace, progress.name), workload, message);
        evidence::of_pod(&index, pod, &progress, found.node(holder.node));
        if !pod.node_name.is_empty() {
            found.node(&pod.node_name);
        }
        add_fix(&world.cluster, pod, other, &mut found);
    }
}

fn add_fix(cluster: &Cluster, pod: &Pod, other: &Pod, found: &mut Found) {
    let (workload, others) = (owner::workload_of(cluster, pod), owner::workload_of(cluster, other));
    let deployment = cluster.deployments.get(&workload.namespace, &workload.name);
    let has_one_replica = deployment.and_then(|one| one.spec.replicas).is_none_or(|replicas| replicas <= 1);
    let is_surge = workload.kind == "Deployment" && pod.metadata.controller() != other.metadata.controller();
    if other.is_terminating() {
        found.severity(Severity::Critical).fix(
            "Find out why the old pod does not stop, in its Events and its kubelet's log. Deleting it by force does not \
             unmount the volume.",
        );
        found.read_only_command(fix::kubectl("describe", &owner::subject(Kind::Pod, &other.metadata)));
    } else if workload != others {
        found.fix(format!(
            "{others} uses the same volume. Give each a claim of its own, move the data to a ReadWriteMany volume, or \
             stop one of them. If the claim is ReadWriteOnce, pod affinity can also keep both on one node."
        ));
    } else if is_surge && has_one_replica {
        let recreate = json!({"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null}}});
        found.fix("Stop the old pod before the new one starts. This stops it now, and every later rollout has a short outage.");
        found.patch(fix::patch(workload, "merge", &recreate));
    } else {
        found.fix(
            "Its pods all name one claim. Run a single replica, use a StatefulSet with volumeClaimTemplates so that each has \
             its own, or move the data to a ReadWriteMany volume.",
        );
    }
}
