//! The `InterPodAffinity` plugin: the pod's required terms, and the anti-affinity of the pods that already have a node.

use nodewise_model::Pod;

use crate::{
    affinity_terms::{self, SplitTerm, Terms},
    diagnosis::Diagnosis,
    domain_counts::{CountsId, PodCounter, PodQuery},
    reason::Reason,
    scheduler::Scheduler,
};

#[derive(Debug)]
pub(crate) struct Affinities<'a> {
    /// For each affinity term, the pods that match all the terms, counted over that term's key.
    required: Vec<CountsId>,
    /// Such a pod may go anywhere while no pod matches, or else the first of a set that attract each other never could.
    matches_own_terms: bool,
    forbidden: Vec<Forbidden<'a>>,
}

/// The pod may not join a domain that has one of these pods, apart from the exceptions.
#[derive(Debug)]
struct Forbidden<'a> {
    pods: CountsId,
    exceptions: Option<CountsId>,
    reason: Reason<'a>,
}

impl<'a> Affinities<'a> {
    pub fn of(scheduler: &'a Scheduler, counter: &mut PodCounter<'a>, pod: &'a Pod) -> Self {
        let (index, namespace, affinity) = (scheduler.pod_index(), &pod.metadata.namespace, &pod.spec.affinity);
        let group = index.group_of(&scheduler.snapshot, pod);
        let matching =
            |terms: Terms<'a>| PodQuery::MatchingTerms { namespace: affinity_terms::scope(&terms, namespace), terms };

        let terms = affinity.pod_affinity.required.as_slice();
        let required: Vec<_> =
            terms.iter().map(|term| counter.track(matching(terms.into()), &term.topology_key)).collect();
        let mut forbidden = Vec::new();
        for term in &affinity.pod_anti_affinity.required {
            let (key, split) = (&term.topology_key, SplitTerm::of(term));
            let exceptions = split.for_exceptions().map(|terms| counter.track(matching(terms), key));
            let pods = counter.track(matching(split.broad), key);
            forbidden.push(Forbidden { pods, exceptions, reason: Reason::AntiAffinity(key) });
        }
        for &position in group.iter().flat_map(|group| &index.groups[*group].avoided_by) {
            let term = &index.anti_affinity_terms[position];
            let (key, own_value) =
                (&term.topology_key, term.exception_key.as_ref().and_then(|key| pod.metadata.label(key)));
            let exceptions = own_value.map(|value| counter.track(PodQuery::MakingException(position, value), key));
            let pods = counter.track(PodQuery::HavingAntiAffinity(position), key);
            forbidden.push(Forbidden { pods, exceptions, reason: Reason::OthersAntiAffinity(key) });
        }
        let counts_itself = |(counts, group): (&CountsId, usize)| counter[*counts].counts_any_of(&[group]);
        Self { matches_own_terms: required.first().zip(group).is_some_and(counts_itself), required, forbidden }
    }

    /// The counts that include every pod that this one minds.
    pub fn counts(&self) -> impl Iterator<Item = CountsId> {
        self.required.iter().copied().chain(self.forbidden.iter().map(|forbidden| forbidden.pods))
    }

    /// Mirrors `satisfyPodAffinity`, `satisfyPodAntiAffinity` and `satisfyExistingPodsAntiAffinity`.
    pub fn filter(&self, counter: &PodCounter, diagnosis: &mut Diagnosis<'a>) {
        let required = || self.required.iter().map(|counts| &counter[*counts]);
        let is_first = self.matches_own_terms && required().all(|counts| counts.occupied_domains() == 0);
        for counts in required() {
            let near = if is_first { counts.topology.labelled.clone() } else { counts.above(0) };
            diagnosis.keep(&near, Reason::PodAffinity);
        }
        for Forbidden { pods, exceptions, reason } in &self.forbidden {
            let pods = &counter[*pods];
            let occupied = exceptions.map_or_else(|| pods.above(0), |exceptions| pods.beyond(&counter[exceptions]));
            diagnosis.reject(&occupied, reason.clone());
        }
    }
}
