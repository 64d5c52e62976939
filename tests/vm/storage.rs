//! Sizes and hung mounts on cgroup v2, with the kernel's own NFS client.

use nodewise_tests::{Lab, is_clear, items, of_rule, shutdown_lab::pod, text};
use serde_json::{Value, json};

use crate::guest::{
    GUEST, NFS_SERVER, lab, record, start, start_nfs_server, start_nfs_writer, wait_for_answer, wait_for_plan,
    wait_until,
};

const MIB: u64 = 1 << 20;

fn bytes(number: &Value) -> Option<u64> {
    number.as_str()?.parse().ok()
}

fn empty_dir_bytes(answer: &Value, pod: &str, volume: &str) -> Option<u64> {
    bytes(&items(&answer["emptyDirs"]).iter().find(|at| at["pod"] == pod && at["volume"] == volume)?["usedBytes"])
}

/// Runs a script on the guest with `$agent` set to the agent's folder in /proc.
fn on_agent(lab: &Lab, script: &str) -> String {
    lab.node(GUEST).exec(&format!("agent=/proc/$(pgrep -o -x nodewise-agent)\n{script}"))
}

/// Starts a pod that fills two emptyDirs and its layer, and waits until nodewise has the kubelet's figures for them.
fn compare_sizes_with_the_kubelets(lab: &Lab) {
    let script = "head -c 7340032 /dev/zero > /disk/data; head -c 3145728 /dev/zero > /ram/data
        head -c 5242880 /dev/zero > /layer; trap 'exit 0' TERM; sleep 86400 & wait";
    let mut pod = pod(GUEST, "filler", script);
    pod["spec"]["volumes"] =
        json!([{"name": "disk", "emptyDir": {}}, {"name": "ram", "emptyDir": {"medium": "Memory"}}]);
    pod["spec"]["containers"][0]["volumeMounts"] =
        json!([{"name": "disk", "mountPath": "/disk"}, {"name": "ram", "mountPath": "/ram"}]);
    start(lab, "filler", &pod.to_string());

    let theirs = wait_until("the kubelet's figures", || {
        let summary = lab.node(GUEST).stats_summary();
        let pod = items(&summary["pods"]).iter().find(|pod| pod["podRef"]["name"] == "filler")?;
        let volume = |name| items(&pod["volume"]).iter().find(|at| at["name"] == name)?["usedBytes"].as_u64();
        let sizes = [volume("disk")?, volume("ram")?, pod["containers"][0]["rootfs"]["usedBytes"].as_u64()?];
        (sizes.map(|size| size / MIB) == [7, 3, 5]).then_some(sizes.map(Some))
    });
    wait_for_answer(lab, &["storage", GUEST], &format!("the kubelet's figures, {theirs:?}"), |answer| {
        let pod = items(&answer["pods"]).iter().find(|pod| pod["pod"] == "filler");
        let layer = pod.and_then(|pod| bytes(&pod["writableLayerBytes"]));
        [empty_dir_bytes(answer, "filler", "disk"), empty_dir_bytes(answer, "filler", "ram"), layer] == theirs
    });
    println!("{}", lab.nodewise(&["storage", GUEST]).text());
}

#[test]
#[ignore = "needs the lab and QEMU: tests/vm/run"]
fn empty_dirs_and_writable_layers_have_the_kubelets_sizes() {
    let lab = lab();
    compare_sizes_with_the_kubelets(&lab);
    let facts = lab.node(GUEST).exec(
        "stat -f -c %T /sys/fs/cgroup; pod=/proc/$(pgrep -n -f '^sleep 86400'); cat $pod/attr/current $pod/cgroup",
    );
    let [cgroup_fs, profile, cgroup] = facts.lines().collect::<Vec<_>>()[..] else { panic!("{facts}") };
    assert_eq!((cgroup_fs, profile), ("cgroup2fs", "cri-containerd.apparmor.d (enforce)"));
    assert!(cgroup.starts_with("0::/kubepods.slice/"), "{cgroup}");
}

