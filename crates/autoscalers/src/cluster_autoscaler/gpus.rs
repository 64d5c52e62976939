//! What makes a node a GPU node: the label of the provider that the autoscaler runs with, or a known resource.

use nodewise_model::{Node, Version, requests};

use super::settings::Settings;

const NVIDIA_GPU: &str = "nvidia.com/gpu";
/// Each value of `--cloud-provider`, with its `GPULabel`.
const LABELS: &[(&str, &str)] = &[
    ("alicloud", "aliyun.accelerator/nvidia_name"),
    ("aws", "k8s.amazonaws.com/accelerator"),
    ("azure", "kubernetes.azure.com/accelerator"),
    ("azure", "accelerator"),
    ("baiducloud", "baidu/nvidia_name"),
    ("bizflycloud", "bke.bizflycloud.vn/gpu-node"),
    ("brightbox", "cloud.brightbox.com/gpu-node"),
    ("cherryservers", "cherryservers.com/gpu"),
    ("civo", "civo.com/gpu-node"),
    ("cloudstack", "accelerator"),
    ("clusterapi", "cluster-api/accelerator"),
    ("digitalocean", "cloud.digitalocean.com/gpu-node"),
    ("equinixmetal", "cloud.google.com/gke-accelerator"),
    ("gce", "cloud.google.com/gke-accelerator"),
    ("hetzner", "hcloud/gpu-node"),
    ("huaweicloud", "cloud.google.com/gke-accelerator"),
    ("magnum", "magnum.openstack.org/gpu"),
    ("openshift", "cluster-api/accelerator"),
    ("ovhcloud", "node.kubernetes.ovhcloud.com/gpu"),
    ("scaleway", "k8s.scw.cloud/gpu"),
    ("tencentcloud", "cloud.tencent.com/tke-accelerator"),
];

/// The value of the provider's GPU label. If the provider is not known, a node is taken to have the label of its own.
pub(super) fn type_of<'a>(node: &'a Node, settings: &Settings) -> Option<&'a str> {
    let is_own = |(provider, label): &&(&str, &str)| match settings.cloud_provider.as_str() {
        "" => label.contains('/'),
        own => own == *provider,
    };
    LABELS.iter().filter(is_own).find_map(|(_, label)| node.metadata.label(label))
}

/// For a GPU node, the one resource that counts.
pub(super) fn resource(node: &Node, settings: &Settings) -> Option<&'static str> {
    let knows_others = has_newer_rules(settings);
    let known = [
        (NVIDIA_GPU, true),
        ("habana.ai/gaudi", knows_others),
        ("amd.com/gpu", knows_others),
        ("microsoft.com/directx", knows_others),
        ("gpu.intel.com/xe", settings.version >= Version::v1(35, 0)),
    ];
    let is_allocatable = |resource| requests::amount(&node.status.allocatable, resource).millis() > 0;
    let present = known.into_iter().find(|(resource, is_known)| *is_known && is_allocatable(resource));
    present.map(|(resource, _)| resource).or(type_of(node, settings).map(|_| NVIDIA_GPU))
}

/// Whether its GPUs are known to be devices of dynamic resource allocation. Only GCE's provider can tell.
pub(super) fn are_devices(node: &Node, settings: &Settings) -> bool {
    has_newer_rules(settings) && node.metadata.label("cloud.google.com/gke-gpu-dra-driver") == Some("true")
}

fn has_newer_rules(settings: &Settings) -> bool {
    settings.version >= Version::v1(34, 3)
}
