//! What holds a drain, or will hold the next one.

mod deletion_stuck;
mod deletion_text;
mod deletion_waits;
mod departure;
#[cfg(test)]
mod tests;
mod tolerates_cordon;
mod webhook_blocks;

pub(crate) use self::{
    deletion_text::describe as describe_wait,
    deletion_waits::{PodWait, Wait, Waits},
    departure::is_drained,
};
pub use departure::Departure;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[&deletion_stuck::RULE, &tolerates_cordon::RULE, &webhook_blocks::RULE];
