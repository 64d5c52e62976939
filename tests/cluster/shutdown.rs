//! Powers real nodes off, and compares what nodewise predicted with what it saw.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use nodewise_tests::{
    BUSYBOX, Lab, binary, items, lines_to_copy,
    shutdown_lab::{self, HOME, STAGE_SECONDS, WORKER, boot_id, exits_after, pod, start, verify, wait_for_plan},
    text,
};
use serde_json::{Value, json};

fn lab() -> Lab {
    let lab = Lab::shared(module_path!(), shutdown_lab::prepare);
    shutdown_lab::remove_pods(&lab);
    lab
}

/// Reboots a node as a pipeline would, and returns the exit status and answer of its `shutdown verify --wait`.
fn reboot(lab: &Lab, node: &str) -> (Option<i32>, Value) {
    let mut command = lab.command(binary("nodewise"));
    command.args(["shutdown", "verify", node, "--wait", "--timeout=3m", "-o", "json"]);
    let mut waiting = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("nodewise starts");
    let mut line = String::new();
    BufReader::new(waiting.stderr.as_mut().expect("a pipe")).read_line(&mut line).expect("a line");
    assert!(line.contains("waiting for"), "{line}");
    lab.node(node).poweroff();
    lab.node(node).boot();
    let output = waiting.wait_with_output().expect("nodewise ends");
    println!("{}", lab.nodewise(&["shutdown", "verify", node]).stdout);
    (output.status.code(), serde_json::from_slice(&output.stdout).expect("JSON"))
}

/// The checks that have this verdict.
fn checks<'a>(verification: &'a Value, verdict: &str) -> Vec<&'a str> {
    let checks = items(&verification["checks"]).iter().filter(|check| check["verdict"] == verdict);
    checks.map(|check| text(&check["name"])).collect()
}

/// The pods' names, in the order in which they exited.
fn exits(verification: &Value) -> Vec<&str> {
    items(&verification["exits"]).iter().map(|exit| text(&exit["name"])).collect()
}

fn findings(lab: &Lab, rule: &str, count: usize) -> Vec<Value> {
    lab.wait_for_answer(&["findings", "--node", WORKER, "--rule", rule], rule, |answer| {
        Some(items(&answer["findings"]).to_vec()).filter(|findings| findings.len() == count)
    })
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn class_only_static_pods_stop_too_early_until_the_printed_fix_is_applied() {
    let lab = lab();
    let worker = lab.node(WORKER);
    let names = ["app", "etcd-worker", "kube-apiserver-worker"];
    for name in ["etcd", "kube-apiserver"] {
        let manifest = format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, namespace: kube-system}}\nspec:\n  \
             priorityClassName: system-node-critical\n  hostNetwork: true\n  \
             containers: [{{name: main, image: '{BUSYBOX}', command: [sh, -c, {:?}]}}]\n",
            exits_after(0.5)
        );
        worker.write(&format!("/etc/kubernetes/manifests/{name}.yaml"), manifest);
    }
    start(&lab, &[pod(WORKER, "app", &exits_after(3.0))]);
    lab.wait_for_pods("kube-system", "!test", 2);
    let plan = wait_for_plan(&lab, WORKER, &names);
    println!("{}", lab.nodewise(&["shutdown", "plan", WORKER]).text());
    assert_eq!(items(&plan["stages"][0]["pods"]).len(), 3, "{plan:#}");
    let predicted = findings(&lab, "shutdown-dependency-inverted", 2);

    let (status, failed) = reboot(&lab, WORKER);
    assert_eq!((status, checks(&failed, "failed")), (Some(1), vec!["order"]), "{failed:#}");
    assert_eq!(exits(&failed)[2], "app");
    findings(&lab, "shutdown-failed", 2);

    for finding in predicted {
        let path = finding["subject"]["name"].as_str().unwrap();
        let fixed = worker.read(path).replace("\nspec:", &format!("\n{}", lines_to_copy(&finding).join("\n")));
        // The label only tells the new mirror pods from the old.
        worker.write(path, fixed.replace("metadata: {", "metadata: {labels: {edited: 'true'}, "));
    }
    shutdown_lab::remove_pods(&lab);
    start(&lab, &[pod(WORKER, "app", &exits_after(3.0))]);
    findings(&lab, "shutdown-dependency-inverted", 0);
    lab.wait_for_pods("kube-system", "edited", 2);
    wait_for_plan(&lab, WORKER, &names);

    let (status, passed) = reboot(&lab, WORKER);
    assert_eq!((status, exits(&passed)[0], exits(&passed).len()), (Some(0), "app", 3), "{passed:#}");
    lab.wait_for_answer(&["findings", "--node", WORKER], "a quiet node", |answer| {
        items(&answer["findings"]).iter().all(|finding| !finding["rule"].as_str().unwrap().starts_with("shutdown-"))
    });
    worker.exec("rm /etc/kubernetes/manifests/*.yaml");
    lab.wait_for_pods("kube-system", "!test", 0);
}

