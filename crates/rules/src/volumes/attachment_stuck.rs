use std::collections::BTreeMap;

use nodewise_findings::{Found, MAX_LISTED, Outcome, fix};
use nodewise_model::{Cluster, Kind, Pod, SignedDuration, VolumeAttachment, owner};
use nodewise_proto::{Severity, v1::Subject};
use serde_json::json;

use super::{
    evidence,
    progress::{Code, Failure, Hold, Holder, NodeState, Progress, RETRIED, SLOW, State, VolumeIndex},
};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "volume-attachment-stuck",
    severity: Severity::Warning,
    summary: "An attachment cannot be removed, as when its node is gone.",
    explanation: "A VolumeAttachment goes only when the node has unmounted the volume and the driver has detached it. \
        The rule fires for a detach that has failed for two minutes or gone unanswered for five, and for a volume that no \
        pod on its node uses while another pod or the node's deletion waits for it. An attachment to a deleted node is info \
        until something shows that it is overdue, because the controller may take six minutes over it. A forced detach is \
        called safe only if the node's agent has just reported, and sees no mount of the volume. It is critical while a \
        pod waits.",
    fix: "Have the node unmount the volume, or the driver detach it. Force it only where nothing can still be writing.",
    needs: &[Kind::Node],
    reads: &[
        Kind::VolumeAttachment,
        Kind::Pod,
        Kind::PersistentVolumeClaim,
        Kind::PersistentVolume,
        Kind::Event,
        Kind::CSINode,
        Kind::CSIDriver,
    ],
    check: Check::Cluster(check),
};

/// A node that is being deleted is drained first, and nothing records when its last pod went.
const NODE_DELETION: SignedDuration = SignedDuration::from_mins(15);

/// The attachments of one node that are stuck in the same way.
#[derive(Default)]
struct Stuck<'a> {
    attachments: BTreeMap<&'a str, &'a VolumeAttachment>,
    waiting: Vec<(&'a Pod, Progress<'a>)>,
    is_overdue: bool,
}

fn check(world: &World, outcome: &mut Outcome) {
    let has_any = |cluster: &Cluster| cluster.nodes.iter().any(|node| !node.status.volumes_attached.is_empty());
    evidence::note_if_missing(world, Kind::VolumeAttachment, has_any, outcome);
    let index = VolumeIndex::of(world);
    // The key is the node, and whether the driver has been asked to detach.
    let mut by_node: BTreeMap<(&str, bool), Stuck> = BTreeMap::new();
    for (pod, progress) in Progress::of_waiting_pods(&index) {
        let State::Held(holder) = &progress.state else { continue };
        let is_overdue = match (holder.attachment.filter(|_| holder.detach_requested().is_some()), holder.state) {
            (Some(attachment), _) => is_detach_overdue(&index, attachment),
            (None, NodeState::Gone) => index.has_lasted(progress.since, RETRIED),
            (None, _) => holder.are_pods_known && index.has_lasted(progress.since, SLOW),
        };
        if holder.hold() == Hold::Attachment && is_overdue {
            let stuck = by_node.entry((holder.node, holder.detach_requested().is_some())).or_default();
            stuck.attachments.extend(holder.attachment.map(|one| (one.metadata.name.as_str(), one)));
            stuck.waiting.push((pod, progress));
            stuck.is_overdue = true;
        }
    }
    for attachment in world.cluster.attachments.iter() {
        let (node, is_detaching) = (&attachment.spec.node_name, attachment.metadata.deletion_timestamp.is_some());
        let state = NodeState::of(world, node);
        let is_overdue = if is_detaching {
            is_detach_overdue(&index, attachment)
        } else {
            holds_up_deletion(&index, attachment, state)
        };
        if is_overdue || (!is_detaching && matches!(state, NodeState::Gone)) {
            let stuck = by_node.entry((node, is_detaching)).or_default();
            stuck.attachments.insert(&attachment.metadata.name, attachment);
            stuck.is_overdue |= is_overdue;
        }
    }
    by_node.iter().for_each(|((node, is_detaching), stuck)| report(&index, node, *is_detaching, stuck, outcome));
}

fn is_detach_overdue(index: &VolumeIndex, attachment: &VolumeAttachment) -> bool {
    let is_refused = Failure::of_attachment(attachment).is_some_and(|error| error.code != Code::Unfinished);
    index.has_lasted(attachment.metadata.deletion_timestamp, if is_refused { RETRIED } else { SLOW })
}

