//! Every write to the store, and the copy of its state that the engine holds. Every function here blocks.

use std::{cell::LazyCell, collections::HashMap, path::Path, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use nodewise_engine::{Engine, View};
use nodewise_model::{Cluster, Kind, Node};
use nodewise_proto::{
    time::from_proto,
    v1::{Decision, ShutdownRecord},
};
use nodewise_rules::{Gap, GapCause, HistoryLimits, Past, World, decisions as autoscaling};
use rusqlite::Connection;
use tokio::sync::{Mutex, mpsc, watch};

use super::{
    backup::{merge, saved::SavedHistory},
    boots,
    database::{self, Database},
    decisions,
    entry::{EntryKind, NewEntry},
    error::Error,
    evictions,
    gaps::{self, Progress},
    log,
    open_findings::OpenFindings,
    options::Options,
    requests, retention, shutdowns,
    store::{Restore, Save, Store},
    usage,
};
use crate::metrics::{HistoryMetrics, Metrics};

/// A finding that opens this soon after a decision counts as open then, since both are seen with some delay.
const SEEN_WITHIN: SignedDuration = SignedDuration::from_secs(30);
/// History has a gap while one of these is stale. Any other stale kind only leaves the rules that read it not checked.
const ESSENTIAL_KINDS: [Kind; 3] = [Kind::Node, Kind::Pod, Kind::Event];

pub struct Writer {
    options: Options,
    engine: Engine,
    metrics: HistoryMetrics,
    database: Arc<Mutex<Database>>,
    latest: watch::Sender<i64>,
    open_findings: OpenFindings,
    past: Past,
    progress: Progress,
    /// The last view that was recorded in full.
    recorded: Option<Arc<View>>,
    /// The decisions that were visible in it, and how often each had been repeated.
    seen: HashMap<String, u32>,
    unsaved_usage: usage::Unsaved,
}

impl Writer {
    pub fn new(options: &Options, engine: &Engine, metrics: &Metrics) -> Self {
        Self {
            options: options.clone(),
            engine: engine.clone(),
            metrics: metrics.history.clone(),
            database: Arc::default(),
            latest: watch::Sender::default(),
            open_findings: OpenFindings::default(),
            past: Past::default(),
            progress: Progress::default(),
            recorded: None,
            seen: HashMap::new(),
            unsaved_usage: usage::Unsaved::default(),
        }
    }

    pub fn store(&self, saves: mpsc::Sender<Save>, restores: mpsc::Sender<Restore>) -> Store {
        Store::new(Arc::clone(&self.database), saves, restores, self.latest.subscribe())
    }

    /// Opens the file and reads its state. A corrupt one is set aside for a new one.
    pub fn open(&mut self, now: Timestamp) -> Result<(), Error> {
        let connection = match database::connect(&self.options.store) {
            Err(Error::Corrupt(damage)) => {
                let aside = database::set_aside(&self.options.store, now)?;
                tracing::error!(damage, aside = %aside.display(), "the store is corrupt: it was set aside, and history starts again");
                self.metrics.corrupted_at.set(now.as_second());
                self.replacement(&aside, now)?
            }
            connection => connection?,
        };
        log::begin(&connection, now, 0)?;
        let loaded = LoadedState::read(&connection)?;
        if loaded.status.extent.recorded_until == Timestamp::UNIX_EPOCH {
            self.progress = Progress::up_to_date(now);
            self.progress.write(&connection, false)?;
        }
        let samples = usage::load(&connection)?;
        self.engine.edit(|world| usage::restore(world, samples));
        self.unsaved_usage = usage::Unsaved::default();
        self.lock().replace(connection);
        self.take_over(loaded);
        Ok(())
    }

    /// Joins a backup with what the store holds.
    pub fn restore(&mut self, saved: SavedHistory) -> Result<(), Error> {
        let mut database = self.lock();
        let loaded = database.with(|connection| {
            let transaction = connection.transaction()?;
            merge::restore(&transaction, saved)?;
            let loaded = LoadedState::read(&transaction)?;
            transaction.commit().map(|()| loaded)
        })?;
        database.begin_generation();
        drop(database);
        self.take_over(loaded);
        Ok(())
    }

    fn take_over(&mut self, LoadedState { open_findings, past, status }: LoadedState) {
        self.open_findings = open_findings;
        self.recorded = None;
        self.seen.clear();
        self.progress.resume(&status.extent);
        self.latest.send_replace(status.extent.latest);
        self.publish_status(past, status);
    }

    /// Notes that the aggregator is stopping in good order, with all that it saw written down.
    pub fn mark_stopped(&mut self) -> Result<(), Error> {
        self.lock().with(|connection| self.progress.write(connection, true))
    }

    /// A new store that continues the sequence, and keeps the shutdown records, boots and evictions that are still in memory.
    fn replacement(&self, aside: &Path, now: Timestamp) -> Result<Connection, Error> {
        let mut connection = database::connect(&self.options.store)?;
        let transaction = connection.transaction()?;
        log::begin(&transaction, now, *self.latest.borrow())?;
        let message = format!("The store was corrupt. It is kept as {}, and a new one was begun.", aside.display());
        log::append(&transaction, now, NewEntry::new(EntryKind::StoreReplaced, message))?;
        for record in self.past.shutdowns.iter().flatten() {
            shutdowns::save(&transaction, now, record, "")?;
        }
        self.past.boots.iter().try_for_each(|known| boots::insert(&transaction, known))?;
        self.past.evictions.iter().try_for_each(|eviction| evictions::insert(&transaction, eviction))?;
        transaction.commit()?;
        Ok(connection)
    }

    /// Writes down how a view differs from what the store holds, and any gap that ends with it.
    pub fn record(&mut self, view: &Arc<View>, now: Timestamp) -> Result<(), Error> {
        let stale_since =
            ESSENTIAL_KINDS.iter().filter_map(|kind| view.world.cluster.coverage(*kind).stale_since()).min();
        let sees_cluster =
            stale_since.is_none() && [Kind::Node, Kind::Pod].into_iter().any(|kind| view.world.cluster.knows(kind));
        let outcome = self.record_changes(view, now, sees_cluster);
        match outcome {
            Err(_) => self.progress.interrupt(GapCause::StoreFailed),
            Ok(()) if sees_cluster => self.progress = Progress::up_to_date(now),
            Ok(()) => self.progress.lose_cluster(stale_since.unwrap_or(now)),
        }
        // Answers mention a gap while it lasts, although it becomes an entry only when it ends.
        let mut limits = self.past.limits.as_ref().clone();
        limits.gaps.retain(|gap| gap.end.is_some());
        limits.gaps.extend(
            self.progress.gap_until(now).filter(|_| self.past.since.is_some()).map(|gap| Gap { end: None, ..gap }),
        );
        self.publish(Past { limits: Arc::new(limits), ..self.past.clone() });
        outcome
    }

    fn record_changes(&mut self, view: &Arc<View>, now: Timestamp, sees_cluster: bool) -> Result<(), Error> {
        if !self.lock().is_open() {
            self.open(now)?;
        }
        let gap = self.progress.gap_until(now).filter(|_| sees_cluster);
        let has_same_findings = self.recorded.as_ref().is_some_and(|recorded| recorded.has_same_findings(view));
        let mut findings = if has_same_findings { Vec::new() } else { self.open_findings.changes(view, now) };
        let visible = view.world.autoscalers().decisions();
        let new_decisions = self.new_decisions(view, &visible, now);
        let new_entries = autoscaling::new_entries(&view.world, &self.past.decisions, &new_decisions);
        let old_requests = Arc::clone(&self.past.daemon_set_requests);
        let new_requests = requests::changes(&old_requests, autoscaling::daemon_set_requests(&view.world));
        let has_autoscaling_changes = !new_decisions.is_empty() || !new_requests.is_empty();
        let (mut all_evictions, before) = (self.past.evictions.clone(), self.recorded.as_ref().map(|view| &view.world));
        let new_evictions =
            evictions::changes(&mut all_evictions, &view.world, before, retention::cutoff(&self.options, now));
        let new_boots = boots::changes(&self.past.boots, &view.world, before, now);
        let has_new_rows = has_autoscaling_changes || !new_evictions.is_empty() || !new_boots.is_empty();
        if has_new_rows || !findings.is_empty() || gap.is_some() {
            let progress = if sees_cluster { Progress::up_to_date(now) } else { self.progress };
            self.write(progress, |transaction, past| {
                gap.into_iter().try_for_each(|gap| log::append(transaction, now, gaps::new_entry(gap)))?;
                new_requests.iter().try_for_each(|change| requests::save(transaction, now, change))?;
                new_decisions.iter().try_for_each(|decision| decisions::save(transaction, now, decision))?;
                new_evictions.iter().try_for_each(|eviction| evictions::insert(transaction, eviction))?;
                past.evictions = all_evictions;
                boots::save(transaction, &mut past.boots, &new_boots)?;
                new_entries.iter().try_for_each(|entry| decisions::log(transaction, now, entry))?;
                findings.iter_mut().try_for_each(|change| change.write(transaction, now))?;
                if has_autoscaling_changes { reload_autoscaling(transaction, past) } else { Ok(()) }
            })?;
        }
        self.open_findings.apply(findings);
        self.seen = visible.into_iter().map(|decision| (decision.id, decision.count)).collect();
        self.recorded = Some(Arc::clone(view));
        Ok(())
    }

    /// The decisions that are new or were repeated, each with the findings that were open when it was made.
    fn new_decisions(&self, view: &View, visible: &[Decision], now: Timestamp) -> Vec<Decision> {
        let findings = LazyCell::new(|| self.open_findings.open_until(view, now));
        let unseen = visible.iter().filter(|decision| self.seen.get(&decision.id) != Some(&decision.count));
        let timed = unseen.map(|decision| (decision.clone(), from_proto(decision.time).unwrap_or(now)));
        let kept = timed.filter(|(_, time)| *time >= retention::cutoff(&self.options, now));
        kept.map(|(mut decision, time)| {
            // Events are dated to the second.
            let is_before_history = self.past.since.is_some_and(|since| time.as_second() < since.as_second());
            let mut gaps = self.past.limits.gaps.iter().copied().chain(self.progress.gap_until(now));
            decision.findings_are_current = is_before_history || gaps.any(|gap| gap.contains(time));
            if !decision.findings_are_current {
                let open = findings.iter().filter(|(opened, _)| opened.duration_since(time) <= SEEN_WITHIN);
                decision.findings = autoscaling::concerning(&decision, &view.world, open.map(|(_, finding)| *finding));
            }
            decision
        })
        .collect()
    }

    pub fn save_shutdowns(
        &mut self,
        records: &[ShutdownRecord],
        cluster: &Cluster,
        now: Timestamp,
    ) -> Result<(), Error> {
        self.write(self.progress, |transaction, past| {
            let mut changed = Vec::new();
            for record in records {
                let zone = cluster.nodes.named(&record.node).and_then(Node::zone).unwrap_or_default();
                if shutdowns::save(transaction, now, record, zone)? {
                    changed.push(record.node.clone());
                }
            }
            shutdowns::refresh(transaction, &mut past.shutdowns, &changed)
        })
    }

    /// Writes the samples that have changed, up to about this many bytes of them.
    pub fn save_usage(&mut self, world: &World, now: Timestamp, max_bytes: usize) -> Result<(), Error> {
        let deleted = usage::of_deleted_nodes(world);
        if !deleted.is_empty() {
            self.engine.edit(|world| deleted.iter().for_each(|node| drop(world.usage.remove("", node))));
        }
        let left = self.lock().with(|connection| {
            let transaction = connection.transaction()?;
            let left = self.unsaved_usage.write(&transaction, &world.usage, now, max_bytes)?;
            transaction.commit().map(|()| left)
        })?;
        self.unsaved_usage = left;
        Ok(())
    }

    pub fn prune(&mut self, cluster: &Cluster, now: Timestamp) -> Result<(), Error> {
        let options = self.options.clone();
        self.lock().with(|connection| retention::prune_log(connection, &options, now))?;
        self.write(self.progress, |transaction, past| {
            let nodes = retention::prune_shutdowns(transaction, &options, cluster, now)?;
            shutdowns::refresh(transaction, &mut past.shutdowns, &nodes)?;
            if retention::prune_boots(transaction, &options, now)? > 0 {
                past.boots = boots::load(transaction)?;
            }
            retention::prune_usage(transaction, &options, now)?;
            if retention::prune_evictions(transaction, &options, now)? > 0 {
                past.evictions = evictions::load(transaction)?;
            }
            match retention::prune_autoscaling(transaction, &options, cluster, now)? {
                0 => Ok(()),
                _ => reload_autoscaling(transaction, past),
            }
        })
    }

    pub fn note_failure(&self, error: &Error) {
        self.metrics.write_failures.inc();
        self.lock().note_failure(error);
    }

    /// Counts a panic of the recorder as a failed write, so that the time until its restart is recorded as a gap.
    pub fn note_panic(&mut self) {
        self.progress.interrupt(GapCause::StoreFailed);
        self.note_failure(&Error::Unavailable("the recorder crashed, which is a bug: please report it".into()));
    }

    /// Runs one transaction. Its changes to the past take effect only if it commits.
    fn write(
        &mut self,
        progress: Progress,
        work: impl FnOnce(&Connection, &mut Past) -> rusqlite::Result<()>,
    ) -> Result<(), Error> {
        let mut past = self.past.clone();
        let status = self.lock().with(|connection| {
            let transaction = connection.transaction()?;
            work(&transaction, &mut past)?;
            progress.write(&transaction, false)?;
            let status = StoreStatus::of(&transaction)?;
            transaction.commit().map(|()| status)
        })?;
        self.publish_status(past, status);
        Ok(())
    }

    fn publish_status(&mut self, mut past: Past, StoreStatus { extent, size, mut limits }: StoreStatus) {
        limits.gaps.extend(past.limits.gaps.iter().filter(|gap| gap.end.is_none()));
        (past.since, past.limits) = (Some(extent.since), Arc::new(limits));
        self.publish(past);
        let before = self.latest.send_replace(extent.latest);
        self.metrics.entries.inc_by((extent.latest - before).max(0) as u64);
        self.metrics.size_bytes.set(size);
    }

    fn publish(&mut self, past: Past) {
        let is_same = past.since == self.past.since
            && past.limits == self.past.limits
            && past.shutdowns.is_same(&self.past.shutdowns)
            && past.boots.is_same(&self.past.boots)
            && past.evictions.is_same(&self.past.evictions)
            && Arc::ptr_eq(&past.decisions, &self.past.decisions)
            && Arc::ptr_eq(&past.daemon_set_requests, &self.past.daemon_set_requests);
        if !is_same {
            self.past = past.clone();
            self.engine.edit(move |world| world.past = past);
        }
    }

    /// `blocking_lock` alone would panic at start-up, which runs inside the runtime but before there is any reader.
    fn lock(&self) -> tokio::sync::MutexGuard<'_, Database> {
        self.database.try_lock().unwrap_or_else(|_| self.database.blocking_lock())
    }
}

