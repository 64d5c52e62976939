//! Indexes the kubelet's mount table in one pass, and caps what it keeps of each sort of mount.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::{BuildHasher, RandomState},
    io,
    path::Path,
};

use nodewise_model::node_layout::LEAKED_STACK;
use nodewise_proto::v1::{Kubelet, MountStack, VolumeMount};

use super::{
    WatchedMount, mounted_volumes::MountedVolumeNames, node_mounts::NodeMounts, runtime::RootMount, walk::Nested,
};
use crate::{
    HostRoot,
    mounts::{self, Layout, Mount},
};

const MAX_VOLUME_MOUNTS: usize = 256;
const MAX_CONTAINER_ROOTS: usize = 4000;
const MAX_STACKS: usize = 10;
/// Beyond this many, mounts inside pods' folders are not recorded, and a walk avoids them only by their device number.
const MAX_POD_MOUNTS: usize = 10_000;

#[derive(Debug, Default)]
pub(super) struct MountIndex {
    pub count: u32,
    /// The key is the mount point.
    pub volumes: BTreeMap<String, VolumeMount>,
    /// The key is the mount point.
    pub watched: BTreeMap<String, WatchedMount>,
    /// The key is the pod's UID and the volume's name.
    pub empty_dirs: BTreeMap<(String, String), EmptyDirMounts>,
    /// The mount points inside pods' folders, relative to the root folder.
    pub in_pods: BTreeSet<String>,
    /// For each CSI mount that binds a staging folder with nothing mounted on it, that folder.
    pub unmounted_staging_paths: BTreeMap<String, String>,
    pub mounted_volumes: MountedVolumeNames,
    pub container_roots: Vec<RootMount>,
    pub of_node: NodeMounts,
    /// The number of mounts on each path, by a hash of the path.
    mounts_per_path: HashMap<u64, u32>,
    hasher: RandomState,
    stacked: Vec<Vec<u8>>,
    pod_mount_count: usize,
}

/// The mounts on and in one emptyDir.
#[derive(Clone, Debug, Default)]
pub(super) struct EmptyDirMounts {
    pub medium: &'static str,
    /// The type of a remote file system that is mounted on the volume itself.
    pub covered_by: Option<String>,
    pub nested: Vec<Nested>,
}

impl MountIndex {
    pub fn read(root: &HostRoot, kubelet: &Kubelet, layout: &Layout) -> io::Result<Self> {
        let mut table = Self::default();
        mounts::for_each(mounts::open(root, kubelet)?, |mount| {
            table.note_on_node(layout, mount);
            table.note_in_pod(layout, mount);
            // Leaked mounts on one path are all alike and can number thousands, so only the first few are described.
            if table.count_mount(mount) < LEAKED_STACK {
                table.note_volume(root, layout, mount);
            }
        })?;
        Ok(table)
    }

    pub fn has(&self, path: &str) -> bool {
        self.mounts_per_path.contains_key(&self.hasher.hash_one(path.as_bytes()))
    }

    /// The paths with leaked mounts, starting with the one that has most.
    pub fn stacks(&self) -> Vec<MountStack> {
        let stack = |point: &Vec<u8>| MountStack {
            path: String::from_utf8_lossy(point).into(),
            count: self.mounts_per_path.get(&self.hasher.hash_one(&point[..])).copied().unwrap_or_default(),
        };
        let mut stacks: Vec<MountStack> = self.stacked.iter().map(stack).collect();
        stacks.sort_by(|a, b| b.count.cmp(&a.count).then(a.path.cmp(&b.path)));
        stacks.truncate(MAX_STACKS);
        stacks
    }

    fn count_mount(&mut self, mount: &Mount) -> u32 {
        self.count = self.count.saturating_add(1);
        let on_path = self.mounts_per_path.entry(self.hasher.hash_one(&mount.point[..])).or_default();
        *on_path = on_path.saturating_add(1);
        if *on_path == LEAKED_STACK && self.stacked.len() < MAX_POD_MOUNTS {
            self.stacked.push(mount.point.clone());
        }
        *on_path
    }

    fn note_on_node(&mut self, layout: &Layout, mount: &Mount) {
        match RootMount::of(mount) {
            // A pod that runs an engine of its own can propagate such mounts into its volumes.
            Some(_) if layout.relative(&mount.point).is_some() => {}
            Some(root) if self.container_roots.len() < MAX_CONTAINER_ROOTS => self.container_roots.push(root),
            _ => self.of_node.note(layout, mount),
        }
    }

    fn note_in_pod(&mut self, layout: &Layout, mount: &Mount) {
        let Some(relative) = layout.relative(&mount.point).filter(|path| path.starts_with(b"pods/")) else { return };
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let has_room = self.pod_mount_count < MAX_POD_MOUNTS;
        if has_room && self.in_pods.insert(text(relative)) {
            self.pod_mount_count += 1;
        }
        let parts: Vec<&[u8]> = relative.splitn(6, |byte| *byte == b'/').collect();
        let [_, uid, b"volumes", b"kubernetes.io~empty-dir", name, ref below @ ..] = parts[..] else { return };
        if !has_room && !below.is_empty() {
            return;
        }
        let mounts = self.empty_dirs.entry((text(uid), text(name))).or_default();
        match (below, mount.fs_type.as_str()) {
            ([path], _) => {
                let nested = Nested { path: path.to_vec(), device: Some(mount.device) };
                if mounts.nested.last() != Some(&nested) {
                    self.pod_mount_count += 1;
                    mounts.nested.push(nested);
                }
            }
            (_, "tmpfs") => mounts.medium = "Memory",
            (_, "hugetlbfs") => mounts.medium = "HugePages",
            _ if mount.is_remote() => mounts.covered_by = Some(mount.fs_type.clone()),
            _ => {}
        }
    }

    fn note_volume(&mut self, root: &HostRoot, layout: &Layout, mount: &Mount) {
        if let Some(relative) = layout.relative(&mount.point) {
            self.mounted_volumes.note(&String::from_utf8_lossy(relative));
        }
        let volume = (self.volumes.len() < MAX_VOLUME_MOUNTS).then(|| layout.volume(root, mount)).flatten();
        if self.watched.len() < MAX_VOLUME_MOUNTS {
            let watched = WatchedMount::of(root, mount, volume.as_ref());
            self.watched.extend(watched.map(|watched| (watched.mount.path.clone(), watched)));
        }
        let Some(volume) = volume else { return };
        let bound = String::from_utf8_lossy(&mount.root);
        let is_on_own_disk = || mount.device == self.of_node.locate(Path::new(layout.root_dir())).device;
        if bound.contains("/kubernetes.io/csi/") && bound.contains("/globalmount") && is_on_own_disk() {
            self.unmounted_staging_paths.insert(volume.path.clone(), bound.into());
        }
        self.volumes.insert(volume.path.clone(), volume);
    }
}
