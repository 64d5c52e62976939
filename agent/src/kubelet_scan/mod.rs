//! Keeps the observation's kubelet and static pods current.
//!
//! It scans when the manifest folder changes, when the kubelet exits, and when the kubelet's version or the mirror pods
//! change. It also scans on a timer that slows down while nothing changes, since inotify misses edits behind symlinks
//! and a new pod's folders appear only some time after its manifest.

mod folder;
mod memory;
mod options;
#[cfg(test)]
mod tests;

use std::{future, sync::Arc, time::Duration};

use nodewise_host::{
    kubelet::{self, Overrides},
    static_pods,
};
use nodewise_proto::{
    AgentTask,
    v1::{Kubelet, NodeContext, StaticPods},
};
use nodewise_tasks::blocking;
use tokio::time::sleep;

use self::folder::ManifestFolder;
pub use self::options::Options;
use crate::node::Node;

const MIN_PAUSE: Duration = Duration::from_secs(2);
const MAX_PAUSE: Duration = Duration::from_secs(30);
/// How often to see whether the kubelet's process is still there.
const PROCESS_POLL_INTERVAL: Duration = Duration::from_secs(5);

pub async fn run(node: Arc<Node>, options: Options) {
    let overrides = options.overrides();
    node.health.supervise(AgentTask::KubeletScan, || keep_current(&node, &overrides)).await;
}

async fn keep_current(node: &Arc<Node>, overrides: &Overrides) {
    let mut folder = ManifestFolder::new();
    let mut pause = MIN_PAUSE;
    let (mut contexts, mut shutting_down) = (node.context.subscribe(), node.shutting_down.subscribe());
    // Scans pause during a shutdown, because the witness needs the node as it was when that began.
    while shutting_down.wait_for(|has_begun| !has_begun).await.is_ok() {
        let context = contexts.borrow_and_update().clone();
        let inputs = manifest_inputs(context.as_deref());
        let has_changed = scan(node, overrides, context, &mut folder).await;
        pause = if has_changed { MIN_PAUSE } else { MAX_PAUSE.min(pause * 2) };
        tokio::select! {
            () = sleep(pause) => {}
            () = folder.changed() => pause = MIN_PAUSE,
            () = kubelet_exit(node) => {}
            _ = contexts.wait_for(|new| manifest_inputs(new.as_deref()) != inputs) => {}
        }
    }
}

/// Scans once and publishes the result. Returns whether it differs from the last.
async fn scan(
    node: &Arc<Node>,
    overrides: &Overrides,
    context: Option<Arc<NodeContext>>,
    folder: &mut ManifestFolder,
) -> bool {
    let (shared, overrides, watcher) = (Arc::clone(node), overrides.clone(), folder.watcher());
    let read = blocking(move || {
        let kubelet = current_kubelet(&shared, &overrides).map_err(|error| error.to_string())?;
        // The watch comes first, so that no edit falls between it and the reading.
        watcher.watch(&shared.root, &kubelet.static_pod_path);
        let static_pods = static_pods::read(&shared.root, &kubelet, &shared.name, context.as_deref(), None);
        Ok((kubelet, static_pods))
    });
    let mut found = node.health.report_if_stuck(AgentTask::KubeletScan, read).await;
    if let Ok((_, static_pods)) = &mut found {
        folder.skip_open_files(static_pods);
    }
    publish(node, found)
}

fn current_kubelet(node: &Node, overrides: &Overrides) -> Result<Kubelet, kubelet::NoKubelet> {
    let known = known_kubelet(node).filter(|known| known.config_problem.is_empty());
    match known.and_then(|known| kubelet::refresh(&node.root, &known, overrides)) {
        Some(refreshed) => Ok(refreshed),
        None => kubelet::find(&node.root, overrides).map(|found| memory::save_or_recall(&node.state_dir, found)),
    }
}

fn known_kubelet(node: &Node) -> Option<Kubelet> {
    node.observation.borrow().kubelet.clone()
}

fn publish(node: &Node, found: Result<(Kubelet, StaticPods), String>) -> bool {
    let (kubelet, static_pods, problem) = match found {
        Ok((kubelet, static_pods)) => (Some(kubelet), Some(static_pods), String::new()),
        Err(problem) => (None, None, problem),
    };
    node.publish(AgentTask::KubeletScan, |observation| {
        let is_same_kubelet = observation.kubelet == kubelet && observation.kubelet_problem == problem;
        if !is_same_kubelet {
            log(kubelet.as_ref(), &problem);
        }
        let has_changed = !is_same_kubelet || observation.static_pods != static_pods;
        (observation.kubelet, observation.static_pods, observation.kubelet_problem) = (kubelet, static_pods, problem);
        has_changed
    })
}

fn log(kubelet: Option<&Kubelet>, problem: &str) {
    match kubelet {
        Some(Kubelet { config_problem, .. }) if !config_problem.is_empty() => tracing::warn!("{config_problem}"),
        Some(Kubelet { pid, found_by, root_dir, static_pod_path, .. }) => {
            tracing::info!(pid, found_by, root_dir, static_pod_path, "found the kubelet");
        }
        None => tracing::warn!("{problem}"),
    }
}

/// Returns when the kubelet's process has exited. Never returns if no process is known.
async fn kubelet_exit(node: &Arc<Node>) {
    let Some(known) = known_kubelet(node).filter(|known| known.start_time.is_some()).map(Arc::new) else {
        return future::pending().await;
    };
    loop {
        sleep(PROCESS_POLL_INTERVAL).await;
        let (node, known) = (Arc::clone(node), Arc::clone(&known));
        if !blocking(move || kubelet::is_running(&node.root, &known)).await {
            return;
        }
    }
}

/// The parts of a context that affect how manifests are read: the kubelet's version and the mirror pods.
fn manifest_inputs(context: Option<&NodeContext>) -> Option<(String, Vec<String>)> {
    let context = context?;
    let mirrors = context.pods.iter().filter(|pod| pod.mirror).map(|pod| pod.uid.clone());
    Some((context.kubelet_version.clone(), mirrors.collect()))
}
