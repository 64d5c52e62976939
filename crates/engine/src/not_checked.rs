//! Lists what a view could not check, for the part of the cluster that a question is about.

use std::collections::BTreeSet;

use nodewise_findings::{Gap, MAX_LISTED, Unchecked};
use nodewise_model::{Cluster, Coverage, Kind, Omissions};
use nodewise_proto::v1::NotChecked;
use nodewise_rules::{Check, Rule, registry};

use crate::{View, partial_dump};

/// The kinds that the pod list sent to an agent is made from, and which host rules therefore depend on.
const HOST_RULE_INPUTS: [Kind; 3] = [Kind::Node, Kind::Pod, Kind::PriorityClass];
/// How many absent namespaces a gap's sentence names.
const MAX_NAMESPACES_NAMED: usize = 5;

/// The part of the cluster that a question is about.
#[derive(Default)]
pub(crate) struct Scope<'a> {
    /// `None` for all nodes.
    pub nodes: Option<BTreeSet<&'a str>>,
    /// Empty for all namespaces.
    pub namespace: &'a str,
    /// Whether each gap names all its nodes and namespaces.
    pub uncapped: bool,
}

impl View {
    pub fn not_checked(&self) -> Vec<NotChecked> {
        self.not_checked_in(&Scope::default())
    }

    /// Ordered by rule. Within a rule, the gaps that it recorded come before those of its source.
    pub(crate) fn not_checked_in(&self, scope: &Scope) -> Vec<NotChecked> {
        let mut all = self.recorded_gaps(scope);
        let mut of_source = Vec::new();
        for rule in registry::rules() {
            let Some(assessment) = self.assessments().get(rule.id) else {
                of_source.push(Unchecked::missing_evidence(Gap::RuleNotRunYet).to_proto(rule.id));
                continue;
            };
            let gaps = source_gaps(&self.world.cluster, rule, scope);
            let unrecorded = gaps.iter().filter(|gap| !assessment.gaps.contains_key(gap));
            of_source.extend(unrecorded.map(|gap| gap.to_proto(rule.id)));
        }
        for gaps in [&mut all, &mut of_source] {
            gaps.sort_by(|one, other| {
                (&one.reason, one.missing_evidence).cmp(&(&other.reason, other.missing_evidence))
            });
        }
        all.append(&mut of_source);
        all.sort_by(|one, other| one.rule.cmp(&other.rule));
        all
    }

    fn recorded_gaps(&self, scope: &Scope) -> Vec<NotChecked> {
        let max_listed = if scope.uncapped { usize::MAX } else { MAX_LISTED };
        let mut gaps = Vec::new();
        for (rule, assessment) in self.assessments() {
            for (gap, nodes) in &assessment.gaps {
                // Some gaps are on every node, and most questions are about all of them or one.
                let (count, listed) = match &scope.nodes {
                    None => (nodes.len(), nodes.iter().take(max_listed).cloned().collect()),
                    Some(asked) => {
                        let both: Vec<&String> = asked.iter().filter_map(|node| nodes.get(*node)).collect();
                        (both.len(), both.into_iter().take(max_listed).cloned().collect())
                    }
                };
                if count > 0 || nodes.is_empty() {
                    gaps.push(NotChecked { nodes: listed, node_count: count as u32, ..gap.to_proto(rule) });
                }
            }
        }
        gaps
    }
}

/// What a rule ran without, and could not notice: objects that are stale, unavailable or left out of a dump.
fn source_gaps(cluster: &Cluster, rule: &Rule, scope: &Scope) -> BTreeSet<Unchecked> {
    let host_inputs = HOST_RULE_INPUTS.into_iter().filter(|_| matches!(rule.check, Check::Host));
    let problems = rule.inputs().chain(host_inputs).filter_map(|kind| cluster.coverage(kind).problem());
    let mut gaps: BTreeSet<Unchecked> =
        problems.map(|problem| Unchecked::missing_evidence(Gap::Api(problem.clone()))).collect();

    let is_from_a_cluster = || partial_dump::is_from_a_cluster(cluster);
    for kind in rule.needs.iter().copied() {
        let coverage @ Coverage::Partial(omissions) = cluster.coverage(kind) else { continue };
        // The gap for the absent namespaces, below, says all that there is to say about most dumps.
        let is_said =
            **omissions == Omissions { namespaces: cluster.absent_namespaces().clone(), ..Omissions::default() };
        let is_elsewhere = kind.is_namespaced()
            && cluster.namespaces_with(kind).contains(&scope.namespace)
            && coverage.is_complete_in(scope.namespace);
        if !is_said && !is_elsewhere {
            gaps.insert(Unchecked { gap: Gap::of_kind(kind, coverage), is_missing_evidence: is_from_a_cluster() });
        }
    }

    let asked =
        cluster.absent_namespaces().iter().filter(|name| scope.namespace.is_empty() || scope.namespace == *name);
    let names: BTreeSet<String> = asked.cloned().collect();
    if !names.is_empty() && rule.needs.iter().any(|kind| kind.is_namespaced()) {
        let max_named = if scope.uncapped { usize::MAX } else { MAX_NAMESPACES_NAMED };
        let gap = Gap::NamespacesAbsent { names, max_named };
        gaps.insert(Unchecked { gap, is_missing_evidence: is_from_a_cluster() });
    }
    gaps
}
