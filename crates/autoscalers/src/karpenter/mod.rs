//! Karpenter's hard blockers of consolidation, and its decisions.
//!
//! Karpenter has no utilization threshold, and may replace a node with a cheaper one. So utilization decides nothing
//! here, and pods that fit nowhere else leave the verdict unknown.

pub mod node_pools;
pub mod nodes;
pub mod pods;

mod decisions;
mod interface;
mod schedule;
mod setup;

pub use setup::{DISRUPTED_TAINT, Karpenter, Setup};
pub(crate) use setup::{find, pool_of};
