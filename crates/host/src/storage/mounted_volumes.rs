//! Names every CSI volume that has a mount, so that an attachment can be told to be real or stale.

use std::collections::BTreeSet;

use nodewise_proto::v1::MountedVolumes;

/// Several times what any cloud lets one node attach.
const MAX_LISTED: usize = 2000;

#[derive(Debug, Default)]
pub(super) struct MountedVolumeNames {
    names: BTreeSet<String>,
    staged_handle_hashes: BTreeSet<String>,
}

impl MountedVolumeNames {
    /// Takes a mount point relative to the kubelet's root folder.
    pub fn note(&mut self, relative: &str) {
        let parts: Vec<&str> = relative.split('/').collect();
        let (set, name) = match parts[..] {
            ["pods", _, "volumes" | "volumeDevices", "kubernetes.io~csi", name, ..]
            | ["pods", _, "volume-subpaths", name, ..]
            | ["plugins", "kubernetes.io", "csi", "volumeDevices", "publish" | "staging", name, ..]
            | ["plugins", "kubernetes.io", "csi", "volumeDevices" | "pv", name, ..] => (&mut self.names, name),
            ["plugins", "kubernetes.io", "csi", _, hash, ..] => (&mut self.staged_handle_hashes, hash),
            _ => return,
        };
        if set.len() <= MAX_LISTED {
            set.insert(name.into());
        }
    }

    /// `None` if there were too many, since a partial list would make a mounted volume look stale.
    pub fn complete_list(&self) -> Option<MountedVolumes> {
        let list = |set: &BTreeSet<String>| (set.len() <= MAX_LISTED).then(|| set.iter().cloned().collect());
        let (names, staged_handle_hashes) = (list(&self.names)?, list(&self.staged_handle_hashes)?);
        Some(MountedVolumes { names, staged_handle_hashes, copies_unknown: false })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_systems_block_devices_subpaths_and_staging_folders_all_count() {
        let mut mounted = MountedVolumeNames::default();
        for path in [
            "pods/1/volumes/kubernetes.io~csi/a-files/mount",
            "pods/1/volume-subpaths/b-subpath/main/0",
            "pods/1/volumes/kubernetes.io~secret/token",
            "plugins/kubernetes.io/csi/volumeDevices/publish/c-published/1",
            "plugins/kubernetes.io/csi/volumeDevices/staging/d-staged/device",
            "plugins/kubernetes.io/csi/volumeDevices/e-mapped/dev/1",
            "plugins/kubernetes.io/csi/pv/f-old-layout/globalmount",
            "plugins/kubernetes.io/csi/rbd.csi.ceph.com/0a1b/globalmount/handle",
        ] {
            mounted.note(path);
        }
        let list = mounted.complete_list().unwrap();
        assert_eq!(list.names, ["a-files", "b-subpath", "c-published", "d-staged", "e-mapped", "f-old-layout"]);
        assert_eq!(list.staged_handle_hashes, ["0a1b"]);

        (0..MAX_LISTED).for_each(|number| mounted.note(&format!("pods/1/volume-subpaths/{number}/main/0")));
        assert_eq!(mounted.complete_list(), None);
    }
}
