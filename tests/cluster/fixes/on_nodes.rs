//! The fixes of the rules that the agent runs.

use nodewise_tests::{Lab, LabNode, PATIENCE, eventually, run};
use serde_json::{Value, json};

use super::{
    Proof,
    manifests::{container, merged, pod, workload},
    node_harness::{NODE, NodeFault, prove},
};

const MANIFESTS: &str = "/etc/kubernetes/manifests";
const LOGIND: &str = "/etc/systemd/logind.conf.d";
const CRITICAL: &str = "system-node-critical";

pub const PROOFS: &[Proof] = &[
    (&["static-pod-duplicate", "static-pod-invalid"], every_static_pod_runs_from_the_right_file),
    (&["static-pod-path-not-mounted"], etcd_keeps_its_data),
    (&["shutdown-not-configured"], shutdown_is_turned_on_despite_a_vendors_limit),
    (&["shutdown-not-configured"], shutdown_is_turned_on_beside_rke2s_generated_file),
    (&["shutdown-not-armed"], a_kubelet_that_missed_logind_takes_its_lock),
    (&["shutdown-grace-truncated", "shutdown-not-armed"], stages_and_loginds_limit_fit_each_other),
    (&["emptydir-near-limit", "mount-leak", "shutdown-grace-truncated"], patches_and_unmounts_clear_a_node),
];

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn every_static_pod_runs_from_the_right_file() {
    prove(&NodeFault {
        rules: &[
            "static-pod-api-reference",
            "static-pod-duplicate",
            "static-pod-invalid",
            "static-pod-priority-mismatch",
            "static-pod-priority-unset",
        ],
        findings: 5,
        create: |_, node| {
            let files = [
                ("account.yaml", pod("account", &json!({"spec": {"serviceAccountName": "default"}}))),
                ("twice.yaml", pod("twice", &json!({}))),
                ("twice.yaml (copy)", pod("twice", &json!({"metadata": {"labels": {"app": null}}}))),
                ("notes.txt", json!({"not": "a pod"})),
                ("wrong.yaml", pod("wrong", &json!({"spec": {"priorityClassName": CRITICAL, "priority": 7}}))),
                ("unset.yaml", pod("unset", &json!({"spec": {"priorityClassName": CRITICAL}}))),
            ];
            files.iter().for_each(|(name, pod)| node.write(&format!("{MANIFESTS}/{name}"), pod.to_string()));
        },
        takes: |_, _| true,
        confirm: |lab, _| drop(lab.wait_for_pods("default", "app", 4)),
        remove: |lab, node| {
            node.exec(&format!("rm {MANIFESTS}/* /etc/kubernetes/notes.txt /etc/kubernetes/twice.*"));
            wait_for_no_pods(lab);
        },
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn etcd_keeps_its_data() {
    const PKI: &str = "/etc/kubernetes/pki/etcd";
    fn etcdctl(node: LabNode, arguments: &str) -> String {
        let line = format!(
            "etcdctl --endpoints https://127.0.0.1:2379 --cacert {PKI}/ca.crt --cert {PKI}/server.crt --key {PKI}/server.key {arguments}"
        );
        run(node.command("sh").args(["-c", &line])).stdout
    }
    prove(&NodeFault {
        rules: &["static-pod-path-not-mounted", "static-pod-priority-unset"],
        findings: 2,
        create: |_, node| {
            node.exec("for part in ca server; do /lab/bin/kubeadm init phase certs etcd-$part --kubernetes-version 1.34.0; done");
            let command = format!(
                "/lab/bin/etcd --name={NODE} --data-dir=/var/lib/etcd --client-cert-auth --trusted-ca-file={PKI}/ca.crt \
                 --cert-file={PKI}/server.crt --key-file={PKI}/server.key --listen-client-urls=https://127.0.0.1:2379 \
                 --advertise-client-urls=https://127.0.0.1:2379"
            );
            let folders = [("bin", "/lab/bin"), ("pki", PKI)];
            let mounts = folders.map(|(name, path)| json!({"name": name, "mountPath": path}));
            let spec = json!({
                "hostNetwork": true,
                "priorityClassName": CRITICAL,
                "containers": [container(&json!({"command": command.split(' ').collect::<Vec<_>>(), "volumeMounts": mounts}))],
                "volumes": folders.map(|(name, path)| json!({"name": name, "hostPath": {"path": path}})),
            });
            node.write(&format!("{MANIFESTS}/etcd.yaml"), pod("etcd", &json!({"spec": spec})).to_string());
            eventually(PATIENCE, "etcd to take a key", || etcdctl(node, "put before kept").contains("OK"));
        },
        takes: |_, _| true,
        confirm: |_, node| {
            eventually(PATIENCE, "etcd to write to the node's folder", || {
                etcdctl(node, "put after written-through-the-mount");
                run(node.command("grep").args(["-rq", "written-through-the-mount", "/var/lib/etcd"])).succeeded()
            });
            eventually(PATIENCE, "the key from before the fix", || etcdctl(node, "get before").contains("kept"));
        },
        remove: |lab, node| {
            node.exec(&format!("rm {MANIFESTS}/etcd.yaml"));
            eventually(PATIENCE, "etcd to stop", || node.exec("pgrep -x etcd || true").is_empty());
            wait_for_no_pods(lab);
            node.exec("rm -r /var/lib/etcd /var/lib/etcd-snapshot.db");
        },
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn shutdown_is_turned_on_despite_a_vendors_limit() {
    prove(&NodeFault {
        rules: &["shutdown-not-configured"],
        findings: 1,
        create: |lab, node| {
            limit_logind(node, "vendor.conf", 30);
            set_periods(node, "0s", "0s");
            lab.wait_for_mention("shutdown-not-configured", "zz-kubelet.conf");
        },
        takes: |_, _| true,
        confirm: |lab, node| wait_until_armed(lab, node, 45),
        remove: restore_shutdown,
    });
}

/// The lab has no RKE2, so a real kubelet runs from RKE2's paths and unit, which writes the defaults at each start.
#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn shutdown_is_turned_on_beside_rke2s_generated_file() {
    prove(&NodeFault {
        rules: &["shutdown-not-configured"],
        findings: 1,
        create: |lab, node| {
            let folder = "/var/lib/rancher/rke2/agent/etc/kubelet.conf.d";
            set_periods(node, "0s", "0s");
            let unit = node.read("/etc/systemd/system/kubelet.service");
            let generate =
                format!("ExecStartPre=install -D /var/lib/kubelet/config.yaml {folder}/00-rke2-defaults.conf");
            let unit = unit.replace("--config=/var/lib/kubelet/config.yaml", &format!("--config-dir={folder}"));
            node.write("/etc/systemd/system/rke2-agent.service", format!("{unit}{generate}\n"));
            // A kubelet before 1.35 does not wait for logind to reload, so its own raising of the limit can fail.
            limit_logind(node, "99-kubelet.conf", 45);
            node.exec("systemctl stop kubelet && systemctl daemon-reload && systemctl start rke2-agent");
            lab.wait_for_mention("shutdown-not-configured", "systemctl restart rke2-agent");
        },
        takes: |_, _| true,
        confirm: |lab, node| wait_until_armed(lab, node, 45),
        remove: |lab, node| {
            node.exec("systemctl stop rke2-agent && rm -r /etc/systemd/system/rke2-agent.service /var/lib/rancher");
            restore_shutdown(lab, node);
        },
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn a_kubelet_that_missed_logind_takes_its_lock() {
    prove(&NodeFault {
        rules: &["shutdown-not-armed"],
        findings: 1,
        create: |lab, node| {
            limit_logind(node, "vendor.conf", 5);
            let restarted = node.exec("systemctl restart kubelet && systemctl show --value -p InvocationID kubelet");
            eventually(PATIENCE, "the kubelet to give up", || {
                let log = node.exec(&format!("journalctl -o cat _SYSTEMD_INVOCATION_ID={}", restarted.trim()));
                log.contains("Failed to start node shutdown manager")
            });
            node.exec(&format!("rm {LOGIND}/vendor.conf"));
            limit_logind(node, "99-kubelet.conf", 20);
            lab.wait_for_mention("shutdown-not-armed", "so logind will not wait");
        },
        takes: |_, _| true,
        confirm: |lab, node| wait_until_armed(lab, node, 20),
        remove: restore_shutdown,
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn stages_and_loginds_limit_fit_each_other() {
    prove(&NodeFault {
        rules: &["shutdown-dependency-inverted", "shutdown-grace-truncated", "shutdown-not-armed"],
        findings: 3,
        create: |lab, node| {
            limit_logind(node, "vendor.conf", 10);
            let network = json!({"volumes": [{"name": "cni", "hostPath": {"path": "/etc/cni/net.d"}}]});
            lab.apply(workload("DaemonSet", "network", &json!({"spec": network})));
            lab.apply(workload("Deployment", "dns", &json!({"spec": {"priorityClassName": CRITICAL}})));
            lab.apply(slow_workload());
            lab.wait_for_pods("default", "app", 3);
            lab.wait_for_mention("shutdown-not-armed", "InhibitDelayMaxSec=70");
        },
        takes: |finding, step| finding["rule"] != "shutdown-grace-truncated" || step["kind"] != "PATCH",
        confirm: |lab, node| {
            wait_until_armed(lab, node, 70);
            lab.kubectl(&["rollout", "status", "daemonset/network", "--timeout=120s"]);
        },
        remove: |lab, node| {
            remove_workloads(lab);
            restore_shutdown(lab, node);
        },
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn patches_and_unmounts_clear_a_node() {
    const STACKED: &str = "/mnt/doubling '/mnt/one by one'";
    prove(&NodeFault {
        rules: &["emptydir-near-limit", "mount-leak", "shutdown-grace-truncated"],
        findings: 3,
        create: |lab, node| {
            // Under shared propagation, each bind also repeats the earlier ones, on its source and on its target.
            node.exec(&format!(
                "mkdir -p /var/leaking {STACKED} && touch /var/leaking/in-use
                for _ in 1 2 3 4; do mount --bind /var/leaking /mnt/doubling; mount -t tmpfs tmpfs '/mnt/one by one'; done"
            ));
            let fill = container(&json!({
                "command": ["sh", "-c", "head -c 9000000 /dev/zero > /cache/data; trap exit TERM; sleep 86400 & wait"],
                "volumeMounts": [{"name": "cache", "mountPath": "/cache"}],
            }));
            let spec = json!({"containers": [fill], "volumes": [{"name": "cache", "emptyDir": {"sizeLimit": "10Mi"}}]});
            // Both patches are for one template.
            lab.apply(merged(slow_workload(), &json!({"spec": {"template": {"spec": spec}}})));
            lab.wait_for_mention("mount-leak", "at least 4 mounts on /mnt/one by one");
        },
        takes: |finding, step| finding["rule"] != "shutdown-grace-truncated" || step["kind"] == "PATCH",
        confirm: |lab, node| {
            let counts = node.exec(&format!("for path in {STACKED}; do findmnt -nM \"$path\" | wc -l; done"));
            assert_eq!(counts, "1\n1\n", "the mount that a pod may use must stay");
            assert!(node.path("/mnt/doubling/in-use").exists());
            lab.kubectl(&["rollout", "status", "deployment/slow", "--timeout=120s"]);
        },
        remove: |lab, node| {
            node.exec(&format!("umount {STACKED}"));
            remove_workloads(lab);
            lab.wait_until_clear("mount-leak");
        },
    });
}

/// It asks for 60 seconds, and the lab's first stage has 10.
fn slow_workload() -> Value {
    workload("Deployment", "slow", &json!({"spec": {"terminationGracePeriodSeconds": 60}}))
}

fn remove_workloads(lab: &Lab) {
    lab.kubectl(&["delete", "deployments,daemonsets", "--all"]);
    wait_for_no_pods(lab);
}

fn wait_for_no_pods(lab: &Lab) {
    eventually(PATIENCE, "the fault's pods to go", || lab.get(&["pods"])["items"] == json!([]));
}

fn set_periods(node: LabNode, total: &str, critical: &str) {
    node.configure_kubelet(&json!({"shutdownGracePeriod": total, "shutdownGracePeriodCriticalPods": critical}));
    node.exec("systemctl restart kubelet");
}

pub fn limit_logind(node: LabNode, drop_in: &str, seconds: u32) {
    node.write(&format!("{LOGIND}/{drop_in}"), format!("[Login]\nInhibitDelayMaxSec={seconds}\n"));
    node.exec("systemctl kill --signal=HUP systemd-logind");
}

pub fn wait_until_armed(lab: &Lab, node: LabNode, seconds: u32) {
    lab.wait_for_answer(&["shutdown", "plan", NODE], "the new periods to be armed", |plan| {
        plan["armed"] == true && plan["totalSeconds"].as_str() == Some(&seconds.to_string())
    });
    eventually(PATIENCE, "the kubelet's lock", || node.exec("systemd-inhibit --list").contains("kubelet"));
}

pub fn restore_shutdown(lab: &Lab, node: LabNode) {
    node.exec(&format!("rm -f {LOGIND}/*"));
    limit_logind(node, "99-kubelet.conf", 20);
    set_periods(node, "20s", "10s");
    wait_until_armed(lab, node, 20);
}
