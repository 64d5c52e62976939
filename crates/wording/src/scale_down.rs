//! Whether nodes can go, and what the verdicts rest on.

use std::collections::BTreeMap;

use nodewise_model::units::{self, percent};
use nodewise_proto::v1::{
    AutoscalerSetting, Autoscalers, BlockingVolume, KarpenterNewNode, NodeScaleDown, node_scale_down::State,
};

use crate::{Detail, Facts, Note, Span, Tone};

/// These decide most verdicts, so they are shown even at their defaults.
const MAIN_SETTINGS: &[&str] =
    &["version", "scale-down-utilization-threshold", "ignore-daemonsets-utilization", "skip-nodes-with-local-storage"];

/// The verdict in the autoscaler's words. Its tone is `Good` only if the node has no [`reservation`].
pub fn verdict(node: &NodeScaleDown) -> Span {
    let tone = match node.known_state() {
        State::RemovableAtALoss => return Tone::Bad.on("removable, at a loss"),
        State::Removable if reservation(node).is_some() => Tone::Warn,
        State::Removable => Tone::Good,
        State::OverThreshold | State::Needed | State::AtMinimum | State::NotAutoscaled => Tone::Plain,
        State::Blocked | State::Unknown | State::Unspecified => Tone::Warn,
    };
    let outcome = outcome(node.removable, &node.reason, &node.blocking_reason);
    match node.karpenter.as_ref().filter(|karpenter| !karpenter.why.is_empty()) {
        Some(karpenter) => tone.on(format!("{outcome} ({}: {})", karpenter.action, karpenter.why)),
        None => tone.on(outcome),
    }
}

/// What speaks against a verdict of "removable", in a few words. The node's [`notes`] say it in full.
pub fn reservation(node: &NodeScaleDown) -> Option<&'static str> {
    let has = |cause: &str| node.caveats.iter().any(|caveat| caveat.cause == cause);
    match node.removable {
        Some(true) if has("eviction-refused") => Some("but an eviction will be refused"),
        Some(true) if has("drain-waits") => Some("but its drain will wait"),
        Some(true) if !node.notes.is_empty() => Some("with a caveat"),
        _ => None,
    }
}

/// The verdict with its reservation, for a place that has no room for the notes, such as a map.
pub fn standalone_verdict(node: &NodeScaleDown) -> Span {
    let mut verdict = verdict(node);
    verdict.text.extend(reservation(node).into_iter().flat_map(|reservation| [", ", reservation]));
    verdict
}

pub fn facts(node: &NodeScaleDown) -> Facts {
    let threshold = node.threshold.map(|threshold| format!(", against a threshold of {}", percent(threshold)));
    let counted = if node.daemon_sets_counted { "counted in that" } else { "not counted" };
    let before = node.before.as_ref().map(|before| {
        format!(
            "{} at {}",
            outcome(before.removable, &before.reason, &before.blocking_reason),
            percent(before.utilization)
        )
    });
    vec![
        ("Verdict", verdict(node)),
        ("Replacement", replacements(node).into()),
        ("Before", before.unwrap_or_default().into()),
        (
            "Utilization",
            format!("{} of {}{}", percent(node.utilization), node.utilization_resource, threshold.unwrap_or_default())
                .into(),
        ),
        ("DaemonSets", format!("{} with mirror pods, {counted}", percent(node.daemon_set_share)).into()),
        ("Pods to move", node.pods_to_move.to_string().into()),
    ]
}

/// One node's warnings, and then its notes.
pub fn notes(node: &NodeScaleDown) -> Vec<Note> {
    node.warnings.iter().map(Note::warning).chain(node.notes.iter().map(Note::remark)).collect()
}

/// The warnings of the nodes that may go, and then each note once, with the nodes that have it.
pub fn notes_of_all(nodes: &[NodeScaleDown], detail: Detail) -> Vec<Note> {
    let may_go = nodes.iter().filter(|node| node.removable != Some(false) && !node.warnings.is_empty());
    let warnings = may_go.map(|node| Note::warning(format!("{}: {}", node.name, node.warnings.join(" "))));
    let mut by_note: BTreeMap<&String, Vec<&String>> = BTreeMap::new();
    for node in nodes {
        node.notes.iter().for_each(|note| by_note.entry(note).or_default().push(&node.name));
    }
    let notes =
        by_note.iter().map(|(note, names)| Note::remark(format!("{}: {note}", units::list(names, detail.limit(2)))));
    [Note::first(warnings, detail.limit(5)), Note::first(notes, detail.limit(5))].concat()
}

