//! A pod's spec, as pods and workloads' templates share it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Container, LabelSelector, Labels, NodeSelector, NodeSelectorTerm, Present, ResourceRequirements, Resources, Taint,
    Volume,
};

/// The name of the service account token's volume. It is pruned, because its random suffix would make every spec
/// unique.
pub(crate) const TOKEN_VOLUME_PREFIX: &str = "kube-api-access-";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    /// Empty in a [`Pod`](crate::Pod), which holds its node apart so that replicas can share one spec.
    pub node_name: String,
    pub containers: Arc<[Container]>,
    pub init_containers: Arc<[Container]>,
    pub volumes: Vec<Volume>,
    pub resources: Option<ResourceRequirements>,
    pub overhead: Resources,
    pub priority: Option<i32>,
    pub priority_class_name: String,
    pub preemption_policy: Box<str>,
    pub restart_policy: String,
    pub termination_grace_period_seconds: Option<i64>,
    pub host_network: bool,
    pub scheduler_name: String,
    pub scheduling_gates: Vec<Present>,
    pub resource_claims: Vec<crate::PodResourceClaim>,
    pub node_selector: Labels,
    pub affinity: Affinity,
    pub tolerations: Arc<[Toleration]>,
    pub topology_spread_constraints: Vec<SpreadConstraint>,
}

impl PodSpec {
    /// `terminationGracePeriodSeconds`, with its default.
    pub fn grace_seconds(&self) -> i64 {
        self.termination_grace_period_seconds.unwrap_or(30)
    }

    /// Init containers, then the others.
    pub fn all_containers(&self) -> impl Iterator<Item = &Container> {
        self.init_containers.iter().chain(self.containers.iter())
    }

    /// The containers that run for the pod's whole life: sidecars, then the ordinary ones.
    pub fn running_containers(&self) -> impl Iterator<Item = &Container> {
        self.init_containers.iter().filter(|container| container.is_sidecar()).chain(self.containers.iter())
    }

    pub(crate) fn prune(&mut self) {
        self.volumes.retain(|volume| !volume.name.starts_with(TOKEN_VOLUME_PREFIX));
        self.volumes.shrink_to_fit();
        for volume in &mut self.volumes {
            volume.source.prune();
            volume.ephemeral.iter_mut().for_each(|source| source.volume_claim_template.metadata.prune());
        }
        for containers in [&mut self.containers, &mut self.init_containers] {
            for container in Arc::make_mut(containers) {
                container.prune(self.host_network);
                container.volume_mounts.retain(|mount| !mount.name.starts_with(TOKEN_VOLUME_PREFIX));
            }
        }
    }
}

/// A preference never makes the scheduler reject a node, but Karpenter starts by treating it as a requirement.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Affinity {
    pub node_affinity: NodeAffinity,
    pub pod_affinity: PodAffinity,
    pub pod_anti_affinity: PodAffinity,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    pub required: Option<NodeSelector>,
    #[serde(rename = "preferredDuringSchedulingIgnoredDuringExecution", skip_serializing_if = "Vec::is_empty")]
    pub preferred: Vec<PreferredNodeTerm>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PreferredNodeTerm {
    pub weight: i32,
    pub preference: NodeSelectorTerm,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    pub required: Vec<PodAffinityTerm>,
    #[serde(rename = "preferredDuringSchedulingIgnoredDuringExecution", skip_serializing_if = "Vec::is_empty")]
    pub preferred: Vec<PreferredPodTerm>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PreferredPodTerm {
    pub weight: i32,
    pub pod_affinity_term: PodAffinityTerm,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodAffinityTerm {
    pub label_selector: Option<LabelSelector>,
    pub namespaces: Vec<String>,
    pub namespace_selector: Option<LabelSelector>,
    pub topology_key: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SpreadConstraint {
    pub max_skew: i32,
    pub topology_key: String,
    pub when_unsatisfiable: String,
    pub label_selector: Option<LabelSelector>,
    pub min_domains: Option<i32>,
    pub node_affinity_policy: String,
    pub node_taints_policy: String,
    pub match_label_keys: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Toleration {
    pub key: String,
    pub operator: String,
    pub value: String,
    pub effect: String,
    /// How long the pod stays on a node with a matching `NoExecute` taint. `None` is for ever.
    pub toleration_seconds: Option<i64>,
}

impl Toleration {
    pub fn tolerates(&self, taint: &Taint) -> bool {
        (self.effect.is_empty() || self.effect == taint.effect)
            && (self.key.is_empty() || self.key == taint.key)
            && match self.operator.as_str() {
                "Exists" => true,
                "" | "Equal" => self.value == taint.value,
                _ => false,
            }
    }
}
