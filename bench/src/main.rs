//! Benchmarks of nodewise, each against its peer in the same run. `bench/run` builds the shipped profile and calls this.
//!
//! All load goes to loopback or to the lab, and ends by itself. Nothing here passes or fails: it prints figures.

mod agent;
mod aggregator;
mod cluster;
mod drain;
mod dump;
mod host;
mod karpenter;
mod lab;
mod load;
mod measure;
mod node_report;
mod query_storm;
mod shapes;
mod soak;
mod walk;
mod yaml;

use std::time::Duration;

use clap::Parser;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

#[derive(Debug, Parser)]
enum Benchmark {
    /// The agent's memory, CPU and traffic on a quiet node, against prometheus-node-exporter
    Agent {
        #[arg(long, default_value_t = 10)]
        minutes: u32,
    },
    /// One walk of a large emptyDir against `du -sx`, then the agent's CPU while it keeps measuring it
    Walk {
        #[arg(long, default_value_t = 1_000_000)]
        files: usize,
        /// At least this long, and then until the next walk starts
        #[arg(long, default_value_t = 10)]
        minutes: u32,
        /// Without `du` each minute in the kubelet's place, so that the files may leave the cache
        #[arg(long)]
        alone: bool,
    },
    /// `scale-down --from` against jq, at full size and a tenth of it, with room to spare and with none, as YAML, and with bare pods
    Dump {
        #[arg(long, default_value_t = 5000)]
        nodes: usize,
    },
    /// `scale-down --from` on Karpenter's nodes with 800 instance types, in the same sizes
    Karpenter {
        #[arg(long, default_value_t = 5000)]
        nodes: usize,
    },
    /// `drain` of a fifth of the nodes, as a drain, a rolling upgrade and an outage, against jq on the same dump
    Drain {
        #[arg(long, default_value_t = 5000)]
        nodes: usize,
    },
    /// How each command's CPU and memory grow with ten times the input, on clusters of awkward shapes
    Shapes(shapes::Options),
    /// The aggregator's memory, freshness, query times and restart, with a TLS stream for each node
    Aggregator {
        #[arg(long, default_value_t = 5000)]
        nodes: usize,
        /// How long to measure under 200 pod changes a second
        #[arg(long, default_value_t = 2)]
        minutes: u32,
    },
    /// Memory, descriptors and threads of both programs under constant change
    Soak {
        #[arg(long, default_value_t = 30)]
        minutes: u32,
    },
    /// The aggregator on the lab's real API server, and an agent on a real node. Needs root
    Lab {
        #[arg(long, default_value_t = 500)]
        nodes: usize,
    },
}

fn main() -> anyhow::Result<()> {
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let (_, hard_limit) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, hard_limit, hard_limit)?;
    let span = |minutes| Duration::from_secs(60) * minutes;
    match Benchmark::parse() {
        Benchmark::Agent { minutes } => agent::run(span(minutes)),
        Benchmark::Walk { files, minutes, alone } => walk::run(files, span(minutes), alone),
        Benchmark::Dump { nodes } => dump::run(nodes),
        Benchmark::Karpenter { nodes } => karpenter::run(nodes),
        Benchmark::Drain { nodes } => drain::run(nodes),
        Benchmark::Shapes(options) => shapes::run(&options),
        Benchmark::Aggregator { nodes, minutes } => aggregator::run(nodes, span(minutes)),
        Benchmark::Soak { minutes } => soak::run(span(minutes)),
        Benchmark::Lab { nodes } => lab::run(nodes),
    }
}
