//! The aggregator's own CA, and a given certificate.

use std::fs;

use nodewise_tests::{Agent, AgentStream, Aggregator, Claims, FakeApi, PATIENCE, Process, eventually};
use serde_json::json;

use crate::stream::heartbeat;

/// A self-signed certificate for loopback, and its key, as PEM.
fn certificate() -> (String, String) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).expect("a certificate");
    (made.cert.pem(), made.signing_key.serialize_pem())
}

#[test]
fn the_ca_is_renewed_and_open_streams_carry_on() {
    let api = FakeApi::with_nodes(&["a", "b"]);
    let aggregator = Aggregator::start(&api, &["--ca-lifetime", "6s"]);
    let attach = |authority: &str, node| {
        AgentStream::attach(aggregator.ingest, authority, Some(&api.issue(Claims::of_agent(node))), node)
    };
    let (first, mut open) = eventually(PATIENCE, "a stream", || {
        let authority = Aggregator::published_authority(&api);
        attach(&authority, "a").map(|stream| (authority, stream))
    });
    eventually(PATIENCE, "a later CA to sign", || {
        let latest = Aggregator::published_authority(&api);
        attach(&first, "b").is_err_and(|refusal| format!("{refusal:?}").contains("UnknownIssuer"))
            && attach(&latest, "b").is_ok()
    });
    heartbeat(&mut open);
    assert!(!Aggregator::published_authority(&api).contains("PRIVATE KEY"));
}

#[test]
fn the_ca_outlasts_a_restart_and_a_deleted_config_map() {
    let api = FakeApi::with_nodes(&["a"]);
    api.apply(json!({"kind": "Secret", "metadata": {"namespace": "nodewise", "name": "nodewise-ca"}}));
    let mut aggregator = Aggregator::start(&api, &[]);
    let authority = Aggregator::published_authority(&api);
    assert_eq!(api.calls("create", "secrets"), 0, "the chart's Role allows only an update");

    api.delete("ConfigMap", "nodewise", "nodewise-ca");
    aggregator.restart();
    assert_eq!(Aggregator::published_authority(&api), authority);
    assert_eq!(AgentStream::of_node(&api, &aggregator, "a").context().node, "a");
}

#[test]
fn a_denied_or_damaged_secret_is_named_and_never_overwritten() {
    let api = FakeApi::with_nodes(&[]);
    let metadata = json!({"namespace": "nodewise", "name": "nodewise-ca"});
    api.apply(json!({"kind": "Secret", "metadata": metadata, "data": {"authorities.v1.json": "ew=="}}));
    api.deny("secrets");
    let mut aggregator = Aggregator::start(&api, &[]);
    aggregator.process.wait_for_log("may not get the Secret nodewise-ca: apply the roles");
    api.allow("secrets");
    aggregator.process.wait_for_log("the Secret nodewise-ca is damaged");
    assert_eq!(api.calls("update", "secrets"), 0);
}

#[test]
fn an_agent_waits_for_its_files_and_trusts_only_its_ca() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let authority = Aggregator::published_authority(&api);
    let mut agent = Agent::prepare(&format!("https://{}", aggregator.ingest), "a");
    agent.restart();
    agent.process().wait_for_log("mount a projected token");
    agent.write("ca.crt", certificate().0);
    agent.write("token", api.issue(Claims::of_agent("a")));
    agent.process().wait_for_log("UnknownIssuer");
    assert_eq!(api.calls("create", "tokenreviews"), 0, "the token never left the agent");
    agent.write("ca.crt", authority);
    aggregator.wait_for_reports(1);
}

#[test]
fn a_given_certificate_is_served_and_followed() {
    let api = FakeApi::with_nodes(&["a"]);
    let folder = tempfile::tempdir().unwrap();
    let [certificate_file, key_file] =
        ["tls.crt", "tls.key"].map(|name| folder.path().join(name).display().to_string());
    let replace_files = || {
        let (certificate, key) = certificate();
        fs::write(&certificate_file, &certificate).and_then(|()| fs::write(&key_file, key)).unwrap();
        certificate
    };
    let first = replace_files();
    let mut aggregator = Aggregator::start(&api, &["--tls-cert-file", &certificate_file, "--tls-key-file", &key_file]);
    let token = api.issue(Claims::of_agent("a"));
    let attach = |authority| AgentStream::attach(aggregator.ingest, authority, Some(&token), "a");
    attach(&first).unwrap();
    let second = replace_files();
    eventually(PATIENCE, "the new certificate", || attach(&second));
    assert_eq!(api.calls("get", "secrets"), 0);

    fs::write(&certificate_file, first).unwrap();
    aggregator.process = Process::spawn(&mut aggregator.command());
    aggregator.process.wait_for_log("must be a certificate and its key");
}
