//! The fixes of the engine's rules, which change API objects.

use std::{fs, path::Path};

use nodewise_model::{
    BETA_ZONE_LABEL, CAPACITY_TYPE_LABEL, INSTANCE_TYPE_LABEL, Kind, ZONE_LABEL,
    annotations::{SAFE_TO_EVICT, SAFE_VOLUMES},
};
use serde_json::{Value, json};

use super::{
    Proof,
    harness::{Fault, WORKER, prove},
    manifests::{
        annotated, autoscaler, bound_volume, claim, closed_budget, container, merged, pod, unserved_webhook, workload,
    },
};

const ABOUT_PODS: &[&str] = &[
    "emptydir-fills-memory",
    "eviction-annotation-ineffective",
    "local-storage-blocks-scale-down",
    "pdb-blocks-eviction",
    "pod-blocks-scale-down",
];
const ABOUT_FLAGS: &[&str] =
    &["daemonset-overhead-blocks-scale-down", "node-groups-not-similar", "scale-down-suppressed"];
const ABOUT_VOLUMES: &[&str] = &["last-node-in-zone", "local-volume-at-risk", "volume-node-gone"];
const ABOUT_LABELS: &[&str] = &["node-zone-label-inconsistent", "volume-topology-label-missing"];
const ABOUT_KARPENTER: &[&str] = &["node-unconsolidatable"];
const ABOUT_CLASSES: &[&str] = &["storage-class-zone-has-no-nodes"];
const ABOUT_DRAINS: &[&str] = &["pod-tolerates-cordon", "webhook-blocks-eviction"];

