//! The kinds that the filters read for a pod, and that were not collected in full.

use nodewise_model::{Cluster, Coverage, Kind, Pod, Source};

use crate::{
    Reason,
    claims::{self, State},
    translation::Plugin,
};

/// The kinds of dynamic resource allocation.
pub const OF_DEVICES: [Kind; 3] = [Kind::ResourceClaim, Kind::ResourceSlice, Kind::DeviceClass];

/// The incomplete kinds, apart from nodes and pods, that could keep this pod off a node that seems to fit it.
pub fn for_pod(cluster: &Cluster, pod: &Pod) -> Vec<Kind> {
    let mut kinds = Vec::new();
    let is_csi = |source: &Source| source.csi.is_some() || Plugin::of(source).is_some();
    for claim in claims::of_pod(cluster, pod) {
        let seen = [Kind::PersistentVolumeClaim, Kind::PersistentVolume];
        kinds.extend(seen.into_iter().filter(|kind| cluster.coverage(*kind).problem().is_some()));
        match claim.state {
            State::Unknown(doubt) => kinds.push(doubt.missing),
            // A CSINode holds the node's attach limit, and says which in-tree plugins are migrated. Other pods'
            // volumes count against that limit.
            State::Bound(volume) if is_csi(&volume.spec.source) => {
                kinds.extend([Kind::CSINode, Kind::PersistentVolumeClaim, Kind::PersistentVolume])
            }
            // A provisioner need not be a CSI driver, so a dump with no CSINodes may lack nothing.
            State::Delayed(_) => {
                let read = [Kind::CSINode, Kind::CSIDriver, Kind::PersistentVolumeClaim, Kind::PersistentVolume];
                kinds.extend(read.into_iter().filter(|kind| *cluster.coverage(*kind) != Coverage::Absent));
            }
            _ => {}
        }
    }
    if !pod.spec.resource_claims.is_empty() {
        kinds.extend(OF_DEVICES);
    }
    let affinity = &pod.spec.affinity;
    let mut terms = affinity.pod_affinity.required.iter().chain(&affinity.pod_anti_affinity.required);
    if terms.any(|term| term.namespace_selector.as_ref().is_some_and(|selector| !selector.is_empty())) {
        kinds.push(Kind::Namespace);
    }
    kinds.retain(|kind| !cluster.has_all(*kind));
    kinds.sort();
    kinds.dedup();
    kinds
}

/// A kubelet makes its own CSINode. With no sign of a kubelet or a driver, a dump without CSINodes may lack nothing.
pub fn should_exist(cluster: &Cluster, kind: Kind) -> bool {
    kind != Kind::CSINode
        || *cluster.coverage(kind) != Coverage::Absent
        || !cluster.csi_drivers.is_empty()
        || cluster.nodes.iter().any(|node| !node.status.node_info.boot_id.is_empty())
}

/// An incomplete kind without which a filter may have been wrong to reject a node for this reason.
pub fn for_rejection(cluster: &Cluster, reason: &Reason) -> Option<Kind> {
    let rests_on_absence_of: &[Kind] = match reason {
        Reason::PodAffinity => &[Kind::Pod, Kind::Namespace],
        Reason::Skew(_) => &[Kind::Pod],
        Reason::NothingToBind(_) => &[Kind::PersistentVolume],
        Reason::NoCapacity(_) => &[Kind::PersistentVolume, Kind::CSIStorageCapacity],
        Reason::VolumeAffinity(volume) if Plugin::of(&volume.spec.source).is_some() => &[Kind::CSINode],
        Reason::DriverMissing(_) => &[Kind::CSINode],
        _ => &[],
    };
    rests_on_absence_of.iter().copied().find(|kind| !cluster.has_all(*kind))
}
