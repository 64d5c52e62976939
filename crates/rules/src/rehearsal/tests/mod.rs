//! The recorded drains and the lab compare plain drains with the real programs. These cover what they cannot: rolling
//! upgrades, outages, the autoscaler, missing evidence, and the better ways that are offered.

mod drains;
mod procedures;

use nodewise_model::{HOSTNAME_LABEL, SignedDuration, ZONE_LABEL};
use nodewise_proto::v1::{AffectedWorkload, DrainRehearsal, FixStep, fix_step};
use nodewise_testing::NOW;
use serde_json::{Value, json};

use super::{DrainMethod, rehearse};
use crate::{World, testing::world_of};

fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

fn ago(seconds: i64) -> String {
    (NOW - SignedDuration::from_secs(seconds)).to_string()
}

/// Its zone is the first letter of its name.
fn node(name: &str, cores: u32) -> Value {
    let labels = json!({HOSTNAME_LABEL: name, ZONE_LABEL: &name[..1], "nodewise/node-group": "pool"});
    let status = json!({"allocatable": {"cpu": cores.to_string(), "pods": "110"}, "conditions": [{"type": "Ready", "status": "True"}]});
    json!({"kind": "Node", "metadata": {"name": name, "labels": labels}, "status": status})
}

/// A controller with a ready pod of one core on each of these nodes. `patch` is merged into each pod.
fn app(kind: &str, name: &str, nodes: &[&str], patch: Value) -> Vec<Value> {
    let spec = json!({"replicas": nodes.len(), "selector": {"matchLabels": {"app": name}}});
    let mut objects = vec![json!({"kind": kind, "metadata": {"name": name}, "spec": spec})];
    let mut owner = json!([{"kind": kind, "name": name, "controller": true}]);
    if kind == "Deployment" {
        objects.push(json!({"kind": "ReplicaSet", "metadata": {"name": name, "ownerReferences": owner}, "spec": spec}));
        owner[0]["kind"] = "ReplicaSet".into();
    }
    objects.extend(nodes.iter().enumerate().map(|(index, node)| {
        let ready = json!([{"type": "Ready", "status": "True", "lastTransitionTime": ago(9_990)}]);
        let pod = json!({
            "kind": "Pod",
            "metadata": {"name": format!("{name}-{index}"), "labels": {"app": name}, "ownerReferences": owner, "creationTimestamp": ago(10_000)},
            "spec": {"nodeName": node, "priority": 0, "containers": [{"resources": {"requests": {"cpu": "1"}}}]},
            "status": {"phase": "Running", "startTime": ago(10_000), "conditions": ready},
        });
        merged(pod, patch.clone())
    }));
    objects
}

fn budget(app: &str, spec: Value) -> Vec<Value> {
    let spec = merged(json!({"selector": {"matchLabels": {"app": app}}}), spec);
    vec![json!({"kind": "PodDisruptionBudget", "metadata": {"name": app}, "spec": spec})]
}

/// A StatefulSet whose pods each have a one-writer volume that is tied to their node's value of the label `key`.
fn with_volumes(name: &str, nodes: &[&str], key: &str) -> Vec<Value> {
    let mut objects = app("StatefulSet", name, nodes, json!({}));
    for (index, node) in nodes.iter().enumerate() {
        let (claim, value) = (format!("data-{name}-{index}"), if key == ZONE_LABEL { &node[..1] } else { node });
        objects[index + 1]["spec"]["volumes"] =
            json!([{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]);
        let terms = json!([{"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]}]);
        let spec = json!({
            "accessModes": ["ReadWriteOnce"], "csi": {"driver": "disk", "volumeHandle": claim},
            "claimRef": {"namespace": "default", "name": claim}, "nodeAffinity": {"required": {"nodeSelectorTerms": terms}},
        });
        let metadata = json!({"name": claim, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}});
        objects.push(json!({"kind": "PersistentVolume", "metadata": {"name": claim}, "spec": spec}));
        objects.push(json!({"kind": "PersistentVolumeClaim", "metadata": metadata, "spec": {"volumeName": claim}}));
    }
    objects
}

fn world(parts: &[Vec<Value>]) -> World {
    world_of(&parts.concat())
}

fn run(world: &World, names: &[&str], method: DrainMethod, autoscale: bool) -> DrainRehearsal {
    let nodes: Vec<_> = names.iter().map(|name| world.cluster.nodes.named(name).unwrap()).collect();
    rehearse(world, &nodes, method, autoscale)
}

fn drain(world: &World, names: &[&str]) -> DrainRehearsal {
    run(world, names, DrainMethod::Drain, false)
}

/// The names, with a `?` after each that is not certain.
fn names(workloads: &[AffectedWorkload]) -> Vec<String> {
    workloads.iter().map(|one| format!("{}{}", one.name, if one.certain { "" } else { "?" })).collect()
}

fn commands(steps: &[FixStep]) -> Vec<&str> {
    let is_command = |step: &&FixStep| !matches!(step.kind(), fix_step::Kind::Advice | fix_step::Kind::DataAtRisk);
    steps.iter().filter(is_command).map(|step| step.text.as_str()).collect()
}
