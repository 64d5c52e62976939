//! The engine's samples of what pods hold: one row for each node, written in turns so that the rate is bounded.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
};

use jiff::Timestamp;
use nodewise_model::{Kind, Table};
use nodewise_proto::v1::NodeUsage;
use nodewise_rules::World;
use prost::Message;
use rusqlite::{Connection, params};

use super::database;

/// The most that one turn writes. Retention runs one every ten seconds.
pub const BYTES_PER_TURN: usize = 256 << 10;

/// The nodes whose samples differ from their row, those that have waited longest first.
#[derive(Clone, Debug, Default)]
pub struct Unsaved {
    seen: Table<NodeUsage>,
    nodes: VecDeque<String>,
}

impl Unsaved {
    /// Writes rows until they reach `max_bytes`, and returns what is then left.
    pub fn write(
        &self,
        connection: &Connection,
        usage: &Table<NodeUsage>,
        now: Timestamp,
        max_bytes: usize,
    ) -> rusqlite::Result<Self> {
        let waiting: HashSet<&str> = self.nodes.iter().map(String::as_str).collect();
        let changed = usage.changed_since(&self.seen).into_iter().map(|(_, node)| node);
        let (mut nodes, mut written) = (self.nodes.clone(), 0);
        nodes.extend(changed.filter(|node| !waiting.contains(node)).map(String::from));
        while let Some(node) = nodes.pop_front_if(|_| written < max_bytes) {
            let Some(body) = usage.named(&node).map(Message::encode_to_vec) else {
                connection.execute("DELETE FROM usage WHERE node = ?", [node])?;
                continue;
            };
            written += body.len();
            let row = params![node, now.as_microsecond(), body];
            connection.prepare_cached("REPLACE INTO usage VALUES (?, ?, ?)")?.execute(row)?;
        }
        Ok(Self { seen: usage.clone(), nodes })
    }
}

pub fn load(connection: &Connection) -> rusqlite::Result<Vec<NodeUsage>> {
    let mut all: Vec<NodeUsage> = database::bodies(connection, "SELECT body FROM usage", [])?;
    // A damaged row can still decode.
    all.iter_mut().for_each(|usage| usage.series.retain(|one| one.unix_seconds.len() == one.used_bytes.len()));
    Ok(all)
}

/// Gives a world the stored samples of the nodes of which it has none.
pub fn restore(world: &mut World, stored: Vec<NodeUsage>) {
    for usage in stored.into_iter().map(Arc::new) {
        if world.usage.named(&usage.node).is_none() {
            world.usage.insert("", &usage.node, Arc::clone(&usage));
        }
    }
}

/// A node that was deleted while no aggregator ran has no report that could take its samples with it.
pub fn of_deleted_nodes(world: &World) -> Vec<String> {
    let is_deleted = |node: &&String| world.cluster.knows(Kind::Node) && world.cluster.nodes.named(node).is_none();
    world.usage.iter().map(|usage| &usage.node).filter(is_deleted).cloned().collect()
}
