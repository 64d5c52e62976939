//! Findings that an operator has accepted. They are marked, never dropped, so they are still counted.

use std::sync::Arc;

use nodewise_model::Kind;
use nodewise_proto::v1::{Finding, Subject};
use nodewise_rules::World;

use super::Assessments;

/// On a finding's subject or its namespace: rule ids separated by commas, or `*`.
const RULES_ANNOTATION: &str = "nodewise/silence";
const REASON_ANNOTATION: &str = "nodewise/silence-reason";

/// Why a finding is silenced. Empty if it is not.
pub(super) fn reason(world: &World, finding: &Finding) -> String {
    let Some(Subject { kind, namespace, name }) = &finding.subject else { return String::new() };
    let configured = world.options.silences.iter().find(|silence| silence.covers(&finding.rule, namespace));
    let annotated = |kind: Kind, namespace: &str, name: &str| {
        let object = world.cluster.object(kind, namespace, name)?;
        let mut rules = object.metadata().annotation(RULES_ANNOTATION)?.split(',').map(str::trim);
        let given = object.metadata().annotation(REASON_ANNOTATION).filter(|reason| !reason.is_empty());
        let reason =
            given.map_or_else(|| format!("{RULES_ANNOTATION} on {kind} {name}, with no reason given"), String::from);
        rules.any(|rule| rule == "*" || rule == finding.rule).then_some(reason)
    };
    configured
        .map(|silence| silence.reason.clone())
        .or_else(|| annotated(Kind::of("", kind)?, namespace, name))
        .or_else(|| annotated(Kind::Namespace, "", namespace))
        .unwrap_or_default()
}

/// An annotation can change on an object that is no input of the rule, so this runs on every pass.
pub(super) fn refresh(world: &World, assessments: &mut Assessments) {
    for assessment in assessments.values_mut() {
        if assessment.findings.iter().any(|finding| finding.silenced_reason != reason(world, finding)) {
            for finding in &mut Arc::make_mut(assessment).findings {
                finding.silenced_reason = reason(world, finding);
            }
        }
    }
}
