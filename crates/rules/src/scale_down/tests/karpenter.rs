use nodewise_model::annotations::{DO_NOT_DISRUPT, SAFE_TO_EVICT};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use super::*;

/// `idle` under this release of Karpenter, in the NodePool `general`.
pub(super) fn scene(version: &str) -> Scene {
    let image = format!("public.ecr.aws/karpenter/controller:{version}");
    let labels = json!({
        "karpenter.sh/nodepool": "general",
        "karpenter.sh/initialized": "true",
        "karpenter.sh/capacity-type": "on-demand",
        "node.kubernetes.io/instance-type": "small",
        "topology.kubernetes.io/zone": "a",
    });
    Scene::plain()
        .edit("autoscaler", json!({"spec": {"template": {"spec": {"containers": [{"image": image}]}}}}))
        .edit("idle", json!({"metadata": {"labels": labels}}))
        .with(json!({"kind": "NodePool", "metadata": {"name": "general"}, "spec": {}}))
        .with(json!({"kind": "NodeClaim", "metadata": {"name": "claim"}, "status": {"nodeName": "idle"}}))
}

#[test]
fn none_of_cluster_autoscalers_blockers_apply() {
    let template = merged(merged(empty_dirs(&["tmp"]), &annotated(SAFE_TO_EVICT, "false")), &in_kube_system());
    let scene = scene("1.8.0").with(pod("bare", merged(template, &json!({"spec": requesting("4")}))));
    assert_eq!((scene.verdict().removable, scene.verdict().threshold), (Some(true), None));
    assert_eq!(verdict_in(&scene.world(), "spare").reason, "NotAutoscaled");
}

#[test]
fn do_not_disrupt_counts_on_daemon_sets_and_takes_a_duration_from_1_12() {
    let with = |version, value| scene(version).workload("DaemonSet", "agent", annotated(DO_NOT_DISRUPT, value));
    assert_eq!(with("1.8.0", "true").blockers(), ["DoNotDisruptAnnotation"]);
    assert_eq!(with("1.8.0", "true").findings("pod-blocks-scale-down")[0].severity, "warning");
    assert_eq!(with("1.12.0", "3h").blockers(), ["DoNotDisruptAnnotation"]);
    assert_eq!([with("1.11.0", "3h").blockers(), with("1.12.0", "1h").blockers()], [CLEAR, CLEAR]);
}

#[test]
fn budgets_block_as_the_eviction_api_would() {
    let two = |version| scene(version).app(json!({})).with(budget("a", "app", true)).with(budget("b", "app", true));
    assert_eq!([two("1.6.0").blockers(), two("1.7.0").blockers()], [vec![], vec!["MultiplePdbs"]]);

    let spent = scene("1.8.0").app(json!({})).with(budget("a", "app", false));
    let unready = spent.edit("app-0", json!({"status": {"conditions": [{"type": "Ready", "status": "False"}]}}));
    assert_eq!(unready.blockers(), ["NotEnoughPdb"]);
    assert_eq!(unready.edit("a", json!({"spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"}})).blockers(), CLEAR);
}

#[test]
fn a_pools_settings_are_a_finding_only_if_they_never_end() {
    let daily = |duration| json!({"budgets": [{"nodes": "0", "schedule": "@daily", "duration": duration}]});
    for (disruption, expected, is_finding) in [
        (json!({"consolidateAfter": "Never"}), vec!["ConsolidationDisabled"], true),
        (json!({"consolidateAfter": "720h"}), vec![], true),
        (json!({"consolidateAfter": "1h"}), vec![], false),
        (json!({"consolidationPolicy": "WhenEmpty"}), vec!["NotEmpty"], false),
        (json!({"budgets": [{"nodes": "10%"}, {"nodes": "0"}]}), vec!["DisruptionBudgetZero"], true),
        (json!({"budgets": [{"nodes": "0", "reasons": ["Drifted"]}]}), vec![], false),
        (daily("24h"), vec!["DisruptionBudgetZero"], true),
        (daily("8h"), vec!["DisruptionBudgetWindow"], false),
        (json!({"budgets": [{"nodes": "0", "schedule": "0 9 * * *", "duration": "8h"}]}), vec![], false),
        (json!({"budgets": [{"nodes": "0", "reasons": []}]}), vec![], false),
        (
            json!({"budgets": [{"nodes": "5", "schedule": "0 25 * * *", "duration": "1h"}]}),
            vec!["DisruptionBudgetZero"],
            true,
        ),
    ] {
        let scene = scene("1.8.0").app(json!({})).edit("general", json!({"spec": {"disruption": disruption}}));
        assert_eq!(scene.blockers(), expected, "{disruption}");
        assert_eq!(scene.findings("scale-down-suppressed").len(), usize::from(is_finding), "{disruption}");
    }
}

#[test]
fn a_new_node_has_time_to_be_initialized() {
    let aged = |minutes| {
        let metadata = json!({"creationTimestamp": minutes_ago(minutes), "labels": {"karpenter.sh/initialized": null}});
        scene("1.8.0").edit("idle", json!({"metadata": metadata}))
    };
    assert_eq!(aged(5).blockers(), ["NotInitialized"]);
    assert_eq!([5, 20].map(|minutes| aged(minutes).findings("scale-down-suppressed").len()), [0, 1]);
}

