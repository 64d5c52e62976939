use nodewise_model::{Coverage, Kind, SignedDuration};
use nodewise_proto::v1::Finding;
use nodewise_testing::NOW;
use serde_json::{Value, json};

use crate::{registry, testing};

fn ago(minutes: i64) -> String {
    (NOW - SignedDuration::from_mins(minutes)).to_string()
}

fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

fn node(name: &str, patch: Value) -> Value {
    let status = json!({"conditions": [{"type": "Ready", "status": "True"}]});
    merged(json!({"kind": "Node", "metadata": {"name": name}, "status": status}), patch)
}

fn deleted(minutes: i64) -> Value {
    json!({"metadata": {"deletionTimestamp": ago(minutes), "finalizers": ["example.com/drain"]}})
}

fn cordoned(minutes: i64) -> Value {
    let taint = json!({"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule", "timeAdded": ago(minutes)});
    json!({"spec": {"unschedulable": true, "taints": [taint]}})
}

/// A ready pod of the StatefulSet `web`, on the node `a`.
fn pod(name: &str, patch: Value) -> Value {
    let owner = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "web", "controller": true});
    let pod = json!({
        "kind": "Pod",
        "metadata": {"name": name, "labels": {"app": "web"}, "ownerReferences": [owner], "creationTimestamp": ago(600)},
        "spec": {"nodeName": "a"},
        "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    });
    merged(pod, patch)
}

fn budget(least: i32, expected: i32) -> Value {
    let closed = json!({"type": "DisruptionAllowed", "status": "False", "lastTransitionTime": ago(20)});
    json!({
        "kind": "PodDisruptionBudget",
        "metadata": {"name": "guard"},
        "spec": {"minAvailable": least, "selector": {"matchLabels": {"app": "web"}}},
        "status": {"currentHealthy": 1, "desiredHealthy": least, "expectedPods": expected, "conditions": [closed]},
    })
}

fn webhook(patch: Value) -> Value {
    let rule =
        json!({"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods/eviction"]});
    let client = json!({"service": {"namespace": "gate", "name": "gate"}});
    let webhook = merged(json!({"name": "gate.example", "clientConfig": client, "rules": [rule]}), patch);
    json!({"kind": "ValidatingWebhookConfiguration", "metadata": {"name": "gate"}, "webhooks": [webhook]})
}

fn findings(rule: &str, objects: &[Value]) -> Vec<Finding> {
    testing::findings(registry::rule(rule).unwrap(), &testing::world_of(objects))
}

#[track_caller]
fn assert_found(rule: &str, objects: &[Value], severity: &str, evidence: &str) {
    let all = findings(rule, objects);
    let [found] = &all[..] else { panic!("{all:#?}") };
    assert!(found.severity == severity && found.evidence.join("\n").contains(evidence), "{found:#?}");
}

const STUCK: &str = "node-deletion-stuck";

#[test]
fn a_deletion_is_stuck_after_half_an_hour_and_a_cordon_never_is() {
    assert_eq!(findings(STUCK, &[node("a", deleted(29)), node("b", cordoned(600))]), []);
    assert_found(STUCK, &[node("a", deleted(31)), node("b", deleted(90))], "warning", "finalizers example.com/drain");

    let since = (NOW.as_second() - 3600).to_string();
    let taint = json!({"key": "ToBeDeletedByClusterAutoscaler", "value": since, "effect": "NoSchedule"});
    assert_found(STUCK, &[node("a", json!({"spec": {"taints": [taint]}}))], "warning", "by Cluster Autoscaler");

    let machine = json!({"kind": "Machine", "metadata": {"name": "m"}, "status": {"nodeRef": {"name": "gone"}}});
    assert_found(STUCK, &[merged(machine, deleted(60))], "warning", "was deleted");
}

#[test]
fn a_stuck_deletion_names_what_it_waits_for() {
    let attachment = json!({"kind": "VolumeAttachment", "metadata": {"name": "csi-1"}, "spec": {"nodeName": "a"}});
    for (objects, evidence) in [
        (vec![pod("web-0", json!({})), budget(1, 1)], "web-0 is refused by the budget guard"),
        (vec![pod("web-0", json!({})), webhook(json!({}))], "web-0 is refused by the webhook gate.example"),
        (vec![pod("web-0", deleted(10))], "web-0 is terminating, with the finalizers"),
        (vec![pod("web-0", json!({}))], "web-0 has not been evicted"),
        (vec![attachment], "VolumeAttachment csi-1"),
    ] {
        assert_found(STUCK, &[objects, vec![node("a", deleted(60))]].concat(), "warning", evidence);
    }
    assert_eq!(findings(STUCK, &[node("a", deleted(60)), pod("web-0", deleted(-60))]), [], "a long grace period");
}

#[test]
fn a_deletion_that_karpenter_will_force_is_info_until_then() {
    let with_period = |period: &str| {
        let claim = json!({
            "kind": "NodeClaim", "metadata": {"name": "c"}, "spec": {"terminationGracePeriod": period},
            "status": {"nodeName": "a"},
        });
        [node("a", json!({})), merged(claim, deleted(60)), pod("web-0", json!({})), budget(1, 1)]
    };
    assert_found(STUCK, &with_period("2h"), "info", "by force");
    assert_found(STUCK, &with_period("45m"), "warning", "guard");
}

