//! Costly queries, impatient callers and slow readers cost the aggregator's other users nothing.

use nodewise_proto::{Bearer, QueryClient, query_client, v1::*};
use nodewise_tests::{
    AgentStream, Aggregator, Claims, FakeApi, PATIENCE, Process, eventually, http_get, nodewise_command, runtime,
};
use serde_json::json;
use tokio::task::JoinHandle;
use tonic::{
    Code, Status,
    transport::{Certificate, ClientTlsConfig, Endpoint},
};

use crate::stream::{report, wait_for_finding};

const PODS: usize = 1000;

fn stateful_set() -> serde_json::Value {
    let template = json!({"spec": {"containers": [{"name": "main"}]}});
    let metadata = json!({"namespace": "shop", "name": "cart"});
    json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": metadata, "spec": {"template": template}})
}

fn cluster() -> FakeApi {
    let api = FakeApi::with_nodes(&["a", "b"]);
    api.apply(stateful_set());
    for index in 0..PODS {
        let owner = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "cart", "controller": true});
        api.apply(json!({
            "kind": "Pod",
            "metadata": {"namespace": "shop", "name": format!("cart-{index}"), "ownerReferences": [owner]},
            "spec": {"nodeName": "b", "containers": [{"name": "main"}]},
            "status": {"phase": "Running"},
        }));
    }
    api
}

fn endpoint(aggregator: &Aggregator) -> Endpoint {
    Endpoint::from_shared(format!("http://{}", aggregator.query)).unwrap()
}

fn connect(endpoint: &Endpoint) -> QueryClient {
    query_client(runtime().block_on(endpoint.connect()).unwrap(), Bearer::default())
}

/// A what-if that gives every pod its template again and again, which would take many minutes.
fn ask_endless(mut client: QueryClient) -> JoinHandle<Result<(), Status>> {
    let what_if = WhatIf { objects: vec![stateful_set().to_string(); 20_000], flags: Vec::new() };
    let request = RankFixesRequest { what_if: Some(what_if), ..Default::default() };
    runtime().spawn(async move { client.rank_fixes(request).await.map(drop) })
}

