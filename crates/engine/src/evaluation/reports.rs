//! Merges the agents' reports into assessments. A rule that only a newer agent knows passes through.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
};

use nodewise_findings::{Gap, Unchecked};
use nodewise_model::{Coverage, Kind};
use nodewise_proto::v1::{Detection, Report};
use nodewise_rules::{Check, World, registry};

use super::{
    assessment::{Assessment, Assessments, Gaps, add_gap, differing_causes},
    changes::Changes,
};

/// Brings the assessments up to date. Most reports differ from the last only in their measurements, and change nothing.
pub(super) fn assess(world: &World, changes: &Changes, assessments: &mut Assessments) {
    let mut causes: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    let mut have_gaps_changed =
        changes.everything || changes.node_objects.iter().any(|node| world.report(node).is_err());
    for node in &changes.reports {
        let both = [changes.before, world].map(|world| world.report(node));
        let [then, now] = both.clone().map(|report| report.map(|report| (&report.checked_rules, &report.not_checked)));
        have_gaps_changed |= then != now;
        let [then, now] = both.map(|report| report.map_or(&[][..], |report| &report.detections));
        for (rule, cause) in differing_causes(then, now) {
            causes.entry(rule).or_default().insert(cause.into());
        }
    }
    // A rule of a newer agent may be known only by its detections, and then comes and goes with them.
    have_gaps_changed |= causes.keys().any(|rule| registry::rule(rule).is_none());

    let mut gaps = if have_gaps_changed { gaps_by_rule(world) } else { BTreeMap::new() };
    if have_gaps_changed {
        assessments.retain(|rule, _| gaps.contains_key(rule.as_str()));
    }
    let detections = LazyCell::new(|| detections_by_rule(world));
    let rules: BTreeSet<String> = assessments.keys().cloned().chain(gaps.keys().map(|rule| (*rule).into())).collect();
    for rule in rules.iter().map(String::as_str) {
        let known = assessments.get(rule).cloned().unwrap_or_default();
        let outdated = changes.outdated(rule, &known, causes.remove(rule).unwrap_or_default());
        if outdated.is_empty() && !have_gaps_changed {
            continue;
        }
        let mut assessment = Assessment::clone(&known);
        if !outdated.is_empty() {
            assessment.merge(world, detections.get(rule).into_iter().flatten().copied(), &outdated);
        }
        if let Some(gaps) = gaps.remove(rule) {
            assessment.gaps = gaps;
        }
        assessment.store(rule, assessments);
    }
}

fn current(world: &World) -> impl Iterator<Item = &Report> {
    let silent: BTreeSet<&str> = world.silent_nodes().collect();
    world.reports.with_names("").filter(move |(node, _)| !silent.contains(node)).map(|(_, latest)| &latest.report)
}

fn detections_by_rule(world: &World) -> BTreeMap<&str, Vec<&Detection>> {
    let mut by_rule: BTreeMap<&str, Vec<&Detection>> = BTreeMap::new();
    for detection in current(world).flat_map(|report| &report.detections) {
        by_rule.entry(&detection.rule).or_default().push(detection);
    }
    by_rule
}

/// Has an entry for every rule that agents run, or should.
fn gaps_by_rule(world: &World) -> BTreeMap<&str, Gaps> {
    let unreported = unreported_nodes(world, current(world).next().is_none());
    let host_rules: Vec<&str> =
        registry::rules().filter(|rule| matches!(rule.check, Check::Host)).map(|rule| rule.id).collect();
    let mut by_rule: BTreeMap<&str, Gaps> = host_rules.iter().map(|rule| (*rule, unreported.clone())).collect();

    // Nearly all agents are of one release, and so check the same rules as the one before them.
    let (mut checked, mut unknown_to_agent): (&[String], _) = (&[], host_rules.clone());
    for report in current(world) {
        if report.checked_rules != checked {
            checked = &report.checked_rules;
            unknown_to_agent = host_rules.iter().copied().filter(|rule| !checked.iter().any(|id| id == rule)).collect();
            for rule in checked {
                by_rule.entry(rule).or_insert_with(|| unreported.clone());
            }
        }
        for detection in &report.detections {
            by_rule.entry(&detection.rule).or_default();
        }
        let too_old = unknown_to_agent.iter().map(|rule| (*rule, Unchecked::missing_evidence(Gap::AgentLacksRule)));
        let reported = report.not_checked.iter().map(|gap| (&*gap.rule, Unchecked::from_reported(gap)));
        for (rule, gap) in reported.chain(too_old) {
            add_gap(by_rule.entry(rule).or_default(), &gap, Some(&report.node));
        }
    }
    // Whatever an agent reports for a rule that the engine runs itself is ignored.
    by_rule.retain(|id, _| registry::rule(id).is_none_or(|rule| matches!(rule.check, Check::Host)));
    by_rule
}

fn unreported_nodes(world: &World, no_reports: bool) -> Gaps {
    let mut gaps = Gaps::new();
    for node in world.cluster.nodes.iter() {
        if let Err(gap) = world.report(node.name()) {
            let gap = Unchecked { gap, is_missing_evidence: world.expects_report(node) };
            add_gap(&mut gaps, &gap, Some(node.name()));
        }
    }
    match world.cluster.coverage(Kind::Node) {
        Coverage::Unavailable(problem) => {
            add_gap(&mut gaps, &Unchecked::missing_evidence(Gap::Api(problem.clone())), None)
        }
        _ if no_reports && gaps.is_empty() => add_gap(&mut gaps, &Unchecked::expected(Gap::NoNodes), None),
        _ => {}
    }
    gaps
}
