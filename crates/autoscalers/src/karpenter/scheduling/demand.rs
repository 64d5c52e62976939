//! What a pod asks of a node, at first and after each step of relaxing it. Mirrors `PodData` and `Preferences.Relax`.

use std::{cmp::Reverse, rc::Rc};

use nodewise_model::{Cluster, Pod, PodAffinity, PodAffinityTerm, Requirement, SpreadConstraint, ZONE_LABEL};

use super::{
    existing::{ExistingNodes, NodeSet, Tolerance},
    labels,
    requirements::Requirements,
    topology::{Counted, Topology},
    topology_group::{Constraint, Kind},
    volumes,
};

/// What all the replicas of a workload ask.
#[derive(Debug)]
pub struct Demand<'a> {
    /// Any one of these satisfies its volumes.
    pub volumes: Vec<Requirements<'a>>,
    pub nodes_for_volumes: Rc<NodeSet>,
    /// Each is tried on every existing and new node before the next.
    pub attempts: Vec<Attempt<'a>>,
}

#[derive(Debug)]
pub struct Attempt<'a> {
    /// The node selector and one term of the required node affinity.
    pub required: Requirements<'a>,
    /// The heaviest term of the preferred node affinity that is left.
    pub preferred: Requirements<'a>,
    pub tolerance: Tolerance<'a>,
    /// The topology's groups, and whether each is only a preference. The required ones come first.
    pub groups: Vec<(Counted, bool)>,
    pub tolerated_nodes: Rc<NodeSet>,
    pub required_nodes: Rc<NodeSet>,
    pub preferred_nodes: Rc<NodeSet>,
}

/// What is left of the constraints that Karpenter can drop. In each list of preferences, the next to go is last.
struct Remaining<'a> {
    required: Vec<Requirements<'a>>,
    pod_affinity: Vec<&'a PodAffinityTerm>,
    pod_anti_affinity: Vec<&'a PodAffinityTerm>,
    node_affinity: Vec<&'a [Requirement]>,
    spread: Vec<&'a SpreadConstraint>,
    ignores_soft_taints: bool,
}

pub fn has_preferences(pod: &Pod) -> bool {
    let affinity = &pod.spec.affinity;
    !(affinity.node_affinity.preferred.is_empty()
        && affinity.pod_affinity.preferred.is_empty()
        && affinity.pod_anti_affinity.preferred.is_empty())
        || pod.spec.topology_spread_constraints.iter().any(is_soft)
}

/// Whether a zone that has no node could draw the pod away from the existing nodes.
pub fn looks_at_zones(pod: &Pod) -> bool {
    let preferred =
        pod.spec.affinity.node_affinity.preferred.iter().flat_map(|term| &term.preference.match_expressions);
    let spread = pod.spec.topology_spread_constraints.iter().map(|constraint| &constraint.topology_key);
    preferred.map(|wanted| &wanted.key).chain(spread).any(|key| labels::normalized(key) == ZONE_LABEL)
}

fn is_soft(constraint: &SpreadConstraint) -> bool {
    constraint.when_unsatisfiable == "ScheduleAnyway"
}

impl<'a> Demand<'a> {
    pub fn of(
        cluster: &'a Cluster,
        position: usize,
        respects_preferences: bool,
        nodes: &ExistingNodes<'a>,
        topology: &mut Topology<'a>,
    ) -> Self {
        // Karpenter adds a toleration for such taints only if one of its own pools has one.
        let mut pool_taints = cluster.node_pools.iter().flat_map(|pool| &pool.spec.template.spec.taints);
        let has_soft_taints = pool_taints.any(|taint| taint.effect == "PreferNoSchedule");
        let pod = topology.pods[position].pod;
        let mut remaining = Remaining::of(pod, respects_preferences);
        let mut attempts = vec![remaining.attempt(position, nodes, topology)];
        while remaining.relax(has_soft_taints) {
            attempts.push(remaining.attempt(position, nodes, topology));
        }
        let volumes = volumes::alternatives(cluster, pod);
        Self { nodes_for_volumes: nodes.meeting_any(&volumes), volumes, attempts }
    }
}

