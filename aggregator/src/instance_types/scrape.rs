//! Reads instance types from Karpenter's metrics endpoint.

use std::time::Duration;

use anyhow::{Context, ensure};
use axum::body::Body;
use http::Uri;
use http_body_util::BodyExt;
use hyper_util::{client::legacy::Client, rt::TokioExecutor};
use nodewise_dump::instance_types::{MAX_BYTES, METRICS_PREFIX, from_metrics};
use nodewise_model::InstanceTypes;
use nodewise_tasks::blocking;
use tokio::time::timeout;

const TIME_LIMIT: Duration = Duration::from_secs(30);
/// Karpenter's Service also leads to the replica that stands by, which has no prices. Each connection may reach either.
const MAX_CONNECTIONS: usize = 8;
/// What is held in memory of a page. Most of a large cluster's is about its pods, and is dropped as it arrives.
const MAX_KEPT_BYTES: usize = 32 << 20;

pub(super) fn parse_url(text: &str) -> Result<Uri, &'static str> {
    let is_plain = |url: &Uri| {
        url.scheme_str() == Some("http") && url.authority().is_some_and(|host| !host.as_str().contains('@'))
    };
    text.parse()
        .ok()
        .filter(is_plain)
        .ok_or("expected an http:// address with no login, as Karpenter serves its metrics")
}

pub(super) async fn read(url: &Uri) -> anyhow::Result<InstanceTypes> {
    let page = timeout(TIME_LIMIT, page_of_leader(url)).await.with_context(|| {
        format!("{url} gave no whole answer in {} s: a NetworkPolicy may keep the aggregator out", TIME_LIMIT.as_secs())
    })?;
    let (page, name) = (page.with_context(|| url.to_string())?, url.to_string());
    Ok(blocking(move || from_metrics(&name, &String::from_utf8_lossy(&page))).await?)
}

/// The first page that has instance types, or else the last one.
async fn page_of_leader(url: &Uri) -> anyhow::Result<Vec<u8>> {
    let mut kept = Vec::new();
    for _ in 0..MAX_CONNECTIONS {
        kept = page(url).await?;
        if !kept.trim_ascii().is_empty() {
            break;
        }
    }
    Ok(kept)
}

/// The page with every other line emptied, so that an error can still name its line. No redirect is followed.
async fn page(url: &Uri) -> anyhow::Result<Vec<u8>> {
    let reply = Client::builder(TokioExecutor::new()).build_http::<Body>().get(url.clone()).await?;
    ensure!(reply.status().is_success(), "it answered {}", reply.status());
    let (mut body, mut kept, mut line_start, mut received) = (reply.into_body(), Vec::new(), 0, 0);
    while let Some(frame) = body.frame().await {
        let Ok(data) = frame?.into_data() else { continue };
        for piece in data.split_inclusive(|byte| *byte == b'\n') {
            kept.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                if !kept[line_start..].starts_with(METRICS_PREFIX.as_bytes()) {
                    kept.truncate(line_start);
                    kept.push(b'\n');
                }
                line_start = kept.len();
            }
        }
        received += data.len();
        ensure!(received <= MAX_BYTES, "its page is larger than the limit of {} MiB", MAX_BYTES >> 20);
        ensure!(
            kept.len() <= MAX_KEPT_BYTES,
            "its instance types take more than the limit of {} MiB",
            MAX_KEPT_BYTES >> 20
        );
    }
    // Every line of the format ends in a line feed, so the rest of one that was cut off is not read as a price.
    kept.truncate(line_start);
    Ok(kept)
}
