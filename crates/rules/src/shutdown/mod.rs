//! The shutdowns of a node: when it went down, which record stands for each time, and the rule that reports a failure.

pub mod boots;
pub(crate) mod failed;
mod past;
mod records;

pub use past::{NodePast, Shutdown};
pub use records::verify;

/// The rules about a node's next shutdown, and the one about its last.
pub fn rules() -> impl Iterator<Item = &'static str> {
    nodewise_host_rules::shutdown::RULES.iter().map(|rule| rule.id).chain([failed::RULE.id])
}

/// Whether a rule finds fault with a node's next shutdown.
pub fn judges_plan(rule: &str) -> bool {
    rule != failed::RULE.id && rules().any(|id| id == rule)
}
