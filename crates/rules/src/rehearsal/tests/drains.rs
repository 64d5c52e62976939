use nodewise_model::{Coverage, Kind};

use super::*;

fn cores(count: u32) -> Value {
    json!({"spec": {"containers": [{"resources": {"requests": {"cpu": count.to_string()}}}]}})
}

#[test]
fn what_the_schedulers_choice_decides_only_may_happen() {
    // The large pod fits only b1, and only if the small one does not go there first.
    let nodes = vec![node("a1", 8), node("b1", 2), node("b2", 1)];
    let parts =
        [nodes, app("Deployment", "large", &["a1", "a1"], cores(2)), app("Deployment", "small", &["a1"], cores(1))];
    let answer = drain(&world(&[&parts[..], &[budget("large", json!({"maxUnavailable": 1}))]].concat()), &["a1"]);
    assert_eq!((answer.completes, names(&answer.unplaced)), (None, vec!["large".into()]));
    assert!(answer.stuck_pods.iter().all(|pod| !pod.certain) && !answer.stuck_pods.is_empty());
    assert_eq!(answer.caveats[0].cause, "left-to-chance");
}

#[test]
fn a_budget_that_lets_only_one_of_two_go_stalls_for_certain_on_either() {
    let parts = [
        vec![node("a1", 8)],
        app("Deployment", "web", &["a1", "a1"], json!({})),
        budget("web", json!({"minAvailable": 1})),
    ];
    let answer = drain(&world(&parts), &["a1"]);
    assert_eq!(
        (answer.completes, answer.stalls[0].certain, &*answer.stalls[0].reason),
        (Some(false), true, "BudgetSpent")
    );
    assert_eq!(answer.stuck_pods.iter().map(|pod| pod.certain).collect::<Vec<_>>(), [false, false]);
}

#[test]
fn missing_budgets_or_pods_leave_no_verdict_and_no_command() {
    for kind in [Kind::PodDisruptionBudget, Kind::Pod] {
        let mut world = world(&[vec![node("a1", 8), node("b1", 8)], app("Deployment", "web", &["a1"], json!({}))]);
        assert_eq!((drain(&world, &["a1"]).completes, drain(&world, &["a1"]).steps.len()), (Some(true), 1));
        world.cluster.set_coverage(kind, Coverage::Absent);
        let answer = drain(&world, &["a1"]);
        assert_eq!((answer.completes, answer.missing_evidence, answer.steps.len()), (None, true, 0));
        assert_eq!((names(&answer.outages), &answer.caveats[0].kinds), (vec!["web?".into()], &vec![kind.to_string()]));
    }
}

#[test]
fn a_budget_whose_change_the_controller_has_not_seen_may_stall_or_surely_does() {
    let with_spec = |spec| {
        let status = json!({"observedGeneration": 1, "disruptionsAllowed": 1, "currentHealthy": 2, "desiredHealthy": 1, "expectedPods": 2});
        let stale = merged(budget("web", spec).remove(0), json!({"metadata": {"generation": 2}, "status": status}));
        let parts = [vec![node("a1", 8), node("b1", 8), stale], app("Deployment", "web", &["a1", "b1"], json!({}))];
        let answer = drain(&world(&parts), &["a1"]);
        (answer.completes, answer.stalls[0].reason.clone())
    };
    assert_eq!(with_spec(json!({"minAvailable": 1})), (None, "BudgetStale".into()));
    assert_eq!(with_spec(json!({"minAvailable": 2})), (Some(false), "BudgetAllowsNone".into()));
}

