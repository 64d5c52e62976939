//! A real kubelet evicts for an emptyDir's limit, for a writable layer and for disk pressure. nodewise warns first, and
//! explains each eviction when only its history knows of it.

use std::{path::PathBuf, process::Command};

use nodewise_tests::{BUSYBOX, Lab, LabNode, PATIENCE, eventually, items, run, text};
use serde_json::{Value, json};

const NODE: &str = "a";
const AGGREGATOR: &str = "app.kubernetes.io/name=nodewise-aggregator";
const MIB: u64 = 1 << 20;
/// The lab's kubelets have `nodefs.available: 100Mi`.
const THRESHOLD: u64 = 100 * MIB;
/// A shell function that prints so many MiB.
const ZEROS: &str = "zeros() { dd if=/dev/zero bs=1M count=$1 2>/dev/null; }";

/// A small ext4 in place of a node's `/var`. The test's own mount goes when this is dropped, and the node's with the node.
struct SmallDisk(PathBuf);

impl SmallDisk {
    fn mount(node: LabNode) -> Self {
        let var = node.path("/var");
        let image = var.with_extension("ext4");
        run(Command::new("mkfs.ext4").args(["-q", "-d"]).args([&var, &image]).arg("1400M")).text();
        run(Command::new("mount").args(["-o", "loop"]).args([&image, &var])).text();
        Self(var)
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        run(Command::new("umount").arg("--lazy").arg(&self.0));
    }
}

/// Runs `script` with a ConfigMap at `/settings` and the given emptyDir at `/scratch`.
fn start(lab: &Lab, name: &str, resources: &Value, empty_dir: &Value, script: &str) {
    let container = json!({
        "name": "main",
        "image": BUSYBOX,
        "command": ["sh", "-ec", format!("{ZEROS}\n{script}\nexec sleep 1000")],
        "resources": resources,
        "volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}, {"name": "settings", "mountPath": "/settings"}],
    });
    let volumes =
        json!([{"name": "scratch", "emptyDir": empty_dir}, {"name": "settings", "configMap": {"name": "settings"}}]);
    lab.apply(json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "labels": {"test": "evictions"}},
        "spec": {"nodeName": NODE, "terminationGracePeriodSeconds": 1, "containers": [container], "volumes": volumes},
    }));
}

fn exec(lab: &Lab, pod: &str, script: &str) {
    lab.kubectl(&["exec", pod, "--", "sh", "-ec", &format!("{ZEROS}\n{script}")]);
}

fn number(wide: &Value) -> u64 {
    text(wide).parse().unwrap()
}

/// Waits until each of these pods holds at least so many MiB, and its total is within 2% of the kubelet's.
fn wait_for_the_kubelets_totals(lab: &Lab, pods: &[(&str, u64)]) -> Value {
    lab.wait_for_answer(&["storage", NODE], "the kubelet's totals", |answer| {
        let summary = lab.node(NODE).stats_summary();
        let compare = |(name, mebibytes): &(&str, u64)| {
            let ours = number(&items(&answer["pods"]).iter().find(|pod| pod["pod"] == *name)?["usedBytes"]);
            let theirs = items(&summary["pods"]).iter().find(|pod| pod["podRef"]["name"] == *name)?;
            let theirs = theirs["ephemeral-storage"]["usedBytes"].as_u64()?;
            let agrees = ours >= mebibytes * MIB && ours.abs_diff(theirs) * 50 <= theirs;
            agrees.then(|| format!("{name}: {ours} bytes, and {theirs} by the kubelet"))
        };
        println!("{}", pods.iter().map(compare).collect::<Option<Vec<_>>>()?.join("\n"));
        Some(answer.clone())
    })
}

