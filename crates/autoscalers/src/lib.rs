//! What Cluster Autoscaler and Karpenter decide.
//!
//! Each autoscaler is a module that finds it in a cluster, reads its settings and node groups, and implements
//! [`Autoscaler`]. The other modules are the terms that both are described in. Nothing here does I/O, reads a clock
//! or waits.

pub mod budgets;
pub mod cluster_autoscaler;
pub mod decisions;
pub mod karpenter;
pub mod local_storage;

mod assessment;
mod autoscaler;
mod autoscalers;
mod autoscaling;
mod change;
mod groups;
mod missing_evidence;
mod no_scale_down;
mod node_blocker;
mod node_description;
mod node_templates;
mod pod_blocker;
mod protection;
mod removal;
mod scale_up;
mod scale_up_obstacle;
mod template_objects;
mod template_simulator;
mod template_trials;

pub use assessment::{Assessment, Expected};
pub use autoscaler::{Autoscaler, RemovedNodes};
pub use autoscalers::{Assessor, Autoscalers};
pub use autoscaling::{Autoscaling, parse_override};
pub use change::{Change, Edit, Effect, find_workload, has_template_to_patch};
pub use groups::{Exclusion, NodeGroup, NodeGroups, Scaler, Size, Thresholds};
pub use missing_evidence::{BlockerBasis, MissingEvidence, missing_kind};
pub use no_scale_down::NoScaleDown;
pub use node_blocker::{NodeBlocker, Reason, Remedy};
pub use node_description::NodeDescription;
pub use node_templates::{NodeTemplate, NodeTemplates, new_node_like};
pub use pod_blocker::PodBlocker;
pub use protection::RETIRED_KEYS;
pub use removal::{Removal, RemovalSimulator, StuckPod};
pub use scale_up::{NodeSource, Objection, OptionsKey, ScaleUpOption, ScaleUpSimulator};
pub use scale_up_obstacle::ScaleUpObstacle;
