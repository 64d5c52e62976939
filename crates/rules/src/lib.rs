//! The rules that need the cluster, and the one registry of all rules.
//!
//! Nothing here does I/O, reads a clock or waits. Each area has a module with its analysis and one small file for
//! each rule; [`registry`] lists them all.

pub mod decisions;
pub mod drains;
pub mod evictions;
pub mod node_disk;
pub mod registry;
pub mod rehearsal;
pub mod scale_down;
pub mod shutdown;
pub mod volumes;

mod absence;
mod agent_degraded;
mod agent_silent;
mod emptydir_fills_memory;
mod history_limits;
mod memos;
mod node_data;
mod node_report;
mod rule;
mod silence;
mod silenced;
#[cfg(test)]
mod testing;
mod world;

pub use history_limits::{Gap, GapCause, HistoryLimits};
pub use memos::Memos;
pub use node_report::NodeReport;
pub use rule::{Check, Rule};
pub use silence::Silence;
pub use world::{Agents, Past, World, WorldOptions};
