//! A pod's status.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{ContainerStatus, PodConditions, PodResourceClaim, Rare};

/// The fields that differ between replicas. It dereferences to the others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PodStatus {
    pub pod_ip: Box<str>,
    pub start_time: Option<Timestamp>,
    pub conditions: PodConditions,
    pub(crate) common: Arc<CommonStatus>,
}

/// The fields of a status that most pods have in common with many others, and so share.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CommonStatus {
    pub phase: Phase,
    /// Why the kubelet stopped the pod, and its account of that. Both are empty unless it was an eviction.
    pub reason: StopReason,
    pub message: Rare<str>,
    pub nominated_node_name: Rare<str>,
    pub container_statuses: Arc<[ContainerStatus]>,
    pub init_container_statuses: Arc<[ContainerStatus]>,
    pub resource_claim_statuses: Rare<[PodResourceClaim]>,
}

impl Deref for PodStatus {
    type Target = CommonStatus;

    fn deref(&self) -> &CommonStatus {
        &self.common
    }
}

impl DerefMut for PodStatus {
    fn deref_mut(&mut self) -> &mut CommonStatus {
        Arc::make_mut(&mut self.common)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Pending,
    Running,
    Succeeded,
    Failed,
    #[serde(other)]
    Unknown,
}

impl Phase {
    /// The phase as the API spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "Pending",
            Self::Running => "Running",
            Self::Succeeded => "Succeeded",
            Self::Failed => "Failed",
            Self::Unknown => "Unknown",
        }
    }
}

/// The values of `status.reason` with which the kubelet ends a pod that it evicts, preempts or stops for a shutdown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StopReason {
    Evicted,
    Preempting,
    Shutdown,
    Terminated,
    #[default]
    #[serde(other)]
    None,
}

impl StopReason {
    pub fn is_none(&self) -> bool {
        *self == Self::None
    }

    /// As the kubelet spells it, also in its Events.
    pub fn name(self) -> &'static str {
        match self {
            Self::Evicted => "Evicted",
            Self::Preempting => "Preempting",
            Self::Shutdown => "Shutdown",
            Self::Terminated => "Terminated",
            Self::None => "",
        }
    }
}

/// A status in the API's shape.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "struct PodStatus")]
pub(crate) struct ApiPodStatus {
    phase: Phase,
    #[serde(skip_serializing_if = "StopReason::is_none")]
    reason: StopReason,
    message: Rare<str>,
    #[serde(rename = "podIP")]
    pod_ip: Box<str>,
    nominated_node_name: Rare<str>,
    start_time: Option<Timestamp>,
    conditions: PodConditions,
    container_statuses: Vec<ContainerStatus>,
    init_container_statuses: Vec<ContainerStatus>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    resource_claim_statuses: Rare<[PodResourceClaim]>,
}

impl From<ApiPodStatus> for PodStatus {
    fn from(api: ApiPodStatus) -> Self {
        let common = CommonStatus {
            phase: api.phase,
            reason: api.reason,
            message: api.message,
            nominated_node_name: api.nominated_node_name,
            container_statuses: api.container_statuses.into(),
            init_container_statuses: api.init_container_statuses.into(),
            resource_claim_statuses: api.resource_claim_statuses,
        };
        Self { pod_ip: api.pod_ip, start_time: api.start_time, conditions: api.conditions, common: Arc::new(common) }
    }
}

impl From<PodStatus> for ApiPodStatus {
    fn from(PodStatus { pod_ip, start_time, conditions, common }: PodStatus) -> Self {
        Self {
            phase: common.phase,
            reason: common.reason,
            message: common.message.clone(),
            pod_ip,
            nominated_node_name: common.nominated_node_name.clone(),
            start_time,
            conditions,
            container_statuses: common.container_statuses.to_vec(),
            init_container_statuses: common.init_container_statuses.to_vec(),
            resource_claim_statuses: common.resource_claim_statuses.clone(),
        }
    }
}
