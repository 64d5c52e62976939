//! Follows each node's boots from the outside, since a node that goes down with no agent leaves no record.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use nodewise_model::{Kind, Node};
use nodewise_proto::{
    time::{from_proto, to_proto},
    v1::{NodeBoot, NodeBoots},
};

use super::records::current_boot;
use crate::{Past, World};

/// The present boot, those that can have a record, and one more, which shows that there were earlier ones.
const MAX_BOOTS: usize = Past::MAX_SHUTDOWNS_PER_NODE + 2;

/// A node's boots with what the world shows of it at `now`. `None` if that adds nothing to what is `known`.
pub fn advance(known: Option<&NodeBoots>, world: &World, name: &str, now: Timestamp) -> Option<NodeBoots> {
    let advanced = match (world.cluster.nodes.named(name), known) {
        (Some(node), Some(known)) => while_present(known.clone(), world, node, now),
        (Some(node), None) if world.expects_report(node) => {
            let new = NodeBoots { node: name.into(), first_seen: Some(to_proto(now)), ..NodeBoots::default() };
            while_present(new, world, node, now)
        }
        (None, Some(known)) if world.cluster.has_all(Kind::Node) && !is_deleted(known) => {
            let mut deleted = known.clone();
            end(deleted.boots.last_mut()?, true, now);
            deleted
        }
        _ => return None,
    };
    (Some(&advanced) != known).then_some(advanced)
}

/// The only nodes whose boots can advance, if they were advanced to `before` already. `None` if any node's can.
pub fn nodes_with_news<'a>(world: &'a World, before: &'a World) -> Option<HashSet<&'a str>> {
    let changed = [
        world.cluster.nodes.changed_since(&before.cluster.nodes),
        world.reports.changed_since(&before.reports),
        world.past.shutdowns.changed_since(&before.past.shutdowns),
    ];
    // Whether one that is not ready is down depends on when its agent last spoke.
    let unready = world.cluster.nodes.iter().filter(|node| !node.is_ready()).map(Node::name);
    let nodes = changed.into_iter().flatten().map(|(_, name)| name).chain(unready);
    world.cluster.has_coverage_of(&before.cluster).then(|| nodes.collect())
}

pub fn is_deleted(known: &NodeBoots) -> bool {
    known.boots.last().is_some_and(|last| last.node_deleted)
}

/// The time of the last thing that was seen to happen to the node.
pub fn last_change(known: &NodeBoots) -> Timestamp {
    let ends = known.boots.iter().filter_map(|boot| from_proto(boot.end_seen));
    ends.chain(from_proto(known.first_seen)).max().unwrap_or_default()
}

/// Joins what two stores saw of one node, one after the other.
pub fn join(mut earlier: NodeBoots, mut later: NodeBoots) -> NodeBoots {
    earlier.boots.retain(|boot| later.boots.iter().all(|other| other.boot_id != boot.boot_id));
    for boot in &mut earlier.boots {
        boot.end_seen = boot.end_seen.or(later.first_seen);
    }
    later.boots.splice(..0, earlier.boots);
    forget_oldest(&mut later.boots);
    let first_seen = [earlier.first_seen, later.first_seen].into_iter().filter_map(from_proto).min();
    NodeBoots { first_seen: first_seen.map(to_proto), ..later }
}

/// Since when a node has been going down or been down, if it is.
pub(super) fn down_since(world: &World, node: &Node, now: Timestamp) -> Option<Timestamp> {
    let boot_id = current_boot(world, node.name())?;
    let mut records = world.past.shutdowns.named(node.name()).into_iter().flatten();
    if records.any(|record| record.boot_id == *boot_id && record.next_boot_id.is_empty() && !record.cancelled) {
        return Some(now);
    }
    let lost = node.condition("Ready").filter(|ready| ready.status == "Unknown")?.last_transition_time.unwrap_or(now);
    // An agent that still speaks shows that only the kubelet has stopped.
    let heard = world.heard.named(node.name()).copied();
    (heard <= Some(lost) || world.is_silent(node.name())).then(|| heard.unwrap_or(lost).max(lost).min(now))
}

fn while_present(mut known: NodeBoots, world: &World, node: &Node, now: Timestamp) -> NodeBoots {
    let (boot_id, uid) = (current_boot(world, node.name()).map_or("", String::as_str), &node.metadata.uid);
    // A Node can exist before its kubelet has reported a boot ID, and a kubelet registers again if its Node is deleted.
    let is_current = |boot: &mut NodeBoot| match boot_id.is_empty() || boot.boot_id.is_empty() {
        true => boot.node_uid == *uid,
        false => boot.boot_id == boot_id,
    };
    let mut current = known.boots.pop_if(is_current).unwrap_or_else(|| {
        if let Some(last) = known.boots.last_mut() {
            end(last, last.node_uid != *uid, now);
        }
        NodeBoot::default()
    });
    if !boot_id.is_empty() {
        current.boot_id = boot_id.into();
        known.boots.retain(|boot| boot.boot_id != boot_id);
    }
    let end_seen = down_since(world, node, now).map(|since| current.end_seen.unwrap_or(to_proto(since)));
    known.boots.push(NodeBoot { node_uid: uid.clone(), end_seen, node_deleted: false, ..current });
    forget_oldest(&mut known.boots);
    NodeBoots { labels: BTreeMap::new(), ..known }
}

fn end(boot: &mut NodeBoot, is_node_deleted: bool, now: Timestamp) {
    boot.end_seen.get_or_insert(to_proto(now));
    boot.node_deleted |= is_node_deleted;
}

fn forget_oldest(boots: &mut Vec<NodeBoot>) {
    boots.drain(..boots.len().saturating_sub(MAX_BOOTS));
}
