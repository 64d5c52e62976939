//! Volumes, claims, classes and what CSI drivers publish.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    LabelSelector, Labels, Meta, NodeSelector, NodeSelectorTerm, ObjectReference, Quantity, Source,
    redact::{REDACTED, redact, redacted},
};

const BETA_CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";
/// Marks a StorageClass as the default, with the value `true`.
pub const DEFAULT_CLASS_ANNOTATION: &str = "storageclass.kubernetes.io/is-default-class";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PersistentVolume {
    pub metadata: Meta,
    pub spec: PersistentVolumeSpec,
    pub status: PhaseStatus,
}

impl PersistentVolume {
    /// The terms of its node affinity. `None` allows every node.
    pub fn affinity(&self) -> Option<&[NodeSelectorTerm]> {
        self.spec.node_affinity.required.as_ref().map(|selector| selector.node_selector_terms.as_slice())
    }

    pub fn class_name(&self) -> &str {
        self.metadata.annotation(BETA_CLASS_ANNOTATION).unwrap_or(&self.spec.storage_class_name)
    }

    /// Whether the volume is known to be smaller than the claim requests. An unknown size rules nothing out.
    pub fn is_too_small_for(&self, claim: &PersistentVolumeClaim) -> bool {
        let sizes = self.spec.capacity.storage.zip(claim.spec.resources.requests.storage);
        sizes.is_some_and(|(capacity, request)| capacity < request)
    }

    pub(crate) fn prune(&mut self) {
        // Handles are compared to count disks, so one that holds a credential must still differ from the others.
        if let Some(csi) = &mut self.spec.source.csi
            && redacted(&csi.volume_handle) != csi.volume_handle
        {
            csi.volume_handle = format!("{REDACTED} {}", self.metadata.name);
        }
        self.spec.source.prune();
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PersistentVolumeSpec {
    pub capacity: StorageSize,
    pub access_modes: Vec<String>,
    pub claim_ref: Option<ObjectReference>,
    pub storage_class_name: String,
    pub volume_mode: String,
    pub volume_attributes_class_name: String,
    pub node_affinity: VolumeNodeAffinity,
    #[serde(flatten)]
    pub source: Source,
}

/// A resource list of a volume or a claim, in which only `storage` is allowed. A map would take 500 bytes for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StorageSize {
    /// `None` means unknown, not zero: the aggregator of an earlier release dropped the sizes of bound volumes and
    /// claims, so its snapshots lack them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage: Option<Quantity>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeNodeAffinity {
    pub required: Option<NodeSelector>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PhaseStatus {
    pub phase: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PersistentVolumeClaim {
    pub metadata: Meta,
    pub spec: ClaimSpec,
    pub status: PhaseStatus,
}

impl PersistentVolumeClaim {
    /// Mirrors the scheduler's `isPVCFullyBound`, which looks at the annotation and not at the phase.
    pub fn is_bound(&self) -> bool {
        !self.spec.volume_name.is_empty() && self.metadata.annotation("pv.kubernetes.io/bind-completed").is_some()
    }

    /// The node for which the scheduler asked to have a volume made. It stays on the claim after binding.
    pub fn selected_node(&self) -> Option<&str> {
        self.metadata.annotation("volume.kubernetes.io/selected-node")
    }

    pub fn class_name(&self) -> &str {
        self.requested_class().unwrap_or_default()
    }

    /// `None` leaves the choice to the default class. An empty name asks for a volume that has no class.
    pub fn requested_class(&self) -> Option<&str> {
        self.metadata.annotation(BETA_CLASS_ANNOTATION).or(self.spec.storage_class_name.as_deref())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSpec {
    pub access_modes: Vec<String>,
    pub resources: ClaimResources,
    pub selector: Option<LabelSelector>,
    pub storage_class_name: Option<String>,
    pub volume_name: String,
    pub volume_mode: String,
    pub volume_attributes_class_name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimResources {
    pub requests: StorageSize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StorageClass {
    pub metadata: Meta,
    pub provisioner: String,
    /// Only the parameters that choose a zone.
    pub parameters: Labels,
    pub volume_binding_mode: String,
    pub allowed_topologies: Vec<NodeSelectorTerm>,
}

impl StorageClass {
    /// Whether the class provisions volumes dynamically, and is not just a name for statically created ones.
    pub fn provisions(&self) -> bool {
        !matches!(self.provisioner.as_str(), "" | "kubernetes.io/no-provisioner")
    }

    pub fn is_default(&self) -> bool {
        let keys = [DEFAULT_CLASS_ANNOTATION, "storageclass.beta.kubernetes.io/is-default-class"];
        keys.into_iter().any(|key| self.metadata.annotation(key) == Some("true"))
    }

    pub fn waits_for_consumer(&self) -> bool {
        self.volume_binding_mode == "WaitForFirstConsumer"
    }

    pub(crate) fn prune(&mut self) {
        let kept = ["availability", "zone", "zones"];
        self.parameters.retain(|key, _| kept.iter().any(|name| key.eq_ignore_ascii_case(name)));
        self.parameters.values_mut().for_each(redact);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiNode {
    pub metadata: Meta,
    pub spec: CsiNodeSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiNodeSpec {
    pub drivers: Vec<CsiNodeDriver>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiNodeDriver {
    pub name: String,
    pub topology_keys: Vec<String>,
    pub allocatable: AttachLimit,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachLimit {
    /// Absent means unlimited.
    pub count: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiDriver {
    pub metadata: Meta,
    pub spec: CsiDriverSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiDriverSpec {
    pub storage_capacity: bool,
    pub prevent_pod_scheduling_if_missing: bool,
    /// The API server sets this to true where it is left out. It is absent in manifests and in early snapshots.
    pub attach_required: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiStorageCapacity {
    pub metadata: Meta,
    pub storage_class_name: String,
    pub node_topology: Option<LabelSelector>,
    pub capacity: Option<Quantity>,
    pub maximum_volume_size: Option<Quantity>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeAttachment {
    pub metadata: Meta,
    pub spec: AttachmentSpec,
    pub status: AttachmentStatus,
}

impl VolumeAttachment {
    pub(crate) fn prune(&mut self) {
        let errors = [&mut self.status.attach_error, &mut self.status.detach_error];
        errors.into_iter().flatten().for_each(|error| redact(&mut error.message));
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachmentStatus {
    /// `None` means unknown: the snapshots of an earlier release have no status.
    pub attached: Option<bool>,
    pub attach_error: Option<Box<VolumeError>>,
    pub detach_error: Option<Box<VolumeError>>,
}

/// The driver's last answer, which the attacher rewrites at each try.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeError {
    pub message: String,
    pub time: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachmentSpec {
    pub attacher: String,
    pub node_name: String,
    pub source: AttachmentSource,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachmentSource {
    pub persistent_volume_name: String,
}
