//! What is served on which port, and to whom.

use std::{sync::Arc, time::Duration};

use axum::{Extension, Router, extract::Request, middleware};
use nodewise_engine::{Admission, Engine, Queries};
use nodewise_rules::World;
use tracing::warn;

use crate::{
    connections::Limits,
    history::Store,
    identity::{Agents, Reviews, Viewers},
    ingest::{self, Ingest},
    listener::{self, Peer, PortSettings},
    metrics::{self, Metrics},
    options::Options,
    queries,
    refusal::Refusals,
    tls::ServerTls,
};

/// Twice the nodes that Kubernetes supports, since a node's old connection can outlast the start of its new one.
/// An address has room for many agents, since a network may translate theirs to a few.
const AGENT_LIMITS: Limits = Limits { total: 10_000, waiting_per_address: 256 };
const VIEWER_LIMITS: Limits = Limits { total: 256, waiting_per_address: 64 };
/// Every port-forward comes from the same address.
const LOOPBACK_LIMITS: Limits = Limits { total: 1024, waiting_per_address: 256 };
const METRICS_LIMITS: Limits = Limits { total: 256, waiting_per_address: 32 };
/// Longer than the usual time between two scrapes.
const METRICS_IDLE: Duration = Duration::from_secs(150);
/// A viewer's token is checked at each request, so this also bounds how long one `Watch` can outlive it.
const VIEWER_IDLE: Duration = Duration::from_secs(3600);

/// Returns once every port listens.
pub async fn open(
    options: &Options,
    client: &kube::Client,
    client_without_retries: &kube::Client,
    engine: &Engine,
    store: &Store,
    metrics: &Metrics,
) -> anyhow::Result<()> {
    let namespace = options.namespace(client);
    let refusals = Arc::new(Refusals::new(metrics.clone()));
    let reviews = Arc::new(Reviews::new(client_without_retries.clone()));
    let (tls, agents) = if options.insecure_plaintext {
        warn!("--insecure-plaintext lets anyone who reaches the ingest port speak for any node and read its pods");
        (None, None)
    } else {
        let agents = Agents::new(Arc::clone(&reviews), engine.clone(), namespace, &options.agent_service_account);
        (Some(ServerTls::start(&options.tls, client.clone(), namespace, metrics)?), Some(agents))
    };

    let ingest =
        ingest::start(Ingest::new(engine.clone(), store.clone(), metrics.clone(), Arc::clone(&refusals), agents));
    let settings = PortSettings {
        tls: tls.clone(),
        limits: AGENT_LIMITS,
        max_streams: 2,
        stream_window_bytes: listener::SMALL_WINDOW_BYTES,
        idle: World::SILENT_AFTER.unsigned_abs(),
        refusals: Arc::clone(&refusals),
    };
    listener::spawn(
        "ingest-port",
        listener::bind("--ingest-address", options.ingest_address)?,
        ingest,
        settings,
        metrics,
    );

    let (admission, host_names) = (Admission::new(options.queries.limits()), &options.tls.tls_name);
    let queries = Queries::new(engine.clone(), Some(Arc::new(store.clone())));
    let queries = queries::router(queries, admission.clone(), host_names.clone()).await?;
    if let Some(address) = options.exposed_query_address {
        // Calls here may name any Host, such as a load balancer's address. A foreign site has no token to send.
        let guarded = Viewers::guard(queries.clone(), reviews, Arc::clone(&refusals));
        let settings = PortSettings {
            tls,
            limits: VIEWER_LIMITS,
            max_streams: 32,
            stream_window_bytes: listener::WINDOW_BYTES,
            idle: VIEWER_IDLE,
            refusals: Arc::clone(&refusals),
        };
        listener::spawn(
            "exposed-query-port",
            listener::bind("--exposed-query-address", address)?,
            guarded,
            settings,
            metrics,
        );
    }
    // Whoever reaches loopback may query, and a `Watch` may last for ever.
    let queries = on_each_request(queries, Peer::admit);
    let queries = queries::only_for_own_hosts(queries, host_names.clone(), Arc::clone(&refusals));
    let settings = PortSettings {
        tls: None,
        limits: LOOPBACK_LIMITS,
        max_streams: 256,
        stream_window_bytes: listener::WINDOW_BYTES,
        idle: Duration::MAX,
        refusals: Arc::clone(&refusals),
    };
    listener::spawn(
        "query-port",
        listener::bind("--query-address", options.query_address)?,
        queries,
        settings,
        metrics,
    );

    // Callers are anonymous here, so none is admitted, and the kubelet's probe can always displace another connection.
    let probes = on_each_request(metrics::router(metrics.clone(), engine.clone(), admission), Peer::keep_open);
    let settings = PortSettings {
        tls: None,
        limits: METRICS_LIMITS,
        max_streams: 4,
        stream_window_bytes: listener::WINDOW_BYTES,
        idle: METRICS_IDLE,
        refusals,
    };
    listener::spawn(
        "metrics-port",
        listener::bind("--metrics-address", options.metrics_address)?,
        probes,
        settings,
        metrics,
    );
    Ok(())
}

fn on_each_request(router: Router, notify: fn(&Peer)) -> Router {
    router.layer(middleware::map_request(move |Extension(peer): Extension<Peer>, request: Request| async move {
        notify(&peer);
        request
    }))
}
