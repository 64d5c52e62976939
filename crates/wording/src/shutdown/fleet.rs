//! Every node's readiness to shut down, and how it went when it did.

use nodewise_proto::{time::ProtoTime, v1::NodeShutdownStatus};

use crate::{Note, Span, Tone};

pub const NO_NODES: &str = "No node matches.";
pub const NO_SHUTDOWNS: &str = "No shutdowns are known.";
/// The headers of [`cells`].
pub const COLUMNS: [&str; 6] = ["State", "Arming", "Plan faults", "Verdict", "Cause", "Time"];

pub fn cells(node: &NodeShutdownStatus) -> [Span; 6] {
    let tone = if node.shutdown_count == 0 { Tone::Dim } else { Tone::of_verdict(&node.verdict) };
    [
        (&node.state).into(),
        node.armed.map_or(Tone::Dim, |armed| if armed { Tone::Good } else { Tone::Warn }).on(&node.arming),
        Tone::Warn.on(node.plan_faults.join(", ")),
        tone.on(&node.verdict),
        node.causes.join(", ").into(),
        time(node.time, node.time_is_estimated).into(),
    ]
}

pub fn time(time: Option<ProtoTime>, is_estimated: bool) -> String {
    format!("{}{}", if is_estimated { "~" } else { "" }, crate::time(time))
}

/// Explains the mark on a time that is an estimate.
pub fn notes(has_estimates: bool) -> Option<Note> {
    let text = "~ marks when a node was found to have gone down, where nothing recorded the moment.";
    has_estimates.then(|| Note::remark(text))
}
