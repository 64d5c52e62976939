//! The pages of pending pods, decisions, evictions, shutdowns and cost, and those of one node.

use std::fs;

use jiff::Timestamp;
use nodewise_tests::{EXAMPLE, Ui, held_cluster};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

/// It has five shutdowns of the node `worker`, and one of `spot`, which is gone.
const RECORDED: &str = "tests/cases/fixtures/snapshot-v1.json.gz";

/// The page has these texts, in this order.
#[track_caller]
fn assert_says(page: &str, texts: &[&str]) {
    assert!(page.starts_with("HTTP/1.0 200"), "{page}");
    texts.iter().fold(page, |rest, text| rest.split_once(text).unwrap_or_else(|| panic!("no {text} in {rest}")).1);
}

fn serve(objects: &[Value], arguments: &[&str]) -> Ui {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, Value::from(objects).to_string()).unwrap();
    Ui::start(&[&["--from", file.path().to_str().unwrap()], arguments].concat())
}

/// One decision a minute about the node `old`, which is gone. They are more than one reply holds.
fn many_decisions() -> Ui {
    let event = |index: i64| {
        json!({
            "kind": "Event", "metadata": {"namespace": "shop", "name": format!("event-{index}")},
            "involvedObject": {"kind": "Node", "name": "old"}, "source": {"component": "cluster-autoscaler"},
            "reason": if index % 100 == 0 { "ScaleDownFailed" } else { "ScaleDown" }, "message": format!("number {index}."),
            "lastTimestamp": Timestamp::from_second(1_767_225_600 + 60 * index).unwrap(),
        })
    };
    let node = json!({"kind": "Node", "metadata": {"name": "new"}});
    serve(&(1..=620).map(event).chain([node]).collect::<Vec<_>>(), &["--now", "2026-01-01T10:20:00Z"])
}

#[test]
fn decisions_are_newest_first_and_can_be_paged_and_filtered() {
    let ui = many_decisions();
    let first = ui.page("/decisions");
    assert_says(&first, &["ScaleDown <small>614", "?page=13#entry-", "1 to 50 of 620", "number 620.", "number 571."]);
    assert!(!first.contains("number 570."));
    assert_says(&ui.page("/decisions?page=13"), &["601 to 620 of 620", "Previous", "entry-619", "number 1."]);
    assert_says(&ui.page("/decisions?kind=ScaleDownFailed"), &["6 decisions", "number 600.", "number 100."]);
    assert_says(&ui.page("/decisions?since=1h&node=old"), &["1 to 50 of 61 decisions"]);
    for (query, status) in [("zone=nowhere", 404), ("kind=ScaleDwon", 404), ("node=odl", 404), ("since=soon", 400)] {
        let page = ui.page(&format!("/decisions?{query}"));
        assert!(page.starts_with(&format!("HTTP/1.0 {status}")) && page.contains("<form class="), "{query}: {page}");
    }
}

#[test]
fn a_node_that_is_gone_keeps_its_newest_decisions_and_its_shutdowns() {
    let ui = many_decisions();
    assert_says(&ui.page("/node?name=old"), &[">gone<", "number 620.", "number 611.", "See all 620"]);
    assert!(ui.page("/node?name=never").starts_with("HTTP/1.0 404"));
    let ui = Ui::start(&["--from", RECORDED]);
    assert_says(&ui.page("/node?name=spot"), &[">gone<", "/shutdown?name=spot&amp;boot=f4074ca6"]);
    assert_says(&ui.page("/shutdown?name=spot"), &["ending boot f4074ca6", "The next one", "no Node of this name"]);
}

#[test]
fn a_power_cut_is_dated_only_as_after_the_node_was_last_seen() {
    let page = Ui::start(&["--from", RECORDED]).page("/shutdown?name=worker&boot=6459c9c2-de80-4684-ab9f-5849c347e559");
    assert_says(&page, &["after 2026-12-25T14:53:22Z", "lost power"]);
}

#[test]
fn a_plan_has_priorities_cut_grace_periods_and_the_ways_round_the_kubelet() {
    let page = Ui::start(&["--from", "tests/cases/shutdown/07-pod-grace/input"]).page("/shutdown?name=worker-7");
    let texts = ["default/grace-600", "asks for 600s", "priority 2000001000, 3 s", "do not tell the kubelet", "SysRq"];
    assert_says(&page, &texts);
}

