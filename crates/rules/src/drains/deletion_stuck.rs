use std::collections::BTreeMap;

use nodewise_findings::Outcome;
use nodewise_model::{
    Cluster, Kind, Meta, Node, NodeClaim, SignedDuration, Timestamp, owner, parse_go_duration, units,
};
use nodewise_proto::{Severity, v1::Subject};

use super::{
    Departure,
    deletion_text::{Explanation, describe, explain, explain_idle},
    deletion_waits::{PodWait, Wait, Waits},
};
use crate::{Check, Rule, World};

/// Cluster Autoscaler gives a drain about 13 minutes by default, and Karpenter gives a replacement 10.
const PATIENCE: SignedDuration = SignedDuration::from_mins(30);
const MAX_WAITS_NAMED: usize = 5;

pub static RULE: Rule = Rule {
    id: "node-deletion-stuck",
    severity: Severity::Warning,
    summary: "A node has been on its way out for more than 30 minutes.",
    explanation: "The node, its NodeClaim or its Machine was deleted, or an autoscaler tainted it for removal. Until it \
        goes it is paid for, takes no pods, and uses up its pool's disruption budget or holds up an upgrade. The finding \
        names what it waits for: an eviction that a budget, a webhook or do-not-disrupt refuses, a pod that does not \
        finish terminating, a volume that is not detached, or a finalizer.\n\
        A node that is only cordoned is left alone, and so is one whose pods are within their grace periods. It is info \
        while the wait has a known end: the NodeClaim's terminationGracePeriod, or a Job that do-not-disrupt protects.",
    fix: "Clear what the node waits for. Removing its finalizer can leave the machine running and paid for.",
    needs: &[Kind::Node, Kind::Pod],
    reads: &[
        Kind::PodDisruptionBudget,
        Kind::VolumeAttachment,
        Kind::NodeClaim,
        Kind::Machine,
        Kind::ReplicaSet,
        Kind::Job,
        Kind::Event,
        Kind::Service,
        Kind::Namespace,
        Kind::MutatingWebhookConfiguration,
        Kind::ValidatingWebhookConfiguration,
        Kind::ValidatingAdmissionPolicy,
        Kind::ValidatingAdmissionPolicyBinding,
    ],
    check: Check::Cluster(check),
};

/// A machine on its way out. Its Node may have gone already.
pub(super) struct Removal<'a> {
    /// The object that shows it.
    pub subject: Subject,
    pub finalizers: &'a [String],
    pub departure: Departure,
    node: Option<&'a Node>,
    claim: Option<&'a NodeClaim>,
}

fn check(world: &World, outcome: &mut Outcome) {
    let mut waits = None;
    let is_late = |since| world.now.duration_since(since) > PATIENCE;
    for removal in removals(&world.cluster).filter(|removal| removal.departure.since().is_some_and(is_late)) {
        report(world, &removal, waits.get_or_insert_with(|| Waits::new(world)), outcome);
    }
}

fn removals(cluster: &Cluster) -> impl Iterator<Item = Removal<'_>> {
    let claims = cluster.node_claims.iter();
    let claims: BTreeMap<_, _> = claims.filter_map(|claim| Some((claim.status.node_name.as_deref()?, claim))).collect();
    let deleted = |kind, metadata: &Meta| Some((owner::subject(kind, metadata), metadata.deletion_timestamp?));
    let of_claims =
        cluster.node_claims.iter().map(|claim| (Kind::NodeClaim, &claim.metadata, claim.status.node_name.as_deref()));
    let of_machines = (cluster.machines.iter())
        .map(|machine| (Kind::Machine, &machine.metadata, machine.status["nodeRef"]["name"].as_str()));

    let mut all = BTreeMap::new();
    for (kind, metadata, name) in of_claims.chain(of_machines) {
        let Some((subject, since)) = deleted(kind, metadata) else { continue };
        let node = name.and_then(|name| cluster.nodes.named(name));
        let (departure, claim) = (Departure::Deleted(since), name.and_then(|name| claims.get(name).copied()));
        let key = node.map_or_else(|| subject.to_string(), |node| node.name().into());
        all.insert(key, Removal { subject, finalizers: &metadata.finalizers, departure, node, claim });
    }
    for node in cluster.nodes.iter() {
        let claim = claims.get(node.name()).copied();
        let departure = match Departure::of(node) {
            None | Some(Departure::Cordoned(_)) => continue,
            // Karpenter's taint has no time, and it marks the claim at the same moment.
            Some(Departure::TaintedByKarpenter(None)) => Departure::TaintedByKarpenter(
                claim.and_then(|claim| claim.condition("DisruptionReason")?.last_transition_time),
            ),
            Some(departure) => departure,
        };
        let (subject, finalizers) = (Subject::node(node.name()), &node.metadata.finalizers);
        let removal = Removal { subject, finalizers, departure, node: Some(node), claim };
        match departure {
            Departure::Deleted(_) => drop(all.insert(node.name().into(), removal)),
            _ => drop(all.entry(node.name().into()).or_insert(removal)),
        }
    }
    all.into_values()
}

