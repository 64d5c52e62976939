//! The volumes that a pod's replacement needs.

use nodewise_model::{Cluster, PersistentVolume, Pod};
use nodewise_placement::{
    NodeSet, Scheduler, claims,
    filters::{volume_binding, volume_zone},
    translation::Plugin,
};

pub(crate) fn bound_volumes<'a>(
    cluster: &'a Cluster,
    pod: &Pod,
) -> impl Iterator<Item = &'a PersistentVolume> + use<'a> {
    claims::of_pod(cluster, pod).into_iter().filter_map(|claim| claim.volume())
}

/// A volume that must be detached from the pod's node before another node can have it.
pub(crate) fn one_writer_volume<'a>(cluster: &'a Cluster, pod: &Pod) -> Option<&'a PersistentVolume> {
    bound_volumes(cluster, pod).find(|volume| {
        let source = &volume.spec.source;
        let is_attached = match &source.csi {
            Some(csi) => {
                cluster.csi_drivers.named(&csi.driver).is_none_or(|one| one.spec.attach_required != Some(false))
            }
            None => {
                (Plugin::of(source).is_some() && source.azure_file.is_none())
                    || source.iscsi.is_some()
                    || source.rbd.is_some()
            }
        };
        is_attached && !volume.spec.access_modes.iter().any(|mode| mode.ends_with("Many"))
    })
}

/// The nodes from which a volume can be used.
pub(crate) fn reach(scheduler: &Scheduler, volume: &PersistentVolume) -> NodeSet {
    let (nodes, version) = (scheduler.nodes(), scheduler.version());
    &volume_binding::allowed(nodes, volume, version) & &volume_zone::allowed(nodes, volume, version)
}
