//! How each command's cost grows from a cluster to one ten times its size, on shapes that invite a product of two sizes.

mod catalogue;
mod sketch;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Context, bail};
use clap::builder::{PossibleValue, PossibleValuesParser};
use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};
use nodewise_model::units;
use nodewise_tests::binary;

use self::{
    catalogue::{SHAPES, Shape},
    sketch::Sketch,
};
use crate::{cluster::node_name, dump::write_list, karpenter};

/// Ten times the input may take this many times the CPU and the memory.
const MAX_GROWTH: f64 = 12.0;
/// The status of GNU time when its command is killed at the limit on CPU.
const KILLED: i32 = 128 + 9;
const COMMANDS: [&str; 9] =
    ["findings", "scale-down", "by-fix", "pending", "drain", "node", "zones", "storage", "check"];

#[derive(Debug, clap::Args)]
pub struct Options {
    /// Only these shapes
    #[arg(value_parser = PossibleValuesParser::new(SHAPES.iter().map(|one| PossibleValue::new(one.name).help(one.about))))]
    shapes: Vec<String>,
    /// Only these commands
    #[arg(long, value_delimiter = ',', value_parser = COMMANDS)]
    commands: Vec<String>,
    /// Give every shape's nodes to Karpenter
    #[arg(long)]
    karpenter: bool,
    /// The larger size
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u16).range(200..))]
    nodes: u16,
    /// A run is ended when it has taken this much CPU
    #[arg(long, default_value_t = 20)]
    cpu_seconds: u32,
    /// Each figure is the least of this many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Leave the dumps and manifests in this folder, for a profiler
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
struct Cost {
    cpu: Duration,
    peak: u64,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let is_chosen = |chosen: &[String], name: &str| chosen.is_empty() || chosen.iter().any(|one| one == name);
    let (sizes, mut over) = ([options.nodes / 10, options.nodes].map(usize::from), Vec::new());
    for shape in SHAPES.iter().filter(|shape| is_chosen(&options.shapes, shape.name)) {
        let folders = sizes.map(|nodes| match &options.keep {
            Some(kept) => kept.join(format!("{}-{nodes}", shape.name)),
            None => scratch.path().join(nodes.to_string()),
        });
        let [small, large] =
            [write(shape, sizes[0], &folders[0], options)?, write(shape, sizes[1], &folders[1], options)?];
        println!(
            "{}: {}. {}, {:.1} times the input",
            shape.name,
            shape.about,
            units::bytes(large),
            ratio(large, small)
        );
        for command in COMMANDS.into_iter().filter(|command| is_chosen(&options.commands, command)) {
            let costs = [least(command, &folders[0], options)?, least(command, &folders[1], options)?];
            let (figures, is_within) = match costs {
                [Some(small), Some(large)] => growth(small, large),
                _ => (format!("ended after {} s of CPU", options.cpu_seconds), false),
            };
            println!("  {command:<12}{figures}{}", if is_within { "" } else { "  OVER" });
            over.extend((!is_within).then(|| format!("{} {command}", shape.name)));
        }
    }
    println!("Over {MAX_GROWTH} times: {}", if over.is_empty() { "none".into() } else { over.join(", ") });
    Ok(())
}

/// Returns the size of the dump.
fn write(shape: &Shape, nodes: usize, folder: &Path, options: &Options) -> anyhow::Result<u64> {
    let mut sketch = Sketch::new(nodes);
    (shape.apply)(&mut sketch);
    sketch.has_karpenter |= options.karpenter;
    fs::create_dir_all(folder)?;
    let types = if sketch.has_karpenter { karpenter::instance_types().to_string() } else { String::new() };
    fs::write(folder.join("types.json"), types)?;
    write_list(sketch.manifests(), &folder.join("manifests.json"))?;
    write_list(sketch.objects(), &folder.join("dump.json"))?;
    Ok(folder.join("dump.json").metadata()?.len())
}

fn growth(small: Cost, large: Cost) -> (String, bool) {
    let (cpu, memory) = (large.cpu.div_duration_f64(small.cpu), ratio(large.peak, small.peak));
    let figures = format!(
        "CPU {:>5} to {:>5} ms, {cpu:>5.1} times; memory {:>9} to {:>9}, {memory:>4.1} times",
        small.cpu.as_millis(),
        large.cpu.as_millis(),
        units::bytes(small.peak),
        units::bytes(large.peak)
    );
    (figures, cpu <= MAX_GROWTH && memory <= MAX_GROWTH)
}

fn ratio(one: u64, other: u64) -> f64 {
    one as f64 / other as f64
}

/// `None` if a run reaches the limit on CPU.
fn least(command: &str, folder: &Path, options: &Options) -> anyhow::Result<Option<Cost>> {
    let costs = (0..options.runs).map(|_| once(command, folder, options.cpu_seconds).transpose());
    let costs: Option<anyhow::Result<Vec<Cost>>> = costs.collect();
    Ok(costs.transpose()?.and_then(|costs| costs.into_iter().min_by_key(|cost| cost.cpu)))
}

fn once(command: &str, folder: &Path, cpu_seconds: u32) -> anyhow::Result<Option<Cost>> {
    let mut timed = Command::new("time");
    timed.args(["-f", "%M", "prlimit", &format!("--cpu={cpu_seconds}")]).arg(binary("nodewise"));
    match command {
        "by-fix" => timed.args(["scale-down", "--by-fix"]),
        "drain" => timed.args(["drain", "-l", "fifth=0"]),
        "node" => timed.args(["node", &node_name(0)]),
        "check" => timed.arg("check").arg(folder.join("manifests.json")),
        _ => timed.arg(command),
    };
    timed.args(["-o", "json", "--from"]).arg(folder.join("dump.json")).stdout(Stdio::null());
    if folder.join("types.json").metadata()?.len() > 0 {
        timed.arg("--instance-types").arg(folder.join("types.json"));
    }
    // GNU time gives hundredths of a second, which is too coarse for the smaller size.
    let before = cpu_of_children()?;
    let output = timed.output().context("GNU time is needed: install Debian's `time`")?;
    let (cpu, stderr) = (cpu_of_children()? - before, String::from_utf8_lossy(&output.stderr));
    match (output.status.code(), stderr.lines().last().and_then(|line| line.parse::<u64>().ok())) {
        (Some(0 | 1 | 3), Some(kibibytes)) => Ok(Some(Cost { cpu, peak: kibibytes << 10 })),
        (Some(KILLED), _) => Ok(None),
        _ => bail!("{timed:?} failed: {stderr}"),
    }
}

fn cpu_of_children() -> anyhow::Result<Duration> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok(Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds().try_into()?))
}
