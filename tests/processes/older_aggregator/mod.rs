//! The command line and the pages never pass off an older aggregator's answer as the one that was asked for.

mod stand_in;

use nodewise_proto::DESCRIPTORS;
use nodewise_tests::{
    FakeApi, Ui,
    older_aggregator::{assert_commands_are_plain, assert_pages_are_plain},
};
use prost_reflect::{DescriptorPool, MessageDescriptor};
use serde_json::json;

use self::stand_in::{OlderAggregator, RELEASED_API};

fn cluster() -> FakeApi {
    let api = FakeApi::with_nodes(&[]);
    api.apply(json!({"kind": "Node", "metadata": {"name": "worker", "labels": {"pool": "web"}}}));
    api.add_pod("default", "app", "worker");
    api
}

#[test]
fn a_call_or_a_filter_that_it_lacks_is_refused_with_what_to_do() {
    let api = cluster();
    let older = OlderAggregator::start(&api);
    assert_commands_are_plain(|words| nodewise_tests::nodewise(&[words, &[&older.server_flag]].concat()));
    let ui = Ui::start(&[&older.server_flag]);
    assert_pages_are_plain(|path| ui.page(path));

    let current = older.current.ask(&["-n", "default", "-l", "pool=web"]);
    assert!(current.succeeded() && current.stderr.is_empty(), "{current}");
    assert!(!older.current.page("/?namespace=default").contains("older than"));
}

#[test]
fn a_mistyped_namespace_is_refused_without_fetching_a_summary() {
    let api = cluster();
    let older = OlderAggregator::start(&api);
    let refusal = older.ask("shutdown verify worker -n defualt");
    assert!(refusal.code == Some(2) && refusal.stderr.contains(r#"did you mean "default"?"#), "{refusal}");
    assert_eq!(*older.calls.lock().unwrap(), ["verify_shutdown", "list_findings"]);
}

/// A field that is added to a released call must be refused where it is ignored, or shown to do no harm.
#[test]
fn every_field_that_it_would_ignore_is_accounted_for() {
    const REFUSED: [&str; 8] = [
        "ExplainScaleDownRequest.namespace",
        "GetNodeRequest.namespace",
        "GetSummaryRequest.namespace",
        "GetSummaryRequest.node_selector",
        "ListDecisionsRequest.namespace",
        "ListFindingsRequest.what_if",
        "ListZonesRequest.namespace",
        "RankFixesRequest.namespace",
    ];
    // A list that stays capped says how many more there are, and each of the older decisions is a single step.
    let is_harmless = |field: &String| field.ends_with(".uncapped") || field == "ListDecisionsRequest.with_steps";

    let current = DescriptorPool::decode(DESCRIPTORS).unwrap();
    let calls = current.get_service_by_name("nodewise.v1.QueryService").unwrap();
    let mut added: Vec<String> = calls.methods().flat_map(|call| added_fields(&call.input())).collect();
    added.retain(|field| !is_harmless(field));
    added.sort();
    assert_eq!(added, REFUSED);
}

fn added_fields(message: &MessageDescriptor) -> Vec<String> {
    let Some(released) = RELEASED_API.get_message_by_name(message.full_name()) else { return Vec::new() };
    let added = message.fields().flat_map(|field| match released.get_field(field.number()) {
        Some(_) => field.kind().as_message().map(added_fields).unwrap_or_default(),
        None => vec![format!("{}.{}", message.name(), field.name())],
    });
    added.collect()
}
