//! Cluster Autoscaler's node groups: the nodes' pools, joined with the groups that it lists.

use std::collections::BTreeMap;

use nodewise_model::{Cluster, Node};

use super::{
    listed::{Listed, Listing, pool_name},
    pool::{Pool, Pools},
};
use crate::groups::{Exclusion, NodeGroup, Scaler, Size, is_control_plane};

/// A group for each one that is listed, and for each pool of these nodes that is not.
pub(super) fn build(cluster: &Cluster, nodes: &[&Node], listing: Listing, only_karpenter: bool) -> Vec<NodeGroup> {
    let mut others: BTreeMap<(&str, Scaler), NodeGroup> = BTreeMap::new();
    let mut add_other = |name, scaler, node| {
        let new = || NodeGroup { name: String::from(name), scaler, ..NodeGroup::default() };
        others.entry((name, scaler)).or_insert_with(new).add(node);
    };
    let pools = Pools::new(cluster);
    let mut members: BTreeMap<Pool, Vec<&Node>> = BTreeMap::new();
    for node in nodes {
        members.entry(pools.of(node)).or_default().push(node);
    }

    let (mut groups, unlisted) = join(&listing.groups, &members);
    // A listed group that has nodes and matches no pool must own some of the nodes that have no pool label.
    let has_unmatched_group = (listing.groups.iter().zip(&groups))
        .any(|(listed, group)| group.nodes.is_empty() && listed.target != Some(0) && listed.exclusion.is_none());
    for (pool, node) in unlisted {
        let may_be_listed = has_unmatched_group && pool.name.is_empty();
        let is_assumed = !only_karpenter && !is_control_plane(node) && (!listing.is_complete || may_be_listed);
        add_other(pool.name, if is_assumed { Scaler::Assumed } else { Scaler::None }, node);
    }
    for (listed, group) in listing.groups.iter().zip(&mut groups) {
        let target = listed.target.unwrap_or(group.nodes.len() as u32);
        group.size = listed.limits.map(|(min, max)| Size { min, max, target });
    }
    // A management cluster also holds the groups of other clusters.
    groups.retain(|group| group.exclusion != Some(Exclusion::NotDiscovered) || !group.nodes.is_empty());
    groups.extend(others.into_values());
    groups
}

/// With several autoscalers, a status or a MachineSet may be any one's. Only its own `--nodes` flags, each
/// `min:max:name`, show that a group belongs to the one whose settings were read.
pub(super) fn keep_only_named(cluster: &Cluster, groups: &mut [NodeGroup], flags: &[String]) {
    for group in groups {
        let is_named = flags.iter().any(|flag| flag.splitn(3, ':').nth(2) == Some(&group.id));
        let mut nodes = group.nodes.iter().filter_map(|name| cluster.nodes.named(name));
        if !is_named && (group.scaler != Scaler::None || !nodes.all(is_control_plane)) {
            group.scaler = Scaler::OneOfSeveral;
        }
    }
}

/// A group for each that is listed, and the nodes that are in none of them.
fn join<'a>(
    listed: &[Listed],
    members: &BTreeMap<Pool<'a>, Vec<&'a Node>>,
) -> (Vec<NodeGroup>, Vec<(Pool<'a>, &'a Node)>) {
    let mut fitting: BTreeMap<Pool, Vec<(usize, usize)>> = BTreeMap::new();
    for (index, group) in listed.iter().enumerate() {
        let fits: Vec<_> = members.keys().filter_map(|pool| Some((group.fit(*pool)?, *pool))).collect();
        let best = fits.iter().map(|(fit, _)| *fit).max();
        for (fit, pool) in fits.into_iter().filter(|(fit, _)| Some(*fit) == best) {
            fitting.entry(pool).or_default().push((fit, index));
        }
    }
    let mut groups: Vec<NodeGroup> = listed.iter().map(empty_group).collect();
    let mut unlisted = Vec::new();
    for (pool, nodes) in members {
        let fits = fitting.remove(pool).unwrap_or_default();
        // A MachineDeployment keeps its own name, which outlasts its MachineSets'.
        if pool.name != pool.maker {
            fits.iter().for_each(|(_, index)| groups[*index].name = pool.name.into());
        }
        for node in nodes {
            let in_zone = |index: usize| listed[index].zone.as_deref() == node.zone();
            match fits.iter().max_by_key(|(fit, index)| (*fit, in_zone(*index))) {
                Some((_, index)) => groups[*index].add(node),
                None => unlisted.push((*pool, *node)),
            }
        }
    }
    (groups, unlisted)
}

fn empty_group(listed: &Listed) -> NodeGroup {
    NodeGroup {
        name: pool_name(&listed.id).into(),
        id: listed.id.clone(),
        scaler: if listed.exclusion.is_some() { Scaler::None } else { Scaler::ClusterAutoscaler },
        exclusion: listed.exclusion,
        is_rolling_out: listed.is_rolling_out,
        description: listed.description.clone(),
        zones: listed.zone.iter().cloned().collect(),
        only_zone: listed.zone.clone(),
        template_labels: listed.template_labels.clone(),
        object: listed.object.clone(),
        thresholds: listed.thresholds,
        ..NodeGroup::default()
    }
}
