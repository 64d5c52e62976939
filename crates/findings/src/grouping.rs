//! Merges the detections that share a rule and a cause into one finding.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use nodewise_proto::{
    Severity,
    older::steps_from_text,
    v1::{Detection, Finding},
};

use crate::{
    MAX_LISTED,
    fix::{self, Risk},
    id::FindingKey,
};

/// How many of its silences' reasons a silenced finding gives.
const MAX_REASONS: usize = 3;

/// The detections of one cause.
#[derive(Default)]
struct Members<'a> {
    open: Vec<&'a Detection>,
    silenced: Vec<&'a Detection>,
    reasons: BTreeSet<String>,
}

/// Merges detections by rule and cause, worst first. All nodes and evidence are kept; [`capped`] cuts the lists.
pub fn findings<'a>(detections: impl IntoIterator<Item = &'a Detection>) -> Vec<Finding> {
    findings_with_silences(detections, |_| None)
}

/// As [`findings`], where `silence` says why a detection is silenced, if it is.
///
/// The silenced detections of a cause become a finding of their own, so that they are still counted, and add no
/// nodes or severity to the open ones. The open ones keep the cause's id for as long as there are any.
pub fn findings_with_silences<'a>(
    detections: impl IntoIterator<Item = &'a Detection>,
    silence: impl Fn(&Detection) -> Option<String>,
) -> Vec<Finding> {
    let mut causes: BTreeMap<FindingKey, Members> = BTreeMap::new();
    for detection in detections {
        let members = causes.entry(FindingKey { rule: &detection.rule, cause: &detection.cause }).or_default();
        match silence(detection) {
            Some(reason) => {
                members.silenced.push(detection);
                members.reasons.insert(reason);
            }
            None => members.open.push(detection),
        }
    }
    let mut findings = Vec::new();
    for (key, Members { open, silenced, reasons }) in causes {
        let open = merge(key, open);
        findings.extend(merge(key, silenced).map(|silenced| Finding {
            id: if open.is_some() { key.id_of_silenced_part() } else { silenced.id },
            silenced_reason: reasons.into_iter().take(MAX_REASONS).collect::<Vec<_>>().join("; "),
            ..silenced
        }));
        findings.extend(open);
    }
    findings.sort_by_cached_key(sort_key);
    findings
}

/// Orders findings worst first, then by rule and subject. It is text so that it can serve as a page token.
pub fn sort_key(finding: &Finding) -> String {
    let subject = finding.subject.as_ref().map(ToString::to_string).unwrap_or_default();
    format!("{} {} {subject} {}", Severity::of(&finding.severity) as u8, finding.rule, finding.id)
}

/// A copy of a finding with its lists cut to [`MAX_LISTED`].
pub fn capped(finding: &Finding) -> Finding {
    // A plain clone would first copy thousands of names.
    Finding {
        id: finding.id.clone(),
        rule: finding.rule.clone(),
        severity: finding.severity.clone(),
        subject: finding.subject.clone(),
        nodes: finding.nodes.iter().take(MAX_LISTED).cloned().collect(),
        zones: finding.zones.clone(),
        message: finding.message.clone(),
        evidence: finding.evidence.iter().take(MAX_LISTED).cloned().collect(),
        waiting_workloads: finding.waiting_workloads.iter().take(MAX_LISTED).cloned().collect(),
        namespaces: finding.namespaces.iter().take(MAX_LISTED).cloned().collect(),
        fix: finding.fix.clone(),
        patches: finding.patches.clone(),
        fix_steps: finding.fix_steps.clone(),
        silenced_reason: finding.silenced_reason.clone(),
        location: finding.location.clone(),
        ..*finding
    }
}

