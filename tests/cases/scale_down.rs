//! `scale-down` and `decisions` as an operator calls them.
//!
//! The dumps in `decisions/` are moments of one run of the real Cluster Autoscaler 1.31.5, on a real API server with a
//! fake cloud.

use std::fs;

use nodewise_tests::{Outcome, items, nodewise_on, nodewise_on_objects, text};
use serde_json::{Value, json};

const SIDECAR: &str = "incidents/03-sidecar-volume-not-listed/input";
const OPENSHIFT: &str = "incidents/04-openshift-daemonsets-over-threshold/input";
const IDLE_NODE: &str = "ip-10-42-1-12.eu-north-1.compute.internal";

fn ask(dump: &str, arguments: &[&str]) -> Outcome {
    nodewise_on(format!("tests/cases/{dump}"), arguments)
}

/// Each decision as its kind, node and group.
fn decisions(moment: &str, filters: &[&str]) -> Vec<String> {
    let answer = ask(&format!("decisions/{moment}.json.gz"), &[&["decisions", "-o", "json"], filters].concat()).json();
    let line = |decision: &Value| {
        let fields = ["kind", "node", "nodeGroup"].map(|field| text(&decision[field]));
        fields.into_iter().filter(|field| !field.is_empty()).collect::<Vec<_>>().join(" ")
    };
    items(&answer["decisions"]).iter().map(line).collect()
}

#[test]
fn a_real_run_is_read_from_its_status_taints_and_events() {
    assert_eq!(decisions("initializing", &[]), ["Initializing"]);
    let candidates = decisions("candidates", &["--kind", "MarkedUnneeded"]);
    assert_eq!(candidates.len(), 2, "{candidates:?}");
    let deleting = decisions("deleting", &["--node", "ip-10-0-61-215.ec2.internal"]);
    assert!(deleting.contains(&"MarkedForDeletion ip-10-0-61-215.ec2.internal general".into()), "{deleting:?}");
    assert!(decisions("scale-up-in-progress", &["--group", "workers"]).contains(&"ScaleUpInProgress workers".into()));

    let spot = ["TriggeredScaleUp", "ScaledUpGroup", "ScaledUpGroup", "ScaleUpFailed", "ScaleUpBackoff"];
    assert_eq!(decisions("cluster-unhealthy", &["--group", "spot"]), spot.map(|kind| format!("{kind} spot")));
    assert_eq!(decisions("cluster-unhealthy", &["--kind", "ClusterUnhealthy"]).len(), 2);
    assert_eq!(decisions("cluster-unhealthy", &["--node", "ip-10-0-21-221.ec2.internal"]).len(), 3, "it is gone");
}

#[test]
fn a_mistyped_kind_is_refused_and_one_that_did_not_happen_is_not() {
    let mistyped = ask("decisions/initializing.json.gz", &["decisions", "--kind", "ScaleDwon"]);
    assert!(mistyped.code == Some(2) && mistyped.stderr.contains("did you mean \"ScaleDown\""), "{mistyped}");
    assert_eq!(decisions("initializing", &["--kind", "ScaleUpFailed,scaleupbackoff"]), [""; 0]);
}

#[test]
fn the_real_autoscaler_marked_only_nodes_that_are_judged_removable() {
    for moment in ["candidates", "deleting", "cluster-unhealthy"] {
        let dump = format!("decisions/{moment}.json.gz");
        let answer = ask(&dump, &["findings", "--rule", "autoscaler-disagrees", "-o", "json"]).json();
        assert_eq!(answer["findings"], json!([]), "{moment}");
    }
    let answer = ask("decisions/cluster-unhealthy.json.gz", &["scale-down", "-o", "json"]).json();
    assert!(items(&answer["nodes"]).iter().all(|node| node["reason"] == "ClusterUnhealthy"));
}

