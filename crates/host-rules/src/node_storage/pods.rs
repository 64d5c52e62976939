//! Finds the pod and the workload that a folder or a mount on the node belongs to.

use nodewise_findings::fix;
use nodewise_proto::v1::{DataAtRisk, EmptyDir, NodePod, Patch, PodVolume, Subject, VolumeMount, data_at_risk};
use serde_json::json;

use crate::Host;

/// The kubelet never evicts a pod of this priority or higher (`IsCriticalPod`).
const CRITICAL_PRIORITY: i32 = 2_000_000_000;

/// A pod that was seen on the node, by the UID of its folder, with its spec where that is known.
#[derive(Clone, Copy)]
pub struct PodRef<'a> {
    pub uid: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub spec: Option<&'a NodePod>,
    /// Whether a manifest on the node defines it.
    is_static: bool,
}

impl<'a> PodRef<'a> {
    /// The namespace and name may be empty.
    pub fn new(host: &Host<'a>, uid: &'a str, namespace: &'a str, name: &'a str) -> Self {
        let from_api = host.api_pods().iter().find(|pod| pod.uid == uid);
        let from_file = || static_pods(host).find(|pod| pod.namespace == namespace && pod.name == name);
        let spec = from_api.or_else(from_file);
        let (namespace, name) = spec.map_or((namespace, name), |pod| (&pod.namespace, &pod.name));
        Self { uid, namespace, name, spec, is_static: from_api.map_or(spec.is_some(), |pod| pod.mirror) }
    }

    pub fn of_mount(host: &Host<'a>, mount: &'a VolumeMount) -> Self {
        Self::new(host, &mount.pod_uid, &mount.namespace, &mount.pod)
    }

    pub fn of_empty_dir(host: &Host<'a>, measured: &'a EmptyDir) -> Self {
        Self::new(host, &measured.pod_uid, &measured.namespace, &measured.pod)
    }

    pub fn volume(&self, name: &str) -> Option<&'a PodVolume> {
        self.spec?.volumes.iter().find(|volume| volume.name == name)
    }

    /// An emptyDir's medium. It is taken from the pod's spec where that is known, because a copied tree may have no
    /// mount table.
    pub fn medium(&self, measured: &'a EmptyDir) -> &'a str {
        let medium = self.volume(&measured.volume).map_or(&measured.medium, |volume| &volume.medium);
        medium.split('-').next().unwrap_or(medium)
    }

    /// `pod NAMESPACE/NAME`.
    pub fn label(&self) -> String {
        match self.name {
            "" => format!("the pod with UID {}", self.uid),
            name => format!("pod {}/{name}", self.namespace),
        }
    }

    /// The pod's top owner, which a fix must change, or else the pod itself.
    pub fn workload(&self) -> Subject {
        let name = if self.name.is_empty() { self.uid } else { self.name };
        self.spec.and_then(|pod| pod.owner.clone()).unwrap_or_else(|| Subject::new("Pod", self.namespace, name))
    }

    pub fn can_be_evicted(&self) -> bool {
        !self.is_static && self.spec.and_then(|pod| pod.priority).unwrap_or(0) < CRITICAL_PRIORITY
    }

    /// The claim behind a volume's folder.
    pub fn claim(&self, folder: &str) -> Option<&'a str> {
        let mut volumes = self.spec?.volumes.iter();
        volumes.find(|volume| !folder.is_empty() && volume.persistent_volume == folder).map(|volume| &*volume.claim)
    }
}

/// The pods that the kubelet runs from files.
pub(super) fn static_pods<'a>(host: &Host<'a>) -> impl Iterator<Item = &'a NodePod> + use<'a> {
    let manifests = host.observation.static_pods.iter().flat_map(|all| &all.manifests);
    manifests.filter(|manifest| manifest.in_effect).filter_map(|manifest| manifest.pod.as_ref())
}

/// Whether a pod's containers run or are about to.
pub fn is_active(pod: &NodePod) -> bool {
    pod.deletion_time.is_none() && !["Succeeded", "Failed"].contains(&pod.phase.as_str())
}

/// What a workload's pods on this host lose when they are replaced.
pub(crate) fn lost_on_restart(host: &Host, workload: &Subject) -> Vec<DataAtRisk> {
    let pods = host.api_pods().iter().filter(|pod| is_active(pod) && pod.owner.as_ref() == Some(workload));
    pods.flat_map(|pod| pod.volumes.iter().filter_map(move |volume| lost_volume(host, pod, volume))).collect()
}

fn lost_volume(host: &Host, pod: &NodePod, volume: &PodVolume) -> Option<DataAtRisk> {
    let mut measured = host.observation.storage.iter().flat_map(|storage| &storage.empty_dirs);
    let measured = measured.find(|dir| dir.pod_uid == pod.uid && dir.volume == volume.name);
    let used = measured.filter(|dir| dir.used_bytes > 0 || !dir.partial).map(|dir| dir.used_bytes);
    let kind = match volume.source.as_str() {
        "emptyDir" if volume.medium.is_empty() || used > Some(0) => data_at_risk::Kind::EmptyDir,
        _ if volume.left_behind_on_restart => data_at_risk::Kind::HostPath,
        _ => return None,
    };
    Some(DataAtRisk {
        kind: kind.into(),
        node: host.node.into(),
        holder: Some(Subject::new("Pod", &pod.namespace, &pod.name)),
        volume: volume.name.clone(),
        path: volume.host_path.clone(),
        // Rounding down to a power of two keeps the finding from changing with every write.
        used_bytes: used.map(|bytes| bytes.checked_ilog2().map_or(0, |exponent| 1 << exponent)),
        partial: used != Some(0),
        capacity_bytes: None,
    })
}

/// `None` where the workload's template cannot be changed by a patch.
pub fn size_limit_patch(workload: &Subject, volumes: &[&str], size: &str) -> Option<Patch> {
    let volumes: Vec<_> = volumes.iter().map(|name| json!({"name": name, "emptyDir": {"sizeLimit": size}})).collect();
    fix::template_patch(workload, "strategic", json!({"spec": {"volumes": volumes}}))
}

/// The host's volume mounts with their pods, claims and signs of hanging, sorted by namespace, pod and volume.
pub fn mounts(host: &Host) -> Vec<VolumeMount> {
    let Some(storage) = &host.observation.storage else { return Vec::new() };
    let unresponsive = || storage.mounts.iter().flat_map(|table| &table.unresponsive);
    let described = storage.volume_mounts.iter().map(|mount| {
        let pod_ref = PodRef::of_mount(host, mount);
        let trouble = unresponsive().find(|hung| hung.mount.as_ref().is_some_and(|hung| hung.path == mount.path));
        VolumeMount {
            node: host.node.into(),
            namespace: pod_ref.namespace.into(),
            pod: pod_ref.name.into(),
            claim: pod_ref.claim(&mount.volume).unwrap_or_default().into(),
            trouble: trouble.map(|hung| hung.sign.clone()).unwrap_or_default(),
            ..mount.clone()
        }
    });
    let mut mounts: Vec<VolumeMount> = described.collect();
    mounts.sort_by(|a, b| (&a.namespace, &a.pod, &a.volume).cmp(&(&b.namespace, &b.pod, &b.volume)));
    mounts
}
