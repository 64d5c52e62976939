//! Finds who uses and who has attached each disk. Each part is built when it is first needed.

use std::cell::OnceCell;

use nodewise_model::{Kind, PersistentVolume, Pod, SignedDuration, Timestamp, VolumeAttachment};
use nodewise_placement::{FreeVolumes, translation::PORTWORX};
use rustc_hash::FxHashMap;

use super::disk::DiskId;
use crate::{World, volumes::events::Events};

type ByDisk<'a, T> = OnceCell<FxHashMap<DiskId<'a>, Vec<T>>>;

pub(in crate::volumes) struct VolumeIndex<'a> {
    pub world: &'a World,
    events: OnceCell<Events<'a>>,
    /// Each list is sorted by node, as are the next two, since a shared volume can be on every node.
    users: ByDisk<'a, &'a Pod>,
    attachments: ByDisk<'a, &'a VolumeAttachment>,
    reported: ByDisk<'a, &'a str>,
    unbound: OnceCell<FreeVolumes>,
}

impl<'a> VolumeIndex<'a> {
    pub fn of(world: &'a World) -> Self {
        let (events, users, attachments, reported, unbound) = Default::default();
        Self { world, events, users, attachments, reported, unbound }
    }

    pub fn events(&self) -> &Events<'a> {
        self.events.get_or_init(|| Events::of(&self.world.cluster))
    }

    /// False if the start is not known, as for an object from a manifest.
    pub fn has_lasted(&self, since: Option<Timestamp>, span: SignedDuration) -> bool {
        since.is_some_and(|since| self.world.now.duration_since(since) >= span)
    }

    /// The volumes that a pod's claims are bound to.
    pub fn volumes_of(&self, pod: &'a Pod) -> impl Iterator<Item = &'a PersistentVolume> + use<'a> {
        let cluster = &self.world.cluster;
        let names = pod.spec.volumes.iter().filter_map(|volume| volume.claim_name(&pod.metadata.name));
        let claims = names.filter_map(|name| cluster.claims.get(&pod.metadata.namespace, &name));
        claims.filter_map(|claim| cluster.volumes.named(&claim.spec.volume_name))
    }

    /// The pods that have a node, use the disk and have not ended.
    pub fn users(&self, disk: &DiskId<'a>) -> &[&'a Pod] {
        let all = || {
            let pods = self.world.cluster.pods.iter().filter(|pod| !pod.node_name.is_empty() && !pod.is_finished());
            let uses = pods.flat_map(|pod| self.volumes_of(pod).map(move |volume| (DiskId::of(volume), pod)));
            by_disk(uses, |pod| &pod.node_name)
        };
        self.users.get_or_init(all).get(disk).map_or(&[], Vec::as_slice)
    }

    pub fn users_on(&self, disk: &DiskId<'a>, node: &str) -> &[&'a Pod] {
        let users = self.users(disk);
        let from = users.partition_point(|pod| pod.node_name.as_str() < node);
        &users[from..users.partition_point(|pod| pod.node_name.as_str() <= node)]
    }

    pub fn attachments(&self, disk: &DiskId<'a>) -> &[&'a VolumeAttachment] {
        let all = || {
            let of_disk = |one: &'a VolumeAttachment| Some((DiskId::of(self.volume_of(one)?), one));
            by_disk(self.world.cluster.attachments.iter().filter_map(of_disk), |one| &one.spec.node_name)
        };
        self.attachments.get_or_init(all).get(disk).map_or(&[], Vec::as_slice)
    }

    pub fn attachment_on(&self, disk: &DiskId<'a>, node: &str) -> Option<&'a VolumeAttachment> {
        let all = self.attachments(disk);
        all.binary_search_by(|one| one.spec.node_name.as_str().cmp(node)).ok().map(|position| all[position])
    }

    pub fn volume_of(&self, attachment: &VolumeAttachment) -> Option<&'a PersistentVolume> {
        self.world.cluster.volumes.named(&attachment.spec.source.persistent_volume_name)
    }

    /// The nodes that list the disk in `volumesAttached`, which a dump has even if it lacks VolumeAttachments.
    pub fn reporting_nodes(&self, disk: &DiskId<'a>) -> &[&'a str] {
        let all = || {
            let entries = self.world.cluster.nodes.iter().flat_map(|node| {
                let disks = node.status.volumes_attached.iter().filter_map(|one| DiskId::from_unique_name(&one.name));
                disks.map(|disk| (disk, node.name()))
            });
            by_disk(entries, |node| node)
        };
        self.reported.get_or_init(all).get(disk).map_or(&[], Vec::as_slice)
    }

    /// Whether the volume must be attached before it is mounted. `None` if that is not known.
    pub fn needs_attaching(&self, volume: &'a PersistentVolume) -> Option<bool> {
        let (cluster, disk, source) = (&self.world.cluster, DiskId::of(volume), &volume.spec.source);
        if disk.driver.is_empty() {
            return Some(source.iscsi.is_some() || source.rbd.is_some());
        }
        let declared = match cluster.csi_drivers.named(disk.driver) {
            Some(driver) => driver.spec.attach_required,
            // Portworx's in-tree plugin outlived the others, and attaches nothing.
            None => (cluster.has_all(Kind::CSIDriver) && disk.driver != PORTWORX.driver).then_some(true),
        };
        declared.or_else(|| (self.attachments(&disk).len() + self.reporting_nodes(&disk).len() > 0).then_some(true))
    }

    /// The volumes that are Available, Released or Failed.
    pub fn unbound_volumes(&self) -> &FreeVolumes {
        self.unbound.get_or_init(|| FreeVolumes::of(&self.world.cluster, |volume| volume.status.phase != "Bound"))
    }
}

fn by_disk<'a, T: Copy>(
    entries: impl Iterator<Item = (DiskId<'a>, T)>,
    node_of: fn(T) -> &'a str,
) -> FxHashMap<DiskId<'a>, Vec<T>> {
    let mut lists: FxHashMap<_, Vec<T>> = FxHashMap::default();
    entries.for_each(|(disk, entry)| lists.entry(disk).or_default().push(entry));
    lists.values_mut().for_each(|list| list.sort_by_key(|entry| node_of(*entry)));
    lists
}
