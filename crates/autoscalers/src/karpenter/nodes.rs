//! What keeps Karpenter from disrupting a node, whatever runs on it (`StateNode.ValidateNodeDisruptable`).

use nodewise_model::{
    CAPACITY_TYPE_LABEL, Cluster, Condition, INSTANCE_TYPE_LABEL, Kind, Node, NodeClaim, NodePool, SignedDuration,
    Timestamp, ZONE_LABEL, annotations::DO_NOT_DISRUPT, owner, parse_go_duration,
};

use super::{
    pods::eviction_cost,
    setup::{DISRUPTED_TAINT, Karpenter, pool_of},
};
use crate::{
    change::Change,
    node_blocker::{NodeBlocker, Reason},
};

pub(super) fn exclusions(karpenter: Karpenter, node: &Node, claim: Option<&NodeClaim>) -> Vec<NodeBlocker> {
    let cluster = karpenter.cluster;
    let mut found = Vec::new();
    if claim.is_none() && cluster.has_all(Kind::NodeClaim) {
        found.push(
            NodeBlocker::new(Reason::NoNodeClaim, "It has no NodeClaim, so Karpenter does not manage it.")
                .advise(None, "Drain the node and delete its machine yourself."),
        );
    }
    found.extend(uninitialized(node, claim));
    if is_being_removed(Some(node), claim) {
        found.push(NodeBlocker::new(Reason::CurrentlyBeingDeleted, "Karpenter is already removing it."));
    }
    if node.metadata.annotation(DO_NOT_DISRUPT) == Some("true") {
        let change = Change::unprotect_node(node, DO_NOT_DISRUPT);
        found.push(
            NodeBlocker::new(Reason::DoNotDisruptAnnotation, format!("It is annotated {DO_NOT_DISRUPT}=true."))
                .fixed_by(change),
        );
    }
    if karpenter.node_pool(node).is_none() && cluster.has_all(Kind::NodePool) {
        let name = pool_of(node).unwrap_or_default();
        found.push(NodeBlocker::new(Reason::NodePoolNotFound, format!("Its NodePool, {name}, was not found.")));
    }
    found
}

/// Karpenter consolidates a node that has pods only if it can tell which offering the node is.
pub(super) fn unidentified(karpenter: Karpenter, node: &Node, claim: Option<&NodeClaim>) -> Option<NodeBlocker> {
    let launched_with = |key| claim.and_then(|claim| claim.metadata.label(key));
    let lacking = [INSTANCE_TYPE_LABEL, CAPACITY_TYPE_LABEL, ZONE_LABEL]
        .into_iter()
        .find(|key| node.metadata.label(key).is_none());
    let (key, problem) = match (lacking, node.metadata.label(INSTANCE_TYPE_LABEL)) {
        (Some(key), _) => (key, format!("It lacks the label {key}")),
        // The catalogue may be incomplete, so the NodeClaim has to bear this out.
        (None, Some(name)) if karpenter.instance_types.named(name).is_none() => {
            let drift = claim.and_then(|claim| claim.condition("Drifted"));
            let is_unlisted = drift.is_some_and(|drift| drift.reason == "InstanceTypeNotFound")
                || launched_with(INSTANCE_TYPE_LABEL).is_some_and(|launched| !launched.eq_ignore_ascii_case(name));
            is_unlisted.then(|| {
                (INSTANCE_TYPE_LABEL, format!("Its instance type, {name}, is not one that Karpenter launched or lists"))
            })?
        }
        (None, _) => return None,
    };
    let advice = match launched_with(key).filter(|value| node.metadata.label(key) != Some(value)) {
        Some(value) => format!("Give it back the label that its NodeClaim has: {key}={value}."),
        None => "Drain the node and delete its NodeClaim, so that Karpenter launches another if one is needed.".into(),
    };
    let message = format!("{problem}, so Karpenter consolidates it only once it is empty.");
    Some(NodeBlocker::new(Reason::InstanceTypeUnknown, message).advise(None, advice))
}

