//! A drain's rehearsal, worst first.

use nodewise_model::units;
use nodewise_proto::v1::{
    AffectedPod, AffectedWorkload, DrainRehearsal, DrainStall, DrainingNode, FixStep, StrandedVolume,
};

use crate::{Detail, Note, Span, Tone};

/// One thing that goes wrong, or may.
pub struct Entry<'a> {
    pub title: String,
    pub is_certain: bool,
    pub message: String,
    pub fix: &'a [FixStep],
}

pub fn verdict(answer: &DrainRehearsal) -> Span {
    let is_outage = answer.method == "lose";
    let is_harmless = answer.outages.is_empty() && answer.unplaced.is_empty() && answer.omitted_count == 0;
    match answer.completes {
        Some(true) => (if is_harmless { Tone::Good } else { Tone::Warn }).on("COMPLETES"),
        Some(false) => Tone::Bad.on("STALLS"),
        None if answer.missing_evidence => Tone::Warn.on("UNKNOWN"),
        None if is_outage && is_harmless => Tone::Good.on("NO OUTAGE"),
        None if is_outage => Tone::Bad.on("DISRUPTS"),
        None => Tone::Warn.on("MAY STALL"),
    }
}

/// What to expect, and for how long. Absent where nothing is known to go wrong, but not everything was seen.
pub fn outlook(answer: &DrainRehearsal) -> Option<String> {
    let counts = [
        (answer.outages.len(), "outage"),
        (answer.unplaced.len(), "unplaced workload"),
        (answer.stranded_volumes.len(), "stranded volume"),
        (answer.added_node_count as usize, "node"),
    ];
    let [outages, unplaced, stranded, added] =
        counts.map(|(count, noun)| (count > 0).then(|| units::count(count, noun)));
    let counts: Vec<String> =
        [outages, unplaced, stranded, added.map(|nodes| nodes + " added")].into_iter().flatten().collect();
    let [shortest, longest] =
        [answer.shortest_seconds, answer.longest_seconds].map(|seconds| units::span(seconds.into()));
    let span = if shortest == longest { shortest } else { format!("{shortest} to {longest}") };
    let time = match answer.completes {
        _ if answer.method == "lose" => format!("The cluster settles after about {span}."),
        Some(true) => format!("It takes about {span}."),
        _ => format!("It takes about {span}, plus kubectl's timeout for each node that stalls."),
    };
    let at_most = if answer.outages.iter().chain(&answer.unplaced).all(|one| one.certain) { "" } else { "up to " };
    match (counts.is_empty(), answer.missing_evidence || answer.omitted_count > 0) {
        (true, true) => None,
        (true, false) => Some(format!("No workload goes down, and every replacement finds a node. {time}")),
        (false, _) => Some(format!("Expect {at_most}{}. {time}", counts.join(", "))),
    }
}

/// Each kind of harm that has an entry, under its title. The certain entries come first.
pub fn harms(answer: &DrainRehearsal, detail: Detail) -> Vec<(&'static str, Vec<Entry<'_>>)> {
    let mut outages: Vec<_> = answer.outages.iter().collect();
    outages.sort_by_key(|outage| !outage.lasting);
    let mut harms: Vec<(&str, Vec<Entry>)> = vec![
        ("Stalls", answer.stalls.iter().map(|stall| of_stall(stall, detail)).collect()),
        ("Workloads that go down", outages.into_iter().map(of_workload).collect()),
        ("Replacements that find no node", answer.unplaced.iter().map(of_workload).collect()),
        ("Stranded volumes", answer.stranded_volumes.iter().map(of_volume).collect()),
        ("Pods that are not replaced", answer.not_replaced.iter().map(of_pod).collect()),
        ("Pods that are preempted", answer.preempted.iter().map(of_pod).collect()),
        ("Pods that come back", answer.returned.iter().map(of_pod).collect()),
    ];
    harms.retain(|(_, entries)| !entries.is_empty());
    harms.iter_mut().for_each(|(_, entries)| entries.sort_by_key(|entry| !entry.is_certain));
    harms
}

/// How much of a drain that is under way is left.
pub fn left(node: &DrainingNode) -> String {
    if node.waits.is_empty() { "nothing is left".into() } else { format!("{} left", node.waits.len()) }
}

/// The title of `data_lost`, with its total. Absent if nothing is lost.
pub fn lost_data(answer: &DrainRehearsal) -> Option<String> {
    let volumes = answer.data_lost.len();
    let total = match answer.unmeasured_count as usize {
        _ if volumes == 0 => return None,
        0 => format!("{} in {}", units::bytes(answer.lost_bytes), units::count(volumes, "volume")),
        unmeasured if unmeasured == volumes => format!("{}, not measured", units::count(volumes, "volume")),
        _ => format!("at least {} in {}", units::bytes(answer.lost_bytes), units::count(volumes, "volume")),
    };
    Some(format!("Data that is lost: {total}"))
}

/// The title of the alternative with this index.
pub fn alternative(index: usize) -> &'static str {
    if index == 0 { "A better way" } else { "Better still" }
}

pub fn notes(answer: &DrainRehearsal) -> Vec<Note> {
    answer.caveats.iter().map(|caveat| Note::caveat(&caveat.message)).collect()
}

fn of_stall(stall: &DrainStall, detail: Detail) -> Entry<'_> {
    let subject = stall.subject.as_ref().map(ToString::to_string).unwrap_or_default();
    let message = format!("{} Held: {}.", stall.message, detail.names(&stall.pods, stall.pod_count));
    Entry { title: subject, is_certain: stall.certain, message, fix: &stall.fix_steps }
}

fn of_workload(workload: &AffectedWorkload) -> Entry<'_> {
    let title = format!("{} {}/{}", workload.kind, workload.namespace, workload.name);
    Entry { title, is_certain: workload.certain, message: workload.message.clone(), fix: &workload.fix_steps }
}

fn of_pod(pod: &AffectedPod) -> Entry<'_> {
    let title = format!("Pod {}/{}", pod.namespace, pod.name);
    Entry { title, is_certain: pod.certain, message: pod.message.clone(), fix: &pod.fix_steps }
}

fn of_volume(volume: &StrandedVolume) -> Entry<'_> {
    let title = format!("{} of claim {}/{}", volume.volume, volume.namespace, volume.claim);
    Entry { title, is_certain: volume.certain, message: volume.message.clone(), fix: &volume.fix_steps }
}
