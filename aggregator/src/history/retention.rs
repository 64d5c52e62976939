//! Deletes old rows from the store, by age and by size.
//!
//! Shutdown records, boots, decisions, DaemonSet requests, evictions and usage samples each have a share of the size, so that no
//! flood of entries can push them out, and so that the memory they take in the engine is bounded. The log gets the rest.

use jiff::Timestamp;
use nodewise_model::{Cluster, Kind};
use rusqlite::{Connection, OptionalExtension};

use super::{log, options::Options};

/// Each transaction is small, since its journal must fit on a disk that may be full.
const MAX_PRUNED_AT_ONCE: i64 = 2000;
/// Kept even if the open findings alone fill the store.
const MIN_ENTRIES: i64 = 100;
/// The shares of a store of this size are what 5,000 nodes need. A smaller store that has room for them gives them too.
const SIZE_OF_FULL_SHARES: i64 = 256 << 20;
const MIN_SIZE_WITH_FULL_SHARES: i64 = 64 << 20;

pub fn prune_log(connection: &mut Connection, options: &Options, now: Timestamp) -> rusqlite::Result<()> {
    let cutoff = cutoff(options, now).as_microsecond();
    while let Some(through) = next_to_prune(connection, cutoff, options.retention_size)? {
        let transaction = connection.transaction()?;
        log::prune(&transaction, through)?;
        transaction.commit()?;
    }
    Ok(())
}

/// Returns the nodes that lost a record.
pub fn prune_shutdowns(
    connection: &Connection,
    options: &Options,
    cluster: &Cluster,
    now: Timestamp,
) -> rusqlite::Result<Vec<String>> {
    let expired = expire_shutdowns(connection, cutoff(options, now).as_microsecond(), cluster)?;
    Ok([expired, trim(connection, &SHUTDOWNS, options.retention_size)?].concat())
}

/// Returns how many nodes' boots went. Age removes only those of nodes that are gone, and size removes those first.
pub fn prune_boots(connection: &Connection, options: &Options, now: Timestamp) -> rusqlite::Result<usize> {
    Ok(connection.execute("DELETE FROM boots WHERE deleted AND time < ?", [cutoff(options, now).as_microsecond()])?
        + trim(connection, &BOOTS, options.retention_size)?.len())
}

/// Returns how many decisions and DaemonSet requests went.
pub fn prune_autoscaling(
    connection: &Connection,
    options: &Options,
    cluster: &Cluster,
    now: Timestamp,
) -> rusqlite::Result<usize> {
    let cutoff = cutoff(options, now).as_microsecond();
    Ok(connection.execute("DELETE FROM decisions WHERE time < ?", [cutoff])?
        + trim(connection, &DECISIONS, options.retention_size)?.len()
        + expire_requests(connection, cutoff, cluster)?
        + trim(connection, &REQUESTS, options.retention_size)?.len())
}

/// Returns how many went.
pub fn prune_evictions(connection: &Connection, options: &Options, now: Timestamp) -> rusqlite::Result<usize> {
    Ok(connection.execute("DELETE FROM evictions WHERE time < ?", [cutoff(options, now).as_microsecond()])?
        + trim(connection, &EVICTIONS, options.retention_size)?.len())
}

pub fn prune_usage(connection: &Connection, options: &Options, now: Timestamp) -> rusqlite::Result<()> {
    connection.execute("DELETE FROM usage WHERE time < ?", [cutoff(options, now).as_microsecond()])?;
    trim(connection, &USAGE, options.retention_size).map(drop)
}

/// What is older than this goes.
pub fn cutoff(options: &Options, now: Timestamp) -> Timestamp {
    now.checked_sub(options.retention_age).unwrap_or(Timestamp::MIN)
}

pub fn size(connection: &Connection) -> rusqlite::Result<i64> {
    connection.query_row("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", [], |row| row.get(0))
}

fn next_to_prune(connection: &Connection, cutoff: i64, max_bytes: i64) -> rusqlite::Result<Option<i64>> {
    let log::Extent { pruned, latest, .. } = log::extent(connection)?;
    let first_young = "SELECT sequence FROM entries WHERE time >= ? ORDER BY sequence LIMIT 1";
    let first_young: Option<i64> = connection.query_row(first_young, [cutoff], |row| row.get(0)).optional()?;
    let mut through = first_young.map_or(latest, |sequence| sequence - 1);
    if size(connection)? > max_bytes {
        through = through.max((pruned + (latest - pruned) / 20).min(latest - MIN_ENTRIES));
    }
    Ok((through > pruned).then_some(through.min(pruned + MAX_PRUNED_AT_ONCE)))
}