/// Takes the message and the fix from the first of the worst detections, and the nodes, evidence and patches from all.
fn merge(key: FindingKey, mut detections: Vec<&Detection>) -> Option<Finding> {
    detections.sort_by_key(|detection| Severity::of(&detection.severity));
    let worst = *detections.first()?;
    let union = |list: fn(&Detection) -> &Vec<String>| -> Vec<String> {
        let distinct: BTreeSet<&String> = detections.iter().flat_map(|detection| list(detection)).collect();
        distinct.into_iter().cloned().collect()
    };
    let nodes = union(|detection| &detection.nodes);
    let mut seen = HashSet::new();
    let evidence: Vec<&String> =
        detections.iter().flat_map(|detection| &detection.evidence).filter(|fact| seen.insert(*fact)).collect();
    let (fix, patches, fix_steps) = if worst.fix_steps.is_empty() {
        // An agent of 0.1.0 sends no steps.
        (worst.fix.clone(), worst.patches.clone(), steps_from_text(&worst.fix, &worst.patches))
    } else {
        let steps = fix::combine(&worst.fix_steps, detections.iter().flat_map(|detection| &detection.fix_steps));
        let steps = Risk::of(detections.iter().flat_map(|detection| &detection.at_risk)).guard(&steps);
        (fix::text(&steps), fix::patches(&steps), steps)
    };
    let mut seen = HashSet::new();
    let waiting = detections.iter().flat_map(|detection| &detection.waiting_workloads).filter(|one| seen.insert(*one));
    let subjects = detections.iter().flat_map(|one| one.subject.iter().chain(&one.waiting_workloads));
    let named = detections.iter().flat_map(|detection| &detection.namespaces);
    let namespaces: BTreeSet<&String> = subjects.map(|subject| &subject.namespace).chain(named).collect();
    Some(Finding {
        namespaces: namespaces.into_iter().filter(|name| !name.is_empty()).cloned().collect(),
        waiting_workloads: waiting.cloned().collect(),
        id: key.id(),
        rule: worst.rule.clone(),
        severity: worst.severity.clone(),
        subject: worst.subject.clone(),
        node_count: nodes.len() as u32,
        nodes,
        zones: union(|detection| &detection.zones),
        message: worst.message.clone(),
        evidence_count: evidence.len() as u32,
        evidence: evidence.into_iter().cloned().collect(),
        fix,
        patches,
        fix_steps,
        silenced_reason: String::new(),
        location: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detection(cause: &str, node: usize, severity: Severity) -> Detection {
        Detection {
            rule: "rule".into(),
            cause: cause.into(),
            severity: severity.to_string(),
            nodes: vec![format!("node-{node:03}")],
            message: severity.to_string(),
            evidence: vec!["shared".into(), format!("on {node}")],
            ..Detection::default()
        }
    }

    #[test]
    fn the_fix_of_an_agent_that_sends_only_text_keeps_it_and_gains_steps() {
        let sent = Detection { fix: "Run:\n    ls".into(), ..detection("cause", 0, Severity::Info) };
        let finding = findings([&sent]).remove(0);
        assert_eq!((&finding.fix, finding.fix_steps.len()), (&sent.fix, 2));
        assert_eq!(fix::text(&finding.fix_steps), sent.fix);
    }

    #[test]
    fn one_mistake_on_500_nodes_is_one_finding_whose_id_ignores_the_count() {
        let mut many: Vec<_> = (0..500).map(|node| detection("cause", node, Severity::Info)).collect();
        many[499] = detection("cause", 499, Severity::Critical);
        many.push(detection("another", 0, Severity::Warning));
        let [merged, other] = &findings(&many)[..] else { panic!("two causes") };

        let merged = capped(merged);
        assert_eq!((merged.nodes.len(), merged.node_count), (MAX_LISTED, 500));
        assert_eq!((merged.evidence.len(), merged.evidence_count), (MAX_LISTED, 501));
        assert_eq!((&*merged.severity, &*merged.message), ("critical", "critical"));
        assert_eq!(merged.id, findings(&many[..1])[0].id);
        assert_ne!(merged.id, other.id);
    }
}
