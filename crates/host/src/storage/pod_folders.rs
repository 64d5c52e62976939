//! Finds what the kubelet charges to pods: emptyDirs, writable layers, logs and configuration volumes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use nodewise_proto::v1::{ContainerUsage, EmptyDir, Kubelet, NodeStorage, PodUsage};

use super::{
    folder::{Folder, Slot, Urgency},
    kubelet_dir::KubeletDir,
    mount_index::MountIndex,
    runtime::Layer,
    walk,
};

const MAX_EMPTY_DIRS: usize = 1000;
const MAX_CONTAINERS: usize = 2000;
/// Besides emptyDirs, these are on disk and count as ephemeral storage (`IsLocalEphemeralVolume`).
const CONFIG_PLUGINS: [&str; 2] = ["volumes/kubernetes.io~configmap", "volumes/kubernetes.io~git-repo"];

/// The emptyDirs, in order of pod UID and name.
pub(super) fn empty_dirs(kubelet_dir: &KubeletDir, mount_index: &MountIndex, storage: &mut NodeStorage) -> Vec<Folder> {
    let mut folders = Vec::new();
    for uid in &kubelet_dir.pod_uids {
        let plugin = kubelet_dir.root.resolve(kubelet_dir.path(&format!("pods/{uid}/volumes/kubernetes.io~empty-dir")));
        for (volume, path) in plugin.as_deref().map(entries).unwrap_or_default() {
            if folders.len() == MAX_EMPTY_DIRS {
                storage.problem = format!("the node has more than {MAX_EMPTY_DIRS} emptyDirs: the rest are left out");
                return folders;
            }
            let (namespace, pod) = kubelet_dir.name_of(uid);
            let mounts = mount_index.empty_dirs.get(&(uid.clone(), volume.clone())).cloned().unwrap_or_default();
            let medium = mounts.medium.into();
            let named = EmptyDir { pod_uid: uid.clone(), namespace, pod, volume, medium, ..EmptyDir::default() };
            folders.push(Folder {
                pod_uid: uid.clone(),
                nested: mounts.nested,
                covered_by: mounts.covered_by,
                ..Folder::new(path, Slot::EmptyDir(Box::new(named)), Urgency::High)
            });
        }
    }
    folders
}

/// Lists in `storage` every pod that has a log folder, with its containers, and returns their folders.
pub(super) fn containers(
    kubelet_dir: &KubeletDir,
    kubelet: &Kubelet,
    layers: &[Layer],
    storage: &mut NodeStorage,
) -> Vec<Folder> {
    let Ok(logs_dir) = kubelet_dir.root.resolve(&kubelet.pod_logs_dir) else { return Vec::new() };
    let (mut folders, mut count) = (Vec::new(), 0);
    for (pod, (uid, name)) in kubelet_dir.names.pods().enumerate() {
        let has_limit = kubelet_dir.api_pod(uid).is_some_and(|pod| pod.ephemeral_limit_bytes.is_some());
        let urgency = if has_limit { Urgency::High } else { Urgency::Normal };
        let of_pod = |path, slot, urgency| Folder { pod_uid: uid.into(), ..Folder::new(path, slot, urgency) };
        let mut usage = PodUsage {
            pod_uid: uid.into(),
            namespace: name.namespace.clone(),
            pod: name.name.clone(),
            ..PodUsage::default()
        };

        let logs = entries(&logs_dir.join(format!("{}_{}_{uid}", name.namespace, name.name)));
        count += logs.len();
        if count > MAX_CONTAINERS {
            storage.problem = format!("the node has more than {MAX_CONTAINERS} containers: the rest are left out");
            break;
        }
        for (container, (name, path)) in logs.into_iter().enumerate() {
            // Nothing is mounted among logs, so they are walked even after their pod has ended.
            folders.push(Folder::new(path, Slot::Logs { pod, container }, urgency));
            let layer = layers.iter().rfind(|layer| layer.container.pod_uid == uid && layer.container.name == name);
            let upper_dir = layer.and_then(|layer| kubelet_dir.root.resolve(layer.upper_dir).ok());
            folders.extend(upper_dir.map(|path| of_pod(path, Slot::WritableLayer { pod, container }, urgency)));
            usage.containers.push(ContainerUsage { name, running: layer.is_some(), ..ContainerUsage::default() });
        }

        if let Ok(own) = kubelet_dir.root.resolve(kubelet_dir.path(&format!("pods/{uid}"))) {
            usage.hosts_file_bytes = walk::allocated_bytes(&own.join("etc-hosts"));
            for plugin in CONFIG_PLUGINS.into_iter().filter(|plugin| fs::symlink_metadata(own.join(plugin)).is_ok()) {
                let path = kubelet_dir.root.resolve(kubelet_dir.path(&format!("pods/{uid}/{plugin}")));
                folders.extend(path.map(|path| of_pod(path, Slot::ConfigVolumes { pod }, Urgency::Normal)));
            }
        }
        storage.pods.push(usage);
    }
    folders
}

/// The folders in a folder, with their paths, by name. The kubelet makes no name that is not UTF-8.
fn entries(folder: &Path) -> Vec<(String, PathBuf)> {
    // The listing gives each entry's type, so a mount on an entry is not touched.
    let listed = fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = listed.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let mut found: Vec<_> =
        folders.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path()))).collect();
    found.sort();
    found
}
