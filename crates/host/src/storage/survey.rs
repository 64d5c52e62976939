//! Lists a node's volumes, mounts and CSI sockets, without entering a volume.

use std::io;

use nodewise_proto::v1::{Kubelet, MountSummary, NodeContext, NodeStorage};

use super::{Volume, WatchedMount, csi, idle_folders, kubelet_dir::KubeletDir, mount_index::MountIndex};
use crate::HostRoot;

const MAX_EMPTY_DIRS: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// This lacks the slow parts: emptyDir usage, log sizes, the disk and pinned mounts.
    pub storage: NodeStorage,
    /// The emptyDirs, in order of pod UID and name.
    pub volumes: Vec<Volume>,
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
        let mut volumes: Vec<Volume> = empty_dirs(&kubelet_dir, &mount_index).take(MAX_EMPTY_DIRS + 1).collect();
        if volumes.len() > MAX_EMPTY_DIRS {
            volumes.truncate(MAX_EMPTY_DIRS);
            storage.problem = format!("the node has more than {MAX_EMPTY_DIRS} emptyDirs: the rest are left out");
        }
        storage.idle_pod_folders = idle_folders::find(&kubelet_dir, &mount_index);
        let mut watched: Vec<WatchedMount> = mount_index.watched.into_values().collect();
        for WatchedMount { mount, .. } in &mut watched {
            (mount.namespace, mount.pod) = kubelet_dir.name_of(&mount.pod_uid);
        }
        summary.unprobed_count = watched.iter().filter(|watched| watched.needs_probe()).count() as u32;
        storage.volume_mounts = mount_index.volumes.into_values().collect();
        storage.mounts = Some(summary);
        Self { storage, volumes, watched }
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

fn empty_dirs<'a>(kubelet_dir: &'a KubeletDir, mount_index: &'a MountIndex) -> impl Iterator<Item = Volume> + 'a {
    kubelet_dir.pod_uids.iter().flat_map(move |uid| {
        let folder = kubelet_dir.root.resolve(kubelet_dir.path(&format!("pods/{uid}/volumes/kubernetes.io~empty-dir")));
        let entries = folder.and_then(std::fs::read_dir).into_iter().flatten().flatten();
        let mut found: Vec<_> =
            entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path()))).collect();
        found.sort();
        found.into_iter().map(move |(name, path)| {
            let (namespace, pod) = kubelet_dir.name_of(uid);
            let mounts = mount_index.empty_dirs.get(&(uid.clone(), name.clone())).cloned().unwrap_or_default();
            Volume { pod_uid: uid.clone(), name, namespace, pod, path, mounts }
        })
    })
}

fn unreadable(root: &HostRoot, path: &str, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound if !root.is_live() => format!("the copy has no {path}: copy that from the node too"),
        io::ErrorKind::PermissionDenied => format!("{path} may not be read: run as root, or with DAC_READ_SEARCH"),
        _ => format!("{path} cannot be read ({error}): check --host-root and the kubelet's root folder"),
    }
}
