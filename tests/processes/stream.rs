//! The agent's stream, and what the aggregator makes of it.

use std::fs;

use jiff::Timestamp;
use nodewise_proto::{
    ingest::MAX_MESSAGE_BYTES,
    time,
    v1::{
        AgentMessage, Detection, Heartbeat, HeartbeatReply, Kubelet, NodeStorage, Observation, Report, ShutdownRecord,
        VolumeMount, agent_message::Body, aggregator_message::Body as Reply,
    },
};
use nodewise_tests::{Agent, AgentStream, Aggregator, FakeApi, PATIENCE, Process, eventually, items};
use serde_json::{Value, json};
use tonic::Code;

pub const MANIFEST: &str = "host/etc/kubernetes/manifests/etcd.yaml";
pub const STATIC_POD: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: etcd, namespace: kube-system}
spec:
  priorityClassName: system-node-critical
  containers: [{name: etcd, image: etcd}]
";
pub const PRIORITY_UNSET: &str = "static-pod-priority-unset";
/// A rule from a later release, which the aggregator does not know.
const NEW_RULE: &str = "rule-of-a-later-release";

/// A report with one finding of [`NEW_RULE`].
pub fn report(node: &str, message: &str) -> Report {
    let detection =
        Detection { rule: NEW_RULE.into(), cause: node.into(), severity: "warning".into(), ..Detection::default() };
    Report {
        node: node.into(),
        observation: Some(Observation { kubelet: Some(Kubelet::default()), ..Observation::default() }),
        detections: vec![Detection { message: message.into(), ..detection }],
        checked_rules: vec![NEW_RULE.into()],
        ..Report::default()
    }
}

#[track_caller]
pub fn wait_for_finding(aggregator: &Aggregator, field: &str, value: &str) -> Value {
    aggregator.wait_for_answer(&["findings"], value, |answer| {
        items(&answer["findings"]).iter().find(|finding| finding[field] == value).cloned()
    })
}

/// The reply to a heartbeat, which also shows that every message before it was taken.
#[track_caller]
pub fn heartbeat(stream: &mut AgentStream) -> HeartbeatReply {
    loop {
        stream.send(Body::Heartbeat(Heartbeat::default()));
        if let Reply::HeartbeatReply(reply) = stream.reply().expect("an open stream") {
            return reply;
        }
    }
}

#[test]
fn a_finding_on_the_host_reaches_the_command_line_and_clears() {
    let api = FakeApi::with_nodes(&["a", "b"]);
    api.add_pod("shop", "here", "a");
    api.add_pod("shop", "elsewhere", "b");
    let mut aggregator = Aggregator::start(&api, &[]);
    let mut agent = Agent::start(&api, aggregator.ingest, "a");
    agent.write(MANIFEST, STATIC_POD);

    let finding = wait_for_finding(&aggregator, "rule", PRIORITY_UNSET);
    assert_eq!((&finding["nodes"], &finding["zones"]), (&json!(["a"]), &json!(["zone-a"])));
    eventually(PATIENCE, "only its own pods on the agent's disk", || agent.saved_pods() == Some(vec!["here".into()]));

    fs::remove_file(agent.path(MANIFEST)).unwrap();
    aggregator.wait_for_answer(&["findings"], "the finding to clear", |answer| {
        items(&answer["findings"]).iter().all(|finding| finding["rule"] != PRIORITY_UNSET)
    });
    assert!(agent.process().terminate().success());
    assert!(aggregator.process.terminate().success());
}

#[test]
fn an_agent_says_why_it_is_not_connected_and_reconnects_by_itself() {
    let api = FakeApi::with_nodes(&["a"]);
    let mut aggregator = Aggregator::start(&api, &[]);
    let mut agent = Agent::start(&api, aggregator.ingest, "a");
    aggregator.wait_for_reports(1);
    aggregator.process.kill();
    agent.process().wait_for_log("Check that the aggregator runs");
    aggregator.restart();
    aggregator.wait_for_reports(1);
}

#[test]
fn a_context_is_sent_only_when_it_differs() {
    let api = FakeApi::with_nodes(&["a", "b"]);
    let aggregator = Aggregator::start(&api, &[]);
    let mut stream = AgentStream::of_node(&api, &aggregator, "a");
    assert!(stream.context().pods.is_empty());

    // Each of these wakes streams, and none changes what node a is told.
    api.add_pod("shop", "elsewhere", "b");
    api.apply(json!({"kind": "PersistentVolume", "metadata": {"name": "unused"}}));
    aggregator.wait_for_answer(&[], "the other node's pod", |summary| summary["podCount"] == 1);
    stream.send(Body::Heartbeat(Heartbeat::default()));
    assert_eq!(stream.reply().unwrap(), Reply::HeartbeatReply(HeartbeatReply { context_is_current: true }));

    api.add_pod("shop", "here", "a");
    assert_eq!(stream.context().pods[0].name, "here");
    api.apply(json!({"kind": "PriorityClass", "metadata": {"name": "high"}, "value": 7}));
    assert_eq!(stream.context().priority_classes[0].value, 7);
}

#[test]
fn a_heartbeat_brings_the_pod_that_serves_a_reported_mount() {
    let api = FakeApi::with_nodes(&["a"]);
    let metadata = json!({"name": "nfs", "namespace": "shop"});
    api.apply(json!({"kind": "Pod", "metadata": metadata, "spec": {"nodeName": "a"}, "status": {"podIP": "10.0.0.9"}}));
    let aggregator = Aggregator::start(&api, &[]);
    let mut stream = AgentStream::of_node(&api, &aggregator, "a");
    assert!(stream.context().pods[0].serves_addresses.is_empty());

    let mut with_mount = report("a", "mounted");
    let volume_mounts = vec![VolumeMount { servers: vec!["10.0.0.9".into()], ..VolumeMount::default() }];
    with_mount.observation.as_mut().unwrap().storage = Some(NodeStorage { volume_mounts, ..NodeStorage::default() });
    stream.send(Body::Report(with_mount));
    wait_for_finding(&aggregator, "message", "mounted");
    stream.send(Body::Heartbeat(Heartbeat::default()));
    assert_eq!(stream.context().pods[0].serves_addresses, ["10.0.0.9"]);
}

