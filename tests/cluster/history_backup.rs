//! History outlives the aggregator's pod, with the default manifests and no StorageClass.

use nodewise_tests::{Lab, items};
use serde_json::{Value, json};

const AGGREGATOR: &str = "app.kubernetes.io/name=nodewise-aggregator";

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn history_is_whole_after_the_pod_is_deleted_and_after_its_node_is_drained() {
    let lab = Lab::up();
    lab.boot_nodes(&[("node-a", "zone-a"), ("node-b", "zone-b")]);
    lab.install();
    assert_eq!(lab.get(&["storageclasses"])["items"], json!([]));

    let before = history_with_a_new_decision(&lab, "deleted");
    lab.kubectl(&["-n", "nodewise", "delete", "pod", "-l", AGGREGATOR]);
    assert_continues(&lab, &before);

    let before = history_with_a_new_decision(&lab, "drained");
    let node = aggregator_node(&lab);
    lab.kubectl(&["drain", &node, "--ignore-daemonsets", "--delete-emptydir-data", "--timeout=90s"]);
    assert_continues(&lab, &before);
    assert_ne!(aggregator_node(&lab), node);

    // With no aggregator running, nothing could fill the Secrets again if applying the manifests emptied them.
    let before = history_with_a_new_decision(&lab, "scaled-down");
    lab.kubectl(&["-n", "nodewise", "scale", "deployment/nodewise-aggregator", "--replicas=0"]);
    lab.try_kubectl(&["-n", "nodewise", "wait", "--for=delete", "pod", "-l", AGGREGATOR]);
    lab.install_image("lab.test/nodewise:test");
    assert_continues(&lab, &before);

    let answer = lab.nodewise(&["decisions", "--since", "12h"]).text();
    println!("{answer}\n{}", lab.nodewise(&["history"]).text());
    for expected in ["deleted", "drained", "scaled-down", "History goes back only to"] {
        assert!(answer.contains(expected), "{expected} is not in:\n{answer}");
    }
}

/// The decision's Event is deleted once it is recorded, so that only history knows of it.
fn history_with_a_new_decision(lab: &Lab, name: &str) -> Value {
    lab.add_scale_down_event(name);
    let history = lab.wait_for_answer(&["history"], "the decision", |history| {
        items(&history["entries"]).iter().any(|entry| entry["decision"]["node"] == name).then(|| history.clone())
    });
    lab.kubectl(&["-n", "default", "delete", "event", name]);
    history
}

#[track_caller]
fn assert_continues(lab: &Lab, before: &Value) {
    lab.wait_for_pods("nodewise", AGGREGATOR, 1);
    lab.wait_for_nodewise();
    let after = lab.nodewise_json(&["history"]);
    assert!(items(&after["entries"]).starts_with(items(&before["entries"])), "{before:#}\n{after:#}");
    assert_eq!(after["basis"]["historySince"], before["basis"]["historySince"]);
    // A slow machine may take over a minute to start the new pod, which is a gap but no loss.
    assert!(items(&after["coverage"]["gaps"]).iter().all(|gap| gap["cause"] == "stopped"), "{after:#}");
    assert!(!after["basis"]["caveats"].to_string().contains("back"), "{after:#}");
}

fn aggregator_node(lab: &Lab) -> String {
    lab.wait_for_pods("nodewise", AGGREGATOR, 1)[0]["spec"]["nodeName"].as_str().unwrap().into()
}
