//! Which webhooks and policies see an eviction, by the real API server.

use nodewise_model::Kind;
use nodewise_tests::{Lab, PATIENCE, eventually, rules_found};
use serde_json::{Value, json};

use crate::{
    api::{self, Api},
    fixes::manifests::{merged, pod, unserved_webhook},
};

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn a_webhook_or_policy_is_found_exactly_when_the_api_server_refuses() {
    let lab = Lab::up();
    let api = Api::of(&lab);
    lab.add_api_node("node", &json!({}));
    let rules =
        |patch: Value| json!([merged(unserved_webhook("", &json!({}))["webhooks"][0]["rules"][0].clone(), &patch)]);
    let without_label = json!({"matchExpressions": [{"key": "app", "operator": "DoesNotExist"}]});
    let matchers = [
        (json!({}), json!({}), true),
        (json!({"resources": ["pods/*"]}), json!({}), true),
        (json!({"resources": ["*/eviction"], "operations": ["*"], "apiGroups": ["*"]}), json!({}), true),
        (json!({}), json!({"objectSelector": without_label}), true),
        (json!({"resources": ["*"], "operations": ["CREATE", "DELETE"]}), json!({}), false),
        (json!({"apiGroups": ["policy"]}), json!({}), false),
        (json!({"scope": "Cluster"}), json!({}), false),
        (json!({}), json!({"objectSelector": {"matchLabels": {"app": "web"}}}), false),
    ];
    // Each matcher has a namespace of its own, as a webhook and as a policy.
    let mut expected = Vec::new();
    for (index, (rule, selectors, refuses)) in matchers.into_iter().rev().enumerate() {
        for name in [format!("webhook-{index}"), format!("policy-{index}")] {
            api.create(&json!({"kind": "Namespace", "metadata": {"name": name}}));
            let web = pod("web", &json!({"metadata": {"namespace": name}, "spec": {"nodeName": "node"}}));
            eventually(PATIENCE, "a service account", || api.try_call("POST", &api::path(Kind::Pod, &name), &web));
            let own = json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}}});
            let matcher = merged(own, &selectors);
            if name.starts_with("webhook") {
                api.create(&unserved_webhook(&name, &merged(matcher, &json!({"rules": rules(rule.clone())}))));
            } else {
                add_policy(&api, &name, &merged(matcher, &json!({"resourceRules": rules(rule.clone())})));
            }
            expected.push((name, refuses));
        }
    }
    // The last ones refuse, and the API server takes new checks in order.
    eventually(PATIENCE, "every check to be in force", || {
        expected.iter().all(|(name, refuses)| !refuses || is_refused(&api, name))
    });

    for (name, refuses) in expected {
        let answer = lab.nodewise(&["findings", "-n", &name, "-o", "json"]).json();
        let found = rules_found(&answer).contains(&"webhook-blocks-eviction");
        assert_eq!((is_refused(&api, &name), found), (refuses, refuses), "in {name}");
    }
}

fn add_policy(api: &Api, name: &str, matcher: &Value) {
    let spec = json!({"matchConstraints": matcher, "validations": [{"expression": "false"}]});
    api.create(&json!({"kind": "ValidatingAdmissionPolicy", "metadata": {"name": name}, "spec": spec}));
    let spec = json!({"policyName": name, "validationActions": ["Deny"]});
    api.create(&json!({"kind": "ValidatingAdmissionPolicyBinding", "metadata": {"name": name}, "spec": spec}));
}

fn is_refused(api: &Api, namespace: &str) -> bool {
    let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "web"}});
    api.try_call("POST", &format!("{}/web/eviction?dryRun=All", api::path(Kind::Pod, namespace)), &eviction).is_err()
}
