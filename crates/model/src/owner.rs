//! Finds the workload that owns a pod, which is the object that a fix must change.

use nodewise_proto::v1::Subject;

use crate::{Cluster, Kind, Meta, Pod, Workload};

pub fn subject(kind: Kind, metadata: &Meta) -> Subject {
    Subject::new(kind.name(), &metadata.namespace, &metadata.name)
}

/// The workload whose template makes this pod: the Deployment and not its ReplicaSet, the CronJob and not its Job. For
/// a bare or mirror pod, this is the pod itself.
pub fn workload_of(cluster: &Cluster, pod: &Pod) -> Subject {
    let namespace = &pod.metadata.namespace;
    let Some(owner) = pod.metadata.controller().filter(|owner| owner.kind != "Node") else {
        return subject(Kind::Pod, &pod.metadata);
    };
    let (kind, name) = match Kind::of(&owner.api_version, &owner.kind) {
        Some(kind @ (Kind::ReplicaSet | Kind::Job | Kind::ReplicationController)) => {
            match cluster.workloads(kind).and_then(|table| table.get(namespace, &owner.name)) {
                Some(workload) => workload.metadata.controller().map(|top| (top.kind.as_str(), top.name.as_str())),
                None => deployment_by_name(pod, &owner.name).map(|name| ("Deployment", name)),
            }
        }
        _ => None,
    }
    .unwrap_or((&owner.kind, &owner.name));
    Subject::new(kind, namespace, name)
}

/// The kind of an object's controller, if it is one that nodewise reads.
pub fn controller_kind(metadata: &Meta) -> Option<Kind> {
    metadata.controller().and_then(|owner| Kind::of(&owner.api_version, &owner.kind))
}

/// An object's controller, if it is a workload that was collected.
pub fn controller<'a>(cluster: &'a Cluster, metadata: &Meta) -> Option<&'a Workload> {
    cluster.workloads(controller_kind(metadata)?)?.get(&metadata.namespace, &metadata.controller()?.name)
}

/// A Deployment names each ReplicaSet `DEPLOYMENT-HASH`. This recovers the Deployment's name when a dump has only pods.
fn deployment_by_name<'a>(pod: &Pod, replica_set: &'a str) -> Option<&'a str> {
    replica_set.strip_suffix(pod.metadata.label("pod-template-hash")?)?.strip_suffix('-')
}
