//! An autoscaler's decisions, kept after the Events that told of them have expired.

use jiff::Timestamp;
use nodewise_model::redact::redact;
use nodewise_proto::{time::from_proto, v1::Decision};
use prost::Message;
use rusqlite::{Connection, params};

use super::{
    database,
    entry::{EntryKind, NewEntry},
    log,
};

/// Oldest first.
pub fn load(connection: &Connection) -> rusqlite::Result<Vec<Decision>> {
    let mut decisions: Vec<Decision> =
        database::bodies(connection, "SELECT body FROM decisions ORDER BY time, id", [])?;
    // Earlier releases stored an Event's text as it was.
    decisions.iter_mut().for_each(|decision| redact(&mut decision.message));
    Ok(decisions)
}

/// A repeat keeps the node, zone and findings of the first sighting: the Node may be gone by then.
pub fn save(connection: &Connection, now: Timestamp, decision: &Decision) -> rusqlite::Result<()> {
    let Decision { id, time, count, message, .. } = decision.clone();
    let first: Option<Decision> = database::bodies(connection, "SELECT body FROM decisions WHERE id = ?", [&id])?.pop();
    let merged = Decision { time, count, message, ..first.unwrap_or_else(|| decision.clone()) };
    insert(connection, from_proto(time).unwrap_or(now), &merged)
}

/// Adds a decision to the log. The log has one entry for a whole action, while the table has each of its steps.
pub fn log(connection: &Connection, now: Timestamp, decision: &Decision) -> rusqlite::Result<()> {
    let time = from_proto(decision.time).unwrap_or(now);
    let mut new = NewEntry::new(EntryKind::Decision, format!("{} at {time:.0}: {}", decision.kind, decision.message));
    new.entry.decision = Some(decision.clone());
    new.nodes.push(decision.node.clone());
    new.zones.push(decision.zone.clone());
    log::append(connection, now, new)
}

pub fn insert(connection: &Connection, time: Timestamp, decision: &Decision) -> rusqlite::Result<()> {
    let row = params![decision.id, time.as_microsecond(), decision.encode_to_vec()];
    connection.prepare_cached("REPLACE INTO decisions VALUES (?, ?, ?)")?.execute(row).map(drop)
}
