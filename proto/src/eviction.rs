use crate::v1::{Eviction, EvictionUsage, UsageKind, UsageSeries};

/// Why a pod was evicted. On the wire it is a plain string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EvictionCause {
    EmptyDirLimit,
    ContainerEphemeralLimit,
    PodEphemeralLimit,
    NodePressure,
    /// The kubelet refused the pod, as a new one or after its own restart, and marked it as evicted.
    RefusedUnderPressure,
    SchedulerPreemption,
    KubeletPreemption,
    /// The Eviction API was used on a cordoned node.
    Drain,
    Autoscaler,
    /// Any other use of the Eviction API.
    ApiEviction,
    Taint,
    NodeShutdown,
    NodeDeleted,
    Unknown,
}

impl EvictionCause {
    pub const ALL: [Self; 14] = [
        Self::EmptyDirLimit,
        Self::ContainerEphemeralLimit,
        Self::PodEphemeralLimit,
        Self::NodePressure,
        Self::RefusedUnderPressure,
        Self::SchedulerPreemption,
        Self::KubeletPreemption,
        Self::Drain,
        Self::Autoscaler,
        Self::ApiEviction,
        Self::Taint,
        Self::NodeShutdown,
        Self::NodeDeleted,
        Self::Unknown,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::EmptyDirLimit => "emptydir-limit",
            Self::ContainerEphemeralLimit => "container-ephemeral-limit",
            Self::PodEphemeralLimit => "pod-ephemeral-limit",
            Self::NodePressure => "node-pressure",
            Self::RefusedUnderPressure => "refused-under-pressure",
            Self::SchedulerPreemption => "scheduler-preemption",
            Self::KubeletPreemption => "kubelet-preemption",
            Self::Drain => "drain",
            Self::Autoscaler => "autoscaler",
            Self::ApiEviction => "api-eviction",
            Self::Taint => "taint",
            Self::NodeShutdown => "node-shutdown",
            Self::NodeDeleted => "node-deleted",
            Self::Unknown => "unknown",
        }
    }

    /// The cause in a message. One that a later release added counts as unknown.
    pub fn of(text: &str) -> Self {
        Self::ALL.into_iter().find(|cause| cause.as_str() == text).unwrap_or(Self::Unknown)
    }

    /// Whether the pod passed a storage limit of its own.
    pub fn is_storage_limit(self) -> bool {
        matches!(self, Self::EmptyDirLimit | Self::ContainerEphemeralLimit | Self::PodEphemeralLimit)
    }
}

impl Eviction {
    /// An eviction of which only the cause is known so far.
    pub fn because(cause: EvictionCause) -> Self {
        Self { cause: cause.as_str().into(), ..Self::default() }
    }

    pub fn cause(&self) -> EvictionCause {
        EvictionCause::of(&self.cause)
    }

    pub fn unix_seconds(&self) -> i64 {
        self.time.unwrap_or_default().seconds
    }

    /// Whether the kubelet counts this against the limit that was passed or, with no limit, against the node's disk.
    pub fn counts(&self, series: &UsageSeries) -> bool {
        match self.cause() {
            EvictionCause::EmptyDirLimit => series.volume == self.volume,
            EvictionCause::ContainerEphemeralLimit => series.container == self.container,
            _ => series.kind() != UsageKind::MemoryEmptyDir,
        }
    }
}

impl UsageSeries {
    /// Each sample holds until the next. Before the first, nothing is known, which counts as zero.
    pub fn bytes_at(&self, time: i64) -> u64 {
        let count = self.unix_seconds.partition_point(|at| *at <= time);
        count.checked_sub(1).and_then(|last| self.used_bytes.get(last)).copied().unwrap_or_default()
    }

    /// Its last sample, without the growth that led to it.
    pub fn usage(&self) -> EvictionUsage {
        EvictionUsage {
            kind: self.kind,
            name: format!("{}{}", self.volume, self.container),
            used_bytes: self.used_bytes.last().copied().unwrap_or_default(),
            source: "agent".into(),
            growth: None,
            partial: self.partial,
        }
    }
}

impl EvictionUsage {
    /// What held the bytes, as in `emptyDir cache` or `logs of web`.
    pub fn holder(&self) -> String {
        let name = if self.name.is_empty() { "the pod" } else { &self.name };
        match self.kind() {
            UsageKind::EmptyDir => format!("emptyDir {name}"),
            UsageKind::MemoryEmptyDir => format!("emptyDir {name} (in memory)"),
            UsageKind::WritableLayer => format!("writable layer of {name}"),
            UsageKind::Logs => format!("logs of {name}"),
            UsageKind::WritableLayerAndLogs => format!("writable layer and logs of {name}"),
            UsageKind::Memory => format!("memory of {name}"),
        }
    }
}
