use std::sync::Arc;

use tokio::signal::unix::{SignalKind, signal};

use crate::node::Node;

/// Returns when the agent should exit.
pub async fn run(_node: Arc<Node>) -> anyhow::Result<()> {
    signal(SignalKind::terminate())?.recv().await;
    Ok(())
}
