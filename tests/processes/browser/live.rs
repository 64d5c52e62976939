//! Clicks, typing and Back, against an aggregator whose cluster changes, and one that stops.

use nodewise_tests::{Aggregator, FakeApi, PATIENCE, Ui, eventually, held_cluster};
use serde_json::json;

use super::webdriver::{Browser, ENTER};

const FILTER: &str = ".filters button";

fn start_held_cluster() -> (FakeApi, Aggregator) {
    let api = FakeApi::with_nodes(&[]);
    held_cluster::objects().into_iter().for_each(|object| api.apply(object));
    let aggregator = Aggregator::start(&api, &[held_cluster::GROUP_FLAG]);
    (api, aggregator)
}

#[test]
#[ignore = "slow, and needs Chromium"]
fn filters_paging_search_and_back_keep_the_form_and_the_list_together() {
    let ((api, aggregator), browser) = (start_held_cluster(), Browser::start());
    let namespace = "[name=namespace]";
    browser.open(aggregator.query, "/");
    browser.follow("Findings");
    browser.type_into(namespace, &format!("shpo{ENTER}"));
    browser.wait_for("Nothing has that name");
    assert_eq!(browser.all(namespace, "value"), ["shpo"]);
    browser.follow("Use shop");
    browser.wait_for("shop/cart");
    assert!(!browser.text().contains("1e5/export"));

    browser.type_into(namespace, &format!(" 1e5 {ENTER}"));
    browser.wait_for("1e5/export");
    browser.back();
    browser.wait_for("shop/cart");
    assert_eq!(browser.all(namespace, "value"), ["shop"]);

    (1..=120).for_each(|number| api.add_node(&format!("extra-{number:03}")));
    browser.type_into("[role=search] input", &format!("EXTRA{ENTER}"));
    browser.wait_for("Name has");
    browser.reload_until("1 to 100 of 120 nodes");
    assert_eq!(browser.all("[role=search] input", "value"), ["EXTRA"]);
    browser.follow("Next");
    browser.wait_for("101 to 120 of 120 nodes");
    browser.follow("Previous");
    browser.wait_for("1 to 100 of 120 nodes");
    browser.follow("Last");
    browser.wait_for("101 to 120");
    browser.type_into(".filters [name=name]", "");
    browser.click(FILTER);
    browser.wait_for("1 to 100 of 126 nodes");
}

#[test]
#[ignore = "slow, and needs Chromium"]
fn a_fix_is_copied_a_drain_is_chosen_on_the_map_and_both_follow_the_cluster() {
    let ((api, aggregator), browser) = (start_held_cluster(), Browser::start());
    browser.open(aggregator.query, "/fixes");
    // The labels are recorded as they change, so that a slow machine cannot miss the one that passes.
    browser.evaluate(
        "(button => new MutationObserver(() => (window.labels ??= []).push(button.textContent))
            .observe(button, {childList: true}))(document.querySelector('.lines button'))",
    );
    browser.click(".lines button");
    eventually(PATIENCE, "the button to reset", || {
        let labels = browser.evaluate("window.labels");
        if labels == json!(["Copied", "Copy"]) { Ok(()) } else { Err(labels) }
    });
    assert_eq!(browser.clipboard(), browser.all(".lines pre", "textContent")[0]);

    browser.follow("Drain");
    browser.follow("idle");
    browser.wait_for("Drain of idle");
    browser.follow("spot");
    browser.wait_for("2. emptied");
    assert_eq!(browser.all("[name=nodes]", "value"), ["idle spot"]);
    assert_eq!(browser.all(".verdict .badge", "textContent"), ["COMPLETES"]);

    let budget = json!({"maxUnavailable": 0, "selector": {}});
    api.apply(
        json!({"kind": "PodDisruptionBudget", "metadata": {"namespace": "shop", "name": "none"}, "spec": budget}),
    );
    browser.reload_until("STALLS");
    assert_eq!(browser.all(".tile.stalls strong", "textContent"), ["spot"]);
    browser.click(".tile.stalls");
    browser.wait_for("COMPLETES");

    browser.click("[name=method] [value=lose]");
    browser.click(FILTER);
    browser.wait_for("1 lost");
    browser.click(".group h3 a");
    browser.wait_for("6 lost");

    browser.follow("Map");
    browser.wait_for("Which nodes can go");
    assert_eq!(browser.all(".tile.removable strong", "textContent"), ["idle"]);
    api.delete("Node", "", "idle");
    browser.reload_until("5 nodes");
    assert!(browser.all(".tile.removable", "textContent").is_empty());
}

#[test]
#[ignore = "slow, and needs Chromium"]
fn the_pages_say_that_the_aggregator_has_stopped_and_go_on_when_it_is_back() {
    let ((api, mut aggregator), browser) = (start_held_cluster(), Browser::start());
    let ui = Ui::start(&["--server", &aggregator.query.to_string()]);
    browser.open(ui.address, "/");
    let pages = browser.all("nav a", "pathname");
    aggregator.process.kill();
    for path in pages.iter().map(String::as_str).chain(["/nodes?name=late"]) {
        browser.open(ui.address, path);
        let text = browser.text();
        assert!(text.contains("The aggregator does not answer") && !text.contains('`'), "{path}: {text}");
    }

    api.add_node("latecomer");
    aggregator.restart();
    eventually(PATIENCE, "the new node", || aggregator.page("/nodes").contains("latecomer"));
    browser.follow("Try again");
    browser.wait_for("latecomer");
}
