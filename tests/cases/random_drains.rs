//! Real drains of random clusters, as `tests/cluster/drain` recorded them.

use std::collections::BTreeMap;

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
    assert_eq!(unplaced("seed-094", "seed-094-node-1"), [("seed-094/Deployment/deployment-d".into(), false)].into());
}

/// The eviction frees the only zone that the Deployment's anti-affinity allows, and one of its pods waits for that too.
#[test]
fn a_replacement_may_overtake_a_pending_pod_of_its_own_workload() {
    let expected =
        [("seed-073/Deployment/deployment-a".into(), false), ("seed-073/ReplicaSet/replicaset-b".into(), true)];
    assert_eq!(unplaced("seed-073", "seed-073-node-0"), expected.into());
}

/// The same race, where the replacement is made only once the old pod is gone.
#[test]
fn a_stateful_sets_replacement_may_overtake_a_pending_pod() {
    assert_eq!(
        unplaced("seed-2090", "seed-2090-node-2"),
        [("seed-2090/StatefulSet/statefulset-b".into(), false)].into()
    );
}

/// The workloads that a drain of this node leaves unplaced, each with whether that is certain.
fn unplaced(recording: &str, node: &str) -> BTreeMap<String, bool> {
    let recording = repository().join(format!("tests/cases/random-drains/{recording}.json.gz"));
    listed(&nodewise_on(&recording, &["drain", node, "-o", "json"]).try_json().unwrap()["unplaced"])
}
