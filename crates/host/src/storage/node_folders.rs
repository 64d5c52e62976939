//! Finds the folders that fill the kubelet's file systems and are charged to no pod: images, hostPaths, local volumes
//! and the system's own. A pod chooses its hostPath, so each step to one is checked against the mount table first.

use std::path::{Path, PathBuf};

use nodewise_proto::v1::{Kubelet, NodeFolder, NodeStorage, node_folder::Kind};

use super::{
    folder::{Folder, Slot, Urgency},
    kubelet_dir::KubeletDir,
    node_mounts::{self, Location, NodeMounts},
    runtime::Runtime,
    walk::Nested,
};
use crate::mounts::Device;

const MAX_FOLDERS: usize = 128;
const SYSTEM_FOLDERS: &[&str] = &[
    "/tmp",
    "/var/cache",
    "/var/crash",
    "/var/lib/docker",
    "/var/lib/etcd",
    "/var/lib/systemd/coredump",
    "/var/log",
    "/var/tmp",
];
/// Local-path provisioners make a folder in these for each volume, which stays while no pod uses it.
const PROVISIONER_FOLDERS: &[&str] = &[
    "/opt/local-path-provisioner",
    "/var/lib/rancher/k3s/storage",
    "/var/local-path-provisioner",
    "/var/openebs/local",
    "/var/snap/microk8s/common/default-storage",
];

struct Finder<'a> {
    kubelet_dir: &'a KubeletDir<'a>,
    mounts: &'a NodeMounts,
    node_device: Device,
    image_device: Option<Device>,
    /// The kubelet's root folder and the pods' logs, which are counted by pod.
    of_pods: [Location; 2],
    found: Vec<Found>,
}

struct Found {
    kind: Kind,
    spelled: PathBuf,
    canonical: PathBuf,
    location: Location,
}

/// Lists the folders in `storage`, and returns them.
pub(super) fn find(
    kubelet_dir: &KubeletDir,
    kubelet: &Kubelet,
    mounts: &NodeMounts,
    runtime: &Runtime,
    storage: &mut NodeStorage,
) -> Vec<Folder> {
    let logs_dir = kubelet_dir.root.canonical(&kubelet.pod_logs_dir).unwrap_or_else(|_| (&kubelet.pod_logs_dir).into());
    let of_pods = [Path::new(kubelet_dir.layout.root_dir()), &logs_dir].map(|folder| mounts.locate(folder));
    let (node_device, image_device) = (of_pods[0].device, runtime.image_fs.as_ref().map(|(_, device)| *device));
    let mut finder = Finder { kubelet_dir, mounts, node_device, image_device, of_pods, found: Vec::new() };

    // A folder that is named twice keeps its first kind.
    for store in runtime.stores.iter().chain(runtime.image_fs.as_ref().map(|(folder, _)| folder)) {
        finder.add(Kind::Images, store);
    }
    SYSTEM_FOLDERS.iter().for_each(|folder| finder.add(Kind::System, Path::new(folder)));
    let volumes = kubelet_dir.api_pods.iter().flat_map(|pod| &pod.volumes);
    let writable = volumes.filter(|volume| !volume.writable_path.is_empty());
    for volume in writable.clone().filter(|volume| !volume.claim.is_empty()) {
        finder.add(Kind::LocalVolume, Path::new(&volume.writable_path));
    }
    PROVISIONER_FOLDERS.iter().for_each(|folder| finder.add_volumes_in(Path::new(folder)));
    writable.for_each(|volume| finder.add(Kind::HostPath, Path::new(&volume.writable_path)));

    let describe = |found: &Found| NodeFolder {
        kind: found.kind.into(),
        path: found.spelled.to_string_lossy().into(),
        on_image_fs: found.location.device != node_device,
        usage: None,
    };
    storage.folders = finder.found.iter().map(describe).collect();
    (0..finder.found.len()).map(|index| finder.folder(index, runtime)).collect()
}

impl Finder<'_> {
    fn add(&mut self, kind: Kind, spelled: &Path) {
        if self.found.len() == MAX_FOLDERS || self.found.iter().any(|found| found.spelled == spelled) {
            return;
        }
        let Some(canonical) = self.reach(spelled) else { return };
        let location = self.mounts.locate(&canonical);
        let stores = self.found.iter().filter(|found| found.kind == Kind::Images).map(|found| &found.location);
        let is_counted = self.found.iter().any(|found| found.location == location)
            || self.of_pods.iter().chain(stores.clone()).any(|counted| counted.path_to(&location).is_some());
        // A hostPath such as / or /var is a view of the whole node, and not one pod's data.
        let is_whole_node =
            kind != Kind::Images && stores.chain(&self.of_pods[..1]).any(|inner| location.path_to(inner).is_some());
        let is_folder = || self.on_this_machine(&canonical).is_dir();
        if self.is_watched(location.device) && !is_counted && !is_whole_node && is_folder() {
            self.found.push(Found { kind, spelled: spelled.into(), canonical, location });
        }
    }

    fn add_volumes_in(&mut self, folder: &Path) {
        let names = self.reach(folder).and_then(|canonical| self.kubelet_dir.root.list(canonical).ok());
        names.into_iter().flatten().take(MAX_FOLDERS).for_each(|name| self.add(Kind::LocalVolume, &folder.join(name)));
    }

    /// Resolves a path's symlinks, unless that would touch a mount other than the node's own disks.
    fn reach(&self, path: &Path) -> Option<PathBuf> {
        let layout = &self.kubelet_dir.layout;
        let may_touch = |step: &Path| {
            !node_mounts::is_left_out(layout, step.as_os_str().as_encoded_bytes())
                && self.mounts.holding(step).is_none_or(|mount| {
                    let leads_to_kubelet = Path::new(layout.root_dir()).starts_with(&mount.point);
                    !mount.can_hang && (leads_to_kubelet || self.is_watched(mount.device))
                })
        };
        self.kubelet_dir.root.canonical_if(path, &may_touch).ok()
    }

    /// Whether the kubelet evicts pods when this device fills.
    fn is_watched(&self, device: Device) -> bool {
        device == self.node_device || Some(device) == self.image_device
    }

    fn on_this_machine(&self, canonical: &Path) -> PathBuf {
        self.kubelet_dir.root.path().join(canonical.strip_prefix("/").unwrap_or(canonical))
    }

    /// Its walk leaves out every mount below it, and all that is counted on its own.
    fn folder(&self, index: usize, runtime: &Runtime) -> Folder {
        let Found { kind, spelled, canonical, location } = &self.found[index];
        let counted = self.of_pods.iter().chain(self.found.iter().map(|found| &found.location));
        let layers = runtime.layers.iter().filter_map(|layer| layer.upper_dir.strip_prefix(spelled).ok());
        let skipped =
            counted.filter_map(|other| location.path_to(other)).chain(layers).chain(self.mounts.below(canonical));
        let nested = skipped.map(|path| Nested { path: path.as_os_str().as_encoded_bytes().into(), device: None });
        let urgency = if matches!(kind, Kind::Images | Kind::System) { Urgency::Low } else { Urgency::Normal };
        Folder {
            nested: nested.collect(),
            ..Folder::new(self.on_this_machine(canonical), Slot::NodeFolder(index), urgency)
        }
    }
}
