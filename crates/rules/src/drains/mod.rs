//! What holds a drain, or will hold the next one.

mod deletion_stuck;
mod deletion_text;
mod deletion_waits;
mod departure;
#[cfg(test)]
mod tests;
mod tolerates_cordon;
mod webhook_blocks;

pub use departure::Departure;
pub(crate) use departure::is_drained;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[&deletion_stuck::RULE, &tolerates_cordon::RULE, &webhook_blocks::RULE];
