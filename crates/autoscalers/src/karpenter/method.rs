//! Which of Karpenter's ways to remove a node applies to it, and what stops that short of a simulation.

use nodewise_model::{Node, NodeClaim, NodePool, Pod, Timestamp, Version};
use nodewise_placement::budgets::Budgets;

use super::{
    disruption_budgets::DisruptionReason,
    node_pools, nodes,
    note::Note,
    pods,
    scheduling::{label_value, requirements_of},
    setup::Karpenter,
    unknown::Unknown,
};
use crate::{assessment::Assessment, pod_blocker::PodBlocker};

/// In the order in which they get to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Expiry,
    StaticScaleDown { is_sure: bool },
    Emptiness,
    StaticDrift,
    Drift,
    Consolidation,
}

impl Method {
    /// The reason that Karpenter gives. Answers hold these names, so they never change.
    pub fn why(self) -> &'static str {
        match self {
            Self::Expiry => "Expired",
            Self::StaticScaleDown { .. } => "StaticScaleDown",
            Self::Emptiness => DisruptionReason::Empty.name(),
            Self::StaticDrift | Self::Drift => DisruptionReason::Drifted.name(),
            Self::Consolidation => DisruptionReason::Underutilized.name(),
        }
    }
}

#[derive(Debug)]
pub(super) struct Candidate<'a> {
    /// The first method that nothing stops, or else emptiness or consolidation.
    pub method: Method,
    /// What stops that method.
    pub assessment: Assessment<'a>,
    pub notes: Vec<Note>,
}

impl<'a> Candidate<'a> {
    pub fn of(karpenter: Karpenter<'a>, node: &Node, budgets: &mut Budgets<'a>) -> Self {
        let (claim, pool) = (nodes::claim_of(karpenter.cluster, node), karpenter.node_pool(node));
        let on_node = || karpenter.cluster.pods_on(node.name());
        let protected = on_node().filter(|pod| pods::is_protected(karpenter, pod));
        let mut pod_blockers: Vec<_> = protected.map(|pod| (pod, PodBlocker::DoNotDisrupt)).collect();
        for pod in on_node() {
            pod_blockers
                .extend(pods::budget_blockers(karpenter, pod, budgets).into_iter().map(|blocker| (pod, blocker)));
        }
        let movable: Vec<&Pod> = on_node().filter(|pod| pods::needs_place(pod)).collect();
        let is_empty = movable.is_empty();
        let node_blockers = nodes::exclusions(karpenter, node, claim);
        let is_excluded = !node_blockers.is_empty();
        let mut candidate = Self {
            method: if is_empty { Method::Emptiness } else { Method::Consolidation },
            assessment: Assessment { node_blockers, pod_blockers, movable, ..Assessment::default() },
            notes: Vec::new(),
        };
        if let Some(pool) = pool {
            let blockers = &mut candidate.assessment.node_blockers;
            blockers.extend(node_pools::blockers(karpenter, pool, is_empty));
            blockers.extend(nodes::unidentified(karpenter, node, claim).filter(|_| !is_empty));
        }
        let is_running = pool.is_none_or(|pool| !karpenter.settings(pool).is_stopped);
        let Some(claim) = claim.filter(|claim| is_running && !nodes::is_being_removed(Some(node), Some(claim))) else {
            return candidate;
        };
        if let Some(method) = forceful(karpenter, node, claim, pool) {
            return candidate.overridden_by(method, claim);
        }
        let goes_as_empty = is_empty && candidate.assessment.is_clear() && karpenter.is_at_least(Version::v1(7, 0));
        let Some(pool) = pool.filter(|pool| !is_excluded && !goes_as_empty && has_drifted(claim, pool)) else {
            return candidate;
        };
        let of_static = karpenter.static_pool(pool);
        let hold = if !candidate.assessment.pod_blockers.is_empty() && claim.spec.termination_grace_period.is_none() {
            Note::DriftHeldByPods
        } else if let Some(blocker) = node_pools::budget_blocker(karpenter, pool, DisruptionReason::Drifted) {
            Note::DriftHeldByBudget(blocker.message)
        } else if of_static.is_some_and(|of_static| !of_static.has_room_to_replace) {
            Note::DriftHeldByNodeLimit
        } else {
            return candidate
                .overridden_by(if of_static.is_some() { Method::StaticDrift } else { Method::Drift }, claim);
        };
        candidate.notes.push(hold);
        candidate
    }

    /// The blockers do not stop this method, although the drain still waits for the pods among them.
    fn overridden_by(self, method: Method, claim: &NodeClaim) -> Self {
        let mut waited_for: Vec<_> =
            self.assessment.pod_blockers.iter().map(|(pod, _)| pod.metadata.qualified_name()).collect();
        waited_for.dedup();
        let grace_period = claim.spec.termination_grace_period.clone();
        let notes =
            Vec::from_iter((!waited_for.is_empty()).then_some(Note::DrainWaits { pods: waited_for, grace_period }));
        Self { method, assessment: Assessment { movable: self.assessment.movable, ..Assessment::default() }, notes }
    }
}

/// The method that deletes the node whatever else holds, if one does.
pub(super) fn forceful(
    karpenter: Karpenter,
    node: &Node,
    claim: &NodeClaim,
    pool: Option<&NodePool>,
) -> Option<Method> {
    if nodes::lifetime(claim, karpenter.now).is_some_and(|(age, limit)| age >= limit) {
        return Some(Method::Expiry);
    }
    let pool = pool.filter(|pool| karpenter.settings(pool).scales_static_pools())?;
    karpenter.static_pool(pool)?.surplus.get(node.name()).map(|is_sure| Method::StaticScaleDown { is_sure: *is_sure })
}

/// What leaves a node without a verdict, whatever a simulation would show.
pub(super) fn undecidable(karpenter: Karpenter, node: &Node) -> Option<Unknown> {
    let pool = karpenter.node_pool(node)?;
    match nodes::claim_of(karpenter.cluster, node).and_then(|claim| forceful(karpenter, node, claim, Some(pool))) {
        Some(method) => (method == Method::StaticScaleDown { is_sure: false }).then_some(Unknown::WhichSurplusNode),
        None => {
            let of_pool = node_pools::unknown_policy(pool).map(|policy| format!("consolidationPolicy={policy}"));
            of_pool.or_else(|| karpenter.settings(pool).unknown_policy.clone()).map(Unknown::Policy)
        }
    }
}

/// The requirements are compared too, since the condition does not follow a NodePool that a what-if has changed.
fn has_drifted(claim: &NodeClaim, pool: &NodePool) -> bool {
    claim.condition("Drifted").is_some_and(|drifted| drifted.is_true())
        || (requirements_of(pool).iter())
            .any(|(key, values)| label_value(&claim.metadata.labels, key).is_some_and(|value| !values.has(value)))
}

impl Karpenter<'_> {
    /// Why `do-not-disrupt` on this node would not keep it, as a sentence.
    pub fn why_unprotectable(self, node: &Node) -> Option<&'static str> {
        Some(match forceful(self, node, nodes::claim_of(self.cluster, node)?, self.node_pool(node))? {
            Method::Expiry => "Its NodeClaim has expired, and no annotation stops that.",
            _ => "Its NodePool has more nodes than replicas, and only raising spec.replicas keeps them all.",
        })
    }

    /// When the node is deleted for its age.
    pub fn expiry_of(self, node: &Node) -> Option<Timestamp> {
        let (age, limit) = nodes::lifetime(nodes::claim_of(self.cluster, node)?, self.now)?;
        self.now.checked_add(limit.checked_sub(age)?).ok()
    }
}
