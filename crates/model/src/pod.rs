//! Pods.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    CommonStatus, Condition, Meta, Phase, PodSpec, PodStatus, Rare, SharedName, pod_status::ApiPodStatus,
    redact::redacted,
};

const MIRROR_ANNOTATION: &str = "kubernetes.io/config.mirror";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "ApiPod", into = "ApiPod")]
pub struct Pod {
    pub metadata: Meta,
    /// Empty until the pod is bound.
    pub node_name: SharedName,
    /// Pods of one cluster that have equal specs share one allocation, so its address can be the key of a cache.
    pub spec: Arc<PodSpec>,
    pub status: PodStatus,
}

impl Pod {
    pub fn is_owned_by_daemon_set(&self) -> bool {
        self.metadata.controller().is_some_and(|owner| owner.kind == "DaemonSet")
    }

    pub fn is_mirror(&self) -> bool {
        self.metadata.annotations.contains_key(MIRROR_ANNOTATION)
    }

    /// The UID in the kubelet's folders and in cgroups. A mirror pod's own UID appears in neither.
    pub fn host_uid(&self) -> &str {
        self.metadata.annotation(MIRROR_ANNOTATION).unwrap_or(&self.metadata.uid)
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.status.phase, Phase::Succeeded | Phase::Failed)
    }

    pub fn is_terminating(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    pub fn is_ready(&self) -> bool {
        self.status.conditions.is_ready
    }

    /// A condition other than `Ready`: see [`PodConditions::find`].
    pub fn condition(&self, r#type: &str) -> Option<&Condition> {
        self.status.conditions.find(r#type)
    }

    /// Whether it has a node, and not all of its containers have been started there yet. After its node has rebooted, a
    /// pod stays `Running` and starts all over again, which only its lack of a sandbox shows.
    pub fn is_starting(&self) -> bool {
        let lacks_sandbox = || self.condition("PodReadyToStartContainers").is_some_and(|sandbox| !sandbox.is_true());
        match self.status.phase {
            Phase::Pending => !self.node_name.is_empty(),
            Phase::Running => lacks_sandbox() && !self.is_terminating(),
            _ => false,
        }
    }

    /// The message of a crash loop names its pod, which would keep replicas from sharing their statuses.
    fn prune_waiting_containers(&mut self) {
        let is_starting = self.is_starting();
        let common = &mut *self.status;
        for statuses in [&mut common.init_container_statuses, &mut common.container_statuses] {
            if statuses.iter().any(|status| status.state.waiting.is_some()) {
                for waiting in Arc::make_mut(statuses).iter_mut().filter_map(|status| status.state.waiting.as_mut()) {
                    waiting.reason = redacted(&waiting.reason);
                    waiting.message = if is_starting { redacted(&waiting.message) } else { String::new() };
                }
            }
        }
    }

    pub(crate) fn prune(&mut self) {
        let CommonStatus { reason, message, .. } = &mut *self.status;
        *message = if reason.is_none() { Rare::default() } else { redacted(message).into_boxed_str().into() };
        self.prune_waiting_containers();
        // A spec that is shared was pruned with an earlier replica.
        let Some(spec) = Arc::get_mut(&mut self.spec) else { return };
        spec.prune();
        // The DaemonSet controller pins each pod to its node with `matchFields`. Once the pod is bound, that term only
        // makes its spec differ from those of the other replicas, which prevents sharing.
        if !self.node_name.is_empty() && self.metadata.controller().is_some_and(|owner| owner.kind == "DaemonSet") {
            let terms = spec.affinity.node_affinity.required.iter_mut().flat_map(|all| &mut all.node_selector_terms);
            terms.for_each(|term| term.match_fields = Vec::new());
        }
    }
}

/// A pod in the API's shape, with `nodeName` inside the spec. Each field has its own default, because serde would build
/// a default for the whole struct for every pod that it reads.
#[derive(Serialize, Deserialize)]
struct ApiPod {
    #[serde(default)]
    metadata: Meta,
    #[serde(default)]
    spec: PodSpec,
    #[serde(default)]
    status: ApiPodStatus,
}

impl From<ApiPod> for Pod {
    fn from(ApiPod { metadata, mut spec, status }: ApiPod) -> Self {
        let node_name = std::mem::take(&mut spec.node_name).into();
        Self { metadata, node_name, spec: Arc::new(spec), status: status.into() }
    }
}

impl From<Pod> for ApiPod {
    fn from(Pod { metadata, node_name, spec, status }: Pod) -> Self {
        let spec = PodSpec { node_name: node_name.to_string(), ..Arc::unwrap_or_clone(spec) };
        Self { metadata, spec, status: status.into() }
    }
}
