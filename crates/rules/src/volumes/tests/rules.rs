use std::sync::Arc;

use nodewise_model::{BETA_ZONE_LABEL, Coverage, Kind};
use nodewise_proto::v1::{CsiSocket, Kubelet, NodeStorage, Observation, Report};

use super::*;
use crate::NodeReport;

#[test]
fn an_in_tree_disk_needs_the_drivers_label_only_where_it_is_translated() {
    let healthy = Scene::healthy().with_in_tree_disk("data", "a");
    healthy.assert_quiet();
    let broken = healthy.without_driver(&NODES);
    assert_eq!(broken.fired(), ["warning volume-topology-label-missing", "warning csi-driver-missing"]);
    broken.assert_mentions("as translated: topology.gke.io/zone In [a]");

    let unmigrate =
        |scene: Scene, node| scene.with(&format!("CSINode/{node}"), json!({"metadata": {"annotations": null}}));
    NODES.into_iter().fold(broken, unmigrate).assert_quiet();
}

#[test]
fn a_pool_without_the_driver_matters_once_a_pod_needs_it() {
    let scene = Scene::healthy().with_disk("data", "a").without_driver(&["a2"]).labelled("a2", json!({"gpu": "yes"}));
    assert_eq!(scene.fired(), ["info last-node-in-zone"]);
    let fired = scene.with_pod("db", &["data"], json!({"nodeSelector": {"gpu": "yes"}})).fired();
    assert_eq!(
        fired,
        ["critical volume-topology-label-missing", "critical csi-driver-missing", "info last-node-in-zone"]
    );
}

#[test]
fn a_volume_can_need_a_deprecated_label() {
    let scene = Scene::healthy().with_volume("data", json!({"csi": {"driver": DRIVER}}), BETA_ZONE_LABEL, "a");
    assert_eq!(scene.fired(), ["warning volume-topology-label-missing"]);
    scene.labelled("a1", json!({BETA_ZONE_LABEL: "a"})).labelled("a2", json!({BETA_ZONE_LABEL: "a"})).assert_quiet();
}

#[test]
fn a_class_needs_its_driver_once_it_has_a_claim() {
    let class = |provisioner| Scene::healthy().with("StorageClass/fast", json!({"provisioner": provisioner}));
    let claimed = |scene: Scene| scene.with("PersistentVolumeClaim/new", json!({"spec": {"storageClassName": "fast"}}));
    class("ebs.csi.aws.com").assert_quiet();
    assert_eq!(claimed(class("ebs.csi.aws.com")).fired(), ["warning csi-driver-missing"]);
    claimed(class("kubernetes.io/gce-pd")).assert_quiet();
    claimed(class("rancher.io/local-path")).assert_quiet();
}

#[test]
fn a_new_node_has_time_to_register_the_driver_of_its_pod() {
    let inline = json!({"nodeName": "a1", "volumes": [{"csi": {"driver": DRIVER}}]});
    let scene = Scene::healthy().without_driver(&["a1"]).with_pod("db", &[], inline);
    assert_eq!(scene.fired(), ["critical csi-driver-missing"]);
    scene.with("Node/a1", json!({"metadata": {"creationTimestamp": nodewise_testing::NOW.to_string()}})).assert_quiet();
}

#[test]
fn agents_tell_a_driver_that_is_not_installed_from_one_that_never_registered() {
    let message = |csi_sockets: Option<Vec<CsiSocket>>| {
        let mut world = Scene::healthy().with_disk("data", "a").without_driver(&NODES).world();
        let storage = csi_sockets.map(|csi_sockets| NodeStorage { csi_sockets, ..NodeStorage::default() });
        let observation = Some(Observation { kubelet: Some(Kubelet::default()), storage, ..Observation::default() });
        let report = NodeReport::new(Report { observation, ..Report::default() }, nodewise_testing::NOW);
        world.reports.insert("", "a1", Arc::new(report));
        findings(&world).into_iter().find(|finding| finding.rule == "csi-driver-missing").unwrap().message
    };
    assert!(message(None).contains("is not registered"));
    assert!(message(Some(vec![])).contains("is not installed"));
    assert!(
        message(Some(vec![CsiSocket { driver: DRIVER.into(), ..CsiSocket::default() }])).contains("has not registered")
    );
}

