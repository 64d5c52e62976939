//! The store's file: checked before it is used, migrated forward, and set aside if it is corrupt.
//!
//! One connection holds the file's lock for as long as it is open. It uses a rollback journal, because that works on
//! network volumes, and keeps the journal's space, so that retention can still delete on a full disk.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use jiff::Timestamp;
use prost::Message;
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use super::Error;

/// Only ever append: a store's version is the number of these that it has had.
const MIGRATIONS: &[M] = &[M::up(include_str!("migrations/1.sql"))];
const APPLICATION_ID: i64 = 0x6e6f_6477;
const FAILURE_IS_NEWS_FOR: Duration = Duration::from_secs(60);

#[derive(Debug, Default)]
pub struct Database {
    connection: Option<Connection>,
    failure: Option<(Instant, String)>,
}

impl Database {
    pub fn is_open(&self) -> bool {
        self.connection.is_some()
    }

    pub fn replace(&mut self, connection: Connection) {
        self.connection = Some(connection);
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
        self.failure.as_ref().filter(|(time, _)| time.elapsed() < FAILURE_IS_NEWS_FOR).map(|(_, text)| text.as_str())
    }
}

/// Opens or creates the file, at the latest version.
pub fn connect(path: &Path) -> Result<Connection, Error> {
    // SQLite would not say why it cannot open a file, and would open a read-only one without a word.
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(|error| Error::file(folder, error))?;
    File::options().create(true).append(true).open(path).map_err(|error| Error::file(path, error))?;

    let mut connection = Connection::open(path)?;
    if connection.prepare("SELECT 1 FROM sqlite_schema")?.exists([])? {
        check(&connection, path)?;
    } else {
        connection.execute_batch("PRAGMA auto_vacuum = FULL")?;
    }
    connection.execute_batch(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = PERSIST; PRAGMA journal_size_limit = 4194304;
         PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY; BEGIN EXCLUSIVE; COMMIT",
    )?;
    Migrations::from_slice(MIGRATIONS).to_latest(&mut connection)?;
    Ok(connection)
}

fn check(connection: &Connection, path: &Path) -> Result<(), Error> {
    let number = |pragma| connection.pragma_query_value(None, pragma, |row| row.get::<_, i64>(0));
    if number("application_id")? != APPLICATION_ID {
        return Err(Error::Foreign(path.into()));
    }
    let (found, known) = (number("user_version")?, MIGRATIONS.len() as i64);
    if found > known {
        return Err(Error::Newer { path: path.into(), found, known });
    }
    let verdict: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" { Ok(()) } else { Err(Error::Corrupt(verdict)) }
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
