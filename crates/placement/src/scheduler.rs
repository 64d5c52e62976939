//! The indexes of one cluster.

use std::sync::{Arc, OnceLock};

use nodewise_model::{
    Cluster, CsiNode, HOSTNAME_LABEL, Node, ObjectReference, PersistentVolume, Pod, Quantity, Version,
};

use crate::{
    attachments::{self, Attachments, Disk},
    claims,
    devices::DeviceIndex,
    filters::{resources::FreeResources, taints::Taints, volume_binding::Match},
    free_volumes::{ChoiceKey, FreeVolumes},
    host_ports::{self, HostPort},
    memo::Memo,
    node_set::NodeSet,
    nodes::Nodes,
    pod_index::PodIndex,
    snapshot::{Options, Snapshot},
};

/// Whether the pod is for a scheduler that is known to run the default filters.
pub fn has_known_scheduler(pod: &Pod) -> bool {
    matches!(&*pod.spec.scheduler_name, "" | "default-scheduler" | "gke.io/optimize-utilization-scheduler")
}

/// A cluster, indexed for placing pods. Indexes that few pods need are built on first use.
#[derive(Debug)]
pub struct Scheduler {
    pub(crate) snapshot: Snapshot,
    pub(crate) taints: Taints,
    pub(crate) free: FreeResources,
    /// The host ports in use on each node.
    pub(crate) host_ports: Vec<Vec<HostPort>>,
    pod_index: OnceLock<PodIndex>,
    attachments: OnceLock<Attachments>,
    devices: OnceLock<DeviceIndex>,
    unbound_volumes: OnceLock<FreeVolumes>,
    /// Where each of a pod's claims gets an existing volume, by the volumes that each could get.
    pub(crate) volume_matches: Memo<Vec<ChoiceKey>, [Match]>,
    /// The nodes on which a volume can be provisioned, by the address of its class and its size.
    pub(crate) nodes_with_capacity: Memo<(usize, Option<Quantity>), NodeSet>,
}

impl Scheduler {
    pub fn new(cluster: &Cluster, options: Options) -> Self {
        Self::with_future_nodes(cluster, options, Vec::new())
    }

    /// Also indexes nodes that do not exist yet, so that a plan can add them. Their positions follow those of the
    /// cluster's nodes, and their names must differ from those.
    pub fn with_future_nodes(
        cluster: &Cluster,
        options: Options,
        future: Vec<(Arc<Node>, Option<Arc<CsiNode>>)>,
    ) -> Self {
        let snapshot = Snapshot { cluster: cluster.clone(), options, nodes: Nodes::with_future(cluster, future) };
        Self {
            taints: Taints::of(&snapshot.nodes),
            free: FreeResources::of(&snapshot),
            host_ports: host_ports::by_node(&snapshot),
            snapshot,
            pod_index: OnceLock::new(),
            attachments: OnceLock::new(),
            devices: OnceLock::new(),
            unbound_volumes: OnceLock::new(),
            volume_matches: Memo::default(),
            nodes_with_capacity: Memo::default(),
        }
    }

    /// Builds the large indexes now, so that no query has to wait for them.
    pub fn build_all(&self) {
        self.pod_index();
        self.attachments();
        self.nodes().topology(HOSTNAME_LABEL);
    }

    pub fn cluster(&self) -> &Cluster {
        &self.snapshot.cluster
    }

    pub fn version(&self) -> Version {
        self.snapshot.options.version
    }

    pub fn nodes(&self) -> &Nodes {
        &self.snapshot.nodes
    }

    /// A node's DaemonSet and mirror pods. It starts with these, and so does a new node like it.
    pub fn daemon_pods(&self, node: usize) -> impl Iterator<Item = &Pod> {
        self.snapshot.pods_on(node).filter(|pod| pod.is_mirror() || pod.is_owned_by_daemon_set())
    }

    /// The volumes of a pod that count against attach limits, sorted by driver.
    pub fn disks<'a>(&'a self, pod: &Pod) -> Vec<Disk<'a>> {
        attachments::disks(&self.snapshot, pod, &claims::of_pod(&self.snapshot.cluster, pod))
    }

    pub fn attachments(&self) -> &Attachments {
        self.attachments.get_or_init(|| Attachments::of(&self.snapshot))
    }

    pub(crate) fn devices(&self) -> &DeviceIndex {
        self.devices.get_or_init(|| DeviceIndex::of(&self.snapshot))
    }

    pub(crate) fn pod_index(&self) -> &PodIndex {
        self.pod_index.get_or_init(|| PodIndex::of(&self.snapshot))
    }

    /// The volumes that a claim could still get: those with no claim, or with one that is not bound yet.
    pub(crate) fn unbound_volumes(&self) -> &FreeVolumes {
        let cluster = &self.snapshot.cluster;
        let is_unbound = |volume: &PersistentVolume| {
            let claim = |reference: &ObjectReference| cluster.claims.get(&reference.namespace, &reference.name);
            volume.spec.claim_ref.as_ref().is_none_or(|reference| claim(reference).is_some_and(|one| !one.is_bound()))
        };
        self.unbound_volumes.get_or_init(|| FreeVolumes::of(cluster, is_unbound))
    }
}
