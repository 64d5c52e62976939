//! The nodes that blockers hold, by namespace and node group, for metrics.

use std::collections::BTreeMap;

use jiff::Timestamp;
use nodewise_model::Kind;
use nodewise_proto::v1::Saving;
use nodewise_rules::scale_down::{Judge, owners};

use crate::{View, engine::at_low_priority, index::Index};

#[derive(Debug)]
pub struct HeldByGroup {
    /// Each namespace and node group with its share, largest first.
    pub shares: Vec<(String, String, Saving)>,
    pub unpriced_nodes: u32,
    pub unknown_nodes: u32,
    pub time: Timestamp,
}

impl HeldByGroup {
    /// `None` unless nodes and pods are known and current. It simulates a whole scale-down, at a low priority.
    pub fn of(view: &View) -> Option<Self> {
        let is_current = |kind| view.world.cluster.knows(kind) && !view.world.cluster.coverage(kind).is_stale();
        if !(is_current(Kind::Node) && is_current(Kind::Pod)) {
            return None;
        }
        // A query may wait for the same index, so that is not made at a low priority.
        let index = view.index("");
        Some(at_low_priority(|| Self::in_index(&index)))
    }

    fn in_index(Index { world, scheduler }: &Index) -> Self {
        let held = Judge::new(world, scheduler).held_nodes(world.cluster.nodes.iter());
        let mut by_group: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for node in &held {
            by_group.entry(world.node_groups().group_name(node.freed.node.name())).or_default().push(node);
        }
        let (mut shares, mut unpriced_nodes, mut unknown_nodes) = (Vec::new(), 0, 0);
        for (group, nodes) in by_group {
            let (owners, total) = owners::shares(world, nodes, "", "");
            shares.extend(owners.into_iter().filter(|owner| owner.node_count > 0).map(|owner| (group, owner)));
            unpriced_nodes += total.saving.unpriced_node_count;
            unknown_nodes += total.unknown_nodes;
        }
        shares.sort_by(|(_, one), (_, other)| owners::largest_first(one, other));
        let shares =
            shares.into_iter().map(|(group, owner)| (owner.owner, group.into(), owner.share.unwrap_or_default()));
        Self { shares: shares.collect(), unpriced_nodes, unknown_nodes, time: world.now }
    }
}
