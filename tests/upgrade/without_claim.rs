//! The release's default install has its store in an emptyDir, and loses just what the changelog says.

use std::fs;

use nodewise_tests::{Lab, items, repository};
use tempfile::NamedTempFile;

use crate::{
    past::{Past, REMOVED_NODE},
    release::{self, AGGREGATOR, CURRENT_IMAGE, RELEASED_IMAGE, helm, released, released_nodewise, wait_for_images},
};

#[test]
#[ignore = "needs the lab and the release: tests/upgrade/run"]
fn the_chart_loses_its_history_one_last_time() {
    let lab = release::lab();
    release::install_chart(&lab, &[]);
    assert_only_history_is_lost(&lab, || {
        helm(&lab, &["upgrade", "nodewise", "manifests/chart", "--reset-then-reuse-values", "--set=image.tag=test"]);
    });
}

#[test]
#[ignore = "needs the lab and the release: tests/upgrade/run"]
fn the_plain_manifests_lose_their_history_one_last_time() {
    let lab = release::lab();
    let apply = |checkout: &std::path::Path, image| {
        let manifests = fs::read_to_string(checkout.join("manifests/nodewise.yaml")).unwrap();
        let named = regex_lite::Regex::new(r"localhost/nodewise:[\w.-]+").unwrap();
        lab.apply(named.replace_all(&manifests, image));
    };
    apply(&released("source"), RELEASED_IMAGE);
    wait_for_images(&lab, RELEASED_IMAGE, RELEASED_IMAGE);
    assert_only_history_is_lost(&lab, || apply(repository(), CURRENT_IMAGE));
}

fn assert_only_history_is_lost(lab: &Lab, upgrade: impl FnOnce()) {
    let past = Past::make(lab);
    let snapshot = NamedTempFile::new().unwrap();
    let snapshot = snapshot.path().to_str().unwrap();
    released_nodewise(lab, &["snapshot", snapshot]).text();
    lab.add_test_image();
    upgrade();
    wait_for_images(lab, CURRENT_IMAGE, CURRENT_IMAGE);

    past.assert_nodes_are_remembered(lab);
    assert_eq!(items(&lab.get(&["resourcequotas", "-n", "nodewise"])["items"]).len(), 1);
    let history = lab.nodewise_json(&["history"]);
    assert_ne!(history["basis"]["historySince"], past.history["basis"]["historySince"]);
    assert!(!history.to_string().contains("brief.yaml"), "{history:#}");
    let decisions = lab.nodewise(&["decisions", "--since=1h"]).text();
    assert!(!decisions.contains(REMOVED_NODE) && decisions.contains("History goes back only to"), "{decisions}");
    let saved = lab.nodewise_json(&["decisions", "--from", snapshot]);
    assert_eq!(saved["decisions"][0]["node"], REMOVED_NODE, "{saved:#}");

    lab.kubectl(&["-n", "nodewise", "delete", "pod", "-l", AGGREGATOR]);
    wait_for_images(lab, CURRENT_IMAGE, CURRENT_IMAGE);
    let later = lab.nodewise_json(&["history"]);
    assert!(items(&later["entries"]).starts_with(items(&history["entries"])), "{history:#}\n{later:#}");
    assert_eq!(later["basis"]["historySince"], history["basis"]["historySince"]);
}
