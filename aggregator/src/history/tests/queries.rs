use std::time::Duration;

use futures::{FutureExt, StreamExt, executor::block_on};
use tonic::Code;

use super::*;

#[test]
fn each_filter_picks_its_entries() {
    let nodes: Vec<String> = (10..50).map(|index| format!("n{index}")).collect();
    let nodes: Vec<&str> = nodes.iter().map(String::as_str).collect();
    let (folder, mut world) = (TempDir::new().unwrap(), world(&nodes));
    let mut run = Run::open(&folder).unwrap();
    nodes.iter().for_each(|node| report(&mut world, node, &[("wide", "info")]));
    run.see(&world, START);
    report(&mut world, "n10", &[("narrow", "critical")]);
    run.see(&world, hours(1));
    run.save(shutdown("n11", "boot", 1, START), hours(2));

    let all = run.list(ListHistoryRequest::default());
    let id = &all[0].finding.as_ref().unwrap().id;
    let sequences = |request: Value| {
        let request: nodewise_proto::json::Json<_> = serde_json::from_value(request).unwrap();
        run.list(request.0).iter().map(|entry| entry.sequence).collect::<Vec<_>>()
    };
    assert_eq!(sequences(json!({"filter": {"node": "n49"}})), [1], "a node beyond the capped list");
    assert_eq!(sequences(json!({"filter": {"node": "n10"}})), [1, 2, 3]);
    assert_eq!(sequences(json!({"filter": {"node": "n1"}})), [0; 0]);
    assert_eq!(sequences(json!({"filter": {"zone": "zone-n49", "kinds": ["opened", "shutdown"]}})), [1]);
    assert_eq!(sequences(json!({"filter": {"severity": "warning"}})), [2]);
    assert_eq!(sequences(json!({"filter": {"findingId": id[..6]}})), [1, 3]);
    assert_eq!(sequences(json!({"filter": {"namespace": "shop", "rules": [host_rule()]}, "tail": 2})), [2, 3]);
    assert_eq!(sequences(json!({"filter": {"namespace": "' OR 1 --"}})), [0; 0]);
    assert_eq!(sequences(json!({"since": hours(2)})), [4]);
}

#[test]
fn a_bad_request_says_what_is_wrong() {
    let folder = TempDir::new().unwrap();
    let run = Run::open(&folder).unwrap();
    for (request, cause) in [
        (json!({"pageToken": "x"}), "page_token"),
        (json!({"filter": {"kinds": ["open"]}}), "use one of opened"),
        (json!({"filter": {"severity": "bad"}}), "not a severity"),
    ] {
        let request: nodewise_proto::json::Json<_> = serde_json::from_value(request).unwrap();
        let status = run.wait(run.store.list(request.0)).unwrap_err();
        assert!(status.code() == Code::InvalidArgument && status.message().contains(cause), "{status}");
    }
}

#[test]
fn pages_and_a_watch_give_every_entry_once() {
    let (folder, mut world) = (TempDir::new().unwrap(), world(&["a"]));
    let mut run = Run::open(&folder).unwrap();
    let mut early = run.wait(run.store.watch(WatchRequest::default())).unwrap();
    report_many(&mut world, "a", "cause", 1100);
    run.see(&world, START);

    let listed = run.list(ListHistoryRequest::default());
    assert_eq!(listed.iter().map(|entry| entry.sequence).collect::<Vec<_>>(), (1..=1100).collect::<Vec<_>>());
    assert_eq!(run.wait(early.by_ref().take(1100).map(Result::unwrap).collect::<Vec<_>>()), listed);
    assert!(early.next().now_or_never().is_none());

    drop(run.writer);
    assert_eq!(block_on(early.next()).unwrap().unwrap_err().code(), Code::Unavailable);
}

#[test]
fn a_watch_that_would_miss_entries_ends_with_an_error() {
    let folder = TempDir::new().unwrap();
    let mut run = Run::open(&folder).unwrap();
    let mut slow = run.wait(run.store.watch(WatchRequest::default())).unwrap();
    run.save(shutdown("a", "boot", 1, START), START);
    run.writer.prune(&world(&[]).cluster, hours(25)).unwrap();
    assert_eq!(run.wait(slow.next()).unwrap().unwrap_err().code(), Code::OutOfRange);

    let from_another_store = WatchRequest { after_sequence: Some(2), ..WatchRequest::default() };
    assert_eq!(run.wait(run.store.watch(from_another_store)).err().unwrap().code(), Code::OutOfRange);
}

#[test]
fn watches_are_limited_and_a_closed_one_makes_room() {
    let folder = TempDir::new().unwrap();
    let run = Run::open(&folder).unwrap();
    let watch = || run.wait(run.store.watch(WatchRequest::default()));
    let mut open: Vec<_> = (0..64).map(|_| watch().unwrap()).collect();
    assert_eq!(watch().err().unwrap().code(), Code::ResourceExhausted);
    open.pop();
    assert!(watch().is_ok());
}

/// A watch is not polled while its client's window is full, which can begin as it waits for the store.
#[test]
fn a_watch_that_is_no_longer_polled_never_keeps_the_store() {
    let folder = TempDir::new().unwrap();
    let mut run = Run::open(&folder).unwrap();
    let mut stalled = run.wait(run.store.watch(WatchRequest::default())).unwrap();
    run.save(shutdown("a", "boot", 1, START), START);

    // Each poll finds the store busy, and takes the watch one step further.
    let entry = run.wait(async {
        loop {
            let busy = tokio::time::timeout(Duration::from_secs(60), run.store.database().lock());
            let _busy = busy.await.expect("the stalled watch keeps the store");
            if let Some(entry) = stalled.next().now_or_never() {
                break entry;
            }
            tokio::task::yield_now().await;
        }
    });
    assert_eq!(entry.unwrap().unwrap().sequence, 1);
}
