//! Nodes.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, de::IgnoredAny};

use crate::{Condition, Meta, Resources, redact::redact};

pub const ZONE_LABEL: &str = "topology.kubernetes.io/zone";
pub const REGION_LABEL: &str = "topology.kubernetes.io/region";
pub const BETA_ZONE_LABEL: &str = "failure-domain.beta.kubernetes.io/zone";
pub const BETA_REGION_LABEL: &str = "failure-domain.beta.kubernetes.io/region";
pub const HOSTNAME_LABEL: &str = "kubernetes.io/hostname";

/// On Azure an availability zone is spelled `REGION-NUMBER`, and a fault domain is a bare number.
pub fn is_azure_fault_domain(zone: &str) -> bool {
    !zone.is_empty() && zone.bytes().all(|byte| byte.is_ascii_digit())
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub metadata: Meta,
    pub spec: NodeSpec,
    pub status: NodeStatus,
}

impl Node {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// The zone, by the current label or else the deprecated one. `None` where that holds an Azure fault domain.
    pub fn zone(&self) -> Option<&str> {
        self.zone_label().filter(|_| !self.is_in_fault_domain())
    }

    /// Whether this is an Azure node outside any availability zone. Its zone labels then hold its fault domain, as
    /// `GetZoneByNodeName` of cloud-provider-azure writes them.
    pub fn is_in_fault_domain(&self) -> bool {
        let is_on_azure = || {
            self.spec.provider_id.starts_with("azure:")
                || self.metadata.labels.keys().any(|key| key.contains(".azure.com/"))
        };
        self.zone_label().is_some_and(is_azure_fault_domain) && is_on_azure()
    }

    fn zone_label(&self) -> Option<&str> {
        self.metadata.label(ZONE_LABEL).or_else(|| self.metadata.label(BETA_ZONE_LABEL))
    }

    pub fn condition(&self, r#type: &str) -> Option<&Condition> {
        Condition::find(&self.status.conditions, r#type)
    }

    /// Whether the `Ready` condition is true. The autoscaler's own test is stricter.
    pub fn is_ready(&self) -> bool {
        self.condition("Ready").is_some_and(Condition::is_true)
    }

    pub fn taint(&self, key: &str) -> Option<&Taint> {
        self.spec.taints.iter().find(|taint| taint.key == key)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSpec {
    #[serde(rename = "providerID")]
    pub provider_id: String,
    pub unschedulable: bool,
    pub taints: Vec<Taint>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
    pub time_added: Option<Timestamp>,
}

impl fmt::Display for Taint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value.as_str() {
            "" => write!(formatter, "{}:{}", self.key, self.effect),
            value => write!(formatter, "{}={value}:{}", self.key, self.effect),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeStatus {
    pub capacity: Resources,
    pub allocatable: Resources,
    pub conditions: Vec<Condition>,
    pub addresses: Vec<NodeAddress>,
    pub node_info: NodeInfo,
    /// This can show that a dump has left out pods. A [`Cluster`](crate::Cluster) does not keep it.
    #[serde(rename = "images", deserialize_with = "has_items", skip_serializing)]
    pub has_images: bool,
    /// The attachable volumes that the kubelet has mounted or is about to. It keeps them from being detached.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub volumes_in_use: Vec<String>,
    /// What the attach/detach controller has attached, and has not begun to detach.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub volumes_attached: Vec<AttachedVolume>,
}

impl NodeStatus {
    pub(crate) fn prune(&mut self) {
        self.conditions.iter_mut().for_each(Condition::prune);
        // A name holds the volume's handle, in which some drivers put a login.
        let attached = self.volumes_attached.iter_mut().map(|volume| &mut volume.name);
        attached.chain(&mut self.volumes_in_use).for_each(redact);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachedVolume {
    /// `kubernetes.io/csi/DRIVER^HANDLE` for a CSI volume, as in `volumesInUse`.
    pub name: String,
}

pub(crate) fn has_items<'de, D: Deserializer<'de>>(list: D) -> Result<bool, D::Error> {
    Option::<Vec<IgnoredAny>>::deserialize(list).map(|items| items.is_some_and(|items| !items.is_empty()))
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeAddress {
    pub r#type: String,
    pub address: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeInfo {
    #[serde(rename = "bootID")]
    pub boot_id: String,
    pub kubelet_version: String,
}
