//! The API objects of a scenario.

use nodewise_model::{HOSTNAME_LABEL, Kind, ZONE_LABEL};
use serde_json::{Value, json};

use super::scenario::{Budget, Node, Scenario, Workload};
use crate::fixes::manifests::{container, merged};

/// Keeps each cluster's pods on its own nodes, and marks its cluster-scoped objects.
pub const CLUSTER_LABEL: &str = "lab.test/cluster";
const DRIVER: &str = "disks.lab.test";

pub fn priority_classes() -> [Value; 3] {
    [("lowest", -1000, "Never"), ("high", 1000, "PreemptLowerPriority"), ("never-preempts", 2000, "Never")].map(
        |(name, value, policy)| {
            json!({"kind": "PriorityClass", "metadata": {"name": name}, "value": value, "preemptionPolicy": policy})
        },
    )
}

impl Scenario {
    pub fn object(&self, kind: Kind, name: &str, rest: &Value) -> Value {
        let metadata = match kind.is_namespaced() {
            true => json!({"name": name, "namespace": self.namespace}),
            false => json!({"name": name, "labels": {CLUSTER_LABEL: self.node_set}}),
        };
        merged(json!({"kind": kind.name(), "metadata": metadata}), rest)
    }

    pub fn node_objects(&self, node: &Node) -> [Value; 2] {
        let size = json!({"cpu": node.cores.to_string(), "memory": "16Gi", "pods": "110"});
        let now = jiff::Timestamp::now().to_string();
        let ready = json!({"type": "Ready", "status": "True", "lastHeartbeatTime": now, "lastTransitionTime": now});
        let labels = json!({HOSTNAME_LABEL: node.name, ZONE_LABEL: node.zone, "disk": node.has_ssd.then_some("ssd")});
        let taints = node.is_dedicated.then(|| json!([{"key": "dedicated", "effect": "NoSchedule"}]));
        let rest = json!({
            "metadata": {"labels": labels},
            "spec": {"taints": taints},
            "status": {"capacity": size, "allocatable": size, "conditions": [ready]},
        });
        let drivers = json!({"spec": {"drivers": [{"name": DRIVER, "nodeID": node.name}]}});
        [self.object(Kind::CSINode, &node.name, &drivers), self.object(Kind::Node, &node.name, &rest)]
    }

    /// Its volumes and claims come first.
    pub fn workload_objects(&self, workload: &Workload) -> Vec<Value> {
        let Workload { name, kind, replicas, .. } = workload;
        let labels = json!({"app": name});
        let pod_spec =
            json!({"containers": [container(&workload.container)], "nodeSelector": {CLUSTER_LABEL: self.node_set}});
        let template = json!({"metadata": {"labels": labels}, "spec": merged(pod_spec, &workload.pod_spec)});
        let mut spec = match kind {
            Kind::Pod => {
                return (0..*replicas).map(|index| self.object(*kind, &format!("{name}-{index}"), &template)).collect();
            }
            Kind::Job => {
                let template = merged(template, &json!({"spec": {"restartPolicy": "Never"}}));
                json!({"parallelism": replicas, "completions": replicas, "template": template})
            }
            Kind::DaemonSet => json!({"selector": {"matchLabels": labels}, "template": template}),
            _ => json!({"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}),
        };
        let mut objects = Vec::new();
        for (index, (key, value)) in workload.volumes.iter().enumerate() {
            objects.extend(self.bound_volume(&format!("data-{name}-{index}"), key, value));
            spec["volumeClaimTemplates"] = json!([{"metadata": {"name": "data"}, "spec": claim_spec()}]);
        }
        objects.push(self.object(*kind, name, &json!({"spec": merged(spec, &workload.spec)})));
        objects
    }

    pub fn budget_object(&self, index: usize, budget: &Budget) -> Value {
        let selector = match budget.workloads.is_empty() {
            true => json!({}),
            false => json!({"matchExpressions": [{"key": "app", "operator": "In", "values": budget.workloads}]}),
        };
        let spec = merged(json!({"selector": selector}), &budget.spec);
        self.object(Kind::PodDisruptionBudget, &format!("budget-{index}"), &json!({"spec": spec}))
    }

    fn bound_volume(&self, claim: &str, key: &str, value: &str) -> [Value; 2] {
        let name = format!("{}-{claim}", self.namespace);
        let source = match key {
            HOSTNAME_LABEL => json!({"local": {"path": "/data"}}),
            _ => json!({"csi": {"driver": DRIVER, "volumeHandle": name}}),
        };
        let term = json!({"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]});
        let spec = json!({
            "capacity": {"storage": "1Gi"},
            "accessModes": ["ReadWriteOnce"],
            "claimRef": {"namespace": self.namespace, "name": claim},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
        });
        [
            self.object(Kind::PersistentVolume, &name, &json!({"spec": merged(spec, &source)})),
            self.object(
                Kind::PersistentVolumeClaim,
                claim,
                &json!({"spec": merged(claim_spec(), &json!({"volumeName": name}))}),
            ),
        ]
    }
}

fn claim_spec() -> Value {
    json!({"storageClassName": "", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})
}
