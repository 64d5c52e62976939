//! `--fail-on`: passes only if nothing was found, and no evidence was missing.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_model::units;
use nodewise_proto::{
    Severity,
    v1::{ListFindingsRequest, ListFindingsResponse},
};

use crate::{
    exit::Exit,
    session::Session,
    stderr::{UPGRADE_ADVICE, warn},
};

/// How many reasons the warning lists. `nodewise findings` lists them all.
const MAX_REASONS: usize = 8;

/// The exit status for the findings that `scope` selects. Silenced ones do not count.
pub async fn check(
    session: &Session,
    least: Severity,
    scope: ListFindingsRequest,
    names_rules: bool,
) -> anyhow::Result<Exit> {
    let has_changes = scope.what_if.is_some();
    let request =
        ListFindingsRequest { severity: least.to_string(), include_silenced: false, uncapped: false, ..scope };
    let reply = session.queries().list_findings(request).await?.into_inner();
    anyhow::ensure!(
        reply.what_if || !has_changes,
        "the aggregator is too old for --fail-on with --set or --with\n{UPGRADE_ADVICE}"
    );
    if !reply.findings.is_empty() {
        return Ok(Exit::Failed);
    }
    let mut reasons = [session.missing_evidence.clone(), missing_evidence(&reply, names_rules)].concat();
    if reasons.is_empty() {
        return Ok(Exit::Answered);
    }
    if reasons.len() > MAX_REASONS {
        let more = reasons.split_off(MAX_REASONS).len();
        reasons.push(format!("and {more} more, which `nodewise findings` lists"));
    }
    warn(&format!("--fail-on {least} cannot be decided, since evidence is missing:\n{}", reasons.join("\n")));
    Ok(Exit::NoEvidence)
}

/// A rule named by `--rule` must have been checked in full. For other rules, only evidence that this source should have
/// had counts as missing: a denied watch does, and node files in a cluster without agents do not.
fn missing_evidence(reply: &ListFindingsResponse, names_rules: bool) -> Vec<String> {
    let mut by_reason: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for gap in reply.not_checked.iter().filter(|gap| names_rules || gap.missing_evidence) {
        by_reason.entry(&gap.reason).or_default().insert(&gap.rule);
    }
    let mut reasons: Vec<String> = by_reason
        .into_iter()
        .map(|(reason, rules)| format!("{} not checked: {reason}", units::list(rules, 2)))
        .collect();

    let Some(basis) = &reply.basis else { return reasons };
    let unwatched: Vec<&String> = basis.unavailable_kinds.iter().chain(&basis.stale_kinds).collect();
    if !names_rules && !unwatched.is_empty() {
        reasons.insert(0, format!("these kinds cannot be read from the API server: {}", units::list(unwatched, 5)));
    }
    if basis.has_unreadable_objects {
        reasons.push("some objects or files could not be read: the answer's notes name them".into());
    }
    reasons
}
