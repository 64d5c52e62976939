//! Wakes the streams whose context may have changed, and drops the reports of nodes that are gone.

use std::{sync::Arc, time::Duration};

use nodewise_model::{Cluster, Kind, node_context::INPUTS};
use tokio::{sync::Notify, time::sleep};

use super::{reports, state::Ingest};

/// A change to one of these kinds wakes only its node's stream. A change to any other input wakes every stream.
const TRACED_TO_NODES: [Kind; 3] = [Kind::Pod, Kind::Node, Kind::CSINode];
/// Waking every stream is spread out, so that it never crowds out queries: 5,000 take ten seconds.
const WAKE_BATCH: usize = 50;
const WAKE_BATCH_INTERVAL: Duration = Duration::from_millis(100);

pub async fn follow(ingest: Arc<Ingest>) {
    let wake_all_wanted = Notify::new();
    tokio::select! {
        () = follow_views(&ingest, &wake_all_wanted) => {}
        () = wake_all(&ingest, &wake_all_wanted) => {}
    }
}

async fn follow_views(ingest: &Ingest, wake_all_wanted: &Notify) {
    let mut views = ingest.engine.subscribe();
    let mut before = Cluster::default();
    while views.changed().await.is_ok() {
        let view = Arc::clone(&views.borrow_and_update());
        let cluster = &view.world.cluster;
        let nodes = cluster.nodes.changed_since(&before.nodes);
        let csi_nodes = cluster.csi_nodes.changed_since(&before.csi_nodes);
        let named = nodes.iter().chain(&csi_nodes).map(|(_, name)| *name);
        ingest.streams.wake(named.chain(cluster.nodes_with_changed_pods(&before)));

        let is_newly_known = |kind| cluster.knows(kind) && !before.knows(kind);
        if is_newly_known(Kind::Node) || nodes.iter().any(|(_, name)| cluster.nodes.named(name).is_none()) {
            ingest.engine.edit(reports::forget_deleted_nodes);
            ingest.streams.forget_detached();
        }
        let touches_all = |kind| !TRACED_TO_NODES.contains(&kind) && !cluster.changed_since(&before, kind).is_empty();
        // No context is sent while pods are stale, and each says whether some pods could not be read.
        let has_new_coverage = cluster.coverage(Kind::Pod) != before.coverage(Kind::Pod);
        // A pod's owner is found through the workloads, which may be listed after it.
        let has_new_owners = Kind::WORKLOADS.iter().any(|kind| is_newly_known(*kind));
        if has_new_coverage || has_new_owners || INPUTS.iter().any(|kind| is_newly_known(*kind) || touches_all(*kind)) {
            wake_all_wanted.notify_one();
        }
        before = cluster.clone();
    }
}

async fn wake_all(ingest: &Ingest, wanted: &Notify) {
    loop {
        wanted.notified().await;
        for batch in ingest.streams.nodes().chunks(WAKE_BATCH) {
            ingest.streams.wake(batch.iter().map(String::as_str));
            sleep(WAKE_BATCH_INTERVAL).await;
        }
    }
}
