mod mount_changes;

use std::sync::Arc;

pub use mount_changes::MountChanges;

use crate::node::Node;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Options {}

pub async fn run(_node: Arc<Node>, _options: Options) {}
