//! `nodewise-agent`: inspects one node, witnesses its shutdown, and streams both to the aggregator.

mod health;
mod host_options;
mod inspect;
mod kubelet_scan;
mod link;
mod mount_changes;
mod node;
mod privileges;
mod storage_scan;
mod witness;

use std::{future::pending, path::PathBuf, process::ExitCode, sync::Arc, time::Duration};

use anyhow::Context;
use clap::{Args, Parser, Subcommand};
use nodewise_host::HostRoot;
use nodewise_tasks::resume_panic;
use tokio::task::JoinSet;

use crate::{host_options::HostOptions, node::Node};

/// Longer than the pause between two reads, since starting a thread costs more than most of them.
const IDLE_THREAD_LIFE: Duration = Duration::from_secs(40);

#[derive(Debug, Parser)]
#[command(version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Watch this node and report to the aggregator, as the DaemonSet does
    Run(RunOptions),
    /// Inspect one node once, with no cluster
    Inspect(inspect::Options),
    /// The disposable process that --probe-mounts starts
    #[command(hide = true)]
    ProbeMount { path: PathBuf },
}

#[derive(Debug, Args)]
struct RunOptions {
    #[command(flatten)]
    host: HostOptions,
    #[command(flatten)]
    storage: storage_scan::Options,
    #[command(flatten)]
    link: link::Options,
    #[command(flatten)]
    logging: nodewise_logging::Logging,
}

fn main() -> anyhow::Result<ExitCode> {
    match Arguments::parse().command {
        Command::Inspect(options) => inspect::run(&options),
        Command::ProbeMount { path } => Ok(storage_scan::probe_mount(&path)),
        Command::Run(options) => run(options).map(|()| ExitCode::SUCCESS),
    }
}

fn run(RunOptions { host, storage, link, logging }: RunOptions) -> anyhow::Result<()> {
    logging.start();
    nodewise_tasks::log_panics();
    let name = host.node.clone().filter(|name| !name.is_empty());
    let name = name.context("the node's name is unknown: give --node, or set NODE_NAME from spec.nodeName")?;
    privileges::drop_all(&host.state_dir(), storage.deleted_files)?;
    // This fails only if a provider is installed already.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();

    let node = Arc::new(Node::new(name, HostRoot::new(&host.host_root), host.state_dir()));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().thread_keep_alive(IDLE_THREAD_LIFE).build()?;
    let result = runtime.block_on(async {
        let mut supervisors = JoinSet::new();
        supervisors.spawn(kubelet_scan::run(Arc::clone(&node), host.kubelet));
        supervisors.spawn(storage_scan::run(Arc::clone(&node), storage));
        supervisors.spawn(link::run(Arc::clone(&node), link));
        // If a supervisor itself panics, the process ends and the kubelet restarts it.
        let supervisor_panic = async {
            while let Some(ended) = supervisors.join_next().await {
                resume_panic(ended).await;
            }
            pending().await
        };
        tokio::select! {
            result = witness::run(node) => result,
            never = supervisor_panic => never,
        }
    });
    // A thread may be stuck on a hung mount, and waiting for it would keep the pod from being deleted.
    runtime.shutdown_background();
    result
}
