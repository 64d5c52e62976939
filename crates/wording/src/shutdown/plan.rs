//! What the kubelet will do when its node shuts down.

use nodewise_model::units;
use nodewise_proto::v1::{PlannedPod, ShutdownPlan};

use crate::{Detail, Facts, Note, Span, Table, Tone};

/// The title of a plan's `bypasses`.
pub const BYPASSES: &str = "These do not tell the kubelet";

/// Whether graceful shutdown is on and armed.
pub fn state(plan: &ShutdownPlan) -> Span {
    match (plan.configured, plan.armed) {
        (Some(false), _) => Tone::Warn.on("off"),
        (None, _) => Tone::Warn.on("not known"),
        (_, None) => Tone::Warn.on("on, and may not be armed"),
        (_, Some(false)) => Tone::Bad.on("on, but not armed"),
        (_, Some(true)) => Tone::Good.on("armed"),
    }
}

pub fn facts(plan: &ShutdownPlan) -> Facts {
    let Span { text, tone } = state(plan);
    vec![
        ("Node", Span::from(&plan.node)),
        ("Graceful shutdown", tone.on(format!("{text}: {}", plan.armed_reason))),
        ("Configured in", Span::from(&plan.config_file)),
    ]
}

pub fn notes(plan: &ShutdownPlan) -> Vec<Note> {
    plan.caveats.iter().map(Note::caveat).collect()
}

/// Whether the node's findings have a fix for something that the plan shows.
pub fn has_faults(plan: &ShutdownPlan) -> bool {
    plan.armed == Some(false) || plan.dependencies.iter().any(|needed| !needed.too_early_for.is_empty())
}

/// Why a pod stops at another time than its owner would expect. Empty if it does not.
pub fn pod_note(pod: &PlannedPod) -> Span {
    let asked = pod.requested_grace_seconds;
    let notes = [
        pod.suggested_priority.map(|priority| format!("its mirror pod or class suggests {priority}")),
        pod.deletion_grace_seconds.map(|grace| format!("being deleted, and keeps its own {grace}s")),
        pod.grace_truncated.then(|| format!("asks for {asked}s")),
        (pod.kill_after_seconds > pod.grace_seconds).then(|| format!("the runtime allows {}s", pod.kill_after_seconds)),
        pod.pending.then(|| "not started".into()),
    ];
    let is_witness = pod.role == "witness";
    let notes: Vec<String> = notes.into_iter().flatten().filter(|_| !is_witness).collect();
    (if pod.stops_before_suggested { Tone::Warn } else { Tone::Dim }).on(notes.join("; "))
}

/// The pods that others need while they stop.
pub fn dependencies(plan: &ShutdownPlan, detail: Detail) -> Table {
    let rows = plan.dependencies.iter().map(|needed| {
        let order = match &needed.too_early_for[..] {
            [] => Tone::Good.on("in time"),
            users => Tone::Bad.on(format!("too early for {}", units::list(users, detail.limit(3)))),
        };
        [Span::from(&needed.pod), Span::from(&needed.role), order]
    });
    Table::new(["Needed by others", "Role", "Stops"], rows)
}

pub fn volumes(plan: &ShutdownPlan, detail: Detail) -> Table {
    let rows = plan.volumes.iter().filter(|volume| volume.at_risk || detail.is_full()).map(|volume| {
        let result = if volume.at_risk { Tone::Bad.on("left mounted") } else { Tone::Good.on("unmounted") };
        [Span::from(&volume.name), Span::from(&volume.pod), result, units::list(&volume.needs, detail.limit(3)).into()]
    });
    Table::new(["Volume", "Pod", "Would be", "Needs"], rows)
}
