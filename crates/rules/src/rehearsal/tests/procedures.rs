use std::sync::Arc;

use super::*;

fn one_down(app: &str) -> Vec<Value> {
    budget(app, json!({"maxUnavailable": 1}))
}

#[test]
fn another_order_is_offered_where_the_first_node_spends_a_budget_for_good() {
    let parts = [
        vec![node("a1", 8), node("b1", 8), node("b2", 8)],
        with_volumes("db", &["a1", "b1"], ZONE_LABEL),
        one_down("db"),
    ];
    let answer = drain(&world(&parts), &["a1", "b1"]);
    assert_eq!((answer.completes, &*answer.stranded_volumes[0].claim), (Some(false), "data-db-0"));
    let expected = "kubectl drain b1 a1 --ignore-daemonsets --delete-emptydir-data --force --timeout=10m";
    assert_eq!(
        (commands(&answer.alternatives[0].steps), &answer.order),
        (vec![expected], &vec!["b1".into(), "a1".into()])
    );
    assert_eq!(drain(&world(&parts), &["b1", "a1"]).completes, Some(true));
}

#[test]
fn waiting_between_nodes_is_offered_for_a_workload_that_starts_slowly() {
    let parts = [vec![node("a1", 8), node("a2", 8), node("b1", 8)], app("Deployment", "web", &["a1", "a2"], json!({}))];
    let answer = drain(&world(&parts), &["a1", "a2"]);
    assert_eq!((names(&answer.outages), answer.alternatives.len()), (vec!["web?".into()], 1));
    let steps = commands(&answer.alternatives[0].steps);
    assert_eq!(
        (steps[0], steps[2]),
        ("kubectl cordon a1 a2", "kubectl -n default rollout status --timeout=10m deployment/web")
    );
}

#[test]
fn a_full_pool_is_upgraded_with_a_surge_and_stalls_without_one() {
    let parts = [
        vec![node("a1", 2), node("a2", 2)],
        app("Deployment", "web", &["a1", "a1", "a2", "a2"], json!({})),
        one_down("web"),
    ];
    let roll = |max_unavailable, surge| {
        run(&world(&parts), &["a1", "a2"], DrainMethod::Replace { max_unavailable, surge }, false)
    };
    assert_eq!((roll(1, 0).completes, &*roll(1, 0).alternatives[0].method), (Some(false), "replace"));
    assert_eq!((roll(0, 1).completes, roll(0, 1).unplaced.len(), roll(0, 1).outages.len()), (Some(true), 0, 0));
}

#[test]
fn replacing_a_node_loses_its_local_volume_and_a_restart_in_place_keeps_it() {
    let world =
        world(&[vec![node("a1", 8), node("a2", 8)], with_volumes("db", &["a1", "a2"], HOSTNAME_LABEL), one_down("db")]);
    let replaced = run(&world, &["a1", "a2"], DrainMethod::Replace { max_unavailable: 0, surge: 1 }, false);
    assert_eq!((replaced.completes, &*replaced.data_lost[0].volume), (Some(false), "data-db-0"));

    let drained = drain(&world, &["a1", "a2"]);
    let methods: Vec<_> = drained.alternatives.iter().map(|one| (&*one.method, one.completes)).collect();
    assert_eq!((drained.completes, drained.data_lost.len(), methods), (Some(false), 0, vec![("in-place", Some(true))]));
}

#[test]
fn the_autoscaler_adds_nodes_up_to_the_groups_maximum() {
    let outcome = |max: u32| {
        let mut world =
            world(&[vec![node("a1", 1), node("a2", 1)], app("Deployment", "web", &["a1", "a2"], json!({}))]);
        Arc::make_mut(&mut world.options).autoscaler_flags.push(("nodes".into(), format!("0:{max}:pool")));
        let answer = run(&world, &["a1", "a2"], DrainMethod::Drain, true);
        (answer.added_node_count, names(&answer.unplaced))
    };
    assert_eq!([2, 3, 9].map(outcome), [(0, vec!["web".into()]), (1, vec!["web".into()]), (2, vec![])]);
}

#[test]
fn a_lost_zone_asks_no_budget_and_keeps_its_stateful_pods_and_one_writer_volumes() {
    let mut writer = with_volumes("writer", &["a1"], "nodewise/node-group");
    writer[1]["metadata"]["ownerReferences"][0]["kind"] = "ReplicaSet".into();
    writer[2]["spec"]["nodeAffinity"] = Value::Null;
    let parts = [
        vec![node("a1", 8), node("b1", 8)],
        app("Deployment", "web", &["a1"], json!({})),
        budget("web", json!({"maxUnavailable": 0})),
        app("Deployment", "clingy", &["a1", "b1"], json!({"spec": {"tolerations": [{"operator": "Exists"}]}})),
        with_volumes("db", &["a1"], ZONE_LABEL),
        writer,
    ];
    let answer = run(&world(&parts), &["a1"], DrainMethod::Lose, false);
    let outages: Vec<_> = answer.outages.iter().map(|one| (&*one.name, one.lasting)).collect();
    assert_eq!((answer.completes, outages), (None, vec![("db", true), ("web", false), ("writer", true)]));
    assert_eq!(answer.not_replaced.iter().map(|pod| &*pod.name).collect::<Vec<_>>(), ["clingy-0", "db-0"]);
    assert_eq!(
        answer.stranded_volumes.iter().map(|one| &*one.claim).collect::<Vec<_>>(),
        ["data-db-0", "data-writer-0"]
    );
    assert!(answer.stuck_pods.is_empty() && answer.longest_seconds >= 350);
}

#[test]
fn no_pod_is_deleted_where_most_but_not_all_of_a_small_zone_is_lost() {
    let nodes = ["a1", "a2", "a3", "a4", "b1"].map(|name| node(name, 8)).to_vec();
    let world = world(&[nodes, app("Deployment", "web", &["a1"], json!({}))]);
    let stays_down = |lost: &[&str]| run(&world, lost, DrainMethod::Lose, false).outages[0].lasting;
    assert_eq!([2, 3, 4].map(|count| stays_down(&["a1", "a2", "a3", "a4"][..count])), [false, true, false]);
}

#[test]
fn losing_etcds_majority_is_an_outage() {
    let member = |node: &str| {
        let metadata = json!({"name": format!("etcd-{node}"), "annotations": {"kubernetes.io/config.mirror": "1"}});
        let status = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
        json!({"kind": "Pod", "metadata": metadata, "spec": {"nodeName": node}, "status": status})
    };
    let all = ["a1", "a2", "b1"];
    let world = world(&[all.map(|name| node(name, 8)).to_vec(), all.map(member).to_vec()]);
    let outages = |lost: &[&str]| names(&run(&world, lost, DrainMethod::Lose, false).outages);
    assert_eq!((outages(&["b1"]), outages(&["a1", "a2"])), (vec![], vec!["etcd-a1".into()]));
}
