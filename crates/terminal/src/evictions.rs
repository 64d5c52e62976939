//! Evictions: each in full when there are few, and otherwise a line for each.

use nodewise_model::units;
use nodewise_proto::v1::{Eviction, EvictionUsage, ListEvictionsResponse, usage_growth::Trend};

use crate::{Render, Screen, Span, Tone};

const MAX_IN_FULL: usize = 3;
/// Every container has a few KiB of layer and logs, which explain nothing.
const MIN_SHOWN_BYTES: u64 = 1 << 20;

impl Render for ListEvictionsResponse {
    fn render(&self, screen: &mut Screen) {
        if self.evictions.is_empty() {
            screen.line(["No evictions are known."]);
        } else if screen.is_wide() || self.evictions.len() <= MAX_IN_FULL {
            self.evictions.iter().for_each(|eviction| render_in_full(eviction, screen));
        } else {
            screen.table(&["TIME", "POD", "NODE", "CAUSE", "WHY", "HELD MOST"], self.evictions.iter().map(row));
            screen.blank();
            screen
                .line([Tone::Dim.on("Name a pod, or add -o wide, for its usage and the limit that would have held.")]);
        }
        if self.evictions.iter().any(|eviction| eviction.time_is_estimated) {
            screen.blank();
            let note =
                "~ marks a pod that no Event dates: the time is when it was last ready, or else when it started.";
            screen.paragraph("Note: ", Tone::Dim.on(note));
        }
        screen.basis(self.basis.as_ref());
    }
}

fn row(eviction: &Eviction) -> [Span; 6] {
    let largest = eviction.usage.first().filter(|usage| usage.used_bytes >= MIN_SHOWN_BYTES);
    [
        time(eviction).into(),
        format!("{}/{}", eviction.namespace, eviction.name).into(),
        (&eviction.node).into(),
        Tone::Warn.on(&eviction.cause),
        (&eviction.summary).into(),
        largest.map(|usage| format!("{}, {}", usage.holder(), used(usage))).unwrap_or_default().into(),
    ]
}

fn render_in_full(eviction: &Eviction, screen: &mut Screen) {
    screen.heading(format!("{}/{}", eviction.namespace, eviction.name));
    let zone = Some(&eviction.zone).filter(|zone| !zone.is_empty()).map(|zone| format!(" ({zone})"));
    let workload = eviction.workload.as_ref().filter(|workload| workload.kind != "Pod");
    let others = eviction.other_pods.iter().filter(|pod| pod.used_bytes >= MIN_SHOWN_BYTES).map(|pod| {
        let name = if pod.name.is_empty() { pod.uid.clone() } else { format!("{}/{}", pod.namespace, pod.name) };
        format!("{name} ({})", units::bytes(pod.used_bytes))
    });
    screen.fields([
        ("Time", time(eviction).into()),
        ("Cause", Tone::Warn.on(format!("{}: {}", eviction.cause, eviction.summary))),
        ("Message", Tone::Dim.on(&eviction.message)),
        ("Node", format!("{}{}", eviction.node, zone.unwrap_or_default()).into()),
        ("Workload", workload.map(ToString::to_string).unwrap_or_default().into()),
        ("Usage", (&eviction.advice).into()),
        ("Other pods", units::list(others, usize::MAX).into()),
    ]);
    let least = if screen.is_wide() { 0 } else { MIN_SHOWN_BYTES };
    let holders: Vec<_> = eviction.usage.iter().filter(|usage| usage.used_bytes >= least).map(holder_row).collect();
    if !holders.is_empty() {
        screen.blank();
        screen.table(&["HELD BY", "USED", "GROWTH", "MEASURED BY"], holders);
    }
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

fn time(eviction: &Eviction) -> String {
    format!("{}{}", if eviction.time_is_estimated { "~" } else { "" }, Screen::time(eviction.time))
}
