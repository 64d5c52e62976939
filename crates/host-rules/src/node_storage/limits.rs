//! emptyDirs, containers and pods against the limits that the kubelet and the kernel hold them to.

use nodewise_proto::v1::{EmptyDir, EmptyDirLimit, NodeStorage, disk_share::Kind, runtime_storage::Layout};

use super::{
    pod_usage::{Amount, Part, PodParts},
    pods::PodRef,
};
use crate::Host;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LimitKind {
    /// The volume's own, which the kubelet enforces in `emptyDirLimitEviction`.
    SizeLimit,
    /// The pod's or a container's, which the kubelet enforces in `podEphemeralStorageLimitEviction` and
    /// `containerEphemeralStorageLimitEviction`.
    EphemeralStorage,
    /// The pod's memory limit, to which the kernel charges the files in a memory-backed volume.
    Memory,
}

impl LimitKind {
    /// As a pod's spec spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::SizeLimit => "sizeLimit",
            Self::EphemeralStorage => "ephemeral-storage",
            Self::Memory => "memory",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limit<'a> {
    pub kind: LimitKind,
    /// Empty unless it is one container's limit.
    pub container: &'a str,
    pub bytes: u64,
    pub used: Amount<'a>,
}

impl Limit<'_> {
    /// The one that is met first. Of equals, the earlier is taken.
    pub fn nearest(limits: Vec<Self>) -> Option<Self> {
        limits
            .into_iter()
            .min_by_key(|limit| (!limit.is_near(), limit.seconds_left().unwrap_or(u64::MAX), limit.room()))
    }

    fn room(&self) -> u64 {
        self.bytes.saturating_sub(self.used.bytes)
    }

    /// At the present growth. `None` if nothing grows.
    pub fn seconds_left(&self) -> Option<u64> {
        self.room().checked_div(self.used.growth)
    }

    /// Whether usage is at 80% of the limit, or will reach the limit within an hour.
    pub fn is_near(&self) -> bool {
        self.is_within(80, 3600)
    }

    pub fn is_within(&self, percent: u64, seconds: u64) -> bool {
        self.used.bytes.saturating_mul(100) >= self.bytes.saturating_mul(percent)
            || self.seconds_left().is_some_and(|left| left <= seconds)
    }
}

impl From<Limit<'_>> for EmptyDirLimit {
    fn from(limit: Limit) -> Self {
        Self {
            source: limit.kind.name().into(),
            container: limit.container.into(),
            bytes: limit.bytes,
            used_bytes: limit.used.bytes,
            partial: limit.used.problem.is_some(),
            seconds_left: limit.seconds_left(),
            is_near: limit.is_near(),
        }
    }
}

/// The host's emptyDirs with their node, pod and nearest limit, by namespace, pod and volume.
pub fn empty_dirs(host: &Host) -> Vec<EmptyDir> {
    let Some(storage) = &host.observation.storage else { return Vec::new() };
    let described = storage.empty_dirs.iter().map(|measured| {
        let pod_ref = PodRef::of_empty_dir(host, measured);
        let shared = match pod_ref.medium(measured) {
            "" => of_pod(host, &PodParts::new(pod_ref, storage)),
            "Memory" => memory(pod_ref, storage),
            _ => None,
        };
        EmptyDir {
            node: host.node.into(),
            namespace: pod_ref.namespace.into(),
            pod: pod_ref.name.into(),
            medium: pod_ref.medium(measured).into(),
            limit: Limit::nearest(size_limit(pod_ref, measured).into_iter().chain(shared).collect()).map(Into::into),
            ..measured.clone()
        }
    });
    let mut empty_dirs: Vec<EmptyDir> = described.collect();
    empty_dirs.sort_by(|a, b| (&a.namespace, &a.pod, &a.volume).cmp(&(&b.namespace, &b.pod, &b.volume)));
    empty_dirs
}

pub(super) fn size_limit<'a>(pod_ref: PodRef, measured: &'a EmptyDir) -> Option<Limit<'a>> {
    let bytes = pod_ref.volume(&measured.volume)?.size_limit_bytes?;
    Some(Limit { kind: LimitKind::SizeLimit, container: "", bytes, used: Amount::of_empty_dir(measured) })
}

fn memory<'a>(pod_ref: PodRef<'a>, storage: &'a NodeStorage) -> Option<Limit<'a>> {
    let volumes = storage.empty_dirs.iter().filter(|at| at.pod_uid == pod_ref.uid && pod_ref.medium(at) == "Memory");
    let used = volumes.map(Amount::of_empty_dir).fold(Amount::default(), Amount::plus);
    Some(Limit { kind: LimitKind::Memory, container: "", bytes: pod_ref.spec?.memory_limit_bytes?, used })
}

/// The pod's ephemeral-storage limit and then its containers', which is the order in which the kubelet checks them.
pub(super) fn ephemeral<'a>(host: &Host, pod: &PodParts<'a>) -> Vec<Limit<'a>> {
    let of_containers = pod.pod_ref.spec.into_iter().flat_map(|spec| &spec.container_ephemeral_limits);
    let of_containers = of_containers.map(|(container, bytes)| {
        let counts = |part: &Part| counts_against(host, container, part);
        ephemeral_limit(host, pod, container, *bytes, pod.charged(&counts))
    });
    of_pod(host, pod).into_iter().chain(of_containers).collect()
}

fn of_pod<'a>(host: &Host, pod: &PodParts<'a>) -> Option<Limit<'a>> {
    Some(ephemeral_limit(host, pod, "", pod.pod_ref.spec?.ephemeral_limit_bytes?, pod.total()))
}

/// Whether a part counts against a container's limit, or against the pod's if `container` is empty. Where images have a
/// file system of their own, the kubelet holds a container's layer only to the pod's limit.
pub(super) fn counts_against(host: &Host, container: &str, part: &Part) -> bool {
    let runtime = host.observation.storage.as_ref().and_then(|storage| storage.runtime.as_ref());
    let has_image_fs = runtime.is_some_and(|at| matches!(at.layout(), Layout::SeparateImageFs | Layout::SplitImageFs));
    let is_own =
        part.name == container && (part.kind == Kind::Logs || part.kind == Kind::WritableLayer && !has_image_fs);
    part.is_charged && (container.is_empty() || is_own)
}

fn ephemeral_limit<'a>(host: &Host, pod: &PodParts, container: &'a str, bytes: u64, mut used: Amount<'a>) -> Limit<'a> {
    // Logs that are rotated away before they could reach the limit bring it no nearer.
    let logs = pod.parts.iter().filter(|part| part.kind == Kind::Logs && counts_against(host, container, part));
    let (mut room, mut growth) = (0u64, 0u64);
    for Part { amount, .. } in logs.filter(|part| part.amount.growth > 0) {
        room = room.saturating_add(host.kubelet.container_log_max_bytes.saturating_sub(amount.bytes));
        growth = growth.saturating_add(amount.growth);
    }
    if used.bytes.saturating_add(room) < bytes {
        used.growth = used.growth.saturating_sub(growth);
    }
    Limit { kind: LimitKind::EphemeralStorage, container, bytes, used }
}
