//! Evictions on a live cluster: from the watch and an agent's reports, through the backup, into a snapshot.

use jiff::Timestamp;
use nodewise_proto::v1::{EmptyDir, Kubelet, NodeStorage, Observation, Report, agent_message::Body};
use nodewise_tests::{AgentStream, Aggregator, FakeApi, items, nodewise, nodewise_json};
use serde_json::{Value, json};

const BACKUP: &str = "--backup-secrets=nodewise-history";

fn pod(name: &str, status: &Value) -> Value {
    let metadata = json!({"namespace": "shop", "name": name, "uid": name});
    json!({"kind": "Pod", "metadata": metadata, "spec": {"nodeName": "a"}, "status": status})
}

fn report_cache(stream: &AgentStream, aggregator: &Aggregator, used_bytes: u64) {
    let cache = EmptyDir { pod_uid: "full".into(), volume: "cache".into(), used_bytes, ..EmptyDir::default() };
    let storage = Some(NodeStorage { empty_dirs: vec![cache], ..NodeStorage::default() });
    let observation = Some(Observation { kubelet: Some(Kubelet::default()), storage, ..Observation::default() });
    stream.send(Body::Report(Report { node: "a".into(), observation, ..Report::default() }));
    aggregator.wait_for_answer(&["node", "a"], "the sample", |node| {
        node["usage"].to_string().contains(&used_bytes.to_string())
    });
}

#[test]
fn pods_that_are_evicted_and_deleted_at_once_are_explained_by_the_next_aggregator_and_its_snapshot() {
    let api = FakeApi::with_nodes(&["a"]);
    let mut old = Aggregator::start(&api, &[BACKUP]);
    let stream = AgentStream::settled(&api, &old, "a");
    report_cache(&stream, &old, 5 << 20);
    // Samples have whole seconds, and two in the same second are one.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    report_cache(&stream, &old, 12 << 20);

    let now = Timestamp::now();
    let message = r#"Usage of EmptyDir volume "cache" exceeds the limit "10Mi". "#;
    api.apply(pod("full", &json!({"phase": "Failed", "reason": "Evicted", "message": message, "startTime": now})));
    api.delete("Pod", "shop", "full");
    // These are more than one page.
    let condition = json!({"type": "DisruptionTarget", "status": "True", "reason": "EvictionByEvictionAPI", "lastTransitionTime": now});
    for name in (0..600).map(|index| format!("moved-{index}")) {
        api.apply(pod(&name, &json!({"phase": "Running", "conditions": [condition]})));
        api.delete("Pod", "shop", &name);
    }
    let before = old.wait_for_answer(&["evictions"], "every eviction", |answer| {
        (items(&answer["evictions"]).len() == 601).then(|| answer["evictions"].clone())
    });
    assert!(old.process.terminate().success());

    let new = Aggregator::start(&api, &[BACKUP]);
    let after = new.wait_for_answer(&["evictions"], "the backup", |answer| {
        (items(&answer["evictions"]).len() == 601).then(|| answer["evictions"].clone())
    });
    let ids = |all: &Value| items(all).iter().map(|eviction| eviction["id"].clone()).collect::<Vec<_>>();
    assert_eq!(ids(&after), ids(&before));
    let full = &new.ask(&["evictions", "shop/full", "-o", "json"]).json()["evictions"][0];
    assert_eq!((&full["cause"], &full["usage"][0]["usedBytes"]), (&json!("emptydir-limit"), &json!("12582912")));
    assert_eq!(full["growth"]["trend"], "GROWING");

    let folder = tempfile::tempdir().unwrap();
    let snapshot = folder.path().join("snapshot.json").display().to_string();
    nodewise(&["snapshot", &snapshot, "--server", &format!("http://{}", new.query)]).text();
    assert_eq!(nodewise_json(&["evictions", "--from", &snapshot])["evictions"], after);
}
