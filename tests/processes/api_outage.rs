//! However the API server is lost, everything that nodewise serves says so, and it recovers by itself.

use std::{thread, time::Duration};

use nodewise_tests::{Aggregator, FakeApi, Fault, eventually, items, nodewise};

const PROMISED: Duration = Duration::from_secs(60);
const SERIES: &str = r#"nodewise_kind_unavailable{kind="Pod"} 1"#;
const NOTICE: &str = "This page is stale";
/// A `--fail-on` call about a rule that needs no agent.
const GATE: [&str; 5] = ["findings", "--rule", "pdb-blocks-eviction", "--fail-on", "warning"];

fn start() -> (FakeApi, Aggregator) {
    let api = FakeApi::with_nodes(&["a"]);
    api.add_pod("shop", "cart", "a");
    let aggregator = Aggregator::start(&api, &[]);
    aggregator.ask(&GATE).text();
    (api, aggregator)
}

#[track_caller]
fn assert_goes_stale(aggregator: &Aggregator, cause: &str) {
    eventually(PROMISED, "the metric", || aggregator.http_get("/metrics").1.contains(SERIES));
    let summary = aggregator.ask(&["-o", "json"]).json();
    assert!(items(&summary["basis"]["staleKinds"]).contains(&"Pod".into()), "{summary:#}");
    assert!(summary["podCount"] != 0 && summary["basis"]["staleSince"].is_string(), "{summary:#}");
    for command in ["summary", "findings", "scale-down", "pending", "zones", "decisions", "history"] {
        assert!(aggregator.ask(&[command]).text().contains("this answer is stale"), "{command}");
    }
    for path in ["/", "/nodes", "/findings", "/fixes", "/node?name=a", "/shutdown?name=a"] {
        assert!(aggregator.page(path).contains(NOTICE), "{path}");
    }
    let gate = aggregator.ask(&GATE);
    assert!(gate.code == Some(3) && gate.stderr.contains(cause), "{gate}");
    assert!(aggregator.process.log().lines().any(|line| line.contains("cannot watch") && line.contains(cause)));
}

#[track_caller]
fn assert_recovers(api: &FakeApi, aggregator: &Aggregator) {
    api.add_pod("shop", "new", "a");
    aggregator.wait_for_answer(&[], "the new pod, and no note", |summary| {
        summary.to_string().contains(r#""staleKinds":[]"#) && summary["podCount"] == 2
    });
    assert!(!aggregator.http_get("/metrics").1.contains("nodewise_kind_unavailable{"));
    assert!(!aggregator.page("/").contains(NOTICE));
    aggregator.ask(&GATE).text();
}

fn lose_and_regain(fault: Fault, cause: &str) {
    let (api, aggregator) = start();
    let calls = || api.calls("list", "pods") + api.calls("watch", "pods");
    let before = calls();
    api.set_fault(Some(fault));
    assert_goes_stale(&aggregator, cause);
    // Backing off allows this many in over a minute, and retrying at once passes it in a moment.
    assert!(calls() - before < 20, "{} calls", calls() - before);
    api.set_fault(None);
    assert_recovers(&api, &aggregator);
}

#[test]
fn a_server_that_answers_503_is_reported() {
    lose_and_regain(Fault::Status(503), "status 503");
}

#[test]
fn a_server_that_answers_429_is_reported() {
    lose_and_regain(Fault::Status(429), "status 429");
}

#[test]
fn a_404_for_pods_is_not_taken_for_a_cluster_without_pods() {
    lose_and_regain(Fault::Status(404), "status 404");
}

#[test]
fn errors_inside_watches_are_reported_although_lists_work() {
    lose_and_regain(Fault::ErrorInWatches(500), "status 500");
}

#[test]
fn a_watch_that_fails_to_start_resumes_and_only_an_expired_one_lists_again() {
    let (api, aggregator) = start();
    api.set_fault(Some(Fault::RefusedWatches(429)));
    assert_goes_stale(&aggregator, "status 429");
    api.add_pod("shop", "new", "a");
    api.set_fault(None);
    assert_recovers(&api, &aggregator);
    assert_eq!(api.calls("list", "pods"), 1);
    api.expire_watches();
    eventually(PROMISED, "a second list", || api.calls("list", "pods") == 2);
}

#[test]
#[ignore = "slow: waits 45 seconds for an answer"]
fn a_hung_server_is_reported() {
    lose_and_regain(Fault::Hung, "does not answer in time");
}

#[test]
#[ignore = "slow: waits for watches to pass their end"]
fn silent_watches_that_miss_a_change_are_reported() {
    let (api, aggregator) = start();
    api.set_fault(Some(Fault::SilentWatches));
    api.add_pod("shop", "new", "a");
    assert_goes_stale(&aggregator, "stay open and send nothing");
    api.set_fault(None);
    assert_recovers(&api, &aggregator);
}

#[test]
fn refused_connections_are_reported_and_a_snapshot_remembers_it() {
    let (api, aggregator) = start();
    api.stop();
    assert_goes_stale(&aggregator, "refused");
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    aggregator.ask(&["snapshot", path]).text();
    assert_eq!(nodewise(&[&GATE[..], &["--from", path]].concat()).code, Some(3));
    api.resume();
    assert_recovers(&api, &aggregator);
}

#[test]
#[ignore = "slow: watches a quiet cluster for 70 seconds"]
fn a_quiet_cluster_is_never_stale_and_is_listed_once() {
    let (api, aggregator) = start();
    thread::sleep(Duration::from_secs(70));
    assert!(!aggregator.process.log().contains("cannot watch"));
    assert!(api.calls("list", "pods") == 1 && api.calls("watch", "pods") > 2);
    aggregator.ask(&GATE).text();
}
