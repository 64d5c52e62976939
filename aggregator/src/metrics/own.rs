//! What the aggregator counts about itself.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use nodewise_tasks::TaskEvent;
use prometheus_client::{
    metrics::{counter::Counter, family::Family, gauge::Gauge, info::Info},
    registry::Registry,
};

pub(super) type Labels<const N: usize> = [(&'static str, &'static str); N];

/// Clones share their values.
#[derive(Clone, Debug, Default)]
pub struct Metrics {
    pub history: HistoryMetrics,
    pub(super) held: super::held::Latest,
    ready: Arc<AtomicBool>,
    refusals: Family<Labels<1>, Counter>,
    streams: Gauge,
    reports: Counter,
    report_bytes: Counter,
    publications: Family<Labels<2>, Counter>,
    task_crashes: Family<Labels<1>, Counter>,
}

#[derive(Clone, Debug, Default)]
pub struct HistoryMetrics {
    pub entries: Counter,
    pub write_failures: Counter,
    pub size_bytes: Gauge,
    pub corrupted_at: Gauge,
}

/// Counts an agent's stream until it is dropped.
#[derive(Debug)]
pub struct OpenStream(Gauge);

impl Drop for OpenStream {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl Metrics {
    pub fn set_ready(&self, ready: bool) {
        self.ready.store(ready, Ordering::Relaxed);
    }

    pub fn is_ready(&self) -> bool {
        self.ready.load(Ordering::Relaxed)
    }

    /// The callback for a task's supervisor. The task's series starts at zero, so that Prometheus sees its first crash.
    pub fn count_crashes(&self, task: &'static str) -> impl Fn(TaskEvent) + use<> {
        let crashes = self.task_crashes.get_or_create_owned(&[("task", task)]);
        move |event| {
            if event == TaskEvent::Crashed {
                crashes.inc();
            }
        }
    }

    /// Runs a task, restarts it whenever it panics, and counts its crashes.
    pub fn supervise<Start: FnMut() -> Task, Task: Future>(
        &self,
        task: &'static str,
        start: Start,
    ) -> impl Future<Output = Task::Output> + use<Start, Task> {
        nodewise_tasks::supervise(task, start, self.count_crashes(task))
    }

    pub fn refused(&self, reason: &'static str) {
        self.refusals.get_or_create(&[("reason", reason)]).inc();
    }

    /// Starts these series at zero, so that Prometheus sees their first increase.
    pub fn expect_refusals(&self, reasons: &[&'static str]) {
        for reason in reasons {
            self.refusals.get_or_create_owned(&[("reason", reason)]);
        }
    }

    #[must_use]
    pub fn stream_opened(&self) -> OpenStream {
        self.streams.inc();
        OpenStream(self.streams.clone())
    }

    pub fn report_received(&self, bytes: usize) {
        self.reports.inc();
        self.report_bytes.inc_by(bytes as u64);
    }

    /// Counts a write of an Event or a NodeCondition.
    pub fn published(&self, kind: &'static str, outcome: &'static str) {
        self.publications.get_or_create(&[("kind", kind), ("outcome", outcome)]).inc();
    }

    pub(super) fn register(self, registry: &mut Registry) {
        let version = Info::new([("version", env!("CARGO_PKG_VERSION"))]);
        registry.register("build", "The aggregator's version", version);
        registry.register("refusals", "Connections, streams, messages and queries refused", self.refusals);
        registry.register("agent_streams", "Agents that are connected", self.streams);
        registry.register("reports", "Reports taken from agents", self.reports);
        registry.register("report_bytes", "The size of those reports", self.report_bytes);
        registry.register("publications", "Writes of Events and NodeConditions", self.publications);
        registry.register(
            "task_crashes",
            "Panics of the aggregator's tasks, each followed by a restart",
            self.task_crashes,
        );

        let HistoryMetrics { entries, write_failures, size_bytes, corrupted_at } = self.history;
        registry.register("history_entries", "Entries written to history", entries);
        registry.register("history_write_failures", "Writes to the store that failed", write_failures);
        registry.register("history_size_bytes", "The size of the store", size_bytes);
        registry.register(
            "history_corrupted_timestamp_seconds",
            "When this process set a corrupt store aside, or 0",
            corrupted_at,
        );
    }
}
