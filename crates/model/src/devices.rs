//! Dynamic resource allocation: the devices that drivers publish, and the claims that pods make on them.

use serde::{Deserialize, Serialize};

use crate::{Meta, NodeSelector, Present, Quantity, SortedMap, Taint, Toleration, redact::redact};

/// Some or all of the devices of one pool.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceSlice {
    pub metadata: Meta,
    pub spec: ResourceSliceSpec,
}

impl ResourceSlice {
    pub(crate) fn redact(&mut self) {
        let attributes = self.spec.devices.iter_mut().flat_map(|device| device.attributes.values_mut());
        attributes.filter_map(|attribute| attribute.string.as_mut()).for_each(redact);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceSliceSpec {
    pub driver: String,
    pub pool: ResourcePool,
    /// Empty unless the devices are local to one node.
    pub node_name: String,
    pub node_selector: Option<NodeSelector>,
    pub per_device_node_selection: bool,
    pub devices: Vec<Device>,
    /// What the partitions of a physical device draw on.
    pub shared_counters: Vec<CounterSet>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourcePool {
    pub name: String,
    /// Only the slices of a pool's highest generation count.
    pub generation: i64,
    pub resource_slice_count: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Device {
    pub name: String,
    /// A name without a domain is in the driver's.
    pub attributes: SortedMap<DeviceAttribute>,
    pub capacity: SortedMap<DeviceAmount>,
    pub consumes_counters: Vec<CounterSet>,
    pub taints: Vec<Taint>,
    pub allow_multiple_allocations: bool,
}

/// Exactly one field is set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeviceAttribute {
    pub int: Option<i64>,
    pub bool: Option<bool>,
    pub string: Option<String>,
    pub version: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeviceAmount {
    pub value: Quantity,
}

/// The counters that a slice offers under one name, or what a device takes of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CounterSet {
    #[serde(alias = "counterSet")]
    pub name: String,
    pub counters: SortedMap<DeviceAmount>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeviceClass {
    pub metadata: Meta,
    pub spec: DeviceClassSpec,
}

impl DeviceClass {
    pub(crate) fn redact(&mut self) {
        self.spec.selectors.iter_mut().for_each(|selector| redact(&mut selector.cel.expression));
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeviceClassSpec {
    pub selectors: Vec<DeviceSelector>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeviceSelector {
    pub cel: CelSelector,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CelSelector {
    pub expression: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceClaim {
    pub metadata: Meta,
    pub spec: ResourceClaimSpec,
    pub status: ResourceClaimStatus,
}

impl ResourceClaim {
    /// The devices that it has been given.
    pub fn allocated(&self) -> impl Iterator<Item = &AllocatedDevice> {
        self.status.allocation.iter().flat_map(|allocation| &allocation.devices.results)
    }

    pub(crate) fn redact(&mut self) {
        let requests = self.spec.devices.requests.iter_mut();
        let alternatives = requests.flat_map(|request| request.exactly.iter_mut().chain(&mut request.first_available));
        alternatives.flat_map(|wanted| &mut wanted.selectors).for_each(|selector| redact(&mut selector.cel.expression));
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceClaimSpec {
    pub devices: DeviceClaim,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeviceClaim {
    pub requests: Vec<DeviceRequest>,
    pub constraints: Vec<DeviceConstraint>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeviceRequest {
    pub name: String,
    pub exactly: Option<WantedDevices>,
    pub first_available: Vec<WantedDevices>,
}

impl DeviceRequest {
    /// In order of preference. Empty for the API version `v1beta1`, whose shape is not read.
    pub fn alternatives(&self) -> impl Iterator<Item = &WantedDevices> {
        self.exactly.iter().chain(&self.first_available)
    }
}

/// An `ExactDeviceRequest` or a `DeviceSubRequest`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WantedDevices {
    /// Only a subrequest has one.
    pub name: String,
    pub device_class_name: String,
    pub selectors: Vec<DeviceSelector>,
    /// `ExactCount` or `All`.
    pub allocation_mode: String,
    pub count: Option<u32>,
    /// Such a request may have devices that are in use, and does not use them up.
    pub admin_access: bool,
    pub tolerations: Vec<Toleration>,
    /// A request for a share of each device.
    pub capacity: Option<Present>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeviceConstraint {
    /// Each as `REQUEST` or `REQUEST/SUBREQUEST`. Empty for all.
    pub requests: Vec<String>,
    pub match_attribute: String,
    pub distinct_attribute: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceClaimStatus {
    pub allocation: Option<DeviceAllocation>,
    /// One entry for each pod that uses it.
    pub reserved_for: Vec<Present>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeviceAllocation {
    pub devices: AllocatedDevices,
    /// Where the devices can be used. Absent for every node.
    pub node_selector: Option<NodeSelector>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AllocatedDevices {
    pub results: Vec<AllocatedDevice>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AllocatedDevice {
    pub driver: String,
    pub pool: String,
    pub device: String,
    pub admin_access: bool,
}

/// An entry of a pod's `spec.resourceClaims` or `status.resourceClaimStatuses`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodResourceClaim {
    pub name: String,
    /// Empty in the spec if the claim is made from a template, and in the status if none was needed.
    pub resource_claim_name: String,
}