#[test]
fn a_dump_without_csinodes_accuses_no_driver() {
    let scene = NODES.into_iter().fold(Scene::healthy(), |scene, node| scene.without(&format!("CSINode/{node}")));
    let mut world = scene.with_disk("data", "a").world();
    assert_eq!(findings(&world).len(), 1);
    world.cluster.set_coverage(Kind::CSINode, Coverage::Absent);
    assert_eq!(findings(&world), []);
}

#[test]
fn an_immediate_class_is_judged_by_each_way_of_naming_a_zone() {
    let class = |mut class: Value| {
        class["provisioner"] = "kubernetes.io/gce-pd".into();
        Scene::healthy().with("StorageClass/pinned", class)
    };
    let allowed = |zones: Value| json!({"allowedTopologies": [{"matchLabelExpressions": [{"key": ZONE_LABEL, "values": zones}]}]});
    let broken =
        [json!({"parameters": {"Zone": "c"}}), json!({"parameters": {"zones": "a, b"}}), allowed(json!(["a", "c"]))];
    for named in broken {
        assert_eq!(class(named.clone()).fired(), ["warning storage-class-zone-has-no-nodes"], "{named}");
        class(named).with("StorageClass/pinned", json!({"volumeBindingMode": "WaitForFirstConsumer"})).assert_quiet();
    }
    class(json!({"parameters": {"zones": "a,b"}})).assert_quiet();
    let covered = class(allowed(json!(["c"]))).with_groups(&[("a", 2, 9), ("b", 2, 9), ("c", 0, 9)]);
    assert_eq!(covered.fired(), ["info storage-class-zone-has-no-nodes"]);
}

#[test]
fn volumes_in_an_empty_zone_are_one_finding_as_bad_as_their_use() {
    let scene = Scene::healthy().with_disk("one", "c").with_in_tree_disk("two", "c");
    assert_eq!(scene.fired(), ["warning volume-zone-has-no-nodes"]);
    scene.assert_mentions("volume two of claim default/two");
    assert_eq!(scene.clone().with_pod("db", &["two"], json!({})).fired(), ["critical volume-zone-has-no-nodes"]);
    assert_eq!(scene.with_groups(&[("c", 0, 9)]).fired(), ["info volume-zone-has-no-nodes"]);
    Scene::healthy()
        .with_disk("old", "c")
        .with("PersistentVolume/old", json!({"status": {"phase": "Released"}}))
        .assert_quiet();
}

#[test]
fn an_empty_group_with_no_known_zone_is_placed_by_its_siblings_names() {
    let beside = |name: &str| {
        let group =
            |name: &str, target: u32| json!({"name": name, "health": {"cloudProviderTarget": target, "maxSize": 9}});
        let status = json!({"nodeGroups": [group("pool-a", 2), group("pool-b", 2), group(name, 0)]});
        let data = json!({"data": {"status": status.to_string()}});
        Scene::healthy().with_disk("data", "c").with("ConfigMap/cluster-autoscaler-status", data)
    };
    assert_eq!(beside("pool-c").fired(), ["info volume-zone-has-no-nodes"]);
    beside("pool-c").assert_mentions("its name suggests");
    for other in ["pool-d", "public"] {
        assert_eq!(beside(other).fired(), ["warning volume-zone-has-no-nodes"], "{other}");
    }
}

#[test]
fn volumes_conflict_with_each_other_and_with_selectors() {
    let scene = Scene::healthy().with_disk("one", "a").with_disk("two", "b").with_disk("three", "a");
    let pod =
        |claims: &[&str], selector: Value| scene.clone().with_pod("db", claims, json!({"nodeSelector": selector}));
    for broken in [
        pod(&["one", "two"], json!({})),
        pod(&["one"], json!({POOL: "pool-b"})),
        pod(&["one"], json!({ZONE_LABEL: "c"})),
    ] {
        assert_eq!(broken.fired(), ["critical pod-volumes-conflict"]);
    }
    pod(&["one", "three"], json!({POOL: "pool-a"})).assert_quiet();
    pod(&["one"], json!({POOL: "at-size-zero"})).assert_quiet();

    let template = pod(&["one", "two"], json!({})).0["Pod/db"].clone();
    let paused = scene.with("Deployment/paused", json!({"spec": {"replicas": 0, "template": template}}));
    assert_eq!(paused.fired(), ["warning pod-volumes-conflict"]);
}

