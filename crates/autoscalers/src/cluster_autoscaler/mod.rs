//! Cluster Autoscaler 1.27 to 1.36.

pub mod drain_rules;
pub mod eligibility;
pub mod events;
pub mod pods;
pub mod timers;
pub mod utilization;

mod cluster_api;
mod device_pools;
mod flag_changes;
mod flags;
mod gpus;
mod groups;
mod install;
mod interface;
mod known_flags;
mod listed;
mod openshift;
mod pool;
mod resource_limits;
mod scale_up;
mod scale_up_limits;
#[cfg(test)]
mod scale_up_tests;
mod settings;
mod setup;
mod simulation;
mod status;
mod status_decisions;
mod tags;
mod taints;
#[cfg(test)]
mod tests;
mod value;

pub use flag_changes::{set_flags, turn_off};
pub use install::Install;
pub use resource_limits::ResourceLimits;
pub use settings::{Settings, parse_override};
pub(crate) use setup::find;
pub use setup::{ClusterAutoscaler, Setup};
pub(crate) use simulation::vacate;
pub use simulation::{DrainedNode, PendingPlaces};
pub use taints::{CANDIDATE_TAINT, DELETION_TAINT, tainted_at};
