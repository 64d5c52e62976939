//! What would stop a scale-down is only `info` where no scale-down is expected.
//!
//! `local-volume-at-risk` and `autoscaler-disagrees` do not use this, because they are about removals that do happen.

use std::collections::BTreeSet;

use nodewise_autoscalers::NoScaleDown;
use nodewise_findings::Outcome;
use nodewise_model::Node;
use nodewise_proto::{Severity, v1::Detection};

use crate::{World, drains::Departure};

/// Lowers all that a node rule found, unless an autoscaler may remove that node.
pub(super) fn lower_for_node(world: &World, node: &Node, outcome: &mut Outcome) {
    // Manifests that are judged alone run on a node that is in no cluster, and so in no group.
    if !world.cluster.nodes.is_empty() {
        lower(world.autoscaling().no_scale_down_of(node), &mut outcome.detections);
    }
}

/// Lowers all that a rule found, unless an autoscaler may remove some node.
pub(super) fn lower_for_cluster(world: &World, outcome: &mut Outcome) {
    lower(world.autoscaling().no_scale_down, &mut outcome.detections);
}

/// As [`lower_for_cluster`], except for what holds a node that is being drained, whoever drains it.
pub(super) fn lower_unless_drain_waits(world: &World, outcome: &mut Outcome) {
    for detection in &mut outcome.detections {
        let nodes: BTreeSet<&String> = detection.nodes.iter().collect();
        let leaving =
            nodes.into_iter().filter_map(|name| Some((name, Departure::of(world.cluster.nodes.named(name)?)?)));
        let waiting: Vec<_> =
            leaving.map(|(name, departure)| format!("{name} {departure}, and waits for it")).collect();
        if waiting.is_empty() {
            lower(world.autoscaling().no_scale_down, [detection]);
        } else {
            detection.evidence.extend(waiting);
        }
    }
}

fn lower<'a>(why: Option<NoScaleDown>, detections: impl IntoIterator<Item = &'a mut Detection>) {
    let Some(why) = why else { return };
    for detection in detections {
        detection.severity = Severity::Info.to_string();
        detection.evidence.insert(0, format!("this is only info, because {why}"));
    }
}
