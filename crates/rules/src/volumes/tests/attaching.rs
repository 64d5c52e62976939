//! A pod that has a node, and whose volume is not attached or not mounted.

use nodewise_model::{Coverage, Kind};

use super::{stuck::*, *};

const NOTHING: [&str; 0] = [];

fn refused(seconds: i64, code: &str) -> Scene {
    let error = json!({"message": format!("rpc error: code = {code} desc = no disk, password=hunter2secret")});
    Scene::starting(seconds).with_attachment("a1", seconds, json!({"attached": false, "attachError": error}))
}

fn rollout(seconds: i64) -> Scene {
    Scene::starting(seconds).held().owned_by("old", "ReplicaSet", "web-1").owned_by("new", "ReplicaSet", "web-2")
}

#[test]
fn a_refused_attach_is_quoted_from_its_status_without_the_password() {
    assert_eq!(refused(100, "NotFound").stuck(), NOTHING);
    let scene = refused(130, "NotFound");
    assert_eq!(scene.stuck(), ["critical volume-attach-failed"]);
    scene.assert_mentions("no disk, password=[redacted]");
    let pod = explain(&scene.world());
    assert_eq!((pod.waits_for_volume, &*pod.volumes[0].step), (Some(true), "attach"));
    assert!(!format!("{pod:?}").contains("hunter2"));
}

#[test]
fn a_slow_attach_has_longer_than_a_refused_one() {
    let unanswered = |seconds| Scene::starting(seconds).with_attachment("a1", seconds, json!({"attached": false}));
    let scenes: [&dyn Fn(i64) -> Scene; 3] =
        [&|seconds| refused(seconds, "DeadlineExceeded"), &unanswered, &Scene::starting];
    for scene in scenes {
        assert_eq!(scene(280).stuck(), NOTHING);
        assert_eq!(scene(310).stuck(), ["critical volume-attach-failed"]);
    }
}

#[test]
fn an_attachment_is_missed_only_if_it_is_needed_and_would_have_been_collected() {
    let unattached = json!({"spec": {"attachRequired": false}});
    assert_eq!(Scene::starting(900).held().with(&format!("CSIDriver/{DRIVER}"), unattached).stuck(), NOTHING);
    let mut world = Scene::starting(900).world();
    world.cluster.set_coverage(Kind::VolumeAttachment, Coverage::Absent);
    assert_eq!((findings(&world), explain(&world).waits_for_volume), (vec![], None));
}

#[test]
fn a_missing_driver_is_one_finding() {
    let scene = refused(900, "Internal").with("CSINode/a1", json!({"spec": {"drivers": []}}));
    assert_eq!(scene.stuck(), ["critical csi-driver-missing"]);
    assert!(explain(&scene.world()).cause.contains("not registered"));
}

#[test]
fn a_surge_gets_the_recreate_strategy_unless_the_old_pod_is_on_its_way_out() {
    assert_eq!(rollout(30).stuck(), NOTHING);
    assert_eq!(rollout(70).stuck(), ["warning volume-multi-attach"]);
    rollout(70).assert_mentions("patch deployment/web");
    assert_eq!(rollout(900).deleted("Pod/old", -60).stuck(), NOTHING);
    assert_eq!(rollout(900).deleted("Pod/old", 130).stuck(), ["critical volume-multi-attach"]);

    let replicas = rollout(70).with("Deployment/web", json!({"spec": {"replicas": 2}}));
    assert_eq!(findings(&replicas.world())[0].patches, []);
    replicas.assert_mentions("volumeClaimTemplates");
}

#[test]
fn a_shared_volume_has_no_holder() {
    let shared = rollout(70).with("PersistentVolume/data", json!({"spec": {"accessModes": ["ReadWriteMany"]}}));
    assert_eq!(shared.stuck(), NOTHING);
}

#[test]
fn the_holder_is_found_for_in_tree_volumes_and_without_attachments() {
    let in_tree = |source: Value| {
        let scene = rollout(70).without("VolumeAttachment/a2");
        scene
            .with("PersistentVolume/data", json!({"spec": {"csi": null}}))
            .with("PersistentVolume/data", json!({"spec": source}))
    };
    assert_eq!(in_tree(json!({"iscsi": {"iqn": "disk"}})).stuck(), ["warning volume-multi-attach"]);
    assert_eq!(in_tree(json!({"nfs": {"server": "files"}})).stuck(), NOTHING);

    let name = format!("kubernetes.io/csi/{DRIVER}^projects/UNSPECIFIED/zones/UNSPECIFIED/disks/disk");
    let migrated = in_tree(json!({"gcePersistentDisk": {"pdName": "disk"}}))
        .without("Pod/old")
        .with("Node/a2", json!({"status": {"volumesAttached": [{"name": name}]}}));
    assert_eq!(explain(&migrated.world()).cause, "Claim data is held by node a2, where no pod uses it.");
}

