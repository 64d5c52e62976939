//! Why a node stays, as its autoscaler would decide it, and what would free it.
//!
//! A node is judged alone and with all timers run out. Where the autoscaler stops at the first blocker, every one is
//! listed. The autoscalers' own logic is in [`nodewise_autoscalers`]. This module adds what they do not look at: the
//! data that a removal or a fix would lose.

pub mod owners;

mod blocking_volumes;
mod candidate;
pub(crate) mod data_at_risk;
mod gaps;
mod judge;
mod karpenter;
mod note;
mod ranking;
mod rules;
mod saving;
#[cfg(test)]
mod tests;
mod what_if;

pub use gaps::gaps;
pub use judge::{Detail, Judge};
pub use ranking::Ranking;
pub(crate) use rules::RULES;
pub use rules::{spares_none, stops_all_scale_down};
pub use saving::pricing;
pub use what_if::{InvalidWhatIf, apply_what_if, from_template};