#[test]
fn a_job_fails_when_evictions_use_up_its_back_off_limit() {
    let outcome = |spec: Value| {
        let mut job = app("Job", "batch", &["a1", "b1"], json!({}));
        job[0] = merged(job[0].clone(), json!({"spec": spec}));
        let answer = drain(&world(&[vec![node("a1", 8), node("b1", 8)], job]), &["a1"]);
        (answer.not_replaced.len(), answer.outages.len())
    };
    let ignoring = json!({"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]});
    assert_eq!(outcome(json!({"backoffLimit": 1})), (0, 0));
    assert_eq!(outcome(json!({"backoffLimit": 0})), (2, 1));
    assert_eq!(outcome(json!({"backoffLimit": 0, "podFailurePolicy": ignoring})), (0, 0));
    assert_eq!(outcome(json!({"backoffLimitPerIndex": 0})), (1, 0));
}

#[test]
fn an_ordered_stateful_set_makes_no_replacement_behind_an_unready_pod() {
    let not_replaced = |policy: &str| {
        let mut set = app("StatefulSet", "db", &["b1", "a1"], json!({}));
        set[0]["spec"]["podManagementPolicy"] = policy.into();
        set[1]["status"]["conditions"][0]["status"] = "False".into();
        let answer = drain(&world(&[vec![node("a1", 8), node("b1", 8)], set]), &["a1"]);
        (answer.not_replaced.iter().map(|pod| pod.name.clone()).collect::<Vec<_>>(), answer.outages[0].lasting)
    };
    assert_eq!(not_replaced("OrderedReady"), (vec!["db-1".into()], true));
    assert_eq!(not_replaced("Parallel"), (vec![], false));
}

#[test]
fn an_ephemeral_volume_is_made_again_wherever_its_class_allows() {
    let unplaced = |allowed: Value| {
        let mut objects = with_volumes("cache", &["a1"], ZONE_LABEL);
        let template = json!({"spec": {"storageClassName": "disk", "accessModes": ["ReadWriteOnce"]}});
        objects[1]["spec"]["volumes"] = json!([{"name": "data", "ephemeral": {"volumeClaimTemplate": template}}]);
        objects[3]["metadata"]["name"] = "cache-0-data".into();
        let class = json!({"kind": "StorageClass", "metadata": {"name": "disk"}, "provisioner": "disk", "allowedTopologies": allowed});
        names(&drain(&world(&[vec![node("a1", 8), node("b1", 8), class], objects]), &["a1"]).unplaced)
    };
    assert_eq!(unplaced(json!([])), [""; 0]);
    assert_eq!(unplaced(json!([{"matchLabelExpressions": [{"key": ZONE_LABEL, "values": ["a"]}]}])), ["cache"]);
}

#[test]
fn a_drain_stalls_once_it_has_evicted_the_pod_that_serves_a_webhook() {
    let rule = json!({"operations": ["*"], "apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*/*"]});
    let hook = json!({"name": "gate.example", "rules": [rule], "clientConfig": {"service": {"namespace": "default", "name": "gate"}}});
    let objects = vec![
        json!({"kind": "ValidatingWebhookConfiguration", "metadata": {"name": "gate"}, "webhooks": [hook]}),
        json!({"kind": "Service", "metadata": {"name": "gate"}, "spec": {"selector": {"app": "gate"}}}),
    ];
    let apps = [app("Deployment", "gate", &["a1"], json!({})), app("Deployment", "web", &["a2"], json!({}))].concat();
    let answer = drain(&world(&[vec![node("a1", 8), node("a2", 8)], objects, apps]), &["a1", "a2"]);
    assert_eq!((answer.completes, &*answer.stuck_pods[0].reason), (Some(false), "AdmissionRefuses"));
    assert_eq!((&answer.order, answer.alternatives[0].completes), (&vec!["a2".into(), "a1".into()], Some(true)));
    assert!(answer.alternatives[0].message.contains("But Deployment default/web may then go down."));
}

#[test]
fn a_drain_under_way_says_what_each_pod_waits_for_and_expects_starting_pods_to_be_ready() {
    let cordoned = merged(node("a1", 8), json!({"spec": {"unschedulable": true}}));
    let mut web = app("Deployment", "web", &["a1", "b1"], json!({}));
    let starting = json!({"metadata": {"creationTimestamp": ago(5)}, "status": {"conditions": []}});
    web[3] = merged(web[3].clone(), starting);
    let answer =
        drain(&world(&[vec![cordoned, node("b1", 8)], web, budget("web", json!({"minAvailable": 1}))]), &["a1"]);
    let wait = &answer.under_way[0].waits[0];
    assert_eq!((answer.completes, &*wait.reason), (Some(true), "Budget"));
    assert!(wait.message.ends_with("needs 1 healthy and has 1: web-1 is not ready"), "{}", wait.message);
}

#[test]
fn an_outage_comes_with_the_command_that_avoids_it() {
    let fix = |nodes: &[&str], spare_cores| {
        let answer = drain(
            &world(&[vec![node("a1", 8), node("b1", spare_cores)], app("Deployment", "web", nodes, json!({}))]),
            &["a1"],
        );
        commands(&answer.outages[0].fix_steps).join("; ")
    };
    assert_eq!(
        fix(&["a1", "a1"], 8),
        "kubectl -n default create poddisruptionbudget web --selector=app=web --max-unavailable=1"
    );
    assert!(fix(&["a1"], 8).starts_with("kubectl cordon a1; kubectl -n default rollout restart deployment/web; "));
    assert_eq!(fix(&["a1"], 0), "");
}

#[test]
fn a_drain_that_leaves_a_host_path_behind_gets_no_command() {
    let volumes = json!([{"name": "db", "hostPath": {"path": "/srv/db"}}, {"name": "tmp", "emptyDir": {}}]);
    let parts =
        [vec![node("a1", 8), node("b1", 8)], app("Deployment", "web", &["a1"], json!({"spec": {"volumes": volumes}}))];
    let answer = drain(&world(&parts), &["a1"]);
    assert_eq!(answer.data_lost.iter().map(|data| &*data.volume).collect::<Vec<_>>(), ["db", "tmp"]);
    assert_eq!(
        (answer.unmeasured_count, commands(&answer.steps), commands(&answer.outages[0].fix_steps)),
        (2, vec![], vec![])
    );
}

#[test]
fn a_replacement_that_is_pending_already_is_unplaced() {
    let taint = json!({"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule", "timeAdded": ago(60)});
    let cordoned = merged(node("a1", 8), json!({"spec": {"unschedulable": true, "taints": [taint]}}));
    let unplaced = |age| {
        let pending =
            json!({"metadata": {"creationTimestamp": ago(age)}, "status": {"phase": "Pending", "conditions": []}});
        names(&drain(&world(&[vec![cordoned.clone()], app("Deployment", "web", &[""], pending)]), &["a1"]).unplaced)
    };
    assert_eq!((unplaced(30), unplaced(90)), (vec!["web".into()], vec![]));
}
