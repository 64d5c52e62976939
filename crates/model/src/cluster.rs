//! A cluster's objects at one moment, with how completely each kind is known.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
    sync::Arc,
};

use crate::{
    Coverage, Interner, Kind, LabelSelector, Meta, Object, Pod, Table, Tables, Workload, pods_by_node::PodsByNode,
};

/// Dereferences to its [`Tables`]. A clone is a snapshot, and costs a few pointer copies.
#[derive(Clone, Debug, Default)]
pub struct Cluster {
    tables: Tables,
    pods_by_node: PodsByNode,
    coverage: Arc<BTreeMap<Kind, Coverage>>,
    absent_namespaces: Arc<BTreeSet<String>>,
}

impl Deref for Cluster {
    type Target = Tables;

    fn deref(&self) -> &Tables {
        &self.tables
    }
}

impl Cluster {
    /// Adds an object or replaces the one of the same kind and name. Where nothing that is kept differs, the tables
    /// stay untouched, so no rule runs again.
    pub fn put(&mut self, mut object: Object, interner: &mut Interner) {
        if !object.is_relevant() {
            return;
        }
        if let Object::Node(node) = &mut object {
            let status = &mut Arc::make_mut(node).status;
            status.conditions.iter_mut().for_each(|condition| condition.last_heartbeat_time = None);
            status.has_images = false;
        }
        object.metadata_mut().resource_version = None;
        interner.share(&mut object);
        let Meta { namespace, name, .. } = object.metadata();
        match self.object(object.kind(), namespace, name) {
            Some(old) if old == object => return,
            Some(Object::Pod(old)) => self.pods_by_node.remove(&old),
            _ => {}
        }
        if let Object::Pod(pod) = &object {
            self.pods_by_node.add(pod);
        }
        self.tables.insert(&object);
    }

    /// Makes a long run of [`Cluster::put`] cheaper: pods are sorted by node only once, when that is next asked for.
    pub fn expect_many(&mut self) {
        self.pods_by_node.defer();
    }

    pub fn remove(&mut self, kind: Kind, namespace: &str, name: &str) {
        if let Some(Object::Pod(pod)) = self.tables.take(kind, namespace, name) {
            self.pods_by_node.remove(&pod);
        }
    }

    pub fn coverage(&self, kind: Kind) -> &Coverage {
        self.coverage.get(&kind).unwrap_or(&Coverage::Absent)
    }

    pub fn set_coverage(&mut self, kind: Kind, coverage: Coverage) {
        if *self.coverage(kind) != coverage {
            Arc::make_mut(&mut self.coverage).insert(kind, coverage);
        }
    }

    /// The namespaces that a dump shows to exist, and did not collect.
    pub fn absent_namespaces(&self) -> &BTreeSet<String> {
        &self.absent_namespaces
    }

    pub fn set_absent_namespaces(&mut self, namespaces: BTreeSet<String>) {
        self.absent_namespaces = Arc::new(namespaces);
    }

    /// Whether the same was collected of both clusters.
    pub fn has_coverage_of(&self, other: &Self) -> bool {
        Kind::ALL.iter().all(|kind| self.coverage(*kind) == other.coverage(*kind))
            && self.absent_namespaces == other.absent_namespaces
    }

    /// Whether the table holds every object of the kind, as it is now. Only then does an absence prove anything.
    pub fn has_all(&self, kind: Kind) -> bool {
        self.coverage(kind).is_complete()
    }

    /// Whether the kind was listed, even if only in part or some time ago.
    pub fn knows(&self, kind: Kind) -> bool {
        self.coverage(kind).is_listed()
    }

    /// The pods bound to a node, finished ones included, by namespace and name.
    pub fn pods_on<'a>(&'a self, node: &str) -> impl Iterator<Item = &'a Pod> + use<'a> {
        self.by_node().named(node).into_iter().flatten().map(Arc::as_ref)
    }

    /// The pods that still wait for a node.
    pub fn pending_pods(&self) -> impl Iterator<Item = &Pod> {
        self.pods_on("").filter(|pod| !pod.is_finished())
    }

    /// The nodes whose pods differ from `before`.
    pub fn nodes_with_changed_pods<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = &'a str> {
        let changed = self.by_node().changed_since(before.by_node());
        changed.into_iter().map(|(_, node)| node).filter(|node| !node.is_empty())
    }

    /// A namespace that a dump lacks still has the label that the API server gives them all.
    pub fn selects_namespace(&self, selector: &LabelSelector, name: &str) -> bool {
        match self.namespaces.named(name) {
            Some(namespace) => selector.matches(&namespace.metadata.labels),
            None => selector.matches(&[("kubernetes.io/metadata.name".into(), name.into())].into()),
        }
    }

    /// The table of a kind that owns pods through a template.
    pub fn workloads(&self, kind: Kind) -> Option<&Table<Workload>> {
        match kind {
            Kind::ReplicationController => Some(&self.replication_controllers),
            Kind::Deployment => Some(&self.deployments),
            Kind::ReplicaSet => Some(&self.replica_sets),
            Kind::StatefulSet => Some(&self.stateful_sets),
            Kind::DaemonSet => Some(&self.daemon_sets),
            Kind::Job => Some(&self.jobs),
            Kind::CronJob => Some(&self.cron_jobs),
            _ => None,
        }
    }

    fn by_node(&self) -> &Table<Vec<Arc<Pod>>> {
        self.pods_by_node.of(&self.pods)
    }
}
