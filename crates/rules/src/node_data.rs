//! Data that exists only on one node: emptyDirs, writable hostPaths and local volumes.

use std::sync::Arc;

use nodewise_model::{
    Cluster, Kind, Node, PersistentVolume, Pod, Volume,
    local_data::{NAME_FIELD, is_node_key, is_tied_to_its_node, only_node, writable_host_path},
    owner,
};
use nodewise_proto::v1::{DataAtRisk, EmptyDir, Subject, data_at_risk};
use rustc_hash::FxHashMap;

use crate::World;

/// The claimed volumes that only one node can use.
#[derive(Debug, Default)]
pub(crate) struct LocalVolumes {
    /// By the label, or the name, that their node has.
    by_node: FxHashMap<String, Vec<(String, DataAtRisk)>>,
}

impl LocalVolumes {
    pub fn of(cluster: &Cluster) -> Self {
        let mut all = Self::default();
        for volume in cluster.volumes.iter().filter(|volume| !matches!(&*volume.status.phase, "Released" | "Failed")) {
            if let Some(((key, value), data)) = volume.affinity().and_then(only_node).zip(local_volume(volume)) {
                all.by_node.entry(value.into()).or_default().push((key.into(), data));
            }
        }
        all
    }

    pub fn on<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = DataAtRisk> + 'a {
        let labels = node.metadata.labels.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let names = labels.filter(|(key, _)| is_node_key(key)).chain([(NAME_FIELD, node.name())]);
        names.flat_map(move |(key, value)| {
            let volumes = self.by_node.get(value).into_iter().flatten().filter(move |(own, _)| own == key);
            volumes.map(|(_, data)| DataAtRisk { node: node.name().into(), ..data.clone() })
        })
    }
}

pub(crate) fn local_volumes(world: &World, node: &Node) -> Vec<DataAtRisk> {
    world.memo(|| LocalVolumes::of(&world.cluster)).on(node).collect()
}

fn local_volume(volume: &PersistentVolume) -> Option<DataAtRisk> {
    let (claim, source) = (volume.spec.claim_ref.as_ref()?, &volume.spec.source);
    Some(DataAtRisk {
        kind: data_at_risk::Kind::LocalVolume.into(),
        holder: Some(Subject::new(Kind::PersistentVolumeClaim.name(), &claim.namespace, &claim.name)),
        volume: volume.metadata.name.clone(),
        path: source.local.as_ref().or(source.host_path.as_ref()).map(|at| at.path.clone()).unwrap_or_default(),
        capacity_bytes: volume.spec.capacity.storage.and_then(|size| u64::try_from(size.units()).ok()),
        ..DataAtRisk::default()
    })
}

/// Whether a pod has the claim of a local volume.
pub(crate) fn uses(pod: &Pod, local_volume: &DataAtRisk) -> bool {
    let mut claims = pod.spec.volumes.iter().filter_map(|volume| volume.claim_name(&pod.metadata.name));
    (local_volume.holder.as_ref())
        .is_some_and(|claim| claim.namespace == pod.metadata.namespace && claims.any(|name| name == claim.name))
}

pub(crate) fn host_paths<'a>(cluster: &'a Cluster, pod: &'a Pod) -> impl Iterator<Item = DataAtRisk> + 'a {
    pod.spec.volumes.iter().filter_map(move |volume| {
        let path = writable_host_path(cluster, pod, volume)?.into();
        Some(DataAtRisk { path, ..of_pod(data_at_risk::Kind::HostPath, pod, volume) })
    })
}

/// A pod's emptyDirs on disk, and those in memory that an agent saw to hold data.
pub(crate) fn empty_dirs<'a>(world: &'a World, pod: &'a Pod) -> impl Iterator<Item = DataAtRisk> + 'a {
    pod.spec.volumes.iter().filter_map(move |volume| {
        let is_on_disk = volume.empty_dir.as_ref()?.medium != "Memory";
        let measured = measurement(world, pod, volume);
        (is_on_disk || measured.is_some_and(|measured| measured.used_bytes > 0)).then(|| DataAtRisk {
            used_bytes: measured.map(|measured| measured.used_bytes),
            partial: measured.is_some_and(|measured| measured.partial),
            ..of_pod(data_at_risk::Kind::EmptyDir, pod, volume)
        })
    })
}

/// `None` also where an agent tried, and could count nothing.
pub(crate) fn measurement<'a>(world: &'a World, pod: &Pod, volume: &Volume) -> Option<&'a EmptyDir> {
    let storage = world.observation(&pod.node_name).ok()?.storage.as_ref()?;
    let found = storage.empty_dirs.iter().find(|dir| dir.pod_uid == pod.host_uid() && dir.volume == volume.name);
    found.filter(|dir| dir.used_bytes > 0 || !dir.partial)
}

/// What a pod's replacement will not have.
pub(crate) fn lost_on_restart(world: &World, pod: &Pod) -> Vec<DataAtRisk> {
    let left_behind = host_paths(&world.cluster, pod).filter(|_| !is_tied_to_its_node(&world.cluster, pod));
    left_behind.chain(empty_dirs(world, pod)).collect()
}

fn of_pod(kind: data_at_risk::Kind, pod: &Pod, volume: &Volume) -> DataAtRisk {
    DataAtRisk {
        kind: kind.into(),
        node: pod.node_name.to_string(),
        holder: Some(owner::subject(Kind::Pod, &pod.metadata)),
        volume: volume.name.clone(),
        ..DataAtRisk::default()
    }
}

/// The names of the nodes that have a writable hostPath or a local volume.
pub(crate) struct NodesWithLastingData(pub Vec<String>);

impl NodesWithLastingData {
    /// The first call for a world passes over every pod.
    pub fn of(world: &World) -> Arc<Self> {
        let cluster = &world.cluster;
        let has_data = |node: &&Node| {
            !local_volumes(world, node).is_empty()
                || cluster.pods_on(node.name()).any(|pod| host_paths(cluster, pod).next().is_some())
        };
        world.memo(|| Self(cluster.nodes.iter().filter(has_data).map(|node| node.name().into()).collect()))
    }
}
