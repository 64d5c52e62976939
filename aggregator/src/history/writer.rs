//! Every write to the store, and the copy of its state that the engine holds. All of it blocks.

use std::{cell::LazyCell, collections::HashMap, path::Path, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use nodewise_engine::{Engine, View};
use nodewise_model::{Cluster, Node};
use nodewise_proto::{
    time::from_proto,
    v1::{Decision, ShutdownRecord},
};
use nodewise_rules::{Past, decisions as autoscaling};
use rusqlite::Connection;
use tokio::sync::{Mutex, mpsc, watch};

use super::{
    EntryKind, Error, Options, Store,
    database::{self, Database},
    decisions,
    entry::Draft,
    ledger::Ledger,
    log, requests, retention, shutdowns,
    store::Save,
};
use crate::metrics::{HistoryMetrics, Metrics};

/// A finding that opens this soon after a decision counts as open then, since both are seen with some delay.
const SEEN_WITHIN: SignedDuration = SignedDuration::from_secs(30);

pub struct Writer {
    options: Options,
    engine: Engine,
    metrics: HistoryMetrics,
    database: Arc<Mutex<Database>>,
    latest: watch::Sender<i64>,
    ledger: Ledger,
    past: Past,
    /// The last view that was recorded in full.
    recorded: Option<Arc<View>>,
    /// The decisions that were visible in it, and how often each had been repeated.
    seen: HashMap<String, u32>,
}

impl Writer {
    pub fn new(options: &Options, engine: &Engine, metrics: &Metrics) -> Self {
        Self {
            options: options.clone(),
            engine: engine.clone(),
            metrics: metrics.history.clone(),
            database: Arc::default(),
            latest: watch::Sender::default(),
            ledger: Ledger::default(),
            past: Past::default(),
            recorded: None,
            seen: HashMap::new(),
        }
    }

    pub fn store(&self, saves: mpsc::Sender<Save>) -> Store {
        Store::new(Arc::clone(&self.database), saves, self.latest.subscribe())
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
        self.ledger = Ledger::load(&connection)?;
        let mut past = Past::default();
        reload_autoscaling(&connection, &mut past)?;
        shutdowns::refresh(&connection, &mut past.shutdowns, &shutdowns::nodes(&connection)?)?;
        self.recorded = None;
        self.seen.clear();
        let (extent, size) = (log::extent(&connection)?, retention::size(&connection)?);
        self.lock().replace(connection);
        self.latest.send_replace(extent.latest);
        self.announce(past, (extent, size));
        Ok(())
    }

    /// A new store that continues the sequence, and keeps the shutdown records that are still in memory.
    fn replacement(&self, aside: &Path, now: Timestamp) -> Result<Connection, Error> {
        let mut connection = database::connect(&self.options.store)?;
        let transaction = connection.transaction()?;
        log::begin(&transaction, now, *self.latest.borrow())?;
        let message = format!("The store was corrupt. It is kept as {}, and history starts again.", aside.display());
        log::append(&transaction, now, Draft::new(EntryKind::StoreReplaced, message))?;
        for record in self.past.shutdowns.iter().flatten() {
            shutdowns::save(&transaction, now, record, "")?;
        }
        transaction.commit()?;
        Ok(connection)
    }

    /// Writes down how a view differs from what the store holds.
    pub fn record(&mut self, view: &Arc<View>, now: Timestamp) -> Result<(), Error> {
        if !self.lock().is_open() {
            self.open(now)?;
        }
        let has_same_findings = self.recorded.as_ref().is_some_and(|recorded| recorded.has_same_findings(view));
        let mut findings = if has_same_findings { Vec::new() } else { self.ledger.changes(view, now) };
        let visible = autoscaling::visible(&view.world);
        let new_decisions = self.new_decisions(view, &visible, now);
        let old_requests = Arc::clone(&self.past.daemon_set_requests);
        let new_requests = requests::changes(&old_requests, autoscaling::daemon_set_requests(&view.world));
        let has_autoscaling_news = !new_decisions.is_empty() || !new_requests.is_empty();
        if has_autoscaling_news || !findings.is_empty() {
            self.write(|transaction, past| {
                new_requests.iter().try_for_each(|change| requests::save(transaction, now, change))?;
                new_decisions.iter().try_for_each(|decision| decisions::save(transaction, now, decision))?;
                findings.iter_mut().try_for_each(|change| change.write(transaction, now))?;
                if has_autoscaling_news { reload_autoscaling(transaction, past) } else { Ok(()) }
            })?;
        }
        self.ledger.apply(findings);
        self.seen = visible.into_iter().map(|decision| (decision.id, decision.count)).collect();
        self.recorded = Some(Arc::clone(view));
        Ok(())
    }

    /// The decisions that are new or were repeated, each with the findings that were open when it was made.
    fn new_decisions(&self, view: &View, visible: &[Decision], now: Timestamp) -> Vec<Decision> {
        let findings = LazyCell::new(|| self.ledger.open_until(view, now));
        let unseen = visible.iter().filter(|decision| self.seen.get(&decision.id) != Some(&decision.count));
        let timed = unseen.map(|decision| (decision.clone(), from_proto(decision.time).unwrap_or(now)));
        let kept = timed.filter(|(_, time)| *time >= retention::cutoff(&self.options, now));
        kept.map(|(mut decision, time)| {
            // Events are dated to the second.
            decision.findings_are_current = self.past.since.is_some_and(|since| time.as_second() < since.as_second());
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
        self.write(|transaction, past| {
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

    pub fn prune(&mut self, cluster: &Cluster, now: Timestamp) -> Result<(), Error> {
        let options = self.options.clone();
        self.lock().with(|connection| retention::prune_log(connection, &options, now))?;
        self.write(|transaction, past| {
            let nodes = retention::prune_shutdowns(transaction, &options, cluster, now)?;
            shutdowns::refresh(transaction, &mut past.shutdowns, &nodes)?;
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

    /// Runs one transaction. Its changes to the past take effect only if it commits.
    fn write(&mut self, work: impl FnOnce(&Connection, &mut Past) -> rusqlite::Result<()>) -> Result<(), Error> {
        let mut past = self.past.clone();
        let standing = self.lock().with(|connection| {
            let transaction = connection.transaction()?;
            work(&transaction, &mut past)?;
            let standing = (log::extent(&transaction)?, retention::size(&transaction)?);
            transaction.commit().map(|()| standing)
        })?;
        self.announce(past, standing);
        Ok(())
    }

    fn announce(&mut self, mut past: Past, (extent, size): (log::Extent, i64)) {
        past.since = Some(extent.since);
        let is_same = past.since == self.past.since
            && past.shutdowns.is_same(&self.past.shutdowns)
            && Arc::ptr_eq(&past.decisions, &self.past.decisions)
            && Arc::ptr_eq(&past.daemon_set_requests, &self.past.daemon_set_requests);
        if !is_same {
            self.past = past.clone();
            self.engine.edit(move |world| world.past = past);
        }
        let before = self.latest.send_replace(extent.latest);
        self.metrics.entries.inc_by((extent.latest - before).max(0) as u64);
        self.metrics.size_bytes.set(size);
    }

    /// `blocking_lock` alone would panic at start-up, which runs inside the runtime but before there is any reader.
    fn lock(&self) -> tokio::sync::MutexGuard<'_, Database> {
        self.database.try_lock().unwrap_or_else(|_| self.database.blocking_lock())
    }
}

fn reload_autoscaling(connection: &Connection, past: &mut Past) -> rusqlite::Result<()> {
    past.decisions = Arc::new(decisions::load(connection)?);
    past.daemon_set_requests = Arc::new(requests::load(connection)?);
    Ok(())
}
