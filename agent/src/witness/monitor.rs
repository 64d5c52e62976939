//! Keeps `observation.shutdown` and `shutting_down` current, with or without a logind to ask.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use nodewise_host::HostRoot;
use nodewise_proto::v1::{Observation, ShutdownState};
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout},
};

use super::logind::Logind;
use crate::node::Node;

const INTERVAL: Duration = Duration::from_secs(15);
/// While the kubelet's lock is in doubt, or a shutdown is on.
const SHORT_INTERVAL: Duration = Duration::from_secs(2);
/// A kubelet that has just started has not yet taken its lock.
const TIME_TO_LOCK: Duration = Duration::from_secs(10);
/// How long a restart of the agent can be held up by a logind that does not answer.
const STOP_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Monitor {
    node: Arc<Node>,
    logind: watch::Receiver<Option<Logind>>,
}

impl Monitor {
    pub fn start(node: Arc<Node>) -> Self {
        let (connected, logind) = watch::channel(None);
        tokio::spawn(Task { node: Arc::clone(&node), connected, unlocked_since: None }.run());
        Self { node, logind }
    }

    /// Asks logind now, since its signal may still be on the way.
    pub async fn is_shutting_down(&self) -> bool {
        let logind = self.logind.borrow().clone();
        if let Some(logind) = logind
            && let Ok(Ok(is_on)) = timeout(STOP_TIMEOUT, logind.is_preparing_for_shutdown()).await
        {
            set(&self.node.shutting_down, is_on);
        }
        *self.node.shutting_down.borrow()
    }
}

struct Task {
    node: Arc<Node>,
    connected: watch::Sender<Option<Logind>>,
    unlocked_since: Option<Instant>,
}

impl Task {
    async fn run(mut self) {
        loop {
            let problem = if self.node.root.is_live() { self.listen().await.err() } else { None };
            self.connected.send_replace(None);
            let bus_problem = problem.map(|error| format!("{error:#}")).unwrap_or_default();
            sleep(self.publish(ShutdownState { bus_problem, ..nodewise_host::shutdown::read(&self.node.root) })).await;
        }
    }

    /// Returns when the bus is lost.
    async fn listen(&mut self) -> anyhow::Result<()> {
        let logind = Logind::connect(&self.node.root).await?;
        let mut announcements = logind.announcements().await?;
        self.connected.send_replace(Some(logind.clone()));
        let mut announced = None;
        loop {
            // logind's own word counts first: it also covers a signal that was missed, or sent by someone else.
            if let Some(is_on) = logind.is_preparing_for_shutdown().await.ok().or(announced) {
                set(&self.node.shutting_down, is_on);
            }
            let pause = if *self.node.shutting_down.borrow() { SHORT_INTERVAL } else { self.survey(&logind).await };
            announced = match timeout(pause, announcements.next()).await {
                Ok(Some(signal)) => signal?.body().deserialize::<bool>().ok(),
                Ok(None) => anyhow::bail!("the system bus closed the connection"),
                Err(_) => None,
            };
        }
    }

    async fn survey(&mut self, logind: &Logind) -> Duration {
        let mut state = nodewise_host::shutdown::read(&self.node.root);
        logind.complete(&mut state).await;
        self.publish(state)
    }

    /// Returns how soon to look again.
    fn publish(&mut self, mut state: ShutdownState) -> Duration {
        let is_unlocked = state.kubelet_holds_lock == Some(false);
        self.unlocked_since = is_unlocked.then(|| self.unlocked_since.unwrap_or_else(Instant::now));
        let is_in_doubt = self.unlocked_since.is_some_and(|since| since.elapsed() < TIME_TO_LOCK);
        if is_in_doubt {
            state.kubelet_holds_lock = None;
        }
        let state = Some(state);
        self.node.observation.send_if_modified(|observation| {
            let is_new = observation.shutdown != state;
            observation.shutdown = state;
            is_new
        });
        if is_in_doubt { SHORT_INTERVAL } else { INTERVAL }
    }
}

fn set(flag: &watch::Sender<bool>, value: bool) {
    flag.send_if_modified(|flag| std::mem::replace(flag, value) != value);
}

/// Adds logind's live limit and the kubelet's lock to one look at a live node. It must not be called from a task.
pub fn ask_logind_once(root: &HostRoot, observation: &mut Observation) {
    let Some(state) = observation.shutdown.as_mut().filter(|_| root.is_live()) else { return };
    let mut ask = || {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            Logind::connect(root).await?.complete(state).await;
            anyhow::Ok(())
        })
    };
    if let Err(error) = ask() {
        state.bus_problem = format!("{error:#}");
    }
}
