use nodewise_findings::{Found, Outcome, fix};
use nodewise_model::{Kind, Node, Pod, local_data, owner};
use nodewise_proto::{Severity, v1::Subject};

use super::{
    evidence,
    progress::{self, Hold, Holder, NodeState, Progress, RETRIED, SETTLED, State, VolumeIndex},
};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "volume-held-by-dead-node",
    severity: Severity::Critical,
    summary: "A node that is down keeps a volume from the pod's replacement.",
    explanation: "Only a pod's own kubelet can confirm that it has stopped. So the pod stays Terminating for as long as \
        its node is down, and its one-writer volume stays attached. A Deployment's replacement waits in ContainerCreating, \
        and a StatefulSet makes none at all. The out-of-service taint deletes the pods and detaches the volumes without \
        asking the node, which corrupts them if the machine is only cut off and still writes. The rule fires once the node \
        has been not ready for two minutes. If its kubelet or agent still reports, the machine is on, and the taint is not offered.",
    fix: "Bring the node back. Or make sure that the machine is really off, and only then taint it as out of service.",
    needs: &[Kind::Node, Kind::Pod, Kind::PersistentVolumeClaim, Kind::PersistentVolume],
    reads: &[Kind::VolumeAttachment, Kind::Event, Kind::CSINode, Kind::CSIDriver],
    check: Check::Cluster(check),
};

const OUT_OF_SERVICE: &str = "node.kubernetes.io/out-of-service";

fn check(world: &World, outcome: &mut Outcome) {
    let index = VolumeIndex::of(world);
    let is_dead = |node: &&Node| index.has_lasted(NodeState::of(world, node.name()).down_since(), RETRIED);
    if !world.cluster.nodes.iter().any(|node| is_dead(&node)) {
        return;
    }
    for (pod, progress) in Progress::of_waiting_pods(&index).filter(|(_, one)| index.has_lasted(one.since, SETTLED)) {
        let State::Held(holder) = &progress.state else { continue };
        if let Some(node) = holder.state.node().filter(is_dead).filter(|_| holder.hold() == Hold::DeadNode) {
            evidence::of_pod(&index, pod, &progress, &mut found(world, node, outcome));
        }
    }
    // A StatefulSet, or a Deployment that recreates, has no replacement to show until the old pod has gone.
    for node in world.cluster.nodes.iter().filter(is_dead) {
        for pod in world.cluster.pods_on(node.name()).filter(|pod| should_have_been_replaced(&index, pod)) {
            let exclusive = index.volumes_of(pod).filter(|volume| progress::is_for_one_node(volume));
            let holders = exclusive.map(|volume| Holder::on(&index, volume, node.name()));
            for holder in holders.filter(|holder| holder.hold() == Hold::DeadNode && is_attached(&index, holder)) {
                let workload = owner::workload_of(&world.cluster, pod);
                let claim = holder.volume.spec.claim_ref.as_ref().map_or("", |claim| &claim.name);
                let mut found = found(world, node, outcome);
                found.evidence(format!(
                    "pod {} of {workload} stays Terminating, with claim {claim}",
                    pod.metadata.qualified_name()
                ));
                evidence::of_holder(&holder, found.waiting([workload]));
            }
        }
    }
}

fn should_have_been_replaced(index: &VolumeIndex, pod: &Pod) -> bool {
    let is_replaced_elsewhere =
        pod.metadata.controller().is_some() && !pod.is_owned_by_daemon_set() && !pod.is_mirror();
    is_replaced_elsewhere && !pod.is_finished() && index.has_lasted(pod.metadata.deletion_timestamp, SETTLED)
}

/// A local volume is not attached, and would not follow the pod.
fn is_attached<'a>(index: &VolumeIndex<'a>, holder: &Holder<'a>) -> bool {
    let is_local = holder.volume.affinity().and_then(local_data::only_node).is_some();
    !is_local && index.needs_attaching(holder.volume) == Some(true)
}

fn found<'o>(world: &World, node: &Node, outcome: &'o mut Outcome) -> Found<'o> {
    let (name, subject, state) = (node.name(), Subject::node(node.name()), NodeState::of(world, node.name()));
    let message = format!("Node {name} is not ready, and keeps volumes from the pods that should replace its own.");
    let mut found = outcome.found(name, subject.clone(), message);
    found.node(name);
    if let Some((ready, since)) = node.condition("Ready").zip(state.down_since()) {
        found.evidence(format!("{name} has had Ready={} since {since}", ready.status));
    }
    // A node that says it is not ready, instead of falling silent, has a running kubelet.
    let says_so_itself = node.condition("Ready").is_some_and(|ready| ready.status == "False");
    if says_so_itself || state.is_still_on(world) {
        let witness = if says_so_itself { "kubelet" } else { "agent" };
        found.evidence(format!("its {witness} still reports, so the machine is on")).fix(
            "Repair the node, and its kubelet releases the volumes by itself. The out-of-service taint is safe only once the \
             machine is really off, since its containers may still be writing.",
        );
    } else if node.spec.taints.iter().any(|taint| taint.key == OUT_OF_SERVICE && taint.effect == "NoExecute") {
        found.evidence("it already has the out-of-service taint").fix(
            "The volumes should move within a minute. If they do not, look for a pod there that has a finalizer or \
             tolerates the taint, and see that kube-controller-manager runs.",
        );
    } else {
        let taint = format!("kubectl taint node {} {OUT_OF_SERVICE}", fix::quote(name));
        found.fix(
            "If the node can come back, bring it back. Otherwise confirm at the cloud or the power switch that the machine \
             is really off. Silence does not prove that, and a machine that still writes would corrupt the volumes. Only \
             then is it safe to mark it as out of service, which deletes its pods and detaches their volumes:",
        );
        found.command(format!("{taint}=nodeshutdown:NoExecute"));
        found.fix(format!("Before the machine is used again, take the taint off with `{taint}-`."));
    }
    found
}
