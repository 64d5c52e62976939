//! The `PodTopologySpread` plugin, for constraints that are `DoNotSchedule`.

use nodewise_model::{LabelSelector, Pod, Requirement, SpreadConstraint, Toleration};

use super::{node_affinity, taints::PlanTaints};
use crate::{
    diagnosis::Diagnosis,
    domain_counts::{CountsId, DomainCounts, PodCounter, PodQuery},
    node_set::NodeSet,
    reason::Reason,
    scheduler::Scheduler,
    snapshot::Snapshot,
};

/// A pod's hard spread constraints.
#[derive(Debug)]
pub(crate) struct Spread<'a> {
    constraints: Vec<Constraint<'a>>,
    tolerations: &'a [Toleration],
}

#[derive(Debug)]
struct Constraint<'a> {
    key: &'a str,
    counts: CountsId,
    /// How far a domain may be above the global minimum before the pod joins it: `maxSkew`, less the pod itself if it
    /// matches its own selector.
    allowed_skew: i32,
    min_domains: usize,
    /// Whether `nodeTaintsPolicy` is `Honor`.
    honors_taints: bool,
}

impl<'a> Spread<'a> {
    /// Mirrors `calPreFilterState`. The inclusion policies count from 1.26, and `minDomains` from 1.27.
    pub fn of(scheduler: &'a Scheduler, counter: &mut PodCounter<'a>, pod: &'a Pod) -> Self {
        let (snapshot, nodes, spec) = (&scheduler.snapshot, scheduler.nodes(), &pod.spec);
        let hard = || spec.topology_spread_constraints.iter().filter(|one| one.when_unsatisfiable == "DoNotSchedule");
        let constraints = hard().map(|constraint| {
            let mut eligible = nodes.common(hard().map(|one| nodes.topology(&one.topology_key).labelled.clone()));
            if constraint.node_affinity_policy != "Ignore" || !snapshot.is_at_least(26) {
                eligible &= node_affinity::allowed(nodes, spec);
            }
            let honors_taints = constraint.node_taints_policy == "Honor" && snapshot.is_at_least(26);
            if honors_taints {
                scheduler.taints.remove_untolerated_lasting(&spec.tolerations, &mut eligible);
            }
            let (key, selector) = (constraint.topology_key.as_str(), selector(snapshot, constraint, pod));
            let allowed_skew = constraint.max_skew.max(1) - i32::from(selector.matches(&pod.metadata.labels));
            let min_domains = constraint.min_domains.filter(|_| snapshot.is_at_least(27));
            let namespace = &pod.metadata.namespace;
            let query = PodQuery::Spread { namespace, selector, eligible: eligible.into(), honors_taints };
            Constraint {
                key,
                counts: counter.track(query, key),
                allowed_skew,
                min_domains: min_domains.and_then(|count| count.try_into().ok()).unwrap_or(1),
                honors_taints,
            }
        });
        Self { constraints: constraints.collect(), tolerations: &spec.tolerations }
    }

    pub fn counts(&self) -> impl Iterator<Item = CountsId> {
        self.constraints.iter().map(|constraint| constraint.counts)
    }

    /// `nodes` are those that exist in the plan. Each of them is a domain even if the pod cannot go there.
    pub fn filter(
        &self,
        counter: &mut PodCounter<'a>,
        nodes: &NodeSet,
        taints: &PlanTaints,
        diagnosis: &mut Diagnosis<'a>,
    ) {
        for constraint in &self.constraints {
            if constraint.honors_taints {
                counter.ignore_nodes(constraint.counts, &taints.untolerated_nodes(self.tolerations));
            }
            let counts = &counter[constraint.counts];
            diagnosis.keep(&counts.topology.labelled, Reason::SpreadLabel(constraint.key));
            let highest = constraint.global_minimum(counts, nodes).saturating_add(constraint.allowed_skew);
            diagnosis.reject(&counts.above(highest), Reason::Skew(constraint.key));
        }
    }
}

impl Constraint<'_> {
    /// Mirrors `minMatchNum`: the count of the emptiest domain, or zero if there are fewer domains than `minDomains`.
    fn global_minimum(&self, counts: &DomainCounts, nodes: &NodeSet) -> i32 {
        let all_occupied = counts.occupied_domains() >= self.min_domains && !counts.has_empty_domain(nodes);
        counts.lowest().filter(|_| all_occupied).unwrap_or(0)
    }
}

/// The constraint's selector, narrowed by its `matchLabelKeys` from 1.27.
fn selector(snapshot: &Snapshot, constraint: &SpreadConstraint, pod: &Pod) -> LabelSelector {
    let Some(mut selector) = constraint.label_selector.clone() else { return LabelSelector::nothing() };
    let keys = constraint.match_label_keys.iter().filter(|_| snapshot.is_at_least(27));
    selector.match_expressions.extend(keys.filter_map(|key| Some(Requirement::among(key, [pod.metadata.label(key)?]))));
    selector
}
