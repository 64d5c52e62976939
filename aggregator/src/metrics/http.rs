//! The metrics port.

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};
use nodewise_engine::{Admission, Engine, View};
use prometheus_client::{encoding::text, registry::Registry};

use super::{cluster, own::Metrics, queries};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Sources = State<(Metrics, Engine, Admission)>;

/// Serves `/metrics`, `/healthz` and `/readyz`.
///
/// Neither probe depends on the API server or the store. Agents must get through exactly when those are in trouble.
pub fn router(metrics: Metrics, engine: Engine, admission: Admission) -> Router {
    Router::new()
        .route("/metrics", get(scrape))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .with_state((metrics, engine, admission))
}

async fn scrape(State((metrics, engine, admission)): Sources) -> Result<impl IntoResponse, StatusCode> {
    let page = encode(metrics, &engine.view(), &admission).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], page))
}

async fn readiness(State((metrics, ..)): Sources) -> impl IntoResponse {
    match metrics.is_ready() {
        true => (StatusCode::OK, "ok\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "starting or stopping\n"),
    }
}

pub(super) fn encode(metrics: Metrics, view: &View, admission: &Admission) -> Result<String, std::fmt::Error> {
    let mut registry = Registry::with_prefix("nodewise");
    metrics.held.register(&mut registry);
    metrics.register(&mut registry);
    queries::register(admission, &mut registry);
    cluster::register(view, &mut registry);
    let mut page = String::new();
    text::encode(&mut page, &registry).map(|()| page)
}
