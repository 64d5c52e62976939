//! What a security review relies on in `manifests/nodewise.yaml`, and what must follow the code.

use std::{collections::BTreeSet, fs};

use nodewise_model::{Kind, node_layout::LABELS_WITHOUT_AGENT};
use nodewise_tests::{items, repository};
use serde_json::{Value, json};

fn objects() -> Vec<Value> {
    let text = fs::read_to_string(repository().join("manifests/nodewise.yaml")).expect("the manifest");
    serde_saphyr::from_multiple(&text).expect("YAML")
}

fn of_kind(kinds: &[&str]) -> Vec<Value> {
    objects().into_iter().filter(|object| kinds.iter().any(|kind| object["kind"] == *kind)).collect()
}

fn words(list: &Value) -> impl Iterator<Item = &str> {
    items(list).iter().filter_map(Value::as_str)
}

/// Each grant of the roles of this kind, as "VERB GROUP/RESOURCE" and the names that it is limited to.
fn grants(role_kind: &str) -> BTreeSet<String> {
    let mut grants = BTreeSet::new();
    for rule in of_kind(&[role_kind]).iter().flat_map(|role| items(&role["rules"])) {
        let names: String = words(&rule["resourceNames"]).map(|name| format!(" {name}")).collect();
        for group in words(&rule["apiGroups"]) {
            for resource in words(&rule["resources"]) {
                let of_any_provider = Kind::MachineTemplate.plural();
                let resource = if resource.ends_with(of_any_provider) { of_any_provider } else { resource };
                grants.extend(words(&rule["verbs"]).map(|verb| format!("{verb} {group}/{resource}{names}")));
            }
        }
    }
    grants
}

#[test]
fn the_aggregator_may_read_the_kinds_of_the_model_and_no_others() {
    let mut needed = BTreeSet::from(["create authentication.k8s.io/tokenreviews".to_owned()]);
    for &kind in Kind::ALL {
        let name = if kind == Kind::ConfigMap { " cluster-autoscaler-status" } else { "" };
        // Both groups of Event serve the same objects, so one is watched.
        for group in kind.groups().filter(|group| *group != "events.k8s.io") {
            needed.extend(["get", "list", "watch"].map(|verb| format!("{verb} {group}/{}{name}", kind.plural())));
        }
    }
    assert_eq!(grants("ClusterRole"), needed);
}

#[test]
fn the_only_secrets_in_reach_are_the_aggregators_own_and_applying_again_leaves_their_data() {
    let (mut verbs, mut names) = (BTreeSet::new(), BTreeSet::new());
    for grant in grants("Role") {
        let Some((verb, limited_to)) = grant.split_once(" /secrets") else { continue };
        assert!(!limited_to.is_empty(), "{grant} is for every Secret");
        verbs.insert(verb.to_owned());
        names.extend(limited_to.split_whitespace().map(String::from));
    }
    assert_eq!(Vec::from_iter(verbs), ["get", "update"]);
    let secrets = of_kind(&["Secret"]);
    assert_eq!(names, secrets.iter().map(|secret| secret["metadata"]["name"].as_str().unwrap().into()).collect());
    assert!(secrets.iter().all(|secret| secret.get("data").is_none() && secret.get("stringData").is_none()));
}

#[test]
fn the_agent_has_the_quota_without_which_gke_refuses_its_priority_class() {
    let [quota] = &of_kind(&["ResourceQuota"])[..] else { panic!("one quota") };
    let class = &of_kind(&["DaemonSet"])[0]["spec"]["template"]["spec"]["priorityClassName"];
    assert!(items(&quota["spec"]["scopeSelector"]["matchExpressions"][0]["values"]).contains(class));
}

#[test]
fn the_agent_stays_off_exactly_the_nodes_from_which_no_report_is_expected() {
    let affinity = &of_kind(&["DaemonSet"])[0]["spec"]["template"]["spec"]["affinity"]["nodeAffinity"];
    let excluded = LABELS_WITHOUT_AGENT.map(|(key, value)| json!({"key": key, "operator": "NotIn", "values": [value]}));
    let terms = &affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"];
    assert_eq!(*terms, json!([{"matchExpressions": excluded}]));
}

#[test]
fn the_agent_is_bound_to_no_role() {
    let bindings = of_kind(&["RoleBinding", "ClusterRoleBinding"]);
    let subjects: Vec<_> = bindings.iter().flat_map(|binding| items(&binding["subjects"])).collect();
    assert_eq!(subjects.iter().map(|subject| &subject["name"]).collect::<Vec<_>>(), ["nodewise-aggregator"; 2]);
}

#[test]
fn both_containers_are_confined_and_run_this_version() {
    let workloads = of_kind(&["DaemonSet", "Deployment"]);
    assert_eq!(workloads.len(), 2);
    for workload in workloads {
        let container = &workload["spec"]["template"]["spec"]["containers"][0];
        let security = &container["securityContext"];
        assert_ne!(security["privileged"], true);
        assert_eq!(security["allowPrivilegeEscalation"], false);
        assert_eq!(security["readOnlyRootFilesystem"], true);
        assert_eq!(security["capabilities"]["drop"], json!(["ALL"]));
        assert_eq!(container["image"], concat!("localhost/nodewise:", env!("CARGO_PKG_VERSION")));
    }
}
