//! Events, when the API server refuses them or loses its answer.

use nodewise_tests::{Aggregator, FakeApi, PATIENCE, eventually};
use serde_json::json;

/// Opens a warning about a pod in this namespace.
fn add_fault(api: &FakeApi, namespace: &str) {
    let annotations = json!({"cluster-autoscaler.kubernetes.io/safe-to-evict": "True"});
    api.apply(json!({
        "kind": "Pod",
        "metadata": {"namespace": namespace, "name": "cart", "annotations": annotations},
        "spec": {"nodeName": "a", "containers": [{"name": "main"}]},
        "status": {"phase": "Running"},
    }));
}

fn start(api: &FakeApi) -> Aggregator {
    // Silent agents would open a finding of their own on a slow machine.
    Aggregator::start(api, &["--publish-events", "--no-agents", "--autoscaler-flag=nodes=0:10:web"])
}

fn wait_for_writes(aggregator: &Aggregator, outcome: &str, count: usize) {
    let series = format!(r#"nodewise_publications_total{{kind="event",outcome="{outcome}"}} {count}"#);
    eventually(PATIENCE, &series, || aggregator.http_get("/metrics").1.lines().any(|line| line == series));
}

#[test]
fn a_namespace_that_is_being_deleted_is_skipped_and_blames_no_role() {
    let api = FakeApi::with_nodes(&["a", "b"]);
    api.apply(json!({"kind": "Namespace", "metadata": {"name": "old"}, "status": {"phase": "Terminating"}}));
    let aggregator = start(&api);
    add_fault(&api, "old");
    wait_for_writes(&aggregator, "skipped", 1);
    add_fault(&api, "shop");
    wait_for_writes(&aggregator, "written", 1);
    assert_eq!(["old", "shop"].map(|namespace| api.list("Event", namespace).len()), [0, 1]);
    assert!(!aggregator.process.log().contains("cannot publish"));
}

#[test]
fn an_event_whose_answer_is_lost_is_sent_again_and_stored_once() {
    let api = FakeApi::with_nodes(&["a", "b"]);
    let aggregator = start(&api);
    api.fail_next_create("events", 504, true);
    add_fault(&api, "shop");
    wait_for_writes(&aggregator, "written", 1);
    wait_for_writes(&aggregator, "failed", 1);
    assert_eq!((api.calls("create", "events"), api.list("Event", "shop").len()), (2, 1));
}
