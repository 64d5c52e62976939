//! Draws the conclusions from an eviction's record, and puts them into words.

use std::cmp::Reverse;

use nodewise_host_rules::node_storage::mebibytes;
use nodewise_model::units;
use nodewise_proto::{
    EvictionCause,
    v1::{Eviction, EvictionUsage, UsageGrowth, UsageSeries, usage_growth::Trend},
};

use super::{
    growth,
    samples::{KUBELET_DELAY_SECONDS, is_short_of_disk, sampled_until},
};

/// The record with the fields that only answers have.
pub fn explained(record: &Eviction) -> Eviction {
    let mut eviction = record.clone();
    eviction.usage.extend(record.samples.iter().map(usage_of));
    eviction.usage.sort_by_key(|usage| Reverse(usage.used_bytes));
    let counted: Vec<_> = record.samples.iter().filter(|series| record.counts(series)).collect();
    eviction.growth = growth::of(&counted);
    eviction.sufficient_limit_bytes = sufficient_limit(&eviction);
    eviction.summary = summary(&eviction);
    let age = sampled_until(record).map(|until| record.unix_seconds().saturating_sub(until));
    let too_old = age.filter(|age| *age > KUBELET_DELAY_SECONDS);
    let warning = too_old.map(|age| format!("The samples end {} before the eviction. ", units::span(age)));
    eviction.advice = format!("{}{}", warning.unwrap_or_default(), advice(&eviction)).trim_end().into();
    eviction
}

fn usage_of(series: &UsageSeries) -> EvictionUsage {
    EvictionUsage { growth: growth::of(&[series]), ..series.usage() }
}

/// Samples that never pass the limit have missed what the kubelet saw, however level they look.
fn sufficient_limit(eviction: &Eviction) -> Option<u64> {
    let (growth, limit) = (eviction.growth?, eviction.limit_bytes?);
    let with_room = growth.peak_bytes.saturating_add(growth.peak_bytes / 4);
    (growth.trend() == Trend::Level && growth.peak_bytes > limit).then(|| rounded_up(with_room))
}

/// Rounds up to a whole number of MiB that has at most three significant bits, such as 80Mi, 96Mi or 1280Mi.
pub fn rounded_up(bytes: u64) -> u64 {
    let step = 1 << bytes.max(1).ilog2().saturating_sub(2).max(20);
    bytes.div_ceil(step).saturating_mul(step)
}

fn summary(eviction: &Eviction) -> String {
    let Eviction { volume, container, limit, resource, evicted_by, .. } = eviction;
    match eviction.cause() {
        EvictionCause::EmptyDirLimit => format!("emptyDir {volume} passed its sizeLimit of {limit}"),
        EvictionCause::ContainerEphemeralLimit => {
            format!("container {container} passed its ephemeral-storage limit of {limit}")
        }
        EvictionCause::PodEphemeralLimit => {
            format!("layers, logs and emptyDirs together passed the pod's ephemeral-storage limit of {limit}")
        }
        EvictionCause::NodePressure => format!("the node was short of {resource}"),
        EvictionCause::RefusedUnderPressure => format!("the kubelet refused to run it, since the node had {resource}"),
        EvictionCause::SchedulerPreemption if evicted_by.is_empty() => {
            "the scheduler made room for a pod of higher priority".into()
        }
        EvictionCause::SchedulerPreemption => format!("the scheduler made room for {evicted_by}"),
        EvictionCause::KubeletPreemption => "the kubelet made room for a critical pod".into(),
        EvictionCause::Drain => "the Eviction API was called while the node was cordoned, as in a drain".into(),
        EvictionCause::Autoscaler => format!("{evicted_by} was removing the node"),
        EvictionCause::ApiEviction if evicted_by.is_empty() => {
            "the Eviction API was called, and only an audit log says by whom".into()
        }
        EvictionCause::ApiEviction => format!("{evicted_by} called the Eviction API"),
        EvictionCause::Taint => "the node had a NoExecute taint, and no toleration was in force".into(),
        EvictionCause::NodeShutdown => "the node was shutting down".into(),
        EvictionCause::NodeDeleted => "its node was deleted or marked out of service".into(),
        EvictionCause::Unknown => "the reason is missing, or in words that nodewise does not know".into(),
    }
}

fn advice(eviction: &Eviction) -> String {
    const RANKING: &str = "The kubelet first evicts pods that use more than they request, so a request that covers this \
        pod's use would have put it later in line.";
    match eviction.cause() {
        cause if cause.is_storage_limit() => about_limit(eviction),
        EvictionCause::NodePressure if eviction.resource == "memory" => RANKING.into(),
        _ if is_short_of_disk(eviction) => {
            let usage = match &eviction.growth {
                Some(growth) => format!("On disk, it {}", describe(growth)),
                None => "No agent's samples are known, and the kubelet's figures leave out emptyDirs".into(),
            };
            let ranking = if eviction.resource == "inodes" { "Inodes are not sampled." } else { RANKING };
            format!("{usage}. No limit of the pod was passed. {ranking}")
        }
        _ => String::new(),
    }
}

fn about_limit(eviction: &Eviction) -> String {
    let Some(growth) = eviction.growth else {
        return format!(
            "No agent's samples are known, so all that can be said is that it needed more than {}.",
            eviction.limit
        );
    };
    let conclusion = match (eviction.sufficient_limit_bytes, growth.trend()) {
        (Some(bytes), _) => format!("A limit of {} would have held that, with a quarter to spare.", mebibytes(bytes)),
        (None, Trend::Growing) => "So no limit is known that would have held, and a larger one may only buy time.".into(),
        _ if Some(growth.peak_bytes) <= eviction.limit_bytes => {
            "That is within the limit, so the samples missed the last writes, and no limit is known that would have held."
                .into()
        }
        _ => "So no limit is known that would have held.".into(),
    };
    format!("It {}. {conclusion}", describe(&growth))
}

fn describe(growth: &UsageGrowth) -> String {
    let peak = units::bytes(growth.peak_bytes);
    let rate = growth
        .bytes_per_second
        .map(|rate| format!(", growing by {}/s over {},", units::bytes(rate), units::span(growth.over_seconds.into())));
    let ending = match growth.trend() {
        Trend::Level => "and had levelled off",
        Trend::Growing => "and had not been seen to level off",
        Trend::Unknown => "and the samples do not show whether it had levelled off",
    };
    format!("reached {peak}{} {ending}", rate.unwrap_or_default())
}
