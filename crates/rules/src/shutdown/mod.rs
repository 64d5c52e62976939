//! Graceful node shutdown: what the kubelet will do, and whether it then did.
//!
//! [`plan`] mirrors the kubelet's `nodeshutdown` manager. A plan is self-contained, so [`verify`] can judge a record
//! against the plan inside it when the node and its pods are long gone.

mod arming;
mod bands;
mod dependency_inverted;
mod failed;
mod grace_truncated;
mod needs;
mod not_armed;
mod not_configured;
mod plan;
mod remedy;
mod roles;
#[cfg(test)]
mod tests;
mod verdict;
mod volumes;

pub use plan::plan;
pub use roles::Role;
pub(crate) use roles::role_of;
pub use verdict::{FAILED, PASSED, verify};
pub(crate) use volumes::hosts;

use crate::Rule;

pub(crate) const RULES: &[&Rule] =
    &[&not_configured::RULE, &not_armed::RULE, &grace_truncated::RULE, &dependency_inverted::RULE, &failed::RULE];
