//! What the aggregator tells an agent about its node.

use std::collections::BTreeSet;

use nodewise_proto::{
    time,
    v1::{NodeContext, NodePod, Observation, PodVolume, PriorityClass},
};

use crate::{
    Cluster, Container, Coverage, Kind, Pod, PodSpec, Quantity, Role, Source, Timestamp, Volume, has_labels,
    local_data, owner, requests, role::role_of,
};

/// The kinds that a context is made from.
pub const INPUTS: &[Kind] = &[
    Kind::Node,
    Kind::Pod,
    Kind::PriorityClass,
    Kind::PersistentVolume,
    Kind::PersistentVolumeClaim,
    Kind::CSINode,
    Kind::Service,
];

/// Builds a node's context. Returns `None` while the pods are not known, since an empty list would make every pod's
/// folder look orphaned. `observed` is the node's latest observation, whose mounts name storage servers.
pub fn build(cluster: &Cluster, node: &str, observed: Option<&Observation>, now: Timestamp) -> Option<NodeContext> {
    let status = cluster.nodes.named(node).map(|node| &node.status);
    let drivers = cluster.csi_nodes.named(node).into_iter().flat_map(|csi_node| &csi_node.spec.drivers);
    cluster.knows(Kind::Pod).then(|| NodeContext {
        node: node.into(),
        time: Some(time::to_proto(now)),
        pods: pods(cluster, node, observed),
        priority_classes: priority_classes(cluster),
        kubelet_version: status.map(|status| status.node_info.kubelet_version.clone()).unwrap_or_default(),
        addresses: status.iter().flat_map(|status| &status.addresses).map(|entry| entry.address.clone()).collect(),
        registered_csi_drivers: drivers.map(|driver| driver.name.clone()).collect(),
        pods_unknown: false,
        pods_partial: matches!(cluster.coverage(Kind::Pod), Coverage::Partial(_)),
    })
}

/// The context for any node while the cluster's pods are not known.
pub fn without_pods(cluster: &Cluster) -> NodeContext {
    NodeContext { priority_classes: priority_classes(cluster), pods_unknown: true, ..NodeContext::default() }
}

fn priority_classes(cluster: &Cluster) -> Vec<PriorityClass> {
    let classes = cluster.priority_classes.iter().map(|class| PriorityClass {
        name: class.metadata.name.clone(),
        value: class.value,
        global_default: class.global_default,
        preemption_policy: class.preemption_policy.clone(),
    });
    classes.collect()
}

fn pods(cluster: &Cluster, node: &str, observed: Option<&Observation>) -> Vec<NodePod> {
    let mut pods: Vec<NodePod> = cluster.pods_on(node).map(|pod| node_pod(cluster, pod)).collect();
    let storage = observed.and_then(|observed| observed.storage.as_ref());
    let mounted = storage.iter().flat_map(|storage| &storage.volume_mounts).flat_map(|mount| &mount.servers);
    let named = pods.iter().flat_map(|pod| &pod.volumes).map(|volume| &volume.server);
    let servers: BTreeSet<String> = named.chain(mounted).flat_map(|list| server_hosts(list)).map(Into::into).collect();
    for (node_pod, pod) in pods.iter_mut().zip(cluster.pods_on(node)) {
        node_pod.serves_addresses =
            servers.iter().filter(|server| is_reachable_at(cluster, pod, server)).cloned().collect();
    }
    pods
}

/// Whether an IP address or a Service's name leads to this pod. The IP of a `hostNetwork` pod does not count, since it
/// is the node's.
fn is_reachable_at(cluster: &Cluster, pod: &Pod, server: &str) -> bool {
    let namespace = &pod.metadata.namespace;
    let mut services = cluster.services.in_namespace(namespace).filter(|service| {
        let is_named = server.split('.').take(2).eq([&service.metadata.name, namespace]);
        is_named || service.spec.cluster_ips.iter().any(|address| address == server)
    });
    (&*pod.status.pod_ip == server && !pod.spec.host_network)
        || services.any(|service| {
            !service.spec.selector.is_empty() && has_labels(&pod.metadata.labels, &service.spec.selector)
        })
}

