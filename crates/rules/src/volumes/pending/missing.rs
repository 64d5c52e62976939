//! The incomplete kinds that could change a verdict on a pending pod.

use nodewise_model::{Cluster, Kind, Pod};
use nodewise_placement::{Diagnosis, NodeSet, missing_kinds};

use crate::World;

/// For `schedulable`. `all_nodes` are those that `diagnosis` is about.
pub(super) fn for_schedulable(cluster: &Cluster, pod: &Pod, diagnosis: &Diagnosis, all_nodes: &NodeSet) -> Vec<Kind> {
    let mut kinds = deciding(cluster, pod, diagnosis, all_nodes);
    kinds.retain(|kind| missing_kinds::should_exist(cluster, *kind));
    kinds
}

fn deciding(cluster: &Cluster, pod: &Pod, diagnosis: &Diagnosis, all_nodes: &NodeSet) -> Vec<Kind> {
    let incomplete = |kind: &Kind| !cluster.has_all(*kind);
    let mut kinds: Vec<Kind> = Vec::new();
    if !diagnosis.feasible.is_clear() {
        kinds.extend([Kind::Node, Kind::Pod].into_iter().filter(incomplete));
        kinds.extend(missing_kinds::for_pod(cluster, pod));
        return kinds;
    }
    let read = [Kind::Node, Kind::Pod, Kind::PersistentVolumeClaim, Kind::PersistentVolume];
    let has_claims = pod.spec.volumes.iter().any(|volume| volume.claim_name(&pod.metadata.name).is_some());
    kinds.extend(
        read.into_iter().take(if has_claims { 4 } else { 2 }).filter(|kind| cluster.coverage(*kind).is_stale()),
    );
    if diagnosis.rejections.iter().any(|(reason, _)| reason.is_about_the_pod()) {
        return kinds;
    }
    // A missing pod takes more room, and frees none. So only a missing node or a doubtful rejection can help.
    kinds.extend(Some(Kind::Node).filter(incomplete));
    let (mut not_surely_rejected, mut doubts) = (all_nodes.clone(), Vec::new());
    for (reason, nodes) in &diagnosis.rejections {
        match missing_kinds::for_rejection(cluster, reason) {
            Some(kind) => doubts.push((kind, nodes)),
            None => not_surely_rejected.difference_with(nodes),
        }
    }
    kinds
        .extend(doubts.into_iter().filter(|(_, nodes)| !nodes.is_disjoint(&not_surely_rejected)).map(|(kind, _)| kind));
    kinds.sort();
    kinds.dedup();
    kinds
}

/// For the answer that a new node would fit, or that none from any group would.
pub(super) fn for_new_node(world: &World, pod: &Pod, helps: bool) -> Option<Kind> {
    let cluster = &world.cluster;
    // A new node gets the DaemonSet pods of its template, and a missing namespace may define further groups.
    let mut kinds = vec![Kind::Pod];
    if helps {
        kinds.extend(missing_kinds::for_pod(cluster, pod));
    } else {
        kinds.extend(world.karpenter().is_found().then_some(Kind::NodePool));
        kinds.extend(cluster.coverage(Kind::ConfigMap).problem().map(|_| Kind::ConfigMap));
    }
    kinds.into_iter().find(|kind| !cluster.has_all(*kind) && missing_kinds::should_exist(cluster, *kind))
}
