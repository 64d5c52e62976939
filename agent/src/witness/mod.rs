//! The shutdown witness: it records what really happens when the node goes down.
//!
//! Between shutdowns it only keeps a boot note in its spool: a record with revision 0, which says that the node was up
//! and what its plan was. From logind's `PrepareForShutdown` it follows pods and mounts, and streams and spools each
//! change. After the next boot it completes the record, or makes one from the note if the node went down unannounced,
//! or from the journal if no agent ran.
//!
//! It takes no inhibitor lock, so logind never waits for it. It reads files only on other threads, so a disk that hangs
//! holds up neither the stream nor the agent's exit.

mod after_boot;
mod exits;
mod logind;
mod monitor;
mod records;
mod shutdown;
mod spool;
mod stop;
#[cfg(test)]
mod tests;
mod unmounts;

use std::{sync::Arc, time::Duration};

use nodewise_proto::AgentTask;
use nodewise_tasks::{TaskEvent, supervise};
use tokio::{
    sync::watch,
    time::{Instant, interval_at},
};

use self::{
    monitor::Monitor,
    records::{Records, SpoolLock},
    shutdown::Ending,
    stop::Stop,
};
pub use self::{monitor::ask_logind_once, spool::saved_records};
use crate::node::Node;

/// The boot note is renewed this often. After a power cut, the time at which the node was last up is this exact.
const NOTE_INTERVAL: Duration = Duration::from_secs(300);

/// Returns when the agent should exit.
pub async fn run(node: Arc<Node>) -> anyhow::Result<()> {
    let (stop, monitor) = (Stop::default(), Monitor::new(Arc::clone(&node)));
    tokio::select! {
        never = stop.listen()? => never,
        never = node.health.supervise(AgentTask::Logind, || monitor.run()) => match never {},
        () = supervise_witness(&node, &monitor, &stop) => Ok(()),
    }
}

async fn supervise_witness(node: &Arc<Node>, monitor: &Monitor, stop: &Stop) {
    let (spool_lock, is_down) = (SpoolLock::default(), watch::Sender::new(false));
    let start = || {
        is_down.send_replace(false);
        witness(node, monitor, stop, spool_lock.clone())
    };
    let on_event = |event| {
        node.health.record(AgentTask::Witness, event);
        is_down.send_replace(event == TaskEvent::Crashed);
    };
    // The witness decides when the agent exits. While it is down nothing is recorded, so nothing is worth waiting for.
    let stopped_while_down = async {
        stop.requested().await;
        let _ = is_down.subscribe().wait_for(|is_down| *is_down).await;
    };
    tokio::select! {
        () = supervise(AgentTask::Witness.name(), start, on_event) => {}
        () = stopped_while_down => {}
    }
}

async fn witness(node: &Arc<Node>, monitor: &Monitor, stop: &Stop, spool_lock: SpoolLock) {
    let opening = node.health.report_if_stuck(AgentTask::Witness, Records::open(Arc::clone(node), spool_lock));
    let Some((mut records, spool_writer)) = stop.limit_read(opening).await else { return };
    let watch_shutdowns = async {
        loop {
            tokio::select! {
                biased;
                () = shutdown_begins(node) => {}
                () = stop.requested() => {}
                () = keep_boot_note(node, &mut records) => {}
            }
            // A DaemonSet's restart and a shutdown send the same signal, and only logind can tell them apart.
            if stop.current().is_some() && !monitor.is_shutting_down().await {
                return tracing::info!("told to stop, and the node is not shutting down");
            }
            if shutdown::watch(node, &mut records, stop).await == Ending::Exit {
                return records.flush().await;
            }
        }
    };
    tokio::select! {
        () = watch_shutdowns => {}
        // It ends only with a panic, which restarts the witness.
        () = spool_writer => {}
    }
}

async fn shutdown_begins(node: &Node) {
    // `node` holds the sender, so the wait cannot fail.
    let _ = node.shutting_down.subscribe().wait_for(|is_on| *is_on).await;
}

/// Never returns, and is safe to cancel.
async fn keep_boot_note(node: &Node, records: &mut Records) {
    let (mut observation, mut context) = (node.observation.subscribe(), node.context.subscribe());
    let mut renewals = interval_at(Instant::now() + NOTE_INTERVAL, NOTE_INTERVAL);
    loop {
        // The kubelet may have stopped an earlier run of the agent for a shutdown that logind then called off.
        let logind_has_answered = observation.borrow().shutdown.iter().any(|state| state.live_limit_millis.is_some());
        if logind_has_answered && !*node.shutting_down.borrow() {
            records.cancel_shutdown().await;
        }
        records.note_boot_if_changed().await;
        tokio::select! {
            _ = renewals.tick() => records.note_boot().await,
            _ = observation.changed() => {}
            _ = context.changed() => {}
        }
    }
}
