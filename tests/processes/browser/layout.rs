//! Every page fits its screen whatever the names in it, and markup in a name stays text.

use std::{collections::BTreeMap, fs};

use nodewise_tests::{EXAMPLE, Ui};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::webdriver::Browser;
use crate::pages::MARKUP;

const LONG_NODE: &str = "gke-production-europe-n2-standard-16-general-purpose-4f1c9a7e-0";
/// So many of the pages with one path are looked at, since each shows other data.
const MAX_PAGES_OF_A_PATH: usize = 2;
/// The elements that stick out to the right. One inside a box that scrolls counts too, as it is off the screen.
const OFF_SCREEN: &str = "[...document.body.querySelectorAll('*')]
    .filter(one => one.checkVisibility() && one.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
    .map(one => one.outerHTML.slice(0, 200)).slice(0, 3)";

/// Nodes in four zones with long names, of which the first has a Ceph volume, and one node that is named with markup.
fn awkward_dump(node_count: usize) -> TempDir {
    let node = |name: &str, zone: &str, group: &str| {
        let labels = json!({"topology.kubernetes.io/zone": zone, "cloud.google.com/gke-nodepool": group});
        let ready = json!([{"type": "Ready", "status": "True"}]);
        let status = json!({"allocatable": {"cpu": "4", "memory": "4Gi", "pods": "110"}, "conditions": ready});
        json!({"kind": "Node", "metadata": {"name": name, "labels": labels}, "status": status})
    };
    let long = |number: usize| {
        let zone = format!("northamerica-northeast2-datacenter-hall-{}", number % 4);
        node(&format!("{}{number}", LONG_NODE.trim_end_matches('0')), &zone, "n2_standard_16_general_purpose_spot")
    };
    let objects: Vec<Value> = (0..node_count).map(long).chain([node(MARKUP, MARKUP, MARKUP)]).collect();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("nodes.json"), json!(objects).to_string()).unwrap();

    let host = folder.path().join("hosts").join(LONG_NODE);
    let staged = format!("plugins/kubernetes.io/csi/rook-ceph.cephfs.csi.ceph.com/{}/globalmount", "9f".repeat(32));
    let source = "10.96.12.1:6789,10.96.12.2:6789:/volumes/csi/csi-vol-5f0d8c1e-73b2-4a6f-9c41-2e8b7d3a6f10";
    ["proc/1", "var/lib/kubelet/pods"].iter().for_each(|path| fs::create_dir_all(host.join(path)).unwrap());
    let mounts =
        format!("1 0 8:1 / / rw - ext4 /dev/sda1 rw\n2 1 0:60 / /var/lib/kubelet/{staged} rw - ceph {source} rw\n");
    fs::write(host.join("proc/1/mountinfo"), mounts).unwrap();
    folder
}

#[track_caller]
fn assert_fits(browser: &Browser, path: &str) {
    browser.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)");
    for width in [390, 1280, 1920] {
        browser.set_width(width);
        assert_eq!(browser.evaluate(OFF_SCREEN), json!([]), "{path} at {width} px");
        let spare = browser.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth");
        assert_eq!(spare, 0, "{path} scrolls sideways at {width} px");
    }
    assert!(browser.all("#injected", "id").is_empty(), "{path}");
    assert!(browser.all("title", "text")[0].ends_with("· nodewise"), "{path}");
}

#[test]
#[ignore = "slow, and needs Chromium"]
fn no_page_scrolls_sideways_and_markup_stays_text() {
    let (browser, few, many) = (Browser::start(), awkward_dump(8), awkward_dump(200));
    let ui = Ui::start(&["--from", EXAMPLE, "--from", few.path().to_str().unwrap()]);
    browser.open(ui.address, &format!("/node?name={LONG_NODE}"));
    assert!(browser.text().contains("9f9f/globalmount"), "{}", browser.text());
    assert_fits(&browser, "the page with a Ceph path");
    browser.open(ui.address, "/");
    assert!(browser.text().contains(MARKUP));

    let start =
        ["/no-such-page", "/findings?zone=nowhere", "/drain?zone=europe-north1-a", "/shutdown?name=control-plane", "/"];
    let mut waiting: Vec<String> = start.map(String::from).into();
    let mut seen: BTreeMap<String, Vec<String>> = BTreeMap::new();
    while let Some(address) = waiting.pop() {
        let of_path = seen.entry(address.split('?').next().unwrap().into()).or_default();
        let is_wanted = of_path.len() < MAX_PAGES_OF_A_PATH || start.contains(&&*address);
        if is_wanted && !of_path.contains(&address) {
            browser.open(ui.address, &address);
            assert_fits(&browser, &address);
            waiting.extend(browser.all("a[href^='/']", "getAttribute('href')").into_iter().rev());
            of_path.push(address);
        }
    }
    assert!(["/node", "/nodes", "/rule", "/fixes"].iter().all(|path| seen.contains_key(*path)), "{seen:?}");

    let dense = Ui::start(&["--from", many.path().to_str().unwrap()]);
    for path in ["/", "/drain?group=n2_standard_16_general_purpose_spot&method=lose"] {
        browser.open(dense.address, path);
        assert_eq!(browser.all(".dense a", "title").len(), 201, "{path}");
        assert_fits(&browser, path);
    }
}
