//! What a pod holds on its node's disks, and how much of that the kubelet charges to it (`pkg/kubelet/stats`).

use nodewise_proto::v1::{ContainerUsage, EmptyDir, NodeStorage, PodStorage, PodUsage, Usage, disk_share::Kind};

use super::{
    limits::{self, Limit},
    pods::PodRef,
};
use crate::Host;

/// The figures of one folder, or the sum of several.
#[derive(Clone, Copy, Debug, Default)]
pub struct Amount<'a> {
    pub bytes: u64,
    pub inodes: u64,
    /// In bytes per second.
    pub growth: u64,
    /// Why the figures are lower bounds.
    pub problem: Option<&'a str>,
}

impl<'a> Amount<'a> {
    pub fn of(usage: Option<&'a Usage>) -> Self {
        usage.map_or(Self::unmeasured("a folder has not been walked yet"), |usage| Self {
            bytes: usage.used_bytes,
            inodes: usage.inodes,
            growth: usage.growth_bytes_per_second,
            problem: Some(&*usage.problem).filter(|problem| !problem.is_empty()),
        })
    }

    pub(super) fn of_empty_dir(measured: &'a EmptyDir) -> Self {
        Self {
            bytes: measured.used_bytes,
            inodes: measured.inodes,
            growth: measured.growth_bytes_per_second,
            problem: measured.partial.then_some(&measured.problem),
        }
    }

    fn unmeasured(problem: &'a str) -> Self {
        Self { problem: Some(problem), ..Self::default() }
    }

    /// Saturates, because the counts come from a node and may be anything.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.saturating_add(other.bytes),
            inodes: self.inodes.saturating_add(other.inodes),
            growth: self.growth.saturating_add(other.growth),
            problem: self.problem.or(other.problem),
        }
    }
}

/// One folder of a pod.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    pub kind: Kind,
    /// The volume or the container. Empty where the figures are not known for each.
    pub name: &'a str,
    pub amount: Amount<'a>,
    /// False for the logs of a container that has ended, which still take space.
    pub is_charged: bool,
}

pub struct PodParts<'a> {
    pub pod_ref: PodRef<'a>,
    pub parts: Vec<Part<'a>>,
    /// Absent if the pod has no log folder, or the agent is too old to say.
    pub usage: Option<&'a PodUsage>,
}

/// Why the writable layers are not measured, if they are not.
pub fn layers_problem(storage: &NodeStorage) -> Option<&str> {
    match &storage.runtime {
        Some(runtime) => Some(&*runtime.layers_problem).filter(|problem| !problem.is_empty()),
        None => Some("the node's agent is too old to measure writable layers: upgrade it"),
    }
}

/// Every pod that has a log folder or an emptyDir on the node.
pub fn pods_seen<'a>(host: &Host<'a>, storage: &'a NodeStorage) -> Vec<PodRef<'a>> {
    let mut pods: Vec<PodRef> =
        storage.pods.iter().map(|pod| PodRef::new(host, &pod.pod_uid, &pod.namespace, &pod.pod)).collect();
    let with_empty_dirs = storage.empty_dirs.iter().map(|at| (&at.pod_uid, &*at.namespace, &*at.pod));
    for (uid, namespace, name) in with_empty_dirs.chain(storage.log_bytes.keys().map(|uid| (uid, "", ""))) {
        if !pods.iter().any(|known| known.uid == uid) {
            pods.push(PodRef::new(host, uid, namespace, name));
        }
    }
    pods
}

impl<'a> PodParts<'a> {
    pub fn new(pod_ref: PodRef<'a>, storage: &'a NodeStorage) -> Self {
        let usage = storage.pods.iter().find(|pod| pod.pod_uid == pod_ref.uid);
        let (mut parts, layers_problem) = (Vec::new(), layers_problem(storage));
        let mut add = |kind, name, amount, is_charged| parts.push(Part { kind, name, amount, is_charged });
        for measured in
            storage.empty_dirs.iter().filter(|at| at.pod_uid == pod_ref.uid && pod_ref.medium(at).is_empty())
        {
            add(Kind::EmptyDir, &*measured.volume, Amount::of_empty_dir(measured), true);
        }
        for ContainerUsage { name, writable_layer, logs, running } in usage.iter().flat_map(|pod| &pod.containers) {
            if *running {
                add(Kind::WritableLayer, name, Amount::of(writable_layer.as_ref()), true);
            }
            add(Kind::Logs, name, Amount::of(logs.as_ref()), *running || layers_problem.is_some());
        }
        if let Some(volumes) = usage.and_then(|pod| pod.config_volumes.as_ref()) {
            add(Kind::ConfigVolumes, "", Amount::of(Some(volumes)), true);
        }
        if let Some(problem) = layers_problem {
            add(Kind::WritableLayer, "", Amount::unmeasured(problem), true);
            if storage.runtime.is_none() {
                let bytes = storage.log_bytes.get(pod_ref.uid).copied().unwrap_or(0);
                add(Kind::Logs, "", Amount { bytes, ..Amount::unmeasured(problem) }, true);
            }
        }
        Self { pod_ref, parts, usage }
    }

    /// The sum of those charged parts that `counts` picks.
    pub fn charged(&self, counts: &dyn Fn(&Part) -> bool) -> Amount<'a> {
        let parts = self.parts.iter().filter(|part| part.is_charged && counts(part));
        parts.fold(Amount::default(), |total, part| total.plus(part.amount))
    }

    /// The pod's `ephemeral-storage` in the kubelet's summary API.
    pub fn total(&self) -> Amount<'a> {
        let bytes = self.usage.map_or(0, |pod| pod.hosts_file_bytes);
        self.charged(&|_| true).plus(Amount { bytes, ..Amount::default() })
    }
}

/// The host's pods with their usage and nearest limit, by namespace and name.
pub fn pod_storage(host: &Host) -> Vec<PodStorage> {
    let Some(storage) = &host.observation.storage else { return Vec::new() };
    let described = pods_seen(host, storage).into_iter().map(|pod_ref| {
        let pod = PodParts::new(pod_ref, storage);
        let (total, bytes_of) = (pod.total(), |kind| pod.charged(&|part| part.kind == kind).bytes);
        PodStorage {
            node: host.node.into(),
            namespace: pod_ref.namespace.into(),
            pod: pod_ref.name.into(),
            pod_uid: pod_ref.uid.into(),
            used_bytes: total.bytes,
            writable_layer_bytes: bytes_of(Kind::WritableLayer),
            log_bytes: bytes_of(Kind::Logs),
            empty_dir_bytes: bytes_of(Kind::EmptyDir),
            partial: total.problem.is_some(),
            growth_bytes_per_second: total.growth,
            limit: Limit::nearest(limits::ephemeral(host, &pod)).map(Into::into),
            containers: pod.usage.map(|usage| usage.containers.clone()).unwrap_or_default(),
        }
    });
    let mut pods: Vec<PodStorage> = described.collect();
    pods.sort_by(|a, b| (&a.namespace, &a.pod, &a.pod_uid).cmp(&(&b.namespace, &b.pod, &b.pod_uid)));
    pods
}
