//! The identity of what gets attached. Two PersistentVolumes with one handle are one disk to the controller.

use std::borrow::Cow;

use nodewise_findings::short_digest;
use nodewise_model::{PersistentVolume, redact::REDACTED};
use nodewise_placement::translation::{self, Plugin};

const SHA256_BYTES: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::volumes) struct DiskId<'a> {
    /// Empty for a volume that no CSI driver serves. Its handle is then the PersistentVolume's name.
    pub driver: &'a str,
    handle: Cow<'a, str>,
}

impl<'a> DiskId<'a> {
    /// An in-tree disk has the driver and the handle that it is translated to.
    pub fn of(volume: &'a PersistentVolume) -> Self {
        let source = &volume.spec.source;
        let of_csi = source.csi.as_ref().map(|csi| (csi.driver.as_str(), Cow::from(&csi.volume_handle)));
        let translated = || {
            let (plugin, _) = Plugin::of(source)?;
            Some((plugin.driver, translation::handle(source, &volume.metadata.labels).ok()?.into()))
        };
        match of_csi.or_else(translated).filter(|(_, handle)| !handle.is_empty()) {
            Some((driver, handle)) => Self { driver, handle },
            None => Self { driver: "", handle: (&volume.metadata.name).into() },
        }
    }

    /// Reads an entry of a node's `volumesInUse` or `volumesAttached`.
    pub fn from_unique_name(name: &'a str) -> Option<Self> {
        let (driver, handle) = name.strip_prefix("kubernetes.io/csi/")?.split_once('^')?;
        Some(Self { driver, handle: handle.into() })
    }

    /// The name of the folder in which the kubelet stages it. `None` if the handle is not known.
    pub fn staging_folder(&self) -> Option<String> {
        let is_known = !self.driver.is_empty() && !self.handle.contains(REDACTED);
        is_known.then(|| short_digest(&self.handle, SHA256_BYTES))
    }
}

/// Mirrors `IsMultiAttachAllowed`, which reads the volume's access modes and not the claim's.
pub(in crate::volumes) fn is_for_one_node(volume: &PersistentVolume) -> bool {
    let modes = &volume.spec.access_modes;
    !modes.is_empty() && !modes.iter().any(|mode| mode == "ReadWriteMany" || mode == "ReadOnlyMany")
}
