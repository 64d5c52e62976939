//! The state that watches and agents write, and the loops that turn it into views.

use std::{
    panic,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use nodewise_model::{ApiProblem, Coverage, Interner, Kind};
use nodewise_rules::{Check, World, registry};
use nodewise_tasks::{TaskEvent, blocking, supervise};
use tokio::{
    sync::{Notify, watch},
    time::{sleep, timeout},
};

use crate::{
    Provenance, View,
    evaluation::{Assessments, ClusterRules, LocalRules, all_failed},
    evicted_pods::EvictedPods,
    index::Index,
    usage,
};

/// Changes that arrive within this long of a pass are judged together in the next.
const BATCH: Duration = Duration::from_millis(100);
/// Time alone can change a finding, so a view is made at least this often.
const TICK: Duration = Duration::from_secs(5);
/// Cluster rules and indexing rest this many times as long as they ran, which bounds their share of a core.
const CLUSTER_REST: u32 = 14;

/// A handle to the state. Its clones share that state.
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    edited: Notify,
    views: watch::Sender<Arc<View>>,
}

pub(crate) struct State {
    pub world: World,
    pub interner: Interner,
    pub provenance: Provenance,
    pub evicted_pods: EvictedPods,
    cluster_assessments: Assessments,
    prepared: Option<Arc<Index>>,
}

impl Engine {
    /// An engine for a live cluster, of which it knows nothing until [`watch`](crate::watch) fills it.
    pub fn new(mut world: World) -> Self {
        world.now = Timestamp::now();
        for kind in Kind::ALL {
            world.cluster.set_coverage(*kind, Coverage::Unavailable(ApiProblem::Syncing));
        }
        Self::fixed(world, Provenance::default())
    }

    /// An engine whose one view is of this world. Rules run when an answer first needs them.
    pub fn fixed(world: World, provenance: Provenance) -> Self {
        let view = View::unassessed(world.fork(), provenance.clone());
        let state = State {
            world,
            interner: Interner::default(),
            provenance,
            evicted_pods: EvictedPods::default(),
            cluster_assessments: Assessments::new(),
            prepared: None,
        };
        Self(Arc::new(Shared {
            state: Mutex::new(state),
            edited: Notify::new(),
            views: watch::Sender::new(Arc::new(view)),
        }))
    }

    /// Answers from now on as `other` does. With this, an engine follows an aggregator's snapshots.
    pub fn mirror(&self, other: &Self) {
        self.show(other.view().world.clone());
    }

    /// Says in every answer that the source which this engine mirrors was lost, and why.
    pub fn mark_stale(&self, why: &str) {
        let mut world = self.view().world.fork();
        for kind in Kind::ALL {
            if world.cluster.knows(*kind) && !world.cluster.coverage(*kind).is_stale() {
                world
                    .cluster
                    .set_coverage(*kind, Coverage::Stale { since: world.now, problem: ApiProblem::Other(why.into()) });
            }
        }
        self.show(world);
    }

    fn show(&self, world: World) {
        self.0.views.send_replace(Arc::new(View::unassessed(world, Provenance::default())));
    }

    /// Changes the world. The next view shows it.
    pub fn edit<T>(&self, edit: impl FnOnce(&mut World) -> T) -> T {
        self.edit_state(|state| edit(&mut state.world))
    }

    pub fn view(&self) -> Arc<View> {
        Arc::clone(&self.0.views.borrow())
    }

    pub fn subscribe(&self) -> watch::Receiver<Arc<View>> {
        self.0.views.subscribe()
    }

    /// Keeps the view current, for ever. While one of the two loops is down after a panic, its rules are not checked.
    pub async fn run(self) {
        let on_crash = |withdraw: fn(&Self)| {
            let engine = &self;
            move |event| {
                if event == TaskEvent::Crashed {
                    withdraw(engine);
                }
            }
        };
        tokio::select! {
            () = supervise("local-rules", || self.run_local_rules(), on_crash(Self::withdraw_all_rules)) => {}
            () = supervise("cluster-rules", || self.run_cluster_rules(), on_crash(Self::withdraw_cluster_rules)) => {}
        }
    }

    pub(crate) fn edit_state<T>(&self, edit: impl FnOnce(&mut State) -> T) -> T {
        let result = edit(&mut self.state());
        self.0.edited.notify_one();
        result
    }

    /// The state as it is now, with the newest reports sampled.
    pub(crate) fn current(&self) -> (World, Provenance, Assessments) {
        let (view, mut state) = (self.view(), self.state());
        // Sampling and copying share one lock, so that no report can arrive between them and miss its sample.
        let State { world, evicted_pods, .. } = &mut *state;
        usage::sample(world, &view.world);
        evicted_pods.expire(world, Timestamp::now());
        let mut world = state.world.fork();
        world.now = Timestamp::now();
        (world, state.provenance.clone(), state.cluster_assessments.clone())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The loop of the local rules also publishes the views, so no rule's last outcome would be replaced without it.
    fn withdraw_all_rules(&self) {
        let state = self.state();
        let (mut world, provenance) = (state.world.fork(), state.provenance.clone());
        drop(state);
        world.now = Timestamp::now();
        let of_agents = world.reports.iter().flat_map(|latest| &latest.report.checked_rules).map(String::as_str);
        let assessments = all_failed(of_agents.chain(registry::rules().map(|rule| rule.id)));
        self.0.views.send_replace(Arc::new(View::assessed(world, provenance, assessments)));
    }

    fn withdraw_cluster_rules(&self) {
        let rules = registry::rules().filter(|rule| matches!(rule.check, Check::Cluster(_)));
        let assessments = all_failed(rules.map(|rule| rule.id));
        self.edit_state(|state| (state.cluster_assessments, state.prepared) = (assessments, None));
    }

    async fn run_local_rules(&self) {
        let mut rules = LocalRules::default();
        loop {
            let engine = self.clone();
            let pass = blocking(move || {
                let (world, provenance, mut assessments) = engine.current();
                assessments.extend(rules.advance(&world));
                let mut view = View::assessed(world, provenance, assessments);
                view.prepared = engine.state().prepared.clone();
                engine.0.views.send_replace(Arc::new(view));
                rules
            });
            rules = pass.await;
            sleep(BATCH).await;
            let _ = timeout(TICK, self.0.edited.notified()).await;
        }
    }

    async fn run_cluster_rules(&self) {
        let mut rules = ClusterRules::default();
        let mut views = self.subscribe();
        while views.changed().await.is_ok() {
            let (engine, view, started) = (self.clone(), Arc::clone(&views.borrow_and_update()), Instant::now());
            let pass = blocking(move || {
                let assessments = at_low_priority(|| rules.advance(&view.world));
                if assessments != engine.state().cluster_assessments {
                    engine.edit_state(|state| state.cluster_assessments = assessments);
                }
                let prepared = at_low_priority(|| Index::prepare(&view.world, view.prepared.as_deref()));
                // The old index is freed after the lock is released.
                let _old = std::mem::replace(&mut engine.state().prepared, prepared);
                rules
            });
            rules = pass.await;
            sleep((started.elapsed() * CLUSTER_REST).min(TICK * 4)).await;
        }
    }
}

/// Does work that takes no lock at a low priority, so that a query never waits for a core behind it.
pub(crate) fn at_low_priority<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let yielding = || {
        // Only on Linux does `nice` apply to one thread. It cannot be undone, so the work gets a thread of its own.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        work()
    };
    thread::scope(|scope| scope.spawn(yielding).join()).unwrap_or_else(|cause| panic::resume_unwind(cause))
}
