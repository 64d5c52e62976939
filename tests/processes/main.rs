//! Runs the agent, the aggregator and the command line as real processes on loopback: no cluster and no root.
//!
//! Slow tests are ignored, with that as their reason: `cargo test --workspace --test processes -- --ignored`.
// Clippy allows these in test functions, but not in their helpers.
#![allow(clippy::unwrap_used)]

mod answer_pages;
mod api_outage;
mod browser;
mod check;
mod connections;
mod crashes;
mod evictions;
mod faults_kill;
mod faults_store;
mod fleet;
mod gates;
mod history;
mod history_backup;
mod inspect;
mod instance_types;
mod kube_context;
mod map_pages;
mod older_aggregator;
mod page_frame;
mod pages;
mod platforms;
mod publishing;
mod query_limits;
mod reviews;
mod secrets;
mod security;
mod security_certificates;
mod shutdown;
mod spool;
mod stream;
mod stream_faults;
mod watch;
