//! One of a pod's volumes, as the answer gives it.

use nodewise_proto::{
    time,
    v1::{PendingVolume, PodEvent, VolumeHolder},
};

use super::MAX_LISTED;
use crate::volumes::{
    class_zones, drivers,
    node_index::NodeIndex,
    progress::{Holder, NodeState, Progress, State},
    text,
    volume_topology::VolumeTopology,
};

pub(super) fn describe(index: &NodeIndex, progress: &Progress) -> PendingVolume {
    let (name, step) = (progress.name.clone(), progress.step());
    let bound_to = progress.claim.map(|claim| claim.spec.volume_name.clone()).unwrap_or_default();
    let (claim, volume) = if progress.has_claim { (name, bound_to) } else { (String::new(), name) };
    let mut described = PendingVolume {
        claim,
        volume,
        storage_class: progress.claim.map_or("", |claim| claim.class_name()).into(),
        step: step.map_or("", |step| step.name()).into(),
        state: progress.predicate(),
        since: step.and(progress.since).map(time::to_proto),
        last_error: step.and(progress.error).map(|error| PodEvent {
            time: error.last_time.map(time::to_proto),
            source: error.source.into(),
            reason: error.reason.into(),
            message: error.message.into(),
        }),
        holder: if let State::Held(holder) = &progress.state { Some(describe_holder(holder)) } else { None },
        ..PendingVolume::default()
    };
    if let Some(volume) = progress.volume {
        let topology = VolumeTopology::of(index, volume);
        let driver = drivers::of_source(index, &volume.spec.source, &index.nodes.all());
        described.driver = driver.unwrap_or_default().into();
        described.as_stored = topology.as_stored();
        described.as_translated = topology.translated.map(|(_, terms)| text::terms(&terms)).unwrap_or_default();
    } else if let Some(class) = index.world.cluster.storage_classes.named(&described.storage_class) {
        described.driver = if drivers::is_csi(index, class) { drivers::of_class(class) } else { "" }.into();
        if let Some(zones) = class_zones::of(index, class) {
            (described.as_stored, described.as_translated) = (zones.as_stored, zones.as_translated.unwrap_or_default());
        }
    }
    described
}

fn describe_holder(holder: &Holder) -> VolumeHolder {
    let node_state = match holder.state {
        NodeState::Ready(_) => "ready",
        NodeState::NotReady(_) => "not-ready",
        NodeState::Gone => "gone",
        NodeState::Unknown => "unknown",
    };
    VolumeHolder {
        node: holder.node.into(),
        node_state: node_state.into(),
        pods: holder.pods.iter().take(MAX_LISTED).map(|pod| pod.metadata.qualified_name()).collect(),
        attachment: holder.attachment.map(|one| one.metadata.name.clone()).unwrap_or_default(),
        in_use: holder.is_in_use,
        mounted: holder.mount.is_mounted(),
        forced_detach_safe: holder.is_forced_detach_safe(),
        facts: holder.facts(),
    }
}
