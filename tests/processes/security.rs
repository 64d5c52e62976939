//! Who may report, and who may ask.

use std::{
    fs,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use jiff::{SignedDuration, Timestamp};
use nodewise_proto::v1::{Heartbeat, agent_message::Body};
use nodewise_tests::{
    Agent, AgentStream, Aggregator, Claims, FakeApi, PATIENCE, Process, binary, eventually, nodewise,
};
use serde_json::json;
use tonic::{Code, Status};

use crate::stream::{heartbeat, report, wait_for_finding};

fn attach(api: &FakeApi, aggregator: &Aggregator, token: Option<&str>, node: &str) -> Result<AgentStream, Status> {
    AgentStream::attach(aggregator.ingest, &Aggregator::published_authority(api), token, node)
}

fn lasting(seconds: i64, node: &str) -> Claims {
    Claims { expires: Timestamp::now() + SignedDuration::from_secs(seconds), ..Claims::of_agent(node) }
}

#[test]
fn each_wrong_token_is_refused_with_its_reason_and_counted() {
    let api = FakeApi::with_nodes(&["a", "b"]);
    let aggregator = Aggregator::start(&api, &[]);
    let good = || Claims::of_agent("a");
    let issue = |claims| Some(api.issue(claims));
    let cases = [
        ("no_token", None, "no bearer token"),
        ("wrong_audience", issue(Claims { audience: Claims::API_AUDIENCE, ..good() }), "another audience"),
        ("wrong_service_account", issue(Claims { service_account: "default", ..good() }), "default may not report"),
        ("expired_token", issue(lasting(-60, "a")), "has expired"),
        ("invalid_token", issue(good()).map(|token| token + "-altered"), "does not accept the token"),
        ("wrong_node", issue(Claims::of_agent("b")), "not that of a pod on this node"),
        ("wrong_node", issue(Claims { pod: None, node: None, ..good() }), "not that of a pod on this node"),
    ];
    for (reason, token, message) in &cases {
        let before = aggregator.refusals(reason);
        let refusal = attach(&api, &aggregator, token.as_deref(), "a").unwrap_err();
        assert!(refusal.message().contains(message), "{reason}: {refusal}");
        assert_eq!(aggregator.refusals(reason), before + 1, "{reason}");
    }
    assert_eq!(aggregator.metric("nodewise_agent_streams"), 0.0);
    let log = aggregator.process.log();
    assert!(cases.iter().filter_map(|(_, token, _)| token.as_ref()).all(|token| !log.contains(token)));
    assert!(attach(&api, &aggregator, issue(good()).as_deref(), "a").is_ok());
}

#[test]
fn plain_text_is_refused_unless_both_sides_ask_for_it() {
    let api = FakeApi::with_nodes(&["a"]);
    let start_agent = |aggregator: &Aggregator| {
        let mut agent = Agent::prepare(&format!("http://{}", aggregator.ingest), "a");
        agent.restart();
        agent
    };
    let secure = Aggregator::start(&api, &[]);
    let mut refused = start_agent(&secure);
    eventually(PATIENCE, "the refusal", || secure.refusals("plaintext") > 0);
    refused.process().wait_for_log("use https://");
    assert_eq!(secure.metric("nodewise_reports_total"), 0.0);

    let development = Aggregator::start(&api, &["--insecure-plaintext"]);
    let _agent = start_agent(&development);
    development.wait_for_reports(1);
}

#[test]
fn an_admitted_agent_cannot_speak_for_another_node() {
    let api = FakeApi::with_nodes(&["a", "b"]);
    let aggregator = Aggregator::start(&api, &[]);
    let mut stream = AgentStream::of_node(&api, &aggregator, "a");
    let mut blaming = report("a", "blames b");
    blaming.detections[0].nodes = vec!["b".into()];
    stream.send(Body::Report(blaming));
    assert_eq!(wait_for_finding(&aggregator, "message", "blames b")["nodes"], json!(["a"]));

    stream.send(Body::Report(report("b", "as b")));
    assert_eq!(stream.end().code(), Code::PermissionDenied);
    assert_eq!(aggregator.refusals("wrong_node"), 1);
}

#[test]
fn a_token_without_a_node_is_bound_through_its_pod() {
    let api = FakeApi::with_nodes(&["a", "b"]);
    api.add_pod("nodewise", "agent-a", "a");
    let aggregator = Aggregator::start(&api, &[]);
    let token = api.issue(Claims { node: None, ..Claims::of_agent("a") });
    eventually(PATIENCE, "the pod to be seen", || attach(&api, &aggregator, Some(&token), "a"));
    assert_eq!(attach(&api, &aggregator, Some(&token), "b").unwrap_err().code(), Code::PermissionDenied);
}

#[test]
fn verdicts_are_cached_and_a_failed_review_admits_nobody() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let token = api.issue(Claims::of_agent("a"));
    api.deny("tokenreviews");
    let refusal = attach(&api, &aggregator, Some(&token), "a").unwrap_err();
    assert!(refusal.message().contains("may not create tokenreviews: apply the roles"), "{refusal}");

    api.allow("tokenreviews");
    for _ in 0..3 {
        attach(&api, &aggregator, Some(&token), "a").unwrap();
    }
    assert_eq!(api.calls("create", "tokenreviews"), 2);
}

