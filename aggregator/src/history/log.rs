//! The log of entries: appended at one end, pruned at the other, and read by sequence.

use jiff::Timestamp;
use nodewise_proto::{
    Severity,
    time::{from_proto, to_proto},
    v1::{HistoryEntry, HistoryFilter},
};
use prost::Message;
use rusqlite::{Connection, OptionalExtension, ToSql, params};
use tonic::Status;

use super::{
    database,
    entry::{self, EntryKind, NewEntry},
};

const PAGE_ENTRIES: usize = 500;
/// A page ends once it has this much. It is all that a reader who has stopped reading holds.
const PAGE_BYTES: usize = 256 << 10;

const MATCHES: &str = "time >= ?1
    AND (?2 = '' OR instr(?2, ' ' || kind || ' '))
    AND (?3 = '' OR instr(?3, ' ' || rule || ' '))
    AND (?4 IS NULL OR severity <= ?4)
    AND (?5 = '' OR instr(' ' || namespace || ' ', ' ' || ?5 || ' '))
    AND (?6 = '' OR instr(finding_id, ?6) = 1)
    AND (?7 = '' OR instr(zones, ' ' || ?7 || ' '))
    AND (?8 = '' OR instr(nodes, ' ' || ?8 || ' '))";

/// What the log covers: all that was seen since a time, as the sequences after `pruned` up to `latest`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub since: Timestamp,
    pub pruned: i64,
    pub latest: i64,
    /// The last time at which the store was known to be up to date. A store of version 1 has none, and gives 1970.
    pub recorded_until: Timestamp,
    /// Whether the aggregator that wrote it last stopped in good order.
    pub stopped: bool,
    pub decisions_removed_until: Timestamp,
    pub shutdowns_removed_until: Timestamp,
    pub evictions_removed_until: Timestamp,
    pub boots_removed_until: Timestamp,
}

/// Begins the log after a sequence, unless it has begun already.
pub fn begin(connection: &Connection, now: Timestamp, after: i64) -> rusqlite::Result<()> {
    let statement =
        "INSERT INTO extent (since, pruned, latest) SELECT ?1, ?2, ?2 WHERE NOT EXISTS (SELECT 1 FROM extent)";
    connection.execute(statement, [now.as_microsecond(), after]).map(drop)
}

pub fn extent(connection: &Connection) -> rusqlite::Result<Extent> {
    connection.query_row("SELECT * FROM extent", [], |row| {
        let time = |column| row.get(column).map(database::time);
        Ok(Extent {
            since: time("since")?,
            pruned: row.get("pruned")?,
            latest: row.get("latest")?,
            recorded_until: time("recorded_until")?,
            stopped: row.get("stopped")?,
            decisions_removed_until: time("decisions_removed_until")?,
            shutdowns_removed_until: time("shutdowns_removed_until")?,
            evictions_removed_until: time("evictions_removed_until")?,
            boots_removed_until: time("boots_removed_until")?,
        })
    })
}

pub fn append(connection: &Connection, now: Timestamp, new: NewEntry) -> rusqlite::Result<()> {
    let mut next = connection.prepare_cached("UPDATE extent SET latest = latest + 1 RETURNING latest")?;
    let sequence: i64 = next.query_one([], |row| row.get(0))?;
    let entry = HistoryEntry { sequence: sequence as u64, time: Some(to_proto(now)), ..new.entry };
    insert(connection, &NewEntry { entry, ..new })
}

/// Writes an entry that has its sequence and its time.
pub fn insert(connection: &Connection, new: &NewEntry) -> rusqlite::Result<()> {
    let entry = &new.entry;
    let finding = entry.finding.as_ref();
    connection.prepare_cached("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(params![
        entry.sequence as i64,
        from_proto(entry.time).unwrap_or_default().as_microsecond(),
        entry.kind,
        finding.map(|finding| &finding.id),
        finding.map(|finding| &finding.rule),
        finding.map(|finding| Severity::of(&finding.severity) as u8),
        new.namespace,
        spaced(&new.zones),
        spaced(&new.nodes),
        entry.encode_to_vec(),
    ])?;
    Ok(())
}

/// Removes the entries up to a sequence. The log then covers the time after the last of them.
pub fn prune(connection: &Connection, through: i64) -> rusqlite::Result<()> {
    let shorten = "UPDATE extent
        SET pruned = ?1, since = max(since, coalesce((SELECT time FROM entries WHERE sequence = ?1), since))";
    connection.execute(shorten, [through])?;
    connection.execute("DELETE FROM entries WHERE sequence <= ?", [through]).map(drop)
}

fn spaced(names: &[String]) -> String {
    if names.is_empty() { String::new() } else { format!(" {} ", names.join(" ")) }
}

/// A filter that has been checked.
#[derive(Clone, Debug)]
pub struct Query {
    filter: HistoryFilter,
    since: i64,
    kinds: String,
    rules: String,
    severity: Option<u8>,
}

#[derive(Debug, Default)]
pub struct Page {
    pub entries: Vec<HistoryEntry>,
    /// The last sequence that was looked at.
    pub through: i64,
    pub extent: Extent,
}

impl Query {
    pub fn new(filter: HistoryFilter, since: Option<Timestamp>) -> Result<Self, Status> {
        if let Some(unknown) = filter.kinds.iter().find(|kind| EntryKind::of(kind).is_none()) {
            let known = EntryKind::ALL.map(EntryKind::as_str).join(", ");
            return Err(Status::invalid_argument(format!("{unknown:?} is not a kind of entry: use one of {known}")));
        }
        let severity = (!filter.severity.is_empty()).then(|| filter.severity.parse::<Severity>());
        Ok(Self {
            since: since.map_or(i64::MIN, Timestamp::as_microsecond),
            kinds: spaced(&filter.kinds),
            rules: spaced(&filter.rules),
            severity: severity.transpose().map_err(Status::invalid_argument)?.map(|severity| severity as u8),
            filter,
        })
    }

    /// The matching entries that follow a sequence, as many as fit a page.
    pub fn page(&self, connection: &Connection, after: i64) -> rusqlite::Result<Page> {
        let extent = extent(connection)?;
        let mut page = Page { entries: Vec::new(), through: extent.latest, extent };
        let select = format!("SELECT sequence, body FROM entries WHERE sequence > ?9 AND {MATCHES} ORDER BY sequence");
        let mut statement = connection.prepare_cached(&select)?;
        let mut rows = statement.query(self.parameters(&after))?;
        let mut bytes = 0;
        while let Some(row) = rows.next()? {
            let body: Vec<u8> = row.get(1)?;
            bytes += body.len();
            page.entries.extend(database::decode(body).map(entry::redacted));
            if page.entries.len() >= PAGE_ENTRIES || bytes >= PAGE_BYTES {
                page.through = row.get(0)?;
                break;
            }
        }
        Ok(page)
    }

    /// The sequence after which only `count` entries match.
    pub fn before_last(&self, connection: &Connection, count: u32) -> rusqlite::Result<i64> {
        let select = format!("SELECT sequence FROM entries WHERE {MATCHES} ORDER BY sequence DESC LIMIT 1 OFFSET ?9");
        let sequence = connection.query_row(&select, self.parameters(&count), |row| row.get(0));
        Ok(sequence.optional()?.unwrap_or(0))
    }

    fn parameters<'a>(&'a self, last: &'a dyn ToSql) -> [&'a dyn ToSql; 9] {
        let HistoryFilter { namespace, finding_id, zone, node, .. } = &self.filter;
        [&self.since, &self.kinds, &self.rules, &self.severity, namespace, finding_id, zone, node, last]
    }
}