#[test]
#[ignore = "needs the lab and QEMU: tests/vm/run"]
fn a_hard_nfs_mount_whose_server_stops_is_found_and_blocks_no_scan() {
    const RULE: &str = "mount-unresponsive";
    let lab = lab();
    start_nfs_server(&lab, "");
    start_nfs_writer(&lab);
    wait_for_answer(&lab, &["storage", GUEST], "the mount", |answer| answer["mounts"].to_string().contains(NFS_SERVER));
    assert!(of_rule(&lab.nodewise_json(&["findings"])["findings"], RULE).is_empty());
    record(&lab, "node", "node");
    record(&lab, "nfs", "nfs-answering");

    lab.kubectl(&["delete", "pod", "nfs-server", "--timeout=15m"]);
    let answer = wait_for_answer(&lab, &["findings", "--rule", RULE], "a certain finding", |answer| {
        answer["findings"][0]["severity"] == "critical"
    });
    println!("{}", lab.nodewise(&["findings", "--rule", RULE]).text());
    let finding = &answer["findings"][0];
    assert!(text(&finding["message"]).contains(NFS_SERVER), "{finding:#}");
    assert!(text(&finding["evidence"][0]).starts_with("pod default/writer, claim shared"), "{finding:#}");
    record(&lab, "nfs", "nfs-stopped");

    let blocked = lab.node(GUEST).exec("ps -eo stat=,wchan:40= | grep '^D'");
    assert!(blocked.contains("rpc_wait"), "the writer really hangs: {blocked}");
    lab.node(GUEST).exec("cd /var/lib/kubelet/pods/*/volumes/*empty-dir/scratch; head -c 9M /dev/zero > written");
    wait_for_answer(&lab, &["storage", GUEST], "the write beside the hung mount", |answer| {
        empty_dir_bytes(answer, "writer", "scratch").is_some_and(|used| used >= 9 * MIB)
    });
    let waits = on_agent(&lab, "grep -H . $agent/task/*/wchan");
    assert!(!waits.contains("rpc") && !waits.contains("nfs"), "{waits}");
    let all = lab.nodewise_json(&["findings", "--node", GUEST]);
    assert!(is_clear(&all, "agent-degraded") && is_clear(&all, "emptydir-near-limit"), "{all:#}");
    record(&lab, "nfs", "nfs-still-stopped");

    start_nfs_server(&lab, "");
    wait_for_answer(&lab, &["findings", "--rule", RULE], "the finding to clear", |answer| {
        items(&answer["findings"]).is_empty()
    });
}

/// Debian's kernel does not mediate D-Bus, as Ubuntu's does, so this says nothing about Ubuntu.
#[test]
#[ignore = "needs the lab and QEMU: tests/vm/run"]
fn under_the_runtimes_apparmor_profile_the_agent_still_measures_and_reaches_logind() {
    let lab = lab();
    let roll = |arguments: &[&str]| {
        lab.kubectl(&[&["-n", "nodewise"], arguments, &["daemonset/nodewise-agent"]].concat());
        lab.kubectl(&["-n", "nodewise", "rollout", "status", "--timeout=15m", "daemonset/nodewise-agent"]);
    };
    let annotations = json!({"container.apparmor.security.beta.kubernetes.io/agent": null});
    roll(&["patch", "--patch", &json!({"spec": {"template": {"metadata": {"annotations": annotations}}}}).to_string()]);
    assert_eq!(on_agent(&lab, "cat $agent/attr/current").trim(), "cri-containerd.apparmor.d (enforce)");

    compare_sizes_with_the_kubelets(&lab);
    wait_for_plan(&lab, |plan| plan["armed"] == true);
    assert!(is_clear(&lab.nodewise_json(&["findings", "--node", GUEST]), "agent-degraded"));
    roll(&["rollout", "undo"]);
}
