//! What the test reads of a pod. It shares no code with nodewise, so that both cannot be wrong in the same way.

use std::collections::BTreeMap;

use nodewise_tests::items;
use serde_json::Value;

/// A finalizer that nothing removes.
pub const FINALIZER: &str = "lab.test/hold";

/// By UID.
pub type Pods = BTreeMap<String, Pod>;

#[derive(Clone, Debug, PartialEq)]
pub struct Pod {
    pub uid: String,
    pub name: String,
    /// The name of its workload in the scenario.
    pub app: String,
    /// Empty for a pod with no controller.
    pub owner_kind: String,
    pub node: String,
    pub is_started: bool,
    pub is_finished: bool,
    pub is_terminating: bool,
    pub is_held: bool,
    has_ready_condition: bool,
    /// The scheduler has found no node for it, and no pod to preempt.
    pub is_unschedulable: bool,
}

impl Pod {
    pub fn of(pod: &Value) -> Self {
        let (metadata, status) = (&pod["metadata"], &pod["status"]);
        let string = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let has = |r#type: &str, state: &str| {
            items(&status["conditions"]).iter().any(|one| one["type"] == r#type && one["status"] == state)
        };
        Self {
            uid: string(&metadata["uid"]),
            name: string(&metadata["name"]),
            app: string(&metadata["labels"]["app"]),
            owner_kind: string(&metadata["ownerReferences"][0]["kind"]),
            node: string(&pod["spec"]["nodeName"]),
            is_started: status["startTime"].is_string(),
            is_finished: status["phase"] == "Succeeded" || status["phase"] == "Failed",
            is_terminating: metadata["deletionTimestamp"].is_string(),
            is_held: items(&metadata["finalizers"]).contains(&FINALIZER.into()),
            has_ready_condition: has("Ready", "True"),
            is_unschedulable: has("PodScheduled", "False") && status["nominatedNodeName"].is_null(),
        }
    }

    /// Whether its controller counts it as a replica.
    pub fn is_active(&self) -> bool {
        !self.is_finished && !self.is_terminating
    }

    /// Whether a Service would send it traffic.
    pub fn is_ready(&self) -> bool {
        self.is_active() && self.has_ready_condition
    }

    pub fn is_unplaced(&self) -> bool {
        self.is_active() && self.node.is_empty()
    }

    pub fn is_drained_from(&self, node: &str) -> bool {
        self.node == node && self.owner_kind != "DaemonSet"
    }
}
