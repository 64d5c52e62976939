//! Small objects from which faults are made.

use nodewise_tests::BUSYBOX;
use serde_json::{Value, json};

pub fn merged(mut object: Value, change: &Value) -> Value {
    json_patch::merge(&mut object, change);
    object
}

/// A Cluster Autoscaler with no `args`, as its chart makes it. Only its flags matter, so its pod is never scheduled.
pub fn autoscaler(flags: &[&str]) -> Value {
    let groups = ["general", "web-a", "web-b"].map(|group| format!("--nodes=0:9:{group}"));
    let command = [&["./cluster-autoscaler"], &groups.each_ref().map(String::as_str)[..], flags].concat();
    let container = json!({"name": "main", "image": "lab.test/cluster-autoscaler:v1.32.7", "command": command});
    let spec = json!({"containers": [container], "schedulingGates": [{"name": "lab.test/never"}]});
    workload("Deployment", "cluster-autoscaler", &json!({"spec": spec}))
}

pub fn container(more: &Value) -> Value {
    merged(
        json!({"name": "main", "image": BUSYBOX, "command": ["sh", "-c", "trap exit TERM; sleep 86400 & wait"]}),
        more,
    )
}

fn template(name: &str, more: &Value) -> Value {
    let spec = json!({"containers": [container(&json!({}))], "terminationGracePeriodSeconds": 1});
    merged(json!({"metadata": {"labels": {"app": name}}, "spec": spec}), more)
}

pub fn pod(name: &str, more: &Value) -> Value {
    merged(template(name, more), &json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}}))
}

/// A workload of the group `apps`. `more` is merged into its pod template.
pub fn workload(kind: &str, name: &str, more: &Value) -> Value {
    json!({
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": {"app": name}}, "template": template(name, more)},
    })
}

pub fn annotated(key: &str, value: &str) -> Value {
    json!({"metadata": {"annotations": {key: value}}})
}

/// A budget that needs the one pod of `app`.
pub fn closed_budget(app: &str) -> Value {
    json!({
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": app},
        "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": app}}},
    })
}

pub fn claim(name: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": name},
        "spec": {"storageClassName": "", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
    })
}

/// A claim and its volume, which only nodes with this label can use. No pod mounts it.
pub fn bound_volume(name: &str, source: &Value, (key, value): (&str, &str)) -> [Value; 2] {
    let term = json!({"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]});
    let spec = json!({
        "capacity": {"storage": "1Gi"},
        "accessModes": ["ReadWriteOnce"],
        "claimRef": {"namespace": "default", "name": name},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
    });
    let volume = json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": merged(spec, source)});
    [volume, merged(claim(name), &json!({"spec": {"volumeName": name}}))]
}

/// A webhook on evictions that fails closed, and whose Service does not exist. `more` is merged into it.
pub fn unserved_webhook(name: &str, more: &Value) -> Value {
    let webhook = json!({
        "name": format!("{name}.lab.test"),
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": {"namespace": "default", "name": "absent"}},
        "rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods/eviction"]}],
    });
    json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": name},
        "webhooks": [merged(webhook, more)],
    })
}