/// Converts a pod to the message that its agent gets. For a static pod's manifest, pass an empty cluster.
pub fn node_pod(cluster: &Cluster, pod: &Pod) -> NodePod {
    let spec = &pod.spec;
    let (role, serves_drivers) = role_of(pod);
    NodePod {
        uid: pod.host_uid().into(),
        namespace: pod.metadata.namespace.clone(),
        name: pod.metadata.name.clone(),
        mirror: pod.is_mirror(),
        priority: spec.priority,
        priority_class_name: spec.priority_class_name.clone(),
        grace_seconds: spec.grace_seconds(),
        has_pre_stop: spec.running_containers().any(|container| container.lifecycle.pre_stop.is_some()),
        deletion_time: pod.metadata.deletion_timestamp.map(time::to_proto),
        deletion_grace_seconds: pod.metadata.deletion_grace_period_seconds.as_deref().copied(),
        phase: pod.status.phase.name().into(),
        owner: Some(owner::workload_of(cluster, pod)),
        volumes: spec.volumes.iter().filter_map(|volume| pod_volume(cluster, pod, volume)).collect(),
        memory_limit_bytes: memory_limit(spec),
        ephemeral_limit_bytes: positive(requests::limit(spec, "ephemeral-storage")),
        ephemeral_request_bytes: positive(requests::of_template(spec, "ephemeral-storage")).unwrap_or(0),
        container_ephemeral_limits: spec.containers.iter().filter_map(ephemeral_limit).collect(),
        creation_time: pod.metadata.creation_timestamp.map(time::to_proto),
        role: role.map(Role::name).unwrap_or_default().into(),
        serves_drivers,
        serves_addresses: Vec::new(),
    }
}

/// A pod has a memory limit only if it sets one itself, or every container does.
pub fn memory_limit(spec: &PodSpec) -> Option<u64> {
    let limited = spec.resources.as_ref().is_some_and(|own| own.limits.contains_key("memory"))
        || spec.all_containers().all(|container| container.resources.limits.contains_key("memory"));
    positive(requests::limit(spec, "memory")).filter(|_| limited)
}

fn ephemeral_limit(container: &Container) -> Option<(String, u64)> {
    let bytes = positive(requests::amount(&container.resources.limits, "ephemeral-storage"))?;
    Some((container.name.clone(), bytes))
}

fn positive(quantity: Quantity) -> Option<u64> {
    u64::try_from(quantity.units()).ok().filter(|bytes| *bytes > 0)
}

fn pod_volume(cluster: &Cluster, pod: &Pod, volume: &Volume) -> Option<PodVolume> {
    let claim = volume.claim_name(&pod.metadata.name).unwrap_or_default();
    let bound = cluster.claims.get(&pod.metadata.namespace, &claim).map(|claim| claim.spec.volume_name.as_str());
    let source = bound.and_then(|name| cluster.volumes.named(name)).map_or(&volume.source, |bound| &bound.spec.source);
    Some(PodVolume {
        name: volume.name.clone(),
        source: source_name(volume)?.into(),
        medium: volume.empty_dir.as_ref().map(|empty_dir| empty_dir.medium.clone()).unwrap_or_default(),
        size_limit_bytes: volume.empty_dir.as_ref().and_then(|empty_dir| positive(empty_dir.size_limit?)),
        host_path: source.host_path.as_ref().map(|host| host.path.clone()).unwrap_or_default(),
        writable_path: local_data::writable_folder(pod, volume, source).unwrap_or_default().into(),
        persistent_volume: bound.unwrap_or_default().into(),
        claim,
        csi_driver: source.csi.as_ref().map(|csi| csi.driver.clone()).unwrap_or_default(),
        server: source.server().unwrap_or_default().into(),
        left_behind_on_restart: local_data::writable_host_path(cluster, pod, volume).is_some()
            && !local_data::is_tied_to_its_node(cluster, pod),
    })
}

fn source_name(volume: &Volume) -> Option<&'static str> {
    let Source { host_path, csi, nfs, iscsi, .. } = &volume.source;
    let sources = [
        ("emptyDir", volume.empty_dir.is_some()),
        ("persistentVolumeClaim", volume.persistent_volume_claim.is_some()),
        ("ephemeral", volume.ephemeral.is_some()),
        ("hostPath", host_path.is_some()),
        ("csi", csi.is_some()),
        ("nfs", nfs.is_some()),
        ("iscsi", iscsi.is_some()),
    ];
    sources.into_iter().find_map(|(name, is_set)| is_set.then_some(name))
}

/// The hosts in a volume's server field, which may list several, with ports.
pub fn server_hosts(server: &str) -> impl Iterator<Item = &str> {
    server.split(',').map(str::trim).filter(|address| !address.is_empty()).map(host_of)
}

/// `10.0.0.1` for `10.0.0.1:6789`, and `fd00::1` for itself or `[fd00::1]:3260`.
pub fn host_of(address: &str) -> &str {
    match (address.strip_prefix('['), address.split_once(':')) {
        (Some(rest), _) => rest.split(']').next().unwrap_or(rest),
        (None, Some((host, port))) if !port.contains(':') => host,
        _ => address,
    }
}
