//! `nodewise check`, on a small cluster and alone.

mod changes;
mod fixes;
mod formats;
mod input;
mod node_files;

use std::fs;

use nodewise_model::Kind;
use nodewise_tests::{Outcome, items, nodewise_command, run, run_with_input, text};
use serde_json::{Value, json};
use tempfile::TempDir;

const LOCAL_STORAGE: &str = "local-storage-blocks-scale-down";
const BUDGET: &str = "pdb-blocks-eviction";
const CLASS_ZONE: &str = "storage-class-zone-has-no-nodes";
const OVERHEAD_BLOCKS: &str = "daemonset-overhead-blocks-scale-down";
const OVERHEAD_GREW: &str = "daemonset-overhead-grew";

/// A workload in `shop` whose pods have its name as their label `app`. `pod` is laid over their spec.
fn workload(kind: &str, name: &str, pod: Value) -> Value {
    let mut spec = json!({"containers": [{"name": "main", "image": "main"}]});
    json_patch::merge(&mut spec, &pod);
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": spec});
    let spec = match kind {
        "CronJob" => json!({"jobTemplate": {"spec": {"template": template}}}),
        _ => json!({"selector": {"matchLabels": {"app": name}}, "template": template}),
    };
    json!({"apiVersion": Kind::of("", kind).unwrap().api_version(), "kind": kind, "metadata": {"name": name, "namespace": "shop"}, "spec": spec})
}

fn with(mut object: Value, changes: Value) -> Value {
    json_patch::merge(&mut object, &changes);
    object
}

fn requesting(cpu: &str) -> Value {
    json!({"containers": [{"name": "main", "image": "main", "resources": {"requests": {"cpu": cpu}}}]})
}

fn empty_dirs(names: &[&str]) -> Value {
    json!({"volumes": names.iter().map(|name| json!({"name": name, "emptyDir": {}})).collect::<Value>()})
}

fn budget(app: &str, limit: Value) -> Value {
    let spec = with(json!({"selector": {"matchLabels": {"app": app}}}), limit);
    json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": app, "namespace": "shop"}, "spec": spec})
}

fn class(name: &str, fields: Value) -> Value {
    with(
        json!({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name}, "provisioner": "example.com/disk"}),
        fields,
    )
}

/// A StatefulSet with two replicas, as its manifest has it.
fn web(pod: Value) -> Value {
    with(workload("StatefulSet", "web", with(requesting("100m"), pod)), json!({"spec": {"replicas": 2}}))
}

/// Twelve autoscaled nodes of two cores in zone `a`. The DaemonSet `logs` takes 200m of each. `web` runs on the first
/// two with this pod spec, and has a budget that needs one of its pods. `busy` fills the third.
fn cluster_with(web_pod: Value) -> Vec<Value> {
    let ready = json!([{"type": "Ready", "status": "True"}]);
    let defaults =
        json!({"restartPolicy": "Always", "schedulerName": "default-scheduler", "terminationGracePeriodSeconds": 30});
    let node = |index: usize| format!("pool-{index:02}");
    let nodes = (0..12).map(|index| {
        let labels = json!({"topology.kubernetes.io/zone": "a", "kubernetes.io/hostname": node(index), "eks.amazonaws.com/nodegroup": "pool"});
        let status = json!({"allocatable": {"cpu": "2", "memory": "8Gi", "pods": "110"}, "conditions": ready, "nodeInfo": {"kubeletVersion": "v1.34.0"}});
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": node(index), "labels": labels}, "status": status})
    });
    let autoscaler =
        json!({"containers": [{"name": "main", "image": "cluster-autoscaler:v1.34.0", "args": ["--nodes=0:20:pool"]}]});
    let mut objects: Vec<Value> = nodes.collect();
    objects
        .extend([workload("Deployment", "cluster-autoscaler", autoscaler), budget("web", json!({"minAvailable": 1}))]);
    objects.push(class("standard", json!({"volumeBindingMode": "WaitForFirstConsumer"})));
    for (declared, nodes) in [
        (workload("DaemonSet", "logs", requesting("200m")), 0..12),
        (web(web_pod), 0..2),
        (with(workload("StatefulSet", "busy", requesting("1500m")), json!({"spec": {"replicas": 1}})), 2..3),
    ] {
        let stored = with(declared, json!({"spec": {"template": {"spec": defaults}}}));
        let (name, template) = (text(&stored["metadata"]["name"]), &stored["spec"]["template"]);
        for (ordinal, index) in nodes.enumerate() {
            let owner = json!({"apiVersion": "apps/v1", "kind": stored["kind"], "name": name, "controller": true});
            let metadata =
                json!({"name": format!("{name}-{ordinal}"), "namespace": "shop", "ownerReferences": [owner]});
            let status = json!({"phase": "Running", "conditions": ready});
            let own = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"nodeName": node(index)}, "status": status});
            objects.push(with(template.clone(), own));
        }
        objects.push(stored);
    }
    objects
}

fn cluster() -> Vec<Value> {
    cluster_with(json!({}))
}

fn yaml(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("---\n{}", serde_saphyr::to_string(object).unwrap())).collect()
}

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    folder
}

fn check_in(folder: &TempDir, arguments: &[&str]) -> Outcome {
    run(nodewise_command().current_dir(folder).arg("check").args(arguments))
}

/// Checks piped text against a dump of these objects, which lacks no kind, or alone if there are none.
fn check_text(cluster: &[Value], text: &str, arguments: &[&str]) -> Outcome {
    let list = |kind: &Kind| {
        let items: Vec<_> = cluster.iter().filter(|object| object["kind"] == kind.name()).collect();
        json!({"apiVersion": kind.api_version(), "kind": format!("{kind}List"), "metadata": {}, "items": items})
            .to_string()
    };
    let folder = folder_of(&[("cluster.json", &Kind::ALL.iter().map(list).collect::<Vec<_>>().join("\n"))]);
    let source: &[&str] = if cluster.is_empty() { &[] } else { &["--from", "cluster.json"] };
    run_with_input(nodewise_command().current_dir(&folder).args(["check", "-"]).args(source).args(arguments), text)
}

/// The answer, whose exit status must agree with it.
#[track_caller]
fn check(cluster: &[Value], manifests: &[Value]) -> Value {
    let outcome = check_text(cluster, &yaml(manifests), &["-o", "json"]);
    let answer = outcome.try_json().unwrap();
    assert_eq!(outcome.code, Some(i32::from(!warnings(&answer).is_empty())), "{outcome}");
    answer
}

/// The rule of each finding that is worse than info.
fn warnings(answer: &Value) -> Vec<&str> {
    items(&answer["findings"]).iter().filter(|one| one["severity"] != "info").map(|one| text(&one["rule"])).collect()
}

fn effects(answer: &Value) -> Vec<&str> {
    items(&answer["effects"]).iter().map(|effect| text(&effect["message"])).collect()
}

#[track_caller]
fn assert_no_difference(answer: &Value) {
    assert!(["findings", "cured", "effects"].iter().all(|list| answer[list] == json!([])), "{answer:#}");
}
