//! What a path under the kubelet's root folder stands for.

use nodewise_proto::v1::{Kubelet, VolumeMount};
use serde::Deserialize;

use super::{Mount, server};
use crate::HostRoot;

/// Plugins whose data the kubelet itself keeps on the node.
pub(crate) const NODE_LOCAL_PLUGINS: &[&str] =
    &["configmap", "downward-api", "empty-dir", "git-repo", "projected", "secret"];

/// The kubelet's folders, spelled as its mount table spells them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    root_dir: String,
}

/// The `vol_data.json` that the kubelet writes beside a CSI mount.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct VolumeData {
    pub driver_name: String,
    pub volume_lifecycle_mode: String,
}

impl Layout {
    pub fn of(root: &HostRoot, kubelet: &Kubelet) -> Self {
        let canonical = root.canonical(&kubelet.root_dir);
        let root_dir = canonical.as_ref().map_or(kubelet.root_dir.as_str().into(), |path| path.to_string_lossy());
        Self { root_dir: root_dir.trim_end_matches('/').into() }
    }

    pub fn root_dir(&self) -> &str {
        &self.root_dir
    }

    /// The rest of a path that is under the root folder.
    pub(crate) fn relative<'a>(&self, path: &'a [u8]) -> Option<&'a [u8]> {
        path.strip_prefix(self.root_dir.as_bytes())?.strip_prefix(b"/")
    }

    /// Ties a mount to its pod, volume, driver and server. `None` unless a driver or a server is behind it.
    pub fn volume(&self, root: &HostRoot, mount: &Mount) -> Option<VolumeMount> {
        let relative = String::from_utf8_lossy(self.relative(&mount.point)?);
        let parts: Vec<&str> = relative.split('/').collect();
        let driver_in = |folder: &[&str]| self.volume_data(root, &folder.join("/")).driver_name;
        let (plugin, pod_uid, volume, driver) = match parts[..] {
            ["pods", uid, "volumes", "kubernetes.io~csi", name, ..] => ("csi", uid, name, driver_in(&parts[..5])),
            ["pods", uid, "volumes", folder, name, ..] => {
                (folder.strip_prefix("kubernetes.io~").unwrap_or(folder), uid, name, String::new())
            }
            ["plugins", "kubernetes.io", "csi", "volumeDevices", "publish", name, uid] => {
                ("csi", uid, name, driver_in(&[&parts[..4], &[name, "data"]].concat()))
            }
            ["plugins", "kubernetes.io", "csi", "pv", name, "globalmount", ..] => {
                ("csi", "", name, driver_in(&parts[..5]))
            }
            ["plugins", "kubernetes.io", "csi", driver, _, "globalmount", ..] => ("csi", "", "", driver.into()),
            ["plugins", "kubernetes.io", plugin, _, ..] if plugin != "csi" => (plugin, "", "", String::new()),
            _ => return None,
        };
        (mount.is_remote() || !NODE_LOCAL_PLUGINS.contains(&plugin)).then(|| VolumeMount {
            pod_uid: pod_uid.into(),
            volume: volume.into(),
            plugin: plugin.into(),
            driver,
            ..describe(root, mount)
        })
    }

    /// Reads the `vol_data.json` in a folder, which is relative to the root folder. It is empty if that fails.
    pub(crate) fn volume_data(&self, root: &HostRoot, folder: &str) -> VolumeData {
        let text = root.read_text(format!("{}/{folder}/vol_data.json", self.root_dir), 64 << 10);
        text.ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
    }
}

/// The path, type and servers of a mount, whether or not it belongs to a volume.
pub(crate) fn describe(root: &HostRoot, mount: &Mount) -> VolumeMount {
    VolumeMount {
        path: mount.path().into(),
        fs_type: mount.fs_type.clone(),
        servers: server::addresses(root, mount),
        ..VolumeMount::default()
    }
}
