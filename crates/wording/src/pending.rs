//! Pods that have not started. Replicas that wait for the same reasons are shown once.

use std::{collections::HashMap, hash::Hash};

use nodewise_model::units;
use nodewise_proto::v1::{
    ExplainPendingResponse, NewNode, NodeSet, PendingPod, PendingVolume, StartingPod, VolumeHolder,
};

use crate::{Detail, Facts, Span, Tone, time};

const WAITS_FOR_VOLUME: &str = "WAITS FOR VOLUME";

/// Groups the pods of one workload that wait for the same reasons, in order of first appearance. No group is empty.
pub fn group_alike(pods: &[PendingPod]) -> Vec<Vec<&PendingPod>> {
    group_by(pods, |pod| {
        (
            pod.workload.as_ref().map(ToString::to_string),
            &pod.cause,
            &pod.reasons,
            &pod.new_node_advice,
            &pod.scale_up_advice,
        )
    })
}

/// The same for pods that have a node.
pub fn group_starting(pods: &[StartingPod]) -> Vec<Vec<&StartingPod>> {
    group_by(pods, |pod| (pod.workload.as_ref().map(ToString::to_string), &pod.cause))
}

fn group_by<'a, Pod, Key: Eq + Hash>(pods: &'a [Pod], key: impl Fn(&'a Pod) -> Key) -> Vec<Vec<&'a Pod>> {
    let (mut lists, mut known) = (Vec::<Vec<_>>::new(), HashMap::new());
    for pod in pods {
        let list = *known.entry(key(pod)).or_insert(lists.len());
        lists.resize_with(known.len(), Vec::new);
        lists[list].push(pod);
    }
    lists
}

pub fn total(reply: &ExplainPendingResponse) -> Span {
    let stuck = reply.pods.iter().filter(|pod| pod.schedulable == Some(false)).count();
    match reply.pods.len() {
        0 => Tone::Good.on("No pod is waiting for a node."),
        count => Tone::Strong.on(format!(
            "{} without a node, {stuck} unschedulable, by the filters of Kubernetes {}.",
            units::count(count, "pod"),
            reply.scheduler_version
        )),
    }
}

/// Absent if every pod that has a node has started.
pub fn starting_total(pods: &[StartingPod]) -> Option<Span> {
    let for_volumes = pods.iter().filter(|pod| pod.waits_for_volume == Some(true)).count();
    let count = units::count(pods.len(), "pod");
    let text = format!("{count} on a node and not started, {for_volumes} waiting for a volume.");
    (!pods.is_empty()).then(|| Tone::Strong.on(text))
}

pub fn verdict(pod: &PendingPod) -> Span {
    match pod.schedulable {
        Some(true) if pod.volumes.iter().any(|volume| !volume.step.is_empty()) => Tone::Warn.on(WAITS_FOR_VOLUME),
        Some(true) => Tone::Good.on("SCHEDULABLE"),
        Some(false) => Tone::Bad.on("UNSCHEDULABLE"),
        None => Tone::Warn.on("UNKNOWN"),
    }
}

pub fn starting_verdict(pod: &StartingPod) -> Span {
    match pod.waits_for_volume {
        Some(true) => Tone::Bad.on(WAITS_FOR_VOLUME),
        _ => Tone::Warn.on("NOT STARTED"),
    }
}

/// Why it waits, what comes next, and whether a new node would help.
pub fn facts(pod: &PendingPod) -> Facts {
    let mut facts = vec![("Cause", Span::from(&pod.cause))];
    let outlook = pod.preemption.iter().map(|preemption| &preemption.message).chain([&pod.with_new_claims]);
    facts.extend(outlook.map(|text| ("Next", text.into())));
    if pod.schedulable != Some(true) {
        let tone = if pod.useless_scale_up { Tone::Warn } else { Tone::Plain };
        facts.extend([("New node", tone.on(&pod.new_node_advice)), ("Scale-up", Span::from(&pod.scale_up_advice))]);
    }
    facts.extend(pod.caveats.iter().map(|caveat| ("Note", Tone::Warn.on(caveat))));
    facts
}

pub fn starting_facts(pod: &StartingPod) -> Facts {
    let since = pod.since.map(|since| format!(", since {}", time(Some(since)))).unwrap_or_default();
    vec![("Node", format!("{}{since}", pod.node).into()), ("Cause", Span::from(&pod.cause))]
}

/// How many nodes a set has, and in which zones and groups.
pub fn node_set(set: &NodeSet, detail: Detail) -> String {
    let within = [(" in ", &set.zones), (" of ", &set.node_groups)];
    let within = within.iter().filter(|(_, names)| !names.is_empty());
    let within: String =
        within.map(|(word, names)| format!("{word}{}", units::list(*names, detail.limit(3)))).collect();
    units::count(set.node_count as usize, "node") + &within
}

/// What keeps the pod off these nodes, or that it fits.
pub fn node_set_reasons(set: &NodeSet) -> Vec<Span> {
    if set.reasons.is_empty() { vec![Tone::Good.on("fits")] } else { set.reasons.iter().map(Span::from).collect() }
}

/// Where a new node would be, and whether the pod would fit on it.
pub fn new_node(node: &NewNode) -> (String, Span) {
    let group = if node.node_group.is_empty() { "no named group" } else { &node.node_group };
    let zone = if node.zone.is_empty() { String::new() } else { format!(" in {}", node.zone) };
    let verdict = match (node.fits, node.autoscaler_expects_fit) {
        (Some(true), Some(false)) => Tone::Warn.on("would fit, though the autoscaler does not think so"),
        (Some(true), _) => Tone::Good.on("would fit"),
        (Some(false), Some(true)) => Tone::Bad.on("would not fit, though the autoscaler thinks so"),
        (Some(false), _) => "would not fit".into(),
        (None, _) => Tone::Warn.on("unknown"),
    };
    (format!("{group}{zone}"), verdict)
}

pub fn new_node_reasons(node: &NewNode) -> Vec<&String> {
    let obstacle = Some(&node.obstacle).filter(|obstacle| !obstacle.is_empty() && node.fits != Some(false));
    node.reasons.iter().chain(obstacle).collect()
}

pub fn volume_name(volume: &PendingVolume) -> String {
    let bound = if volume.volume.is_empty() { "no volume yet".into() } else { format!("volume {}", volume.volume) };
    let name = if volume.claim.is_empty() { bound } else { format!("claim {}: {bound}", volume.claim) };
    let about = [("class", &volume.storage_class), ("driver", &volume.driver)];
    let about = about.iter().filter(|(_, name)| !name.is_empty()).map(|(what, name)| format!(", {what} {name}"));
    name + &about.collect::<String>()
}

/// The step at which a volume is held up, and what holds it.
pub fn volume_facts(volume: &PendingVolume) -> Facts {
    let since = volume.since.filter(|_| !volume.step.is_empty()).map(|since| format!(", since {}", time(Some(since))));
    let holder = volume.holder.as_ref().map(|holder| format!("{} ({})", holder.node, holder.node_state));
    vec![
        ("stuck at", Tone::Bad.on(format!("{}{}", volume.step, since.unwrap_or_default()))),
        ("state", Span::from(&volume.state)),
        ("last error", volume.last_error.as_ref().map_or("", |error| &error.message).into()),
        ("as stored", Span::from(&volume.as_stored)),
        ("as translated", Span::from(&volume.as_translated)),
        ("held by", holder.unwrap_or_default().into()),
    ]
}

/// Whether it is safe to detach the volume from its holder by force.
pub fn forced_detach(holder: &VolumeHolder) -> Span {
    match holder.forced_detach_safe {
        Some(true) => Tone::Good.on("safe: nothing there has it mounted or wants it"),
        Some(false) => Tone::Bad.on("no: it is in use there"),
        None => Tone::Warn.on("only once that machine is known to be off, or to have unmounted it"),
    }
}
