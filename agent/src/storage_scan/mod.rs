//! Keeps `observation.storage` current.
//!
//! Everything that can block happens on one thread of its own, so a disk that hangs stops neither reports nor the
//! agent's exit, and costs no further thread. The async task only wakes that thread, and reports it if it is stuck.

mod debounce;
mod disk_watch;
mod growth;
mod options;
mod probe;
mod scanner;
mod terminating;
mod throttle;
mod walks;

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use nodewise_proto::{AgentTask, FaultKind};
use nodewise_tasks::on_thread;
use tokio::time::sleep;

use self::scanner::Scanner;
pub use self::{
    options::Options,
    probe::{Prober, probe_mount},
};
use crate::{health::STUCK_AFTER, mount_changes::MountChanges, node::Node};

/// Mounts come in bursts, as when a pod starts, and one wake-up serves a whole burst.
const MIN_WAKE_INTERVAL: Duration = Duration::from_millis(500);
const STUCK: &str = "the storage scan is stuck, so these figures are old: check the disk under the kubelet's folder";

pub async fn run(node: Arc<Node>, options: Options) {
    node.health.supervise(AgentTask::StorageScan, || keep_current(&node, options)).await;
}

async fn keep_current(node: &Arc<Node>, options: Options) {
    let (wake, wakes) = mpsc::sync_channel(1);
    let steps = Arc::new(AtomicU64::new(0));
    let scanning = on_thread("storage", {
        let (node, steps) = (Arc::clone(node), Arc::clone(&steps));
        move || scan(&node, options, &wakes, &steps)
    });
    tokio::join!(scanning, wake_on_changes(node, wake), watchdog(node, &steps));
}

/// Returns when the async task has ended, so that a restarted task never has two threads at work.
fn scan(node: &Node, options: Options, wakes: &mpsc::Receiver<()>, steps: &AtomicU64) {
    let mut scanner = Scanner::new(options);
    let mut has_changed = false;
    loop {
        let next = scanner.step(node, has_changed, Instant::now());
        steps.fetch_add(1, Ordering::Relaxed);
        has_changed = match wakes.recv_timeout(next.saturating_duration_since(Instant::now())) {
            Ok(()) => true,
            Err(RecvTimeoutError::Timeout) => false,
            Err(RecvTimeoutError::Disconnected) => return,
        };
    }
}

/// Wakes the thread when the mounts, the pods or the kubelet have changed.
async fn wake_on_changes(node: &Node, wake: mpsc::SyncSender<()>) {
    let (mut observation, mut context) = (node.observation.subscribe(), node.context.subscribe());
    let mut shutting_down = node.shutting_down.subscribe();
    let (mut kubelet, mut mounts) = (None, MountChanges::default());
    loop {
        tokio::select! {
            () = mounts.changed() => {}
            _ = context.changed() => {}
            _ = shutting_down.changed() => {}
            _ = observation.wait_for(|seen| seen.kubelet != kubelet) => {}
        }
        let found = observation.borrow().kubelet.clone();
        if found != kubelet {
            mounts = match &found {
                Some(found) => MountChanges::open(&node.root, found).await,
                None => MountChanges::default(),
            };
            kubelet = found;
        }
        // If the channel is full, a wake-up is already waiting.
        let _ = wake.try_send(());
        sleep(MIN_WAKE_INTERVAL).await;
    }
}

/// Marks the figures as old if the thread stops making steps. The mark lasts until the thread next publishes.
async fn watchdog(node: &Node, steps: &AtomicU64) {
    loop {
        let before = steps.load(Ordering::Relaxed);
        sleep(STUCK_AFTER).await;
        if steps.load(Ordering::Relaxed) == before {
            node.observation.send_modify(|seen| seen.storage.get_or_insert_default().problem = STUCK.into());
            node.health.set_fault(AgentTask::StorageScan, FaultKind::Stuck, true);
        }
    }
}

#[cfg(test)]
mod tests {
    use nodewise_proto::v1::Observation;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_thread_that_makes_no_step_is_reported_as_stuck_until_it_publishes() {
        let (_tree, node) = Node::on_empty_tree();
        let reported = || node.health.subscribe().borrow().apply_to(node.observation.borrow().clone());
        let is_stuck = |seen: Observation| {
            let has_mark = seen.storage.is_some_and(|storage| storage.problem == STUCK);
            (has_mark, seen.agent_health.unwrap().faults.iter().any(|fault| fault.kind == "stuck"))
        };
        let steps = AtomicU64::new(0);
        let thread = async {
            for _ in 0..5 {
                sleep(STUCK_AFTER - Duration::from_secs(1)).await;
                steps.fetch_add(1, Ordering::Relaxed);
                assert_eq!(is_stuck(reported()), (false, false));
            }
            sleep(STUCK_AFTER * 2).await;
            assert_eq!(is_stuck(reported()), (true, true));
            Scanner::new(Options::default()).step(&node, false, Instant::now());
            assert_eq!(is_stuck(reported()), (false, false));
        };
        tokio::select! {
            () = thread => {}
            () = watchdog(&node, &steps) => unreachable!(),
        }
    }
}
