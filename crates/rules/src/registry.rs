//! The one list of rules, from which the engine, `explain` and the manual's rules page are made.

use std::sync::LazyLock;

use nodewise_host_rules as host_rules;
use nodewise_proto::v1::RulePage;

use crate::{
    Check, Rule, agent_degraded, agent_silent, drains, emptydir_fills_memory, evictions, node_disk, scale_down,
    shutdown, volumes,
};

/// Each area's name, the rules that the agent runs, and those that the engine runs.
const AREAS: &[(&str, &[&host_rules::Rule], &[&Rule])] = &[
    ("Scale-down", &[], scale_down::RULES),
    ("Drains", &[], drains::RULES),
    ("Volumes", &[], volumes::RULES),
    ("Static pods", host_rules::static_pods::RULES, &[]),
    ("Shutdown", host_rules::shutdown::RULES, &[&shutdown::failed::RULE]),
    (
        "Node storage",
        host_rules::node_storage::RULES,
        &[&emptydir_fills_memory::RULE, &evictions::pod_evicted_for_storage::RULE, &node_disk::pressure::RULE],
    ),
    ("Self", &[], &[&agent_silent::RULE, &agent_degraded::RULE]),
];

static RULES: LazyLock<Vec<(&str, Rule)>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for (area, of_agent, of_engine) in AREAS {
        all.extend(of_agent.iter().map(|rule| (*area, rule.with_check(Check::Host))));
        all.extend(of_engine.iter().map(|rule| (*area, rule.with_check(rule.check))));
    }
    all
});

pub fn rules() -> impl Iterator<Item = &'static Rule> + Clone {
    RULES.iter().map(|(_, rule)| rule)
}

pub fn rule(id: &str) -> Option<&'static Rule> {
    rules().find(|rule| rule.id == id)
}

/// Every rule's page, by area.
pub fn pages() -> impl Iterator<Item = RulePage> {
    RULES.iter().map(|(area, rule)| page(area, rule))
}

fn page(area: &str, rule: &Rule) -> RulePage {
    let scope = match rule.check {
        Check::Host => "host",
        Check::Node(_) | Check::NodePods(_) => "node",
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
