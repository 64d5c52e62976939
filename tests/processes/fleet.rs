//! The gate on a roll, through a real aggregator, its successor and its snapshot.

use jiff::Timestamp;
use nodewise_proto::{
    time::to_proto,
    v1::{KubeletShutdownState, ShutdownPlan, ShutdownRecord, agent_message::Body},
};
use nodewise_tests::{AgentStream, Aggregator, FakeApi, Outcome, items, nodewise, text};
use serde_json::{Value, json};

const BACKUP: &str = "--backup-secrets=nodewise-history";

type Source<'a> = &'a dyn Fn(&[&str]) -> Outcome;

fn boot(api: &FakeApi, node: &str, boot_id: &str) {
    let status = json!({"nodeInfo": {"bootID": boot_id}, "conditions": [{"type": "Ready", "status": "True"}]});
    api.apply(json!({"kind": "Node", "metadata": {"name": node, "labels": {"pool": node}}, "status": status}));
}

/// A watched shutdown that ends the boot `1`, which the kubelet has not been seen to finish.
fn watched() -> ShutdownRecord {
    let now = Some(to_proto(Timestamp::now()));
    ShutdownRecord {
        boot_id: "1".into(),
        start_time: now,
        watched_until: now,
        plan: Some(ShutdownPlan { configured: Some(true), armed: Some(true), ..Default::default() }),
        kubelet: Some(KubeletShutdownState { path: "/state".into(), ..Default::default() }),
        ..Default::default()
    }
}

fn lines(status: &Value) -> Vec<String> {
    let line = |node: &Value| ["name", "state", "verdict"].map(|field| text(&node[field])).join(" ");
    items(&status["nodes"]).iter().map(line).collect()
}

#[test]
fn a_roll_keeps_its_verdicts_across_a_new_aggregator_and_in_a_snapshot() {
    let api = FakeApi::with_nodes(&[]);
    ["clean", "cut", "replaced", "vanished"].iter().for_each(|node| boot(&api, node, "1"));
    let mut first = Aggregator::start(&api, &[BACKUP]);
    first.wait_for_answer(&["shutdown", "status", "--since=0s"], "the boots to be followed", |status| {
        status["roll"]["verdict"] == "passed"
    });
    let since = format!("--since={}", Timestamp::now());

    let mut clean = ShutdownRecord { next_boot_id: "2".into(), ..watched() };
    let kubelet = clean.kubelet.as_mut().unwrap();
    (kubelet.start_time, kubelet.end_time) = (clean.start_time, clean.start_time);
    let noted = Some(to_proto(Timestamp::UNIX_EPOCH));
    let cut = ShutdownRecord { next_boot_id: "2".into(), start_time: noted, watched_until: None, ..watched() };
    for (node, record) in [("clean", clean), ("cut", cut), ("replaced", watched())] {
        let mut stream = AgentStream::settled(&api, &first, node);
        stream.send(Body::ShutdownRecord(record));
        stream.reply().unwrap();
    }
    ["clean", "cut"].iter().for_each(|node| boot(&api, node, "2"));
    api.delete("Node", "", "replaced");
    first.wait_for_answer(&[], "the deletion", |summary| summary["nodeCount"] == 3);
    // Only with its labels stored can a filter leave the deleted node out.
    first.wait_for_answer(&["shutdown", "status", &since, "-l", "pool=clean"], "the deletion to be stored", |status| {
        lines(status) == ["clean up passed"]
    });
    assert!(first.process.terminate().success());
    api.delete("Node", "", "vanished");

    let second = Aggregator::start(&api, &[BACKUP]);
    let expected = ["clean up passed", "cut up failed", "replaced gone unknown", "vanished gone unknown"];
    second.wait_for_answer(&["shutdown", "status", &since], "the roll", |status| lines(status) == expected);
    let snapshot = tempfile::NamedTempFile::new().unwrap();
    let path = snapshot.path().to_str().unwrap();
    second.ask(&["snapshot", path]).text();

    let sources: [Source; 2] =
        [&|arguments| second.ask(arguments), &|arguments| nodewise(&[arguments, &["--from", path]].concat())];
    for ask in sources {
        let status = |more: &[&str]| ask(&[&["shutdown", "status", &since], more].concat());
        assert_eq!(lines(&status(&["-o", "json"]).json()), expected);
        for gate in [&["--fail-on"][..], &["--fail-on", "critical"], &["--fail-on", "-o", "json"]] {
            assert_eq!(status(gate).code, Some(1), "{gate:?}");
        }
        let others = status(&["--fail-on", "--accept-replaced", "-l", "pool!=cut"]);
        assert!(others.code == Some(3) && others.stdout.contains("1 unknown, 1 passed, 1 accepted"), "{others}");
        for (node, says) in [("replaced", "booted again"), ("vanished", "The Node was deleted")] {
            let verified = ask(&["shutdown", "verify", node]);
            assert!(verified.code == Some(3) && verified.stdout.contains(says), "{verified}");
        }
        assert_eq!(items(&ask(&["shutdown", "list", "-o", "json"]).json()["shutdowns"]).len(), 4);
    }
}
