//! Prices in the aggregator: from Karpenter's metrics, from a file, and from the command line.

use std::{
    fs,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use axum::{Router, http::StatusCode, routing::get};
use nodewise_tests::{Aggregator, FakeApi, PATIENCE, Process, eventually, held_cluster, nodewise_command, runtime};
use serde_json::Value;
use tempfile::NamedTempFile;

const BY_OWNER: [&str; 2] = ["scale-down", "--by-owner"];
const OFTEN: &str = "--instance-types-interval=1s";

fn start(flags: &[&str]) -> (FakeApi, Aggregator) {
    let api = FakeApi::with_nodes(&[]);
    held_cluster::objects().into_iter().for_each(|object| api.apply(object));
    let aggregator = Aggregator::start(&api, &[flags, &[held_cluster::GROUP_FLAG]].concat());
    (api, aggregator)
}

fn says(answer: &Value, words: &str) -> bool {
    answer["basis"]["caveats"].to_string().contains(words)
}

fn page_with_price(price: &str) -> (StatusCode, String) {
    let labels = r#"{capacity_type="on-demand",instance_type="large",zone="a"}"#;
    (
        StatusCode::OK,
        format!("go_goroutines 9\nkarpenter_cloudprovider_instance_type_offering_price_estimate{labels} {price}\n"),
    )
}

#[test]
fn karpenters_metrics_are_followed_and_a_failure_is_said() {
    let (reply, calls) = (Arc::new(Mutex::new(page_with_price("1"))), Arc::new(AtomicUsize::new(0)));
    let served = Arc::clone(&reply);
    // Every other connection reaches the replica that stands by.
    let serve = move || match calls.fetch_add(1, Ordering::Relaxed) % 2 {
        0 => std::future::ready((StatusCode::OK, "go_goroutines 9\n".to_owned())),
        _ => std::future::ready(served.lock().unwrap().clone()),
    };
    let listener = runtime().block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("--instance-types-url=http://{}/metrics", listener.local_addr().unwrap());
    let server = runtime().spawn(axum::serve(listener, Router::new().route("/metrics", get(serve))).into_future());
    let (_api, aggregator) = start(&[&url, OFTEN]);

    aggregator.wait_for_answer(&BY_OWNER, "the price", |answer| answer["total"]["monthly"] == 730.0);
    let series = r#"nodewise_held_monthly_cost{namespace="1e5",node_group="web"} 365"#;
    eventually(PATIENCE, "the metric", || aggregator.http_get("/metrics").1.contains(series));
    assert_eq!(aggregator.metric(r#"nodewise_held_nodes{namespace="shop",node_group="web"}"#), 1.5);
    assert_eq!(aggregator.metric("nodewise_held_unpriced_nodes"), 2.0);

    for (failure, words) in [
        ((StatusCode::SERVICE_UNAVAILABLE, String::new()), "it answered 503"),
        (page_with_price("cheap"), "/metrics, line 2: this series is cut off or damaged"),
        ((StatusCode::OK, "x".repeat(33 << 20)), "more than the limit"),
    ] {
        *reply.lock().unwrap() = failure;
        aggregator.wait_for_answer(&BY_OWNER, words, |answer| says(answer, words) && answer["pricing"].is_null());
        assert_eq!(aggregator.metric("nodewise_instance_types_unreadable"), 1.0);
    }
    *reply.lock().unwrap() = page_with_price("2");
    aggregator.wait_for_answer(&BY_OWNER, "the new price", |answer| {
        answer["total"]["monthly"] == 1460.0 && !says(answer, "instance types")
    });
    server.abort();
}

#[test]
fn a_file_is_read_again_and_the_command_lines_own_prices_replace_it() {
    let [file, own, shown] = [(); 3].map(|()| NamedTempFile::new().unwrap());
    let (api, mut aggregator) = start(&["--instance-types", file.path().to_str().unwrap(), OFTEN]);
    aggregator.wait_for_answer(&[], "the empty file's problem", |answer| says(answer, "instance types cannot be read"));
    fs::write(&file, held_cluster::PRICES).unwrap();
    aggregator.wait_for_answer(&BY_OWNER, "the prices", |answer| answer["total"]["monthly"] == 737.3);
    let with_silence = aggregator.ask(&[&BY_OWNER[..], &["--silence=rule=agent-silent,reason=none"]].concat());
    assert!(with_silence.text().contains("$737.30"), "its snapshot has its prices");

    fs::write(&own, "large,€2\n").unwrap();
    let flag = format!("--instance-types={}", own.path().display());
    assert!(aggregator.ask(&[&BY_OWNER[..], &[&flag]].concat()).text().contains("€1460.00"));
    let history = aggregator.ask(&["history", &flag]);
    assert!(history.succeeded() && history.stderr.contains("as it was recorded"), "{history}");

    let mut watch = nodewise_command();
    watch.args(BY_OWNER).args([&flag, "--watch", &format!("--server={}", aggregator.query)]);
    let _watch = Process::spawn_printing_to(&mut watch, shown.reopen().unwrap());
    let wait_for = |words| eventually(PATIENCE, words, || fs::read_to_string(&shown).unwrap().contains(words));
    wait_for("€1460.00");
    assert!(!fs::read_to_string(&shown).unwrap().contains("No blocker holds"));
    api.delete("Node", "", "spare");
    wait_for("No blocker holds");
    aggregator.process.kill();
    wait_for("this answer is stale");
}
