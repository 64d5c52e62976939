//! emptyDirs against the limits that the kubelet and the kernel hold them to.

use nodewise_proto::v1::{EmptyDir, EmptyDirLimit, NodeStorage, PodVolume};

use super::pods::PodRef;
use crate::Host;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LimitKind {
    /// The volume's own, which the kubelet enforces in `emptyDirLimitEviction`.
    SizeLimit,
    /// The pod's, which the kubelet enforces in `podEphemeralStorageLimitEviction`.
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
pub(super) struct Limit {
    pub kind: LimitKind,
    pub bytes: u64,
    pub used_bytes: u64,
    /// Whether a volume that counts against it was measured only in part.
    pub partial: bool,
    /// At the present growth. `None` if nothing grows.
    pub seconds_left: Option<u64>,
}

impl Limit {
    /// Whether usage is at 80% of the limit, or will reach the limit within an hour.
    pub fn is_near(&self) -> bool {
        self.is_within(80, 3600)
    }

    pub fn is_within(&self, percent: u64, seconds: u64) -> bool {
        self.used_bytes.saturating_mul(100) >= self.bytes.saturating_mul(percent)
            || self.seconds_left.is_some_and(|left| left <= seconds)
    }
}

impl From<Limit> for EmptyDirLimit {
    fn from(limit @ Limit { kind, bytes, used_bytes, partial, seconds_left }: Limit) -> Self {
        Self {
            source: kind.name().into(),
            bytes,
            used_bytes,
            partial,
            seconds_left,
            is_near: limit.is_near(),
            container: String::new(),
        }
    }
}

/// The host's emptyDirs with their node, pod and nearest limit, by namespace, pod and volume.
pub fn empty_dirs(host: &Host) -> Vec<EmptyDir> {
    let Some(storage) = &host.observation.storage else { return Vec::new() };
    let described = storage.empty_dirs.iter().map(|measured| {
        let usage = Usage::new(host, storage, measured);
        let room = |limit: &Limit| limit.bytes.saturating_sub(limit.used_bytes);
        EmptyDir {
            node: host.node.into(),
            namespace: usage.pod_ref.namespace.into(),
            pod: usage.pod_ref.name.into(),
            medium: usage.medium().into(),
            limit: usage
                .limits()
                .min_by_key(|limit| (limit.seconds_left.unwrap_or(u64::MAX), room(limit)))
                .map(Into::into),
            ..measured.clone()
        }
    });
    let mut empty_dirs: Vec<EmptyDir> = described.collect();
    empty_dirs.sort_by(|a, b| (&a.namespace, &a.pod, &a.volume).cmp(&(&b.namespace, &b.pod, &b.volume)));
    empty_dirs
}

/// One measured emptyDir, with its pod.
#[derive(Clone, Copy)]
pub(super) struct Usage<'a> {
    pub measured: &'a EmptyDir,
    pub pod_ref: PodRef<'a>,
    storage: &'a NodeStorage,
}

impl<'a> Usage<'a> {
    pub fn new(host: &Host<'a>, storage: &'a NodeStorage, measured: &'a EmptyDir) -> Self {
        Self { measured, pod_ref: PodRef::new(host, &measured.pod_uid, &measured.namespace, &measured.pod), storage }
    }

    /// Taken from the pod's spec where that is known, because a copied tree may have no mount table.
    pub fn medium(&self) -> &'a str {
        let medium = self.spec().map_or(&self.measured.medium, |volume| &volume.medium);
        medium.split('-').next().unwrap_or(medium)
    }

    /// The volume's own limit, and then its pod's.
    pub fn limits(&self) -> impl Iterator<Item = Limit> {
        let size = self.spec().and_then(|volume| volume.size_limit_bytes);
        let own = size.map(|bytes| limit(LimitKind::SizeLimit, bytes, [self.measured], 0));
        let shared = self.pod_ref.spec.and_then(|pod| match self.medium() {
            "" => Some(limit(
                LimitKind::EphemeralStorage,
                pod.ephemeral_limit_bytes?,
                self.with_siblings(),
                self.log_bytes(),
            )),
            "Memory" => Some(limit(LimitKind::Memory, pod.memory_limit_bytes?, self.with_siblings(), 0)),
            _ => None,
        });
        own.into_iter().chain(shared)
    }

    /// The pod's emptyDirs of the same medium, this one included.
    pub fn with_siblings(self) -> impl Iterator<Item = &'a EmptyDir> {
        let of_pod = self.storage.empty_dirs.iter().filter(move |other| other.pod_uid == self.measured.pod_uid);
        of_pod.filter(move |measured| Self { measured, ..self }.medium() == self.medium())
    }

    fn spec(&self) -> Option<&'a PodVolume> {
        self.pod_ref.spec?.volumes.iter().find(|volume| volume.name == self.measured.volume)
    }

    fn log_bytes(&self) -> u64 {
        self.storage.log_bytes.get(&self.measured.pod_uid).copied().unwrap_or(0)
    }
}

fn limit<'a>(kind: LimitKind, bytes: u64, volumes: impl IntoIterator<Item = &'a EmptyDir>, other_bytes: u64) -> Limit {
    let (mut used_bytes, mut growth, mut partial) = (other_bytes, 0u64, false);
    for volume in volumes {
        partial |= volume.partial;
        used_bytes = used_bytes.saturating_add(volume.used_bytes);
        growth = growth.saturating_add(volume.growth_bytes_per_second);
    }
    let seconds_left = bytes.saturating_sub(used_bytes).checked_div(growth);
    Limit { kind, bytes, used_bytes, partial, seconds_left }
}
