//! Holds a cluster's state, runs the rules over it, and answers `QueryService`.
//!
//! ```text
//! watches, agents ── edit ──> Engine ── what changed ──> rules ──> View ──> Queries
//! dumps ──> load ──────────────────────────────────────────────────┘
//! ```
//!
//! A [`View`] never changes, so a slow query holds no lock and sees one moment.

pub mod dump;
pub mod watch;

mod answers;
mod basis;
mod caveat;
mod engine;
mod evaluation;
mod evicted_pods;
mod held_by_group;
mod history_coverage;
mod index;
mod kind_coverage;
mod lookup;
mod not_checked;
mod paging;
mod partial_dump;
mod provenance;
mod queries;
mod snapshot;
mod usage;
mod view;

pub use engine::Engine;
pub use held_by_group::HeldByGroup;
pub use provenance::Provenance;
pub use queries::{Admission, History, HistoryStream, Queries, QueryClass, QueryCounts, QueryLimits, Turn};
pub use view::View;
