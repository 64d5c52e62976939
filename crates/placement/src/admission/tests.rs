use nodewise_model::Coverage;
use nodewise_testing::cluster_of;
use serde_json::{Value, json};

use super::*;

fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

fn rules(patch: Value) -> Value {
    let rule =
        json!({"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods/eviction"]});
    json!([merged(rule, patch)])
}

/// A webhook that fails closed, on the Service `gate/gate`.
fn webhook(patch: Value) -> Value {
    let client = json!({"service": {"namespace": "gate", "name": "gate"}});
    let webhook = json!({"name": "gate.example", "clientConfig": client, "rules": rules(json!({}))});
    json!({"kind": "ValidatingWebhookConfiguration", "metadata": {"name": "gate"}, "webhooks": [merged(webhook, patch)]})
}

fn service_and_pod(ready: &str) -> [Value; 2] {
    let metadata = json!({"namespace": "gate", "name": "gate", "labels": {"app": "gate"}});
    let status = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": ready}]});
    [
        json!({"kind": "Service", "metadata": metadata, "spec": {"selector": {"app": "gate"}}}),
        json!({"kind": "Pod", "metadata": metadata, "status": status}),
    ]
}

fn with_pod(objects: &[Value]) -> Cluster {
    let created = "2026-01-01T00:00:00Z";
    let metadata = json!({"namespace": "shop", "name": "db-0", "labels": {"app": "db"}, "creationTimestamp": created});
    let own = [
        json!({"kind": "Namespace", "metadata": {"name": "shop", "labels": {"tier": "gold"}}}),
        json!({"kind": "Pod", "metadata": metadata, "spec": {"nodeName": "a"}}),
    ];
    cluster_of(&[&own, objects].concat())
}

fn answer(cluster: &Cluster) -> Option<Answer<'_>> {
    Admission::new(cluster).on_eviction(cluster.pods.get("shop", "db-0").unwrap()).first().map(|(_, answer)| *answer)
}

#[test]
fn a_webhook_sees_an_eviction_as_the_api_server_decides() {
    let absent = json!({"matchExpressions": [{"key": "app", "operator": "DoesNotExist"}]});
    for (patch, expected) in [
        (json!({}), Some(Answer::Unserved)),
        (json!({"rules": rules(json!({"resources": ["*/*"], "operations": ["*"]}))}), Some(Answer::Unserved)),
        (json!({"rules": rules(json!({"resources": ["pods/*"], "apiGroups": ["*"]}))}), Some(Answer::Unserved)),
        (json!({"rules": rules(json!({"resources": ["*", "pods"]}))}), None),
        (json!({"rules": rules(json!({"operations": ["DELETE"]}))}), None),
        (json!({"rules": rules(json!({"apiGroups": ["policy"]}))}), None),
        (json!({"rules": rules(json!({"scope": "Cluster"}))}), None),
        (json!({"namespaceSelector": {"matchLabels": {"tier": "gold"}}}), Some(Answer::Unserved)),
        (json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "other"}}}), None),
        (json!({"objectSelector": {"matchLabels": {"app": "db"}}}), None),
        (json!({"objectSelector": absent}), Some(Answer::Unserved)),
        (json!({"matchConditions": [{"expression": "true"}]}), Some(Answer::MayRefuse)),
        (json!({"failurePolicy": "Ignore"}), Some(Answer::MayRefuse)),
        (
            json!({"failurePolicy": "Ignore", "rules": rules(json!({"resources": ["*", "pods/eviction"]}))}),
            Some(Answer::NoSignOfRefusal),
        ),
    ] {
        assert_eq!(answer(&with_pod(&[webhook(patch.clone())])), expected, "{patch}");
    }
}

#[test]
fn a_webhook_is_unserved_only_where_services_and_pods_show_it() {
    let with = |ready| with_pod(&[&service_and_pod(ready)[..], &[webhook(json!({}))]].concat());
    assert_eq!(answer(&with("False")), Some(Answer::Unserved));
    assert_eq!(answer(&with("True")), Some(Answer::MayRefuse));
    assert_eq!(answer(&with_pod(&[webhook(json!({"clientConfig": {"service": null}}))])), Some(Answer::MayRefuse));

    let mut without_services = with_pod(&[webhook(json!({}))]);
    without_services.set_coverage(Kind::Service, Coverage::Absent);
    assert_eq!(answer(&without_services), Some(Answer::MayRefuse));
}

#[test]
fn a_policy_needs_a_binding_that_denies() {
    let policy = |expression: &str| {
        let spec = json!({"matchConstraints": {"resourceRules": rules(json!({}))}, "validations": [{"expression": expression}]});
        json!({"kind": "ValidatingAdmissionPolicy", "metadata": {"name": "freeze"}, "spec": spec})
    };
    let excluded = json!({"matchResources": {"excludeResourceRules": rules(json!({"resourceNames": ["db-0"]}))}});
    for (expression, patch, expected) in [
        ("false", json!({}), Some(Answer::AlwaysRefuses)),
        ("request.name != 'db-0'", json!({}), Some(Answer::MayRefuse)),
        ("false", json!({"validationActions": ["Warn"]}), None),
        ("false", json!({"policyName": "other"}), None),
        ("false", excluded, None),
    ] {
        let spec = merged(json!({"policyName": "freeze", "validationActions": ["Deny"]}), patch);
        let binding = json!({"kind": "ValidatingAdmissionPolicyBinding", "metadata": {"name": "all"}, "spec": spec});
        assert_eq!(answer(&with_pod(&[policy(expression), binding])), expected, "{expression} {spec}");
    }
}

#[test]
fn an_event_is_evidence_for_the_pod_that_it_names_while_the_webhook_may_exist() {
    let event = |pod: &str, time: &str| {
        json!({
            "kind": "Event", "metadata": {"name": "e"}, "involvedObject": {"kind": "Node", "name": "a"},
            "message": format!("Eviction of {pod} failed: admission webhook \"gate.example\" denied the request"),
            "lastTimestamp": time,
        })
    };
    let (later, earlier) = ("2026-02-01T00:00:00Z", "2025-02-01T00:00:00Z");
    for (pod, time, expected) in
        [("shop/db-0", later, true), ("db-0", later, true), ("other/db-0", later, false), ("shop/db-0", earlier, false)]
    {
        let cluster = with_pod(&[webhook(json!({"failurePolicy": "Ignore"})), event(pod, time)]);
        assert_eq!(answer(&cluster).unwrap().surely_refuses(), expected, "{pod} {time}");
    }

    let mut cluster = with_pod(&[event("shop/db-0", later)]);
    assert_eq!(answer(&cluster), None);
    cluster.set_coverage(Kind::ValidatingWebhookConfiguration, Coverage::Absent);
    assert!(matches!(answer(&cluster), Some(Answer::Refused(_))));
}
