//! Findings as Kubernetes Events and NodeConditions, for those who ask for them.
//!
//! These are the only writes that nodewise makes outside its own namespace. Only warnings and worse that are not
//! silenced are published, and slowly enough not to burden the API server.

mod conditions;
mod events;

use std::time::Duration;

use nodewise_engine::Engine;
use nodewise_proto::{Severity, v1::Finding};
use tokio_util::sync::CancellationToken;

use crate::{history::Store, metrics::Metrics};

const BETWEEN_WRITES: Duration = Duration::from_millis(200);
const AFTER_FAILURE: Duration = Duration::from_secs(5);
const WRITE_TIMEOUT: Duration = Duration::from_secs(15);
/// The longest note that the API takes for an Event.
const MOST_MESSAGE_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, clap::Args)]
#[group(id = "publish")]
#[command(next_help_heading = "Publishing")]
pub struct Options {
    /// Write an Event when a finding opens, changes severity or clears (needs `create` on events.k8s.io events)
    #[arg(long)]
    pub publish_events: bool,

    /// Keep a condition on each node for each rule that names it (needs `patch` on nodes/status)
    #[arg(long)]
    pub publish_node_conditions: bool,
}

/// Publishes what the options ask for, until `stop`.
pub async fn run(
    options: Options,
    client: kube::Client,
    engine: Engine,
    store: Store,
    metrics: Metrics,
    stop: CancellationToken,
) {
    let publisher = Publisher { client, engine, metrics };
    let events = async {
        if options.publish_events {
            events::run(&publisher, &store).await;
        }
    };
    let conditions = async {
        if options.publish_node_conditions {
            conditions::run(&publisher).await;
        }
    };
    stop.run_until_cancelled(futures::future::join(events, conditions)).await;
}

struct Publisher {
    client: kube::Client,
    engine: Engine,
    metrics: Metrics,
}

impl Publisher {
    /// Makes one write, counts it, and waits until the next is allowed.
    async fn write<T>(&self, kind: &'static str, about: &str, request: impl Future<Output = kube::Result<T>>) {
        let outcome = match tokio::time::timeout(WRITE_TIMEOUT, request).await {
            // The node or namespace has gone since.
            Ok(Err(kube::Error::Api(status))) if status.code == 404 => Ok(()),
            Ok(outcome) => outcome.map(drop).map_err(|error| error.to_string()),
            Err(elapsed) => Err(elapsed.to_string()),
        };
        self.metrics.published(kind, outcome.is_ok());
        if let Err(error) = &outcome {
            tracing::warn!(kind, about, error, "cannot publish: check the API server and the aggregator's ClusterRole");
        }
        tokio::time::sleep(if outcome.is_ok() { BETWEEN_WRITES } else { AFTER_FAILURE }).await;
    }
}

fn is_published(finding: &Finding) -> bool {
    finding.silenced_reason.is_empty() && Severity::of(&finding.severity) != Severity::Info
}

/// `static-pod-invalid` as `StaticPodInvalid`.
fn camel_case(id: &str) -> String {
    let words = id.split('-').filter_map(|word| word.split_at_checked(1));
    words.map(|(first, rest)| first.to_uppercase() + rest).collect()
}

/// Text cut to fit, and then the command that tells more.
fn with_command(text: &str, command: &str) -> String {
    let ending = format!(" See `{command}`.");
    format!("{}{ending}", &text[..text.floor_char_boundary(MOST_MESSAGE_BYTES.saturating_sub(ending.len()))])
}
