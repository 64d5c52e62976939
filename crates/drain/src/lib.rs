//! Rehearses a drain, a rolling upgrade or an outage on a [`Plan`](nodewise_placement::Plan).
//!
//! One run plays kubectl, the Eviction API, the controllers, the scheduler and the kubelets against a simulated clock.
//! The real programs have free choices and races: which node a pod gets, which eviction arrives first, how fast a pod
//! stops. So a rehearsal makes several runs with different choices. What happens in all of them is certain, and what
//! happens in some may happen. The choices are seeded, so the same cluster always gives the same answer.

mod alternatives;
mod choices;
mod controllers;
mod forecast;
mod obstacle;
mod procedure;
mod rehearsal;
mod run;
mod timing;
mod volumes;
mod workloads;

pub use alternatives::Alternative;
pub use controllers::{NoReplacement, has_unknown_controller};
pub use forecast::{Forecast, Observations, Outage, Stall, Stranded, Unplaced, WhyUnplaced};
pub use obstacle::{Obstacle, Shortfall};
pub use procedure::{GrowingGroup, Method, NewNode, NewNodes, Procedure};
pub use rehearsal::{Rehearsal, is_evicted_by_drain};
