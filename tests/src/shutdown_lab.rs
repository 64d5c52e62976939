//! A lab for powering nodes off: the aggregator has a node of its own, and each stage lasts 8 seconds.

use serde_json::{Value, json};

use crate::{BUSYBOX, Lab, LabNode, items};

/// The aggregator's node.
pub const HOME: &str = "home";
pub const WORKER: &str = "worker";
pub const STAGE_SECONDS: u32 = 8;
/// A node with this label gets no agent.
pub const UNWATCHED: &str = "unwatched";

/// Boots [`HOME`] and [`WORKER`], and installs nodewise.
pub fn prepare(lab: &Lab) {
    std::thread::scope(|scope| {
        for node in [HOME, WORKER].map(|name| add_node(lab, name)) {
            scope.spawn(move || node.boot());
        }
    });
    let watched =
        json!({"nodeSelectorTerms": [{"matchExpressions": [{"key": UNWATCHED, "operator": "DoesNotExist"}]}]});
    lab.install_with(&json!({
        "agent": {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": watched}}},
        "aggregator": {"nodeSelector": {"kubernetes.io/hostname": HOME}},
    }));
}

pub fn add_node<'a>(lab: &'a Lab, name: &'a str) -> LabNode<'a> {
    let node = lab.add_node(name, "");
    node.configure_kubelet(&json!({
        "shutdownGracePeriod": format!("{}s", 2 * STAGE_SECONDS),
        "shutdownGracePeriodCriticalPods": format!("{STAGE_SECONDS}s"),
    }));
    node
}

/// A script that exits this long after SIGTERM.
pub fn exits_after(seconds: f64) -> String {
    format!("trap 'sleep {seconds}; exit 0' TERM; sleep 86400 & wait")
}

/// A pod that runs a shell script on a node.
pub fn pod(node: &str, name: &str, script: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "labels": {"test": name}},
        "spec": {"nodeName": node, "containers": [{"name": "main", "image": BUSYBOX, "command": ["sh", "-c", script]}]},
    })
}

/// Creates the pods, and waits until they run.
pub fn start(lab: &Lab, pods: &[Value]) {
    lab.apply(json!({"apiVersion": "v1", "kind": "List", "items": pods}));
    for pod in pods {
        lab.wait_for_pods("default", &format!("test={}", pod["metadata"]["name"].as_str().expect("a name")), 1);
    }
}

pub fn remove_pods(lab: &Lab) {
    lab.kubectl(&["delete", "pods", "-l", "test", "--force", "--grace-period=0"]);
}

pub fn boot_id(lab: &Lab, node: &str) -> String {
    lab.get(&["node", node])["status"]["nodeInfo"]["bootID"].as_str().expect("a boot ID").into()
}

/// The node's plan, once it is armed and holds the witness and these pods, all started.
pub fn wait_for_plan(lab: &Lab, node: &str, names: &[&str]) -> Value {
    lab.wait_for_answer(&["shutdown", "plan", node], "the plan to hold the pods", |plan| {
        let pods = || items(&plan["stages"]).iter().flat_map(|stage| items(&stage["pods"]));
        let has = |field: &str, value: &str| pods().any(|pod| pod[field] == value && pod["pending"] == false);
        let is_ready = plan["logind"]["kubeletHoldsLock"] == true && has("role", "witness");
        (is_ready && names.iter().all(|name| has("name", name))).then(|| plan.clone())
    })
}

/// The exit status and the answer of `shutdown verify`, once the record of that boot is complete.
pub fn verify(lab: &Lab, node: &str, boot_id: &str) -> (Option<i32>, Value) {
    let outcome =
        lab.nodewise(&["shutdown", "verify", node, "--wait", "--timeout=2m", "--boot-id", boot_id, "-o", "json"]);
    (outcome.code, outcome.try_json().unwrap_or_else(|problem| panic!("{problem}")))
}
