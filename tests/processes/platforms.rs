//! IPv6, and clusters in which some or all nodes run no agent.

use std::{
    fs,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
};

use nodewise_model::node_layout::LABELS_WITHOUT_AGENT;
use nodewise_tests::{Agent, Aggregator, Claims, FakeApi, items, nodewise};
use serde_json::json;

#[test]
fn one_port_serves_agents_probes_and_queries_over_both_address_families() {
    let api = FakeApi::with_nodes(&["four", "six"]);
    api.add_viewer("viewer");
    let mut aggregator = Aggregator::start(&api, &["--tls-name=::1", "--exposed-query-address=[::]:0"]);
    aggregator.ingest.set_ip(Ipv6Addr::UNSPECIFIED.into());
    aggregator.metrics.set_ip(Ipv6Addr::UNSPECIFIED.into());
    aggregator.query.set_ip(Ipv6Addr::LOCALHOST.into());
    aggregator.restart();
    let exposed = aggregator.address_of("--exposed-query-address");

    let families: [(_, IpAddr); 2] = [("four", Ipv4Addr::LOCALHOST.into()), ("six", Ipv6Addr::LOCALHOST.into())];
    let agents = families.map(|(node, ip)| Agent::start(&api, SocketAddr::new(ip, aggregator.ingest.port()), node));
    aggregator.wait_for_reports(2);

    let token = api.issue(Claims { service_account: "viewer", ..Claims::of_agent("six") });
    let [authority, token_file] = ["ca.crt", "viewer"].map(|name| agents[0].path(name).display().to_string());
    fs::write(&token_file, token).unwrap();
    for (_, ip) in families {
        aggregator.metrics.set_ip(ip);
        assert_eq!(aggregator.http_get("/readyz").0, 200, "{ip}");
        let server = format!("https://{}", SocketAddr::new(ip, exposed.port()));
        let flags = ["--server", &server, "--certificate-authority", &authority, "--token-file", &token_file];
        assert_eq!(nodewise(&[&flags[..], &["-o", "json"]].concat()).json()["inspectedNodeCount"], 2);
    }
}

/// Why `static-pod-invalid` is not checked, once the gate has passed.
fn reasons_after_passing(aggregator: &Aggregator) -> Vec<String> {
    let gate = aggregator.ask(&["findings", "--fail-on", "warning", "-o", "json"]);
    assert_eq!(gate.code, Some(0), "{gate}");
    assert_eq!(aggregator.ask(&["findings", "--rule", "agent-silent", "--fail-on", "info"]).code, Some(0));
    let answer = gate.json();
    let gaps = items(&answer["notChecked"]).iter().filter(|gap| gap["rule"] == "static-pod-invalid");
    gaps.map(|gap| format!("{} {}", gap["cause"], gap["reason"])).collect()
}

#[test]
fn nodes_that_cannot_run_an_agent_do_not_hold_up_a_gate() {
    let api = FakeApi::with_nodes(&[]);
    for (key, value) in LABELS_WITHOUT_AGENT {
        api.apply(json!({"kind": "Node", "metadata": {"name": value, "labels": {key: value}}}));
    }
    let reasons = reasons_after_passing(&Aggregator::start(&api, &[]));
    assert_eq!(reasons, [r#""no-agent" "Fargate, virtual and Windows nodes run no agent""#]);
}

#[test]
fn an_aggregator_without_agents_misses_none() {
    let api = FakeApi::with_nodes(&["a"]);
    let reasons = reasons_after_passing(&Aggregator::start(&api, &["--no-agents"]));
    assert!(matches!(&reasons[..], [reason] if reason.contains("agent.enabled")), "{reasons:?}");
    assert_eq!(Aggregator::start(&api, &[]).ask(&["findings", "--fail-on", "warning"]).code, Some(3));
}
