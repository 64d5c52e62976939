//! How each distribution is recognised, and where it keeps the kubelet's files.

use nodewise_model::node_layout::Distribution;

use super::{
    embedded,
    flags::{self, Flags},
    unit,
};
use crate::{HostRoot, document, root::MAX_CONFIG_BYTES};

#[derive(Debug)]
pub(super) struct Layout {
    pub distribution: Distribution,
    /// The distribution is recognized if any of these paths exists.
    markers: &'static [&'static str],
    /// It is also recognized by this `ID` in `os-release`.
    os: Option<&'static str>,
    /// The first that exists is the kubelet's `--config`.
    config_files: &'static [&'static str],
    config_dir: Option<&'static str>,
    /// Environment files whose values are flags.
    flag_files: &'static [&'static str],
    /// Set for a distribution that builds the kubelet's flags inside its own program.
    own_flags: Option<fn(&HostRoot) -> Flags>,
    root_dir: &'static str,
    pub manifests: &'static str,
    /// The systemd units that may run the kubelet.
    pub services: &'static [&'static str],
}

/// A kubelet that was installed by hand, or by a tool that is not listed.
const PLAIN: Layout = Layout {
    distribution: Distribution::Other,
    markers: &[],
    os: None,
    config_files: &[
        "/var/lib/kubelet/config.yaml",
        "/etc/kubernetes/kubelet-config.yaml",
        "/etc/kubernetes/kubelet.conf",
    ],
    config_dir: None,
    flag_files: &["/var/lib/kubelet/kubeadm-flags.env", "/etc/default/kubelet", "/etc/sysconfig/kubelet"],
    own_flags: None,
    root_dir: "/var/lib/kubelet",
    manifests: "/etc/kubernetes/manifests",
    services: &["kubelet"],
};

/// The first match wins. Bottlerocket comes before EKS, and kubeadm last, because a node can have the markers of two.
const KNOWN: &[Layout] = &[
    Layout {
        distribution: Distribution::OpenShift,
        markers: &["/etc/machine-config-daemon", "/etc/openshift/kubelet.conf.d"],
        os: Some("rhcos"),
        config_files: &["/etc/kubernetes/kubelet.conf"],
        config_dir: Some("/etc/openshift/kubelet.conf.d"),
        ..PLAIN
    },
    Layout {
        distribution: Distribution::Bottlerocket,
        markers: &["/etc/kubernetes/kubelet/config"],
        os: Some("bottlerocket"),
        config_files: &["/etc/kubernetes/kubelet/config"],
        manifests: "/etc/kubernetes/static-pods",
        ..PLAIN
    },
    Layout {
        distribution: Distribution::EksAl2023,
        markers: &["/etc/eks/kubelet/environment", "/etc/kubernetes/kubelet/config.json.d"],
        config_files: &["/etc/kubernetes/kubelet/config.json"],
        config_dir: Some("/etc/kubernetes/kubelet/config.json.d"),
        flag_files: &["/etc/eks/kubelet/environment"],
        ..PLAIN
    },
    Layout {
        distribution: Distribution::EksAl2,
        markers: &["/etc/kubernetes/kubelet/kubelet-config.json"],
        config_files: &["/etc/kubernetes/kubelet/kubelet-config.json"],
        ..PLAIN
    },
    Layout {
        distribution: Distribution::Gke,
        markers: &["/home/kubernetes/kubelet-config.yaml"],
        config_files: &["/home/kubernetes/kubelet-config.yaml"],
        ..PLAIN
    },
    Layout {
        distribution: Distribution::Aks,
        markers: &["/opt/azure/containers", "/etc/default/kubeletconfig.json"],
        config_files: &["/etc/default/kubeletconfig.json"],
        ..PLAIN
    },
    Layout {
        distribution: Distribution::Rke2,
        services: &["rke2-server", "rke2-agent"],
        markers: &["/var/lib/rancher/rke2/agent", "/etc/rancher/rke2"],
        own_flags: Some(embedded::rke2),
        manifests: "/var/lib/rancher/rke2/agent/pod-manifests",
        config_files: &[],
        ..PLAIN
    },
    Layout {
        distribution: Distribution::K3s,
        services: &["k3s", "k3s-agent"],
        markers: &["/var/lib/rancher/k3s/agent", "/etc/rancher/k3s"],
        own_flags: Some(|root| embedded::k3s(root, Flags::default())),
        manifests: "/var/lib/rancher/k3s/agent/pod-manifests",
        config_files: &[],
        ..PLAIN
    },
    Layout {
        distribution: Distribution::K0s,
        services: &["k0scontroller", "k0sworker"],
        markers: &["/var/lib/k0s", "/run/k0s"],
        config_files: &["/run/k0s/kubelet/config.yaml", "/var/lib/k0s/kubelet-config.yaml"],
        root_dir: "/var/lib/k0s/kubelet",
        ..PLAIN
    },
    Layout {
        distribution: Distribution::MicroK8s,
        services: &["snap.microk8s.daemon-kubelite"],
        markers: &["/var/snap/microk8s"],
        own_flags: Some(|root| embedded::microk8s(root, &Flags::default())),
        root_dir: "/var/snap/microk8s/common/var/lib/kubelet",
        config_files: &[],
        ..PLAIN
    },
    Layout {
        distribution: Distribution::Talos,
        services: &[],
        markers: &["/etc/kubernetes/kubelet.yaml"],
        os: Some("talos"),
        config_files: &["/etc/kubernetes/kubelet.yaml"],
        ..PLAIN
    },
    Layout { distribution: Distribution::Kubeadm, markers: &["/var/lib/kubelet/kubeadm-flags.env"], ..PLAIN },
];