#[test]
fn drift_passes_protected_pods_only_with_the_claims_grace_period() {
    let drifted = json!({"status": {"conditions": [{"type": "Drifted", "status": "True"}]}});
    let held = scene("1.13.0").app(annotated(DO_NOT_DISRUPT, "true")).edit("claim", drifted);
    assert_eq!(held.blockers(), ["DoNotDisruptAnnotation"]);
    assert_eq!(held.verdict().caveats[0].cause, "drift-held");

    // Karpenter plans no place for the protected pod, so it does not matter that there is none.
    let graceful = held.edit("claim", json!({"spec": {"terminationGracePeriod": "1h"}}));
    let verdict =
        graceful.edit("spare", json!({"spec": {"taints": [{"key": "closed", "effect": "NoSchedule"}]}})).verdict();
    assert_eq!(verdict.caveats[0].cause, "drain-waits");
    assert_eq!(verdict.karpenter.map(|own| [own.action, own.why]), Some(["delete".into(), "Drifted".into()]));
}

#[test]
fn a_static_pool_replaces_a_drifted_node_unless_it_is_at_its_node_limit() {
    let status = json!({"providerID": "one", "conditions": [{"type": "Drifted", "status": "True"}]});
    let claim = json!({"metadata": {"labels": {"karpenter.sh/nodepool": "general"}}, "status": status});
    let fixed = scene("1.13.0").app(json!({})).edit("claim", claim).edit("general", json!({"spec": {"replicas": 1}}));
    assert_eq!(fixed.verdict().karpenter.unwrap().action, "replace");
    assert_eq!(
        fixed.edit("general", json!({"spec": {"limits": {"nodes": "1"}}})).blockers(),
        ["ConsolidationDisabled"]
    );
}

#[test]
fn pods_that_are_pending_or_being_drained_take_the_room_first() {
    let waits = json!({"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]});
    let pending = pod("large", merged(json!({"spec": requesting("64")}), &json!({"status": waits})));
    let no_new_nodes = scene("1.13.0").app(json!({})).edit("general", json!({"spec": {"limits": {"cpu": "0"}}}));
    assert_eq!(no_new_nodes.blockers(), CLEAR);
    let with_large = no_new_nodes.with(pending);
    assert_eq!(with_large.clone().edit("large", json!({"spec": {"nodeName": ""}})).blockers(), ["NoPlaceToMovePods"]);
    let leaving = node("leaving", "64", json!({"metadata": {"deletionTimestamp": minutes_ago(1)}}));
    assert_eq!(
        with_large.with(leaving).edit("large", json!({"spec": {"nodeName": "leaving"}})).blockers(),
        ["NoPlaceToMovePods"]
    );
}

#[test]
fn a_pod_takes_the_first_node_by_name_even_if_a_later_one_then_finds_none() {
    let only_first = json!({"spec": {"nodeSelector": {"kubernetes.io/hostname": "first"}}});
    let scene = (scene("1.13.0").with(node("first", "2", json!({}))))
        .with(pod("large", json!({"spec": requesting("2")})))
        .with(pod("picky", only_first));
    let verdict = scene.verdict();
    assert_eq!((&*verdict.reason, &*verdict.blockers[0].pod), ("NoPlaceToMovePods", "default/picky"));
}

/// Workloads on four nodes, each with a tenant or none, that may avoid every tenant but some.
fn tenants(workloads: &[(usize, usize, Vec<usize>)], as_exceptions: bool) -> Scene {
    const TENANTS: [&str; 3] = ["a", "b", "c"];
    let nodes = ["idle", "spare", "third", "fourth"];
    let scene = scene("1.8.0").with(node("third", "4", json!({}))).with(node("fourth", "4", json!({})));
    workloads.iter().enumerate().fold(scene, |scene, (index, (node, tenant, allowed))| {
        let listed = (0..3).filter(|other| allowed.contains(other) == as_exceptions).map(|other| TENANTS[other]);
        let operator = if as_exceptions { "NotIn" } else { "In" };
        let values = json!({"key": "tenant", "operator": operator, "values": listed.collect::<Vec<_>>()});
        let selector = json!({"matchExpressions": [{"key": "tenant", "operator": "Exists"}, values]});
        let terms =
            allowed.first().map(|_| json!([{"topologyKey": "kubernetes.io/hostname", "labelSelector": selector}]));
        let affinity = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}});
        let template =
            json!({"metadata": {"labels": {"tenant": TENANTS.get(*tenant)}}, "spec": {"affinity": affinity}});
        scene.replicas("StatefulSet", &format!("app{index}"), template, &[nodes[*node]])
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn avoiding_all_tenants_but_some_is_the_same_as_listing_the_others(
        workloads in vec((0..4_usize, 0..4_usize, vec(0..3_usize, 0..3)), 6..14),
    ) {
        let [by_exceptions, by_list] = [true, false].map(|as_exceptions| tenants(&workloads, as_exceptions).verdict());
        prop_assert_eq!(by_exceptions, by_list);
    }
}
