//! Lists a node's volumes, mounts and CSI sockets, without entering a volume.

use std::{
    io,
    path::{Path, PathBuf},
};

use nodewise_proto::v1::{Kubelet, MountSummary, NodeContext, NodeStorage};

use super::{
    Folder, WatchedMount, csi, idle_folders, kubelet_dir::KubeletDir, mount_index::MountIndex, node_folders,
    pod_folders, runtime::Runtime,
};
use crate::HostRoot;

#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// This lacks the slow parts: the folders' usage, the disks and pinned mounts.
    pub storage: NodeStorage,
    /// The emptyDirs come first, in order of pod UID and name.
    pub folders: Vec<Folder>,
    /// A folder on the image file system, if that is not nodefs.
    pub image_fs: Option<PathBuf>,
    /// The mounts that can hang.
    pub watched: Vec<WatchedMount>,
}

impl Survey {
    pub fn take(root: &HostRoot, kubelet: &Kubelet, context: Option<&NodeContext>) -> Self {
        let mut kubelet_dir = KubeletDir::new(root, kubelet, context);
        let mut storage = csi::sockets_and_aliases(&kubelet_dir, kubelet);
        match kubelet_dir.list("pods") {
            Ok(uids) => kubelet_dir.pod_uids = uids,
            Err(error) => storage.problem = unreadable(root, &kubelet_dir.path("pods"), &error),
        }
        let (mount_index, mut summary) = match MountIndex::read(root, kubelet, &kubelet_dir.layout) {
            Ok(mount_index) => {
                let summary = summarize(&kubelet_dir, &mount_index);
                (mount_index, summary)
            }
            Err(error) => {
                let problem = unreadable(root, "/proc/1/mountinfo", &error);
                (MountIndex::default(), MountSummary { problem, ..MountSummary::default() })
            }
        };
        let runtime = Runtime::find(&kubelet_dir, &mount_index.container_roots, &mount_index.of_node);
        let mut folders = pod_folders::empty_dirs(&kubelet_dir, &mount_index, &mut storage);
        // Containers are found by their log folders, and a walk of those on a server that is down would never end.
        let are_logs_remote =
            mount_index.of_node.holding(Path::new(&kubelet.pod_logs_dir)).is_some_and(|at| at.can_hang);
        if !are_logs_remote {
            folders.extend(pod_folders::containers(&kubelet_dir, kubelet, &runtime.layers, &mut storage));
        }
        // Without the whole table, any folder of a live node could be a network mount.
        if !root.is_live() || summary.problem.is_empty() && !mount_index.of_node.is_cut {
            folders.extend(node_folders::find(&kubelet_dir, kubelet, &mount_index.of_node, &runtime, &mut storage));
        }
        let described = storage.runtime.insert(runtime.describe());
        if are_logs_remote {
            described.layers_problem =
                "the pods' logs are on a network mount, so neither they nor layers are measured".into();
        }
        let image_fs = runtime.image_fs.map(|(folder, _)| folder);
        storage.idle_pod_folders = idle_folders::find(&kubelet_dir, &mount_index);
        let mut watched: Vec<WatchedMount> = mount_index.watched.into_values().collect();
        for WatchedMount { mount, .. } in &mut watched {
            (mount.namespace, mount.pod) = kubelet_dir.name_of(&mount.pod_uid);
        }
        summary.unprobed_count = watched.iter().filter(|watched| watched.needs_probe()).count() as u32;
        storage.volume_mounts = mount_index.volumes.into_values().collect();
        storage.mounts = Some(summary);
        Self { storage, folders, image_fs, watched }
    }
}

fn summarize(kubelet_dir: &KubeletDir, mount_index: &MountIndex) -> MountSummary {
    let limit = kubelet_dir.root.read_text("/proc/sys/fs/mount-max", 32).ok().and_then(|text| text.trim().parse().ok());
    MountSummary {
        count: mount_index.count,
        limit: limit.unwrap_or(0),
        stacks: mount_index.stacks(),
        unmounted: csi::unmounted(kubelet_dir, mount_index),
        mounted_volumes: mount_index.mounted_volumes.complete_list(),
        ..MountSummary::default()
    }
}

fn unreadable(root: &HostRoot, path: &str, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound if !root.is_live() => format!("the copy has no {path}: copy that from the node too"),
        io::ErrorKind::PermissionDenied => format!("{path} may not be read: run as root, or with DAC_READ_SEARCH"),
        _ => format!("{path} cannot be read ({error}): check --host-root and the kubelet's root folder"),
    }
}
