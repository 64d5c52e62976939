//! Reads the store's tables into [`Contents`], and writes them back.

use nodewise_model::redact::redact;
use nodewise_proto::v1::{Decision, Eviction, HistoryEntry};
use prost::Message;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::format::{Contents, Entry, Header, OpenFinding, Shutdown, microseconds};
use crate::history::{
    boots, database, decisions,
    entry::{self, NewEntry},
    evictions, log, requests, shutdowns,
};

pub fn header(connection: &Connection) -> rusqlite::Result<Header> {
    let log::Extent { since, recorded_until, pruned, latest, stopped, .. } = log::extent(connection)?;
    let (since, recorded_until) = (since.as_microsecond(), recorded_until.as_microsecond());
    Ok(Header { since, recorded_until, pruned, latest, stopped, has_evictions: true, ..Header::default() })
}

pub fn time_of_entry(connection: &Connection, sequence: i64) -> rusqlite::Result<Option<i64>> {
    connection.query_row("SELECT time FROM entries WHERE sequence = ?", [sequence], |row| row.get(0)).optional()
}

/// The entries in a range of sequences, up to about this many bytes.
pub fn entries(connection: &Connection, after: i64, through: i64, max_bytes: usize) -> rusqlite::Result<Vec<Entry>> {
    let select =
        "SELECT body, namespace, zones, nodes FROM entries WHERE sequence > ? AND sequence <= ? ORDER BY sequence";
    let names = |spaced: String| spaced.split_whitespace().map(String::from).collect();
    read(connection, select, [after, through], max_bytes, |body: HistoryEntry, row| {
        let body = entry::redacted(body);
        Ok(Entry { body, namespace: row.get(1)?, zones: names(row.get(2)?), nodes: names(row.get(3)?) })
    })
}

/// The open findings, oldest first, and the DaemonSets' requests: what the next entries are worked out from.
pub fn state(connection: &Connection) -> rusqlite::Result<Contents> {
    let select = "SELECT body, opened FROM open_findings ORDER BY opened, id";
    let open_findings =
        read(connection, select, [], usize::MAX, |body, row| Ok(OpenFinding { body, opened: row.get(1)? }))?;
    Ok(Contents { open_findings, requests: requests::load(connection)?, ..Contents::default() })
}

/// Newest first, up to about this many bytes.
pub fn decisions(connection: &Connection, max_bytes: usize) -> rusqlite::Result<Contents> {
    let select = "SELECT body FROM decisions ORDER BY time DESC, id";
    Ok(Contents {
        decisions: read(connection, select, [], max_bytes, |mut body: Decision, _| {
            // A store of an earlier release holds an Event's text as it was.
            redact(&mut body.message);
            Ok(body)
        })?,
        decisions_removed_until: log::extent(connection)?.decisions_removed_until.as_microsecond(),
        ..Contents::default()
    })
}

/// The last to arrive first, up to about this many bytes.
pub fn shutdowns(connection: &Connection, max_bytes: usize) -> rusqlite::Result<Contents> {
    let select = "SELECT body, received FROM shutdowns ORDER BY received DESC, node, boot_id";
    Ok(Contents {
        shutdowns: read(connection, select, [], max_bytes, |body, row| Ok(Shutdown { body, received: row.get(1)? }))?,
        shutdowns_removed_until: log::extent(connection)?.shutdowns_removed_until.as_microsecond(),
        ..Contents::default()
    })
}

/// The nodes that exist and then those that were deleted, the last to change first, up to about this many bytes.
pub fn boots(connection: &Connection, max_bytes: usize) -> rusqlite::Result<Contents> {
    let select = "SELECT body FROM boots ORDER BY deleted, time DESC, node";
    Ok(Contents {
        boots: read(connection, select, [], max_bytes, |body, _| Ok(body))?,
        boots_removed_until: log::extent(connection)?.boots_removed_until.as_microsecond(),
        ..Contents::default()
    })
}

/// Each workload's newest before any workload's second newest, so that a flood from one leaves room for the others.
pub fn evictions(connection: &Connection, max_bytes: usize) -> rusqlite::Result<Contents> {
    let select = "SELECT body FROM evictions
        ORDER BY row_number() OVER (PARTITION BY workload ORDER BY time DESC, id), time DESC, id";
    Ok(Contents {
        evictions: read(connection, select, [], max_bytes, |body, _| Ok(body))?,
        evictions_removed_until: log::extent(connection)?.evictions_removed_until.as_microsecond(),
        ..Contents::default()
    })
}

