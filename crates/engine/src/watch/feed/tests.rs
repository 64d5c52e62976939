use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
};

use http_body::Frame;
use http_body_util::StreamBody;
use kube::client::Body;
use nodewise_rules::World;
use serde_json::{Value, json};

use super::*;

/// An API server with no nodes, whose watches stay open. `status` is given the seconds since the start.
fn follow_nodes(status: fn(u64) -> u16) -> (Engine, Arc<Mutex<Vec<Instant>>>) {
    let (engine, requests, start) = (Engine::new(World::default()), Arc::new(Mutex::new(Vec::new())), Instant::now());
    let seen = Arc::clone(&requests);
    let server = tower::service_fn(move |request: http::Request<Body>| {
        seen.lock().unwrap().push(Instant::now());
        async move {
            if request.uri().query().is_some_and(|query| query.contains("watch=true")) {
                sleep(Duration::from_secs(5)).await;
            }
            let code = status(start.elapsed().as_secs());
            let body = format!(r#"{{"code": {code}, "metadata": {{"resourceVersion": "1"}}, "items": []}}"#);
            Ok::<_, Infallible>(http::Response::builder().status(code).body(Body::from(body.into_bytes())).unwrap())
        }
    });
    let shared = engine.clone();
    tokio::spawn(async move { supervise(&shared, &Client::new(server, "default"), Kind::Node).await });
    (engine, requests)
}

fn coverage(engine: &Engine) -> Coverage {
    engine.edit(|world| world.cluster.coverage(Kind::Node).clone())
}

#[tokio::test(start_paused = true)]
async fn failed_lists_back_off_to_the_cap() {
    let (engine, requests) = follow_nodes(|_| 403);
    sleep(Duration::from_secs(120)).await;
    assert_eq!(coverage(&engine), Coverage::Unavailable(ApiProblem::Denied(Kind::Node)));
    let delays: Vec<_> = requests.lock().unwrap().windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert!((MIN_RETRY_DELAY..=MIN_RETRY_DELAY * 2).contains(&delays[0]), "{delays:?}");
    assert!(delays[4..].iter().all(|delay| (MAX_RETRY_DELAY / 2..=MAX_RETRY_DELAY).contains(delay)), "{delays:?}");
}

#[tokio::test(start_paused = true)]
async fn a_feed_that_panics_marks_its_kind_and_lists_it_again() {
    let (engine, _) = follow_nodes(|seconds| if seconds == 0 { panic!("on purpose") } else { 200 });
    sleep(Duration::from_millis(100)).await;
    assert_eq!(coverage(&engine), Coverage::Unavailable(ApiProblem::WatchCrashed));
    sleep(Duration::from_secs(4)).await;
    assert_eq!(coverage(&engine), Coverage::Whole);
}

/// Lists work. For ten minutes each watch gets this status and body, and then watches work too. Returns how often the
/// kind was listed.
async fn lists_during(code: u16, body: Value) -> usize {
    let (engine, lists, start) = (Engine::new(World::default()), Arc::new(Mutex::new(0)), Instant::now());
    let (counted, outage) = (Arc::clone(&lists), Duration::from_secs(600));
    let server = tower::service_fn(move |request: http::Request<Body>| {
        let query = request.uri().query().unwrap_or_default();
        let (code, body) = if request.uri().path() != "/api/v1/nodes" {
            (404, json!({"code": 404}).to_string())
        } else if !query.contains("watch=true") {
            *counted.lock().unwrap() += 1;
            (200, json!({"metadata": {"resourceVersion": "7"}, "items": []}).to_string())
        } else if start.elapsed() < outage {
            (code, body.to_string())
        } else {
            assert!(query.contains("resourceVersion=7"), "{query}");
            (200, String::new())
        };
        async move {
            let response = http::Response::builder().status(code);
            let stays_open = futures::stream::iter(body.is_empty().then_some(())).then(async |()| {
                sleep(WATCH_LENGTH).await;
                String::new()
            });
            let chunks = futures::stream::iter([body]).chain(stays_open);
            let frames = chunks.map(|chunk| Ok::<_, Infallible>(Frame::data(chunk.into_bytes().into())));
            Ok::<_, Infallible>(response.body(StreamBody::new(frames.boxed())).unwrap())
        }
    });
    let shared = engine.clone();
    tokio::spawn(async move { supervise(&shared, &Client::new(server, "default"), Kind::Node).await });
    sleep(outage - Duration::from_secs(1)).await;
    assert!(coverage(&engine).problem().is_some());
    sleep(MAX_RETRY_DELAY + 3 * MIN_WATCH_LENGTH).await;
    assert_eq!(coverage(&engine), Coverage::Whole);
    *lists.lock().unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_fails_to_start_is_resumed_unless_its_version_is_of_no_use() {
    let in_watch = |status: Value| json!({"type": "ERROR", "object": status});
    for code in [401, 403, 404, 429, 500, 503, 504] {
        assert_eq!(lists_during(code, json!({"code": code})).await, 1, "{code}");
    }
    // A watch cache that is still being filled says so inside the watch.
    assert_eq!(lists_during(200, in_watch(json!({"code": 429}))).await, 1);

    let too_large = json!({"code": 504, "details": {"causes": [{"reason": "ResourceVersionTooLarge"}]}});
    for status in [json!({"code": 410}), too_large] {
        assert!(lists_during(status["code"].as_u64().unwrap() as u16, status.clone()).await > 30);
        assert!(lists_during(200, in_watch(status)).await > 30);
    }
    assert!((4..=12).contains(&lists_during(200, in_watch(json!({"code": 500}))).await));
}

/// The server is down for a minute, and comes back with etcd and its cache at these versions. Returns how often all
/// pods were listed.
async fn lists_after_a_restart_at(version: u32, cached: u32) -> usize {
    let (engine, lists, start) = (Engine::new(World::default()), Arc::new(Mutex::new(0)), Instant::now());
    let counted = Arc::clone(&lists);
    let server = tower::service_fn(move |request: http::Request<Body>| {
        let (seconds, query) = (start.elapsed().as_secs(), request.uri().query().unwrap_or_default());
        let (is_watch, is_get) = (query.contains("watch=true"), request.uri().path() != "/api/v1/pods");
        let current = if seconds == 0 { 7 } else { version };
        assert!(!is_get || request.uri().path().starts_with("/api/v1/namespaces/default/pods/"));
        let body = if (1..60).contains(&seconds) {
            json!({"code": 503})
        } else if is_get && query.contains("resourceVersion=7") && cached < 7 {
            json!({"code": 504, "details": {"causes": [{"reason": "ResourceVersionTooLarge"}]}})
        } else if is_get {
            json!({"code": 404})
        } else {
            *counted.lock().unwrap() += usize::from(query.contains("limit=250"));
            json!({"code": 200, "metadata": {"resourceVersion": current.to_string()}, "items": []})
        };
        async move {
            let code = body["code"].as_u64().unwrap() as u16;
            let chunks = futures::stream::once(async move {
                if !is_watch || code != 200 {
                    return body.to_string();
                }
                sleep(WATCH_LENGTH).await;
                String::new()
            });
            let frames = chunks.map(|chunk| Ok::<_, Infallible>(Frame::data(chunk.into_bytes().into())));
            Ok::<_, Infallible>(http::Response::builder().status(code).body(StreamBody::new(frames.boxed())).unwrap())
        }
    });
    let shared = engine.clone();
    tokio::spawn(async move { supervise(&shared, &Client::new(server, "default"), Kind::Pod).await });
    sleep(Duration::from_secs(180)).await;
    assert_eq!(engine.edit(|world| world.cluster.coverage(Kind::Pod).clone()), Coverage::Whole);
    *lists.lock().unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_server_that_comes_back_from_an_earlier_backup_is_listed_again() {
    assert_eq!(lists_after_a_restart_at(9, 9).await, 1);
    assert_eq!(lists_after_a_restart_at(9, 1).await, 1);
    assert_eq!(lists_after_a_restart_at(5, 5).await, 2);
}
