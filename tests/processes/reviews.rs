//! An API server that is busy, or whose webhooks are down, is not taken to have judged a token.

use std::fs;

use nodewise_tests::{AgentStream, Aggregator, Claims, FakeApi, nodewise};
use tonic::{Code, Status};

const WEBHOOK_DOWN: &str =
    r#"[invalid bearer token, Post "https://webhook.internal/authenticate": dial tcp: connect: connection refused]"#;

fn attach(api: &FakeApi, aggregator: &Aggregator, token: &str) -> Result<AgentStream, Status> {
    AgentStream::attach(aggregator.ingest, &Aggregator::published_authority(api), Some(token), "a")
}

#[test]
fn a_review_that_is_turned_away_costs_one_request() {
    let api = FakeApi::with_nodes(&["a"]);
    let (aggregator, token) = (Aggregator::start(&api, &[]), api.issue(Claims::of_agent("a")));
    for code in [429, 503, 504] {
        api.fail_next_create("tokenreviews", code, false);
        assert_eq!(attach(&api, &aggregator, &token).unwrap_err().code(), Code::Unavailable);
    }
    attach(&api, &aggregator, &token).unwrap();
    assert_eq!(api.calls("create", "tokenreviews"), 4);
}

#[test]
fn a_failed_authenticator_is_not_remembered_as_a_bad_token() {
    let api = FakeApi::with_nodes(&["a"]);
    let (aggregator, token) = (Aggregator::start(&api, &[]), api.issue(Claims::of_agent("a")));
    api.set_review_error("tokenreviews", Some(WEBHOOK_DOWN));
    let refusal = attach(&api, &aggregator, &token).unwrap_err();
    assert!(refusal.code() == Code::Unavailable && !refusal.message().contains("webhook.internal"), "{refusal}");
    api.set_review_error("tokenreviews", None);
    attach(&api, &aggregator, &token).unwrap();

    api.set_review_error("tokenreviews", Some("[invalid bearer token, service account token has been invalidated]"));
    let revoked = attach(&api, &aggregator, &api.issue(Claims::of_agent("a")));
    assert_eq!(revoked.unwrap_err().code(), Code::Unauthenticated);
    assert_eq!(["review_unavailable", "invalid_token"].map(|reason| aggregator.refusals(reason)), [1, 1]);
}

#[test]
fn a_failed_authorizer_is_not_remembered_as_a_missing_role() {
    let api = FakeApi::with_nodes(&["a"]);
    api.add_viewer("viewer");
    let mut aggregator = Aggregator::start(&api, &["--exposed-query-address", "127.0.0.1:0"]);
    let server = format!("https://{}", aggregator.address_of("--exposed-query-address"));
    let folder = tempfile::tempdir().unwrap();
    let [authority, token] = ["ca.crt", "token"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&authority, Aggregator::published_authority(&api)).unwrap();
    fs::write(&token, api.issue(Claims { service_account: "viewer", ..Claims::of_agent("a") })).unwrap();
    let ask = || nodewise(&["--server", &server, "--certificate-authority", &authority, "--token-file", &token]);

    api.set_review_error("subjectaccessreviews", Some("context deadline exceeded"));
    let refused = ask();
    assert!(refused.stderr.contains("authorizers has failed"), "{refused}");
    api.set_review_error("subjectaccessreviews", None);
    ask().text();
}
