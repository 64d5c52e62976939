//! What the autoscalers did, as one timeline.

use std::collections::BTreeSet;

use nodewise_model::units;
use nodewise_proto::v1::{Decision, ListDecisionsResponse};

use crate::{Render, Screen, Span, Tone};

impl Render for ListDecisionsResponse {
    fn render(&self, screen: &mut Screen) {
        if self.decisions.is_empty() {
            let is_whole = self
                .coverage
                .as_ref()
                .is_some_and(|coverage| !coverage.reaches_before_history && coverage.gap_count == 0);
            screen.line([if is_whole { "No decisions." } else { "No decisions are known." }]);
        }
        for decision in &self.decisions {
            render_decision(decision, screen);
        }
        screen.blank();
        if self.decisions.iter().any(|decision| decision.findings_are_current && !decision.findings.is_empty()) {
            screen.paragraph(
                "Note: ",
                Tone::Dim.on("\"open now\" marks decisions that no history covers: what was open then is not known."),
            );
        }
        for note in &self.notes {
            screen.paragraph("Note: ", Tone::Dim.on(note));
        }
        screen.basis(self.basis.as_ref());
    }
}

fn render_decision(decision: &Decision, screen: &mut Screen) {
    let tone = if decision.is_trouble { Tone::Warn } else { Tone::Strong };
    let pod = decision.subject.iter().filter(|subject| subject.kind == "Pod").map(|pod| match pod.name.as_str() {
        "" => format!("pods in {}", pod.namespace),
        name => format!("pod {}/{name}", pod.namespace),
    });
    let places = [("node", &decision.node), ("group", &decision.node_group), ("zone", &decision.zone)];
    let places = places.iter().filter(|(_, name)| !name.is_empty()).map(|(what, name)| format!("{what} {name}"));
    let repeats =
        (decision.count > 1).then(|| format!("{} times since {}", decision.count, Screen::time(decision.first_time)));
    let about: Vec<String> = pod.chain(places).chain(repeats).collect();
    let about = if about.is_empty() { String::new() } else { format!("  {}", about.join(", ")) };
    screen.line([Tone::Dim.on(Screen::time(decision.time) + "  "), tone.on(&decision.kind), Span::from(about)]);
    screen.paragraph("    ", &decision.message);
    for step in &decision.steps {
        let subject = step.subject.as_ref().map(ToString::to_string).unwrap_or_default();
        let line = format!("{} {} on {subject}: {}", Screen::time(step.time), step.kind, step.message);
        screen.paragraph("    - ", Tone::Dim.on(line));
    }

    let open: BTreeSet<String> = (decision.findings.iter())
        .map(
            |finding| {
                if screen.is_wide() { format!("{} ({})", finding.rule, finding.id) } else { finding.rule.clone() }
            },
        )
        .collect();
    if !open.is_empty() {
        let when = if decision.findings_are_current { "now" } else { "then" };
        screen.paragraph("    ", Tone::Dim.on(format!("open {when}: {}", units::list(open, usize::MAX))));
    }
}
