//! Follows an aggregator while judging with this command's own settings, which the aggregator does not take.

use std::time::Duration;

use nodewise_engine::Engine;
use nodewise_proto::QueryClient;
use nodewise_rules::{World, WorldOptions};
use tokio::time::{Instant, sleep};

use super::files;
use crate::stderr::describe;

const LEAST_REST: Duration = Duration::from_secs(5);
/// A snapshot of a large cluster is costly for both sides, so the next waits this many times as long as the last took.
const REST: u32 = 9;

/// An engine that shows the aggregator's latest snapshot.
pub async fn follow(aggregator: QueryClient, options: WorldOptions) -> anyhow::Result<Engine> {
    let mut started = Instant::now();
    let engine = Engine::new(World::default());
    engine.mirror(&latest(&aggregator, &options).await?);
    let follower = engine.clone();
    tokio::spawn(async move {
        loop {
            sleep(LEAST_REST.max(started.elapsed() * REST)).await;
            started = Instant::now();
            match latest(&aggregator, &options).await {
                Ok(latest) => follower.mirror(&latest),
                Err(error) => {
                    follower.mark_stale(&format!("its aggregator does not answer: {}", describe(&error)));
                    started = Instant::now();
                }
            }
        }
    });
    Ok(engine)
}

async fn latest(aggregator: &QueryClient, options: &WorldOptions) -> anyhow::Result<Engine> {
    Ok(files::snapshot_of(aggregator.clone()).await?.into_engine(None, options.clone()))
}
