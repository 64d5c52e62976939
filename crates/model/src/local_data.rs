//! Which of a pod's volumes keep data on its node, and whether the pod is tied to that node.

use std::path::Path;

use nodewise_proto::v1::{DataAtRisk, data_at_risk};

use crate::{Cluster, NodeSelectorTerm, PersistentVolume, Pod, Source, Volume, units};

/// The kernel and the runtime fill these, and they are empty again after a boot.
const VOLATILE_FOLDERS: [&str; 4] = ["/proc", "/run", "/sys", "/var/run"];
/// The field by which a node selector term names a node.
pub const NAME_FIELD: &str = "metadata.name";

/// Whether a label's value names one node, as the hostname label and the labels of local-disk drivers do.
pub fn is_node_key(key: &str) -> bool {
    ["/hostname", "/node", "/nodename", "/nodeid"].iter().any(|ending| key.ends_with(ending))
}

/// If these terms allow exactly one node, returns the key and the value that name it.
pub fn only_node(terms: &[NodeSelectorTerm]) -> Option<(&str, &str)> {
    let mut named = terms.iter().map(|term| {
        let requirements = term.match_expressions.iter().chain(&term.match_fields);
        let mut naming =
            requirements.filter(|one| one.operator == "In" && (one.key == NAME_FIELD || is_node_key(&one.key)));
        naming.find_map(|one| if let [value] = &one.values[..] { Some((&*one.key, &**value)) } else { None })
    });
    let first = named.next()??;
    named.all(|other| other == Some(first)).then_some(first)
}

fn bound_volume<'a>(cluster: &'a Cluster, pod: &Pod, volume: &Volume) -> Option<&'a PersistentVolume> {
    let claim = cluster.claims.get(&pod.metadata.namespace, &volume.claim_name(&pod.metadata.name)?)?;
    cluster.volumes.named(&claim.spec.volume_name)
}

/// The host path at which a pod's volume can keep data, also through a claim on a hostPath volume that has no node
/// affinity. DaemonSet and static pods have none, because their files belong to the node and are meant to go with it.
pub fn writable_host_path<'a>(cluster: &'a Cluster, pod: &Pod, volume: &'a Volume) -> Option<&'a str> {
    let claimed = || bound_volume(cluster, pod, volume).filter(|bound| bound.affinity().and_then(only_node).is_none());
    let path = &volume.source.host_path.as_ref().or_else(|| claimed()?.spec.source.host_path.as_ref())?.path;
    let belongs_to_node = pod.is_mirror() || pod.metadata.controller().is_some_and(|owner| owner.kind == "DaemonSet");
    (can_keep_data(pod, volume, path) && !belongs_to_node).then_some(path)
}

/// The folder on the node that a pod can fill through a volume. `source` is the volume's, or its PersistentVolume's.
pub fn writable_folder<'a>(pod: &Pod, volume: &Volume, source: &'a Source) -> Option<&'a str> {
    let path = &source.host_path.as_ref().or(source.local.as_ref())?.path;
    can_keep_data(pod, volume, path).then_some(path)
}

fn can_keep_data(pod: &Pod, volume: &Volume, path: &str) -> bool {
    let mounts = pod.spec.all_containers().flat_map(|container| &container.volume_mounts);
    let mut mounts = mounts.filter(|mount| mount.name == volume.name).peekable();
    // A volume with no visible mount counts as writable, since nothing shows that it is read-only.
    let is_read_only = mounts.peek().is_some() && mounts.all(|mount| mount.read_only);
    !is_read_only && !VOLATILE_FOLDERS.iter().any(|folder| Path::new(path).starts_with(folder))
}

/// Whether a pod's replacement can start only on the same node.
pub fn is_tied_to_its_node(cluster: &Cluster, pod: &Pod) -> bool {
    let affinity = pod.spec.affinity.node_affinity.required.as_ref().map(|all| &all.node_selector_terms[..]);
    let of_volumes = pod.spec.volumes.iter().filter_map(|volume| bound_volume(cluster, pod, volume)?.affinity());
    pod.spec.node_selector.keys().any(|key| is_node_key(key))
        || affinity.into_iter().chain(of_volumes).any(|terms| only_node(terms).is_some())
}

/// `emptyDir cache of pod shop/web-0 on n1 (10.0 MiB)`.
pub fn describe(data: &DataAtRisk) -> String {
    let DataAtRisk { node, volume, path, .. } = data;
    let holder = data.holder.as_ref().map(|holder| format!("{}/{}", holder.namespace, holder.name)).unwrap_or_default();
    let what = match data.kind() {
        data_at_risk::Kind::EmptyDir => format!("emptyDir {volume} of pod {holder}"),
        data_at_risk::Kind::HostPath => format!("hostPath {path} of pod {holder}"),
        data_at_risk::Kind::LocalVolume if path.is_empty() => format!("local volume {volume} of claim {holder}"),
        data_at_risk::Kind::LocalVolume => format!("local volume {volume} of claim {holder}, at {path}"),
    };
    let size = match (data.used_bytes, data.capacity_bytes) {
        (Some(used), _) => units::measured_bytes(used, data.partial),
        (None, Some(capacity)) => format!("up to {}", units::bytes(capacity)),
        (None, None) => "size not measured".into(),
    };
    format!("{what} on {node} ({size})")
}
