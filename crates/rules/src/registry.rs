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

/// Picked while compiling, so that the agent's binary, whose size is its memory, holds no other rule.
pub(crate) static HOST_RULES: [&Rule; pick_host_rules(&mut [])] = {
    let mut picked = [&agent_silent::RULE; _];
    pick_host_rules(&mut picked);
    picked
};

/// Fills `picked` as far as it reaches, and returns how many there are.
const fn pick_host_rules(picked: &mut [&'static Rule]) -> usize {
    let (mut areas, mut count) = (AREAS, 0);
    while let [(_, area), later_areas @ ..] = areas {
        let mut rules = *area;
        while let [rule, later_rules @ ..] = rules {
            if let Check::Host(_) = rule.check {
                if count < picked.len() {
                    picked[count] = rule;
                }
                count += 1;
            }
            rules = later_rules;
        }
        areas = later_areas;
    }
    count
}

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
