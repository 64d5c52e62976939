//! Each node's boots: one row for a node, which outlives it.

use std::sync::Arc;

use jiff::Timestamp;
use nodewise_model::{Node, Table};
use nodewise_proto::v1::NodeBoots;
use nodewise_rules::{World, shutdown::boots};
use prost::Message;
use rusqlite::{Connection, params};

use super::database;

/// The rows that this world changes. `before` is the world that was recorded last, which has the labels of a Node that
/// has been deleted since.
pub fn changes(known: &Table<NodeBoots>, world: &World, before: Option<&World>, now: Timestamp) -> Vec<NodeBoots> {
    let new = world.cluster.nodes.iter().map(Node::name).filter(|name| known.named(name).is_none());
    let with_news = before.and_then(|before| boots::nodes_with_news(world, before));
    let old = known.with_names("").filter(|(name, _)| with_news.as_ref().is_none_or(|nodes| nodes.contains(name)));
    let all = old.map(|(name, known)| (name, Some(known))).chain(new.map(|name| (name, None)));
    let mut changed: Vec<NodeBoots> = all.filter_map(|(name, known)| boots::advance(known, world, name, now)).collect();
    for deleted in changed.iter_mut().filter(|changed| boots::is_deleted(changed)) {
        if let Some(node) = before.and_then(|before| before.cluster.nodes.named(&deleted.node)) {
            deleted.labels = node.metadata.labels.as_ref().into();
        }
    }
    changed
}

pub fn save(connection: &Connection, table: &mut Table<NodeBoots>, changed: &[NodeBoots]) -> rusqlite::Result<()> {
    for known in changed {
        insert(connection, known)?;
        table.insert("", &known.node, Arc::new(known.clone()));
    }
    Ok(())
}

pub fn insert(connection: &Connection, known: &NodeBoots) -> rusqlite::Result<()> {
    let row = params![
        known.node,
        boots::last_change(known).as_microsecond(),
        boots::is_deleted(known),
        known.encode_to_vec()
    ];
    connection.prepare_cached("REPLACE INTO boots VALUES (?, ?, ?, ?)")?.execute(row).map(drop)
}

pub fn load(connection: &Connection) -> rusqlite::Result<Table<NodeBoots>> {
    let mut table = Table::default();
    for known in database::bodies::<NodeBoots>(connection, "SELECT body FROM boots", [])? {
        table.insert("", &known.node.clone(), Arc::new(known));
    }
    Ok(table)
}
