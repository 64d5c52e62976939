//! Where a volume's data lives, for a pod's volume and a PersistentVolume alike.

use serde::{Deserialize, Serialize};

use crate::{Labels, PersistentVolumeClaim, Present, Quantity, redact::remove_login};

/// A pod's volume. One with no source set is of a type that no rule reads, such as a Secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Volume {
    pub name: String,
    pub empty_dir: Option<EmptyDirSource>,
    pub persistent_volume_claim: Option<ClaimSource>,
    /// Its claim is named `<pod>-<volume>`.
    pub ephemeral: Option<Box<EphemeralSource>>,
    /// No rule reads this, but nearly every pod has one. Declaring it lets serde skip it, whereas `flatten` would first
    /// copy it into a buffer.
    #[serde(skip_serializing)]
    pub(crate) projected: Unread,
    #[serde(flatten)]
    pub source: Source,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct Unread {}

impl Volume {
    /// The claim behind this volume of the named pod.
    pub fn claim_name(&self, pod: &str) -> Option<String> {
        match &self.persistent_volume_claim {
            Some(source) => Some(source.claim_name.clone()),
            None => self.ephemeral.as_ref().map(|_| format!("{pod}-{}", self.name)),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EmptyDirSource {
    pub medium: String,
    pub size_limit: Option<Quantity>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSource {
    pub claim_name: String,
    pub read_only: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EphemeralSource {
    pub volume_claim_template: PersistentVolumeClaim,
}

/// The sources that both a pod's volume and a PersistentVolume can have. At most one is set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    pub host_path: Option<Box<PathSource>>,
    pub local: Option<Box<PathSource>>,
    pub csi: Option<Box<CsiSource>>,
    pub nfs: Option<Box<NetworkSource>>,
    pub iscsi: Option<Box<NetworkSource>>,
    pub rbd: Option<Box<NetworkSource>>,
    pub cephfs: Option<Box<NetworkSource>>,
    pub gce_persistent_disk: Option<Box<DiskSource>>,
    pub aws_elastic_block_store: Option<Box<DiskSource>>,
    pub cinder: Option<Box<DiskSource>>,
    pub azure_disk: Option<Box<DiskSource>>,
    pub azure_file: Option<Present>,
    pub vsphere_volume: Option<Box<DiskSource>>,
    pub portworx_volume: Option<Box<DiskSource>>,
}

impl Source {
    /// The address or name of the storage server, where the source gives one.
    pub fn server(&self) -> Option<&str> {
        let mut network = [&self.nfs, &self.iscsi, &self.rbd, &self.cephfs].into_iter().flatten();
        let addresses: Vec<&String> = match (&self.csi, network.next()) {
            (Some(csi), _) => csi.volume_attributes.values().collect(),
            (_, Some(source)) => [&source.server, &source.target_portal].into_iter().chain(&source.monitors).collect(),
            _ => return None,
        };
        addresses.into_iter().map(String::as_str).find(|address| !address.is_empty())
    }

    pub(crate) fn prune(&mut self) {
        // Volume attributes are free-form, and some drivers put credentials in them.
        if let Some(csi) = &mut self.csi {
            csi.volume_attributes.retain(|key, _| ["monitors", "server", "targetPortal"].contains(&key.as_str()));
            csi.volume_attributes.values_mut().for_each(remove_login);
        }
        for source in [&mut self.nfs, &mut self.iscsi, &mut self.rbd, &mut self.cephfs].into_iter().flatten() {
            let NetworkSource { server, target_portal, monitors, .. } = &mut **source;
            [server, target_portal].into_iter().chain(monitors).for_each(remove_login);
        }
        if let Some(disk) = &mut self.azure_disk {
            remove_login(&mut disk.id);
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PathSource {
    pub path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiSource {
    pub driver: String,
    pub volume_handle: String,
    /// Only the attributes that name a server.
    pub volume_attributes: Labels,
}

/// An NFS, iSCSI, RBD or CephFS source. Each sets its own fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkSource {
    pub server: String,
    pub target_portal: String,
    pub iqn: String,
    pub monitors: Vec<String>,
    pub pool: String,
    pub image: String,
    pub read_only: bool,
}

/// An in-tree cloud disk.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DiskSource {
    /// The disk's name, which each cloud spells in a field of its own.
    #[serde(rename = "volumeID", alias = "pdName", alias = "diskURI", alias = "volumePath")]
    pub id: String,
    /// The `kind` of an Azure disk. It is empty for other clouds.
    pub kind: String,
    pub read_only: bool,
}