#[test]
fn the_fleet_has_its_nodes_its_shutdowns_and_the_verdict_on_a_roll() {
    let ui = Ui::start(&["--from", RECORDED]);
    assert_says(&ui.page("/shutdowns"), &["worst first", "worker", "6 shutdowns", "boot=a859c303", "boot=f4074ca6"]);
    assert_says(&ui.page("/shutdowns?node=spot"), &["1 node,", "1 shutdown<"]);
    assert_says(&ui.page("/shutdowns?list=nodes"), &["Each node", ">home<", ">spot<", ">worker<"]);
    assert_says(&ui.page("/shutdowns?since=2026-12-25T14:54:40Z"), &[">failed<", "The roll since", "1 shutdown<"]);
    let without_history = Ui::start(&["--from", EXAMPLE]).page("/shutdowns");
    assert_says(&without_history, &["control-plane", "Not checked. There is no history"]);
}

#[test]
fn storage_that_nothing_scanned_is_not_checked() {
    let example = Ui::start(&["--from", EXAMPLE]);
    assert_says(&example.page("/node?name=general-b"), &["What it costs", "shop", "Disks", "emptyDirs", "proxy-logs"]);
    // This copy of a node has its kubelet's configuration, and no pods' folders.
    let partial = Ui::start(&["--from", "tests/cases/shutdown/07-pod-grace/input"]);
    let bare = json!({"kind": "Node", "metadata": {"name": "bare"}});
    for page in [partial.page("/node?name=worker-7"), serve(&[bare], &[]).page("/node?name=bare")] {
        assert_says(&page, &[r#"id="storage""#, "Not checked"]);
        assert!(!page.contains("were seen"), "{page}");
    }
}

#[test]
fn pending_pods_include_those_that_wait_for_a_volume_on_their_node() {
    let ui = Ui::start(&["--from", "tests/cases/reports/14-powered-off-node-keeps-volume/input"]);
    let texts = ["1 cause", "WAITS FOR VOLUME", r#"class="bad">attach"#, "cloud-3 (not-ready)", "known to be off"];
    assert_says(&ui.page("/pending?for=volume&name=notes/notes-wzkhl9gxl-2wswk"), &texts);
    assert_says(&ui.page("/pending?for=node"), &["0 causes"]);
    let texts = ["UNSCHEDULABLE", "New node", "as translated", "topology.gke.io/zone"];
    assert_says(&Ui::start(&["--from", EXAMPLE]).page("/pending"), &texts);
}

#[test]
fn an_eviction_has_the_curve_of_what_passed_its_limit() {
    let part = |kind: &str, message: Value| json!({"apiVersion": "nodewise/v1", "kind": kind, "message": message});
    let samples = json!([{
        "volume": "cache", "unixSeconds": ["1767225000", "1767225300"], "usedBytes": ["1048576", "12582912"],
        "endUnixSeconds": "1767225600",
    }]);
    let evicted = |name: &str, time: &str, cause: &str, samples: &Value| {
        let eviction = json!({
            "id": name, "namespace": "shop", "name": name, "node": "a", "time": time, "cause": cause,
            "volume": "cache", "limit": "10Mi", "limitBytes": "10485760", "samples": samples,
        });
        part("Eviction", eviction)
    };
    let ui = serve(
        &[
            json!({"apiVersion": "nodewise/v1", "kind": "Snapshot", "formatVersion": 1,
                   "now": "2026-01-01T01:00:00Z", "historySince": "2025-12-31T00:00:00Z"}),
            json!({"kind": "Node", "metadata": {"name": "a"}}),
            evicted("full", "2026-01-01T00:00:00Z", "emptydir-limit", &samples),
            evicted("moved", "2026-01-01T00:30:00Z", "drain", &json!([])),
            json!({"apiVersion": "nodewise/v1", "kind": "End"}),
        ],
        &[],
    );
    let texts = ["2 evictions", "shop/moved", "shop/full", "would have held", "<svg", "limit 10Mi", "peak 12.0 MiB"];
    assert_says(&ui.page("/evictions"), &texts);
    let drained = ui.page("/evictions?cause=drain");
    assert!(drained.contains("1 eviction<") && !drained.contains("<svg"), "{drained}");
}

#[test]
fn cost_is_shared_out_by_namespace_or_by_a_label() {
    let prices = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    fs::write(&prices, held_cluster::PRICES).unwrap();
    let arguments =
        [held_cluster::GROUP_FLAG, "--assume-empty=pdb", "--instance-types", prices.path().to_str().unwrap()];
    let ui = serve(&held_cluster::objects(), &arguments);
    assert_says(
        &ui.page("/cost"),
        &["at least $737.30", "2 owners", ">shop<", "$372.30", "50%", "leaves out unpriced"],
    );
    assert_says(&ui.page("/cost?label=team&namespace=shop"), &["1 owner<", ">sales<", "100%"]);
    assert!(ui.page("/cost?label=team%3Dsales").starts_with("HTTP/1.0 400"));
}
