//! What the recorded cases do not show: several blockers, unready nodes, terminating pods and missing evidence.

use nodewise_autoscalers::cluster_autoscaler::DELETION_TAINT;
use nodewise_model::annotations::{SAFE_VOLUMES, SCALE_DOWN_DISABLED};
use std::sync::Arc;

use nodewise_proto::v1::{EmptyDir, NodeStorage, Observation, Report};

use super::*;
use crate::NodeReport;

#[test]
fn every_blocker_is_listed_in_the_autoscalers_order() {
    let scene = Scene::new("1.31.5", &["--nodes=1:5:pool", "--cores-total=66:100"])
        .edit("idle", merged(in_pool("pool"), &annotated(SCALE_DOWN_DISABLED, "true")))
        .app(merged(empty_dirs(&["tmp"]), &json!({"spec": {"nodeSelector": {"no": "where"}}})))
        .with(budget("all", "app", false))
        .with(pod("bare", json!({"spec": requesting("3")})));
    let expected = [
        "NodeGroupMinSizeReached",
        "ScaleDownDisabledAnnotation",
        "NotUnderutilized",
        "LocalStorageRequested",
        "NotEnoughPdb",
        "NotReplicated",
        "NoPlaceToMovePods",
        "MinimalResourceLimitExceeded",
    ];
    assert_eq!(scene.blockers(), expected);
    assert_eq!((scene.verdict().removable, &*scene.verdict().reason), (Some(false), expected[0]));
}

#[test]
fn ignored_daemon_sets_shrink_the_node_and_their_share_is_shown_apart() {
    let scene = Scene::plain().workload("DaemonSet", "agent", json!({"spec": requesting("1")}));
    let scene = scene.app(json!({"spec": requesting("1400m")}));
    let ignoring = verdict_in(&scene.what_if(&["ignore-daemonsets-utilization"], &[]), "idle");
    assert_eq!((scene.verdict().utilization, scene.verdict().daemon_set_share), (0.6, 0.25));
    assert_eq!((ignoring.utilization, ignoring.daemon_set_share), (1400.0 / 3000.0, 0.25));
    assert_eq!(ignoring.removable, Some(true));
}

#[test]
fn a_terminating_pod_counts_until_twice_its_grace_and_thirty_seconds_have_passed() {
    let deleted = |seconds| {
        let metadata = json!({"deletionTimestamp": nodewise_testing::NOW - SignedDuration::from_secs(seconds)});
        Scene::plain().with(pod("bare", json!({"metadata": metadata, "spec": requesting("3")}))).blockers()
    };
    assert_eq!(deleted(60), ["NotUnderutilized", "NotReplicated"]);
    assert_eq!(deleted(61), CLEAR);
}

#[test]
fn an_unready_node_is_a_candidate_unless_that_is_turned_off() {
    let with_condition = |flags: &[&str], name: &str| {
        let conditions = json!([{"type": "Ready", "status": "True"}, {"type": name, "status": "True"}]);
        Scene::new("1.31.5", flags).edit("idle", json!({"status": {"conditions": conditions}})).blockers()
    };
    assert_eq!(with_condition(&[], "DiskPressure"), CLEAR);
    assert_eq!(with_condition(&["--scale-down-unready-enabled=false"], "DiskPressure"), ["ScaleDownUnreadyDisabled"]);
    assert_eq!(with_condition(&["--scale-down-unready-enabled=false"], "MemoryPressure"), CLEAR);
}

#[test]
fn a_node_that_is_being_deleted_takes_no_pods_for_five_minutes() {
    let deleting =
        |node, minutes| Scene::plain().app(json!({})).edit(node, tainted(DELETION_TAINT, minutes)).blockers();
    assert_eq!([deleting("idle", 4), deleting("spare", 4)], [["CurrentlyBeingDeleted"], ["NoPlaceToMovePods"]]);
    assert_eq!([deleting("idle", 5), deleting("spare", 5)], [CLEAR, CLEAR]);
}

#[test]
fn too_few_replicas_block_only_replica_sets() {
    let blockers = |kind| Scene::new("1.31.5", &["--min-replica-count=2"]).workload(kind, "app", json!({})).blockers();
    assert_eq!([blockers("ReplicaSet"), blockers("StatefulSet")], [vec!["MinReplicasReached"], vec![]]);
}

#[test]
fn a_blocking_volume_has_its_measured_bytes_and_says_whether_it_was_injected() {
    let scene = Scene::plain().app(empty_dirs(&["own"])).edit("app-0", empty_dirs(&["own", "mesh"]));
    let mut world = scene.world();
    let measured =
        EmptyDir { pod_uid: "app-0".into(), volume: "own".into(), used_bytes: 10 << 20, ..Default::default() };
    let storage = Some(NodeStorage { empty_dirs: vec![measured], ..Default::default() });
    let observation = Some(Observation { kubelet: Some(Default::default()), storage, ..Default::default() });
    let report = NodeReport::new(Report { observation, ..Default::default() }, nodewise_testing::NOW);
    world.reports.insert("", "idle", Arc::new(report));

    let blocker = &verdict_in(&world, "idle").blockers[0];
    let volumes: Vec<_> = blocker.volumes.iter().map(|one| (&*one.name, one.used_bytes, one.injected)).collect();
    assert_eq!(volumes, [("own", Some(10 << 20), false), ("mesh", None, true)]);
    assert_eq!(blocker.patches[0].body, json!({"spec": {"template": annotated(SAFE_VOLUMES, "own,mesh")}}).to_string());
    let evidence = findings_in(&world, "local-storage-blocks-scale-down")[0].evidence.join("\n");
    assert!(evidence.contains("own holds 10.0 MiB") && evidence.contains("mesh was not measured"), "{evidence}");
}
