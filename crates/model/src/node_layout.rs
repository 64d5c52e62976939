//! Conventions of a node that both the host reader and the rules need.

use nodewise_proto::v1::{Kubelet, NodeContext, NodePod};

use crate::Version;

/// The programs of a control plane, which is also what their manifests are called.
pub const CONTROL_PLANE: &[&str] =
    &["cloud-controller-manager", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

/// A way of installing Kubernetes that decides where the kubelet's files are, and what writes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    Aks,
    Bottlerocket,
    EksAl2,
    EksAl2023,
    Gke,
    K0s,
    K3s,
    Kubeadm,
    MicroK8s,
    OpenShift,
    Rke2,
    Talos,
    /// Installed by hand, or by a tool that is not listed.
    Other,
}

impl Distribution {
    const NAMES: [(Self, &str); 12] = [
        (Self::Aks, "AKS"),
        (Self::Bottlerocket, "Bottlerocket"),
        (Self::EksAl2, "EKS AL2"),
        (Self::EksAl2023, "EKS AL2023"),
        (Self::Gke, "GKE"),
        (Self::K0s, "k0s"),
        (Self::K3s, "k3s"),
        (Self::Kubeadm, "kubeadm"),
        (Self::MicroK8s, "MicroK8s"),
        (Self::OpenShift, "OpenShift"),
        (Self::Rke2, "RKE2"),
        (Self::Talos, "Talos"),
    ];

    pub fn of(kubelet: &Kubelet) -> Self {
        Self::NAMES.iter().find(|(_, name)| *name == kubelet.distribution).map_or(Self::Other, |(known, _)| *known)
    }

    /// As `Kubelet.distribution` spells it, so empty for [`Self::Other`].
    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(known, _)| *known == self).map_or("", |(_, name)| name)
    }
}

/// The kubelet's version as the user gave it, or else as the Node object reports it.
pub fn kubelet_version(kubelet: &Kubelet, context: Option<&NodeContext>) -> Option<Version> {
    Version::parse(&kubelet.version).or_else(|| Version::parse(&context?.kubelet_version))
}

/// Whether k3s or RKE2 writes this drop-in at each start: its defaults, or its copy of what `kubelet-arg` names.
pub fn is_generated_drop_in(path: &str) -> bool {
    path.split_once("/agent/etc/kubelet.conf.d/").is_some_and(|(_, name)| {
        ["00-k3s-defaults.conf", "00-rke2-defaults.conf", "10-cli-config.conf"].contains(&name)
            || name.starts_with("20-cli-config-dir/")
    })
}

/// The labels of Fargate, Windows and virtual nodes. The chart keeps the agent off nodes with any of them.
pub const LABELS_WITHOUT_AGENT: [(&str, &str); 4] = [
    ("eks.amazonaws.com/compute-type", "fargate"),
    ("kubernetes.io/os", "windows"),
    ("liqo.io/type", "virtual-node"),
    ("type", "virtual-kubelet"),
];

/// This many mounts on one path count as a leak. An automount, or a read-only bind over a mount, makes two or three.
pub const LEAKED_STACK: u32 = 4;

/// The kubelet root folders that a CSI driver's hostPath volumes assume. Empty for a pod that registers no plugin.
pub fn assumed_root_dirs(pod: &NodePod) -> impl Iterator<Item = &str> {
    let paths = || pod.volumes.iter().map(|volume| volume.host_path.trim_end_matches('/'));
    let registers = paths().any(|path| path.ends_with("/plugins_registry"));
    paths().filter(move |_| registers).filter_map(|path| match path.rsplit_once('/')? {
        (parent, "plugins_registry") => Some(parent),
        (parent, "pods") if !parent.ends_with("/log") => Some(parent),
        (parent, "kubelet") if !parent.starts_with("/etc") => Some(path),
        _ => None,
    })
}
