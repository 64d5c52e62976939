//! The store's file: checked before it is used, migrated forward, and set aside if it is corrupt.
//!
//! One connection holds the file's lock for as long as it is open. It uses a rollback journal, because that works on
//! network volumes, and keeps the journal's space, so that retention can still delete on a full disk.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use jiff::Timestamp;
use prost::Message;
use rusqlite::{Connection, MAIN_DB, ffi};
use rusqlite_migration::{M, Migrations};

use super::error::Error;

/// Only ever append to this list: a store's version is the number of migrations that were applied to it.
const MIGRATIONS: &[M] = &[
    M::up(include_str!("migrations/1.sql")),
    M::up(include_str!("migrations/2.sql")),
    M::up(include_str!("migrations/3.sql")),
    M::up(include_str!("migrations/4.sql")),
];
const APPLICATION_ID: i64 = 0x6e6f_6477;
const MENTION_FAILURE_FOR: Duration = Duration::from_secs(60);

#[derive(Debug, Default)]
pub struct Database {
    connection: Option<Connection>,
    failure: Option<(Instant, String)>,
    generation: u64,
}

impl Database {
    pub fn is_open(&self) -> bool {
        self.connection.is_some()
    }

    pub fn replace(&mut self, connection: Connection) {
        self.connection = Some(connection);
        self.begin_generation();
    }

    /// A counter that rises whenever entries may have been renumbered: with a new file, and after a restore.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn begin_generation(&mut self) {
        self.generation += 1;
    }

    /// Runs `work`. Corruption closes the file, which the recorder notices.
    pub fn with<T>(&mut self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        let Some(connection) = &mut self.connection else {
            return Err(Error::Unavailable(self.recent_failure().unwrap_or("the store is being reopened").into()));
        };
        let result = work(connection).map_err(Error::from);
        if let Err(Error::Corrupt(_)) = result {
            self.connection = None;
        }
        result
    }

    /// Remembers a failed write for answers to mention, and logs the first of a series.
    pub fn note_failure(&mut self, error: &Error) {
        if self.recent_failure().is_none() {
            tracing::error!(%error, "history is not being recorded");
        }
        self.failure = Some((Instant::now(), error.to_string()));
    }

    pub fn recent_failure(&self) -> Option<&str> {
        self.failure.as_ref().filter(|(time, _)| time.elapsed() < MENTION_FAILURE_FOR).map(|(_, text)| text.as_str())
    }
}

/// Opens or creates the file, at the latest version.
pub fn connect(path: &Path) -> Result<Connection, Error> {
    // SQLite would not say why it cannot open a file, and would open a read-only one without a word.
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(|error| Error::file(folder, error))?;
    File::options().create(true).append(true).open(path).map_err(|error| Error::file(path, error))?;

    let mut connection = Connection::open(path)?;
    match version(&connection, path)? {
        0 => connection.execute_batch("PRAGMA auto_vacuum = FULL")?,
        version => check(&connection, version)?,
    }
    let settings =
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = PERSIST; PRAGMA journal_size_limit = 4194304;
        PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY; BEGIN EXCLUSIVE; COMMIT";
    connection.execute_batch(settings)?;
    Migrations::from_slice(MIGRATIONS).to_latest(&mut connection)?;
    Ok(connection)
}

/// Zero for an empty file. This comes before any look at the tables, which a newer release may write in another way.
fn version(connection: &Connection, path: &Path) -> Result<usize, Error> {
    let number = |pragma| connection.pragma_query_value(None, pragma, |row| row.get::<_, i64>(0)).map_err(as_damage);
    let (found, known) = (number("user_version")?, MIGRATIONS.len() as i64);
    match number("application_id")? {
        APPLICATION_ID if found > known => Err(Error::Newer { path: path.into(), found, known }),
        APPLICATION_ID if found > 0 => Ok(found as usize),
        APPLICATION_ID => Err(Error::Corrupt("it has no version".into())),
        0 if columns(connection).map_err(as_damage)?.is_empty() => Ok(0),
        _ => Err(Error::Foreign(path.into())),
    }
}

fn check(connection: &Connection, version: usize) -> Result<(), Error> {
    let verdict: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0)).map_err(as_damage)?;
    if verdict != "ok" {
        return Err(Error::Corrupt(verdict));
    }
    // `connect` has opened the file for writing, so only a damaged header can make SQLite treat it as read-only.
    if connection.is_readonly(MAIN_DB)? {
        return Err(Error::Corrupt("its header forbids writing".into()));
    }
    // The integrity check passes a schema with a damaged column name, so the columns are compared with a new store's.
    let mut model = Connection::open_in_memory()?;
    Migrations::from_slice(MIGRATIONS).to_version(&mut model, version)?;
    match columns(&model)?.difference(&columns(connection).map_err(as_damage)?).next() {
        Some(column) => Err(Error::Corrupt(format!("it lacks the column {column}"))),
        None => Ok(()),
    }
}

fn columns(connection: &Connection) -> rusqlite::Result<BTreeSet<String>> {
    let select = "SELECT owner.name || '.' || field.name FROM sqlite_schema owner, pragma_table_info(owner.name) field";
    let mut statement = connection.prepare(select)?;
    statement.query_map([], |row| Ok(String::from_utf8_lossy(row.get_ref(0)?.as_bytes()?).into()))?.collect()
}

/// SQLite reports some damage to a header as a generic error ("unsupported file format"), and not as corruption.
fn as_damage(error: rusqlite::Error) -> Error {
    let code = match &error {
        rusqlite::Error::SqliteFailure(cause, _) | rusqlite::Error::SqlInputError { error: cause, .. } => {
            cause.extended_code
        }
        _ => ffi::SQLITE_OK,
    };
    if code == ffi::SQLITE_ERROR { Error::Corrupt(error.to_string()) } else { error.into() }
}

/// Renames a store and its journal, and returns the new name.
pub fn set_aside(path: &Path, now: Timestamp) -> Result<PathBuf, Error> {
    let aside = path.with_added_extension(now.strftime("corrupt-%Y%m%dT%H%M%S%.6fZ").to_string());
    // The journal goes first: left behind by a crash, it would be played back into the new store.
    for suffix in ["-journal", ""] {
        let [mut from, mut to] = [path, &aside].map(PathBuf::from);
        from.as_mut_os_string().push(suffix);
        to.as_mut_os_string().push(suffix);
        if from.exists() {
            fs::rename(&from, to).map_err(|error| Error::file(from, error))?;
        }
    }
    Ok(aside)
}

/// The message in a row's body. One that is damaged costs only its own row.
pub fn decode<M: Message + Default>(body: Vec<u8>) -> Option<M> {
    M::decode(body.as_slice()).inspect_err(|error| tracing::warn!(%error, "skipped a damaged row of the store")).ok()
}

/// The messages that a query for bodies returns.
pub fn bodies<M: Message + Default>(
    connection: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
) -> rusqlite::Result<Vec<M>> {
    let mut statement = connection.prepare_cached(query)?;
    statement.query_map(parameters, |row| row.get(0))?.filter_map(|body| body.map(decode).transpose()).collect()
}

/// The time in a column.
pub fn time(microseconds: i64) -> Timestamp {
    Timestamp::from_microsecond(microseconds).unwrap_or_default()
}
