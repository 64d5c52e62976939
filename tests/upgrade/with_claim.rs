//! With a claim and `--reuse-values`: the aggregator first, then the agents, and then back.

use nodewise_tests::{
    Lab, PATIENCE, eventually, items,
    shutdown_lab::{HOME, WORKER},
    text,
};
use serde_json::{Value, json};

use crate::{
    command_lines::{
        assert_released_answers_have, assert_the_released_aggregator_is_named_as_too_old, released_answers,
    },
    past::{BROKEN_MANIFEST, Past, wait_for_entry},
    release::{self, AGENT, AGGREGATOR, CURRENT_IMAGE, RELEASED_IMAGE, helm, wait_for_images},
};

#[test]
#[ignore = "needs the lab and the release: tests/upgrade/run"]
fn everything_is_kept_at_each_step_and_a_copy_of_the_store_is_the_way_back() {
    let lab = release::lab();
    let home = lab.node(HOME);
    lab.apply(json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": "history"},
        "spec": {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/var/history"}},
    }));
    home.exec("install -d -o 65534 /var/history");
    let values = "--set=history.persistence.enabled=true,autoscalerFlags.scale-down-utilization-threshold=0.65";
    release::install_chart(&lab, &[values]);
    let past = Past::make(&lab);
    assert_the_released_aggregator_is_named_as_too_old(&lab);
    let answers = released_answers(&lab);

    while_the_aggregator_is_stopped(&lab, || home.exec("cp -p /var/history/history.db /var/copy.db"));
    lab.add_test_image();
    let agents = agent_pods(&lab);
    set_agents_update_strategy(&lab, "OnDelete");
    helm(&lab, &["upgrade", "nodewise", "manifests/chart", "--reuse-values", "--set=image.tag=test"]);
    wait_for_images(&lab, CURRENT_IMAGE, RELEASED_IMAGE);
    assert_eq!(agent_pods(&lab), agents, "the same agents connect again, with no restart");
    assert_whole(&lab, &past);
    assert_released_answers_have(&lab, &answers);
    assert!(lab.nodewise_json(&["scale-down"]).to_string().contains("0.65"));
    let aggregator = lab.get(&["deployment", "nodewise-aggregator", "-n", "nodewise"]).to_string();
    assert!(aggregator.contains("--retention-size=256Mi") && aggregator.contains("--backup-secrets"), "{aggregator}");
    assert_eq!(lab.get(&["resourcequotas", "-n", "nodewise"])["items"], json!([]));

    set_agents_update_strategy(&lab, "RollingUpdate");
    wait_for_images(&lab, CURRENT_IMAGE, CURRENT_IMAGE);
    assert_whole(&lab, &past);
    assert_released_answers_have(&lab, &answers);
    lab.node(WORKER).exec(&format!("rm {BROKEN_MANIFEST}"));
    wait_for_entry(&lab, "cleared", BROKEN_MANIFEST);
    lab.node(WORKER).write(BROKEN_MANIFEST, "kind: [");

    // The agents stay new for a while, which is also what an upgrade in the other order passes through.
    set_agents_update_strategy(&lab, "OnDelete");
    helm(&lab, &["rollback", "nodewise", "1"]);
    eventually(PATIENCE, "the release to refuse the newer store", || {
        let log = lab.try_kubectl(&["-n", "nodewise", "logs", "-l", AGGREGATOR]);
        if log.stdout.contains("newer") { Ok(()) } else { Err(log) }
    });
    while_the_aggregator_is_stopped(&lab, || {
        home.exec("rm /var/history/history.db*; cp -p /var/copy.db /var/history/history.db")
    });
    for (strategy, agents) in [("OnDelete", CURRENT_IMAGE), ("RollingUpdate", RELEASED_IMAGE)] {
        set_agents_update_strategy(&lab, strategy);
        wait_for_images(&lab, RELEASED_IMAGE, agents);
        past.assert_nodes_are_remembered(&lab);
        past.assert_history_is_kept(&lab);
    }
}

#[track_caller]
fn assert_whole(lab: &Lab, past: &Past) {
    past.assert_nodes_are_remembered(lab);
    past.assert_history_is_kept(lab);
    let listed = lab.nodewise_json(&["shutdown", "list"]);
    let shutdowns = items(&listed["shutdowns"]).iter().map(|one| json!([one["bootId"], one["verdict"]]));
    assert_eq!(Vec::from_iter(shutdowns), [json!([past.boot_id(), past.verdict()])], "{listed:#}");
    let basis = &lab.nodewise_json(&[])["basis"];
    assert_eq!(basis["unavailableKinds"], json!([]), "the new chart grants all that is read now: {basis:#}");
    let evictions = lab.nodewise_json(&["evictions"]);
    let times = [&evictions["basis"]["historySince"], &evictions["coverage"]["since"]];
    let [history, recorded] = times.map(|time| text(time).parse::<jiff::Timestamp>().unwrap());
    assert!(history < recorded, "evictions are recorded only from the upgrade on: {evictions:#}");
}

fn while_the_aggregator_is_stopped(lab: &Lab, work: impl FnOnce() -> String) {
    let scale = |replicas| lab.kubectl(&["-n", "nodewise", "scale", "deployment/nodewise-aggregator", replicas]);
    scale("--replicas=0");
    eventually(PATIENCE, "the aggregator to stop", || {
        items(&lab.get(&["pods", "-n", "nodewise", "-l", AGGREGATOR])["items"]).is_empty()
    });
    work();
    scale("--replicas=1");
}

/// The chart has one image for both, so `OnDelete` is what keeps the agents as they are.
fn set_agents_update_strategy(lab: &Lab, strategy: &str) {
    let patch = json!({"spec": {"updateStrategy": {"type": strategy}}}).to_string();
    lab.kubectl(&["-n", "nodewise", "patch", "daemonset/nodewise-agent", "-p", &patch]);
}

fn agent_pods(lab: &Lab) -> Vec<Value> {
    let identity = |pod: &Value| json!([pod["metadata"]["uid"], pod["status"]["containerStatuses"][0]["restartCount"]]);
    lab.wait_for_pods("nodewise", AGENT, 2).iter().map(identity).collect()
}
