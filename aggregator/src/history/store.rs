//! The handle through which the rest of the aggregator reaches history.
//!
//! A watch is a cursor in the log, and reads its next page only when its client has taken the last. So nothing queues
//! up behind a client that has stopped reading.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use nodewise_engine::{History, HistoryStream};
use nodewise_proto::{
    time::from_proto,
    v1::{HistoryEntry, ListHistoryRequest, ListHistoryResponse, ShutdownRecord, WatchRequest},
};
use prost::Message;
use rusqlite::Connection;
use tokio::{
    sync::{Mutex, OwnedSemaphorePermit, Semaphore, mpsc, oneshot, watch},
    task::{JoinSet, spawn_blocking},
};
use tonic::Status;

use super::{
    backup::saved::SavedHistory,
    database::Database,
    error::{BackupFailure, Error},
    log::{Page, Query},
};

const MAX_RECORD_BYTES: usize = 1 << 20;
const MAX_WATCHES: usize = 64;

#[derive(Clone, Debug)]
pub struct Store {
    database: Arc<Mutex<Database>>,
    saves: mpsc::Sender<Save>,
    restores: mpsc::Sender<Restore>,
    backup_failure: watch::Sender<Option<BackupFailure>>,
    /// The last sequence on disk. It closes when the recorder ends.
    latest: watch::Receiver<i64>,
    watches: Arc<Semaphore>,
}

/// A shutdown record for the recorder to store, with the channel for the result.
pub type Save = (ShutdownRecord, oneshot::Sender<Result<(), Error>>);
/// A backup for the recorder to merge into the store, with the channel for the result.
pub type Restore = (Box<SavedHistory>, oneshot::Sender<Result<(), Error>>);

impl Store {
    pub(super) fn new(
        database: Arc<Mutex<Database>>,
        saves: mpsc::Sender<Save>,
        restores: mpsc::Sender<Restore>,
        latest: watch::Receiver<i64>,
    ) -> Self {
        let watches = Arc::new(Semaphore::new(MAX_WATCHES));
        Self { database, saves, restores, backup_failure: watch::Sender::default(), latest, watches }
    }

    /// Returns `Ok` only once this revision of the record, or a later one, is on disk.
    pub async fn save_shutdown(&self, record: ShutdownRecord) -> Result<(), Error> {
        if record.encoded_len() > MAX_RECORD_BYTES {
            return Err(Error::TooLarge(record.encoded_len()));
        }
        let (reply, outcome) = oneshot::channel();
        self.saves.send((record, reply)).await.map_err(|_| Error::stopping())?;
        outcome.await.map_err(|_| Error::stopping())?
    }

    pub(super) async fn restore(&self, saved: SavedHistory) -> Result<(), Error> {
        let (reply, outcome) = oneshot::channel();
        self.restores.send((Box::new(saved), reply)).await.map_err(|_| Error::stopping())?;
        outcome.await.map_err(|_| Error::stopping())?
    }

    /// Sets the failure that answers about the past mention, and returns the one before.
    pub(super) fn set_backup_failure(&self, failure: Option<BackupFailure>) -> Option<BackupFailure> {
        self.backup_failure.send_replace(failure)
    }

    pub(super) fn database(&self) -> &Mutex<Database> {
        &self.database
    }

    pub(super) async fn generation(&self) -> u64 {
        self.database.lock().await.generation()
    }

    pub(super) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        self.with_database(|database| database.with(work)).await?
    }

    /// The lock goes to its waiters in turn, even to one that is no longer polled, such as a watch whose client has
    /// stopped reading. That would stop all history, so a task waits in the caller's place.
    async fn with_database<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Database) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (database, mut task) = (Arc::clone(&self.database), JoinSet::new());
        // Dropping the set ends the wait of a caller that has left.
        task.spawn(async move {
            let mut database = database.lock_owned().await;
            spawn_blocking(move || work(&mut database)).await.ok()
        });
        task.join_next().await.and_then(|joined| joined.ok()?).ok_or_else(Error::stopping)
    }
}

#[tonic::async_trait]
impl History for Store {
    async fn list(&self, request: ListHistoryRequest) -> Result<ListHistoryResponse, Status> {
        let query = Query::new(request.filter.unwrap_or_default(), from_proto(request.since))?;
        let given = request.page_token.parse().ok().filter(|after| (0..=*self.latest.borrow()).contains(after));
        let refusal = || Status::invalid_argument("page_token is not one that ListHistory returned");
        let token = (!request.page_token.is_empty()).then(|| given.ok_or_else(refusal)).transpose()?;
        let page = self.read(move |connection| {
            let after = match (token, request.tail) {
                (Some(after), _) => after,
                (None, 0) => 0,
                (None, tail) => query.before_last(connection, tail)?,
            };
            query.page(connection, after)
        });
        let Page { entries, through, extent } = page.await?;
        Ok(ListHistoryResponse {
            entries,
            next_page_token: if through < extent.latest { through.to_string() } else { String::new() },
            last_sequence: through as u64,
            ..ListHistoryResponse::default()
        })
    }

    async fn problems(&self) -> Vec<String> {
        let failure = self.database.lock().await.recent_failure().map(|why| format!("History may have gaps: {why}."));
        failure.into_iter().chain(self.backup_failure.borrow().as_ref().map(ToString::to_string)).collect()
    }

    async fn watch(&self, request: WatchRequest) -> Result<HistoryStream, Status> {
        let generation = self.generation().await;
        let latest = *self.latest.borrow();
        let after = request.after_sequence.map_or(latest, |after| i64::try_from(after).unwrap_or(i64::MAX));
        if after > latest {
            return Err(Status::out_of_range(format!(
                "history ends at entry {latest}, so this is a new store: list it again"
            )));
        }
        let too_many = |_| Status::resource_exhausted(format!("{MAX_WATCHES} watches are open: close one first"));
        let cursor = Cursor {
            query: Query::new(request.filter.unwrap_or_default(), None)?,
            store: self.clone(),
            after,
            generation,
            _permit: Arc::clone(&self.watches).try_acquire_owned().map_err(too_many)?,
        };
        let pages = stream::try_unfold(cursor, async |mut cursor| {
            cursor.next_page().await.map(|entries| Some((stream::iter(entries).map(Ok), cursor)))
        });
        Ok(pages.try_flatten().boxed())
    }
}

struct Cursor {
    store: Store,
    query: Query,
    after: i64,
    generation: u64,
    _permit: OwnedSemaphorePermit,
}

impl Cursor {
    async fn next_page(&mut self) -> Result<Vec<HistoryEntry>, Status> {
        let (query, after) = (self.query.clone(), self.after);
        self.store.latest.wait_for(|latest| *latest > after).await.map(drop).map_err(|_| Error::stopping())?;
        let read = move |database: &mut Database| {
            database.with(|connection| query.page(connection, after)).map(|page| (page, database.generation()))
        };
        let (page, generation) = self.store.with_database(read).await??;
        if self.generation != generation {
            return Err(Status::out_of_range(
                "the store was replaced or restored: list history again, and watch from there",
            ));
        }
        if after < page.extent.pruned {
            return Err(Status::out_of_range(format!(
                "the entries after {after} are no longer kept: list history again, and watch from there"
            )));
        }
        self.after = page.through;
        Ok(page.entries)
    }
}
