//! Gathers the nodes that are alike, so that a fleet fits on a screen.

use std::{cmp::Reverse, collections::BTreeMap};

use nodewise_findings::MAX_LISTED;
use nodewise_proto::{
    Verdict,
    time::from_proto,
    v1::{NodeShutdownStatus, ShutdownStatusGroup},
};

use super::rows::Row;

/// Worst first: nodes that went down, by verdict, and then the others, those with faults in their plan first.
pub fn of(rows: &[Row], uncapped: bool) -> Vec<ShutdownStatusGroup> {
    let mut alike: BTreeMap<_, Vec<&NodeShutdownStatus>> = BTreeMap::new();
    for Row { status: node, .. } in rows {
        let rank = (node.shutdown_count == 0, Verdict::of(&node.verdict), Reverse(node.plan_faults.len()));
        alike.entry((rank, &node.causes, &node.state, &node.arming, &node.plan_faults)).or_default().push(node);
    }
    let max_listed = if uncapped { usize::MAX } else { MAX_LISTED };
    let group = |nodes: Vec<&NodeShutdownStatus>| ShutdownStatusGroup {
        nodes: nodes.iter().take(max_listed).map(|node| node.name.clone()).collect(),
        node_count: nodes.len() as u32,
        example: nodes.into_iter().min_by_key(|node| Reverse(from_proto(node.time))).cloned(),
    };
    alike.into_values().map(group).collect()
}
