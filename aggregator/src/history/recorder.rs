//! Decides when the writer works, on a thread of its own.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use jiff::Timestamp;
use nodewise_engine::Engine;
use nodewise_tasks::on_thread;
use tokio::{
    runtime::Handle,
    sync::mpsc,
    time::{Interval, MissedTickBehavior},
};
use tokio_util::sync::CancellationToken;

use super::{
    error::Error,
    options::Options,
    store::{Restore, Save, Store},
    usage,
    writer::Writer,
};
use crate::metrics::Metrics;

/// The engine makes several views a second. Only the newest is recorded, this often.
const RECORD_EVERY: Duration = Duration::from_secs(1);
const PRUNE_EVERY: Duration = Duration::from_secs(10);
/// Records that wait together share one transaction.
const MAX_QUEUED_RECORDS: usize = 64;

/// Writes history for as long as [`Recorder::run`] runs.
pub struct Recorder {
    writer: Writer,
    engine: Engine,
    saves: mpsc::Receiver<Save>,
    restores: mpsc::Receiver<Restore>,
}

enum Job {
    Save(Vec<Save>),
    Restore(Restore),
    Record,
    Prune,
    Stop,
}

/// Opens the store and gives the engine its past. Blocks while the file is checked.
///
/// A full or failing disk is no reason to stay down: the recorder then keeps trying, and history says what is wrong.
pub fn open(options: &Options, engine: &Engine, metrics: &Metrics) -> Result<(Store, Recorder), Error> {
    let mut writer = Writer::new(&options.within_volume(), engine, metrics);
    match writer.open(Timestamp::now()) {
        Err(error) if !error.is_transient() => return Err(error),
        Err(error) => writer.note_failure(&error),
        Ok(()) => {}
    }
    Ok(Recorder::new(writer, engine))
}

impl Recorder {
    fn new(writer: Writer, engine: &Engine) -> (Store, Self) {
        let (sender, saves) = mpsc::channel(MAX_QUEUED_RECORDS);
        let (restore_sender, restores) = mpsc::channel(1);
        (writer.store(sender, restore_sender), Self { writer, engine: engine.clone(), saves, restores })
    }

    /// Records until `stop`, and then the last view. Watches end when this does.
    ///
    /// After a panic it carries on with the same writer, whose state changes only when a transaction commits.
    pub async fn run(self, stop: CancellationToken, metrics: Metrics) {
        let recorder = Arc::new(Mutex::new(self));
        let start = || {
            let (recorder, runtime, stop) = (Arc::clone(&recorder), Handle::current(), stop.clone());
            on_thread("history", move || {
                let mut recorder = recorder.lock().unwrap_or_else(PoisonError::into_inner);
                if let Err(panic) = catch_unwind(AssertUnwindSafe(|| recorder.work(&runtime, &stop))) {
                    recorder.writer.note_panic();
                    resume_unwind(panic);
                }
            })
        };
        metrics.supervise("history", start).await;
    }

    fn work(&mut self, runtime: &Handle, stop: &CancellationToken) {
        let [mut record_ticks, mut prune_ticks] = [RECORD_EVERY, PRUNE_EVERY].map(every);
        loop {
            let job = runtime.block_on(self.next_job(&mut record_ticks, &mut prune_ticks, stop));
            let is_last = matches!(job, Job::Stop);
            if let Err(error) = self.perform(job) {
                self.writer.note_failure(&error);
            }
            if is_last {
                return;
            }
        }
    }

    async fn next_job(
        &mut self,
        record_ticks: &mut Interval,
        prune_ticks: &mut Interval,
        stop: &CancellationToken,
    ) -> Job {
        let mut saves = Vec::new();
        tokio::select! {
            () = stop.cancelled() => Job::Stop,
            _ = record_ticks.tick() => Job::Record,
            _ = prune_ticks.tick() => Job::Prune,
            Some(restore) = self.restores.recv() => Job::Restore(restore),
            1.. = self.saves.recv_many(&mut saves, MAX_QUEUED_RECORDS) => Job::Save(saves),
        }
    }

    fn perform(&mut self, job: Job) -> Result<(), Error> {
        let (view, now) = (self.engine.view(), Timestamp::now());
        match job {
            Job::Record => self.writer.record(&view, now),
            Job::Stop => {
                self.writer.record(&view, now)?;
                self.writer.mark_stopped()?;
                self.writer.save_usage(&view.world, now, usize::MAX)
            }
            Job::Restore((saved, reply)) => {
                // The backup reports a failure, and tries again.
                reply.send(self.writer.restore(*saved)).ok();
                Ok(())
            }
            Job::Prune => {
                self.writer.prune(&view.world.cluster, now)?;
                self.writer.save_usage(&view.world, now, usage::BYTES_PER_TURN)
            }
            Job::Save(saves) => {
                let (records, replies): (Vec<_>, Vec<_>) = saves.into_iter().unzip();
                let outcome = self.writer.save_shutdowns(&records, &view.world.cluster, now);
                for reply in replies {
                    let outcome = outcome.as_ref().copied().map_err(|error| Error::Unavailable(error.to_string()));
                    // An agent that has gone will send its record again.
                    reply.send(outcome).ok();
                }
                outcome
            }
        }
    }
}

fn every(period: Duration) -> Interval {
    let mut interval = tokio::time::interval_at(tokio::time::Instant::now() + period, period);
    interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
    interval
}
