//! PodDisruptionBudgets: which ones cover a pod, what they allow, and what the Eviction API would answer.

use nodewise_model::{BudgetStatus, Cluster, Condition, CountOrPercent, Kind, Phase, Pod, PodDisruptionBudget, owner};
use rustc_hash::FxHashMap;

use crate::{
    label_index::{Matcher, demands, sorted},
    pod_search::PodSearch,
    snapshot::address,
};

/// Finds a pod's budgets without trying every budget of its namespace, and the reverse. A namespace is indexed on first
/// use.
#[derive(Debug)]
pub struct Budgets<'a> {
    cluster: &'a Cluster,
    namespaces: FxHashMap<&'a str, NamespaceIndex<'a>>,
    pub pods: PodSearch<'a>,
    /// By the address of a budget that has no status.
    computed: FxHashMap<usize, BudgetStatus>,
}

#[derive(Debug, Default)]
struct NamespaceIndex<'a> {
    /// In name order.
    budgets: Vec<(&'a PodDisruptionBudget, Matcher<'a>)>,
    /// Each budget is under the values of one label that its selector requires, or under `None` if it requires none.
    by_label: FxHashMap<Option<(&'a str, &'a str)>, Vec<usize>>,
}

impl<'a> Budgets<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self {
            cluster,
            namespaces: FxHashMap::default(),
            pods: PodSearch::new(cluster),
            computed: FxHashMap::default(),
        }
    }

    /// The budgets that select a pod, in name order.
    pub fn covering(&mut self, pod: &'a Pod) -> Vec<&'a PodDisruptionBudget> {
        let namespace = pod.metadata.namespace.as_str();
        let index = self.namespaces.entry(namespace).or_insert_with(|| NamespaceIndex::of(self.cluster, namespace));
        if index.budgets.is_empty() {
            return Vec::new();
        }
        let labels = &pod.metadata.labels;
        let keys = labels.iter().map(|(key, value)| Some((key.as_str(), value.as_str()))).chain([None]);
        let likely = keys.filter_map(|label| index.by_label.get(&label)).flatten().copied();
        let covering = sorted(likely.filter(|position| index.budgets[*position].1.matches(labels)));
        covering.into_iter().map(|position| index.budgets[position].0).collect()
    }

    /// A budget's status. A rendered chart has none and a new budget has none yet, so then it is computed.
    pub fn status(&mut self, budget: &'a PodDisruptionBudget) -> BudgetStatus {
        if budget.status != BudgetStatus::default() {
            return budget.status.clone();
        }
        let compute = || status_with(self.cluster, budget, &self.pods.of_budget(budget));
        self.computed.entry(address(budget)).or_insert_with(compute).clone()
    }

    /// The status that the disruption controller would give a budget now.
    pub fn computed_status(&mut self, budget: &PodDisruptionBudget) -> BudgetStatus {
        status_with(self.cluster, budget, &self.pods.of_budget(budget))
    }
}

impl<'a> NamespaceIndex<'a> {
    fn of(cluster: &'a Cluster, namespace: &str) -> Self {
        let mut index = Self::default();
        for budget in cluster.budgets.in_namespace(namespace) {
            let Some(selector) = &budget.spec.selector else { continue };
            let choices =
                demands(selector).map(|(key, values)| values.into_iter().map(move |value| Some((key, value))));
            let others = |label| index.by_label.get(&label).map_or(0, Vec::len);
            let rarest = choices.min_by_key(|labels| labels.clone().map(others).sum::<usize>());
            for label in rarest.map_or_else(|| vec![None], Vec::from_iter) {
                index.by_label.entry(label).or_default().push(index.budgets.len());
            }
            index.budgets.push((budget, Matcher::new(selector)));
        }
        index
    }
}

/// Mirrors the disruption controller's `trySync`, for a budget that selects these pods.
fn status_with(cluster: &Cluster, budget: &PodDisruptionBudget, covered: &[&Pod]) -> BudgetStatus {
    let current_healthy = covered.iter().filter(|pod| pod.is_ready() && !pod.is_terminating()).count() as i32;
    let expected_pods = if needs_scale(budget) {
        expected_scale(cluster, covered)
    } else if has_no_limit(budget) {
        0
    } else {
        covered.len() as i32
    };
    let count = |amount: &CountOrPercent| match amount {
        CountOrPercent::Count(count) => *count,
        CountOrPercent::Percent(percent) => {
            let percent: f64 = percent.trim_end_matches('%').parse().unwrap_or_default();
            (percent * f64::from(expected_pods) / 100.0).ceil() as i32
        }
    };
    let desired_healthy = match (&budget.spec.max_unavailable, &budget.spec.min_available) {
        (Some(unavailable), _) => expected_pods.saturating_sub(count(unavailable)).max(0),
        (_, available) => available.as_ref().map_or(0, count),
    };
    BudgetStatus {
        observed_generation: budget.metadata.generation,
        disruptions_allowed: if expected_pods > 0 { current_healthy.saturating_sub(desired_healthy).max(0) } else { 0 },
        current_healthy,
        desired_healthy,
        expected_pods,
        conditions: Vec::new(),
    }
}

