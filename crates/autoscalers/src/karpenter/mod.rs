//! Karpenter, as of release 1.13.
//!
//! It has no utilization threshold. `method` picks the way in which a node would be removed and finds what forbids
//! that. The [`Simulator`] then places the node's pods with Karpenter's own scheduler, and compares prices.

pub mod node_pools;
pub mod nodes;
pub mod pods;
pub mod story;

mod decisions;
mod disruption;
mod disruption_budgets;
mod interface;
mod method;
mod note;
mod obstacle;
mod pending;
mod prices;
mod provisioning;
mod schedule;
mod scheduling;
mod settings;
mod setup;
mod simulator;
mod static_pools;
mod together;
mod unknown;

pub use disruption::{Disruption, Hold};
pub use method::Method;
pub use note::Note;
pub(crate) use provisioning::PodNeeds;
pub use provisioning::PoolObjection;
pub use settings::Switch;
pub(crate) use settings::parse_override;
pub use setup::{DISRUPTED_TAINT, Karpenter, Setup};
pub(crate) use setup::{find, pool_of};
pub use simulator::Simulator;
pub use together::Together;
pub use unknown::Unknown;
