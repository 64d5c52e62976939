//! Accounts for the bytes of one file system.

use std::{cmp::Reverse, collections::BTreeMap, path::Path};

use nodewise_host_rules::{
    Host,
    node_storage::{Amount, Part, PodParts, held_bytes, pods_seen, sum},
};
use nodewise_proto::v1::{DiskShare, NodeFolder, NodeStorage, disk_share::Kind, node_folder};

use super::{HOUR, Watched, unavailable_bytes};

const MAX_LARGEST: usize = 10;

/// A measured folder.
pub(super) struct Folder {
    pub share: DiskShare,
    /// The size at which the kubelet evicts its pod.
    pub limit: Option<u64>,
}

pub(super) fn folders(host: &Host, storage: &NodeStorage, watched: &Watched) -> Vec<Folder> {
    let is_here = |part: &&Part| match part.kind {
        Kind::WritableLayer => watched.holds_layers,
        Kind::Logs => watched.disk.map_or(watched.is_node_fs, |disk| disk.holds_logs),
        _ => watched.is_node_fs,
    };
    let mut folders = Vec::new();
    for pod_ref in pods_seen(host, storage) {
        let is_enforced = pod_ref.can_be_evicted() && !host.kubelet.storage_limits_unenforced;
        for part in PodParts::new(pod_ref, storage).parts.iter().filter(is_here) {
            let volume = pod_ref.volume(part.name).filter(|_| part.kind == Kind::EmptyDir);
            let limits =
                [volume.and_then(|at| at.size_limit_bytes), pod_ref.spec.and_then(|at| at.ephemeral_limit_bytes)];
            let pod = if pod_ref.name.is_empty() { pod_ref.uid } else { pod_ref.name };
            let (namespace, pod, name) = (pod_ref.namespace.into(), pod.into(), part.name.into());
            folders.push(Folder {
                share: DiskShare { namespace, pod, name, ..share(part.kind, part.amount) },
                limit: limits.into_iter().flatten().min().filter(|_| is_enforced),
            });
        }
    }
    let of_node = storage.folders.iter().filter(|folder| folder.on_image_fs != watched.is_node_fs);
    folders.extend(of_node.map(|folder| Folder { share: of_node_folder(host, folder), limit: None }));
    folders
}

fn of_node_folder(host: &Host, folder: &NodeFolder) -> DiskShare {
    let kind = match folder.kind() {
        node_folder::Kind::Images => Kind::Images,
        node_folder::Kind::HostPath => Kind::HostPath,
        node_folder::Kind::LocalVolume => Kind::LocalVolume,
        node_folder::Kind::System | node_folder::Kind::Unspecified => Kind::System,
    };
    let mut found = DiskShare { path: folder.path.clone(), ..share(kind, Amount::of(folder.usage.as_ref())) };
    let volumes = host.api_pods().iter().flat_map(|pod| pod.volumes.iter().map(move |volume| (pod, volume)));
    let mut users = volumes.filter(|(_, volume)| Path::new(&volume.writable_path) == Path::new(&folder.path));
    if let Some((pod, volume)) = users.next().filter(|_| matches!(kind, Kind::HostPath | Kind::LocalVolume)) {
        let name = if kind == Kind::LocalVolume { &volume.claim } else { &volume.name };
        (found.namespace, found.pod, found.name) = (pod.namespace.clone(), pod.name.clone(), name.clone());
    }
    found
}

fn share(kind: Kind, amount: Amount) -> DiskShare {
    DiskShare {
        kind: kind.into(),
        used_bytes: amount.bytes,
        inodes: amount.inodes,
        growth_bytes_per_second: amount.growth,
        partial: amount.problem.is_some(),
        ..DiskShare::default()
    }
}

/// A total for each kind, and what is left over.
pub(super) fn totals(storage: &NodeStorage, watched: &Watched, folders: &[Folder]) -> Vec<DiskShare> {
    let mut by_kind: BTreeMap<Kind, DiskShare> = BTreeMap::new();
    for Folder { share: one, .. } in folders {
        let total = by_kind.entry(one.kind()).or_insert_with(|| share(one.kind(), Amount::default()));
        total.used_bytes = total.used_bytes.saturating_add(one.used_bytes);
        total.inodes = total.inodes.saturating_add(one.inodes);
        total.growth_bytes_per_second = total.growth_bytes_per_second.saturating_add(one.growth_bytes_per_second);
        total.partial |= one.partial;
    }
    let mut totals: Vec<DiskShare> = by_kind.into_values().collect();
    let of_bytes = |kind, bytes| share(kind, Amount { bytes, ..Amount::default() });
    let deleted = storage.deleted_files.as_ref().filter(|files| watched.is_node_fs && files.problem.is_empty());
    totals.extend(deleted.map(|files| of_bytes(Kind::DeletedFiles, held_bytes(files))));
    if let Some(disk) = watched.disk {
        totals.extend((disk.reserved_bytes > 0).then(|| of_bytes(Kind::Reserved, disk.reserved_bytes)));
        let rest = unavailable_bytes(&disk).saturating_sub(sum(totals.iter().map(|total| total.used_bytes)));
        let used_inodes = disk.inodes.saturating_sub(disk.free_inodes);
        totals.push(DiskShare {
            inodes: used_inodes.saturating_sub(sum(totals.iter().map(|total| total.inodes))),
            partial: !storage.problem.is_empty() || totals.iter().any(|total| total.partial),
            ..of_bytes(Kind::Other, rest)
        });
    }
    totals
}

pub(super) fn largest(folders: Vec<Folder>, by_inodes: bool) -> Vec<DiskShare> {
    let mut largest: Vec<DiskShare> = folders.into_iter().map(|at| at.share).filter(|at| at.used_bytes > 0).collect();
    largest.sort_by_key(|share| Reverse(weight(share, by_inodes)));
    largest.truncate(MAX_LARGEST);
    largest
}

/// How much a folder matters: its size in an hour, so that one that grows fast is not lost among large ones that rest.
pub(super) fn weight(share: &DiskShare, by_inodes: bool) -> u64 {
    if by_inodes {
        share.inodes
    } else {
        share.used_bytes.saturating_add(share.growth_bytes_per_second.saturating_mul(HOUR))
    }
}
