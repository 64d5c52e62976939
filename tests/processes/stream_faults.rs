//! The API server and the network fail, and nodewise says so and recovers.

use std::{thread, time::Duration};

use nodewise_proto::ingest::HEARTBEAT_INTERVAL;
use nodewise_tests::{Agent, AgentStream, Aggregator, FakeApi, PATIENCE, Proxy, eventually};

use crate::stream::{MANIFEST, PRIORITY_UNSET, STATIC_POD, heartbeat, wait_for_finding};

#[track_caller]
fn wait_for_pods(aggregator: &Aggregator, count: usize) {
    aggregator.wait_for_answer(&[], &format!("{count} pods"), |summary| summary["podCount"] == count);
}

#[track_caller]
fn wait_until_answers_say(aggregator: &Aggregator, text: &str, said: bool) {
    aggregator.wait_for_answer(&["findings"], text, |answer| answer.to_string().contains(text) == said);
}

#[test]
fn streams_outlast_an_api_server_restart_and_learn_what_changed() {
    let api = FakeApi::with_nodes(&["a"]);
    api.add_pod("shop", "old", "a");
    let aggregator = Aggregator::start(&api, &[]);
    let mut stream = AgentStream::of_node(&api, &aggregator, "a");
    assert_eq!(stream.context().pods[0].name, "old");

    api.stop();
    wait_until_answers_say(&aggregator, "the API server cannot be read", true);
    eventually(PATIENCE, "the agent to hear that its list may be old", || !heartbeat(&mut stream).context_is_current);
    wait_for_pods(&aggregator, 1);
    api.delete("Pod", "shop", "old");
    api.add_pod("shop", "new", "a");

    api.resume();
    let pods = stream.context().pods;
    assert_eq!(pods.iter().map(|pod| pod.name.as_str()).collect::<Vec<_>>(), ["new"]);
    wait_until_answers_say(&aggregator, "the API server cannot be read", false);
}

#[test]
fn an_aggregator_that_starts_without_the_api_server_says_so_and_waits() {
    let api = FakeApi::with_nodes(&["a"]);
    api.stop();
    let mut aggregator = Aggregator::start(&api, &[]);
    aggregator.process.wait_for_log("cannot reach the API server to get the Secret nodewise-ca");
    wait_until_answers_say(&aggregator, "the API server cannot be read", true);
    api.resume();
    assert_eq!(AgentStream::of_node(&api, &aggregator, "a").context().node, "a");
}

#[test]
fn an_expired_watch_is_listed_again_in_pages() {
    let api = FakeApi::with_nodes(&["a"]);
    (0..600).for_each(|index| api.add_pod("shop", &format!("pod-{index}"), "a"));
    let aggregator = Aggregator::start(&api, &[]);
    wait_for_pods(&aggregator, 600);
    assert_eq!(api.calls("list", "pods"), 3);

    api.expire_watches();
    api.delete("Pod", "shop", "pod-7");
    wait_for_pods(&aggregator, 599);
    assert_eq!(api.calls("list", "pods"), 6);
}

#[test]
fn a_denied_watch_is_named_and_no_empty_pod_list_is_sent() {
    let api = FakeApi::with_nodes(&["a"]);
    api.add_pod("shop", "cart", "a");
    api.deny("pods");
    let aggregator = Aggregator::start(&api, &[]);
    let mut stream = AgentStream::of_node(&api, &aggregator, "a");
    wait_until_answers_say(&aggregator, "permission to list and watch pods is denied", true);

    api.allow("pods");
    assert_eq!(stream.context().pods.len(), 1);
    wait_until_answers_say(&aggregator, "is denied", false);
}

#[test]
#[ignore = "slow: waits out a partition of 60 seconds"]
fn both_sides_catch_up_after_a_partition() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let network = Proxy::to(aggregator.ingest);
    let mut agent = Agent::start(&api, network.address(), "a");
    aggregator.wait_for_reports(1);

    network.set_cut(true);
    agent.write(MANIFEST, STATIC_POD);
    api.add_pod("shop", "cart", "a");
    thread::sleep(Duration::from_secs(60));
    agent.process().wait_for_log("the aggregator does not answer");

    network.set_cut(false);
    wait_for_finding(&aggregator, "rule", PRIORITY_UNSET);
    eventually(PATIENCE, "the new pod on the agent's disk", || agent.saved_pods() == Some(vec!["cart".into()]));
    eventually(PATIENCE, "one stream", || aggregator.metric("nodewise_agent_streams") == 1.0);
}

#[test]
#[ignore = "slow: waits 90 seconds for a silence to count"]
fn a_silent_stream_is_closed_and_its_node_is_reported() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let mut stream = AgentStream::of_node(&api, &aggregator, "a");
    stream.end();
    assert_eq!(wait_for_finding(&aggregator, "rule", "agent-silent")["nodes"][0], "a");
    assert_eq!(aggregator.metric("nodewise_agent_streams"), 0.0);
}

#[test]
#[ignore = "slow: counts the bytes of two minutes"]
fn a_quiet_node_sends_only_heartbeats() {
    let api = FakeApi::with_nodes(&["a"]);
    (0..110).for_each(|index| api.add_pod("shop", &format!("pod-{index}"), "a"));
    let aggregator = Aggregator::start(&api, &[]);
    let network = Proxy::to(aggregator.ingest);
    let _agent = Agent::start(&api, network.address(), "a");
    aggregator.wait_for_reports(1);
    thread::sleep(HEARTBEAT_INTERVAL / 2);

    let before = network.bytes();
    thread::sleep(HEARTBEAT_INTERVAL * 4);
    let bytes_per_minute = (network.bytes() - before) / 2;
    println!("{bytes_per_minute} bytes a minute, without TCP's and IP's headers");
    // Those headers add about 500 bytes to two heartbeats, their replies and TCP's acknowledgements.
    assert!((1..500).contains(&bytes_per_minute), "{bytes_per_minute}");
    aggregator.wait_for_reports(1);
}
