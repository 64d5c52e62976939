//! Storage over time: an emptyDir's small chart, and the curve that led to an eviction.

use std::{collections::BTreeSet, ops::Range};

use askama::Template;
use nodewise_model::units;
use nodewise_proto::v1::{EmptyDir, Eviction, NodeDetails, UsageSeries};

/// A curve has this many colours. Further series are added to the last.
const MAX_BANDS: usize = 4;

pub(crate) struct Sparkline {
    pub path: String,
    pub caption: String,
}

impl Sparkline {
    /// Only an aggregator has samples.
    pub fn of(node: &NodeDetails, empty_dir: &EmptyDir) -> Option<Self> {
        let mut series = node.usage.iter().flat_map(|usage| &usage.series);
        let series = series.find(|series| series.pod_uid == empty_dir.pod_uid && series.volume == empty_dir.volume)?;
        let (start, peak) = (*series.unix_seconds.first()?, *series.used_bytes.iter().max()?);
        let now = node.basis.as_ref()?.now?.seconds;
        let span = units::span(now.saturating_sub(start).max(1));
        Some(Self {
            path: area(&sum(&[series]), start..now, peak),
            caption: match empty_dir.partial {
                true => format!("last {span}, peak {}", units::measured_bytes(peak, true)),
                false => format!("last {span}, up to {}", units::bytes(peak)),
            },
        })
    }
}

/// All that counted against a pod's limit, or against its node's disk, in bands that add up.
#[derive(Template)]
#[template(path = "curve.html")]
pub(crate) struct Curve {
    /// Each one's name and path, the lowest first. A path covers those below it too.
    bands: Vec<(String, String)>,
    /// As the kubelet spelled it, and its height in percent.
    limit: Option<(String, f64)>,
    peak: String,
    /// How long before the eviction the samples begin.
    span: String,
}

impl Curve {
    pub fn of(eviction: &Eviction) -> Option<Self> {
        let counted: Vec<&UsageSeries> = eviction.samples.iter().filter(|series| eviction.counts(series)).collect();
        let total = sum(&counted);
        let (start, peak) = (total.first()?.0, total.iter().map(|(_, bytes)| *bytes).max()?);
        // Where the agent fell silent before the eviction, the curve ends early.
        let sampled_until = counted.iter().map(|series| series.end_unix_seconds).max()?.max(total.last()?.0);
        let end = eviction.unix_seconds().max(sampled_until);
        let top = peak.max(eviction.limit_bytes.unwrap_or(0));
        let band = |index: usize| {
            let is_rest = index + 1 == MAX_BANDS && counted.len() > MAX_BANDS;
            let mut steps = if is_rest { total.clone() } else { sum(&counted[..=index]) };
            steps.extend((sampled_until < end).then_some((sampled_until, 0)));
            let name = if is_rest { "the rest".into() } else { counted[index].usage().holder() };
            (name, area(&steps, start..end, top))
        };
        Some(Self {
            bands: (0..counted.len().min(MAX_BANDS)).map(band).collect(),
            limit: eviction.limit_bytes.map(|bytes| (eviction.limit.clone(), height(bytes, top))),
            peak: units::measured_bytes(peak, counted.iter().any(|series| series.partial)),
            span: units::span(end.saturating_sub(start)),
        })
    }
}

/// The time of each change in any of the series, and their sum from then on.
fn sum(series: &[&UsageSeries]) -> Vec<(i64, u64)> {
    let times: BTreeSet<i64> = series.iter().flat_map(|series| &series.unix_seconds).copied().collect();
    let total = |time| series.iter().map(|series| series.bytes_at(time)).fold(0, u64::saturating_add);
    times.into_iter().map(|time| (time, total(time))).collect()
}

/// An SVG path in a box of 100 by 100. It is drawn in steps, because each sample stays valid until the next one.
fn area(steps: &[(i64, u64)], during: Range<i64>, top: u64) -> String {
    let length = during.end.saturating_sub(during.start).max(1) as f64;
    let steps = steps.iter().map(|(time, bytes)| {
        // A sample at the very end still gets some width.
        let x = 98.0 * (time.saturating_sub(during.start) as f64 / length).min(1.0);
        format!("H{x:.1}V{:.1}", 100.0 - height(*bytes, top))
    });
    format!("M0 100{}H100V100", steps.collect::<String>())
}

/// In percent, with room above the top.
fn height(bytes: u64, top: u64) -> f64 {
    (900.0 * bytes as f64 / top.max(1) as f64).round() / 10.0
}

#[cfg(test)]
mod tests {
    use nodewise_proto::{EvictionCause, time::ProtoTime};

    use super::*;

    fn evicted(cause: EvictionCause, sampled_until: i64) -> Curve {
        let series = |volume: &str, used_bytes: [u64; 2]| UsageSeries {
            volume: volume.into(),
            unix_seconds: vec![0, 50],
            used_bytes: used_bytes.into(),
            end_unix_seconds: sampled_until,
            ..UsageSeries::default()
        };
        let eviction = Eviction {
            time: Some(ProtoTime { seconds: 100, nanos: 0 }),
            volume: "cache".into(),
            limit_bytes: Some(50),
            samples: vec![series("cache", [10, 100]), series("tmp", [50, 50])],
            ..Eviction::because(cause)
        };
        Curve::of(&eviction).unwrap()
    }

    #[test]
    fn only_what_counts_against_the_limit_is_drawn_against_it() {
        let of_volume = evicted(EvictionCause::EmptyDirLimit, 100);
        assert_eq!(of_volume.bands, [("emptyDir cache".into(), "M0 100H0.0V91.0H49.0V10.0H100V100".into())]);
        assert_eq!(of_volume.limit.unwrap().1, 45.0);
        let of_pod = evicted(EvictionCause::PodEphemeralLimit, 100);
        assert_eq!(of_pod.bands[1], ("emptyDir tmp".into(), "M0 100H0.0V64.0H49.0V10.0H100V100".into()));
        assert_eq!(of_pod.peak, "150 B");
    }

    #[test]
    fn the_curve_ends_where_the_samples_do() {
        assert!(evicted(EvictionCause::EmptyDirLimit, 75).bands[0].1.ends_with("V10.0H73.5V100.0H100V100"));
    }
}
