//! Static pods: what the kubelet runs from files, which is not always what their mirror pods show.

pub(crate) mod classes;
pub(crate) mod manifests;

mod api_reference;
mod duplicate;
mod invalid;
mod kubelet_pods;
mod path_not_mounted;
mod priority_mismatch;
mod priority_unset;
#[cfg(test)]
mod tests;

pub use kubelet_pods::{KubeletPod, kubelet_pods};
use nodewise_model::Version;
use nodewise_proto::v1::{Kubelet, NodeContext};

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &priority_unset::RULE,
    &priority_mismatch::RULE,
    &duplicate::RULE,
    &invalid::RULE,
    &api_reference::RULE,
    &path_not_mounted::RULE,
];

/// The programs of a control plane, which is also what their manifests are called.
pub const CONTROL_PLANE: &[&str] =
    &["cloud-controller-manager", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

/// What the operator said, or else what the Node reports.
pub fn kubelet_version(kubelet: &Kubelet, context: Option<&NodeContext>) -> Option<Version> {
    Version::parse(&kubelet.version).or_else(|| Version::parse(&context?.kubelet_version))
}