const DRIVER: &str = "tmpfs.csi.test";
const VOLUME: &str = "
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: tmpfs.csi.test}, spec: {attachRequired: false}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: served}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Mi}, csi: {driver: tmpfs.csi.test, volumeHandle: one}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: served}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}, volumeName: served}
";

/// A CSI driver of this class, and a pod that uses its volume.
fn driver_and_user(class: &str) -> [Value; 2] {
    let mut driver = pod(WORKER, "driver", &format!("exec /usr/local/bin/test-csi-driver {DRIVER}"));
    let folders = ["/usr/local/bin", "/var/lib/kubelet/pods", "/var/lib/kubelet/plugins_registry"];
    let folders = folders.map(String::from).into_iter().chain([format!("/var/lib/kubelet/plugins/{DRIVER}")]);
    let (volumes, mounts): (Vec<Value>, Vec<Value>) = folders
        .zip(["a", "b", "c", "d"])
        .map(|(path, name)| {
            let volume = json!({"name": name, "hostPath": {"path": path, "type": "DirectoryOrCreate"}});
            (volume, json!({"name": name, "mountPath": path, "mountPropagation": "Bidirectional"}))
        })
        .unzip();
    driver["spec"]["priorityClassName"] = class.into();
    driver["spec"]["volumes"] = volumes.into();
    driver["spec"]["containers"][0]["volumeMounts"] = mounts.into();
    driver["spec"]["containers"][0]["securityContext"] = json!({"privileged": true});

    let mut user = pod(WORKER, "user", &exits_after(2.0));
    user["spec"]["volumes"] = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "served"}}]);
    user["spec"]["containers"][0]["volumeMounts"] = json!([{"name": "data", "mountPath": "/data"}]);
    [driver, user]
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn a_volume_whose_driver_stops_first_is_predicted_and_seen_to_stay_mounted() {
    let lab = lab();
    lab.node(WORKER).install_program(&binary("test-csi-driver"));
    lab.apply(VOLUME);
    start(&lab, &driver_and_user(""));
    let plan = wait_for_plan(&lab, WORKER, &["driver", "user"]);
    assert_eq!(
        (&plan["volumes"][0]["needs"], &plan["volumes"][0]["atRisk"]),
        (&json!(["default/driver"]), &json!(true))
    );
    let [finding] = &findings(&lab, "shutdown-dependency-inverted", 1)[..] else { unreachable!() };
    assert_eq!(lines_to_copy(finding).join("\n"), "spec:\n  priorityClassName: system-node-critical");

    let (status, failed) = reboot(&lab, WORKER);
    assert_eq!((status, checks(&failed, "failed")), (Some(1), vec!["order", "unmounts"]), "{failed:#}");
    let left = &failed["unmounts"][0];
    assert_eq!(
        (&left["volume"], &left["pod"], &left["time"]),
        (&json!("served"), &json!("default/user"), &Value::Null)
    );

    shutdown_lab::remove_pods(&lab);
    start(&lab, &driver_and_user("system-node-critical"));
    wait_for_plan(&lab, WORKER, &["driver", "user"]);
    let (status, passed) = reboot(&lab, WORKER);
    assert_eq!((status, exits(&passed)), (Some(0), vec!["user", "driver"]), "{passed:#}");
    assert!(passed["unmounts"][0]["time"].is_string(), "{passed:#}");
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn a_pod_and_a_service_that_ignore_sigterm_are_killed_at_their_deadlines() {
    let lab = lab();
    start(&lab, &[pod(WORKER, "polite", &exits_after(1.0)), pod(WORKER, "stubborn", "exec sleep 86400")]);
    wait_for_plan(&lab, WORKER, &["polite", "stubborn"]);
    lab.node(WORKER).exec("systemd-run --unit=deaf -p TimeoutStopSec=1 env --ignore-signal=TERM sleep 86400");
    let (status, answer) = reboot(&lab, WORKER);
    assert_eq!((status, checks(&answer, "failed")), (Some(1), vec!["deadlines", "host"]), "{answer:#}");
    assert!(text(&answer["checks"][4]["violations"][0]).starts_with("deaf.service was killed"), "{answer:#}");
    let killed = items(&answer["exits"]).iter().filter(|exit| exit["killed"] == true);
    assert_eq!(killed.map(|exit| &exit["name"]).collect::<Vec<_>>(), ["stubborn"]);
    assert!(answer["summary"].as_str().unwrap().contains(&format!("killed at its deadline, after {STAGE_SECONDS}s")));

    // With no spool, the node's journal alone gives the same failures.
    lab.node(WORKER).install_program(&binary("nodewise-agent"));
    let printed = lab.node(WORKER).exec("/usr/local/bin/nodewise-agent inspect --state-dir /nonexistent -o json");
    let last = &serde_json::from_str::<Value>(&printed).unwrap()["lastShutdown"];
    assert_eq!((&last["record"]["fromJournal"], checks(last, "failed")), (&json!(true), vec!["deadlines", "host"]));
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn a_shutdown_that_the_aggregator_could_not_hear_arrives_whole_after_the_boot() {
    let lab = lab();
    let (worker, boot) = (lab.node(WORKER), boot_id(&lab, WORKER));
    start(&lab, &[pod(WORKER, "first", &exits_after(0.5)), pod(WORKER, "second", &exits_after(2.0))]);
    wait_for_plan(&lab, WORKER, &["first", "second"]);
    let record = || lab.nodewise(&["shutdown", "verify", WORKER, "--boot-id", &boot, "-o", "json"]);
    // The node's network, and this rule with it, is made anew at each boot.
    worker.exec("iptables -I FORWARD -p tcp --dport 7443 -j DROP");
    worker.poweroff();
    assert_eq!((record().code, &record().try_json().unwrap()["record"]), (Some(3), &Value::Null));

    worker.boot();
    let (status, answer) = verify(&lab, WORKER, &boot);
    assert_eq!((status, exits(&answer)), (Some(0), vec!["first", "second"]), "{answer:#}");
    assert!(checks(&answer, "passed").contains(&"host"), "{answer:#}");

    restart_agents(&lab);
    assert_eq!(record().json()["record"], answer["record"]);
    let history = lab.nodewise_json(&["history", "--node", WORKER]);
    let entries = items(&history["entries"]).iter().filter(|entry| entry.to_string().contains(&boot));
    assert_eq!(entries.count(), 1, "{history:#}");
}

/// `worker` is cut off from power, `spot` is replaced, and `home`, which runs the aggregator, is rebooted.
#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn a_roll_with_a_power_cut_a_replaced_node_and_the_aggregators_own_reboot_is_judged_node_by_node() {
    const DROP_IN: &str = "/etc/systemd/logind.conf.d/unattended-upgrades-logind-maxdelay.conf";
    let lab = lab();
    let (worker, spot) = (lab.node(WORKER), shutdown_lab::add_node(&lab, "spot"));
    std::thread::scope(|scope| {
        scope.spawn(|| spot.boot());
        wait_for_plan(&lab, WORKER, &[]);
        // The kubelet's state file must hold an older, clean shutdown.
        if !worker.path("/var/lib/kubelet/graceful_node_shutdown_state").exists() {
            assert_eq!(reboot(&lab, WORKER).0, Some(0));
        }
    });
    start(&lab, &[pod("spot", "job", &exits_after(1.0))]);
    wait_for_plan(&lab, "spot", &["job"]);
    let since = format!("--since={}", jiff::Timestamp::now());
    let gate = |more: &[&str]| lab.nodewise(&[&["shutdown", "status", &since, "--fail-on"], more].concat());
    let before = gate(&[]);
    assert!(before.code == Some(0) && before.stdout.contains("No node went down"), "{before}");

    let boot = boot_id(&lab, WORKER);
    std::thread::scope(|scope| {
        scope.spawn(|| spot.poweroff());
        worker.cut();
        worker.write(DROP_IN, "[Login]\nInhibitDelayMaxSec=10\n");
        worker.boot();
    });
    assert_ne!(lab.nodewise(&["shutdown", "verify", WORKER]).code, Some(0));
    lab.kubectl(&["delete", "node", "spot"]);
    lab.kubectl(&["-n", "nodewise", "delete", "pods", "--field-selector=spec.nodeName=spot", "--force"]);
    let (status, answer) = verify(&lab, WORKER, &boot);
    assert_eq!((status, checks(&answer, "failed")), (Some(1), vec!["completion"]), "{answer:#}");
    assert!(text(&answer["summary"]).contains("no graceful shutdown"), "{answer:#}");

    wait_for_plan(&lab, HOME, &[]);
    let (status, answer) = reboot(&lab, HOME);
    assert_eq!(status, Some(0), "{answer:#}");
    assert!(exits(&answer)[0].starts_with("nodewise-aggregator"), "{answer:#}");

    let expected = json!([
        [HOME, "up", true, [], "passed"],
        ["spot", "gone", null, [], "unknown"],
        [WORKER, "up", false, ["shutdown-not-armed"], "failed"],
    ]);
    lab.wait_for_answer(&["shutdown", "status", &since], "the roll's table", |status| {
        let line = |node: &Value| json!(["name", "state", "armed", "planFaults", "verdict"].map(|field| &node[field]));
        items(&status["nodes"]).iter().map(line).collect::<Value>() == expected
    });
    println!("{}{}", gate(&[]).stdout, lab.nodewise(&["shutdown", "list"]).stdout);
    let [others, home] = [format!("-lkubernetes.io/hostname!={WORKER}"), format!("-lkubernetes.io/hostname={HOME}")];
    let gates = [gate(&[]), gate(&[&others]), gate(&[&others, "--accept-replaced"]), gate(&[&home])];
    assert_eq!(gates.each_ref().map(|gate| gate.code), [1, 3, 0, 0].map(Some), "{}", gates[2]);

    let outcome = lab.nodewise(&["shutdown", "verify", "spot", "-o", "json"]);
    let answer = outcome.try_json().unwrap();
    assert_eq!((outcome.code, exits(&answer), checks(&answer, "unknown")), (Some(3), vec!["job"], vec!["completion"]));

    let [finding] = &findings(&lab, "shutdown-not-armed", 1)[..] else { unreachable!() };
    assert_eq!(finding["subject"]["name"], DROP_IN);
    worker.exec(&lines_to_copy(finding).join("\n"));
    findings(&lab, "shutdown-not-armed", 0);
    assert_eq!(wait_for_plan(&lab, WORKER, &[])["armed"], true);
    lab.wait_for_nodewise();
}

fn restart_agents(lab: &Lab) {
    lab.kubectl(&["-n", "nodewise", "rollout", "restart", "daemonset/nodewise-agent"]);
    lab.kubectl(&["-n", "nodewise", "rollout", "status", "daemonset/nodewise-agent", "--timeout=120s"]);
    lab.wait_for_nodewise();
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn restarting_the_daemon_set_is_not_a_shutdown() {
    let lab = lab();
    // If the witness mistook this for a shutdown, it would wait for this pod.
    start(&lab, &[pod(WORKER, "bystander", &exits_after(0.0))]);
    wait_for_plan(&lab, WORKER, &["bystander"]);
    let agent = lab.node(WORKER).exec("pgrep -x nodewise-agent");
    let stop = format!("kill {0}; timeout 3 tail -s 0.1 --pid {0} -f /dev/null", agent.trim());
    lab.node(WORKER).exec(&stop);
    lab.wait_for_nodewise();

    restart_agents(&lab);
    let outcome = lab.nodewise(&["shutdown", "verify", WORKER, "--boot-id", &boot_id(&lab, WORKER), "-o", "json"]);
    assert_eq!((outcome.code, &outcome.try_json().unwrap()["record"]), (Some(3), &Value::Null));
}