fn wait_for_eviction(lab: &Lab, pod: &str, words: &str) {
    let status = eventually(PATIENCE, &format!("the eviction of {pod}"), || {
        Some(lab.get(&["pod", pod])["status"].clone()).filter(|status| status["reason"] == "Evicted")
    });
    assert!(text(&status["message"]).contains(words), "{status}");
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn each_eviction_for_storage_is_foretold_and_explained_afterwards() {
    let lab = Lab::up();
    let node = lab.add_node(NODE, "topology.kubernetes.io/zone=zone-a");
    node.configure_kubelet(&json!({"volumeStatsAggPeriod": "3s", "evictionPressureTransitionPeriod": "1s"}));
    let disk = SmallDisk::mount(node);
    node.boot();
    drop(disk);
    lab.install();

    lab.kubectl(&["create", "configmap", "settings", "--from-literal=colour=blue"]);
    let (none, of) = (json!({}), |kind: &str, size: &str| json!({kind: {"ephemeral-storage": size}}));
    let grow = "zeros 40 > /scratch/base; until [ -e /stop ]; do zeros 2 >> /grown; sleep 1; done";
    start(&lab, "growing", &none, &none, grow);
    start(&lab, "volume", &none, &json!({"sizeLimit": "40Mi"}), "zeros 34 > /scratch/data");
    let write = "zeros 31 > /data; zeros 2 | base64";
    start(&lab, "layer", &of("limits", "40Mi"), &none, write);
    start(&lab, "requested", &of("requests", "300Mi"), &none, "zeros 250 > /scratch/data");
    start(&lab, "idle", &none, &none, "echo started");
    lab.wait_for_pods("default", "test=evictions", 5);

    lab.wait_for_mention("emptydir-near-limit", "pod default/volume: scratch holds");
    let warnings = lab.wait_for_mention("emptydir-near-limit", "pod default/layer holds");
    assert!(warnings.contains("the writable layer of container main"), "{warnings}");
    wait_for_the_kubelets_totals(&lab, &[("volume", 34), ("layer", 33), ("requested", 250), ("idle", 0)]);
    exec(&lab, "volume", "zeros 10 > /scratch/more");
    exec(&lab, "layer", "zeros 10 > /more");
    wait_for_eviction(&lab, "volume", "Usage of EmptyDir volume");
    wait_for_eviction(&lab, "layer", "ephemeral local storage usage exceeds");

    let warning = lab.wait_for_mention("node-disk-pressure", "will be under DiskPressure");
    assert!(warning.contains("holds the writable layer of main in pod default/growing"), "{warning}");
    assert!(warning.contains("evicted next for nodefs: pod default/growing"), "{warning}");
    println!("{}", lab.nodewise(&["findings", "--rule", "node-disk-pressure"]).text());
    println!("{}", lab.nodewise(&["storage", NODE]).text());
    exec(&lab, "growing", "touch /stop");
    let storage = wait_for_the_kubelets_totals(&lab, &[("growing", 100)]);
    let node_fs = &storage["disks"][0]["fileSystems"][0];
    let left_over = items(&node_fs["shares"]).iter().find(|share| share["kind"] == "OTHER").unwrap();
    assert!(number(&left_over["usedBytes"]) < number(&node_fs["disk"]["capacityBytes"]) / 20, "{node_fs}");

    // The kubelet may look again when it has deleted the pod's emptyDir but not yet its layer. Unless those 40 MiB end the
    // pressure, it then evicts the next pod too.
    let excess = (number(&node_fs["disk"]["availableBytes"]) - THRESHOLD) / MIB + 20;
    exec(&lab, "growing", &format!("zeros {excess} > /more"));
    wait_for_eviction(&lab, "growing", "The node was low on resource: ephemeral-storage");
    lab.wait_until_clear("node-disk-pressure");
    for spared in ["requested", "idle"] {
        assert_eq!(lab.get(&["pod", spared])["status"]["phase"], "Running");
    }

    assert_explained_from_history(&lab);
}

/// Deletes the evicted pods, their Events and the aggregator's pod, and asks the new aggregator.
fn assert_explained_from_history(lab: &Lab) {
    lab.wait_for_answer(&["evictions", "-n", "default"], "three evictions", |answer| {
        items(&answer["evictions"]).len() == 3
    });
    lab.kubectl(&["delete", "pod", "volume", "layer", "growing"]);
    lab.kubectl(&["delete", "events", "--all"]);
    // Under pressure the kubelet deletes the sandbox image, which containerd 1.6 does not pin, and the lab has no registry.
    lab.node(NODE).exec("ctr -n k8s.io images import /lab/images/*pause*.tar");
    lab.kubectl(&["-n", "nodewise", "delete", "pod", "-l", AGGREGATOR]);
    lab.wait_for_pods("nodewise", AGGREGATOR, 1);
    lab.wait_for_nodewise();

    println!("{}", lab.nodewise(&["evictions"]).text());
    for (pod, cause, kind, name, mebibytes) in [
        ("volume", "emptydir-limit", "EMPTY_DIR", "scratch", 34),
        ("layer", "pod-ephemeral-limit", "WRITABLE_LAYER", "main", 31),
        ("growing", "node-pressure", "WRITABLE_LAYER", "main", 60),
    ] {
        let answer = lab.nodewise_json(&["evictions", &format!("default/{pod}")]);
        let [eviction] = items(&answer["evictions"]) else { panic!("{answer:#}") };
        assert_eq!([&eviction["cause"], &eviction["node"]], [cause, NODE]);
        let largest = items(&eviction["usage"]).iter().find(|usage| usage["source"] == "agent").unwrap();
        assert_eq!([&largest["kind"], &largest["name"]], [kind, name]);
        assert!(number(&largest["usedBytes"]) >= mebibytes * MIB, "{eviction:#}");
    }
}
