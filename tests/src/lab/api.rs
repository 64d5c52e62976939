//! The lab's Kubernetes API, through kubectl.

use std::fmt::Display;

use serde_json::{Value, json};

use super::Lab;
use crate::{Outcome, PATIENCE, eventually, items, run, run_with_input};

impl Lab {
    pub fn try_kubectl(&self, arguments: &[&str]) -> Outcome {
        run(self.command("kubectl").args(arguments))
    }

    /// The output of a call that must succeed.
    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        self.try_kubectl(arguments).text()
    }

    /// `kubectl get ARGUMENTS -o json`.
    #[track_caller]
    pub fn get(&self, arguments: &[&str]) -> Value {
        self.try_kubectl(&[&["get", "-o", "json"], arguments].concat()).json()
    }

    /// Applies YAML text or a JSON value.
    #[track_caller]
    pub fn apply(&self, manifest: impl Display) {
        run_with_input(self.command("kubectl").args(["apply", "--validate=false", "-f", "-"]), manifest.to_string())
            .text();
    }

    /// Writes the Event of this name with which Cluster Autoscaler starts to remove a node of the same name.
    #[track_caller]
    pub fn add_scale_down_event(&self, name: &str) {
        self.apply(json!({
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": {"namespace": "default", "name": name},
            "involvedObject": {"kind": "Node", "name": name},
            "source": {"component": "cluster-autoscaler"},
            "reason": "ScaleDown",
            "message": "marked the node as toBeDeleted/unschedulable",
            "lastTimestamp": format!("{:.0}", jiff::Timestamp::now()),
        }));
    }

    /// Waits until exactly `count` pods with these labels are Ready, and returns them.
    #[track_caller]
    pub fn wait_for_pods(&self, namespace: &str, selector: &str, count: usize) -> Vec<Value> {
        eventually(PATIENCE, &format!("{count} Ready pods with {selector}"), || {
            let pods = self.get(&["pods", "-n", namespace, "-l", selector]);
            let ready: Vec<_> = items(&pods["items"]).iter().filter(|pod| is_ready(pod)).cloned().collect();
            (ready.len() == count).then_some(ready)
        })
    }

    /// Adds a Ready node of 4 cores and 16 GiB that has no kubelet: pods are scheduled to it and never start.
    /// `patch` is merged into the Node, for its labels, taints or size.
    pub fn add_api_node(&self, name: &str, patch: &Value) {
        let size = json!({"cpu": "4", "memory": "16Gi", "pods": "110"});
        let now = jiff::Timestamp::now().to_string();
        let mut node = json!({
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux"}},
            "status": {
                "capacity": size,
                "allocatable": size,
                "conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": now, "lastTransitionTime": now}],
            },
        });
        json_patch::merge(&mut node, patch);
        self.apply(node);
        eventually(PATIENCE, "the not-ready taint of a new node to go", || {
            let node = self.get(&["node", name]);
            items(&node["spec"]["taints"]).iter().all(|taint| taint["key"] != "node.kubernetes.io/not-ready")
        });
    }
}

fn is_ready(pod: &Value) -> bool {
    let ready = |condition: &Value| condition["type"] == "Ready" && condition["status"] == "True";
    pod["metadata"]["deletionTimestamp"].is_null() && items(&pod["status"]["conditions"]).iter().any(ready)
}
