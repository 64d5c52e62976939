//! Nodes that reject a pod for the same reasons.

use std::{cmp::Reverse, mem};

use nodewise_placement::{Diagnosis, NodeSet, Reason, without};
use nodewise_proto::v1;

use crate::volumes::node_index::NodeIndex;

/// Up to `limit` sets, those with the fewest reasons first, and the number of all sets.
pub(super) fn of(index: &NodeIndex, diagnosis: &Diagnosis, limit: usize) -> (Vec<v1::NodeSet>, u32) {
    let mut sets = partition(index.nodes.all(), diagnosis);
    sets.sort_by_cached_key(|(reasons, nodes)| (reasons.len(), Reverse(nodes.count_ones(..)), nodes.minimum()));
    let described = sets.iter().take(limit).map(|(reasons, nodes)| v1::NodeSet {
        reasons: reasons.iter().map(ToString::to_string).collect(),
        nodes: index.nodes.names(nodes).take(limit).map(String::from).collect(),
        node_count: nodes.count_ones(..) as u32,
        zones: first_few(index.zones_of(nodes), limit),
        node_groups: first_few(index.groups_of(nodes).map(|group| group.name.as_str()), limit),
    });
    (described.collect(), sets.len() as u32)
}

/// Splits the nodes by each reason in turn. There can be a reason for every node, so each visits only the sets it splits.
fn partition<'d, 'a>(all: NodeSet, diagnosis: &'d Diagnosis<'a>) -> Vec<(Vec<&'d Reason<'a>>, NodeSet)> {
    let mut set_of = vec![0_u32; all.len()];
    let mut sets = Vec::from_iter((!all.is_clear()).then(|| (Vec::new(), all)));
    for (reason, rejected) in &diagnosis.rejections {
        let mut left = rejected.clone();
        while let Some(node) = left.minimum() {
            let (next, (reasons, nodes)) = (sets.len() as u32, &mut sets[set_of[node] as usize]);
            left.difference_with(nodes);
            if nodes.is_subset(rejected) {
                reasons.push(reason);
                continue;
            }
            let mut smaller = (reasons.clone(), without(nodes.clone(), rejected));
            reasons.push(reason);
            nodes.intersect_with(rejected);
            if nodes.count_ones(..) < smaller.1.count_ones(..) {
                mem::swap(reasons, &mut smaller.0);
                mem::swap(nodes, &mut smaller.1);
            }
            smaller.1.ones().for_each(|node| set_of[node] = next);
            sets.push(smaller);
        }
    }
    sets
}

/// `names` must be sorted.
fn first_few<'a>(names: impl Iterator<Item = &'a str>, limit: usize) -> Vec<String> {
    let mut last = "";
    names.filter(|name| mem::replace(&mut last, name) != *name).take(limit).map(String::from).collect()
}
