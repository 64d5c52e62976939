//! Pods' and containers' names, as the kubelet's log folders give them.

use std::{collections::BTreeMap, fs, ops::Bound, path::Path};

use nodewise_proto::v1::Kubelet;

use crate::HostRoot;

/// The kubelet links each container's log here, just after the container has started.
pub const CONTAINER_LOGS: &str = "/var/log/containers";
/// The kubelet cuts a log's name to 255 bytes, which can shorten the ID. A shorter prefix than this is ambiguous.
const MIN_ID_LENGTH: usize = 12;

/// A static pod is named as its mirror pod would be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PodName {
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContainerName {
    pub pod_uid: String,
    pub name: String,
}

/// The names of a node's pods by UID, static pods included, and of its containers by ID. A folder or link that cannot
/// be read is left out.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pods: BTreeMap<String, PodName>,
    containers: BTreeMap<String, ContainerName>,
}

impl Names {
    pub fn read(root: &HostRoot, kubelet: &Kubelet) -> Self {
        let links = root.resolve(CONTAINER_LOGS).and_then(fs::read_dir).into_iter().flatten().flatten();
        let containers = links.filter_map(|link| container(&link.path())).collect();
        Self { containers, ..Self::of_pods(root, kubelet) }
    }

    /// Reads only the pods' names, which saves a system call for each container.
    pub(crate) fn of_pods(root: &HostRoot, kubelet: &Kubelet) -> Self {
        let folders = root.list(&kubelet.pod_logs_dir).unwrap_or_default();
        Self { pods: folders.iter().filter_map(|folder| pod(folder.to_str()?)).collect(), ..Self::default() }
    }

    pub fn pod(&self, uid: &str) -> Option<&PodName> {
        self.pods.get(uid)
    }

    /// The namespace and the name, both empty if the pod is not known.
    pub(crate) fn parts(&self, uid: &str) -> (String, String) {
        self.pod(uid).map(|pod| (pod.namespace.clone(), pod.name.clone())).unwrap_or_default()
    }

    /// Each pod with its UID, in that order.
    pub fn pods(&self) -> impl Iterator<Item = (&str, &PodName)> {
        self.pods.iter().map(|(uid, name)| (uid.as_str(), name))
    }

    /// `None` for a sandbox, which has no log.
    pub fn container(&self, id: &str) -> Option<&ContainerName> {
        let (known, container) =
            self.containers.range::<str, _>((Bound::Unbounded, Bound::Included(id))).next_back()?;
        id.starts_with(known).then_some(container)
    }
}

/// Parses a log folder's name, `<namespace>_<pod>_<uid>`.
fn pod(folder: &str) -> Option<(String, PodName)> {
    let (namespace, rest) = folder.split_once('_')?;
    let (name, uid) = rest.split_once('_')?;
    Some((uid.into(), PodName { namespace: namespace.into(), name: name.into() }))
}

/// Parses the link `<pod>_<namespace>_<container>-<id>.log`, whose target is `<pod's
/// folder>/<container>/<restarts>.log`.
fn container(link: &Path) -> Option<(String, ContainerName)> {
    let target = fs::read_link(link).ok()?;
    let mut folders = target.iter().rev().skip(1).map(|folder| folder.to_str());
    let (name, (pod_uid, pod)) = (folders.next()??, pod(folders.next()??)?);
    let id = link.file_stem()?.to_str()?.strip_prefix(&format!("{}_{}_{name}-", pod.name, pod.namespace))?;
    (id.len() >= MIN_ID_LENGTH).then(|| (id.into(), ContainerName { pod_uid, name: name.into() }))
}
