use nodewise_autoscalers::NodeTemplates;
use nodewise_model::{Coverage, Kind, LabelSelector};
use nodewise_proto::v1::PendingPod;

use super::*;
use crate::volumes::{pending::Explainer, zones};

fn explain(world: &World) -> PendingPod {
    Explainer::new(world, &NodeTemplates::of(world.autoscalers()))
        .explain(world.cluster.pods.get("default", "db").unwrap())
}

fn cores(count: u32) -> Value {
    json!({"containers": [{"resources": {"requests": {"cpu": count}}}]})
}

/// Pod `db` wants two cores and a disk in zone `a`, whose nodes have one left.
fn crowded() -> Scene {
    let busy = |scene: Scene, node| {
        scene.with_pod(node, &[], cores(3)).with(&format!("Pod/{node}"), json!({"spec": {"nodeName": node}}))
    };
    ["a1", "a2"].into_iter().fold(Scene::healthy(), busy).with_disk("data", "a").with_pod("db", &["data"], cores(2))
}

#[test]
fn every_reason_is_given_and_the_group_that_helps() {
    let tainted = json!({"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}});
    let pod = explain(&crowded().with("Node/b1", tainted).world());
    let volume = "does not match the node affinity of volume data";
    assert_eq!(
        pod.reasons,
        ["1 node: untolerated taint gpu:NoSchedule", "2 nodes: insufficient cpu", &format!("2 nodes: {volume}")]
    );
    assert_eq!(pod.node_sets[2].reasons, ["untolerated taint gpu:NoSchedule", volume]);
    assert_eq!(pod.cause, "The 2 nodes that it could use are ruled out: insufficient cpu.");
    assert_eq!((pod.schedulable, pod.new_node_helps, pod.useless_scale_up), (Some(false), Some(true), false));
    assert_eq!(pod.new_node_advice, "Yes: one of group pool-a in a would fit.");
}

#[test]
fn a_pod_gets_the_same_answer_whichever_pods_were_explained_before_it() {
    let selecting = |labels: Value| json!({"nodeSelector": labels, "containers": cores(5)["containers"]});
    let scene = crowded()
        .with_groups(&[("a", 2, 9), ("b", 2, 9), ("c", 0, 9)])
        .with_disk("far", "c")
        .with_pod("large", &[], cores(5))
        .with_pod("larger", &[], cores(6))
        .with_pod("expendable", &[], cores(5))
        .with("Pod/expendable", json!({"spec": {"priority": -100}}))
        .with_pod("in-a", &[], selecting(json!({POOL: "pool-a"})))
        .with_pod("in-c", &[], selecting(json!({ZONE_LABEL: "c"})))
        .with_pod("in-d", &[], selecting(json!({ZONE_LABEL: "d"})))
        .with_pod("with-disk", &["far"], cores(1));
    let world = scene.world();
    let templates = NodeTemplates::of(world.autoscalers());
    let mut for_all = Explainer::new(&world, &templates);
    assert_eq!(world.cluster.pending_pods().count(), 8);
    for pod in world.cluster.pending_pods() {
        assert_eq!(for_all.explain(pod), Explainer::new(&world, &templates).explain(pod));
    }
}

#[test]
fn a_new_node_starts_with_its_daemons_and_within_its_groups_limit() {
    let at_maximum = explain(&crowded().with_groups(&[("a", 2, 2), ("b", 2, 9)]).world());
    assert!(at_maximum.scale_up_advice.ends_with("for pool-a, the group is at its maximum size."));
    assert_eq!((at_maximum.new_node_helps, at_maximum.scales_up), (Some(true), Some(false)));

    let owner = json!({"metadata": {"ownerReferences": [{"kind": "DaemonSet", "name": "logs", "controller": true}]}});
    let pod = explain(&crowded().with("Pod/a1", owner).world());
    assert_eq!(pod.new_node_helps, Some(false));
    assert_eq!(pod.new_node_advice, "No: even one of group pool-a in a is ruled out: insufficient cpu.");
}

#[test]
fn the_autoscaler_adds_nodes_in_vain_for_an_untranslated_disk() {
    let scene = Scene::healthy().without_driver(&NODES);
    let pod = explain(&scene.clone().with_in_tree_disk("data", "b").with_pod("db", &["data"], json!({})).world());
    assert_eq!((pod.new_node_helps, pod.useless_scale_up), (Some(false), true));
    assert!(pod.cause.contains(DRIVER) && pod.new_node_advice.contains("pool-b"), "{pod:?}");

    let pod = explain(&scene.with_disk("data", "b").with_pod("db", &["data"], json!({})).world());
    assert_eq!((pod.new_node_helps, pod.useless_scale_up), (Some(false), false));
}

#[test]
fn a_group_at_size_zero_is_unknown_unless_its_zone_rules_it_out() {
    let scene = Scene::healthy().with_disk("data", "c").with_pod("db", &["data"], json!({}));
    let helps =
        |zone| explain(&scene.clone().with_groups(&[("a", 2, 9), ("b", 2, 9), (zone, 0, 9)]).world()).new_node_helps;
    assert_eq!([helps("c"), helps("d")], [None, Some(false)]);
}

#[test]
fn what_the_filters_cannot_judge_is_unknown() {
    let schedulable = |spec| explain(&Scene::healthy().with_pod("db", &[], spec).world()).schedulable;
    assert_eq!(schedulable(json!({})), Some(true));
    assert_eq!(schedulable(json!({"schedulingGates": [{"name": "wait"}]})), Some(false));
    assert_eq!(schedulable(json!({"schedulerName": "volcano"})), None);
    assert_eq!(schedulable(json!({"resourceClaims": [{"name": "gpu"}]})), Some(false));

    let mut world = Scene::healthy().with_pod("db", &["data"], json!({})).world();
    assert_eq!(explain(&world).cause, "Claim data does not exist.");
    world.cluster.set_coverage(Kind::PersistentVolumeClaim, Coverage::Absent);
    assert_eq!(explain(&world).schedulable, None);
}

#[test]
fn only_the_latest_events_of_this_very_pod_are_shown() {
    let event = |uid, reason, message, time| {
        let about = json!({"kind": "Pod", "name": "db", "uid": uid});
        let source = if reason == "FailedScheduling" { "default-scheduler" } else { "cluster-autoscaler" };
        let time = format!("2026-05-0{time}T00:00:00Z");
        json!({"involvedObject": about, "reason": reason, "message": message, "lastTimestamp": time, "source": {"component": source}})
    };
    let scene = crowded()
        .with("Pod/db", json!({"metadata": {"uid": "now"}}))
        .with("Event/1", event("now", "FailedScheduling", "older", 1))
        .with("Event/2", event("now", "FailedScheduling", "latest", 3))
        .with("Event/3", event("now", "NotTriggerScaleUp", "no group", 2))
        .with("Event/4", event("before", "TriggeredScaleUp", "its namesake's", 4));
    let messages: Vec<_> = explain(&scene.world()).events.into_iter().map(|event| event.message).collect();
    assert_eq!(messages, ["no group", "latest"]);
}

#[test]
fn zones_have_their_holes_marked() {
    let class = json!({"provisioner": "kubernetes.io/gce-pd", "parameters": {"zone": "c"}});
    let scene = Scene::healthy().without_driver(&["b1", "b2"]).with("StorageClass/pinned", class);
    let world = scene.with_disk("one", "a").with_in_tree_disk("two", "b").with_disk("three", "c").world();
    let holes: Vec<_> =
        zones::survey(&world, &LabelSelector::default(), "").zones.into_iter().map(|zone| zone.holes).collect();
    let in_b = [
        "1 volume stranded: the nodes lack topology.gke.io/zone",
        "pd.csi.storage.gke.io is registered on 0 of 2 nodes",
    ];
    assert_eq!(
        holes,
        [&[][..], &in_b, &["1 volume stranded: there is no node", "class pinned makes volumes here, with no node"]]
    );
}

#[test]
fn a_zone_id_stands_for_the_zone_of_the_nodes_that_have_it() {
    const KEY: &str = "topology.k8s.aws/zone-id";
    let scene = Scene::healthy().labelled("a1", json!({KEY: "use1-az1"}));
    let topologies = json!([{"matchLabelExpressions": [{"key": KEY, "values": ["use1-az1", "use1-az6"]}]}]);
    let world =
        scene.with("StorageClass/pinned", json!({"provisioner": DRIVER, "allowedTopologies": topologies})).world();
    let zones = zones::survey(&world, &LabelSelector::default(), "").zones.into_iter();
    let of_class: Vec<_> =
        zones.filter(|zone| zone.storage_classes == ["pinned"]).map(|zone| (zone.name, zone.node_count)).collect();
    assert_eq!(of_class, [("a".into(), 2), ("use1-az6".into(), 0)]);
}

#[test]
fn preemption_takes_the_lowest_priority_that_no_budget_protects() {
    let priority = |scene: Scene, (pod, value): (&str, i32)| {
        let ready = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
        let status = if pod == "db" { json!({}) } else { ready };
        scene.with(
            &format!("Pod/{pod}"),
            json!({"metadata": {"labels": {"app": pod}}, "spec": {"priority": value}, "status": status}),
        )
    };
    let scene = [("db", 100), ("a1", 5), ("a2", 1)].into_iter().fold(crowded(), priority);
    let victim = |scene: Scene| explain(&scene.world()).preemption.map(|found| found.victims[0].name.clone());
    let budget = json!({"spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "a2"}}}});
    assert_eq!(victim(scene.clone()).as_deref(), Some("a2"));
    assert_eq!(victim(scene.clone().with("PodDisruptionBudget/a2", budget)).as_deref(), Some("a1"));
    assert_eq!(victim(scene.clone().with("Pod/db", json!({"spec": {"preemptionPolicy": "Never"}}))), None);
    assert_eq!(victim(priority(scene, ("db", 1))), None);
}

#[test]
fn a_missing_claim_is_judged_by_its_stateful_sets_template() {
    let in_zone = |zone: &str| {
        let allowed = json!([{"matchLabelExpressions": [{"key": DRIVER_KEY, "values": ["a"]}]}]);
        let class =
            json!({"provisioner": DRIVER, "volumeBindingMode": "WaitForFirstConsumer", "allowedTopologies": allowed});
        let template = json!({"metadata": {"name": "data"}, "spec": {"storageClassName": "in-a"}});
        let selector = json!({"nodeSelector": {ZONE_LABEL: zone}});
        let set = json!({"spec": {"volumeClaimTemplates": [template], "template": {"spec": selector}}});
        (Scene::healthy().with("StorageClass/in-a", class).with("StatefulSet/store", set), selector)
    };
    let outlook = |zone| {
        let (scene, selector) = in_zone(zone);
        let owner =
            json!({"metadata": {"ownerReferences": [{"kind": "StatefulSet", "name": "store", "controller": true}]}});
        explain(&scene.with_pod("db", &["data-db"], selector).with("Pod/db", owner).world()).with_new_claims
    };
    assert!(outlook("a").ends_with("Then the pod fits 2 nodes."), "{}", outlook("a"));
    assert!(outlook("b").ends_with("no volume for claim data-db exists or can be made there."), "{}", outlook("b"));
    in_zone("a").0.assert_quiet();
    assert_eq!(in_zone("b").0.fired(), ["warning pod-volumes-conflict"]);
}
