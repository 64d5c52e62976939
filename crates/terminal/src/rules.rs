//! The list of rules, and one rule's page.

use nodewise_proto::v1::ExplainRulesResponse;

use crate::{Render, Screen, Span, Tone};

impl Render for ExplainRulesResponse {
    fn render(&self, screen: &mut Screen) {
        let [page] = self.rules.as_slice() else {
            let rows = self.rules.iter().map(|page| {
                let severity = Tone::of_severity(&page.severity).on(&page.severity);
                [Span::from(&page.rule), Span::from(&page.area), severity, Span::from(&page.summary)]
            });
            return screen.table(&["RULE", "AREA", "SEVERITY", "FIRES WHEN"], rows);
        };
        screen.heading(&page.rule);
        screen.paragraph("", &page.summary);
        for (title, text) in [("Why it matters", &page.explanation), ("What to do", &page.fix)] {
            screen.heading(title);
            text.lines().for_each(|paragraph| screen.paragraph("", paragraph));
        }
        screen.blank();
        let needs = page.needs.join(", ");
        screen.fields([("Area", &page.area), ("Severity", &page.severity), ("Scope", &page.scope), ("Needs", &needs)]);
    }
}