fn holds_up_deletion<'a>(index: &VolumeIndex<'a>, attachment: &'a VolumeAttachment, state: NodeState) -> bool {
    index.has_lasted(state.node().and_then(|node| node.metadata.deletion_timestamp), NODE_DELETION)
        && holder_of(index, attachment).is_some_and(|holder| holder.pods.is_empty() && holder.are_pods_known)
}

fn holder_of<'a>(index: &VolumeIndex<'a>, attachment: &'a VolumeAttachment) -> Option<Holder<'a>> {
    Some(Holder::on(index, index.volume_of(attachment)?, &attachment.spec.node_name))
}

fn report<'a>(index: &VolumeIndex<'a>, node: &str, is_detaching: bool, stuck: &Stuck<'a>, outcome: &mut Outcome) {
    let is_gone = matches!(NodeState::of(index.world, node), NodeState::Gone);
    let remark = if is_gone { ", which no longer exists" } else { "" };
    let (key, message) = match (is_detaching, is_gone) {
        (true, _) => ("detaching", format!("The driver does not detach volumes from node {node}{remark}.")),
        (false, true) => ("left", format!("Volumes are still attached to node {node}{remark}.")),
        (false, false) => ("left", format!("Volumes stay attached to node {node}, where no pod uses them.")),
    };
    let mut found = outcome.found(format!("{node} {key}"), Subject::node(node), message);
    found.node(node).severity(match (stuck.waiting.is_empty(), stuck.is_overdue) {
        (false, _) => Severity::Critical,
        (true, true) => Severity::Warning,
        (true, false) => Severity::Info,
    });
    let mut verdicts = Vec::new();
    for (pod, progress) in &stuck.waiting {
        evidence::of_pod(index, pod, progress, &mut found);
        if let State::Held(holder) = &progress.state {
            verdicts.push(holder.is_forced_detach_safe());
        }
    }
    for (name, attachment) in &stuck.attachments {
        let holder = holder_of(index, attachment);
        match &holder {
            Some(holder) => evidence::of_holder(holder, &mut found),
            None => drop(found.evidence(format!("VolumeAttachment {name} is of no volume that is known"))),
        }
        evidence::of_error(Failure::of_attachment(attachment), &mut found);
        verdicts.push(holder.and_then(|holder| holder.is_forced_detach_safe()));
    }
    let is_safe = if verdicts.contains(&Some(false)) { Some(false) } else { verdicts.into_iter().min().flatten() };
    add_fix(stuck, is_safe, is_gone, is_detaching, &mut found);
}

fn add_fix(stuck: &Stuck, is_safe: Option<bool>, is_gone: bool, is_detaching: bool, found: &mut Found) {
    if is_detaching {
        found.fix("Correct what the driver's error names, or see that its controller runs with its csi-attacher.");
    }
    found.fix(match (is_safe, is_gone) {
        (Some(false), _) => {
            "Do not force a detach: the node still has a volume mounted or in use, and data could be lost. Read the \
             kubelet's log there for why it does not unmount, and stop whatever keeps the mount busy."
        }
        (Some(true), _) => {
            "The node's agent sees no mount of these volumes and no pod there wants them, so a forced detach is safe."
        }
        (None, true) => {
            "A deleted Node does not prove that its machine is off. Go on only once that machine is off or deleted."
        }
        (None, false) => {
            "Nothing shows whether the node still has these volumes mounted, so do not force a detach yet. Look at its \
             mounts and its kubelet's log. If nothing is mounted, restarting the kubelet clears volumesInUse."
        }
    });
    if !is_safe.unwrap_or(is_gone) || stuck.attachments.is_empty() {
        return;
    }
    let attachments = stuck.attachments.values().take(MAX_LISTED);
    let subjects = attachments.map(|one| owner::subject(Kind::VolumeAttachment, &one.metadata));
    if is_detaching {
        found.fix("If the driver cannot be mended, detach the disks in the storage system itself. Then let go of the records, which detaches nothing:");
        let release = json!({"metadata": {"finalizers": null}});
        found.steps(subjects.map(|subject| fix::apply(fix::patch(subject, "merge", &release))));
    } else {
        found.fix("Ask the driver to detach them. The controller takes up to a minute to notice:");
        found
            .steps(subjects.map(|subject| fix::command(&format!("{} --wait=false", fix::kubectl("delete", &subject)))));
    }
}
