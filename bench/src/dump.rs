//! `scale-down --from` on a large dump, against jq doing no more than parse it.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
    process::Command,
};

use nodewise_model::units;
use nodewise_tests::{items, nodewise_command, run as run_once};

use crate::{
    cluster::Cluster,
    measure::{Run, report},
};

pub fn run(nodes: usize) -> anyhow::Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    for is_full in [false, true] {
        let tenth = scale_down(Cluster { nodes: nodes / 10, is_full }, file.path())?;
        let whole = scale_down(Cluster { nodes, is_full }, file.path())?;
        report("  against a tenth of the size", whole.ratio(tenth));
        if !is_full {
            let peer = Run::of(Command::new("jq").arg(".items | length").arg(file.path()))?;
            report("  jq '.items | length'", peer);
            report("  against jq", whole.ratio(peer));
        }
    }
    Ok(())
}

fn scale_down(cluster: Cluster, path: &Path) -> anyhow::Result<Run> {
    write_list(cluster.objects(), path)?;
    let mut command = nodewise_command();
    command.args(["scale-down", "-o", "json", "--from"]).arg(path);
    let answer = run_once(&mut command).json();
    let count =
        |test: &dyn Fn(&serde_json::Value) -> bool| items(&answer["nodes"]).iter().filter(|node| test(node)).count();
    let (removable, stuck) =
        (count(&|node| node["removable"] == true), count(&|node| node["reason"] == "NoPlaceToMovePods"));
    let size = units::bytes(path.metadata()?.len());
    println!(
        "{} nodes, {} pods, {size}: {removable} removable, {stuck} with no place for a pod",
        cluster.nodes,
        cluster.pod_count()
    );
    let run = Run::of(&command)?;
    report("  nodewise scale-down", run);
    Ok(run)
}

pub fn write_list(objects: impl Iterator<Item = serde_json::Value>, path: &Path) -> anyhow::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    write!(file, r#"{{"apiVersion":"v1","items":["#)?;
    for (index, object) in objects.enumerate() {
        write!(file, "{}{object}", if index == 0 { "" } else { ",\n" })?;
    }
    writeln!(file, r#"],"kind":"List"}}"#)?;
    Ok(file.flush()?)
}
