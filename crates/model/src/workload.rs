//! Workloads, and the other objects that select or rank pods: budgets, priority classes and Services.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Condition, LabelSelector, Labels, Meta, PersistentVolumeClaim, PodSpec};

/// A Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet, Job or CronJob.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Workload {
    pub metadata: Meta,
    pub spec: WorkloadSpec,
    pub status: WorkloadStatus,
}

impl Workload {
    /// The pod template, which a CronJob keeps one level down.
    pub fn template(&self) -> &PodTemplate {
        self.spec.job_template.as_ref().map_or(&self.spec.template, |job| job.template())
    }

    /// A CronJob and a ControllerRevision each hold another workload, with metadata of its own.
    pub(crate) fn prune(&mut self) {
        self.metadata.prune();
        self.spec.template.metadata.prune();
        Arc::make_mut(&mut self.spec.template.spec).prune();
        self.status.conditions.iter_mut().for_each(Condition::prune);
        self.spec.volume_claim_templates.iter_mut().for_each(|claim| claim.metadata.prune());
        // Only the selector of a top owner is read, and a Deployment keeps ten ReplicaSets.
        self.spec.selector.take_if(|_| self.metadata.controller().is_some_and(|owner| owner.kind == "Deployment"));
        self.spec.job_template.iter_mut().for_each(|job| job.prune());
    }

    pub(crate) fn template_mut(&mut self) -> &mut PodTemplate {
        match &mut self.spec.job_template {
            Some(job) => job.template_mut(),
            None => &mut self.spec.template,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadSpec {
    pub replicas: Option<i32>,
    pub selector: Option<Box<LabelSelector>>,
    pub template: PodTemplate,
    pub job_template: Option<Box<Workload>>,
    /// A Deployment's.
    pub paused: bool,
    /// A Deployment's.
    pub strategy: Option<Box<UpdateStrategy>>,
    /// A StatefulSet's or a DaemonSet's.
    pub update_strategy: UpdateStrategy,
    /// A StatefulSet's.
    pub pod_management_policy: Box<str>,
    /// A StatefulSet's.
    pub volume_claim_templates: Box<[PersistentVolumeClaim]>,
    /// This and the rest are a Job's.
    pub backoff_limit: Option<i32>,
    pub backoff_limit_per_index: Option<i32>,
    pub pod_replacement_policy: Box<str>,
    pub pod_failure_policy: Option<Box<PodFailurePolicy>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodFailurePolicy {
    pub rules: Vec<PodFailureRule>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodFailureRule {
    pub action: String,
    pub on_pod_conditions: Vec<ConditionPattern>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConditionPattern {
    pub r#type: String,
    /// Empty stands for `True`.
    pub status: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UpdateStrategy {
    pub r#type: String,
    pub rolling_update: RollingUpdate,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RollingUpdate {
    /// A StatefulSet's pods with a lower ordinal keep the old template.
    pub partition: i32,
    pub max_unavailable: Option<CountOrPercent>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodTemplate {
    pub metadata: Meta,
    pub spec: Arc<PodSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadStatus {
    pub observed_generation: i64,
    pub replicas: i32,
    pub updated_replicas: i32,
    /// How many of a Job's pods have failed.
    pub failed: i32,
    /// A DaemonSet has this in place of `replicas`.
    pub current_number_scheduled: i32,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ControllerRevision {
    pub metadata: Meta,
    pub revision: i64,
    /// A patch that holds the owner's template as it was.
    pub data: Workload,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodDisruptionBudget {
    pub metadata: Meta,
    pub spec: BudgetSpec,
    pub status: BudgetStatus,
}

impl PodDisruptionBudget {
    /// Whether it covers a pod of its own namespace with these labels.
    pub fn selects(&self, labels: &Labels) -> bool {
        self.spec.selector.as_ref().is_some_and(|selector| selector.matches(labels))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetSpec {
    pub selector: Option<LabelSelector>,
    pub min_available: Option<CountOrPercent>,
    pub max_unavailable: Option<CountOrPercent>,
    pub unhealthy_pod_eviction_policy: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum CountOrPercent {
    Count(i32),
    /// The text includes the `%` sign.
    Percent(String),
}

impl fmt::Display for CountOrPercent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(formatter),
            Self::Percent(percent) => percent.fmt(formatter),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetStatus {
    pub observed_generation: i64,
    pub disruptions_allowed: i32,
    pub current_healthy: i32,
    pub desired_healthy: i32,
    pub expected_pods: i32,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PriorityClass {
    pub metadata: Meta,
    pub value: i32,
    pub global_default: bool,
    pub preemption_policy: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Service {
    pub metadata: Meta,
    pub spec: ServiceSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceSpec {
    /// An empty selector selects no pod.
    pub selector: Labels,
    #[serde(rename = "clusterIPs")]
    pub cluster_ips: Vec<String>,
    pub publish_not_ready_addresses: bool,
}
