//! Finds the container runtime's store and each container's writable layer, without asking the runtime.

use std::path::{Path, PathBuf};

use nodewise_proto::v1::{RuntimeStorage, runtime_storage::Layout};
use serde_json::Value;

use super::{kubelet_dir::KubeletDir, node_mounts::NodeMounts};
use crate::{
    HostRoot,
    cgroups::ContainerName,
    mounts::{Device, Mount},
    root::MAX_CONFIG_BYTES,
};

/// Where a store is looked for when no mount shows it.
const USUAL_STORES: &[&str] = &[
    "/var/lib/rancher/k3s/agent/containerd",
    "/var/lib/rancher/rke2/agent/containerd",
    "/var/lib/k0s/containerd",
    "/var/snap/microk8s/common/var/lib/containerd",
    "/var/lib/containerd",
    "/var/lib/containers/storage",
];
const CRIO_DROP_INS: &str = "/etc/crio/crio.conf.d";
const MAX_CONTAINER_LIST_BYTES: u64 = 4 << 20;
const NO_LAYERS: &str = "the mount table shows no overlay of a containerd or CRI-O container in /var/log/containers";

/// An overlay that containerd or CRI-O has mounted as the root of a container or a sandbox.
#[derive(Debug)]
pub(super) struct RootMount {
    is_crio: bool,
    /// containerd's ID of the container, or CRI-O's of its layer.
    id: String,
    upper_dir: PathBuf,
}

impl RootMount {
    pub fn of(mount: &Mount) -> Option<Self> {
        let point = (mount.fs_type == "overlay").then(|| mount.path())?;
        let mut parts = point.rsplit('/');
        let (is_crio, id) = match [parts.next()?, parts.next()?, parts.next()?] {
            ["rootfs", id, "k8s.io"] => (false, id),
            ["merged", id, "overlay"] => (true, id),
            _ => return None,
        };
        Some(Self { is_crio, id: id.into(), upper_dir: mount.upper_dir()? })
    }

    /// CRI-O's layers are `STORE/overlay/ID/diff`, and containerd's are `STORE/SNAPSHOTTER/snapshots/NUMBER/fs`.
    fn store(&self) -> Option<&Path> {
        let above = self.upper_dir.ancestors().nth(3)?;
        let is_in_store = above.file_name()?.as_encoded_bytes().starts_with(b"io.containerd.snapshotter.");
        if is_in_store { above.parent() } else { Some(above) }
    }
}

/// A running container's writable layer.
pub(super) struct Layer<'a> {
    pub container: &'a ContainerName,
    pub upper_dir: &'a Path,
}

pub(super) struct Runtime<'a> {
    pub layers: Vec<Layer<'a>>,
    /// The folder with the writable layers, and then the one with the images if that is another.
    pub stores: Vec<PathBuf>,
    /// A folder on the image file system, and its device, if that is not nodefs.
    pub image_fs: Option<(PathBuf, Device)>,
    layout: Layout,
}

impl<'a> Runtime<'a> {
    pub fn find(kubelet_dir: &'a KubeletDir, roots: &'a [RootMount], mounts: &NodeMounts) -> Self {
        let root = kubelet_dir.root;
        let layers = layers(kubelet_dir, roots);
        // Another engine on the node, such as Podman, can have a store too, so a pod's own layer says which counts.
        let in_use = roots.iter().find(|at| layers.first().is_none_or(|layer| layer.upper_dir == at.upper_dir));
        let usual = || USUAL_STORES.iter().map(Path::new).find(|store| root.exists(store));
        let Some(store) = in_use.and_then(RootMount::store).or_else(usual) else {
            return Self { layers, stores: Vec::new(), image_fs: None, layout: Layout::Unspecified };
        };
        let image_store = in_use.filter(|at| at.is_crio).and_then(|_| crio_image_store(root));
        let image_store = image_store.filter(|store| mounts.holding(store).is_none_or(|mount| !mount.can_hang));

        let node_device = mounts.locate(Path::new(kubelet_dir.layout.root_dir())).device;
        let apart = |folder: &Path| {
            let folder = root.canonical(folder).unwrap_or_else(|_| folder.into());
            let device = mounts.locate(&folder).device;
            (device != node_device).then_some((folder, device))
        };
        // The snapshotter's folder can be a file system of its own, and that is the one that the kubelet watches.
        let layers_dir = in_use.and_then(|at| at.upper_dir.ancestors().nth(2)).unwrap_or(store);
        let (layout, image_fs) = match (apart(layers_dir), image_store.as_deref().and_then(apart)) {
            (None, None) => (Layout::Single, None),
            (None, images) => (Layout::SplitImageFs, images),
            (layers, _) => (Layout::SeparateImageFs, layers),
        };
        Self { layers, stores: [store.into()].into_iter().chain(image_store).collect(), image_fs, layout }
    }

    pub fn describe(&self) -> RuntimeStorage {
        let layers_problem = if self.layers.is_empty() { NO_LAYERS } else { "" }.into();
        RuntimeStorage { layout: self.layout.into(), image_disk: None, layers_problem }
    }
}

/// Sandboxes have no log and so no name. The kubelet does not count their layers either.
fn layers<'a>(kubelet_dir: &'a KubeletDir, roots: &'a [RootMount]) -> Vec<Layer<'a>> {
    let mut crio_stores: Vec<&Path> = roots.iter().filter(|at| at.is_crio).filter_map(RootMount::store).collect();
    crio_stores.dedup();
    let mut crio_ids = Vec::new();
    for store in crio_stores.into_iter().take(4) {
        for file in ["overlay-containers/containers.json", "overlay-containers/volatile-containers.json"] {
            let bytes = kubelet_dir.root.read(store.join(file), MAX_CONTAINER_LIST_BYTES).unwrap_or_default();
            let list: Value = serde_json::from_slice(&bytes).unwrap_or_default();
            for container in list.as_array().into_iter().flatten() {
                let field = |name: &str| container[name].as_str().unwrap_or_default().to_owned();
                crio_ids.push((field("layer"), field("id")));
            }
        }
    }
    let layer = |at: &'a RootMount| {
        let id = if at.is_crio { &crio_ids.iter().find(|(layer, _)| *layer == at.id)?.1 } else { &at.id };
        Some(Layer { container: kubelet_dir.names.container(id)?, upper_dir: &at.upper_dir })
    };
    roots.iter().filter_map(layer).collect()
}

/// The last `imagestore` setting in CRI-O's files, which moves its images away from its writable layers.
fn crio_image_store(root: &HostRoot) -> Option<PathBuf> {
    let drop_ins =
        root.list(CRIO_DROP_INS).unwrap_or_default().into_iter().map(|name| Path::new(CRIO_DROP_INS).join(name));
    let files = ["/etc/containers/storage.conf", "/etc/crio/crio.conf"].map(PathBuf::from).into_iter().chain(drop_ins);
    let mut store = None;
    for file in files {
        for line in root.read_text(file, MAX_CONFIG_BYTES).unwrap_or_default().lines() {
            let setting = line.split_once('=').filter(|(key, _)| key.trim() == "imagestore");
            let path = setting.and_then(|(_, value)| value.split(['"', '\'']).nth(1)).filter(|path| !path.is_empty());
            store = path.map(PathBuf::from).or(store);
        }
    }
    store
}
