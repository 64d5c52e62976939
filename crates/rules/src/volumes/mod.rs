//! Volumes that nodes cannot use or that are stuck on their way to a pod, and why pods have not started.
//!
//! The rules about topology look at volumes and classes, so most fire before any pod is pending. Those about stuck
//! volumes all judge what `progress` has worked out.

mod attach_failed;
mod attach_limit_reached;
mod attachment_stuck;
mod claim_cannot_bind;
mod claim_class_missing;
mod class_zone_has_no_nodes;
mod class_zones;
mod conflict;
mod csi_driver_missing;
mod driver_state;
mod drivers;
mod events;
mod evidence;
mod finding_keys;
mod held_by_dead_node;
mod last_node_in_zone;
mod mount_failed;
mod multi_attach;
mod node_gone;
mod node_index;
mod node_unschedulable;
mod node_zone_label_inconsistent;
pub mod pending;
mod pod_volumes_conflict;
mod progress;
mod provisioning_failed;
#[cfg(test)]
mod tests;
mod text;
mod topology_label_missing;
mod volume_topology;
mod volume_zone_has_no_nodes;
mod waiting_pods;
mod zone_labels;
pub mod zones;

pub(crate) use last_node_in_zone::StrandingWarnings;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &topology_label_missing::RULE,
    &csi_driver_missing::RULE,
    &class_zone_has_no_nodes::RULE,
    &volume_zone_has_no_nodes::RULE,
    &pod_volumes_conflict::RULE,
    &node_gone::RULE,
    &attach_limit_reached::RULE,
    &node_unschedulable::RULE,
    &claim_class_missing::RULE,
    &provisioning_failed::RULE,
    &claim_cannot_bind::RULE,
    &multi_attach::RULE,
    &held_by_dead_node::RULE,
    &attachment_stuck::RULE,
    &attach_failed::RULE,
    &mount_failed::RULE,
    &node_zone_label_inconsistent::RULE,
    &last_node_in_zone::RULE,
];
