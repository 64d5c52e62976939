//! Real drains of random clusters, as `tests/cluster/drain` recorded them.

use nodewise_tests::{
    drain_record::{Agreement, listed},
    nodewise_on, repository,
};

#[test]
fn nodewise_foretells_the_recorded_drains() {
    Agreement::assert_on(&repository().join("tests/cases/random-drains"), 40);
}

/// A terminating pod holds the only free host port, and a pending pod waits for it too. Real drains went both ways.
#[test]
fn a_replacement_may_win_the_room_that_a_terminating_pod_frees() {
    let recording = repository().join("tests/cases/random-drains/seed-094.json.gz");
    let answer = nodewise_on(&recording, &["drain", "seed-094-node-1", "-o", "json"]).try_json().unwrap();
    assert_eq!(listed(&answer["unplaced"]), [("seed-094/Deployment/deployment-d".into(), false)].into());
}
