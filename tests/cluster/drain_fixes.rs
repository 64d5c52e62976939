//! A rehearsal through the aggregator, its printed fixes, and then the real drain, followed with `--watch`.

use std::{fs::File, process::Stdio};

use nodewise_tests::{BUSYBOX, Lab, PATIENCE, binary, eventually, items, run, text};
use serde_json::{Value, json};

const WRITTEN_BYTES: u64 = 2 << 20;

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn a_drain_that_would_stall_and_cause_an_outage_does_neither_after_the_printed_fixes() {
    let lab = Lab::up();
    lab.boot_nodes(&[("staying", "a")]);
    lab.install();
    lab.boot_nodes(&[("leaving", "a")]);
    lab.kubectl(&["cordon", "staying"]);
    let selector = json!({"matchLabels": {"app": "single"}});
    let budget = json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "single"}, "spec": {"minAvailable": 1, "selector": selector}});
    lab.apply(
        json!({"apiVersion": "v1", "kind": "List", "items": [deployment("single", 1), deployment("pair", 2), budget]}),
    );
    lab.wait_for_pods("default", "app", 3);
    lab.kubectl(&["uncordon", "staying"]);

    let drain = ["drain", "leaving", "-n", "default"];
    let before = lab.wait_for_answer(&drain, "a stall, an outage and the measured emptyDirs", |answer| {
        let is_measured = text(&answer["lostBytes"]).parse::<u64>().unwrap() >= 2 * WRITTEN_BYTES;
        let is_settled = answer["stalls"][0]["reason"] == "BudgetAllowsNone" && answer["underWay"] == json!([]);
        (is_measured && is_settled && answer["unplaced"] == json!([])).then(|| answer.clone())
    });
    assert_eq!((&before["completes"], &before["outages"][0]["name"]), (&json!(false), &json!("pair")), "{before:#}");
    follow(&lab, &before["outages"][0]["fixSteps"]);
    follow(&lab, &before["stalls"][0]["fixSteps"]);
    lab.wait_for_answer(&drain, "a drain that completes with no outage", |answer| {
        answer["completes"] == true
            && answer["outages"] == json!([])
            && items(&answer["underWay"][0]["waits"]).len() == 2
    });

    let screen = tempfile::NamedTempFile::new().unwrap();
    let mut watch = lab.command(binary("nodewise"));
    let mut watch = watch.args(drain).arg("--watch").stdout(File::create(&screen).unwrap()).spawn().unwrap();
    let has_shown = |words: &str| std::fs::read_to_string(&screen).unwrap().contains(words);
    eventually(PATIENCE, "the watch to start", || has_shown("2 left"));
    let flags = ["--ignore-daemonsets", "--delete-emptydir-data", "--force", "--timeout=3m"];
    let mut kubectl =
        lab.command("kubectl").args(["drain", "leaving"]).args(flags).stdout(Stdio::null()).spawn().unwrap();
    let mut fewest_ready = u64::MAX;
    let status = eventually(PATIENCE * 2, "the drain to end", || {
        let pair = lab.get(&["deployment", "pair"]);
        fewest_ready = fewest_ready.min(pair["status"]["readyReplicas"].as_u64().unwrap_or(0));
        kubectl.try_wait().unwrap()
    });
    eventually(PATIENCE, "the watch to see the end", || has_shown("nothing is left"));
    watch.kill().and_then(|()| watch.wait()).unwrap();
    assert!(status.success() && fewest_ready == 1, "{status}, with at least {fewest_ready} ready");
    assert!(has_shown("is refused by the budget pair, which needs 1 healthy and has 1"));
}

fn follow(lab: &Lab, steps: &Value) {
    for step in items(steps).iter().filter(|step| step["kind"] != "ADVICE") {
        run(lab.command("sh").args(["-c", text(&step["text"])])).text();
    }
}

/// Its pods take a few seconds to become ready, so that the drain is seen to wait for them.
fn deployment(name: &str, replicas: u32) -> Value {
    let container = json!({
        "name": "main",
        "image": BUSYBOX,
        "command": ["sh", "-c", format!("head -c {WRITTEN_BYTES} /dev/zero >/data/file; trap exit TERM; sleep 86400 & wait")],
        "readinessProbe": {"exec": {"command": ["true"]}, "initialDelaySeconds": 5, "periodSeconds": 2, "timeoutSeconds": 30},
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    });
    let spec = json!({"containers": [container], "volumes": [{"name": "data", "emptyDir": {}}], "terminationGracePeriodSeconds": 1});
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": {"metadata": {"labels": {"app": name}}, "spec": spec}},
    })
}
