//! How Karpenter treats the pods of a node that it wants to disrupt.

use nodewise_model::{
    CountOrPercent, Pod, PodDisruptionBudget, SignedDuration, Taint, Timestamp, Version,
    annotations::{DO_NOT_DISRUPT, POD_DELETION_COST},
    parse_go_duration,
};
use nodewise_placement::budgets::Budgets;

use super::setup::{DISRUPTED_TAINT, Karpenter};
use crate::pod_blocker::PodBlocker;

/// Whether the pod is placed again in Karpenter's simulation (`pod.IsReschedulable`).
pub fn needs_place(pod: &Pod) -> bool {
    // Other controllers have kinds of the same name, and Karpenter knows only Kubernetes' own.
    let is_owned_by = |kind| {
        let mut owners = pod.metadata.owner_references.iter();
        owners.any(|owner| owner.kind == kind && matches!(&*owner.api_version, "apps/v1" | ""))
    };
    !(pod.is_finished() || pod.is_mirror() || is_owned_by("DaemonSet"))
        && (!pod.is_terminating() || is_owned_by("StatefulSet"))
}

/// Whether `do-not-disrupt` is in force on the pod. DaemonSet and mirror pods count too.
pub fn is_protected(karpenter: Karpenter, pod: &Pod) -> bool {
    is_protected_at(pod, karpenter.now, karpenter.takes_durations())
}

pub(super) fn is_protected_at(pod: &Pod, now: Timestamp, takes_durations: bool) -> bool {
    let is_within = |duration: SignedDuration| {
        duration.is_positive() && pod.status.start_time.is_none_or(|start| now.duration_since(start) < duration)
    };
    let protects = |value: &str| value == "true" || (takes_durations && parse_go_duration(value).is_ok_and(is_within));
    !pod.is_finished() && !pod.is_terminating() && pod.metadata.annotation(DO_NOT_DISRUPT).is_some_and(protects)
}

/// The budgets that have a say in the pod's eviction (`pdb.Limits.isEvictable`).
fn guarding<'a>(pod: &'a Pod, budgets: &mut Budgets<'a>) -> Vec<&'a PodDisruptionBudget> {
    let covering = budgets.covering(pod);
    let disrupted = || Taint { key: DISRUPTED_TAINT.into(), effect: "NoSchedule".into(), ..Taint::default() };
    let stays = || pod.spec.tolerations.iter().any(|toleration| toleration.tolerates(&disrupted()));
    let is_exempt = match covering[..] {
        [] => true,
        [only] if only.spec.unhealthy_pod_eviction_policy == "AlwaysAllow" && pod.status.conditions.is_unready => true,
        _ => pod.is_finished() || pod.is_terminating() || pod.is_mirror() || stays(),
    };
    if is_exempt { Vec::new() } else { covering }
}

/// How the budgets that cover a pod block it (`pdb.Limits.CanEvictPods`).
pub(super) fn budget_blockers<'a>(
    karpenter: Karpenter,
    pod: &'a Pod,
    budgets: &mut Budgets<'a>,
) -> Vec<PodBlocker<'a>> {
    let guarding = guarding(pod, budgets);
    if guarding.len() > 1 && karpenter.is_at_least(Version::v1(7, 0)) {
        return vec![PodBlocker::SeveralBudgets(guarding)];
    }
    guarding.into_iter().filter(|budget| budget.status.disruptions_allowed < 1).map(PodBlocker::Budget).collect()
}

/// Whether Karpenter expects never to evict the pod, and so plans no place for it (`IsCurrentlyReschedulable`).
pub(super) fn is_immovable<'a>(karpenter: Karpenter, pod: &'a Pod, budgets: &mut Budgets<'a>) -> bool {
    let is = |amount: &Option<CountOrPercent>, text| amount.as_ref().is_some_and(|amount| amount.to_string() == text);
    let is_guarded_for_good = match guarding(pod, budgets)[..] {
        [] => false,
        [only] => {
            is(&only.spec.max_unavailable, "0")
                || is(&only.spec.max_unavailable, "0%")
                || is(&only.spec.min_available, "100%")
        }
        _ => true,
    };
    karpenter.is_at_least(Version::v1(4, 0)) && (is_guarded_for_good || is_protected(karpenter, pod))
}

/// Mirrors `EvictionCost`.
pub(super) fn eviction_cost(pod: &Pod) -> f64 {
    let deletion_cost = pod.metadata.annotation(POD_DELETION_COST).and_then(|cost| cost.parse::<i32>().ok());
    let share = |amount: Option<i32>, bits: i32| f64::from(amount.unwrap_or(0)) / 2_f64.powi(bits);
    (1.0 + share(deletion_cost, 27) + share(pod.spec.priority, 25)).clamp(-10.0, 10.0)
}

/// Whether the pod has a resource claim, and this release places no such pod.
pub(super) fn has_devices(karpenter: Karpenter, pod: &Pod) -> bool {
    !pod.spec.resource_claims.is_empty() && karpenter.is_at_least(Version::v1(8, 0))
}
