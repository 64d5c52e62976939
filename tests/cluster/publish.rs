//! Events and NodeConditions, written to a real API server with the permissions that the chart grants.

use nodewise_tests::{Lab, PATIENCE, eventually, items};
use serde_json::{Value, json};

const MANIFEST: &str = "/etc/kubernetes/manifests/broken.yaml";
const CLASS: &str = "
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: far}
provisioner: pd.csi.storage.gke.io
allowedTopologies:
  - matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [zone-z]}]
";

fn condition(lab: &Lab, r#type: &str) -> Option<Value> {
    let node = lab.get(&["node", "a"]);
    items(&node["status"]["conditions"]).iter().find(|condition| condition["type"] == r#type).cloned()
}

/// Waits until `kubectl describe` lists an Event with all these words.
fn wait_for_event(lab: &Lab, object: &str, words: &[&str]) {
    eventually(PATIENCE, &format!("an Event {words:?} on {object}"), || {
        let description = lab.kubectl(&["describe", object]);
        let is_listed = description.lines().any(|line| words.iter().all(|word| line.contains(word)));
        if is_listed { Ok(()) } else { Err(description) }
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn findings_are_published_and_clear_by_themselves() {
    let lab = Lab::up();
    lab.boot_nodes(&[("a", "zone-a")]);
    lab.node("a").write(MANIFEST, "apiVersion: v1\nkind: Pod\nmetadata: {name: broken}\nspec: {containers: 7}\n");
    lab.apply(CLASS);
    lab.install_with(&json!({"publish": {"events": true, "nodeConditions": true}}));

    let found = eventually(PATIENCE, "the condition", || condition(&lab, "NodewiseStaticPodInvalid"));
    assert_eq!((&found["status"], &found["reason"]), (&json!("True"), &json!("Warning")));
    wait_for_event(&lab, "node/a", &["Warning", "StaticPodInvalid", MANIFEST]);
    wait_for_event(&lab, "storageclass/far", &["Warning", "StorageClassZoneHasNoNodes"]);

    lab.node("a").exec(&format!("rm {MANIFEST}"));
    lab.kubectl(&["label", "node", "a", "--overwrite", "topology.kubernetes.io/zone=zone-z"]);
    eventually(PATIENCE, "the condition to go", || condition(&lab, "NodewiseStaticPodInvalid").is_none());
    wait_for_event(&lab, "node/a", &["Normal", "FindingCleared", "static-pod-invalid"]);
    wait_for_event(&lab, "storageclass/far", &["Normal", "FindingCleared", "storage-class-zone-has-no-nodes"]);

    assert_eq!(condition(&lab, "Ready").unwrap()["status"], "True");
    let metrics = lab.metrics();
    assert!(metrics.contains(r#"outcome="written""#) && !metrics.contains(r#"outcome="failed""#), "{metrics}");
    let history = lab.nodewise_json(&["history", "--rule", "static-pod-invalid"]);
    assert_eq!(
        items(&history["entries"]).iter().map(|entry| &entry["kind"]).collect::<Vec<_>>(),
        ["opened", "cleared"]
    );
}
