//! What counts as added or cured.

use nodewise_tests::{EXAMPLE, nodewise_on, of_rule, repository, rules_found};

use super::*;

#[test]
fn an_empty_dir_is_reported_with_the_nodes_that_it_holds() {
    let answer = check(&cluster(), &[web(empty_dirs(&["cache"]))]);
    assert_eq!(rules_found(&answer), [LOCAL_STORAGE]);
    assert_eq!(answer["findings"][0]["nodes"], json!(["pool-00", "pool-01"]));
    assert_eq!(effects(&answer), ["2 more nodes are blocked from scaling down."]);
}

#[test]
fn a_blocker_is_reported_on_a_busy_node_and_with_no_room_and_with_no_cluster() {
    let busy = workload("StatefulSet", "busy", with(requesting("1500m"), empty_dirs(&["cache"])));
    let answer = check(&cluster(), std::slice::from_ref(&busy));
    assert_eq!((warnings(&answer), effects(&answer)), (vec![LOCAL_STORAGE], vec![]));

    let huge = workload("Deployment", "huge", with(requesting("64"), empty_dirs(&["cache"])));
    let answer = check(&cluster(), &[huge]);
    assert_eq!(
        (warnings(&answer), effects(&answer)),
        (vec![LOCAL_STORAGE], vec!["1 more pod fits on no node that is there now."])
    );

    let alone = check(&[], &[busy, class("zonal", json!({"parameters": {"zone": "b"}}))]);
    assert_eq!((warnings(&alone), &alone["findings"][0]["nodes"]), (vec![LOCAL_STORAGE], &json!([])));
    assert_eq!(of_rule(&alone["notChecked"], CLASS_ZONE)[0]["cause"], "needs-cluster");
}

#[test]
fn a_volume_with_no_source_is_an_empty_dir() {
    let bare = web(json!({"volumes": [{"name": "cache"}]}));
    let mut valueless = bare.clone();
    valueless["spec"]["template"]["spec"]["volumes"][0]["emptyDir"] = Value::Null;
    for manifests in [[bare], [valueless]] {
        assert_eq!(warnings(&check(&[], &manifests)), [LOCAL_STORAGE]);
        assert_no_difference(&check(&cluster_with(empty_dirs(&["cache"])), &manifests));
    }
}

#[test]
fn a_blocker_is_only_info_where_nothing_scales_down() {
    let mut fixed = cluster();
    fixed.retain(|object| object["metadata"]["name"] != "cluster-autoscaler");
    let answer = check(&fixed, &[web(empty_dirs(&["cache"]))]);
    assert_eq!((rules_found(&answer), warnings(&answer)), (vec![LOCAL_STORAGE], vec![]));
}

#[test]
fn a_larger_daemon_set_says_how_many_more_nodes_stay() {
    let answer = check(&cluster(), &[workload("DaemonSet", "logs", requesting("1100m"))]);
    assert_eq!(warnings(&answer), [OVERHEAD_BLOCKS, OVERHEAD_GREW]);
    assert_eq!(effects(&answer), ["11 more nodes stay over the threshold."]);
    assert!(items(&answer["findings"]).iter().all(|finding| finding["subject"]["name"] == "logs"));
}

#[test]
fn a_new_daemon_set_is_a_warning_only_if_it_keeps_nodes() {
    let new =
        |pod| check(&cluster(), &[workload("Deployment", "other", json!({})), workload("DaemonSet", "agent", pod)]);
    assert_eq!(warnings(&new(requesting("100m"))), [""; 0]);
    let on_one_node = new(with(requesting("900m"), json!({"nodeSelector": {"kubernetes.io/hostname": "pool-05"}})));
    assert_eq!(warnings(&on_one_node), [OVERHEAD_BLOCKS]);
    assert_eq!(
        (&on_one_node["findings"][0]["subject"]["name"], &on_one_node["effects"][0]["nodes"]),
        (&json!("agent"), &json!(["pool-05"]))
    );
}

#[test]
fn ordinary_pods_that_fill_a_node_are_an_effect_and_no_finding() {
    let answer = check(&cluster(), &[workload("Deployment", "api", requesting("850m"))]);
    assert_eq!((rules_found(&answer), effects(&answer)), (vec![], vec!["1 more node stays over the threshold."]));
}