#[test]
fn a_one_pod_claim_holds_the_new_pod_before_it_has_a_node() {
    let scene = rollout(0)
        .with("PersistentVolumeClaim/data", json!({"spec": {"accessModes": ["ReadWriteOncePod"]}}))
        .with("Pod/new", json!({"metadata": {"creationTimestamp": ago(70)}, "spec": {"nodeName": null}}));
    assert_eq!(scene.stuck(), ["warning volume-multi-attach"]);
}

#[test]
fn a_dead_node_is_blamed_with_or_without_a_replacement() {
    assert_eq!(rollout(70).down("a2", 100).stuck(), NOTHING);
    let scene = rollout(900).down("a2", 1200).deleted("Pod/old", 870);
    assert_eq!(scene.stuck(), ["critical volume-held-by-dead-node"]);
    scene.assert_mentions("really off");

    let stateful = scene.without("Pod/new").owned_by("old", "StatefulSet", "db");
    assert_eq!(stateful.stuck(), ["critical volume-held-by-dead-node"]);
    assert_eq!(stateful.owned_by("old", "DaemonSet", "logs").stuck(), NOTHING);
}

#[test]
fn a_failing_stage_or_mount_must_recur_and_ends_with_the_sandbox() {
    let attached = Scene::starting(900).with_attachment("a1", 900, json!({"attached": true}));
    let message = r#"MountVolume.MountDevice failed for volume "data" : bad superblock"#;
    assert_eq!(attached.clone().with_event("Pod/new", "FailedMount", message, (890, 885)).stuck(), NOTHING);
    let scene = attached.with_event("Pod/new", "FailedMount", message, (890, 20));
    assert_eq!(scene.stuck(), ["critical volume-mount-failed"]);
    assert_eq!(explain(&scene.world()).volumes[0].step, "stage");

    let later = scene.with_event("Pod/new", "FailedCreatePodSandBox", "no addresses left", (10, 5));
    assert_eq!((later.stuck(), explain(&later.world()).waits_for_volume), (vec![], Some(false)));
}

#[test]
fn a_volume_without_a_claim_is_listed_once_it_fails() {
    let message = r#"MountVolume.SetUp failed for volume "settings" : configmap "web" not found"#;
    let scene = Scene::starting(900).with_attachment("a1", 900, json!({"attached": true}));
    let pod = explain(&scene.with_event("Pod/new", "FailedMount", message, (890, 20)).world());
    assert_eq!(pod.cause, "Volume settings cannot be mounted.");
    assert_eq!(pod.volumes[1].last_error.as_ref().unwrap().message, message);
}

#[test]
fn a_cause_that_is_no_volume_is_called_so() {
    let waiting = json!({"waiting": {"reason": "ImagePullBackOff", "message": "no such tag"}});
    let scene = Scene::starting(900)
        .with("Pod/new", json!({"status": {"containerStatuses": [{"name": "main", "state": waiting}]}}));
    let pod = explain(&scene.world());
    assert_eq!(pod.cause, "Not a volume: container main is in ImagePullBackOff: no such tag.");
    assert_eq!((pod.waits_for_volume, &*pod.volumes[0].state, scene.stuck()), (Some(false), "is mounted", vec![]));
}

#[test]
fn a_running_pod_that_gets_no_sandbox_after_a_reboot_is_starting_again() {
    let sandbox = |status| {
        let condition = json!({"type": "PodReadyToStartContainers", "status": status, "lastTransitionTime": ago(400)});
        json!({"status": {"phase": "Running", "podIP": "10.0.0.1", "conditions": [condition]}})
    };
    let message = r#"MountVolume.SetUp failed for volume "data" : no route to host"#;
    let scene = Scene::starting(9000).with_event("Pod/new", "FailedMount", message, (390, 20));
    assert_eq!(scene.clone().with("Pod/new", sandbox("False")).stuck(), ["critical volume-mount-failed"]);
    assert_eq!(scene.with("Pod/new", sandbox("True")).stuck(), NOTHING);
}
