//! Karpenter's own scheduler, which decides both where a node's pods would go and what to launch for a pending pod.
//!
//! It differs from kube-scheduler: it plans new nodes, takes the first node that fits, and treats a preference as a
//! requirement for as long as any node, new or old, can satisfy it. Nodes and instance types are bit sets, and what a
//! pod asks is worked out once for all its replicas.

mod amounts;
mod catalogue;
mod daemons;
mod demand;
mod existing;
mod host_ports;
mod labels;
mod machines;
mod new_node;
mod pod_classes;
mod refusal;
mod requirements;
mod scheduler;
mod state;
mod templates;
mod topology;
mod topology_group;
mod volumes;

pub(super) use amounts::Amounts;
pub(super) use catalogue::{Catalogue, Quote, TypeSet};
pub(super) use demand::{has_preferences, looks_at_zones};
pub(super) use labels::{is_well_known, value as label_value};
pub(super) use machines::{Outlook, is_complete, lists_every_type};
pub(super) use new_node::NewNode;
pub(super) use refusal::{Misfit, Refusal, TooFewValues};
pub(super) use requirements::{Requirements, Values};
pub(super) use scheduler::{Scheduler, Solution, Unplaced};
pub(super) use templates::{Templates, requirements_of};