impl<'a> Remaining<'a> {
    fn of(pod: &'a Pod, respects_preferences: bool) -> Self {
        fn heaviest_last<T>(terms: impl Iterator<Item = (i32, T)>) -> Vec<T> {
            let mut terms: Vec<_> = terms.collect();
            terms.sort_by_key(|(weight, _)| Reverse(*weight));
            terms.into_iter().rev().map(|(_, term)| term).collect()
        }
        let affinity = &pod.spec.affinity;
        let of_pods = |terms: &'a PodAffinity| {
            let terms = terms.preferred.iter().filter(|_| respects_preferences);
            heaviest_last(terms.map(|term| (term.weight, &term.pod_affinity_term)))
        };
        let of_nodes = affinity.node_affinity.preferred.iter().filter(|_| respects_preferences);
        let spread = pod.spec.topology_spread_constraints.iter().filter(|one| respects_preferences || !is_soft(one));
        Self {
            required: Requirements::alternatives_of(&pod.spec),
            pod_affinity: of_pods(&affinity.pod_affinity),
            pod_anti_affinity: of_pods(&affinity.pod_anti_affinity),
            node_affinity: heaviest_last(of_nodes.map(|term| (term.weight, &term.preference.match_expressions[..]))),
            spread: spread.collect(),
            ignores_soft_taints: false,
        }
    }

    /// Drops one constraint, if there is one to drop.
    fn relax(&mut self, has_soft_taints: bool) -> bool {
        if self.required.len() > 1 {
            self.required.remove(0);
            return true;
        }
        self.pod_affinity.pop().is_some()
            || self.pod_anti_affinity.pop().is_some()
            || self.node_affinity.pop().is_some()
            || self.spread.iter().position(|one| is_soft(one)).map(|soft| self.spread.swap_remove(soft)).is_some()
            || (has_soft_taints && !std::mem::replace(&mut self.ignores_soft_taints, true))
    }

    fn attempt(&self, position: usize, nodes: &ExistingNodes<'a>, topology: &mut Topology<'a>) -> Attempt<'a> {
        let pod = topology.pods[position].pod;
        let tolerance = Tolerance { tolerations: &pod.spec.tolerations, ignores_soft_taints: self.ignores_soft_taints };
        let mut groups: Vec<_> = topology.avoiding(position).map(|counted| (counted, false)).collect();
        for constraint in &self.spread {
            let group = topology.group(self.spread_of(pod, constraint, tolerance), nodes);
            groups.push((Counted { group, except: None }, is_soft(constraint)));
        }
        let affinity = &pod.spec.affinity;
        for (kind, required, preferred) in [
            (Kind::Affinity, &affinity.pod_affinity.required, &self.pod_affinity),
            (Kind::AntiAffinity, &affinity.pod_anti_affinity.required, &self.pod_anti_affinity),
        ] {
            let terms = required.iter().map(|term| (term, false)).chain(preferred.iter().map(|term| (*term, true)));
            groups.extend(terms.map(|(term, is_soft)| (topology.counted_by_term(kind, term, pod, nodes), is_soft)));
        }
        groups.sort_by_key(|(counted, is_soft)| {
            (*is_soft, topology.groups[counted.group].constraint.kind == Kind::InverseAntiAffinity)
        });
        let required = self.required[0].clone();
        let preferred = Requirements::of(self.node_affinity.last().copied().unwrap_or_default());
        Attempt {
            tolerated_nodes: nodes.tolerated_by(tolerance),
            required_nodes: nodes.meeting(&required),
            preferred_nodes: nodes.meeting(&preferred),
            required,
            preferred,
            tolerance,
            groups,
        }
    }

    fn spread_of(&self, pod: &'a Pod, spread: &'a SpreadConstraint, tolerance: Tolerance<'a>) -> Constraint<'a> {
        let mut selector = spread.label_selector.clone();
        if let Some(selector) = &mut selector {
            let own = spread.match_label_keys.iter().filter_map(|key| Some((key, pod.metadata.label(key)?)));
            selector.match_expressions.extend(own.map(|(key, value)| Requirement::among(key, [value])));
        }
        Constraint {
            kind: Kind::Spread { max_skew: spread.max_skew, min_domains: spread.min_domains },
            key: labels::normalized(&spread.topology_key),
            namespaces: Some(vec![&pod.metadata.namespace]),
            selector,
            exception_key: None,
            node_affinity: if spread.node_affinity_policy == "Ignore" { Vec::new() } else { self.required.clone() },
            tolerance: (spread.node_taints_policy == "Honor").then_some(tolerance),
        }
    }
}