pub const PROOFS: &[Proof] = &[
    (ABOUT_DRAINS, a_toleration_is_narrowed_and_a_webhook_fails_open),
    (ABOUT_PODS, patches_of_workloads_and_budgets_free_the_node),
    (ABOUT_FLAGS, flags_add_up_in_a_container_with_no_args),
    (ABOUT_VOLUMES, nodes_with_volumes_are_kept_and_a_claim_is_released),
    (ABOUT_LABELS, every_node_gets_its_missing_label),
    (ABOUT_KARPENTER, karpenter_is_told_to_ignore_preferences),
    (ABOUT_CLASSES, a_class_is_made_again_after_the_edit),
];

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn patches_of_workloads_and_budgets_free_the_node() {
    let protected = annotated(SAFE_TO_EVICT, "false");
    let scratch = json!({"spec": {"volumes": [{"name": "cache", "emptyDir": {}}, {"name": "logs", "emptyDir": {}}]}});
    let in_memory = json!({"spec": {
        "containers": [container(&json!({"resources": {"limits": {"memory": "64Mi"}}}))],
        "volumes": [{"name": "shm", "emptyDir": {"medium": "Memory"}}],
    }});
    let misspelled = merged(scratch.clone(), &annotated(&SAFE_VOLUMES.replace("volumes", "volume"), "cache"));
    let on_delete = json!({"spec": {"updateStrategy": {"type": "OnDelete"}, "serviceName": "on-delete"}});
    let objects = vec![
        autoscaler(&[]),
        // Two findings are about one annotation.
        pod("bare", &protected),
        // Its budget has no scale to count from.
        closed_budget("bare"),
        // Three findings patch one template, and two of them write the list of volumes.
        workload("Deployment", "web", &merged(misspelled, &protected)),
        closed_budget("web"),
        // A new template replaces the pods of neither.
        merged(workload("ReplicaSet", "plain", &scratch), &json!({"spec": {"replicas": 2}})),
        merged(workload("StatefulSet", "on-delete", &protected), &on_delete),
        workload("Deployment", "in-memory", &in_memory),
    ];
    prove(&Fault { rules: ABOUT_PODS, findings: 10, objects, ready_pods: 6, frees: &[WORKER], ..Fault::default() });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn flags_add_up_in_a_container_with_no_args() {
    let in_group = |group, zone| json!({"nodewise/node-group": group, ZONE_LABEL: zone, "launch-template": group});
    let large = container(&json!({"resources": {"requests": {"cpu": "600"}}}));
    let daemon = json!({"spec": {"containers": [large], "nodeSelector": {"of-one-test": "true"}}});
    // With no kubelet to confirm that a pod has stopped, only one without a grace period can be deleted.
    let daemon = merged(daemon, &json!({"spec": {"terminationGracePeriodSeconds": 0}}));
    prove(&Fault {
        rules: ABOUT_FLAGS,
        findings: 3,
        nodes: vec![("web-1", in_group("web-a", "zone-a")), ("web-2", in_group("web-b", "zone-b"))],
        objects: vec![
            autoscaler(&["--balance-similar-node-groups", "--scale-down-unneeded-time=24h"]),
            workload("DaemonSet", "large", &daemon),
        ],
        frees: &["web-1", "web-2"],
        ..Fault::default()
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn nodes_with_volumes_are_kept_and_a_claim_is_released() {
    let zonal = bound_volume("zonal", &shared_folder(), (ZONE_LABEL, "zone-b"));
    let local = bound_volume("local", &json!({"local": {"path": "/data"}}), ("kubernetes.io/hostname", "with-disk"));
    let reserved = merged(claim("reserved"), &annotated("volume.kubernetes.io/selected-node", "gone"));
    prove(&Fault {
        rules: ABOUT_VOLUMES,
        findings: 3,
        nodes: vec![("last", json!({ZONE_LABEL: "zone-b"})), ("with-disk", json!({ZONE_LABEL: "zone-a"}))],
        objects: [autoscaler(&[]), reserved].into_iter().chain(zonal).chain(local).collect(),
        keeps: &["last", "with-disk"],
        ..Fault::default()
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn every_node_gets_its_missing_label() {
    let (old, new) = (json!({BETA_ZONE_LABEL: "zone-b"}), json!({ZONE_LABEL: "zone-c"}));
    prove(&Fault {
        rules: ABOUT_LABELS,
        findings: 2,
        nodes: vec![("old-1", old.clone()), ("old-2", old), ("new-1", new.clone()), ("new-2", new)],
        objects: bound_volume("old", &shared_folder(), (BETA_ZONE_LABEL, "zone-c")).into(),
        ..Fault::default()
    });
}

/// Karpenter itself does not run. The node is a spot node, so that its verdict needs no prices.
#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn karpenter_is_told_to_ignore_preferences() {
    let labels = json!({
        "karpenter.sh/nodepool": "default", "karpenter.sh/initialized": "true", CAPACITY_TYPE_LABEL: "spot",
        INSTANCE_TYPE_LABEL: "only", ZONE_LABEL: "zone-a", "nodewise/node-group": null,
    });
    let term = json!({"matchExpressions": [{"key": CAPACITY_TYPE_LABEL, "operator": "In", "values": ["spot"]}]});
    let affinity = json!({"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "preference": term}]});
    let spec = json!({"nodeName": "spot", "affinity": {"nodeAffinity": affinity}, "terminationGracePeriodSeconds": 0});
    let controller = json!({"name": "controller", "image": "lab.test/karpenter/controller:1.13.0"});
    let gated = json!({"spec": {"containers": [controller], "schedulingGates": [{"name": "lab.test/never"}]}});
    let own = |kind, name| json!({"apiVersion": "karpenter.sh/v1", "kind": kind, "metadata": {"name": name}});
    let objects = vec![
        workload("Deployment", "karpenter", &gated),
        merged(own("NodePool", "default"), &json!({"spec": {"disruption": {"budgets": []}}})),
        merged(own("NodeClaim", "spot"), &json!({"status": {"nodeName": "spot"}})),
        pod("prefers-spot", &json!({"spec": spec})),
    ];
    prove(&Fault {
        rules: ABOUT_KARPENTER,
        findings: 1,
        custom_kinds: &[Kind::NodePool, Kind::NodeClaim],
        nodes: vec![("spot", labels)],
        objects,
        frees: &["spot"],
        ..Fault::default()
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn a_class_is_made_again_after_the_edit() {
    let class = json!({
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {"name": "fast"},
        "provisioner": "disks.lab.test",
        "allowedTopologies": [{"matchLabelExpressions": [{"key": ZONE_LABEL, "values": ["zone-a", "zone-z"]}]}],
    });
    let edit: fn(&str, &Path) = |saved, folder| {
        let edited = saved.replace("    - zone-z\n", "").replace("Mode: Immediate", "Mode: WaitForFirstConsumer");
        fs::write(folder.join("class-fast.yaml"), edited).unwrap();
    };
    prove(&Fault { rules: ABOUT_CLASSES, findings: 1, objects: vec![class], edit: Some(edit), ..Fault::default() });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn a_toleration_is_narrowed_and_a_webhook_fails_open() {
    let tolerant = json!({"spec": {"tolerations": [{"operator": "Exists", "effect": "NoSchedule"}]}});
    let objects = vec![workload("Deployment", "operator", &tolerant), unserved_webhook("gate", &json!({}))];
    prove(&Fault { rules: ABOUT_DRAINS, findings: 2, objects, ready_pods: 1, ..Fault::default() });
}

/// A source of a volume that needs no driver.
fn shared_folder() -> Value {
    json!({"nfs": {"server": "files.lab.test", "path": "/"}})
}
