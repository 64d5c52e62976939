//! Where a pod can run: kube-scheduler's default filters, for Kubernetes 1.25 to 1.36 with default feature gates.
//!
//! A [`Scheduler`] indexes a cluster once and never changes. A [`Plan`] is that cluster after some changes, which can be
//! undone. Filters work on sets of nodes, so the code that finds a pod's first fit also gives every reason for every
//! node, and neither has to visit the nodes one by one. Scoring and extenders are not mirrored.

pub mod admission;
pub mod affinity_terms;
pub mod attachments;
pub mod budgets;
pub mod claim_templates;
pub mod claims;
mod deltas;
pub mod devices;
mod diagnosis;
mod domain_counts;
pub mod filters;
mod free_volumes;
mod host_ports;
mod label_index;
mod memo;
pub mod missing_kinds;
mod node_set;
mod nodes;
mod plan;
mod pod_index;
mod pod_search;
mod reason;
mod scheduler;
mod snapshot;
mod topology;
pub mod translation;

pub use diagnosis::{Diagnosis, RuledOut};
pub use free_volumes::FreeVolumes;
pub use node_set::{NodeSet, complement, without};
pub use nodes::Nodes;
pub use plan::{Checkpoint, FirstFit, Fit, Newcomers, Plan, Preemption};
pub use pod_search::PodSearch;
pub use reason::Reason;
pub use scheduler::{Scheduler, has_known_scheduler};
pub use snapshot::{Options, cluster_version};