#[test]
fn a_local_volume_outlives_its_node() {
    let local = |key, node| Scene::healthy().with_volume("data", json!({"local": {"path": "/data"}}), key, node);
    local(HOSTNAME_LABEL, "a1").assert_quiet();
    assert_eq!(local(HOSTNAME_LABEL, "a3").fired(), ["warning volume-node-gone"]);
    assert_eq!(local("topology.topolvm.io/node", "a3").fired(), ["warning volume-node-gone"]);
    assert_eq!(local("topology.topolvm.io/node", "a1").fired(), ["warning volume-topology-label-missing"]);
}

#[test]
fn attach_limits_count_only_when_they_are_what_keeps_a_pod_pending() {
    let mut full = Scene::healthy().with_disk("data", "a");
    for node in ["a1", "a2"] {
        let limited = json!({"spec": {"drivers": [{"name": DRIVER, "allocatable": {"count": 1}}]}});
        full = full.with(&format!("CSINode/{node}"), limited).with_in_tree_disk(node, "a");
        full = full.with_pod(node, &[node], json!({"nodeName": node}));
    }
    full.assert_quiet();
    let pod = |spec| full.clone().with_pod("db", &["data"], spec);
    assert_eq!(pod(json!({})).fired(), ["critical volume-attach-limit-reached"]);
    pod(json!({})).without("Pod/a2").assert_quiet();
    pod(json!({"containers": [{"resources": {"requests": {"cpu": 5}}}]})).assert_quiet();
    pod(json!({"nodeName": "a1"})).assert_mentions("a1 has 2 of at most 1");
}

#[test]
fn zone_labels_must_be_there_and_agree() {
    for labels in [json!({ZONE_LABEL: null}), json!({BETA_ZONE_LABEL: "b"}), json!({DRIVER_KEY: "b"})] {
        assert_eq!(Scene::healthy().labelled("a1", labels).fired(), ["warning node-zone-label-inconsistent"]);
    }
    Scene::healthy().labelled("a1", json!({BETA_ZONE_LABEL: "a"})).assert_quiet();
    NODES
        .into_iter()
        .fold(Scene::healthy(), |scene, node| scene.labelled(node, json!({ZONE_LABEL: null})))
        .assert_quiet();
}

#[test]
fn an_azure_fault_domain_is_no_zone() {
    let numbered = |provider: &str| {
        NODES.into_iter().enumerate().fold(Scene::healthy(), |scene, (domain, node)| {
            let labels = json!({ZONE_LABEL: null, DRIVER_KEY: null, BETA_ZONE_LABEL: domain.to_string()});
            scene.labelled(node, labels).with(&format!("Node/{node}"), json!({"spec": {"providerID": provider}}))
        })
    };
    assert_eq!(numbered("metal://n").fired(), ["warning node-zone-label-inconsistent"]);

    let azure = numbered("azure:///n");
    assert!(azure.world().cluster.nodes.iter().all(|node| node.zone().is_none()));
    azure.assert_quiet();
    azure.clone().labelled("a1", json!({ZONE_LABEL: "eastus-1", BETA_ZONE_LABEL: "eastus-1"})).assert_quiet();
    azure.with_volume("data", json!({"azureDisk": {"diskURI": "data"}}), BETA_ZONE_LABEL, "0").assert_quiet();
}

#[test]
fn the_last_node_in_a_zone_is_a_warning_unless_its_group_is_known_to_grow_there() {
    let last = Scene::healthy().without("Node/b2");
    last.clone().with_disk("data", "a").assert_quiet();
    let last = last.with_disk("data", "b");
    assert_eq!(last.fired(), ["info last-node-in-zone"]);

    let status = "ConfigMap/cluster-autoscaler-status";
    let groups = ["pool-a", "pool-b"].map(|name| json!({"name": name, "health": {"maxSize": 9}}));
    let on_eks = |scene: Scene, node: &str| {
        scene.labelled(node, json!({POOL: null, "eks.amazonaws.com/nodegroup": format!("pool-{}", &node[..1])}))
    };
    let zones_unknown = ["a1", "a2", "b1"]
        .into_iter()
        .fold(last, on_eks)
        .with(status, json!({"data": {"status": json!({"nodeGroups": groups}).to_string()}}));
    assert_eq!(zones_unknown.fired(), ["warning last-node-in-zone"]);
    assert_eq!(zones_unknown.without(status).fired(), ["info last-node-in-zone"], "no autoscaler removes it");
}