#[test]
fn bad_tokens_from_one_address_get_few_reviews() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let token = api.issue(Claims::of_agent("a"));
    let started = Instant::now();
    thread::scope(|scope| {
        for index in 0..40 {
            let (api, aggregator, forged) = (&api, &aggregator, format!("{token}-{index}"));
            scope.spawn(move || attach(api, aggregator, Some(&forged), "a").unwrap_err());
        }
    });
    assert_eq!(aggregator.refusals("invalid_token"), 40);
    // A slow machine only makes this easier to meet.
    assert!(api.calls("create", "tokenreviews") as f64 <= 32.0 * started.elapsed().as_secs_f64());
}

#[test]
fn a_stream_ends_with_its_token_unless_that_is_renewed() {
    let api = FakeApi::with_nodes(&["a", "b", "c"]);
    let aggregator = Aggregator::start(&api, &[]);
    let open = |node, renewed_for: Option<&str>| {
        let stream =
            eventually(PATIENCE, "a stream", || attach(&api, &aggregator, Some(&api.issue(lasting(5, node))), node));
        let renewed_token = renewed_for.map(|node| api.issue(Claims::of_agent(node))).unwrap_or_default();
        stream.send(Body::Heartbeat(Heartbeat { renewed_token }));
        stream
    };
    let (mut renewed, mut swapped, mut lapsed) = (open("a", Some("a")), open("b", Some("a")), open("c", None));
    assert!(lapsed.end().message().contains("has expired"));
    assert_eq!(swapped.end().code(), Code::PermissionDenied);
    // The first reply is to the heartbeat that carried the token, from before the others ended.
    heartbeat(&mut renewed);
    assert!(heartbeat(&mut renewed).context_is_current);
}

#[test]
#[ignore = "slow: waits for the heartbeat that carries a renewed token"]
fn an_agent_passes_on_its_renewed_token_without_reconnecting() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let mut agent = Agent::prepare(&format!("https://{}", aggregator.ingest), "a");
    agent.write("ca.crt", Aggregator::published_authority(&api));
    agent.write("token", api.issue(lasting(45, "a")));
    agent.restart();
    agent.process().wait_for_log(r#""connected""#);
    agent.write("token", api.issue(Claims::of_agent("a")));
    eventually(PATIENCE, "the new token's review", || api.calls("create", "tokenreviews") == 2);
    thread::sleep(Duration::from_secs(2));
    assert!(!agent.process().log().contains("not connected"));
}

#[test]
fn exposed_queries_need_tls_a_token_and_the_permission() {
    let api = FakeApi::with_nodes(&["a"]);
    api.add_viewer("viewer");
    let mut aggregator = Aggregator::start(&api, &["--exposed-query-address", "127.0.0.1:0"]);
    let address = aggregator.address_of("--exposed-query-address");
    let folder = tempfile::tempdir().unwrap();
    let [authority, token_file] = ["ca.crt", "token"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&authority, Aggregator::published_authority(&api)).unwrap();
    let server = format!("https://{address}");
    let anonymous = ["findings", "--server", &server, "--certificate-authority", &authority];
    let ask_as = |service_account, audience| {
        fs::write(&token_file, api.issue(Claims { service_account, audience, ..Claims::of_agent("a") })).unwrap();
        nodewise(&[&anonymous[..], &["--token-file", &token_file]].concat())
    };

    assert!(ask_as("viewer", "nodewise").text().contains("has not reported"));
    assert!(ask_as("viewer", Claims::API_AUDIENCE).succeeded());
    for (reason, outcome) in [
        ("forbidden", ask_as("nodewise-agent", "nodewise")),
        ("invalid_token", ask_as("viewer", "another-service")),
        ("no_token", nodewise(&anonymous)),
        ("plaintext", nodewise(&["findings", "--server", &format!("http://{address}")])),
    ] {
        assert!(!outcome.succeeded() && outcome.stdout.is_empty(), "{outcome}");
        assert!(aggregator.refusals(reason) > 0, "{reason}");
    }
}

#[test]
fn queries_without_a_token_cannot_leave_loopback() {
    let api = FakeApi::with_nodes(&[]);
    let mut command = Command::new(binary("nodewise-aggregator"));
    let mut refused = Process::spawn(command.env("KUBECONFIG", api.kubeconfig()).arg("--query-address=0.0.0.0:0"));
    assert_eq!(eventually(PATIENCE, "its end", || refused.exit_status()).code(), Some(2));
    assert!(refused.log().contains("use --exposed-query-address"));
}
