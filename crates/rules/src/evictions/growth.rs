//! How fast usage grew before an eviction, and whether it had stopped.

use std::collections::BTreeSet;

use nodewise_host_rules::node_storage::sum;
use nodewise_proto::v1::{UsageGrowth, UsageSeries, usage_growth::Trend};

/// The rate is that of the last rise within this long, so that an idle day before it does not water it down.
const RATE_WINDOW_SECONDS: i64 = 600;
/// Usage counts as level only after it has stood still for this long, or for as long as the agent takes to look again.
const MIN_LEVEL_SECONDS: i64 = 60;

/// The growth of the sum of some series. `None` if there are no samples.
pub fn of(series: &[&UsageSeries]) -> Option<UsageGrowth> {
    let times: BTreeSet<i64> = series.iter().flat_map(|one| one.unix_seconds.iter().copied()).collect();
    let total_at = |time: i64| sum(series.iter().map(|one| one.bytes_at(time)));
    let points: Vec<(i64, u64)> = times.into_iter().map(|time| (time, total_at(time))).collect();
    let peak_bytes = points.iter().map(|(_, bytes)| *bytes).max()?;
    let (&(first_time, _), &(last_time, last_bytes)) = (points.first()?, points.last()?);

    let interval = series.iter().map(|one| i64::from(one.interval_seconds)).fold(MIN_LEVEL_SECONDS, i64::max);
    let window_start = last_time.saturating_sub(RATE_WINDOW_SECONDS.max(3 * interval));
    let recent = &points[points.partition_point(|(time, _)| *time < window_start)..];
    let &(low_time, low_bytes) = recent.iter().rev().min_by_key(|(_, bytes)| *bytes)?;
    // Logs keep trickling in after a volume has stopped growing, and that time is no part of the rise.
    let is_near_last = |bytes: u64| bytes >= last_bytes - last_bytes / 100;
    let &(high_time, high_bytes) = recent.iter().find(|(time, bytes)| *time >= low_time && is_near_last(*bytes))?;
    let over_seconds = high_time.abs_diff(low_time);

    // A program that writes in bursts is not done just because it pauses, so the pause must outlast its earlier ones.
    let gaps = points.windows(2).rev().take(2).map(|pair| pair[1].0.saturating_sub(pair[0].0));
    let usual_pause = gaps.min().filter(|_| points.len() > 2).unwrap_or_default();
    let end = series.iter().map(|one| one.end_unix_seconds).fold(last_time, i64::max);
    let level_since = end.saturating_sub(interval.max(usual_pause.saturating_mul(2)));
    let trend = if series.iter().any(|one| one.partial) {
        Trend::Unknown
    } else if first_time <= level_since && is_near_last(total_at(level_since)) {
        Trend::Level
    } else if points.iter().any(|(_, bytes)| !is_near_last(*bytes)) {
        Trend::Growing
    } else {
        Trend::Unknown
    };
    Some(UsageGrowth {
        trend: trend.into(),
        peak_bytes,
        bytes_per_second: high_bytes.saturating_sub(low_bytes).checked_div(over_seconds),
        over_seconds: over_seconds.try_into().unwrap_or(u32::MAX),
    })
}