#[test]
fn what_is_there_already_is_not_reported_until_it_grows() {
    let held = cluster_with(empty_dirs(&["cache"]));
    assert_no_difference(&check(&held, &[web(empty_dirs(&["cache"]))]));
    let new_image =
        json!({"containers": [{"name": "main", "image": "next", "resources": {"requests": {"cpu": "100m"}}}]});
    assert_no_difference(&check(&held, &[web(with(new_image, empty_dirs(&["cache"])))]));
    assert_eq!(warnings(&check(&held, &[web(empty_dirs(&["cache", "spool"]))])), [LOCAL_STORAGE]);
}

#[test]
fn a_cure_is_reported_and_passes() {
    let answer = check(&cluster_with(empty_dirs(&["cache"])), &[web(json!({}))]);
    assert_eq!((rules_found(&answer), of_rule(&answer["cured"], LOCAL_STORAGE).len()), (vec![], 1));
    assert_eq!(effects(&answer), ["2 nodes are no longer blocked from scaling down."]);

    let half = check(&cluster_with(empty_dirs(&["cache", "spool"])), &[web(empty_dirs(&["spool"]))]);
    assert_no_difference(&half);
}

#[test]
fn a_recorded_cluster_applied_to_itself_changes_nothing() {
    let objects = repository().join(EXAMPLE).join("cluster.yaml");
    let answer = nodewise_on(EXAMPLE, &["check", objects.to_str().unwrap(), "-o", "json"]).json();
    assert!(answer["judgedCount"].as_u64().unwrap() > 10);
    assert_no_difference(&answer);
}

#[test]
fn the_example_has_all_four_mistakes_and_prints_what_the_manual_shows() {
    let page = fs::read_to_string(repository().join("docs/check.md")).unwrap();
    let mut shown = page.lines().skip_while(|line| !line.starts_with("$ nodewise")).take_while(|line| *line != "```");
    let outcome = run(nodewise_command().current_dir(repository()).args(shown.next().unwrap().split(' ').skip(2)));
    for part in shown.flat_map(|line| line.split('…')).chain([BUDGET, CLASS_ZONE, OVERHEAD_BLOCKS]) {
        assert!(outcome.stdout.contains(part), "`{part}` is not in: {outcome}");
    }
}

#[test]
fn a_finding_on_another_object_is_traced_to_the_manifest_that_causes_it() {
    let shrunk = with(web(json!({})), json!({"spec": {"replicas": 1}}));
    let manifests = [workload("Deployment", "before", json!({})), shrunk, workload("Deployment", "after", json!({}))];
    let finding = &check(&cluster(), &manifests)["findings"][0];
    assert_eq!((&finding["rule"], &finding["subject"]["kind"]), (&json!(BUDGET), &json!("PodDisruptionBudget")));
    assert_eq!(finding["location"]["line"], yaml(&manifests[..1]).lines().count() + 2);
    assert!(text(&finding["fix"]).contains("which is not among these"), "{finding}");
}

#[test]
fn each_of_many_workloads_that_hold_nodes_is_named() {
    let apart = |index: usize| {
        let name = format!("apart-{index}");
        let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": name}}});
        let affinity = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}});
        let pod = with(requesting("1m"), json!({"affinity": affinity}));
        with(workload("Deployment", &name, pod), json!({"spec": {"replicas": 12}}))
    };
    let answer = check(&cluster(), &(0..24).map(apart).collect::<Vec<_>>());
    let findings = of_rule(&answer["findings"], "placement-blocks-scale-down");
    let lines: std::collections::BTreeSet<_> = findings.iter().map(|one| one["location"]["line"].as_u64()).collect();
    assert_eq!((findings.len(), lines.len()), (24, 24));
}

