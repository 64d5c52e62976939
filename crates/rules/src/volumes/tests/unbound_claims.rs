//! A pod without a node, whose claim gets no volume or has one that it cannot reach.

use super::{stuck::ago, *};

const CLAIM: &str = "PersistentVolumeClaim/data";
const NOTHING: [&str; 0] = [];

/// Pod `new` and its claim `data` were made so many seconds ago. The class `fast` exists.
fn claiming(class: Value, seconds: i64) -> Scene {
    let metadata = json!({"creationTimestamp": ago(seconds), "uid": "2"});
    Scene::healthy()
        .with("StorageClass/fast", json!({"provisioner": DRIVER}))
        .with(CLAIM, json!({"metadata": metadata, "spec": {"storageClassName": class}}))
        .with_pod("new", &["data"], json!({}))
        .with("Pod/new", json!({"metadata": metadata}))
}

fn is_default() -> Value {
    json!({"metadata": {"annotations": {nodewise_model::DEFAULT_CLASS_ANNOTATION: "true"}}})
}

#[test]
fn a_missing_class_is_reported_unless_a_volume_made_by_hand_fits() {
    assert_eq!(claiming(json!("manual"), 30).stuck(), NOTHING);
    let scene = claiming(json!("manual"), 70);
    assert_eq!(scene.stuck(), ["critical claim-class-missing"]);
    assert_eq!(scene.clone().without("Pod/new").stuck(), ["warning claim-class-missing"]);
    let volume = json!({"spec": {"storageClassName": "manual"}, "status": {"phase": "Available"}});
    assert_eq!(scene.with("PersistentVolume/spare", volume).stuck(), NOTHING);
}

#[test]
fn a_default_reaches_a_waiting_claim_from_1_26_and_never_one_that_opts_out() {
    claiming(Value::Null, 70).assert_mentions("patch storageclass/fast");
    let with_default = claiming(Value::Null, 70).with("StorageClass/fast", is_default());
    assert_eq!(with_default.stuck(), NOTHING);
    let old = json!({"status": {"nodeInfo": {"kubeletVersion": "v1.25.3"}}});
    with_default.with("Node/a1", old).assert_mentions("before there was a default");
    claiming(json!(""), 70).with("StorageClass/fast", is_default()).assert_mentions("takes no default");
}

#[test]
fn provisioning_is_reported_sooner_with_an_error_than_without() {
    let failing = |seconds| {
        let message = "failed to provision volume: rpc error: code = InvalidArgument desc = no such sku";
        claiming(json!("fast"), seconds).with_event(CLAIM, "ProvisioningFailed", message, (seconds, 5))
    };
    assert_eq!([failing(100).stuck(), claiming(json!("fast"), 500).stuck()], [NOTHING; 2]);
    assert_eq!(failing(130).stuck(), ["critical volume-provisioning-failed"]);
    assert_eq!(claiming(json!("fast"), 700).stuck(), ["critical volume-provisioning-failed"]);

    let two_defaults = failing(130).with("StorageClass/fast", is_default()).with("StorageClass/slow", is_default());
    two_defaults.assert_mentions("several classes are the default");
    let made_again = json!({"metadata": {"creationTimestamp": ago(2)}});
    assert_eq!(failing(900).with("StorageClass/fast", made_again).stuck(), NOTHING);
}

#[test]
fn a_claim_that_waited_for_a_node_is_not_blamed_for_that_time() {
    let delayed =
        claiming(json!("fast"), 9000).with("StorageClass/fast", json!({"volumeBindingMode": "WaitForFirstConsumer"}));
    let chosen =
        delayed.clone().with(CLAIM, json!({"metadata": {"annotations": {"volume.kubernetes.io/selected-node": "a1"}}}));
    assert_eq!([delayed.stuck(), chosen.stuck()], [NOTHING; 2]);
    let message = r#"running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded"#;
    let gave_up = json!({"status": {"conditions": [{"type": "PodScheduled", "status": "False", "message": message}]}});
    assert_eq!(chosen.with("Pod/new", gave_up).stuck(), ["critical volume-provisioning-failed"]);
}

#[test]
fn an_ephemeral_volume_is_followed_through_its_own_claim() {
    let owner = json!([{"kind": "Pod", "name": "new", "uid": "2", "controller": true}]);
    let claim = json!({"metadata": {"creationTimestamp": ago(70), "ownerReferences": owner}, "spec": {"storageClassName": "x"}});
    let scene = claiming(Value::Null, 70)
        .without(CLAIM)
        .with("PersistentVolumeClaim/new-scratch", claim)
        .with("Pod/new", json!({"spec": {"volumes": [{"name": "scratch", "ephemeral": {}}]}}));
    assert_eq!(scene.stuck(), ["critical claim-class-missing"]);
}

#[test]
fn a_released_or_lost_volume_is_not_taken_for_a_missing_class() {
    let earlier = json!({"namespace": "default", "name": "data", "uid": "1"});
    let released =
        json!({"spec": {"storageClassName": "manual", "claimRef": earlier}, "status": {"phase": "Released"}});
    let scene = claiming(json!("manual"), 130).with("PersistentVolume/kept", released);
    assert_eq!(scene.stuck(), ["critical claim-cannot-bind"]);
    scene.assert_mentions("volume kept, which is Released");

    let lost = claiming(json!("manual"), 130)
        .with(CLAIM, json!({"spec": {"volumeName": "kept"}, "status": {"phase": "Lost"}}));
    assert_eq!(lost.stuck(), ["critical claim-cannot-bind"]);
}

#[test]
fn a_local_volume_is_blamed_on_what_closes_its_node() {
    let open = claiming(Value::Null, 130).with_volume("data", json!({"local": {"path": "/d"}}), HOSTNAME_LABEL, "a1");
    let fires = |scene: &Scene| scene.stuck().contains(&"critical volume-node-unschedulable".into());
    let cordoned = open.clone().with("Node/a1", json!({"spec": {"unschedulable": true}}));
    let tainted = open.clone().with("Node/a1", json!({"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}}));
    let tolerated = tainted.clone().with("Pod/new", json!({"spec": {"tolerations": [{"operator": "Exists"}]}}));
    assert_eq!([&cordoned, &tainted, &open.clone().down("a1", 300)].map(fires), [true; 3]);
    assert_eq!([&open, &tolerated].map(fires), [false; 2]);
    cordoned.assert_mentions("patch node/a1");
}
