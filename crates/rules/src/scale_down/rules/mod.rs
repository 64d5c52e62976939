//! The Scale-down rules.

mod annotation_faults;
mod annotation_ineffective;
mod annotation_mistake;
mod autoscaler_disagrees;
mod budget_blocks;
mod candidates;
mod cool_down;
mod group_cannot_grow;
mod groups_not_similar;
mod local_storage;
mod local_volume_at_risk;
mod overhead_blocks;
mod overhead_grew;
mod placement_blocks;
mod pod_blocks;
mod severity;
mod suppressed;
mod unconsolidatable;

pub use self::{budget_blocks::spares_none, suppressed::stops_all_scale_down};
use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &local_storage::RULE,
    &annotation_ineffective::RULE,
    &overhead_blocks::RULE,
    &overhead_grew::RULE,
    &budget_blocks::RULE,
    &pod_blocks::RULE,
    &suppressed::RULE,
    &placement_blocks::RULE,
    &unconsolidatable::RULE,
    &local_volume_at_risk::RULE,
    &group_cannot_grow::RULE,
    &groups_not_similar::RULE,
    &autoscaler_disagrees::RULE,
];
