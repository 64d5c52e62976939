//! Budgets in a plan, and the Eviction API's answers.

use nodewise_model::{Cluster, Pod};
use serde_json::{Value, json};

use super::{node, pod, scheduler};
use crate::{
    Plan,
    budgets::{Health, Refusal},
};

fn evict<'a>(plan: &mut Plan<'a>, pod: &'a Pod) -> Result<(), Refusal<'a>> {
    plan.check_eviction(pod, Health::of(pod))?;
    if Health::of(pod) == Health::Ready {
        plan.spend_budgets(pod);
    }
    Ok(())
}

fn running(name: &str, ready: &str) -> Value {
    let mut pod = pod(name, "a", "web", json!({}));
    pod["status"] = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": ready}]});
    pod
}

/// A budget over three pods. `changes` is merged into it.
fn budget(name: &str, healthy: i32, desired: i32, changes: Value) -> Value {
    let mut budget = json!({
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": {"app": "web"}}, "minAvailable": desired},
        "status": {
            "currentHealthy": healthy, "desiredHealthy": desired, "expectedPods": 3,
            "disruptionsAllowed": (healthy - desired).max(0),
        },
    });
    json_patch::merge(&mut budget, &changes);
    budget
}

fn cluster(budgets: &[Value], pods: &[Value]) -> Cluster {
    nodewise_testing::cluster_of(&[&[node("a", "z", 8)], budgets, pods].concat())
}

/// The answer to evicting each pod in turn.
fn answers(budgets: &[Value], pods: &[Value]) -> Vec<&'static str> {
    let cluster = cluster(budgets, pods);
    let scheduler = scheduler(&cluster, 34);
    let mut plan = Plan::new(&scheduler);
    let answers = cluster.pods.iter().map(|pod| match evict(&mut plan, pod) {
        Ok(()) => "evicted",
        Err(Refusal::Exhausted(_)) => "exhausted",
        Err(Refusal::Stale(_)) => "stale",
        Err(Refusal::SeveralBudgets(_)) => "several",
    });
    answers.collect()
}

#[test]
fn an_eviction_spends_the_budget_until_it_is_refunded_or_undone() {
    let cluster = cluster(&[budget("web", 3, 2, json!({}))], &["p", "q", "r"].map(|name| running(name, "True")));
    let (scheduler, budget) = (scheduler(&cluster, 34), cluster.budgets.get("default", "web").unwrap());
    let (pods, mut plan): (Vec<&Pod>, _) = (cluster.pods.iter().collect(), Plan::new(&scheduler));
    plan.dry_run(|plan| {
        assert_eq!(evict(plan, pods[0]), Ok(()));
        assert_eq!(evict(plan, pods[1]), Err(Refusal::Exhausted(budget)));
        plan.refund_budgets(pods[0]);
        assert_eq!(evict(plan, pods[1]), Ok(()));
        assert_eq!(plan.budget_status(budget).current_healthy, 2);
    });
    assert_eq!(plan.budget_status(budget), budget.status);
}

#[test]
fn an_overspent_budget_allows_nothing_until_it_is_paid_back() {
    let cluster = cluster(&[budget("web", 2, 2, json!({}))], &[running("p", "True")]);
    let (scheduler, budget) = (scheduler(&cluster, 34), cluster.budgets.get("default", "web").unwrap());
    let (pod, mut plan) = (cluster.pods.get("default", "p").unwrap(), Plan::new(&scheduler));
    plan.spend_budgets(pod);
    let allowed = [(); 2].map(|()| {
        plan.refund_budgets(pod);
        plan.budget_status(budget).disruptions_allowed
    });
    assert_eq!(allowed, [0, 1]);
}

#[test]
fn two_budgets_refuse_however_much_they_allow() {
    let budgets = ["one", "two"].map(|name| budget(name, 3, 0, json!({})));
    assert_eq!(answers(&budgets, &[running("p", "True")]), ["several"]);
}

#[test]
fn pending_and_terminating_pods_ignore_budgets() {
    let (mut pending, mut terminating) = (running("p", "False"), running("q", "True"));
    pending["status"]["phase"] = json!("Pending");
    terminating["metadata"]["deletionTimestamp"] = json!("2026-01-01T00:00:00Z");
    let pods = [pending, terminating, running("r", "True")];
    assert_eq!(answers(&[budget("web", 1, 3, json!({}))], &pods), ["evicted", "evicted", "exhausted"]);
}

#[test]
fn an_unready_pod_goes_if_the_budget_is_met_or_always_allows_it() {
    let pods = [running("p", "False"), running("q", "True")];
    let always = json!({"spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"}});
    assert_eq!(answers(&[budget("web", 2, 2, json!({}))], &pods), ["evicted", "exhausted"]);
    assert_eq!(answers(&[budget("web", 1, 2, json!({}))], &pods), ["exhausted", "exhausted"]);
    assert_eq!(answers(&[budget("web", 1, 2, always)], &pods), ["evicted", "exhausted"]);
}

#[test]
fn a_stale_or_uncomputable_budget_refuses() {
    let stale = json!({"metadata": {"generation": 2}, "status": {"observedGeneration": 1}});
    let without_scale = json!({"status": {"expectedPods": 0, "disruptionsAllowed": 0}});
    assert_eq!(answers(&[budget("web", 3, 1, stale)], &[running("p", "True")]), ["stale"]);
    assert_eq!(answers(&[budget("web", 3, 0, without_scale)], &[running("p", "True")]), ["exhausted"]);
}

#[test]
fn a_budget_with_no_status_is_computed_and_rounds_percentages_up() {
    let pods = ["p", "q", "r"].map(|name| owned(name, "StatefulSet"));
    let with_spec = |spec: Value| answers(&[budget("web", 0, 0, json!({"spec": spec, "status": null}))], &pods);
    assert_eq!(with_spec(json!({"minAvailable": "70%"})), ["exhausted"; 3]);
    assert_eq!(
        with_spec(json!({"minAvailable": null, "maxUnavailable": "10%"})),
        ["evicted", "exhausted", "exhausted"]
    );
}

fn owned(name: &str, kind: &str) -> Value {
    let mut pod = running(name, "True");
    pod["metadata"]["ownerReferences"] = json!([{"kind": kind, "name": "web", "controller": true}]);
    pod
}

#[test]
fn a_computed_budget_counts_its_controllers_replicas_and_fails_without_a_scale() {
    let one_down = [budget("web", 0, 0, json!({"spec": {"minAvailable": null, "maxUnavailable": 1}, "status": null}))];
    let of_kind = |kind| ["p", "q"].map(|name| owned(name, kind));
    let of_three = json!({"kind": "StatefulSet", "metadata": {"name": "web"}, "spec": {"replicas": 3}});
    assert_eq!(answers(&one_down, &of_kind("StatefulSet")), ["evicted", "exhausted"]);
    assert_eq!(answers(&[one_down[0].clone(), of_three], &of_kind("StatefulSet")), ["exhausted"; 2]);
    assert_eq!(answers(&one_down, &of_kind("Job")), ["exhausted"; 2]);
    assert_eq!(answers(&one_down, &["p", "q"].map(|name| running(name, "True"))), ["exhausted"; 2]);
}
