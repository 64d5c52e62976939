//! Gauges that describe one view of the cluster.

use std::collections::{BTreeMap, HashSet};

use nodewise_engine::View;
use nodewise_model::Kind;
use nodewise_proto::Severity;
use nodewise_rules::{World, registry};
use prometheus_client::{
    metrics::{
        family::Family,
        gauge::{ConstGauge, Gauge},
    },
    registry::Registry,
};

use super::own::Labels;

pub fn register(view: &View, registry: &mut Registry) {
    register_findings(view, registry);
    register_gaps(view, registry);
    register_totals(&view.world, registry);
}

fn register_findings(view: &View, registry: &mut Registry) {
    let open = family(registry, "findings", "Findings that are open and not silenced");
    let silenced = family(registry, "findings_silenced", "Findings that are open and silenced");
    let mut nodes: BTreeMap<&str, HashSet<&str>> = BTreeMap::new();
    for finding in view.findings() {
        let rule = rule_label(&finding.rule);
        let labels = [("rule", rule), ("severity", Severity::of(&finding.severity).as_str())];
        if finding.silenced_reason.is_empty() {
            open.get_or_create(&labels).inc();
            nodes.entry(rule).or_default().extend(finding.nodes.iter().map(String::as_str));
        } else {
            silenced.get_or_create(&labels).inc();
        }
    }
    let affected = family(registry, "affected_nodes", "Nodes that a rule's unsilenced findings name");
    for (rule, nodes) in nodes {
        affected.get_or_create(&[("rule", rule)]).set(nodes.len() as i64);
    }
}

fn register_gaps(view: &View, registry: &mut Registry) {
    let rules = family(registry, "rule_not_checked", "1 for a rule that lacks evidence somewhere");
    for gap in view.not_checked() {
        rules.get_or_create(&[("rule", rule_label(&gap.rule))]).set(1);
    }
    let kinds = family(registry, "kind_unavailable", "1 for a kind whose watch is denied, failing or not yet synced");
    for kind in Kind::ALL {
        if view.world.cluster.coverage(*kind).problem().is_some() {
            kinds.get_or_create(&[("kind", kind.name())]).set(1);
        }
    }
}

fn register_totals(world: &World, registry: &mut Registry) {
    let cluster = &world.cluster;
    let mut gauge = |name: &str, help: &str, value: i64| registry.register(name, help, ConstGauge::new(value));
    if cluster.knows(Kind::Node) {
        let reporting = cluster.nodes.iter().filter(|node| world.report(node.name()).is_ok());
        gauge("nodes", "Nodes in the cluster", cluster.nodes.len() as i64);
        gauge("nodes_reporting", "Nodes with a current report from their agent", reporting.count() as i64);
    }
    if cluster.knows(Kind::Pod) {
        gauge("pods_pending", "Pods that wait for a node", cluster.pending_pods().count() as i64);
    }
    if let Some(since) = world.past.since {
        gauge("history_since_timestamp_seconds", "Since when history is complete", since.as_second());
    }
    gauge("instance_types", "Instance types that are known", world.options.instance_types.iter().len() as i64);
    let is_unreadable = world.options.instance_types_problem.is_some();
    gauge("instance_types_unreadable", "1 while the source of instance types cannot be read", is_unreadable.into());
    gauge("evaluation_timestamp_seconds", "When the cluster was last judged", world.now.as_second());
}

fn family<const N: usize>(registry: &mut Registry, name: &str, help: &str) -> Family<Labels<N>, Gauge> {
    let family = Family::default();
    registry.register(name, help, family.clone());
    family
}

/// An agent may report any rule id, so those that this release does not know share one series.
fn rule_label(id: &str) -> &'static str {
    registry::rule(id).map_or("other", |rule| rule.id)
}
