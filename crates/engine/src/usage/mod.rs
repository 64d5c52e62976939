//! How each emptyDir, writable layer and container log has filled, sampled from the reports as they arrive.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use nodewise_model::{Pod, requests};
use nodewise_proto::v1::{NodeStorage, NodeUsage, Usage, UsageKind, UsageSeries};
use nodewise_rules::{Agents, NodeReport, World};

/// How many samples are kept of each series.
const MAX_SAMPLES: usize = 32;
/// The series of the whole cluster, which its nodes share evenly. This bounds the memory and the store's writes.
const MAX_SERIES: usize = 40_000;
const MIN_SERIES_PER_NODE: usize = 8;
const MAX_SERIES_PER_NODE: usize = 500;
/// A series outlives its volume or container by this long, so that it is there when the eviction becomes known.
const KEEP_ENDED_SECONDS: i64 = 600;

/// One figure of a report.
struct Measured<'a> {
    pod_uid: &'a str,
    kind: UsageKind,
    volume: &'a str,
    container: &'a str,
    used_bytes: u64,
    interval_seconds: u32,
    partial: bool,
}

/// Samples the reports that are new since `before`. A node's series are dropped when its report goes.
pub(crate) fn sample(world: &mut World, before: &World) {
    let reports = world.reports.clone();
    let max_series = (MAX_SERIES / reports.len().max(1)).clamp(MIN_SERIES_PER_NODE, MAX_SERIES_PER_NODE);
    for (_, node) in reports.changed_since(&before.reports) {
        let earlier = world.usage.remove("", node).map(Arc::unwrap_or_clone).unwrap_or_default().series;
        let Some(latest @ NodeReport { report, received, .. }) = reports.named(node) else { continue };
        let of_pods = latest.pod_storage();
        let storage = report.observation.iter().flat_map(|observation| &observation.storage);
        let measured =
            most_telling(storage.chain([&of_pods]).flat_map(measurements).collect(), world, node, max_series);
        let (mut series, absent) = continued(earlier, &measured, received.as_second());

        let heard = before.heard.named(node).map(|heard| heard.as_second());
        let mut ended: Vec<UsageSeries> = absent.into_iter().map(|series| ended(series, heard)).collect();
        // A series from the store ended before this aggregator started, and its pod's eviction may not be known yet.
        let started = if let Agents::Expected { since } = world.agents { since.as_second() } else { 0 };
        ended.retain(|series| received.as_second() - series.end_unix_seconds.max(started) < KEEP_ENDED_SECONDS);
        ended.sort_by_key(|series| Reverse(series.used_bytes.iter().max().copied()));
        series.extend(ended.into_iter().take(max_series / 2));
        if !series.is_empty() {
            series.shrink_to_fit();
            world.usage.insert("", node, Arc::new(NodeUsage { node: node.into(), series }));
        }
    }
}

fn measurements(storage: &NodeStorage) -> impl Iterator<Item = Measured<'_>> {
    let empty_dirs = storage.empty_dirs.iter().map(|at| Measured {
        pod_uid: &at.pod_uid,
        kind: if at.medium.is_empty() { UsageKind::EmptyDir } else { UsageKind::MemoryEmptyDir },
        volume: &at.volume,
        container: "",
        used_bytes: at.used_bytes,
        interval_seconds: at.interval_seconds,
        partial: at.partial,
    });
    let of_containers = storage.pods.iter().flat_map(|pod| {
        let running = pod.containers.iter().filter(|container| container.running);
        running.flat_map(|container| {
            let parts = [(UsageKind::WritableLayer, &container.writable_layer), (UsageKind::Logs, &container.logs)];
            parts
                .into_iter()
                .filter_map(|(kind, usage)| Some(of_container(&pod.pod_uid, &container.name, kind, usage.as_ref()?)))
        })
    });
    // An agent of 0.1.0 gives only the logs of whole pods.
    let whole_logs = storage.log_bytes.iter().filter(|_| storage.pods.is_empty()).map(|(pod_uid, used_bytes)| {
        of_container(pod_uid, "", UsageKind::Logs, &Usage { used_bytes: *used_bytes, ..Usage::default() })
    });
    // A walk that counted nothing is no sample.
    empty_dirs.chain(of_containers).chain(whole_logs).filter(|one| one.used_bytes > 0 || !one.partial)
}

