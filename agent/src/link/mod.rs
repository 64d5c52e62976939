//! The agent's stream to the aggregator.
//!
//! Nothing is queued: the latest report and the last few shutdown records are state, which each new stream sends
//! afresh. So an agent that nobody listens to uses no more memory than one that is heard.

mod backoff;
mod connect;
mod reports;
mod stream;

use std::{path::PathBuf, sync::Arc, time::Duration};

use nodewise_proto::ingest::MOST_MESSAGE_BYTES;
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};
use tonic::transport::Uri;
use tracing::warn;

use self::backoff::Backoff;
use crate::node::Node;

/// Leaves room for a report's header, and for the message around it.
const MOST_BODY_BYTES: usize = MOST_MESSAGE_BYTES - 1024;
/// A stream that lasted this long was healthy, and the wait after it starts over.
const HEALTHY_AFTER: Duration = Duration::from_secs(30);
/// During a shutdown, the next attempt may be the last.
const RETRY_DURING_SHUTDOWN: Duration = Duration::from_millis(500);

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Options {
    /// Where to report. With http:// there is no TLS and no token, which is for development only
    #[arg(long, value_name = "URL", value_parser = connect::parse_url)]
    aggregator: Option<Uri>,
    /// The CA of the aggregator's certificate, read again for each connection
    #[arg(long, value_name = "FILE", default_value = "/var/run/nodewise/ca/ca.crt")]
    certificate_authority: PathBuf,
    /// This pod's token for the audience `nodewise`, read again as the kubelet renews it
    #[arg(long, value_name = "FILE", default_value = "/var/run/nodewise/token/token")]
    token_file: PathBuf,
}

pub async fn run(node: Arc<Node>, options: Options) {
    let Some(url) = &options.aggregator else {
        return warn!("no --aggregator is given, so this agent only records shutdowns on its own disk");
    };
    let (latest, reports) = watch::channel(None);
    tokio::spawn(reports::run(Arc::clone(&node), latest));
    tokio::spawn(save_contexts(Arc::clone(&node)));

    let mut backoff = Backoff::default();
    let mut last_problem = String::new();
    loop {
        let started = Instant::now();
        let Err(problem) = stream::run(&node, url, &options, reports.clone()).await;
        if started.elapsed() > HEALTHY_AFTER {
            backoff = Backoff::default();
            last_problem.clear();
        }
        let problem = format!("{problem:#}");
        if problem != last_problem {
            warn!(aggregator = %url, problem, "not connected; trying again until it works");
            last_problem = problem;
        }
        tokio::select! {
            () = sleep(backoff.next_wait()) => {}
            () = hurry_during_shutdown(&node) => {}
        }
    }
}

async fn hurry_during_shutdown(node: &Node) {
    // `node` holds the sender, so the wait cannot fail.
    let _ = node.shutting_down.subscribe().wait_for(|shutting_down| *shutting_down).await;
    sleep(RETRY_DURING_SHUTDOWN).await;
}

/// Apart from the stream, so that a slow disk delays no acknowledgement.
async fn save_contexts(node: Arc<Node>) {
    let mut contexts = node.context.subscribe();
    let mut failing = false;
    while contexts.changed().await.is_ok() {
        let saver = Arc::clone(&node);
        let Ok(saved) = tokio::task::spawn_blocking(move || saver.save_context()).await else { return };
        if let (Err(error), false) = (&saved, failing) {
            let folder = node.state_dir.display();
            warn!(%error, %folder, "cannot save the pod list: check that --state-dir is writable and has room");
        }
        failing = saved.is_err();
        sleep(Duration::from_secs(1)).await;
    }
}
