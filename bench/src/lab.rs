//! The installed chart on the lab: a real API server with many API-only nodes, and one real node.

use std::{
    thread::{self, sleep},
    time::{Duration, Instant},
};

use anyhow::Context;
use nodewise_tests::{Lab, items, run_with_input};
use serde_json::{Value, json};

use crate::{
    cluster::Cluster,
    measure::{Usage, report, share_of_core},
};

const REAL_NODE: &str = "real";
const WRITERS: usize = 4;

pub fn run(nodes: usize) -> anyhow::Result<()> {
    let lab = Lab::up();
    lab.boot_nodes(&[(REAL_NODE, "eu-north-1a")]);
    lab.install();
    let cluster = Cluster::with_room(nodes);
    create(&lab, cluster);
    let is_whole = |summary: &Value| summary["podCount"].as_u64() >= Some(cluster.pod_count() as u64);
    lab.wait_for_answer(&[], "every pod", is_whole);
    println!("{nodes} API-only nodes and {} pods on a real API server", cluster.pod_count());

    let asked = Instant::now();
    let judged = items(&lab.nodewise_json(&["scale-down"])["nodes"]).len();
    report(&format!("`scale-down` on {judged} nodes, by port-forward"), format!("{:.2?}", asked.elapsed()));
    let usage = |program: &str| {
        let file = |name: &str| lab.node(REAL_NODE).exec(&format!("cat /proc/$(pgrep -of '^[/a-z]*{program}')/{name}"));
        Usage::parse(&file("status"), &file("stat")).with_context(|| format!("{program} is not running"))
    };
    let (started, before) = (Instant::now(), usage("nodewise-agent")?);
    sleep(Duration::from_secs(60));
    let agent = usage("nodewise-agent")?;
    report("the aggregator", usage("nodewise-aggregator")?);
    report(
        "the real node's agent, with logind",
        format!("{agent}; {}", share_of_core(agent.cpu - before.cpu, started.elapsed())),
    );
    Ok(())
}

/// Only nodes and bare pods, since real controllers would replace generated workloads' pods with their own.
fn create(lab: &Lab, cluster: Cluster) {
    let mut objects: Vec<Value> =
        cluster.objects().filter(|object| object["kind"] == "Node" || object["kind"] == "Pod").collect();
    for object in &mut objects {
        let metadata = object["metadata"].take();
        object["metadata"] = json!({"name": metadata["name"], "labels": metadata["labels"]});
        if object["kind"] == "Node" {
            // Keeps the real DaemonSet off nodes that have no kubelet.
            object["metadata"]["labels"]["kubernetes.io/os"] = "windows".into();
        } else {
            object["metadata"]["annotations"] = json!({"cluster-autoscaler.kubernetes.io/safe-to-evict": "true"});
        }
    }
    let (nodes, pods) = objects.split_at(cluster.nodes);
    for batch in [nodes, pods] {
        thread::scope(|scope| {
            for part in batch.chunks(batch.len().div_ceil(WRITERS)) {
                let mut kubectl = lab.command("kubectl");
                kubectl.args(["create", "--validate=false", "-o", "name", "-f", "-"]);
                let list = json!({"apiVersion": "v1", "kind": "List", "items": part}).to_string();
                scope.spawn(move || run_with_input(&mut kubectl, list.as_bytes()).text());
            }
        });
    }
}