#[test]
fn replicas_that_a_manifest_leaves_out_come_from_the_cluster_or_an_autoscaler() {
    assert_no_difference(&check(&cluster(), &[with(web(json!({})), json!({"spec": {"replicas": null}}))]));

    let (api, needs_one) = (workload("Deployment", "api", json!({})), budget("api", json!({"minAvailable": 1})));
    let scaler = |min: u32| {
        let spec =
            json!({"minReplicas": min, "maxReplicas": 9, "scaleTargetRef": {"kind": "Deployment", "name": "api"}});
        json!({"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "api", "namespace": "shop"}, "spec": spec})
    };
    for cluster in [cluster(), Vec::new()] {
        assert_eq!(warnings(&check(&cluster, &[api.clone(), needs_one.clone(), scaler(2)])), [""; 0]);
        assert_eq!(warnings(&check(&cluster, &[scaler(1), api.clone(), needs_one.clone()])), [BUDGET]);
    }
}

#[test]
fn hooks_are_ignored_and_jobs_hold_a_node_only_for_a_while() {
    let hook = |object, events: &str| with(object, json!({"metadata": {"annotations": {"helm.sh/hook": events}}}));
    let test = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "test"}, "spec": {"containers": [{"name": "a"}]}});
    let job = |kind| workload(kind, "batch", empty_dirs(&["work"]));
    let hooks = check(&cluster(), &[hook(test.clone(), "test"), hook(job("Job"), "pre-install,pre-upgrade")]);
    assert_no_difference(&hooks);
    assert_eq!(hooks["ignoredCount"], 2);
    assert_eq!(warnings(&check(&cluster(), &[test])), ["pod-blocks-scale-down"]);
    assert_eq!(warnings(&check(&[], &[hook(budget("a", json!({"maxUnavailable": 0})), "post-install")])), [BUDGET]);

    let jobs = check(&cluster(), &[job("Job"), job("CronJob")]);
    assert_eq!((rules_found(&jobs), warnings(&jobs), effects(&jobs)), (vec![LOCAL_STORAGE; 2], vec![], vec![]));
}

#[test]
fn a_volume_and_its_claim_in_one_change_are_bound() {
    let storage = json!({"accessModes": ["ReadWriteMany"], "storageClassName": ""});
    let volume = with(storage.clone(), json!({"capacity": {"storage": "1Gi"}, "nfs": {"server": "nfs"}}));
    let volume = json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "share"}, "spec": volume});
    let claim = with(storage, json!({"volumeName": "share", "resources": {"requests": {"storage": "1Gi"}}}));
    let claim = json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "share", "namespace": "shop"}, "spec": claim});
    let user = workload(
        "Deployment",
        "files",
        json!({"volumes": [{"name": "a", "persistentVolumeClaim": {"claimName": "share"}}]}),
    );
    assert_no_difference(&check(&cluster(), &[user.clone(), claim.clone(), volume]));
    assert_eq!(warnings(&check(&cluster(), &[user, claim])), ["claim-cannot-bind"]);
}

#[test]
fn the_namespace_comes_from_the_flag_and_a_likely_slip_is_named() {
    let held = cluster_with(empty_dirs(&["cache"]));
    let rendered = yaml(&[with(web(empty_dirs(&["cache"])), json!({"metadata": {"namespace": null}}))]);
    assert_no_difference(&check_text(&held, &rendered, &["-n", "shop", "-o", "json"]).json());
    let as_new = check_text(&held, &rendered, &[]);
    assert!(
        as_new.code == Some(1) && as_new.stdout.contains("If it is the one in shop, give that namespace with -n"),
        "{as_new}"
    );
    let mistyped = check_text(&held, &rendered, &["-n", "shpo"]);
    assert!(mistyped.stdout.contains("If it is the one in shop"), "{mistyped}");
}

#[test]
fn of_two_definitions_the_later_counts_and_both_are_named() {
    let answer = check(&cluster(), &[web(empty_dirs(&["cache"])), web(json!({}))]);
    assert_no_difference(&answer);
    assert!(
        text(&answer["basis"]["caveats"][0])
            .contains("shop/web is defined at standard input:2 and again at standard input:")
    );
}

#[test]
fn silences_count_from_the_manifest_and_from_the_flag() {
    let silenced = |object| with(object, json!({"metadata": {"annotations": {"nodewise/silence": "*"}}}));
    let answer = check(
        &cluster(),
        &[silenced(web(empty_dirs(&["cache"]))), silenced(workload("DaemonSet", "logs", requesting("1100m")))],
    );
    assert_eq!((rules_found(&answer), &answer["counts"]["silenced"]), (vec![], &json!(3)));
    let by_flag = check_text(&[], &yaml(&[web(empty_dirs(&["cache"]))]), &["--silence", "namespace=shop,reason=known"]);
    assert!(by_flag.text().contains("1 silenced"));
}

#[test]
fn fail_on_moves_the_bar() {
    let (warning, info) = (yaml(&[web(empty_dirs(&["a"]))]), yaml(&[workload("Job", "batch", empty_dirs(&["a"]))]));
    let status = |text, least| check_text(&[], text, &["--fail-on", least]).code;
    assert_eq!(
        [status(&warning, "critical"), status(&info, "warning"), status(&info, "info")],
        [Some(0), Some(0), Some(1)]
    );
}
