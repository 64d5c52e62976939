//! What keeps a pod on a node that is being drained.

use nodewise_model::{BudgetStatus, Pod, PodDisruptionBudget, RefusedBy};
use nodewise_placement::admission::Answer;

/// Finalizers that a controller is known to remove as soon as the pod has stopped.
const PASSING_FINALIZERS: [&str; 6] = [
    "batch.kubernetes.io/job-tracking",
    "foregroundDeletion",
    "kueue.x-k8s.io/managed",
    "networking.gke.io/neg-finalizer",
    "orphan",
    "workflows.argoproj.io/status",
];

#[derive(Clone, Debug)]
pub enum Obstacle<'a> {
    /// The budget allows no disruption, with this status.
    Budget(&'a PodDisruptionBudget, BudgetStatus, Shortfall<'a>),
    /// The Eviction API refuses a pod that has more than one budget, and kubectl does not try again.
    SeveralBudgets(Vec<&'a PodDisruptionBudget>),
    /// The disruption controller has not seen the budget's latest change.
    StaleBudget(&'a PodDisruptionBudget),
    Admission(RefusedBy<'a>, Answer<'a>),
    /// The pod is evicted, and this finalizer keeps it.
    Finalizer(&'a str),
    /// The pod is evicted, and no kubelet confirms that it has stopped.
    NodeDown,
    /// The pod was deleted long ago, and the kubelet has not managed to stop it.
    DeletionOverdue,
}

/// Why a budget has no disruption to give.
#[derive(Clone, Copy, Debug)]
pub enum Shortfall<'a> {
    /// The disruption controller cannot work it out.
    Uncomputable,
    /// It needs every pod that there is meant to be.
    NeedsEveryPod,
    /// This pod, or its replacement, has no node.
    Unplaced(&'a Pod),
    /// This pod is gone or going, and has no replacement.
    NotReplaced(&'a Pod),
    /// This pod, or its replacement, has a node and is not ready.
    Unready(&'a Pod),
    /// Fewer pods exist than its controllers want.
    MissingPods,
}

impl Obstacle<'_> {
    /// The name that answers give it. docs/drain.md lists them.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Budget(_, _, Shortfall::Uncomputable) => "BudgetUncomputable",
            Self::Budget(_, _, Shortfall::NeedsEveryPod) => "BudgetAllowsNone",
            Self::Budget(..) => "BudgetSpent",
            Self::SeveralBudgets(_) => "SeveralBudgets",
            Self::StaleBudget(_) => "BudgetStale",
            Self::Admission(..) => "AdmissionRefuses",
            Self::Finalizer(_) => "Finalizer",
            Self::NodeDown => "NodeDown",
            Self::DeletionOverdue => "DeletionOverdue",
        }
    }

    /// Whether the pod is past its eviction, and so terminating.
    pub fn is_after_eviction(&self) -> bool {
        matches!(self, Self::Finalizer(_) | Self::NodeDown | Self::DeletionOverdue)
    }

    /// Pods with the same key are held by one cause, and have one fix.
    pub(crate) fn key(&self, pod: &Pod, node: &str) -> (String, &'static str) {
        let holder = match self {
            Self::Budget(budget, ..) | Self::StaleBudget(budget) => budget.metadata.qualified_name(),
            Self::SeveralBudgets(all) => all.iter().map(|one| one.metadata.qualified_name() + " ").collect(),
            Self::Admission(name, _) => name.name().into(),
            Self::Finalizer(name) => format!("{}/{name}", pod.metadata.namespace),
            Self::NodeDown | Self::DeletionOverdue => node.into(),
        };
        (holder, self.reason())
    }
}

/// A pod's finalizers that nothing is known to remove.
pub(crate) fn lasting_finalizers(pod: &Pod) -> impl Iterator<Item = &str> {
    pod.metadata.finalizers.iter().map(String::as_str).filter(|name| !PASSING_FINALIZERS.contains(name))
}