#[test]
fn tolerating_the_cordon_is_a_warning_once_a_pod_has_come_back() {
    const RULE: &str = "pod-tolerates-cordon";
    let tolerant = json!({"spec": {"tolerations": [{"operator": "Exists"}]}});
    let with = |cordon, patch| [node("a", cordon), node("b", json!({})), merged(pod("web-0", tolerant.clone()), patch)];
    assert_found(RULE, &with(json!({}), json!({})), "info", "no pod has come back");
    assert_found(RULE, &with(cordoned(5), json!({})), "info", "no pod has come back");
    assert_found(RULE, &with(cordoned(700), json!({})), "warning", "web-0 was placed on a after the node was cordoned");

    let owned_by = |kind| json!({"metadata": {"ownerReferences": [{"kind": kind, "name": "x", "controller": true}]}});
    for patch in [
        owned_by("DaemonSet"),
        owned_by("Job"),
        json!({"spec": {"nodeSelector": {"kubernetes.io/hostname": "a"}}}),
        json!({"spec": {"tolerations": [{"operator": "Exists", "effect": "NoExecute"}]}}),
    ] {
        assert_eq!(findings(RULE, &with(cordoned(700), patch.clone())), [], "{patch}");
    }
}

#[test]
fn the_narrowed_tolerations_keep_the_others_and_the_taints_in_use() {
    let timed = json!({"key": "spot", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 5});
    let template = json!({"spec": {"tolerations": [{"operator": "Exists"}, timed]}});
    let mut set = json!({"kind": "StatefulSet", "metadata": {"name": "web"}, "spec": {"template": template}});
    let dedicated = json!({"spec": {"taints": [{"key": "dedicated", "effect": "NoSchedule"}]}});
    let mut objects = [node("a", dedicated), node("b", json!({})), pod("web-0", template), set.clone()];

    let body = &findings("pod-tolerates-cordon", &objects)[0].patches[0].body;
    json_patch::patch(&mut set, &serde_json::from_str::<json_patch::Patch>(body).unwrap()).unwrap();
    let tolerations = set["spec"]["template"]["spec"]["tolerations"].as_array().unwrap();
    assert!(tolerations.contains(&timed) && tolerations.iter().any(|one| one["key"] == "dedicated"), "{tolerations:?}");
    objects[3] = set;
    assert_eq!(findings("pod-tolerates-cordon", &objects), []);
}

#[test]
fn a_webhook_is_found_when_it_is_down_or_has_refused() {
    const RULE: &str = "webhook-blocks-eviction";
    let base = [node("a", cordoned(5)), pod("web-0", json!({}))];
    let with = |more: &[Value]| [&base, more].concat();
    assert_found(RULE, &with(&[webhook(json!({}))]), "warning", "Service gate/gate does not exist");

    let metadata = json!({"namespace": "gate", "name": "gate"});
    let service = json!({"kind": "Service", "metadata": metadata, "spec": {"selector": {"app": "web"}}});
    let served_by =
        |patch| with(&[webhook(json!({})), service.clone(), merged(pod("", json!({"metadata": metadata})), patch)]);
    let unready_for = |minutes| json!({"metadata": {"creationTimestamp": ago(minutes)}, "status": {"conditions": []}});
    assert_eq!(findings(RULE, &served_by(json!({}))), []);
    assert_eq!(findings(RULE, &served_by(unready_for(1))), []);
    assert_found(RULE, &served_by(unready_for(3)), "warning", "has no ready pod");

    let open = webhook(json!({"failurePolicy": "Ignore"}));
    let event = json!({
        "kind": "Event", "metadata": {"name": "e"}, "involvedObject": {"kind": "Node", "name": "a"},
        "message": "Drain failed: admission webhook \"gate.example\" denied the request", "lastTimestamp": ago(1),
    });
    assert_eq!(findings(RULE, &with(std::slice::from_ref(&open))), []);
    assert_found(RULE, &with(&[open.clone(), event.clone()]), "warning", "denied the request");
    assert_eq!(findings(RULE, &[node("a", cordoned(5)), open, event]), [], "the node has been drained since");
}

#[test]
fn webhooks_that_were_not_collected_are_not_clear() {
    let mut world = testing::world_of(&[pod("web-0", json!({}))]);
    world.cluster.set_coverage(Kind::ValidatingAdmissionPolicy, Coverage::Absent);
    let rule = &super::webhook_blocks::RULE;
    let crate::Check::Cluster(check) = rule.check else { panic!("a cluster rule") };
    let outcome = nodewise_findings::Outcome::of(rule, None, |outcome| check(&world, outcome));
    assert_eq!(outcome.gaps, [nodewise_findings::Unchecked::expected(nodewise_findings::Gap::AdmissionAbsent)]);
}

#[test]
fn a_budget_that_holds_a_drain_is_a_warning_without_an_autoscaler() {
    const RULE: &str = "pdb-blocks-eviction";
    let with =
        |cordon, more: &[Value]| [&[node("a", cordon), node("b", json!({})), pod("web-0", json!({}))], more].concat();
    assert_found(RULE, &with(json!({}), &[budget(1, 1)]), "info", "only info");
    assert_found(RULE, &with(cordoned(1), &[budget(1, 1)]), "warning", "a was cordoned");

    let unplaced = [budget(1, 2), pod("web-1", json!({"spec": {"nodeName": ""}, "status": null}))];
    assert_eq!(findings(RULE, &with(json!({}), &unplaced)), []);
    assert_eq!(findings(RULE, &with(cordoned(1), &unplaced)), []);
    assert_found(RULE, &with(cordoned(15), &unplaced), "warning", "pod web-1 has no node");
}
