//! What the autoscalers did, as one timeline.

use std::collections::BTreeSet;

use nodewise_model::units;
use nodewise_proto::v1::{Decision, ListDecisionsResponse};
use nodewise_wording::decisions;

use crate::{Render, Screen, Span, Tone};

impl Render for ListDecisionsResponse {
    fn render(&self, screen: &mut Screen) {
        if self.decisions.is_empty() {
            screen.line([decisions::none(self)]);
        }
        for decision in &self.decisions {
            render_decision(decision, screen);
        }
        screen.blank();
        screen.notes(decisions::notes(self));
        screen.basis(self.basis.as_ref());
    }
}

fn render_decision(decision: &Decision, screen: &mut Screen) {
    let places = decisions::places(decision).into_iter().map(|(what, name)| format!("{what} {name}"));
    let about: Vec<String> =
        decisions::pod(decision).into_iter().chain(places).chain(decisions::repeats(decision)).collect();
    let about = if about.is_empty() { String::new() } else { format!("  {}", about.join(", ")) };
    screen.line([Tone::Dim.on(Screen::time(decision.time) + "  "), decisions::kind(decision), Span::from(about)]);
    screen.paragraph("    ", &decision.message);
    for step in &decision.steps {
        screen.paragraph("    - ", Tone::Dim.on(decisions::step(step)));
    }

    let open: BTreeSet<String> = (decision.findings.iter())
        .map(
            |finding| {
                if screen.is_wide() { format!("{} ({})", finding.rule, finding.id) } else { finding.rule.clone() }
            },
        )
        .collect();
    if !open.is_empty() {
        let when = decisions::open(decision);
        screen.paragraph("    ", Tone::Dim.on(format!("{when}: {}", units::list(open, usize::MAX))));
    }
}