fn of_container<'a>(pod_uid: &'a str, container: &'a str, kind: UsageKind, usage: &Usage) -> Measured<'a> {
    let Usage { used_bytes, interval_seconds, .. } = *usage;
    Measured { pod_uid, kind, volume: "", container, used_bytes, interval_seconds, partial: !usage.problem.is_empty() }
}

/// Where not all fit, those that could explain an eviction come first: the sizeable ones under a limit, then the largest.
fn most_telling<'a>(mut all: Vec<Measured<'a>>, world: &World, node: &str, max_series: usize) -> Vec<Measured<'a>> {
    if all.len() > max_series {
        let limited: HashSet<&str> =
            world.cluster.pods_on(node).filter(|pod| has_limit(pod)).map(Pod::host_uid).collect();
        all.sort_by_cached_key(|one| {
            Reverse((one.used_bytes >= 1 << 20 && limited.contains(one.pod_uid), one.used_bytes))
        });
        all.truncate(max_series);
    }
    all
}

fn has_limit(pod: &Pod) -> bool {
    pod.spec.volumes.iter().any(|volume| volume.empty_dir.as_ref().is_some_and(|source| source.size_limit.is_some()))
        || requests::limit(&pod.spec, "ephemeral-storage").units() > 0
}

/// Returns a series for each figure, and the earlier series that have none.
fn continued(earlier: Vec<UsageSeries>, measured: &[Measured], now: i64) -> (Vec<UsageSeries>, Vec<UsageSeries>) {
    let places: BTreeMap<_, usize> =
        measured.iter().map(|one| (one.pod_uid, one.kind, one.volume, one.container)).zip(0..).collect();
    let (mut current, mut absent) = (vec![None; measured.len()], Vec::new());
    for series in earlier {
        let key = (series.pod_uid.as_str(), series.kind(), series.volume.as_str(), series.container.as_str());
        match places.get(&key).copied() {
            Some(place) => current[place] = Some(series),
            None => absent.push(series),
        }
    }
    let current = current.into_iter().zip(measured).map(|(known, one)| {
        let mut series = known.unwrap_or_else(|| UsageSeries {
            pod_uid: one.pod_uid.into(),
            kind: one.kind.into(),
            volume: one.volume.into(),
            container: one.container.into(),
            ..UsageSeries::default()
        });
        add(&mut series, now, one.used_bytes);
        UsageSeries { interval_seconds: one.interval_seconds, partial: one.partial, end_unix_seconds: 0, ..series }
    });
    (current.collect(), absent)
}

/// `heard` is when the agent last stood by its previous report, if this aggregator had one.
fn ended(mut series: UsageSeries, heard: Option<i64>) -> UsageSeries {
    if series.end_unix_seconds == 0 {
        series.end_unix_seconds = heard.max(series.unix_seconds.last().copied()).unwrap_or_default();
    }
    series
}

fn add(series: &mut UsageSeries, unix_seconds: i64, used_bytes: u64) {
    if series.used_bytes.last() == Some(&used_bytes) {
        return;
    }
    if series.used_bytes.len() >= MAX_SAMPLES {
        thin(series, unix_seconds);
    }
    // A plain push would double the room of a list that was just cloned.
    series.unix_seconds.reserve_exact(1);
    series.used_bytes.reserve_exact(1);
    // Times never fall, even where the clock was set back.
    series.unix_seconds.push(series.unix_seconds.last().map_or(unix_seconds, |last| unix_seconds.max(*last)));
    series.used_bytes.push(used_bytes);
}

/// Drops the sample whose neighbours are closest together for its age, so the spacing grows with age. The first sample
/// and the peak stay.
fn thin(series: &mut UsageSeries, now: i64) {
    let peak = series.used_bytes.iter().zip(0..).max().map(|(_, index)| index);
    let spacing = |times: &[i64]| (times[2] - times[0]) as f64 / (now - times[1]).max(1) as f64;
    let candidates = series.unix_seconds.windows(3).map(spacing).zip(1..).filter(|(_, index)| Some(*index) != peak);
    if let Some((_, crowded)) = candidates.min_by(|one, other| one.0.total_cmp(&other.0)) {
        series.unix_seconds.remove(crowded);
        series.used_bytes.remove(crowded);
    }
}

#[cfg(test)]
mod tests;
