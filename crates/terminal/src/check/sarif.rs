//! SARIF 2.1.0, as code scanning takes it.

use nodewise_proto::{
    Severity,
    v1::{CheckManifestsResponse, Finding, RulePage, SourceLocation},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Repository, annotation_text, limits, repository::Place};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(super) fn log(reply: &CheckManifestsResponse, repository: &Repository) -> Value {
    let unreadable = reply.unreadable.iter().map(|input| {
        json!({"level": "error", "message": message(&input.message), "locations": locations(&input.location, repository)})
    });
    let notes = reply.effects.iter().map(|effect| effect.message.clone()).chain(limits(reply));
    let notes = notes.map(|note| json!({"level": "note", "message": message(&note)}));
    let rules: Value = reply.rules.iter().map(rule).collect();
    let results: Value = reply.findings.iter().map(|finding| result(finding, repository)).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "nodewise", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{
                "executionSuccessful": reply.unreadable.is_empty(),
                "toolExecutionNotifications": unreadable.chain(notes).collect::<Value>(),
            }],
            "results": results,
        }],
    })
}

fn rule(page: &RulePage) -> Value {
    json!({
        "id": page.rule,
        "shortDescription": message(&page.summary),
        "fullDescription": message(&page.explanation),
        "help": message(&page.fix),
        "defaultConfiguration": {"level": level(&page.severity)},
    })
}

fn result(finding: &Finding, repository: &Repository) -> Value {
    let place = finding.location.as_ref().and_then(|location| repository.place_of(location));
    let subject = finding.subject.as_ref().map(ToString::to_string).unwrap_or_default();
    json!({
        "ruleId": finding.rule,
        "level": level(&finding.severity),
        "message": message(&annotation_text(finding, place.is_some_and(|place| place.line.is_some()))),
        "locations": locations(&finding.location, repository),
        "partialFingerprints": {"nodewiseFinding/v1": format!("{} {subject}", finding.id)},
    })
}

/// Code scanning refuses a result that has no location, so piped text with no template keeps its own name.
fn locations(location: &Option<SourceLocation>, repository: &Repository) -> Value {
    let physical = location.iter().map(|location| {
        let as_given = || Place { path: location.file.clone(), line: Some(location.line) };
        let Place { path, line } = repository.place_of(location).unwrap_or_else(as_given);
        let scheme = if path.starts_with('/') { "file://" } else { "" };
        let uri = format!("{scheme}{}", utf8_percent_encode(&path, ESCAPED_IN_PATHS));
        json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line.unwrap_or(1).max(1)}}})
    });
    physical.collect()
}

/// SARIF reads braces as placeholders, unless they are doubled.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn level(severity: &str) -> &'static str {
    match Severity::of(severity) {
        Severity::Critical => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}
