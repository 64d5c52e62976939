//! The steps that Karpenter's Events, its taint and its NodeClaims show. [`story`] folds them into actions.

use nodewise_model::{Condition, INSTANCE_TYPE_LABEL, Kind, NodeClaim, Timestamp, ZONE_LABEL, owner, parse_duration};
use nodewise_proto::v1::Decision;

use super::{
    setup::{DISRUPTED_TAINT, Karpenter, POOL_LABEL},
    story,
};
use crate::decisions;

/// The conditions of a NodeClaim that record a step, when they are true.
const CLAIM_STEPS: &[&str] =
    &["Launched", "Initialized", "Drifted", "DisruptionReason", "Drained", "InstanceTerminating"];

pub(super) fn all(karpenter: Karpenter) -> Vec<Decision> {
    let Karpenter { cluster, groups, now, .. } = karpenter;
    let from_taints = cluster.nodes.iter().filter_map(|node| {
        let what = "Karpenter began to disrupt the node";
        let decision = decisions::from_taint(node, DISRUPTED_TAINT, "MarkedForDeletion", what, None, now)?;
        Some(decisions::on_node(cluster, groups, node.name(), decision))
    });
    from_events(karpenter).chain(from_taints).chain(cluster.node_claims.iter().flat_map(from_claim)).collect()
}

fn from_events(Karpenter { cluster, groups, .. }: Karpenter) -> impl Iterator<Item = Decision> {
    let events = decisions::from_events(cluster, "karpenter").filter(|(_, decision)| !story::is_routine(decision));
    events.map(|(event, decision)| {
        let (object, name) = (&event.involved_object, event.involved_object.name.as_str());
        match object.kind.as_str() {
            "Node" => decisions::on_node(cluster, groups, name, decision),
            "Pod"
                if matches!(&*event.reason, "Evicted" | "Disrupted")
                    && let Some(node) = decisions::node_of_pod(cluster, object) =>
            {
                decisions::on_node(cluster, groups, node, decision)
            }
            "NodeClaim" if let Some(claim) = cluster.node_claims.named(name) => on_claim(claim, decision),
            "NodePool" => {
                let group = groups.all().iter().find(|group| group.id.is_empty() && group.name == name);
                decisions::on_group(group, name, decision)
            }
            _ => decision,
        }
    })
}

fn from_claim(claim: &NodeClaim) -> impl Iterator<Item = Decision> {
    let metadata = &claim.metadata;
    let step = move |name: &str, time: Option<Timestamp>, reason: &str, message: String| {
        let (subject, time) = (owner::subject(Kind::NodeClaim, metadata), time?);
        let decision =
            decisions::new("nodeclaim", &format!("NodeClaim{name}"), subject, time, &time.to_string(), message);
        Some(on_claim(claim, Decision { reason: reason.into(), ..decision }))
    };
    // Nothing is published when a NodeClaim expires. Only its age at its deletion shows that.
    let age = metadata
        .creation_timestamp
        .zip(metadata.deletion_timestamp)
        .map(|(created, deleted)| deleted.duration_since(created));
    let limit = claim.spec.expire_after.as_deref().and_then(|text| parse_duration(text).ok());
    let has_expired = age.zip(limit).is_some_and(|(age, limit)| age >= limit);
    let lifetime = [
        step("Created", metadata.creation_timestamp, "", "Karpenter asked for a node".into()),
        step(
            "Deleting",
            metadata.deletion_timestamp,
            if has_expired { "Expired" } else { "" },
            "Karpenter began to delete the node".into(),
        ),
    ];
    let of_conditions = claim.status.conditions.iter().filter_map(move |condition| {
        let (name, message) = claim_step(condition)?;
        let reason = if condition.reason == condition.r#type { "" } else { &condition.reason };
        step(name, condition.last_transition_time, reason, message)
    });
    lifetime.into_iter().flatten().chain(of_conditions)
}

/// The name and the message of the step that a condition records.
fn claim_step(condition: &Condition) -> Option<(&str, String)> {
    let step = Some(condition.r#type.as_str()).filter(|step| CLAIM_STEPS.contains(step))?;
    let detail = [&condition.message, &condition.reason].into_iter().find(|text| !text.is_empty() && *text != step);
    match (step, condition.is_true(), detail) {
        (_, true, None) => Some((step, format!("The NodeClaim became {step}"))),
        (_, true, Some(detail)) => Some((step, format!("{step}: {detail}"))),
        ("Launched", _, Some(detail)) if condition.reason != "AwaitingReconciliation" => {
            Some(("LaunchFailed", detail.clone()))
        }
        _ => None,
    }
}

fn on_claim(claim: &NodeClaim, decision: Decision) -> Decision {
    let label = |key| claim.metadata.label(key).unwrap_or_default().into();
    Decision {
        node: claim.status.node_name.clone().unwrap_or_default(),
        zone: label(ZONE_LABEL),
        node_group: label(POOL_LABEL),
        instance_type: label(INSTANCE_TYPE_LABEL),
        ..decision
    }
}
