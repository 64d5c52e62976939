//! `scale-down --from` on a large dump, against jq doing no more than parse it. Then the same as YAML, and with bare pods.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
    process::Command,
};

use anyhow::ensure;
use nodewise_model::units;
use nodewise_tests::{items, nodewise_command, run as run_once};
use serde_json::Value;

use crate::{
    cluster::Cluster,
    measure::{Run, report},
    yaml,
};

pub fn run(nodes: usize) -> anyhow::Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    let of_json = |cluster: Cluster| {
        write_list(cluster.objects(), file.path())?;
        scale_down(cluster, "JSON", file.path())
    };
    for is_full in [false, true] {
        let cluster = Cluster { nodes, is_full };
        let (tenth, _) = of_json(Cluster { nodes: nodes / 10, is_full })?;
        let (whole, verdicts) = of_json(cluster)?;
        report("  against a tenth of the size", whole.ratio(tenth));
        if !is_full {
            let peer = Run::of(Command::new("jq").arg(".items | length").arg(file.path()))?;
            report("  jq '.items | length'", peer);
            report("  against jq", whole.ratio(peer));

            yaml::write_list(cluster.objects(), file.path())?;
            let (of_yaml, same_verdicts) = scale_down(cluster, "YAML", file.path())?;
            ensure!(same_verdicts == verdicts, "the YAML gives other verdicts than the JSON");
            report("  against the JSON", of_yaml.ratio(whole));
        }
    }
    let cluster = Cluster::with_room(nodes / 5);
    for (form, are_alike) in [("JSON with every pod bare", true), ("JSON with every pod bare and different", false)] {
        write_list(cluster.objects().filter_map(|object| without_workloads(object, are_alike)), file.path())?;
        scale_down(cluster, form, file.path())?;
    }
    Ok(())
}

/// Leaves out the workloads, and takes their pods from them. Unless they are alike, each pod is named in its label and
/// its container, as by `kubectl run`.
fn without_workloads(mut object: Value, are_alike: bool) -> Option<Value> {
    if object["kind"] == "Pod" {
        object["metadata"].as_object_mut()?.remove("ownerReferences");
        if !are_alike {
            let name = object["metadata"]["name"].clone();
            object["metadata"]["labels"]["run"] = name.clone();
            object["spec"]["containers"][0]["name"] = name.clone();
            object["status"]["containerStatuses"][0]["name"] = name;
        }
    }
    (object["apiVersion"] != "apps/v1" || object["metadata"]["name"] == "cluster-autoscaler").then_some(object)
}

/// Returns the cost, and the nodes of the answer.
fn scale_down(cluster: Cluster, form: &str, path: &Path) -> anyhow::Result<(Run, Value)> {
    let mut command = nodewise_command();
    command.args(["scale-down", "-o", "json", "--from"]).arg(path);
    let nodes = run_once(&mut command).json()["nodes"].take();
    let count = |test: &dyn Fn(&Value) -> bool| items(&nodes).iter().filter(|node| test(node)).count();
    let (removable, stuck) =
        (count(&|node| node["removable"] == true), count(&|node| node["reason"] == "NoPlaceToMovePods"));
    let size = units::bytes(path.metadata()?.len());
    println!(
        "{} nodes, {} pods, {size} of {form}: {removable} removable, {stuck} with no place for a pod",
        cluster.nodes,
        cluster.pod_count()
    );
    let run = Run::of(&command)?;
    report("  nodewise scale-down", run);
    Ok((run, nodes))
}

pub fn write_list(objects: impl Iterator<Item = Value>, path: &Path) -> anyhow::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    write!(file, r#"{{"apiVersion":"v1","items":["#)?;
    for (index, object) in objects.enumerate() {
        write!(file, "{}{object}", if index == 0 { "" } else { ",\n" })?;
    }
    writeln!(file, r#"],"kind":"List"}}"#)?;
    Ok(file.flush()?)
}
