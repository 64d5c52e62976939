//! Gauges of the nodes that blockers hold, by namespace and node group.
//!
//! Working them out simulates a scale-down of the whole cluster. So a task does it, and a scrape reads its last result.

use std::{
    sync::{Arc, Mutex, PoisonError, atomic::AtomicU64},
    time::{Duration, Instant},
};

use nodewise_engine::{Engine, HeldByGroup};
use nodewise_proto::v1::Saving;
use nodewise_tasks::{TaskEvent, blocking, supervise};
use prometheus_client::{
    metrics::{
        family::Family,
        gauge::{ConstGauge, Gauge},
    },
    registry::Registry,
};
use tokio::time::sleep;

use super::Metrics;

/// The largest shares have series of their own. The rest are added up in one, so that the total stays right.
pub(super) const MAX_SERIES: usize = 200;
const OTHER: &str = "(other)";
const LEAST_REST: Duration = Duration::from_secs(10);
/// The task rests this many times as long as it ran, which keeps it to a fiftieth of a core.
const REST: u32 = 49;

/// `None` until nodes and pods are known, and while they are not.
#[derive(Clone, Debug, Default)]
pub(super) struct Latest(Arc<Mutex<Option<Arc<HeldByGroup>>>>);

pub async fn measure_held_nodes(engine: Engine, metrics: Metrics) {
    let count_crash = metrics.count_crashes("held-nodes");
    let on_event = |event| {
        if event == TaskEvent::Crashed {
            metrics.held.set(None);
        }
        count_crash(event);
    };
    supervise("held-nodes", || measure(&engine, &metrics.held), on_event).await;
}

async fn measure(engine: &Engine, latest: &Latest) {
    let mut views = engine.subscribe();
    while views.changed().await.is_ok() {
        let (view, started) = (Arc::clone(&views.borrow_and_update()), Instant::now());
        let held = blocking(move || HeldByGroup::of(&view)).await;
        let rest = if held.is_some() { LEAST_REST.max(started.elapsed() * REST) } else { Duration::ZERO };
        latest.set(held);
        sleep(rest).await;
    }
}

impl Latest {
    pub fn set(&self, held: Option<HeldByGroup>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = held.map(Arc::new);
    }

    pub fn register(&self, registry: &mut Registry) {
        let Some(held) = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone() else { return };
        let mut by_owner = |name: &str, help: &str, value: fn(&Saving) -> Option<f64>| {
            let family = Family::<[(&str, String); 2], Gauge<f64, AtomicU64>>::default();
            for (rank, (namespace, group, share)) in held.shares.iter().enumerate() {
                let (namespace, group) =
                    if rank < MAX_SERIES { (namespace.as_str(), group.as_str()) } else { (OTHER, OTHER) };
                if let Some(value) = value(share) {
                    family
                        .get_or_create(&[("namespace", namespace.into()), ("node_group", group.into())])
                        .inc_by(value);
                }
            }
            registry.register(name, help, family);
        };
        by_owner("held_nodes", "A share of the nodes that could go together if nothing blocked them", |share| {
            Some(share.nodes)
        });
        by_owner("held_cores", "The cores that removing those nodes would save", |share| Some(share.cores));
        by_owner("held_monthly_cost", "The money that removing those nodes would save in a month", |share| {
            share.monthly
        });

        let mut gauge = |name: &str, help: &str, value: i64| registry.register(name, help, ConstGauge::new(value));
        gauge("held_unpriced_nodes", "Held nodes that the prices lack", held.unpriced_nodes.into());
        gauge(
            "held_unknown_nodes",
            "Held nodes that would have no verdict without their blockers",
            held.unknown_nodes.into(),
        );
        gauge("held_timestamp_seconds", "When the held nodes were last worked out", held.time.as_second());
    }
}
