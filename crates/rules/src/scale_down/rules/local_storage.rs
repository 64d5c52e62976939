use nodewise_autoscalers::{PodBlocker, local_storage};
use nodewise_findings::Outcome;
use nodewise_model::{Kind, Node, Pod, annotations::SAFE_VOLUMES, owner, units};
use nodewise_proto::Severity;

use super::{
    candidates::{DRAIN_INPUTS, IdleNode, setting},
    severity,
};
use crate::{
    Check, Rule, World,
    scale_down::{blocking_volumes, data_at_risk},
};

pub static RULE: Rule = Rule {
    id: "local-storage-blocks-scale-down",
    severity: Severity::Warning,
    summary: "A disk emptyDir or hostPath that is not exempted holds a node.",
    explanation: "Cluster Autoscaler will not evict a pod that has a hostPath, or an emptyDir that is not in memory, \
        however little it holds. A sidecar's scratch volume is enough. The annotation safe-to-evict-local-volumes lifts \
        this only if it names every such volume exactly. The rule fires for nodes that are under the utilization \
        threshold and could otherwise be drained, and shows the bytes that an agent measured in each emptyDir.\n\
        It is info on a cluster with one node, or where nothing shows that an autoscaler removes nodes.",
    fix: "If the data can be lost, list every local volume in the annotation \
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes on the workload's pod template.",
    needs: &[Kind::Node, Kind::Pod],
    reads: DRAIN_INPUTS,
    check: Check::NodePods(|world, node, outcome| {
        check(world, node, outcome);
        severity::lower_for_node(world, node, outcome);
    }),
};

fn check(world: &World, node: &Node, outcome: &mut Outcome) {
    let has_local_storage = |pod: &Pod| local_storage::blocking(pod).next().is_some();
    let Some(idle) = IdleNode::of(world, node, has_local_storage, outcome) else { return };
    for (pod, _) in idle.blockers.iter().filter(|(_, blocker)| matches!(blocker, PodBlocker::LocalStorage)) {
        let workload = owner::workload_of(&world.cluster, pod);
        let names = units::list(local_storage::blocking(pod).map(|volume| &volume.name), 10);
        let message = format!("Local storage that is not exempted keeps idle nodes from scaling down: {names}.");
        let mut found = outcome.found(workload.to_string(), workload, message);
        for volume in local_storage::blocking(pod) {
            let volume = blocking_volumes::describe(world, pod, volume);
            found.evidence(format!("{} on {}: {volume}", pod.metadata.name, node.name()));
        }
        if let Some(listed) = pod.metadata.annotation(SAFE_VOLUMES) {
            found.evidence(format!("safe-to-evict-local-volumes is {listed:?}"));
        }
        found.evidence(&idle.fact).evidence(setting(world, "skip-nodes-with-local-storage"));
        data_at_risk::add_fix_for_node(&mut found, local_storage::exemption(&world.cluster, pod), world, node);
    }
}