impl Layout {
    /// Recognizes the distribution. If an earlier installation has left its markers too, the distribution whose
    /// configuration file is the kubelet's `--config` wins.
    pub fn detect(root: &HostRoot, flags: Option<&Flags>) -> &'static Self {
        let os = unit::environment_file(root, "/etc/os-release").remove("ID");
        let has_marker = |known: &&Self| {
            // Talos's file has a name that anyone might choose, and a node that is taken for Talos gets no witness.
            let is_ruled_out = known.distribution == Distribution::Talos && os.is_some();
            known.os.is_some_and(|id| Some(id) == os.as_deref())
                || (!is_ruled_out && known.markers.iter().any(|path| root.exists(path)))
        };
        let config = flags.and_then(|flags| flags.get("config"));
        let is_named = |known: &Self| config.is_some_and(|path| known.config_files.contains(&path));
        KNOWN.iter().filter(has_marker).min_by_key(|known| !is_named(known)).unwrap_or(&PLAIN)
    }

    /// The flags that its kubelet probably has, going by the files that exist.
    pub fn usual_flags(&self, root: &HostRoot) -> Flags {
        if let Some(own_flags) = self.own_flags {
            return own_flags(root);
        }
        let config = self.config_files.iter().copied().find(|path| root.exists(path) && !is_kubeconfig(root, path));
        let paths = [("config", config), ("config-dir", self.config_dir.filter(|path| root.exists(path)))];
        let values = self.flag_files.iter().flat_map(|path| unit::environment_file(root, path).into_values());
        let words: Vec<_> = values.flat_map(|value| flags::words(&value)).collect();
        let in_files = Flags::parse(&words).read_from(self.flag_files.iter().map(|path| (*path).into()).collect());
        paths.into_iter().filter_map(|(flag, path)| Some((flag, path?))).collect::<Flags>().then(in_files)
    }

    /// The kubelet's root folder when there is no `--root-dir`. If its real flags are known, this is the kubelet's own
    /// default.
    pub fn root_dir(&self, flags_are_guessed: bool) -> &'static str {
        if flags_are_guessed { self.root_dir } else { PLAIN.root_dir }
    }

    /// Whether a tree has anything to judge, even with no configuration.
    pub fn has_folders(&self, root: &HostRoot) -> bool {
        root.exists(self.manifests) || root.exists(format!("{}/pods", self.root_dir))
    }
}

/// `kubelet.conf` is the kubelet's configuration on OpenShift, and its credentials on kubeadm.
fn is_kubeconfig(root: &HostRoot, path: &str) -> bool {
    let document = root.read(path, MAX_CONFIG_BYTES).ok().and_then(|bytes| document::parse(&bytes).ok());
    document.is_some_and(|document| document.value["kind"] == "Config")
}
