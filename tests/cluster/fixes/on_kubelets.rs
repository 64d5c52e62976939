//! What a real kubelet refuses, and the fixes of the rules about its next start.

use std::fs;

use nodewise_tests::{Lab, LabNode, PATIENCE, eventually, is_clear, items, repository, run};
use serde_json::{Value, json};

use super::{
    Proof,
    node_harness::{NODE, NodeFault, cluster, prove},
    on_nodes::{limit_logind, restore_shutdown, wait_until_armed},
};

/// `kubelet-restart-pending` is proved here too. It is not listed, since no copy of a node can make it fire.
pub const PROOFS: &[Proof] = &[(&["kubelet-config-invalid"], refused_flags_and_periods_are_corrected)];

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn refused_flags_and_periods_are_corrected() {
    prove(&NodeFault {
        rules: &["kubelet-config-invalid"],
        findings: 1,
        create: |lab, node| {
            wait_until_settled(lab, node);
            limit_logind(node, "99-kubelet.conf", 90);
            node.configure_kubelet(&json!({"shutdownGracePeriodCriticalPods": "50s"}));
            node.exec(
                "sed -i '/^ExecStart=/s/$/ --shutdown-grace-period=40s --network-plugin=cni/' /etc/systemd/system/kubelet.service
                systemctl daemon-reload",
            );
            prompt_scan(node);
            lab.wait_for_mention("kubelet-config-invalid", "--network-plugin");
        },
        takes: |_, _| true,
        confirm: |lab, node| wait_until_armed(lab, node, 90),
        remove: restore_shutdown,
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn a_restart_applies_periods_that_were_edited_even_under_an_earlier_agent() {
    const RULE: &str = "kubelet-restart-pending";
    prove(&NodeFault {
        rules: &[RULE],
        findings: 1,
        create: |lab, node| {
            wait_until_settled(lab, node);
            node.configure_kubelet(&json!({"shutdownGracePeriod": "0m20s"}));
            prompt_scan(node);
            wait_for_kubelet(lab, "the file to be seen as written", |seen| {
                !items(&seen["changedConfigFiles"]).is_empty()
            });
            assert!(is_clear(&lab.nodewise_json(&["findings"]), RULE), "the periods are the same");

            lab.kubectl(&["-n", "nodewise", "delete", "pods", "-l", "app.kubernetes.io/name=nodewise-agent"]);
            node.configure_kubelet(&json!({"shutdownGracePeriod": "15s"}));
            prompt_scan(node);
            lab.wait_for_mention(RULE, "the running kubelet has 20s");
        },
        takes: |_, _| true,
        confirm: |lab, node| {
            wait_until_armed(lab, node, 15);
            let path = format!("/api/v1/nodes/{NODE}/proxy/configz");
            eventually(PATIENCE, "the kubelet's own word", || {
                let config = lab.try_kubectl(&["get", "--raw", &path]).try_json();
                config.is_ok_and(|config| config["kubeletconfig"]["shutdownGracePeriod"] == "15s")
            });
        },
        remove: restore_shutdown,
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn the_real_kubelet_gives_the_recorded_answers() {
    const HEAD: &str = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";
    // It ends with the first of the kubelet's exit and the line that it logs once it has accepted everything.
    const TRIAL: &str = r#"
        /lab/bin/kubelet --config=/var/trial/main --config-dir=/var/trial/more --fail-swap-on=false --oom-score-adj=0 \
            --cgroup-driver=systemd --kubeconfig=/etc/kubernetes/kubelet.conf "$@" >/var/trial/log 2>&1 &
        while kill -0 $! && ! grep -q '"Started kubelet"' /var/trial/log; do sleep 0.05; done
        kill -KILL $!; wait; cat /var/trial/log"#;
    let lab = cluster();
    let node = lab.node(NODE);
    let answers = fs::read_to_string(repository().join("crates/host/src/kubelet/next_start/answers.yaml")).unwrap();
    let answers: Vec<Value> = serde_saphyr::from_str(&answers).unwrap();
    let minor: u64 = node.exec("/lab/bin/kubelet --version").split('.').nth(1).unwrap().parse().unwrap();

    node.exec("systemctl stop kubelet");
    let mut disagreements = Vec::new();
    for answer in answers {
        let given = |name: &str| answer[name].as_str();
        let main = given("file").map_or(format!("{HEAD}{}", given("fields").unwrap_or_default()), String::from);
        node.write("/var/trial/main", main);
        node.write("/var/trial/more/a.conf", given("dropIn").unwrap_or(HEAD));
        node.write("/var/trial/log", "");
        let flags = given("flags").unwrap_or_default().split_whitespace();
        let log = run(node.command("sh").args(["-c", TRIAL, "trial"]).args(flags)).stdout;
        let is_refused = given("refuses").is_some() && minor >= answer["since"].as_u64().unwrap_or(0);
        if log.contains("\"Started kubelet\"") == is_refused {
            disagreements.push(format!("{answer}: {}", log.lines().last().unwrap_or_default()));
        }
    }
    node.exec("rm -r /var/trial");
    restore_shutdown(&lab, node);
    assert!(disagreements.is_empty(), "{disagreements:#?}");
}

/// Waits until the agent knows the running kubelet, and that is too old for a later edit to count as read by it.
fn wait_until_settled(lab: &Lab, node: LabNode) {
    let pid: u32 = node.exec("systemctl show --value -p MainPID kubelet").trim().parse().unwrap();
    wait_for_kubelet(lab, "the running kubelet", |seen| {
        seen["pid"] == pid && seen["shutdownSettingsConfirmed"] == true
    });
    let age = || node.exec(&format!("ps -o etimes= -p {pid}")).trim().parse::<u32>().unwrap();
    eventually(PATIENCE, "the kubelet to have run for a while", || age() > 3);
}

fn wait_for_kubelet(lab: &Lab, what: &str, accept: impl Fn(&Value) -> bool) {
    lab.wait_for_answer(&["node", NODE], what, |answer| accept(&answer["observation"]["kubelet"]));
}

/// The agent looks at once when the manifest folder changes, and otherwise within 30 seconds.
fn prompt_scan(node: LabNode) {
    node.exec("cd /etc/kubernetes/manifests && touch .scan && rm .scan");
}
