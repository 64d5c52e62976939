//! The end of every answer: the rules that were not checked, and what the source lacks.

use nodewise_proto::v1::{Basis, NotChecked};
use nodewise_wording::basis::{self, Unchecked};

use crate::{Screen, Tone};

impl Screen {
    /// The gaps, one entry for each reason.
    pub fn not_checked(&mut self, gaps: &[NotChecked]) {
        if !gaps.is_empty() {
            self.heading("Not checked");
        }
        for Unchecked { what, reason } in basis::not_checked(gaps, self.detail()) {
            self.paragraph("  - ", format!("{what}: {reason}"));
        }
    }

    /// The limits of the source. Every answer ends with this.
    pub fn basis(&mut self, basis: Option<&Basis>) {
        let Some(basis) = basis else { return };
        if !(basis.caveats.is_empty() && basis.collect_command.is_empty()) {
            self.blank();
        }
        self.notes(basis::caveats(basis, self.detail()));
        if let Some(note) = basis::incomplete_dump(basis, self.detail()) {
            self.notes([note]);
            self.line([Tone::Dim.on(format!("      {}", basis.collect_command))]);
        }
    }

    /// The first few of a capped list, and how many more there are in all.
    pub fn names(&self, names: &[String], total: u32) -> String {
        self.detail().names(names, total)
    }
}
