//! How a report enters the world, and leaves it.

use std::sync::Arc;

use jiff::Timestamp;
use nodewise_model::Kind;
use nodewise_proto::v1::Report;
use nodewise_rules::{NodeReport, World};

use crate::refusal::Refusal;

/// An empty entry is two bytes on the wire and hundreds in memory, so the limit on bytes is not enough.
const MAX_ENTRIES: usize = 2000;

/// Overwrites every node name in a report, so that an agent cannot raise a finding about another node.
pub fn restrict_to_node(mut report: Report, node: &str) -> Result<NodeReport, Refusal> {
    if report.node != node {
        return Err(Refusal::WrongNode);
    }
    if report.detections.len() + report.not_checked.len() + report.checked_rules.len() > MAX_ENTRIES {
        return Err(Refusal::Oversized);
    }
    for detection in &mut report.detections {
        detection.nodes = vec![node.into()];
        detection.zones.clear();
    }
    report.not_checked.iter_mut().for_each(|gap| gap.nodes.clear());
    let storage = report.observation.iter_mut().flat_map(|observation| &mut observation.storage);
    storage.flat_map(|storage| &mut storage.empty_dirs).for_each(|empty_dir| empty_dir.node = node.into());
    Ok(NodeReport::new(report, Timestamp::now()))
}

/// Notes that a node's agent has spoken, and puts its latest report in place unless it is there already.
pub fn record(world: &mut World, node: &str, latest: Option<&Arc<NodeReport>>) {
    if is_deleted(world, node) {
        return;
    }
    world.heard.insert("", node, Arc::new(Timestamp::now()));
    if let Some(latest) = latest.filter(|latest| !is_in_place(world, latest)) {
        world.reports.insert("", node, Arc::clone(latest));
    }
}

pub fn is_in_place(world: &World, latest: &NodeReport) -> bool {
    world.reports.named(&latest.report.node).is_some_and(|held| std::ptr::eq(held, latest))
}

pub fn forget_deleted_nodes(world: &mut World) {
    let heard = world.heard.clone();
    for (_, node) in heard.changed_since(&Default::default()) {
        if is_deleted(world, node) {
            world.heard.remove("", node);
            world.reports.remove("", node);
        }
    }
}

fn is_deleted(world: &World, node: &str) -> bool {
    world.cluster.knows(Kind::Node) && world.cluster.nodes.named(node).is_none()
}