/// With neither `minAvailable` nor `maxUnavailable` the disruption controller expects no pods, so it allows no eviction.
pub fn has_no_limit(budget: &PodDisruptionBudget) -> bool {
    budget.spec.max_unavailable.is_none() && budget.spec.min_available.is_none()
}

/// Whether the budget is a share of its pods' controllers' replicas, and not a plain number of pods to keep.
pub fn needs_scale(budget: &PodDisruptionBudget) -> bool {
    budget.spec.max_unavailable.is_some() || matches!(budget.spec.min_available, Some(CountOrPercent::Percent(_)))
}

/// The disruption controller's own account of why it cannot work out a budget.
pub fn sync_failure(status: &BudgetStatus) -> Option<&Condition> {
    Condition::find(&status.conditions, "DisruptionAllowed").filter(|condition| condition.reason == "SyncFailed")
}

/// Mirrors `getExpectedScale`. A pod with no controller adds nothing, and one whose controller has no scale makes the
/// whole count fail, which gives zero. The pods that exist stand in for a controller that was not collected.
fn expected_scale(cluster: &Cluster, pods: &[&Pod]) -> i32 {
    let mut scales: FxHashMap<(&str, &str), i32> = FxHashMap::default();
    for (pod, reference) in pods.iter().filter_map(|pod| Some((pod, pod.metadata.controller()?))) {
        if matches!(owner::controller_kind(&pod.metadata), Some(Kind::Job | Kind::DaemonSet | Kind::Node)) {
            return 0;
        }
        match owner::controller(cluster, &pod.metadata) {
            Some(controller) => {
                let top = owner::controller(cluster, &controller.metadata).unwrap_or(controller);
                scales.insert((&reference.kind, &top.metadata.name), top.spec.replicas.unwrap_or(1));
            }
            None => {
                let is_active = !pod.is_finished() && !pod.is_terminating();
                *scales.entry((&reference.kind, &reference.name)).or_default() += i32::from(is_active);
            }
        }
    }
    scales.into_values().fold(0, i32::saturating_add)
}

/// The status once a budget has gained `healthy` ready pods, or lost some if that is negative.
pub(crate) fn status_after(mut status: BudgetStatus, healthy: i32) -> BudgetStatus {
    // A status can allow less than its counts imply, as when the controller cannot compute it. That is carried over.
    let surplus = status.current_healthy.saturating_sub(status.desired_healthy);
    let allowed = if status.disruptions_allowed > 0 { status.disruptions_allowed } else { surplus.min(0) };
    // `updatePdbStatus` allows nothing while it expects no pods, and neither does `failSafe`.
    if status.disruptions_allowed > 0 || (status.expected_pods > 0 && sync_failure(&status).is_none()) {
        status.disruptions_allowed = allowed.saturating_add(healthy).max(0);
    }
    status.current_healthy = status.current_healthy.saturating_add(healthy).max(0);
    status
}

/// Why the Eviction API refuses to evict a pod.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal<'a> {
    /// More than one budget selects the pod. The answer is a 500 whatever they allow, and kubectl does not retry it.
    SeveralBudgets(Vec<&'a PodDisruptionBudget>),
    /// The disruption controller has not seen the budget's latest generation. The answer is a 429.
    Stale(&'a PodDisruptionBudget),
    /// The budget allows no disruption now. The answer is a 429.
    Exhausted(&'a PodDisruptionBudget),
}

/// All that the Eviction API asks about a pod's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Ready,
    Unready,
    /// It is pending, finished or terminating, so no budget is asked. Mirrors `canIgnorePDB`.
    NotRunning,
}

impl Health {
    pub fn of(pod: &Pod) -> Self {
        if pod.is_finished() || pod.status.phase == Phase::Pending || pod.is_terminating() {
            Self::NotRunning
        } else if pod.is_ready() {
            Self::Ready
        } else {
            Self::Unready
        }
    }
}

/// What the Eviction API answers for a pod that these budgets cover. On success, it gives the budget that is charged
/// for the eviction, if there is one. Mirrors `EvictionREST.Create`, without admission.
pub fn check_eviction<'a>(
    health: Health,
    covering: Vec<&'a PodDisruptionBudget>,
    status_of: impl FnOnce(&'a PodDisruptionBudget) -> BudgetStatus,
) -> Result<Option<&'a PodDisruptionBudget>, Refusal<'a>> {
    if health == Health::NotRunning {
        return Ok(None);
    }
    let budget = match covering[..] {
        [] => return Ok(None),
        [budget] => budget,
        _ => return Err(Refusal::SeveralBudgets(covering)),
    };
    let status = status_of(budget);
    let is_met = status.current_healthy >= status.desired_healthy && status.desired_healthy > 0;
    if health == Health::Unready && (is_met || budget.spec.unhealthy_pod_eviction_policy == "AlwaysAllow") {
        return Ok(None);
    }
    // `checkAndDecrement`
    if status.observed_generation < budget.metadata.generation {
        Err(Refusal::Stale(budget))
    } else if status.disruptions_allowed < 1 {
        Err(Refusal::Exhausted(budget))
    } else {
        Ok(Some(budget))
    }
}