fn report<'a>(world: &'a World, removal: &Removal<'a>, index: &mut Waits<'a>, outcome: &mut Outcome) {
    let waits = removal.node.map(|node| index.of(node)).unwrap_or_default();
    let Explanation { cause, waits_for, advice, inspect } = match waits.first() {
        Some(Wait::Pod(_, PodWait::Stopping)) => return,
        Some(wait) => explain(&world.cluster, wait, removal),
        None => explain_idle(removal),
    };
    let message = format!("A node's removal has taken far longer than usual. It waits for {waits_for}.");
    let mut found = outcome.found(cause, removal.subject.clone(), message);
    found.evidence(format!("{} {}", removal.subject, removal.departure));
    if let Some(node) = removal.node {
        found.node(node.name());
    }
    for wait in waits.iter().take(MAX_WAITS_NAMED) {
        found.evidence(describe(wait));
        if let Wait::Pod(pod, _) = wait {
            found.namespaces([&pod.metadata.namespace]);
        }
    }
    if waits.is_empty() && !removal.finalizers.is_empty() {
        found.evidence(format!("{} has the finalizers {}", removal.subject, removal.finalizers.join(", ")));
    }
    let missing: Vec<_> = index.missing_kinds().map(Kind::plural).collect();
    if matches!(waits.first(), None | Some(Wait::Pod(_, PodWait::NotEvicted))) && !missing.is_empty() {
        found.evidence(format!("not collected, and so not ruled out: {}", units::list(missing, 3)));
    }
    found.fix(advice).read_only_command(inspect);

    let is_protected_job = |wait: &Wait| match wait {
        Wait::Pod(pod, PodWait::DoNotDisrupt) => pod.metadata.controller().is_some_and(|owner| owner.kind == "Job"),
        // Karpenter evicts these only after the others.
        Wait::Pod(_, wait) => matches!(wait, PodWait::NotEvicted | PodWait::Stopping),
        Wait::Attachment(_) => false,
    };
    if let Some(deadline) = removal.claim.and_then(forced_at).filter(|deadline| world.now < *deadline) {
        found
            .severity(Severity::Info)
            .evidence(format!("Karpenter removes {} by force at {deadline:.0}", removal.subject));
    } else if matches!(waits.first(), Some(Wait::Pod(_, PodWait::DoNotDisrupt))) && waits.iter().all(is_protected_job) {
        found.severity(Severity::Info);
    } else if removal.claim.is_some_and(|claim| claim.spec.termination_grace_period.is_none()) {
        found.fix(
            "Karpenter waits without limit, since the NodeClaim has no terminationGracePeriod. One in the NodePool's \
             template bounds the wait of later nodes, at the cost of deleting the pods that still hold them. Adding it \
             replaces the pool's nodes.",
        );
    }
}

fn forced_at(claim: &NodeClaim) -> Option<Timestamp> {
    let period = parse_go_duration(claim.spec.termination_grace_period.as_deref()?).ok()?;
    claim.metadata.deletion_timestamp?.checked_add(period).ok()
}