/// Each setting as `name=value`, and where it came from.
pub fn settings(autoscalers: &Autoscalers, detail: Detail) -> Vec<(String, String)> {
    let is_shown = |setting: &&AutoscalerSetting| {
        let is_set = matches!(&*setting.origin, "read" | "overridden") && !setting.name.starts_with("node");
        detail.is_full() || is_set || MAIN_SETTINGS.contains(&&*setting.name)
    };
    let describe = |AutoscalerSetting { name, value, origin, source }: &AutoscalerSetting| {
        let has_source = detail.is_full() || origin == "assumed";
        (format!("{name}={value}"), if has_source { format!("{origin}: {source}") } else { origin.clone() })
    };
    autoscalers.settings.iter().filter(is_shown).map(describe).collect()
}

pub fn autoscaler_notes(autoscalers: &Autoscalers) -> Vec<Note> {
    autoscalers.notes.iter().map(Note::caveat).collect()
}

pub fn describe_volume(volume: &BlockingVolume) -> String {
    let content = match volume.used_bytes {
        Some(bytes) => format!(": eviction loses {}", units::measured_bytes(bytes, volume.partial)),
        None if volume.r#type == "emptyDir" => ": not measured by an agent".into(),
        None => String::new(),
    };
    let mounted = (!volume.containers.is_empty()).then(|| format!(", mounted by {}", volume.containers.join(", ")));
    let injected = if volume.injected { ", injected by a webhook" } else { "" };
    format!("{} {}{content}{}{injected}", volume.r#type, volume.name, mounted.unwrap_or_default())
}

/// The nodes that Karpenter would launch in place of this one.
fn replacements(node: &NodeScaleDown) -> String {
    let price = |price: Option<f64>| price.map(|price| format!(" at {price:.4} an hour")).unwrap_or_default();
    let Some(karpenter) = node.karpenter.as_ref().filter(|karpenter| karpenter.action == "replace") else {
        return String::new();
    };
    let describe = |new: &KarpenterNewNode| match new.instance_types.first() {
        Some(name) => format!("{} {name}{} from {}", new.capacity_type, price(new.hourly_price), new.node_pool),
        None => format!("a node from {}", new.node_pool),
    };
    format!(
        "{}, for this node{}",
        units::list(karpenter.new_nodes.iter().map(describe), 3),
        price(karpenter.hourly_price)
    )
}

pub fn outcome(removable: Option<bool>, first_reason: &str, blocking_reason: &str) -> String {
    match removable {
        Some(true) => "removable".into(),
        Some(false) => reason(first_reason, blocking_reason),
        None => "unknown".into(),
    }
}

pub fn reason(reason: &str, blocking_reason: &str) -> String {
    if blocking_reason.is_empty() { reason.into() } else { format!("{reason}/{blocking_reason}") }
}

#[cfg(test)]
mod tests {
    use nodewise_proto::v1::Caveat;

    use super::*;

    fn removable(cause: &str) -> NodeScaleDown {
        let caveats = vec![Caveat { cause: cause.into(), ..Caveat::default() }];
        NodeScaleDown { removable: Some(true), notes: vec!["a note".into()], caveats, ..NodeScaleDown::default() }
    }

    #[test]
    fn only_a_verdict_with_nothing_against_it_is_plainly_good() {
        let plain = NodeScaleDown { removable: Some(true), ..NodeScaleDown::default() };
        for (node, expected) in [
            (plain.clone(), Tone::Good.on("removable")),
            (removable("eviction-refused"), Tone::Warn.on("removable, but an eviction will be refused")),
            (removable("from-a-later-release"), Tone::Warn.on("removable, with a caveat")),
            (NodeScaleDown { warnings: vec!["data".into()], ..plain }, Tone::Bad.on("removable, at a loss")),
            (NodeScaleDown { removable: None, ..removable("kind-absent") }, Tone::Warn.on("unknown")),
        ] {
            assert_eq!(standalone_verdict(&node), expected);
        }
    }
}
