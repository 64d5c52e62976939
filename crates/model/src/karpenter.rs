//! Karpenter's NodePools and NodeClaims.

use serde::{Deserialize, Serialize};

use crate::{Condition, CountOrPercent, Labels, Meta, Requirement, Resources, Taint, redact::redact};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodePool {
    pub metadata: Meta,
    pub spec: NodePoolSpec,
    pub status: NodePoolStatus,
}

impl NodePool {
    pub(crate) fn prune(&mut self) {
        redact_conditions(&mut self.status.conditions);
        // The first snapshots wrote an empty list for a budget with no `reasons`. Their empty duration, which the API
        // refuses, tells them apart.
        for budget in self.spec.disruption.budgets.iter_mut().flatten() {
            if budget.duration.take_if(|duration| duration.is_empty()).is_some() {
                budget.reasons.take_if(|reasons| reasons.is_empty());
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodePoolStatus {
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodePoolSpec {
    /// Only a static pool has a number of replicas.
    pub replicas: Option<i64>,
    /// Pools are tried by falling weight.
    pub weight: i32,
    /// The most capacity that its nodes may have together, and under `nodes` the most nodes.
    pub limits: Resources,
    pub disruption: Disruption,
    pub template: NodeClaimTemplate,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Disruption {
    /// A Go duration, or `Never`.
    pub consolidate_after: String,
    /// `WhenEmpty` or `WhenEmptyOrUnderutilized`.
    pub consolidation_policy: String,
    /// The API server replaces `None` with one budget of 10%. An empty list sets no limit.
    pub budgets: Option<Vec<DisruptionBudget>>,
}

/// A limit on how many of a pool's nodes Karpenter disrupts at once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DisruptionBudget {
    /// Karpenter writes a count as a string too.
    pub nodes: Option<CountOrPercent>,
    /// A cron schedule in UTC. Without one the budget always applies.
    pub schedule: Option<String>,
    /// For how long the budget applies each time the schedule fires.
    pub duration: Option<String>,
    /// The kinds of disruption that it limits. `None` means all of them, and an empty list none.
    pub reasons: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeClaimTemplate {
    pub metadata: NodeClaimTemplateMeta,
    pub spec: NodeClaimTemplateSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeClaimTemplateMeta {
    pub labels: Labels,
    pub annotations: NodeClaimAnnotations,
}

/// The annotations for new nodes that some rule reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeClaimAnnotations {
    #[serde(rename = "karpenter.sh/do-not-disrupt")]
    pub do_not_disrupt: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeClaimTemplateSpec {
    pub requirements: Vec<PoolRequirement>,
    pub taints: Vec<Taint>,
    pub node_class_ref: NodeClassReference,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expire_after: Option<String>,
}

/// A node selector's requirement, which may also use `Gte` and `Lte`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PoolRequirement {
    #[serde(flatten)]
    pub requirement: Requirement,
    /// How many values of the label a new node must be able to choose from.
    pub min_values: Option<usize>,
}

/// The provider's own settings for a node, such as an EC2NodeClass. Its group tells which Karpenter manages the pool.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeClassReference {
    pub group: String,
    pub kind: String,
    pub name: String,
}

/// A claim's requirements are left out, because each lists up to 600 instance types.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeClaimSpec {
    pub taints: Vec<Taint>,
    pub startup_taints: Vec<Taint>,
    /// A Go duration, or `Never`.
    pub expire_after: Option<String>,
    /// How long a drain may take before the pods that hold it are deleted.
    pub termination_grace_period: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeClaim {
    pub metadata: Meta,
    pub spec: NodeClaimSpec,
    pub status: NodeClaimStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeClaimStatus {
    /// Absent until the node has registered.
    pub node_name: Option<String>,
    #[serde(rename = "providerID")]
    pub provider_id: Option<String>,
    pub capacity: Resources,
    pub allocatable: Resources,
    pub conditions: Vec<Condition>,
}

impl NodeClaim {
    pub fn condition(&self, r#type: &str) -> Option<&Condition> {
        Condition::find(&self.status.conditions, r#type)
    }

    pub(crate) fn redact(&mut self) {
        redact_conditions(&mut self.status.conditions);
    }
}

/// A condition's message quotes the cloud's errors, which may hold credentials.
fn redact_conditions(conditions: &mut [Condition]) {
    for condition in conditions {
        redact(&mut condition.reason);
        redact(&mut condition.message);
    }
}
