//! The data that a drain loses, and the volumes that it strands.

use std::cmp::Reverse;

use nodewise_drain::{Forecast, Stranded};
use nodewise_findings::fix::advice;
use nodewise_model::{Node, local_data::only_node};
use nodewise_proto::v1::{DataAtRisk, FixStep, StrandedVolume, data_at_risk::Kind};

use super::Rehearsed;
use crate::{World, node_data};

/// Whether the node has a local volume, or a pod that writes to a hostPath.
pub(super) fn has_lasting_data(world: &World, node: &Node) -> bool {
    let mut pods = world.cluster.pods_on(node.name()).filter(|pod| !pod.is_finished());
    !node_data::local_volumes(world, node).is_empty()
        || pods.any(|pod| node_data::host_paths(&world.cluster, pod).next().is_some())
}

/// What the deleted pods' replacements will not have, and what goes with the nodes that are removed.
pub(super) fn lost(rehearsed: &Rehearsed, forecast: &Forecast) -> Vec<DataAtRisk> {
    let world = rehearsed.world;
    let mut all: Vec<DataAtRisk> =
        forecast.deleted.values().flat_map(|pod| node_data::lost_on_restart(world, pod)).collect();
    for node in forecast.removed_nodes.iter().map(|node| &rehearsed.nodes[*node]) {
        let pods = world.cluster.pods_on(node.name()).filter(|pod| !pod.is_finished());
        all.extend(
            pods.flat_map(|pod| node_data::host_paths(&world.cluster, pod))
                .chain(node_data::local_volumes(world, node)),
        );
    }
    // An emptyDir that is known to be empty loses nothing.
    all.retain(|data| data.used_bytes != Some(0));
    let key = |data: &DataAtRisk| {
        let holder = data.holder.clone().map(|holder| (holder.namespace, holder.name));
        (data.kind, Reverse(data.used_bytes), holder, data.volume.clone())
    };
    all.sort_by_cached_key(key);
    all.dedup();
    all
}

pub(super) fn fix(lost: &[DataAtRisk]) -> Vec<FixStep> {
    let text = lost.first().map(|worst| match worst.kind() {
        Kind::EmptyDir => "Copy out what cannot be made again, before the drain.",
        Kind::HostPath | Kind::LocalVolume => {
            "Back up or move the hostPaths and local volumes first: they exist only on their nodes."
        }
    });
    text.map(advice).into_iter().collect()
}

pub(super) fn stranded(rehearsed: &Rehearsed) -> Vec<StrandedVolume> {
    let described = rehearsed.forecast.stranded.iter(rehearsed.forecast.runs).map(|(stranded, in_every_run)| {
        let Stranded { volume, pod, stays_attached } = stranded;
        let (node, is_local) = (&pod.node_name, volume.affinity().and_then(only_node).is_some());
        let position = rehearsed.nodes.position(node);
        let is_removed = position.is_some_and(|node| rehearsed.forecast.removed_nodes.contains(&node));
        let zone = position.and_then(|node| rehearsed.nodes[node].zone()).unwrap_or("its zone");
        let (message, fix) = match (stays_attached, is_local) {
            (true, _) => (
                format!("It has one writer, and stays attached to {node}."),
                "Once the machine is really off, the taint node.kubernetes.io/out-of-service:NoExecute detaches it."
                    .into(),
            ),
            (_, true) if is_removed => {
                (format!("It exists only on {node}."), "Keep a copy of its data elsewhere.".into())
            }
            (_, true) => (
                format!("It exists only on {node}."),
                "Uncordon the node afterwards. Move the data first if the node is to go.".into(),
            ),
            _ if rehearsed.is_outage() => {
                (format!("No node is left in {zone}."), "Keep a replica or a snapshot in another zone.".into())
            }
            _ => (format!("No node that takes pods is left in {zone}."), format!("Add a node in {zone} first.")),
        };
        StrandedVolume {
            volume: volume.metadata.name.clone(),
            namespace: pod.metadata.namespace.clone(),
            claim: volume.spec.claim_ref.as_ref().map(|claim| claim.name.clone()).unwrap_or_default(),
            certain: in_every_run && rehearsed.evidence.settles_placement(),
            message,
            fix_steps: vec![advice(&fix)],
        }
    });
    described.collect()
}