fn counted(aggregator: &Aggregator, name: &str, class: &str) -> usize {
    aggregator.metric(&format!(r#"nodewise_queries_{name}{{class="{class}"}}"#)) as usize
}

/// A turn is counted until its thread has stopped.
#[track_caller]
fn wait_until(aggregator: &Aggregator, name: &str, class: &str, count: usize) {
    eventually(PATIENCE, &format!("{count} {name} of {class}"), || counted(aggregator, name, class) == count);
}

#[test]
fn fifty_are_refused_while_one_runs_and_that_stops_when_its_caller_leaves() {
    let api = cluster();
    let aggregator = Aggregator::start(&api, &["--query-concurrency=1", "--query-wait=200ms", "--query-timeout=1h"]);
    let client = connect(&endpoint(&aggregator));
    let endless = ask_endless(client.clone());
    wait_until(&aggregator, "running", "simulation", 1);

    let others = (0..50).map(async |_| client.clone().rank_fixes(RankFixesRequest::default()).await);
    for refused in runtime().block_on(futures::future::join_all(others)) {
        assert_eq!(refused.unwrap_err().code(), Code::ResourceExhausted);
    }
    assert_eq!(counted(&aggregator, "refused_total", "simulation"), 50);
    for command in [&["scale-down"][..], &["scale-down", "--by-owner"], &["drain", "a"], &["pending"]] {
        let refused = aggregator.ask(command);
        assert!(refused.code == Some(2) && refused.stderr.contains("the aggregator is busy"), "{refused}");
    }
    let page = aggregator.page("/fixes");
    assert!(page.starts_with("HTTP/1.0 503") && page.contains("is busy") && page.contains("Try again"), "{page}");

    let stream = AgentStream::of_node(&api, &aggregator, "a");
    stream.send(agent_message::Body::Report(report("a", "heard")));
    wait_for_finding(&aggregator, "message", "heard");
    for command in [&["node", "a"], &["scale-down", "a"]] {
        aggregator.ask(command).text();
    }
    assert!(aggregator.page("/node?name=a").starts_with("HTTP/1.0 200"));

    assert!(!endless.is_finished());
    endless.abort();
    wait_until(&aggregator, "running", "simulation", 0);
    aggregator.ask(&["scale-down"]).text();
}

#[test]
fn a_waiting_query_gets_the_next_turn_and_one_whose_caller_has_left_takes_none() {
    let api = cluster();
    let aggregator = Aggregator::start(&api, &["--query-concurrency=1", "--query-wait=1h", "--query-timeout=1h"]);
    let endless = ask_endless(connect(&endpoint(&aggregator)));
    wait_until(&aggregator, "running", "simulation", 1);

    let server = format!("http://{}", aggregator.query);
    let killed = Process::spawn(nodewise_command().args(["scale-down", "--server", &server]));
    let mut browser = std::net::TcpStream::connect(aggregator.query).unwrap();
    std::io::Write::write_all(&mut browser, b"GET /fixes HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    wait_until(&aggregator, "waiting", "simulation", 2);
    drop((killed, browser));
    wait_until(&aggregator, "waiting", "simulation", 0);

    // Two of these get the turns for pages, and each then makes several calls.
    let address = aggregator.query;
    let pages = [(); 4].map(|()| std::thread::spawn(move || http_get(address, "localhost", "/")));
    wait_until(&aggregator, "waiting", "page", 2);
    endless.abort();
    for page in pages.map(|page| page.join().unwrap()) {
        assert!(page.starts_with("HTTP/1.0 200") && page.trim_end().ends_with("</html>"), "{page}");
    }
}

#[test]
fn a_query_stops_at_its_deadline() {
    let api = cluster();
    let aggregator = Aggregator::start(&api, &["--query-timeout=2s"]);
    let stopped = eventually(PATIENCE, "a request that arrives in time", || {
        let status = runtime().block_on(ask_endless(connect(&endpoint(&aggregator)))).unwrap().unwrap_err();
        status.message().contains("stopped this query after 2s").then_some(status)
    });
    assert_eq!(stopped.code(), Code::DeadlineExceeded);
    wait_until(&aggregator, "running", "simulation", 0);
    assert_eq!(counted(&aggregator, "timed_out_total", "simulation"), 1);
}

/// Its snapshot is far larger than the buffers on the way to a reader.
fn cluster_of_long_labels() -> FakeApi {
    let api = FakeApi::with_nodes(&[]);
    for index in 0..40 {
        let metadata = json!({"name": format!("team-{index}"), "labels": {"long": "x".repeat(128 << 10)}});
        api.apply(json!({"kind": "Namespace", "metadata": metadata}));
    }
    api
}

#[test]
fn a_snapshot_that_is_not_read_keeps_its_turn_until_its_reader_leaves() {
    let api = cluster_of_long_labels();
    let aggregator = Aggregator::start(&api, &["--query-concurrency=1", "--query-wait=200ms"]);
    let mut client = connect(&endpoint(&aggregator).initial_stream_window_size(1 << 10));
    let unread = runtime().block_on(client.take_snapshot(TakeSnapshotRequest {})).unwrap();
    let second = runtime().block_on(client.take_snapshot(TakeSnapshotRequest {}));
    assert_eq!(second.unwrap_err().code(), Code::ResourceExhausted);
    aggregator.ask(&["scale-down"]).text();
    drop(unread);
    wait_until(&aggregator, "running", "snapshot", 0);
    assert!(aggregator.ask(&["snapshot"]).text().len() > 5 << 20);
}

#[test]
fn a_reader_that_stalls_is_given_up_and_told_so() {
    let api = cluster_of_long_labels();
    let aggregator = Aggregator::start(&api, &["--query-timeout=2s"]);
    let mut client = connect(&endpoint(&aggregator).initial_stream_window_size(64 << 10));
    let mut chunks = runtime().block_on(client.take_snapshot(TakeSnapshotRequest {})).unwrap().into_inner();
    wait_until(&aggregator, "running", "snapshot", 0);
    let status = runtime().block_on(async {
        loop {
            match chunks.message().await {
                Ok(chunk) => assert!(chunk.is_some(), "a part passes for the whole"),
                Err(status) => break status,
            }
        }
    });
    assert!(status.code() == Code::DeadlineExceeded && status.message().contains("read too slowly"), "{status}");
}

#[test]
fn calls_for_a_foreign_host_are_refused_unless_they_bring_a_token() {
    let api = FakeApi::with_nodes(&["a"]);
    api.add_viewer("viewer");
    let flags = ["--tls-name=nodewise-query.nodewise.svc", "--exposed-query-address=127.0.0.1:0"];
    let mut aggregator = Aggregator::start(&api, &flags);
    let ask = |mut client: QueryClient| {
        runtime().block_on(client.get_summary(GetSummaryRequest::default())).map(drop).map_err(|status| status.code())
    };
    // The origin sets only the request's authority. The connection still goes to the aggregator.
    let as_host = |host: &str| connect(&endpoint(&aggregator).origin(format!("http://{host}").parse().unwrap()));
    for host in ["localhost", "LOCALHOST:7070", "127.0.0.2:7070", "[::1]:7070", "nodewise-query.nodewise.svc:7070"] {
        assert_eq!(ask(as_host(host)), Ok(()), "{host}");
    }
    for host in ["rebound.example", "localhost.rebound.example:7070", "127.0.0.1.rebound.example"] {
        assert_eq!(ask(as_host(host)), Err(Code::PermissionDenied), "{host}");
    }
    assert_eq!(aggregator.refusals("wrong_host"), 3);
    assert!(http_get(aggregator.metrics, "pod.example:9090", "/readyz").starts_with("HTTP/1.0 200"));

    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let authority = Certificate::from_pem(Aggregator::published_authority(&api));
    let tls = ClientTlsConfig::new().ca_certificate(authority).domain_name("nodewise-query.nodewise.svc");
    let exposed = Endpoint::from_shared(format!("https://{}", aggregator.address_of("--exposed-query-address")));
    let exposed = exposed.unwrap().tls_config(tls).unwrap().origin("https://balancer.example".parse().unwrap());
    let bearer = Bearer::new(&api.issue(Claims { service_account: "viewer", ..Claims::of_agent("a") })).unwrap();
    assert_eq!(ask(query_client(runtime().block_on(exposed.connect()).unwrap(), bearer)), Ok(()));
}
