//! The shutdown witness: it records what really happens when the node goes down.
//!
//! Between shutdowns it only keeps a note of the current boot in its spool. From logind's `PrepareForShutdown` it
//! follows pods and mounts, and streams and spools each change. After the next boot it completes the record, or makes
//! one from the note if the node went down unannounced. It takes no lock, so logind never waits for it.

mod exits;
mod ledger;
mod logind;
mod monitor;
mod spool;
mod unmounts;
mod watch;

use std::{io, sync::Arc, time::Duration};

use jiff::Timestamp;
use ledger::Ledger;
use monitor::Monitor;
pub use monitor::ask_logind_once;
use tokio::{
    signal::unix::{Signal, SignalKind, signal},
    time::{self, Instant},
};
use watch::Ending;

use crate::node::Node;

/// After a power cut, the time at which the node was last seen is this exact.
const NOTE_INTERVAL: Duration = Duration::from_secs(300);

/// Returns when the agent should exit.
pub async fn run(node: Arc<Node>) -> anyhow::Result<()> {
    let mut stop = Stop::new()?;
    let mut ledger = Ledger::open(Arc::clone(&node));
    let monitor = Monitor::start(Arc::clone(&node));
    loop {
        let told_to_stop = idle(&node, &mut ledger, &mut stop).await;
        // A DaemonSet's restart and a shutdown send the same signal, and only logind can tell them apart.
        if told_to_stop.is_some() && !monitor.is_shutting_down().await {
            tracing::info!("told to stop, and the node is not shutting down");
            return Ok(());
        }
        if watch::shutdown(&node, &mut ledger, &mut stop, told_to_stop).await == Ending::Left {
            ledger.flush().await;
            return Ok(());
        }
    }
}

/// Returns when a shutdown begins, or with the time at which the agent was told to stop.
async fn idle(node: &Node, ledger: &mut Ledger, stop: &mut Stop) -> Option<Timestamp> {
    let (mut shutting_down, mut observation) = (node.shutting_down.subscribe(), node.observation.subscribe());
    let mut context = node.context.subscribe();
    let mut notes = time::interval_at(Instant::now() + NOTE_INTERVAL, NOTE_INTERVAL);
    loop {
        // The kubelet may have stopped an earlier run of the agent for a shutdown that logind then called off.
        let logind_has_answered = observation.borrow().shutdown.iter().any(|state| state.live_limit_millis.is_some());
        if logind_has_answered && !*shutting_down.borrow() {
            ledger.call_off();
        }
        ledger.note_boot_if_changed();
        tokio::select! {
            biased;
            _ = shutting_down.wait_for(|is_on| *is_on) => return None,
            time = stop.requested() => return Some(time),
            _ = notes.tick() => ledger.note_boot(),
            _ = observation.changed() => {}
            _ = context.changed() => {}
        }
    }
}

/// The signals that tell the agent to stop.
struct Stop([Signal; 2]);

impl Stop {
    fn new() -> io::Result<Self> {
        Ok(Self([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    }

    async fn requested(&mut self) -> Timestamp {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => Timestamp::now(),
            _ = interrupt.recv() => Timestamp::now(),
        }
    }
}
