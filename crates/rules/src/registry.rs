//! The one list of rules, from which the engine, `explain` and the manual's rules page are made.

use nodewise_proto::v1::RulePage;

use crate::{Check, Rule, agent_silent, node_storage, scale_down, shutdown, static_pods, volumes};

const AREAS: &[(&str, &[&Rule])] = &[
    ("Scale-down", scale_down::RULES),
    ("Volumes", volumes::RULES),
    ("Static pods", static_pods::RULES),
    ("Shutdown", shutdown::RULES),
    ("Node storage", node_storage::RULES),
    ("Self", &[&agent_silent::RULE]),
];

pub fn rules() -> impl Iterator<Item = &'static Rule> + Clone {
    AREAS.iter().flat_map(|(_, rules)| rules.iter().copied())
}

pub fn rule(id: &str) -> Option<&'static Rule> {
    rules().find(|rule| rule.id == id)
}

/// Every rule's page, by area.
pub fn pages() -> impl Iterator<Item = RulePage> {
    AREAS.iter().flat_map(|(area, rules)| rules.iter().map(|rule| page(area, rule)))
}

fn page(area: &str, rule: &Rule) -> RulePage {
    let scope = match rule.check {
        Check::Host(_) => "host",
        Check::Node(_) => "node",
        Check::Namespace(_) => "namespace",
        Check::Cluster(_) => "cluster",
    };
    RulePage {
        rule: rule.id.into(),
        area: area.into(),
        severity: rule.severity.to_string(),
        summary: rule.summary.into(),
        explanation: rule.explanation.into(),
        fix: rule.fix.into(),
        scope: scope.into(),
        needs: rule.needs.iter().map(ToString::to_string).collect(),
    }
}
