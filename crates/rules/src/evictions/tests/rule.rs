use nodewise_proto::v1::Finding;

use super::*;
use crate::evictions::pod_evicted_for_storage::RULE;

const FULL_LAYER: &str = r#"Container main exceeded its local ephemeral storage limit "100Mi". "#;

fn findings(objects: &[Value]) -> Vec<Finding> {
    testing::findings(&RULE, &testing::world_of(objects))
}

fn containers(limits: &[(&str, &str)]) -> Value {
    let container =
        |(name, limit): &(&str, &str)| json!({"name": name, "resources": {"limits": {"ephemeral-storage": limit}}});
    json!({"containers": limits.iter().map(container).collect::<Value>()})
}

#[test]
fn many_evictions_are_one_finding_with_a_patch_for_the_workload() {
    let second = merged(failed("Evicted", FULL_CACHE), &json!({"metadata": {"name": "other", "uid": "other"}}));
    let [finding] = findings(&[deployment(&spec()), failed("Evicted", FULL_CACHE), second]).try_into().unwrap();
    assert_eq!(finding.message, "Pods were evicted because emptyDir cache passed its sizeLimit of 100Mi.");
    assert_eq!((&*finding.severity, finding.evidence_count), ("warning", 2));
    let command = &finding.patches[0].command;
    assert!(command.contains("deployment/web") && command.contains(r#""sizeLimit":"224Mi""#), "{command}");
    let from_event = findings(&[deployment(&spec()), event("kubelet", "Evicted", FULL_CACHE)]);
    assert_eq!((&from_event[0].id, &from_event[0].patches), (&finding.id, &finding.patches));
}

#[test]
fn it_clears_with_the_limit_with_the_workload_and_with_time() {
    let with_volume = |source: Value| deployment(&json!({"volumes": [merged(json!({"name": "cache"}), &source)]}));
    for fixed in [json!({"emptyDir": {"sizeLimit": "1Gi"}}), json!({"emptyDir": {}}), json!({"ephemeral": {}})] {
        assert_eq!(findings(&[with_volume(fixed), failed("Evicted", FULL_CACHE)]), []);
    }
    let mut history = testing::world_of(&[]);
    history.past.evictions = evictions(&[failed("Evicted", FULL_CACHE)]).into_iter().collect();
    assert_eq!(testing::findings(&RULE, &history), [], "the Deployment is gone");

    history.cluster = nodewise_testing::cluster_of(&[deployment(&spec())]);
    let severities = [23, 25, 170].map(|hours| {
        let mut later = history.fork();
        later.now += SignedDuration::from_hours(hours);
        testing::findings(&RULE, &later).pop().unwrap_or_default().severity
    });
    assert_eq!(severities, ["warning", "info", ""]);
}

#[test]
fn a_limit_that_admission_adds_is_not_taken_for_removed() {
    let template = deployment(&json!({"containers": [{"name": "main"}]}));
    let defaulted = merged(failed("Evicted", FULL_LAYER), &json!({"spec": containers(&[("main", "100Mi")])}));
    assert!(findings(&[template.clone(), defaulted.clone()])[0].patches[0].body.contains("224Mi"));
    assert_eq!(findings(&[deployment(&containers(&[("main", "224Mi")])), defaulted]), []);

    let [injected] = findings(&[template, failed("Evicted", FULL_CACHE)]).try_into().unwrap();
    assert!(injected.patches.is_empty() && injected.fix.contains("injector"), "{}", injected.fix);
}

#[test]
fn a_pods_limit_is_raised_in_its_largest_container() {
    let spec = containers(&[("proxy", "28Mi"), ("main", "100Mi")]);
    let message = "Pod ephemeral local storage usage exceeds the total limit of containers 128Mi. ";
    let found = findings(&[deployment(&spec), merged(failed("Evicted", message), &json!({"spec": spec}))]);
    let body: Value = serde_json::from_str(&found[0].patches[0].body).unwrap();
    assert_eq!(body["spec"]["template"]["spec"], containers(&[("main", "228Mi")]));
}

#[test]
fn pressure_is_not_the_workloads_fault_and_a_bare_pod_that_is_gone_is_only_info() {
    assert_eq!(
        findings(&[deployment(&spec()), failed("Evicted", "The node was low on resource: ephemeral-storage. ")]),
        []
    );
    let [bare] = findings(&[event("kubelet", "Evicted", FULL_CACHE)]).try_into().unwrap();
    assert_eq!((&*bare.severity, bare.patches.len()), ("info", 0));
}
