//! Workflow commands, which GitHub Actions shows as annotations.

use nodewise_model::text::printable;
use nodewise_proto::{
    Severity,
    v1::{CheckManifestsResponse, SourceLocation},
};

use super::{Repository, annotation_text, extent, limits};

/// Every line is a command, so no text from a manifest can start one of its own.
pub(super) fn annotations(reply: &CheckManifestsResponse, repository: &Repository) -> String {
    let place_of = |location: &Option<SourceLocation>| repository.place_of(location.as_ref()?);
    let command = |level: &str, location: &Option<SourceLocation>, title: &str, message: &str| {
        let mut properties = Vec::new();
        if let Some(place) = place_of(location) {
            properties.push(format!("file={}", property(&place.path)));
            properties.push(format!("line={}", place.line.unwrap_or(1)));
        }
        properties.push(format!("title={}", property(title)));
        format!("::{level} {}::{}\n", properties.join(","), data(message))
    };
    let mut text = String::new();
    for input in &reply.unreadable {
        text += &command("error", &input.location, "nodewise cannot read this", &input.message);
    }
    for finding in &reply.findings {
        let level = match Severity::of(&finding.severity) {
            Severity::Critical => "error",
            Severity::Warning => "warning",
            Severity::Info => "notice",
        };
        let is_at_its_line = place_of(&finding.location).is_some_and(|place| place.line.is_some());
        text += &command(level, &finding.location, &finding.rule, &annotation_text(finding, is_at_its_line));
    }
    let cured = reply
        .cured
        .iter()
        .filter_map(|finding| Some(format!("Cured: {} of {}.", finding.rule, finding.subject.as_ref()?)));
    let effects = reply.effects.iter().map(|effect| effect.message.clone());
    let summary: Vec<String> = [extent(reply)].into_iter().chain(effects).chain(cured).chain(limits(reply)).collect();
    text + &command("notice", &None, "nodewise check", &summary.join("\n"))
}

/// As `escapeData` in GitHub's toolkit. Other control characters have no escape there, and would reach the log.
fn data(text: &str) -> String {
    text.split('\n').map(|line| printable(line).replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}

/// As its `escapeProperty`.
fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