#[test]
fn a_flag_shows_what_it_would_free_and_a_bad_value_is_a_bad_call() {
    let table = ask(OPENSHIFT, &["scale-down", "--set", "ignore-daemonsets-utilization=true"]).text();
    let row = table.lines().find(|line| line.starts_with(IDLE_NODE)).unwrap();
    assert!(row.contains("54% -> 0%") && row.ends_with("removable"), "{table}");

    let ranked = ask(OPENSHIFT, &["scale-down", "--by-fix", "-o", "json"]).json();
    assert_eq!((&ranked["fixes"][0]["nodes"], &ranked["fixes"][0]["cores"]), (&json!([IDLE_NODE]), &json!(2.0)));
    assert_eq!(ranked["fixes"][0]["patches"][0]["target"]["kind"], "ClusterAutoscaler");

    let refused = ask(OPENSHIFT, &["scale-down", "--set", "ignore-daemonsets-utilization=maybe"]);
    assert_eq!(refused.code, Some(2));
    assert!(refused.stderr.contains("takes true or false"), "{}", refused.stderr);
}

#[test]
fn a_changed_manifest_shows_what_it_would_free() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("checkout.yaml");
    let manifest = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout, namespace: shop}
spec:
  template:
    spec:
      containers: [{name: checkout, resources: {requests: {cpu: 200m}}}]
      volumes: [{name: proxy-certs, emptyDir: {medium: Memory}}]
";
    fs::write(&file, manifest).unwrap();
    let answer = ask(SIDECAR, &["scale-down", IDLE_NODE, "--with", file.to_str().unwrap(), "-o", "json"]).json();
    assert_eq!(answer["nodes"][0]["removable"], true);
    assert_eq!(answer["nodes"][0]["before"]["blockingReason"], "LocalStorageRequested");
}

#[test]
fn each_node_has_the_state_of_its_verdict() {
    let state = |dump: &str, flags: &[&str]| {
        let answer = ask(dump, &[&["scale-down", IDLE_NODE, "-o", "json"], flags].concat()).json();
        text(&answer["nodes"][0]["state"]).to_owned()
    };
    assert_eq!(state(SIDECAR, &[]), "BLOCKED");
    assert_eq!(state(OPENSHIFT, &[]), "OVER_THRESHOLD");
    assert_eq!(state(OPENSHIFT, &["--set", "ignore-daemonsets-utilization=true"]), "REMOVABLE");
    for (case, expected) in
        [("local-volume-on-a-removable-node", "REMOVABLE_AT_A_LOSS"), ("budgets-not-collected", "UNKNOWN")]
    {
        let answer = ask(&format!("defaults/{case}/input"), &["scale-down", "-o", "json"]).json();
        assert!(items(&answer["nodes"]).iter().any(|node| node["state"] == expected), "{case}: {answer:#}");
    }
}

#[test]
fn a_failed_scale_up_is_trouble_and_a_started_one_is_not() {
    let answer = ask("decisions/cluster-unhealthy.json.gz", &["decisions", "--group", "spot", "-o", "json"]).json();
    let trouble = items(&answer["decisions"]).iter().filter(|decision| decision["isTrouble"] == true);
    assert_eq!(trouble.map(|decision| &decision["kind"]).collect::<Vec<_>>(), ["ScaleUpFailed", "ScaleUpBackoff"]);
}

#[test]
fn a_free_volume_in_a_dump_without_csi_nodes_fails_no_rule() {
    let on_node = json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["a"]}]});
    let objects = [
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a", "labels": {"kubernetes.io/hostname": "a"}}}),
        json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "free"}, "spec": {
            "local": {"path": "/data"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [on_node]}},
        }}),
    ];
    let answer = nodewise_on_objects(&objects, &["scale-down", "--assume-empty", "pods,pdb", "-o", "json"]);
    assert!(!answer.stderr.contains("panicked"), "{}", answer.stderr);
    assert_eq!(items(&answer.try_json().unwrap()["nodes"]).len(), 1);
}
