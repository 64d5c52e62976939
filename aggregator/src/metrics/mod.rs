//! Prometheus metrics and probes.
//!
//! No label holds the name of a node or pod, or any text that an agent chose. What describes the cluster is registered
//! anew at each scrape, so a series ends with its cause.

mod cluster;
mod held;
mod http;
mod own;
mod queries;
#[cfg(test)]
mod tests;

pub use self::{
    held::measure_held_nodes,
    http::router,
    own::{HistoryMetrics, Metrics, OpenStream},
};
