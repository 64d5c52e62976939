//! Scenes in which a pod has been waiting for its volume.

use nodewise_autoscalers::NodeTemplates;
use nodewise_model::SignedDuration;
use nodewise_proto::v1::StartingPod;
use nodewise_testing::NOW;

use super::*;
use crate::volumes::pending::Explainer;

pub(super) fn ago(seconds: i64) -> String {
    (NOW - SignedDuration::from_secs(seconds)).to_string()
}

pub(super) fn explain(world: &World) -> StartingPod {
    Explainer::new(world, &NodeTemplates::of(world.autoscalers()))
        .explain_starting(world.cluster.pods.get("default", "new").unwrap())
}

impl Scene {
    /// Pod `new` has been in ContainerCreating on `a1` for so long, and wants the ReadWriteOnce disk `data`.
    pub fn starting(seconds: i64) -> Self {
        let creating = json!([{"name": "main", "state": {"waiting": {"reason": "ContainerCreating"}}}]);
        Self::healthy()
            .with_disk("data", "a")
            .with("PersistentVolume/data", json!({"spec": {"accessModes": ["ReadWriteOnce"]}}))
            .with_pod("new", &["data"], json!({"nodeName": "a1"}))
            .with(
                "Pod/new",
                json!({"status": {"startTime": ago(seconds), "conditions": [], "containerStatuses": creating}}),
            )
    }

    /// The VolumeAttachment of `data` to a node, which is named after that node.
    pub fn with_attachment(self, node: &str, seconds: i64, status: Value) -> Self {
        let spec = json!({"attacher": DRIVER, "nodeName": node, "source": {"persistentVolumeName": "data"}});
        let metadata = json!({"creationTimestamp": ago(seconds)});
        self.with(&format!("VolumeAttachment/{node}"), json!({"metadata": metadata, "spec": spec, "status": status}))
    }

    /// `data` is attached to `a2`, where pod `old` runs.
    pub fn held(self) -> Self {
        self.with_attachment("a2", 9000, json!({"attached": true}))
            .with("Node/a2", json!({"status": {"volumesInUse": [format!("kubernetes.io/csi/{DRIVER}^data")]}}))
            .with_pod("old", &["data"], json!({"nodeName": "a2"}))
            .with("Pod/old", json!({"status": {"phase": "Running", "conditions": []}}))
    }

    pub fn owned_by(self, pod: &str, kind: &str, name: &str) -> Self {
        let owner = json!([{"apiVersion": "apps/v1", "kind": kind, "name": name, "controller": true}]);
        let labels = json!({"pod-template-hash": name.rsplit('-').next()});
        self.with(&format!("Pod/{pod}"), json!({"metadata": {"ownerReferences": owner, "labels": labels}}))
    }

    pub fn deleted(self, object: &str, seconds: i64) -> Self {
        self.with(object, json!({"metadata": {"deletionTimestamp": ago(seconds)}}))
    }

    pub fn down(self, node: &str, seconds: i64) -> Self {
        let ready = json!({"type": "Ready", "status": "Unknown", "lastTransitionTime": ago(seconds)});
        self.with(&format!("Node/{node}"), json!({"status": {"conditions": [ready]}}))
    }

    /// An Event that was first and last seen so many seconds ago.
    pub fn with_event(self, about: &str, reason: &str, message: &str, (first, last): (i64, i64)) -> Self {
        let (kind, name) = about.split_once('/').unwrap();
        let event = json!({
            "involvedObject": {"kind": kind, "name": name},
            "reason": reason,
            "message": message,
            "firstTimestamp": ago(first),
            "lastTimestamp": ago(last),
        });
        self.with(&format!("Event/{reason}"), event)
    }

    /// As [`Scene::fired`], without the rules about zones, which these scenes do not vary.
    pub fn stuck(&self) -> Vec<String> {
        self.fired().into_iter().filter(|fired| !fired.contains("zone")).collect()
    }
}
