//! What fills a node's disks, when the kubelet will act on it, and which pods it will evict (`pkg/kubelet/eviction`).

pub(crate) mod pressure;
mod ranking;
mod shares;
#[cfg(test)]
mod tests;
mod thresholds;

use nodewise_host_rules::{
    Host,
    node_storage::{self, sum},
};
use nodewise_model::{Version, node_layout::kubelet_version};
use nodewise_proto::v1::{Disk, FileSystem, NodeDisk, NodeStorage, disk_share::Kind, runtime_storage::Layout};

const HOUR: u64 = 3600;
/// The feature gate with which the kubelet tells the writable layers' file system from the images'.
const SPLIT_GATE: &str = "KubeletSeparateDiskGC";
const SPLIT_GATE_ON_SINCE: Version = Version::v1(31, 0);

/// One of the file systems that the kubelet watches.
#[derive(Clone, Copy)]
struct Watched {
    is_node_fs: bool,
    is_image_fs: bool,
    holds_layers: bool,
    /// Whether the kubelet takes it to hold the writable layers, and so ranks pods by them.
    is_container_fs: bool,
    disk: Option<Disk>,
}

/// `None` if the host's storage has not been looked at, or none of it could be seen.
pub fn describe(host: &Host) -> Option<NodeDisk> {
    let storage = host.observation.storage.as_ref()?;
    if !storage.problem.is_empty()
        && storage.empty_dirs.is_empty()
        && storage.pods.is_empty()
        && storage.folders.is_empty()
    {
        return None;
    }
    let file_systems: Vec<FileSystem> =
        watched(host, storage).iter().map(|at| file_system(host, storage, at)).collect();

    let node_fs = file_systems.first()?;
    let share = |kind| node_fs.shares.iter().find(|share| share.kind() == kind);
    let [empty_dir_bytes, log_bytes, deleted_file_bytes] =
        [Kind::EmptyDir, Kind::Logs, Kind::DeletedFiles].map(|kind| share(kind).map(|share| share.used_bytes));
    let explained = sum([empty_dir_bytes, log_bytes, deleted_file_bytes].into_iter().flatten());
    let hard = node_fs.thresholds.iter().find(|at| at.signal == "nodefs.available" && at.grace_period.is_empty());
    Some(NodeDisk {
        node: host.node.into(),
        disk: storage.disk,
        eviction_threshold_bytes: hard.and_then(|threshold| threshold.minimum_free),
        is_below_threshold: hard.and_then(|threshold| threshold.is_met),
        empty_dir_bytes: empty_dir_bytes.unwrap_or(0),
        empty_dirs_partial: !storage.problem.is_empty() || share(Kind::EmptyDir).is_some_and(|share| share.partial),
        log_bytes: log_bytes.unwrap_or(0),
        deleted_file_bytes,
        other_bytes: storage.disk.map(|disk| unavailable_bytes(&disk).saturating_sub(explained)),
        eviction_order: node_fs.eviction_order.clone(),
        layers_problem: node_storage::layers_problem(storage).unwrap_or_default().into(),
        file_systems,
    })
}

fn watched(host: &Host, storage: &NodeStorage) -> Vec<Watched> {
    let (layout, image_disk) = storage.runtime.as_ref().map(|at| (at.layout(), at.image_disk)).unwrap_or_default();
    let single = Watched {
        is_node_fs: true,
        is_image_fs: layout == Layout::Single,
        holds_layers: true,
        is_container_fs: true,
        disk: storage.disk,
    };
    if matches!(layout, Layout::Single | Layout::Unspecified) {
        return vec![single];
    }
    let by_default =
        || kubelet_version(host.kubelet, host.context).is_none_or(|version| version >= SPLIT_GATE_ON_SINCE);
    let is_split = layout == Layout::SplitImageFs;
    let sees_split = is_split && host.kubelet.feature_gates.get(SPLIT_GATE).copied().unwrap_or_else(by_default);
    vec![
        Watched { holds_layers: is_split, is_container_fs: sees_split, ..single },
        Watched {
            is_node_fs: false,
            is_image_fs: true,
            holds_layers: !is_split,
            is_container_fs: !sees_split,
            disk: image_disk,
        },
    ]
}

fn file_system(host: &Host, storage: &NodeStorage, watched: &Watched) -> FileSystem {
    let is_runtime_known = storage.runtime.as_ref().is_some_and(|runtime| runtime.layout() != Layout::Unspecified);
    let roles = [
        ("nodefs", watched.is_node_fs),
        ("imagefs", watched.is_image_fs),
        ("containerfs", watched.is_container_fs && is_runtime_known),
    ];
    let folders = shares::folders(host, storage, watched);
    let thresholds = thresholds::of(host, watched, &folders);
    let ranked_by_inodes = thresholds.first().is_some_and(|first| first.counts_inodes());
    let (eviction_order, eviction_order_partial) = ranking::eviction_order(host, storage, watched, ranked_by_inodes);
    FileSystem {
        roles: roles.into_iter().filter(|(_, has_role)| *has_role).map(|(role, _)| role.into()).collect(),
        disk: watched.disk,
        thresholds,
        shares: shares::totals(storage, watched, &folders),
        largest: shares::largest(folders, ranked_by_inodes),
        eviction_order,
        ranked_by_inodes,
        eviction_order_partial,
    }
}

fn unavailable_bytes(disk: &Disk) -> u64 {
    disk.capacity_bytes.saturating_sub(disk.available_bytes)
}
