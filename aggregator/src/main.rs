//! `nodewise-aggregator`: joins the agents' reports with the cluster, keeps history and answers queries.

mod api_problem;
mod connections;
mod history;
mod identity;
mod ingest;
mod instance_types;
mod listener;
mod metrics;
mod options;
mod own_objects;
mod ports;
mod publish;
mod queries;
mod rate_limiter;
mod refusal;
mod tls;

use std::{process::ExitCode, sync::Arc, time::Duration};

use anyhow::{Context, anyhow};
use clap::Parser;
use jiff::Timestamp;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nodewise_api_client::{ApiServer, NoKubeconfig, Retries, Selection};
use nodewise_engine::Engine;
use nodewise_rules::{Agents, World};
use tokio::{
    signal::unix::{SignalKind, signal},
    time::timeout,
};
use tokio_util::sync::CancellationToken;
use tracing::{error, info};

use crate::{metrics::Metrics, options::Options};

/// A cluster is millions of small values that one thread makes and another frees, which fragments glibc's heaps.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Together, these two are within a pod's default grace period.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);
const LAST_BACKUP_TIMEOUT: Duration = Duration::from_secs(15);
/// An idle thread keeps the pages that it last allocated from, and no other can use them until it ends.
const THREAD_KEEP_ALIVE: Duration = Duration::from_millis(50);

fn main() -> anyhow::Result<ExitCode> {
    // Freed pages go back to the kernel at once. Otherwise they are reused for streams' buffers, of which most is never
    // written, and stay resident with them.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    let options = Options::parse();
    options.logging.start();
    nodewise_tasks::log_panics();
    // This fails only if a provider is installed already.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    // Each agent takes a descriptor, and container runtimes start at 1,024. A failure shows when they run out.
    let _ = getrlimit(Resource::RLIMIT_NOFILE).and_then(|(_, hard)| setrlimit(Resource::RLIMIT_NOFILE, hard, hard));

    let runtime =
        tokio::runtime::Builder::new_multi_thread().enable_all().thread_keep_alive(THREAD_KEEP_ALIVE).build()?;
    let result = runtime.block_on(run(options));
    // A long query is not waited for.
    runtime.shutdown_background();
    Ok(result.map_or_else(
        |problem| {
            error!(problem = format!("{problem:#}"), "cannot go on");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    ))
}

async fn run(options: Options) -> anyhow::Result<()> {
    let (mut terminated, mut interrupted) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let api_server = ApiServer::load(&Selection::default()).await.map_err(|error| {
        let advice = "no cluster is configured: run in a pod that has a token, or set KUBECONFIG";
        if error.is::<NoKubeconfig>() { error.context(advice) } else { error }
    })?;
    let client = api_server.client(Retries::On)?;
    // Watches, reviews and publishing pace themselves. The client's own retries would hide a 429 or a 503 from them,
    // and multiply their requests just when the server asks for fewer.
    let paced_client = api_server.client(Retries::Off)?;

    let mut world = World::default();
    world.agents = if options.no_agents { Agents::Disabled } else { Agents::Expected { since: Timestamp::now() } };
    world.options = Arc::new(options.for_rules());
    let engine = Engine::new(world);
    let metrics = Metrics::default();
    let (store, recorder) = history::open(&options.history, &engine, &metrics)?;
    let (stop, recorder_ended) = (CancellationToken::new(), CancellationToken::new());
    let mut recording = tokio::spawn(recorder.run(stop.clone(), metrics.clone()));
    // The past comes back before anything is served or watched, so that no answer lacks it and no finding opens twice.
    let backup = history::Backup::start(&options.history, &client, options.namespace(&client), &store, &metrics).await;
    if let Err(problem) = ports::open(&options, &client, &paced_client, &engine, &store, &metrics).await {
        // The recorder's thread waits on the runtime's timers, and would panic if the runtime ended first.
        stop.cancel();
        let _ = timeout(FLUSH_TIMEOUT, recording).await;
        return Err(problem);
    }

    let backing_up = backup.map(|backup| tokio::spawn(backup.run(recorder_ended.clone(), metrics.clone())));
    let watching = tokio::spawn(nodewise_engine::watch::run(engine.clone(), paced_client.clone()));
    tokio::spawn(instance_types::run(options.instance_types, engine.clone(), metrics.clone()));
    tokio::spawn(metrics::measure_held_nodes(engine.clone(), metrics.clone()));
    tokio::spawn(publish::run(options.publish, paced_client, engine.clone(), store, metrics.clone(), stop.clone()));
    metrics.set_ready(true);
    info!(version = env!("CARGO_PKG_VERSION"), "ready");

    // These restart their own tasks, and end only if that fails too. The kubelet then restarts the process, which is
    // better than answers that look current and are not.
    let failed = |part| Err(anyhow!("{part} stopped, which is a bug: please report it with this log"));
    let result = tokio::select! {
        _ = terminated.recv() => Ok(()),
        _ = interrupted.recv() => Ok(()),
        () = engine.run() => failed("the rules"),
        _ = watching => failed("the watches"),
        _ = &mut recording => return failed("history"),
    };
    info!("stopping");
    metrics.set_ready(false);
    stop.cancel();
    timeout(FLUSH_TIMEOUT, recording).await.context("history was not written in time: check the store's disk")??;
    recorder_ended.cancel();
    if let Some(backing_up) = backing_up {
        let saved = timeout(LAST_BACKUP_TIMEOUT, backing_up).await;
        saved.context("history was not backed up in time: check the API server")??;
    }
    result
}
