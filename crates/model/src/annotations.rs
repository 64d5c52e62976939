//! The annotations that rules read. Any other may hold a secret, and never enters the model.

use serde::{Deserialize, Serialize};

use crate::{
    parse_go_duration,
    redact::{REDACTED, redact},
};

pub const SAFE_TO_EVICT: &str = "cluster-autoscaler.kubernetes.io/safe-to-evict";
pub const SAFE_VOLUMES: &str = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";
pub const SCALE_DOWN_DISABLED: &str = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
pub const DO_NOT_DISRUPT: &str = "karpenter.sh/do-not-disrupt";
/// Rule ids separated by commas, or `*`.
pub const SILENCE: &str = "nodewise/silence";
pub const SILENCE_REASON: &str = "nodewise/silence-reason";
pub const POD_DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";
const ISTIO_STATUS: &str = "sidecar.istio.io/status";

const EVICTION_KEYS: [&str; 4] = [SAFE_TO_EVICT, SAFE_VOLUMES, SCALE_DOWN_DISABLED, DO_NOT_DISRUPT];
const OTHER_KEYS: &[&str] = &[
    ISTIO_STATUS,
    POD_DELETION_COST,
    SILENCE,
    SILENCE_REASON,
    "argocd.argoproj.io/tracking-id",
    "capacity.cluster-autoscaler.kubernetes.io/cpu",
    "capacity.cluster-autoscaler.kubernetes.io/dra-driver",
    "capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk",
    "capacity.cluster-autoscaler.kubernetes.io/gpu-count",
    "capacity.cluster-autoscaler.kubernetes.io/gpu-type",
    "capacity.cluster-autoscaler.kubernetes.io/labels",
    "capacity.cluster-autoscaler.kubernetes.io/maxPods",
    "capacity.cluster-autoscaler.kubernetes.io/memory",
    "capacity.cluster-autoscaler.kubernetes.io/taints",
    "cluster-autoscaler.kubernetes.io/daemonset-pod",
    "cluster-autoscaler.kubernetes.io/last-updated",
    "cluster-autoscaler.kubernetes.io/pod-scale-up-delay",
    "cluster.x-k8s.io/autoscaling-options-scaledowngpuutilizationthreshold",
    "cluster.x-k8s.io/autoscaling-options-scaledownunneededtime",
    "cluster.x-k8s.io/autoscaling-options-scaledownutilizationthreshold",
    "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size",
    "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size",
    "cluster.x-k8s.io/cluster-namespace",
    "cluster.x-k8s.io/owner-name",
    "cluster.x-k8s.io/paused",
    "karpenter.sh/do-not-consolidate",
    "karpenter.sh/do-not-evict",
    "kubernetes.io/config.mirror",
    "machine.openshift.io/GPU",
    "machine.openshift.io/autoscaling-options-scaledowngpuutilizationthreshold",
    "machine.openshift.io/autoscaling-options-scaledownunneededtime",
    "machine.openshift.io/autoscaling-options-scaledownutilizationthreshold",
    "machine.openshift.io/cluster-api-autoscaler-node-group-max-size",
    "machine.openshift.io/cluster-api-autoscaler-node-group-min-size",
    "machine.openshift.io/machine",
    "machine.openshift.io/maxPods",
    "machine.openshift.io/memoryMb",
    "machine.openshift.io/vCPU",
    "machinedeployment.clusters.x-k8s.io/revision",
    "meta.helm.sh/release-name",
    "offending_containers",
    "offending_containers_usage",
    "pv.kubernetes.io/bind-completed",
    "starved_resource",
    "storage.alpha.kubernetes.io/migrated-plugins",
    "storageclass.beta.kubernetes.io/is-default-class",
    "storageclass.kubernetes.io/is-default-class",
    "volume.beta.kubernetes.io/storage-class",
    "volume.kubernetes.io/selected-node",
];

/// A cheap filter that rejects most keys and lets every misspelled eviction key through.
pub fn is_about_eviction(key: &str) -> bool {
    ["vict", "isrupt", "autoscaler", "do-not-", "scale-down"].iter().any(|part| key.contains(part))
}

/// The eviction key that this one is, or is a misspelling of.
pub fn real_eviction_key(written: &str) -> Option<&'static str> {
    if !is_about_eviction(written) {
        return None;
    }
    let name = |key: &str| key.rsplit('/').next().unwrap_or_default().to_ascii_lowercase().replace(['-', '_'], "");
    let is_misspelling_of = |real: &&str| strsim::osa_distance(&name(real), &name(written)) <= 2;
    EVICTION_KEYS
        .into_iter()
        .find(|real| *real == written)
        .or_else(|| EVICTION_KEYS.into_iter().find(is_misspelling_of))
}

/// The boolean that a value was meant to be, in any spelling. Autoscalers take only `true` and `false`.
pub fn meant_boolean(value: &str) -> Option<bool> {
    match value.trim_matches([' ', '"', '\'']).to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

pub(crate) fn is_kept(key: &str) -> bool {
    key.starts_with(SAFE_TO_EVICT) || OTHER_KEYS.contains(&key) || real_eviction_key(key).is_some()
}

/// Reduces the value of a kept annotation to what rules read.
pub(crate) fn prune_value(key: &str, value: &mut String) {
    if key == ISTIO_STATUS {
        let status: IstioStatus = serde_json::from_str(value).unwrap_or_default();
        *value = serde_json::to_string(&status).unwrap_or_default();
    } else if OTHER_KEYS.contains(&key) || EVICTION_KEYS.contains(&key) {
        redact(value);
    } else if !is_valid_for_real_key(key, value) {
        *value = REDACTED.into();
    }
}

/// The fix for a misspelled key copies its value to the real key. So the value is needed only if it is valid there.
fn is_valid_for_real_key(written: &str, value: &str) -> bool {
    let word = value.trim_matches([' ', '"', '\'']).to_ascii_lowercase();
    let is_in_list_of_volumes = |character| matches!(character, 'a'..='z' | '0'..='9' | '-' | ',' | ' ' | '*');
    meant_boolean(value).is_some()
        || word == "on-completion"
        || parse_go_duration(&word).is_ok()
        || (real_eviction_key(written) == Some(SAFE_VOLUMES) && value.chars().all(is_in_list_of_volumes))
}

/// The part of Istio's record that names the volumes that it added to a pod.
#[derive(Default, Serialize, Deserialize)]
struct IstioStatus {
    volumes: Vec<String>,
}
