//! A shutdown's plan and its verification, and those of a fleet.

mod fleet;
mod plan;
mod verification;

use nodewise_proto::v1::ShutdownState;
use nodewise_wording::{Section, shutdown};

use crate::Screen;

impl Screen {
    /// What a node shows about logind.
    pub(crate) fn logind(&mut self, logind: &ShutdownState) {
        let Section { title, facts, .. } = shutdown::logind(logind);
        let facts: Vec<_> = facts.into_iter().map(|(name, value)| (format!("  {name}"), value)).collect();
        self.heading(title);
        self.fields(facts.iter().map(|(name, value)| (name.as_str(), value.clone())));
    }
}
