//! Graceful node shutdown: what the kubelet will do, and whether it then did.
//!
//! [`plan`] mirrors the kubelet's `nodeshutdown` manager. A plan is self-contained, so [`verdict::judge`] can judge a
//! record against the plan inside it when the node and its pods are long gone.

mod arming;
mod caveats;
mod config_invalid;
#[cfg(test)]
mod config_tests;
mod dependencies;
mod dependency_inverted;
#[cfg(test)]
mod distribution_tests;
mod fixes;
mod grace_periods;
mod grace_truncated;
mod kubelet_settings;
mod logind_limit;
mod next_start;
mod not_armed;
mod not_configured;
mod openshift;
mod plan;
mod remedy;
mod restart_pending;
mod storage_engines;
#[cfg(test)]
mod tests;
pub mod verdict;
mod volumes;

pub use fixes::described;
pub(crate) use not_configured::is_known_to_be_off;
pub use plan::plan;

use crate::Rule;

pub const RULES: &[&Rule] = &[
    &not_configured::RULE,
    &not_armed::RULE,
    &config_invalid::RULE,
    &restart_pending::RULE,
    &grace_truncated::RULE,
    &dependency_inverted::RULE,
];
pub(crate) const RULES_THAT_READ_LOGIND: &[&Rule] = &[&not_armed::RULE];
pub(crate) const RULES_THAT_READ_MOUNTS: &[&Rule] = &[&dependency_inverted::RULE];
