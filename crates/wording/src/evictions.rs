//! Why pods were evicted, and what held the bytes then.

use nodewise_model::units;
use nodewise_proto::v1::{Eviction, EvictionUsage, usage_growth::Trend};

use crate::{Detail, Facts, Note, Table, Tone};

pub const NONE: &str = "No evictions are known.";
/// Every container has a few KiB of layer and logs, which explain nothing.
const MIN_SHOWN_BYTES: u64 = 1 << 20;

pub fn notes(evictions: &[Eviction]) -> Option<Note> {
    let text = "~ marks a pod that no Event dates: the time is when it was last ready, or else when it started.";
    evictions.iter().any(|eviction| eviction.time_is_estimated).then(|| Note::remark(text))
}

/// What held the most, and how much. Empty if nothing held much.
pub fn largest_holder(eviction: &Eviction) -> String {
    let largest = eviction.usage.first().filter(|usage| usage.used_bytes >= MIN_SHOWN_BYTES);
    largest.map(|usage| format!("{}, {}", usage.holder(), used(usage))).unwrap_or_default()
}

pub fn facts(eviction: &Eviction) -> Facts {
    let zone = Some(&eviction.zone).filter(|zone| !zone.is_empty()).map(|zone| format!(" ({zone})"));
    let workload = eviction.workload.as_ref().filter(|workload| workload.kind != "Pod");
    let others = eviction.other_pods.iter().filter(|pod| pod.used_bytes >= MIN_SHOWN_BYTES).map(|pod| {
        let name = if pod.name.is_empty() { pod.uid.clone() } else { format!("{}/{}", pod.namespace, pod.name) };
        format!("{name} ({})", units::bytes(pod.used_bytes))
    });
    vec![
        ("Time", time(eviction).into()),
        ("Cause", Tone::Warn.on(format!("{}: {}", eviction.cause, eviction.summary))),
        ("Message", Tone::Dim.on(&eviction.message)),
        ("Node", format!("{}{}", eviction.node, zone.unwrap_or_default()).into()),
        ("Workload", workload.map(ToString::to_string).unwrap_or_default().into()),
        ("Usage", (&eviction.advice).into()),
        ("Other pods", units::list(others, usize::MAX).into()),
    ]
}

pub fn holders(eviction: &Eviction, detail: Detail) -> Table {
    let shown = eviction.usage.iter().filter(|usage| detail.is_full() || usage.used_bytes >= MIN_SHOWN_BYTES);
    Table::new(["Held by", "Used", "Growth", "Measured by"], shown.map(holder_row))
}

fn holder_row(usage: &EvictionUsage) -> [String; 4] {
    let growth = usage.growth.unwrap_or_default();
    let rate = growth.bytes_per_second.map(|rate| format!("{}/s", units::bytes(rate)));
    let growth = match (rate, growth.trend()) {
        (Some(rate), Trend::Level) => format!("{rate}, then level"),
        (None, Trend::Level) => "level".into(),
        (rate, _) => rate.unwrap_or_default(),
    };
    [usage.holder(), used(usage), growth, usage.source.clone()]
}

fn used(usage: &EvictionUsage) -> String {
    units::measured_bytes(usage.used_bytes, usage.partial)
}

pub fn time(eviction: &Eviction) -> String {
    format!("{}{}", if eviction.time_is_estimated { "~" } else { "" }, crate::time(eviction.time))
}