/// What the store covers, and its size in bytes.
struct StoreStatus {
    extent: log::Extent,
    size: i64,
    limits: HistoryLimits,
}

impl StoreStatus {
    fn of(connection: &Connection) -> rusqlite::Result<Self> {
        let extent = log::extent(connection)?;
        Ok(Self { extent, size: retention::size(connection)?, limits: gaps::load_limits(connection, &extent)? })
    }
}

/// All of the store that is held in memory.
struct LoadedState {
    open_findings: OpenFindings,
    past: Past,
    status: StoreStatus,
}

impl LoadedState {
    fn read(connection: &Connection) -> rusqlite::Result<Self> {
        let mut past =
            Past { evictions: evictions::load(connection)?, boots: boots::load(connection)?, ..Past::default() };
        reload_autoscaling(connection, &mut past)?;
        shutdowns::refresh(connection, &mut past.shutdowns, &shutdowns::nodes(connection)?)?;
        Ok(Self { open_findings: OpenFindings::load(connection)?, past, status: StoreStatus::of(connection)? })
    }
}

fn reload_autoscaling(connection: &Connection, past: &mut Past) -> rusqlite::Result<()> {
    past.decisions = Arc::new(decisions::load(connection)?);
    past.daemon_set_requests = Arc::new(requests::load(connection)?);
    Ok(())
}