/// Whether the store has each of these evictions, or has had it and removed it.
pub fn has_evictions(connection: &Connection, saved: &[Eviction]) -> rusqlite::Result<bool> {
    let removed_until = log::extent(connection)?.evictions_removed_until.as_microsecond();
    let mut select = connection.prepare_cached("SELECT 1 FROM evictions WHERE id = ?")?;
    let mut expected = saved.iter().filter(|eviction| microseconds(eviction.time) > removed_until);
    expected.try_fold(true, |has_all, eviction| Ok(has_all && select.exists([&eviction.id])?))
}

pub fn everything(connection: &Connection) -> rusqlite::Result<Contents> {
    let Contents { decisions, decisions_removed_until, .. } = decisions(connection, usize::MAX)?;
    let Contents { shutdowns, shutdowns_removed_until, .. } = shutdowns(connection, usize::MAX)?;
    let Contents { evictions, evictions_removed_until, .. } = evictions(connection, usize::MAX)?;
    let Contents { boots, boots_removed_until, .. } = boots(connection, usize::MAX)?;
    Ok(Contents {
        header: Some(header(connection)?),
        boots,
        boots_removed_until,
        entries: entries(connection, 0, i64::MAX, usize::MAX)?,
        decisions,
        decisions_removed_until,
        shutdowns,
        shutdowns_removed_until,
        evictions,
        evictions_removed_until,
        ..state(connection)?
    })
}

pub fn replace_everything(connection: &Connection, contents: Contents) -> rusqlite::Result<()> {
    connection.execute_batch(
        "DELETE FROM entries; DELETE FROM open_findings; DELETE FROM daemon_set_requests; DELETE FROM decisions;
         DELETE FROM shutdowns; DELETE FROM evictions; DELETE FROM boots",
    )?;
    for Entry { body, namespace, zones, nodes } in contents.entries {
        log::insert(connection, &NewEntry { entry: body, namespace, zones, nodes })?;
    }
    for OpenFinding { body, opened } in contents.open_findings {
        let row = params![body.id, opened, body.encode_to_vec()];
        connection.prepare_cached("REPLACE INTO open_findings VALUES (?, ?, ?)")?.execute(row)?;
    }
    for requests in &contents.requests {
        requests::insert(connection, requests)?;
    }
    for decision in &contents.decisions {
        decisions::insert(connection, database::time(microseconds(decision.time)), decision)?;
    }
    // Retention takes the rows that were inserted last for the newest.
    for Shutdown { body, received } in contents.shutdowns.iter().rev() {
        shutdowns::insert(connection, database::time(*received), body)?;
    }
    for eviction in contents.evictions.iter().rev() {
        evictions::insert(connection, eviction)?;
    }
    contents.boots.iter().try_for_each(|known| boots::insert(connection, known))?;
    let update = "UPDATE extent SET evictions_removed_until = ?, boots_removed_until = ?";
    connection.execute(update, [contents.evictions_removed_until, contents.boots_removed_until])?;
    let Header { since, recorded_until, pruned, latest, stopped, .. } = contents.header.unwrap_or_default();
    let update = "UPDATE extent SET since = ?, recorded_until = ?, pruned = ?, latest = ?, stopped = ?,
        decisions_removed_until = ?, shutdowns_removed_until = ?";
    let (decisions, shutdowns) = (contents.decisions_removed_until, contents.shutdowns_removed_until);
    connection.execute(update, params![since, recorded_until, pruned, latest, stopped, decisions, shutdowns]).map(drop)
}

/// The rows of a query whose first column is a body. It ends with the row that takes them past `max_bytes`.
fn read<M: Message + Default, T: Message>(
    connection: &Connection,
    select: &str,
    parameters: impl rusqlite::Params,
    max_bytes: usize,
    convert: impl Fn(M, &Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    let mut statement = connection.prepare_cached(select)?;
    let mut rows = statement.query(parameters)?;
    let (mut converted, mut bytes) = (Vec::new(), 0);
    while bytes <= max_bytes
        && let Some(row) = rows.next()?
    {
        if let Some(body) = database::decode(row.get(0)?) {
            let row = convert(body, row)?;
            bytes += row.encoded_len();
            converted.push(row);
        }
    }
    Ok(converted)
}