pub(super) fn is_initialized(node: &Node) -> bool {
    node.metadata.label("karpenter.sh/initialized") == Some("true")
}

/// Whether the cloud has been told to delete the machine.
pub(super) fn is_terminating(claim: &NodeClaim) -> bool {
    claim.condition("InstanceTerminating").is_some_and(Condition::is_true)
}

/// Mirrors `MarkedForDeletion`. The taint is all that shows of a command that is under way.
pub(super) fn is_being_removed(node: Option<&Node>, claim: Option<&NodeClaim>) -> bool {
    node.is_some_and(|node| node.metadata.deletion_timestamp.is_some() || node.taint(DISRUPTED_TAINT).is_some())
        || claim.is_some_and(|claim| claim.metadata.deletion_timestamp.is_some() || is_terminating(claim))
}

/// The claim's age and the age at which it expires, if it does.
pub(super) fn lifetime(claim: &NodeClaim, now: Timestamp) -> Option<(SignedDuration, SignedDuration)> {
    let limit = parse_go_duration(claim.spec.expire_after.as_ref()?).ok()?;
    Some((now.duration_since(claim.metadata.creation_timestamp?), limit))
}

/// Judges by the pool's `expireAfter`, for a node whose claim was not collected.
pub(super) fn may_have_expired(node: &Node, pool: &NodePool, now: Timestamp) -> bool {
    // A claim is older than its node by at most the time that Karpenter waits for it to register.
    let head_start = SignedDuration::from_mins(15);
    let limit = pool.spec.template.spec.expire_after.as_ref().and_then(|text| parse_go_duration(text).ok());
    let age = node.metadata.creation_timestamp.map(|created| now.duration_since(created));
    limit.is_some_and(|limit| age.is_none_or(|age| age + head_start >= limit))
}

/// What Karpenter orders its candidates by: the cost of evicting the pods, less as the node nears its expiry.
pub(super) fn disruption_cost(cluster: &Cluster, node: &Node, claim: Option<&NodeClaim>, now: Timestamp) -> f64 {
    let used = claim.and_then(|claim| lifetime(claim, now)).map_or(0.0, |(age, limit)| age.div_duration_f64(limit));
    cluster.pods_on(node.name()).map(eviction_cost).sum::<f64>() * (1.0 - used).clamp(0.0, 1.0)
}

pub fn claim_of<'a>(cluster: &'a Cluster, node: &Node) -> Option<&'a NodeClaim> {
    match node.metadata.owner_references.iter().find(|owner| owner.kind == "NodeClaim") {
        Some(owner) => cluster.node_claims.named(&owner.name),
        None => pool_of(node).into_iter().flat_map(|_| cluster.node_claims.iter()).find(|claim| {
            claim.status.node_name.as_deref() == Some(node.name())
                || claim.status.provider_id.as_ref() == Some(&node.spec.provider_id)
        }),
    }
}

pub fn uninitialized(node: &Node, claim: Option<&NodeClaim>) -> Option<NodeBlocker> {
    if is_initialized(node) {
        return None;
    }
    let condition = claim.and_then(|claim| claim.condition("Initialized"));
    if condition.is_some_and(Condition::is_true) {
        let message =
            "It has lost the label karpenter.sh/initialized=true, so Karpenter does not count it as initialized.";
        return Some(NodeBlocker::new(Reason::NotInitialized, message).advise(None, "Put the label back."));
    }
    let why = condition.map(|condition| &condition.message).filter(|why| !why.is_empty());
    let message =
        format!("Karpenter does not count it as initialized{}.", why.map(|why| format!(": {why}")).unwrap_or_default());
    let advice = "Karpenter waits until the node is Ready, its startup taints are gone and every resource that was asked \
        for is registered. Start what is missing, such as a device plugin, or delete the NodeClaim.";
    let subject = claim.map(|claim| owner::subject(Kind::NodeClaim, &claim.metadata));
    Some(NodeBlocker::new(Reason::NotInitialized, message).advise(subject, advice))
}