/// Age removes only the records of nodes that are gone: a node's last shutdown matters however long ago it was.
fn expire_shutdowns(connection: &Connection, cutoff: i64, cluster: &Cluster) -> rusqlite::Result<Vec<String>> {
    let mut old = connection.prepare("SELECT node FROM shutdowns GROUP BY node HAVING max(received) < ?")?;
    let mut nodes: Vec<String> = old.query_map([cutoff], |row| row.get(0))?.collect::<Result<_, _>>()?;
    nodes.retain(|node| cluster.knows(Kind::Node) && cluster.nodes.named(node).is_none());
    for node in &nodes {
        connection.execute("DELETE FROM shutdowns WHERE node = ?", [node])?;
    }
    Ok(nodes)
}

/// Spares the requests that were in force at the cutoff, since growth is measured from them.
fn expire_requests(connection: &Connection, cutoff: i64, cluster: &Cluster) -> rusqlite::Result<usize> {
    let mut old = connection.prepare(
        "SELECT rowid, namespace, name, rowid < max(rowid) OVER (PARTITION BY namespace, name)
         FROM daemon_set_requests WHERE time < ?",
    )?;
    let old = old.query_map([cutoff], |row| <(i64, String, String, bool)>::try_from(row))?;
    let mut removed = 0;
    for (row, namespace, name, is_superseded) in old.collect::<Result<Vec<_>, _>>()? {
        let is_gone = cluster.knows(Kind::DaemonSet) && cluster.daemon_sets.get(&namespace, &name).is_none();
        if is_superseded || is_gone {
            removed += connection.execute("DELETE FROM daemon_set_requests WHERE rowid = ?", [row])?;
        }
    }
    Ok(removed)
}

/// The fraction of the store that one table may take.
///
/// Rows belong to an owner, such as a node. Every owner's newest row is kept before any owner's second newest.
struct Share {
    table: &'static str,
    one_in: i64,
    owner: &'static str,
    newest_of_owner: &'static str,
}

const SHUTDOWNS: Share = Share { table: "shutdowns", one_in: 8, owner: "node", newest_of_owner: "started" };
const BOOTS: Share = Share { table: "boots", one_in: 32, owner: "''", newest_of_owner: "deleted, time" };
const DECISIONS: Share = Share { table: "decisions", one_in: 64, owner: "''", newest_of_owner: "time" };
const EVICTIONS: Share = Share { table: "evictions", one_in: 64, owner: "workload", newest_of_owner: "time" };
const USAGE: Share = Share { table: "usage", one_in: 16, owner: "''", newest_of_owner: "time" };
const REQUESTS: Share =
    Share { table: "daemon_set_requests", one_in: 256, owner: "namespace || '/' || name", newest_of_owner: "rowid" };

/// Removes what is beyond a table's share, and returns the owner of each row removed.
fn trim(connection: &Connection, share: &Share, store_bytes: i64) -> rusqlite::Result<Vec<String>> {
    let Share { table, one_in, owner, newest_of_owner } = share;
    let is_small = (MIN_SIZE_WITH_FULL_SHARES..SIZE_OF_FULL_SHARES).contains(&store_bytes);
    let max_bytes = if is_small { SIZE_OF_FULL_SHARES } else { store_bytes } / one_in;
    let total = format!("SELECT coalesce(sum(length(body)), 0) FROM {table}");
    if connection.query_row(&total, [], |row| row.get::<_, i64>(0))? <= max_bytes {
        return Ok(Vec::new());
    }
    let mut excess = connection.prepare(&format!(
        "WITH ranked AS (
             SELECT rowid AS row, length(body) AS bytes,
                 row_number() OVER (PARTITION BY {owner} ORDER BY {newest_of_owner} DESC) AS rank FROM {table}),
         summed AS (SELECT row, sum(bytes) OVER (ORDER BY rank, row DESC) AS total FROM ranked)
         DELETE FROM {table} WHERE rowid IN (SELECT row FROM summed WHERE total > ?) RETURNING {owner}"
    ))?;
    excess.query_map([max_bytes], |row| row.get(0))?.collect()
}