#[test]
fn the_newest_stream_of_a_node_wins() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let mut old = AgentStream::of_node(&api, &aggregator, "a");
    let new = AgentStream::of_node(&api, &aggregator, "a");
    new.send(Body::Report(report("a", "from the new")));
    old.send(Body::Report(report("a", "from the old")));
    assert_eq!(old.end().code(), Code::Aborted);
    wait_for_finding(&aggregator, "message", "from the new");
    eventually(PATIENCE, "one stream", || aggregator.metric("nodewise_agent_streams") == 1.0);
    assert_eq!(aggregator.metric("nodewise_reports_total"), 1.0);
}

#[test]
fn a_report_counts_only_while_its_node_exists() {
    let api = FakeApi::with_nodes(&["other"]);
    let aggregator = Aggregator::start(&api, &[]);
    aggregator.wait_for_answer(&[], "the nodes", |summary| summary["nodeCount"] == 1);
    let mut stream = AgentStream::of_node(&api, &aggregator, "late");
    stream.send(Body::Report(report("late", "sent once")));
    assert!(!heartbeat(&mut stream).context_is_current, "an empty list would make every pod's folder an orphan");

    api.add_node("late");
    wait_for_finding(&aggregator, "message", "sent once");

    drop(stream);
    api.delete("Node", "", "late");
    aggregator.wait_for_reports(0);
    api.add_node("late");
    let summary = aggregator.wait_for_answer(&[], "a new node of that name", |summary| {
        (summary["nodeCount"] == 2).then(|| summary.clone())
    });
    assert_eq!(summary["inspectedNodeCount"], 0);
}

#[test]
fn a_later_agent_with_a_wrong_clock_is_understood() {
    let api = FakeApi::with_nodes(&["behind", "ahead"]);
    let aggregator = Aggregator::start(&api, &[]);
    let _streams = [("behind", "1999-01-01T00:00:00Z"), ("ahead", "2999-01-01T00:00:00Z")].map(|(node, clock)| {
        let stream = AgentStream::of_node(&api, &aggregator, node);
        // This is how a message of a kind from a later release is decoded.
        stream.send(AgentMessage { body: None });
        stream.send(Body::Report(Report { time: Some(time::to_proto(clock.parse().unwrap())), ..report(node, node) }));
        assert_eq!(wait_for_finding(&aggregator, "message", node)["rule"], NEW_RULE);
        let heard = aggregator
            .wait_for_answer(&["node", node], "the time", |node| node["agentTime"].as_str()?.parse::<Timestamp>().ok());
        assert!(
            Timestamp::now().duration_since(heard).unsigned_abs() < PATIENCE,
            "{heard} is not the aggregator's time"
        );
        stream
    });
    aggregator.wait_for_reports(2);
}

#[test]
fn a_shutdown_record_is_acknowledged() {
    let api = FakeApi::with_nodes(&[]);
    let aggregator = Aggregator::start(&api, &[]);
    // An autoscaled node can be deleted before its last revision arrives.
    let mut stream = AgentStream::of_node(&api, &aggregator, "gone");
    stream.send(Body::ShutdownRecord(ShutdownRecord { boot_id: "boot".into(), revision: 3, ..Default::default() }));
    let Ok(Reply::Acknowledgement(saved)) = stream.reply() else { panic!("no acknowledgement") };
    assert_eq!((saved.boot_id.as_str(), saved.revision), ("boot", 3));
}

#[test]
fn oversized_and_flooding_agents_are_refused_while_another_reports() {
    let api = FakeApi::with_nodes(&["large", "many", "flood", "good"]);
    let aggregator = Aggregator::start(&api, &[]);
    let [mut large, mut many, mut flood, mut good] =
        ["large", "many", "flood", "good"].map(|node| AgentStream::of_node(&api, &aggregator, node));

    large.send(Body::Report(report("large", &"x".repeat(MAX_MESSAGE_BYTES))));
    many.send(Body::Report(Report { detections: vec![Detection::default(); 5000], ..report("many", "") }));
    (0..20_000).for_each(|_| flood.send(Body::Report(report("flood", "again"))));
    good.send(Body::Report(report("good", "still heard")));

    assert!(large.end().message().contains("over the limit of 512 KiB"));
    assert_eq!([many.end().code(), flood.end().code()], [Code::ResourceExhausted; 2]);
    assert_eq!([aggregator.refusals("oversized"), aggregator.refusals("flooding")], [2, 1]);
    assert!(aggregator.metric("nodewise_reports_total") < 2000.0, "the flood was cut off early");
    wait_for_finding(&aggregator, "message", "still heard");
    heartbeat(&mut good);
}

#[test]
fn a_taken_port_ends_the_aggregator_with_the_flag_to_change() {
    let api = FakeApi::with_nodes(&[]);
    let mut first = Aggregator::start(&api, &[]);
    first.store.set_file_name("second.db");
    let mut second = Process::spawn(&mut first.command());
    second.wait_for_log("choose another --ingest-address");
    assert_eq!(eventually(PATIENCE, "its end", || second.exit_status()).code(), Some(1));
}
