//! Findings, each with its evidence and fix.

use nodewise_proto::{
    older::HasFix,
    v1::{Finding, ListFindingsResponse},
};
pub(crate) use nodewise_wording::findings::tally;

use crate::{Render, Screen, Span, Tone};

/// How many lines of evidence are shown without `-o wide`.
const MAX_EVIDENCE: usize = 8;

impl Render for ListFindingsResponse {
    fn render(&self, screen: &mut Screen) {
        screen.findings(&self.findings);
        screen.blank();
        screen.line([tally(self.counts.unwrap_or_default(), !self.not_checked.is_empty())]);
        screen.not_checked(&self.not_checked);
        screen.basis(self.basis.as_ref());
    }
}

impl Screen {
    pub fn findings(&mut self, findings: &[Finding]) {
        for finding in findings {
            self.blank();
            self.finding_headline(finding);
            self.finding_details(finding);
        }
    }

    /// The severity, rule and subject, then the message.
    pub(crate) fn finding_headline(&mut self, finding: &Finding) {
        let subject = finding.subject.as_ref().map(ToString::to_string).unwrap_or_default();
        self.line([
            Tone::of_severity(&finding.severity).on(finding.severity.to_uppercase()),
            Tone::Strong.on(format!("  {}", finding.rule)),
            Span::from(format!("  {subject}")),
            Tone::Dim.on(format!("  {}", finding.id)),
        ]);
        if let Some(location) = &finding.location {
            self.line([format!("  {}", crate::check::describe(location))]);
        }
        self.paragraph("  ", &finding.message);
    }

    fn finding_details(&mut self, finding: &Finding) {
        let nodes = self.names(&finding.nodes, finding.node_count);
        let facts =
            [("Nodes", nodes), ("Zones", finding.zones.join(", ")), ("Silenced", finding.silenced_reason.clone())];
        for (name, value) in facts.into_iter().filter(|(_, value)| !value.is_empty()) {
            self.paragraph(&format!("  {name}: "), value);
        }
        let shown = finding.evidence.len().min(if self.is_wide() { usize::MAX } else { MAX_EVIDENCE });
        for fact in &finding.evidence[..shown] {
            self.paragraph("  - ", fact);
        }
        if let more @ 1.. = (finding.evidence_count as usize).saturating_sub(shown) {
            self.paragraph("  - ", Tone::Dim.on(format!("and {more} more")));
        }
        self.fix("  ", &finding.steps());
    }
}
