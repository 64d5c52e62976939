//! What the autoscalers did.

use nodewise_proto::v1::{Decision, ListDecisionsResponse};

use crate::{Note, Span, Tone, time};

/// What to say in place of an empty list. It claims that there were none only if history covers the whole question.
pub fn none(reply: &ListDecisionsResponse) -> &'static str {
    let is_whole = reply.coverage.iter().any(|coverage| !coverage.reaches_before_history && coverage.gap_count == 0);
    if is_whole { "No decisions." } else { "No decisions are known." }
}

pub fn notes(reply: &ListDecisionsResponse) -> Vec<Note> {
    let is_uncovered = |decision: &Decision| decision.findings_are_current && !decision.findings.is_empty();
    let uncovered = "\"open now\" marks decisions that no history covers: what was open then is not known.";
    let uncovered = reply.decisions.iter().any(is_uncovered).then(|| Note::remark(uncovered));
    uncovered.into_iter().chain(reply.notes.iter().map(Note::remark)).collect()
}

pub fn kind(decision: &Decision) -> Span {
    (if decision.is_trouble { Tone::Warn } else { Tone::Strong }).on(&decision.kind)
}

/// The pod that it was about, if it was about one.
pub fn pod(decision: &Decision) -> Option<String> {
    decision.subject.as_ref().filter(|subject| subject.kind == "Pod").map(|pod| match pod.name.as_str() {
        "" => format!("pods in {}", pod.namespace),
        name => format!("pod {}/{name}", pod.namespace),
    })
}

/// Its "node", "group" and "zone", where it has them.
pub fn places(decision: &Decision) -> Vec<(&'static str, &str)> {
    let places = [("node", &*decision.node), ("group", &decision.node_group), ("zone", &decision.zone)];
    places.into_iter().filter(|(_, name)| !name.is_empty()).collect()
}

pub fn repeats(decision: &Decision) -> Option<String> {
    (decision.count > 1).then(|| format!("{} times since {}", decision.count, time(decision.first_time)))
}

pub fn step(step: &Decision) -> String {
    let subject = step.subject.as_ref().map(ToString::to_string).unwrap_or_default();
    format!("{} {} on {subject}: {}", time(step.time), step.kind, step.message)
}

/// When its findings were open.
pub fn open(decision: &Decision) -> &'static str {
    if decision.findings_are_current { "open now" } else { "open then" }
}
