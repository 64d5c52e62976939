//! Copies into an eviction's record the samples that explain it, since a node's own samples go with the pod.

use std::{cmp::Reverse, collections::BTreeMap};

use nodewise_proto::{
    EvictionCause,
    v1::{Eviction, PodDiskUsage, UsageKind, UsageSeries},
};

use crate::World;

const MAX_SERIES: usize = 12;
const MAX_OTHER_PODS: usize = 5;
/// A report that arrives this soon after the eviction may have been measured before it.
const REPORT_DELAY_SECONDS: i64 = 30;
/// The kubelet measures every one to two minutes, and checks the limits every ten seconds.
pub const KUBELET_DELAY_SECONDS: i64 = 130;

pub fn attach(world: &World, mut eviction: Eviction) -> Eviction {
    let Some(usage) = world.usage.named(&eviction.node) else { return eviction };
    let (time, heard) = (eviction.unix_seconds(), world.heard.named(&eviction.node).map(|heard| heard.as_second()));
    let (own, others): (Vec<_>, Vec<_>) = usage.series.iter().partition(|series| series.pod_uid == eviction.uid);

    eviction.samples = own.into_iter().filter_map(|series| up_to(series, time, heard)).collect();
    // The kubelet no longer counts a container that has ended, such as an init container.
    let still_counted = sampled_until(&eviction).unwrap_or_default().saturating_sub(KUBELET_DELAY_SECONDS);
    eviction.samples.retain(|series| series.container.is_empty() || series.end_unix_seconds >= still_counted);
    eviction
        .samples
        .sort_by_key(|series| (series.volume != eviction.volume, Reverse(series.used_bytes.last().copied())));
    eviction.samples.truncate(MAX_SERIES);
    if is_short_of_disk(&eviction) {
        eviction.other_pods = largest_pods(world, &eviction.node, &others, time);
    }
    eviction
}

/// Until when the agent stood by any of an eviction's samples.
pub fn sampled_until(eviction: &Eviction) -> Option<i64> {
    eviction.samples.iter().map(|series| series.end_unix_seconds).max()
}

pub fn is_short_of_disk(eviction: &Eviction) -> bool {
    eviction.cause() == EvictionCause::NodePressure && matches!(&*eviction.resource, "ephemeral-storage" | "inodes")
}

/// The samples until the eviction. Those just after it count while they rise: a fall is the kubelet cleaning up.
fn up_to(series: &UsageSeries, time: i64, heard: Option<i64>) -> Option<UsageSeries> {
    let (mut kept, mut previous) = (series.clone(), 0);
    let is_before = |(at, bytes): &(&i64, &u64)| {
        let has_risen = **bytes > std::mem::replace(&mut previous, **bytes);
        **at < time || (has_risen && **at <= time.saturating_add(REPORT_DELAY_SECONDS))
    };
    let count = series.unix_seconds.iter().zip(&series.used_bytes).take_while(is_before).count();
    kept.unix_seconds.truncate(count);
    kept.used_bytes.truncate(count);
    let stood_until = if series.end_unix_seconds == 0 { heard.unwrap_or_default() } else { series.end_unix_seconds };
    kept.end_unix_seconds = stood_until.min(time).max(*kept.unix_seconds.last()?);
    Some(kept)
}

fn largest_pods(world: &World, node: &str, series: &[&UsageSeries], time: i64) -> Vec<PodDiskUsage> {
    let mut by_uid: BTreeMap<&str, u64> = BTreeMap::new();
    let was_there = |series: &UsageSeries| series.end_unix_seconds == 0 || series.end_unix_seconds >= time;
    for series in series.iter().filter(|series| series.kind() != UsageKind::MemoryEmptyDir && was_there(series)) {
        let total = by_uid.entry(&series.pod_uid).or_default();
        *total = total.saturating_add(series.bytes_at(time));
    }
    let mut largest: Vec<(&str, u64)> = by_uid.into_iter().filter(|(_, bytes)| *bytes > 0).collect();
    largest.sort_by_key(|(_, bytes)| Reverse(*bytes));
    let named = largest.into_iter().take(MAX_OTHER_PODS).map(|(uid, used_bytes)| {
        let pod = world.cluster.pods_on(node).find(|pod| pod.host_uid() == uid);
        let (namespace, name) = pod.map(super::name_of).unwrap_or_default();
        PodDiskUsage { namespace: namespace.into(), name: name.into(), uid: uid.into(), used_bytes }
    });
    named.collect()
}
