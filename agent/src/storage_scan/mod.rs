use std::sync::Arc;

use crate::node::Node;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Options {}

pub async fn run(_node: Arc<Node>, _options: Options) {}
