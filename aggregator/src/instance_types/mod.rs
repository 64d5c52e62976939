//! Keeps the instance types and their prices current, from a file or from Karpenter's metrics.
//!
//! A source that cannot be read never stops the aggregator. Every answer then says so, and the types that were read
//! last are withdrawn before they can mislead.

mod scrape;

use std::{path::PathBuf, sync::Arc, time::Duration};

use http::Uri;
use jiff::{SignedDuration, Timestamp};
use nodewise_engine::Engine;
use nodewise_model::{InstanceTypes, parse_duration, redact::redacted};
use nodewise_tasks::blocking;
use tracing::{info, warn};

use crate::metrics::Metrics;

/// After a failure, the next try comes no later than this.
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// The types that were read last are used for this many intervals, which bridges a restart of Karpenter.
const KEPT_INTERVALS: i32 = 3;

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct Options {
    /// The cloud's machine types and prices: JSON, a CSV of type and price, or a saved copy of Karpenter's /metrics
    #[arg(long, value_name = "FILE")]
    instance_types: Option<PathBuf>,
    /// Read them from Karpenter's metrics, such as http://karpenter.kube-system.svc:8080/metrics
    #[arg(long, value_name = "URL", conflicts_with = "instance_types", value_parser = scrape::parse_url)]
    instance_types_url: Option<Uri>,
    /// How often that file or address is read again
    #[arg(long, value_name = "SPAN", default_value = "5m", value_parser = parse_interval)]
    instance_types_interval: SignedDuration,
}

fn parse_interval(text: &str) -> Result<SignedDuration, &'static str> {
    let allowed = SignedDuration::from_secs(1)..=SignedDuration::from_hours(24);
    parse_duration(text).ok().filter(|span| allowed.contains(span)).ok_or("expected a span from 1s to 24h, such as 5m")
}

impl Options {
    /// `None` if there is no source.
    async fn read(&self) -> Option<anyhow::Result<InstanceTypes>> {
        if let Some(url) = &self.instance_types_url {
            return Some(scrape::read(url).await);
        }
        let path = self.instance_types.clone()?;
        Some(blocking(move || Ok(nodewise_dump::instance_types::read(&path)?)).await)
    }
}

pub async fn run(options: Options, engine: Engine, metrics: Metrics) {
    metrics.supervise("instance-types", || keep_current(&options, &engine)).await;
}

async fn keep_current(options: &Options, engine: &Engine) {
    let interval = options.instance_types_interval;
    let mut last_read: Option<(Timestamp, Arc<InstanceTypes>)> = None;
    while let Some(read) = options.read().await {
        let now = Timestamp::now();
        let failure = read.map(|types| last_read = Some((now, Arc::new(types)))).err();
        last_read.take_if(|(time, _)| now.duration_since(*time) > interval * KEPT_INTERVALS);
        let problem = failure.map(|error| {
            let consequence = match &last_read {
                Some((time, _)) => format!("those of {time:.0} are used"),
                None => "costs and the verdicts that need them are absent".into(),
            };
            format!("instance types cannot be read, so {consequence}: {}", redacted(&format!("{error:#}")))
        });
        let wait = if problem.is_some() { RETRY_AFTER.min(interval.unsigned_abs()) } else { interval.unsigned_abs() };
        publish(engine, last_read.as_ref().map(|(_, types)| Arc::clone(types)).unwrap_or_default(), problem);
        tokio::time::sleep(wait).await;
    }
}

/// New options make every rule run again, so they are replaced only when they differ.
fn publish(engine: &Engine, types: Arc<InstanceTypes>, problem: Option<String>) {
    let current = engine.edit(|world| Arc::clone(&world.options));
    if current.instance_types == types && current.instance_types_problem == problem {
        return;
    }
    match &problem {
        Some(problem) => warn!(problem, "cannot read instance types"),
        None => info!(types = types.iter().len(), "read instance types"),
    }
    engine.edit(|world| {
        let options = Arc::make_mut(&mut world.options);
        (options.instance_types, options.instance_types_problem) = (types, problem);
    });
}
