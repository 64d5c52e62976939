//! The lab that the tests share: the aggregator on an ordinary node, and the guest.

use std::{fs, time::Duration};

use nodewise_tests::{Attempt, Lab, eventually, items, repository, run_with_input, shutdown_lab::HOME};
use serde_json::{Value, json};

pub const GUEST: &str = "guest";
/// The address of the Service in `nfs-server.yaml`.
pub const NFS_SERVER: &str = "10.96.0.49";
/// Emulation is many times slower than the machine, and the agent rests in proportion to the CPU time that it takes.
const PATIENCE: Duration = Duration::from_secs(900);
const STAGE_SECONDS: u32 = 45;

/// The lab, with no pod of an earlier test.
pub fn lab() -> Lab {
    let lab = Lab::shared(module_path!(), |lab| {
        lab.add_node(HOME, "").boot();
        lab.install();
        let guest = lab.add_guest(GUEST);
        guest.configure_kubelet(&json!({
            "shutdownGracePeriod": format!("{}s", 2 * STAGE_SECONDS),
            "shutdownGracePeriodCriticalPods": format!("{STAGE_SECONDS}s"),
            "volumeStatsAggPeriod": "15s",
        }));
        guest.boot();
    });
    // The server goes last, since the others' volumes cannot be unmounted without it.
    for selector in ["test,test!=nfs-server", "test"] {
        lab.kubectl(&["delete", "pods", "-l", selector, "--timeout=15m"]);
    }
    wait_for_answer(&lab, &[], "the guest's report", |summary| summary["inspectedNodeCount"] == 2);
    lab
}

/// Like [`eventually`], with the patience that the guest needs, and with pauses that leave it the machine's cores.
#[track_caller]
pub fn wait_until<A: Attempt>(what: &str, mut attempt: impl FnMut() -> A) -> A::Value {
    eventually(PATIENCE, what, || attempt().into_result().inspect_err(|_| std::thread::sleep(Duration::from_secs(3))))
}

/// Repeats a call of the command line until `accept` takes its answer, and returns that answer.
#[track_caller]
pub fn wait_for_answer(lab: &Lab, arguments: &[&str], what: &str, mut accept: impl FnMut(&Value) -> bool) -> Value {
    wait_until(what, || {
        let answer = lab.nodewise(&[arguments, &["-o", "json"]].concat()).try_json()?;
        if accept(&answer) { Ok(answer) } else { Err(format!("{answer:#}")) }
    })
}

/// The guest's plan, once the agent has seen the kubelet's lock, no pod is pending, and `accept` takes it.
#[track_caller]
pub fn wait_for_plan(lab: &Lab, accept: impl Fn(&Value) -> bool) -> Value {
    wait_for_answer(lab, &["shutdown", "plan", GUEST], "the plan", |plan| {
        let pods = || items(&plan["stages"]).iter().flat_map(|stage| items(&stage["pods"]));
        let has_all = pods().any(|pod| pod["role"] == "witness") && pods().all(|pod| pod["pending"] == false);
        plan["logind"]["kubeletHoldsLock"] == true && has_all && accept(plan)
    })
}

/// Applies a manifest, and waits until its pod of this name is Ready.
pub fn start(lab: &Lab, pod: &str, manifest: &str) {
    lab.apply(manifest);
    lab.kubectl(&["wait", "--for=condition=Ready", "--timeout=15m", "pod", pod]);
}

/// Starts the NFS server with these lines added to its pod's spec.
pub fn start_nfs_server(lab: &Lab, spec: &str) {
    let manifest = include_str!("nfs-server.yaml").replace("  nodeName:", &format!("{spec}\n  nodeName:"));
    start(lab, "nfs-server", &manifest);
}

pub fn start_nfs_writer(lab: &Lab) {
    start(lab, "writer", include_str!("nfs-writer.yaml"));
}

/// Waits until no rule lacks its evidence on the guest, and none warns of it.
#[track_caller]
pub fn wait_until_healthy(lab: &Lab) {
    wait_for_answer(lab, &["findings", "--node", GUEST], "a healthy node", |answer| {
        items(&answer["findings"]).iter().all(|finding| finding["severity"] == "info")
            && items(&answer["notChecked"]).iter().all(|gap| gap["missingEvidence"] != true)
    });
}

/// Saves some of the guest's files as `target/vm-recordings/NAME.txt`. `part` is an argument of `tests/vm/record`.
pub fn record(lab: &Lab, part: &str, name: &str) {
    let files = run_with_input(lab.node(GUEST).command("sh").args(["-s", part]), include_str!("record")).text();
    let folder = repository().join("target/vm-recordings");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(format!("{name}.txt")), files).unwrap();
}
