//! Keeps `observation.storage` current.
//!
//! All that can block happens on one thread of its own, so a disk that hangs stops neither reports nor the agent's
//! exit, and costs no further thread. This task only wakes that thread, and says so if it is stuck.

mod growth;
mod leaving;
mod mount_changes;
mod pace;
mod probe;
mod scanner;
mod settling;
mod walks;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread::{self, Thread},
    time::{Duration, Instant},
};

pub use mount_changes::MountChanges;
use nodewise_proto::v1::NodeStorage;
pub use probe::{Prober, probe_mount};
use tokio::time;

use self::scanner::Scanner;
use crate::node::Node;

/// Mounts come in bursts, as when a pod starts.
const BETWEEN_WAKES: Duration = Duration::from_millis(500);
/// Longer than any walk may take.
const STUCK_AFTER: Duration = Duration::from_secs(90);
const STUCK: &str = "the storage scan is stuck, so these figures are old: check the disk under the kubelet's folder";

#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Options {
    /// Find idle network and FUSE mounts that hang, by calling statfs on each from a disposable process
    #[arg(long)]
    pub probe_mounts: bool,
    /// Find deleted files that are still open. Needs SYS_PTRACE
    #[arg(long)]
    pub deleted_files: bool,
}

/// What the task and the thread tell each other.
#[derive(Debug, Default)]
struct Signals {
    /// Mounts, pods or the kubelet have changed.
    changed: AtomicBool,
    steps: AtomicU64,
}

pub async fn run(node: Arc<Node>, options: Options) {
    let signals = Arc::new(Signals::default());
    let scan = {
        let (node, signals) = (Arc::clone(&node), Arc::clone(&signals));
        move || scan(&node, &signals, options)
    };
    match thread::Builder::new().name("storage".into()).spawn(scan) {
        Ok(scanner) => drop(tokio::join!(wake_on_changes(&node, &signals, scanner.thread()), mind(&node, &signals))),
        Err(error) => set_problem(&node, &format!("the storage scan could not start ({error}): restart the agent")),
    }
}

fn scan(node: &Node, signals: &Signals, options: Options) {
    let mut scanner = Scanner::new(options);
    loop {
        let next = scanner.step(node, signals.changed.swap(false, Ordering::Relaxed), Instant::now());
        signals.steps.fetch_add(1, Ordering::Relaxed);
        thread::park_timeout(next.saturating_duration_since(Instant::now()));
    }
}

async fn wake_on_changes(node: &Node, signals: &Signals, scanner: &Thread) {
    let (mut observation, mut context) = (node.observation.subscribe(), node.context.subscribe());
    let mut shutting_down = node.shutting_down.subscribe();
    let (mut kubelet, mut mounts) = (None, MountChanges::default());
    loop {
        tokio::select! {
            () = mounts.changed() => {}
            _ = context.changed() => {}
            _ = shutting_down.changed() => {}
            Ok(found) = async { observation.wait_for(|seen| seen.kubelet != kubelet).await.map(|seen| seen.kubelet.clone()) } => {
                mounts = found.as_ref().map(|kubelet| MountChanges::open(&node.root, kubelet)).unwrap_or_default();
                kubelet = found;
            }
        }
        signals.changed.store(true, Ordering::Relaxed);
        scanner.unpark();
        time::sleep(BETWEEN_WAKES).await;
    }
}

async fn mind(node: &Node, signals: &Signals) {
    loop {
        let steps = signals.steps.load(Ordering::Relaxed);
        time::sleep(STUCK_AFTER).await;
        if signals.steps.load(Ordering::Relaxed) == steps {
            set_problem(node, STUCK);
        }
    }
}

/// It lasts until the thread next publishes.
fn set_problem(node: &Node, problem: &str) {
    let before = node.observation.borrow().storage.clone().unwrap_or_default();
    publish(node, Some(NodeStorage { problem: problem.into(), ..before }));
}

fn publish(node: &Node, storage: Option<NodeStorage>) {
    node.observation.send_if_modified(|observation| {
        let is_new = observation.storage != storage;
        observation.storage = storage;
        is_new
    });
}
