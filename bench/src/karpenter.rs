//! `scale-down --from` on a large cluster of Karpenter's, with 800 instance types.
//!
//! The cluster is the one that `dump` reads, in nine NodePools. One workload in 13 also prefers separate hosts, and one
//! node in 100 is being drained, so its pods need a place too.

use std::{fs, path::Path};

use nodewise_model::{CAPACITY_TYPE_LABEL, HOSTNAME_LABEL, INSTANCE_TYPE_LABEL, ZONE_LABEL};
use nodewise_tests::{items, nodewise_command, run as run_once, text};
use serde_json::{Value, json};

use crate::{
    cluster::{Cluster, zone},
    dump::write_list,
    measure::{Run, report},
};

const FAMILIES: usize = 100;
const CORES: [usize; 8] = [2, 4, 8, 12, 16, 32, 48, 64];
const POOLS: usize = 9;

pub fn run(nodes: usize) -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("types.json"), instance_types().to_string())?;
    for is_full in [false, true] {
        let tenth = scale_down(Cluster { nodes: nodes / 10, is_full }, folder.path())?;
        let whole = scale_down(Cluster { nodes, is_full }, folder.path())?;
        report("  against a tenth of the size", whole.ratio(tenth));
    }
    Ok(())
}

fn scale_down(cluster: Cluster, folder: &Path) -> anyhow::Result<Run> {
    let dump = folder.join("dump.json");
    write_list(cluster.objects().flat_map(under_karpenter).chain((0..POOLS).map(node_pool)), &dump)?;
    let mut command = nodewise_command();
    command
        .args(["scale-down", "-o", "json", "--instance-types"])
        .arg(folder.join("types.json"))
        .arg("--from")
        .arg(dump);
    let answer = run_once(&mut command).json();
    let [deleted, replaced, kept] = ["delete", "replace", "none"]
        .map(|action| items(&answer["nodes"]).iter().filter(|node| node["karpenter"]["action"] == action).count());
    println!(
        "{} nodes, {} pods: {deleted} deleted, {replaced} replaced, {kept} kept",
        cluster.nodes,
        cluster.pod_count()
    );
    let run = Run::of(&command)?;
    report("  nodewise scale-down", run);
    Ok(run)
}

/// The object as it would be under Karpenter, and with a node its NodeClaim.
pub fn under_karpenter(mut object: Value) -> Vec<Value> {
    let name = text(&object["metadata"]["name"]).to_owned();
    let number =
        |name: &str| name.split(['-', '.']).nth(1).and_then(|digits| digits.parse::<usize>().ok()).unwrap_or(1);
    match text(&object["kind"]) {
        "Deployment" if name == "cluster-autoscaler" => {
            let container = json!({"name": "controller", "image": "karpenter/controller:1.13.0"});
            object["spec"]["template"]["spec"]["containers"] = json!([container]);
        }
        "Pod" if object["metadata"]["labels"]["app"].as_str().is_some_and(|app| number(app) % 13 == 0) => {
            let selector = json!({"matchLabels": {"app": object["metadata"]["labels"]["app"]}});
            object["spec"]["affinity"]["podAntiAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"] =
                json!([{"weight": 1, "podAffinityTerm": {"topologyKey": HOSTNAME_LABEL, "labelSelector": selector}}]);
        }
        "Node" => {
            let (index, cores) = (number(&name), text(&object["status"]["capacity"]["cpu"]).to_owned());
            let labels = &mut object["metadata"]["labels"];
            labels["karpenter.sh/nodepool"] = labels["eks.amazonaws.com/nodegroup"].clone();
            labels["karpenter.sh/initialized"] = "true".into();
            labels[CAPACITY_TYPE_LABEL] = "on-demand".into();
            labels[INSTANCE_TYPE_LABEL] = format!("m{}.{cores}cores", index % FAMILIES).into();
            let mut claim =
                json!({"apiVersion": "karpenter.sh/v1", "kind": "NodeClaim", "metadata": object["metadata"]});
            claim["status"] = json!({"nodeName": name, "providerID": object["spec"]["providerID"]});
            object["metadata"]["ownerReferences"] = json!([{"kind": "NodeClaim", "name": name}]);
            if index % 100 == 99 {
                object["spec"]["taints"] = json!([{"key": "karpenter.sh/disrupted", "effect": "NoSchedule"}]);
            }
            return vec![object, claim];
        }
        _ => {}
    }
    vec![object]
}

pub fn node_pool(index: usize) -> Value {
    let requirements = json!([
        {"key": CAPACITY_TYPE_LABEL, "operator": "In", "values": ["on-demand"]},
        {"key": "karpenter.k8s.aws/instance-generation", "operator": "Gte", "values": ["0"]},
        {"key": "karpenter.k8s.aws/instance-family", "operator": "Exists", "minValues": 3},
    ]);
    json!({
        "apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": format!("pool-{index}")},
        "spec": {"limits": {"cpu": "20000"}, "template": {"spec": {"requirements": requirements}}},
    })
}

pub fn instance_types() -> Value {
    let instance_type = |family: usize, cores: usize| {
        let price = cores as f64 * (0.04 + family as f64 / 10_000.0);
        let offering = |(index, (capacity_type, share)): (usize, (&str, f64))| {
            let terms = [(CAPACITY_TYPE_LABEL, capacity_type), (ZONE_LABEL, zone(index))];
            json!({"Price": price * share, "Requirements": terms.map(|(key, value)| json!({"key": key, "values": [value]}))})
        };
        let offerings = (0..3).flat_map(|zone| [("on-demand", 1.0), ("spot", 0.4)].map(|sold| (zone, sold)));
        json!({
            "name": format!("m{family}.{cores}cores"), "architecture": "amd64", "operatingSystems": ["linux"],
            "resources": {"cpu": cores, "memory": format!("{}Gi", cores * 4), "pods": 110, "ephemeral-storage": "80Gi"},
            "overhead": {"cpu": "80m", "memory": "1Gi"},
            "offerings": offerings.map(offering).collect::<Value>(),
        })
    };
    (0..FAMILIES).flat_map(|family| CORES.map(|cores| instance_type(family, cores))).collect()
}
