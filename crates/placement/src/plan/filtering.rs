//! Where a pod fits in a plan. Mirrors kube-scheduler's `findNodesThatFitPod`.
//!
//! The pod is judged as a new one. If it is on some node of the plan, it competes with itself there, so remove it first.

use nodewise_model::{HOSTNAME_LABEL, PersistentVolumeClaim, Pod};

use super::{FirstFit, Plan, full_nodes::Demand, pod_info::PodInfo, pre_filter::PreFilterState};
use crate::{
    attachments,
    diagnosis::Diagnosis,
    filters::{
        node_affinity,
        resources::{Amount, Request},
        volume_binding, volume_limits, volume_restrictions, volume_zone,
    },
    node_set::NodeSet,
    reason::Reason,
    snapshot::address,
};

/// A node that a pod fits.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    pub node: usize,
    /// How many pods like it the node has the resources for.
    pub room: f64,
}

/// How to look for nodes.
#[derive(Clone, Copy)]
struct Search {
    /// The position at which the search starts. It wraps around.
    first: usize,
    /// Whether spread, inter-pod affinity and the exclusive use of volumes count.
    minds_other_pods: bool,
}

impl<'a> Plan<'a> {
    /// Runs every filter, in the scheduler's order, on those of these nodes that exist. It visits each of them.
    pub fn explain(&mut self, pod: &'a Pod, among: &NodeSet) -> Diagnosis<'a> {
        self.explain_with_domains(pod, among, None)
    }

    /// `domains` are the nodes whose domains count for topology spread, if not all of the plan's.
    pub(super) fn explain_with_domains(
        &mut self,
        pod: &'a Pod,
        among: &NodeSet,
        domains: Option<&NodeSet>,
    ) -> Diagnosis<'a> {
        let (scheduler, info) = (self.scheduler, self.pod_infos.of_new(pod));
        let state = self.pre_filter_states.of(scheduler, &mut self.pod_counter, pod);
        let mut diagnosis = Diagnosis::with_reasons(among & &self.nodes);
        self.taints.filter(&pod.spec.tolerations, &mut diagnosis);
        scheduler.taints.filter_lasting(&pod.spec.tolerations, &mut diagnosis);
        diagnosis.keep(&node_affinity::allowed(scheduler.nodes(), &pod.spec), Reason::NodeAffinity);
        for port in &info.resources.ports {
            diagnosis.reject_where(|node| self.ports.is_taken(node, port), Reason::Port(port.clone()));
        }
        for request in &info.resources.requests {
            diagnosis.reject(&self.free.lacking(request, among), request.reason());
        }
        self.filter_volume_restrictions(&info, &mut diagnosis);
        for (driver, disks) in attachments::by_driver(info.disks()) {
            let exceeds = |node| self.disks.would_exceed_limit(node, driver, disks);
            diagnosis.reject_where(exceeds, Reason::AttachLimit(driver));
        }
        self.filter_by_volume_topology(&info, &mut diagnosis);
        self.filter_by_other_pods(&state, domains, &mut diagnosis);
        self.devices.filter(pod, &mut diagnosis);
        diagnosis
    }

    /// The first of these nodes, by position, that [`Plan::explain`] would find feasible. It visits few of them.
    pub fn first_fit(&mut self, pod: &'a Pod, among: &NodeSet) -> FirstFit {
        let info = self.pod_infos.of_new(pod);
        self.find_first_fit(&info, among)
    }

    /// Adds a pod to its [`Plan::first_fit`], if it has one.
    pub fn schedule(&mut self, pod: &'a Pod, among: &NodeSet) -> FirstFit {
        let info = self.pod_infos.of_new(pod);
        let fit = self.find_first_fit(&info, among);
        if let Some(node) = fit.node {
            self.add_pod_info(info, node);
        }
        fit
    }

    /// Up to `limit` nodes that a pod fits, from the position `first` on. The scheduler too scores only a sample.
    pub fn sample_fits(&mut self, pod: &'a Pod, first: usize, limit: usize) -> Vec<Fit> {
        let (info, mut nodes) = (self.pod_infos.of_new(pod), Vec::with_capacity(limit));
        self.search(&info, None, Search { first, minds_other_pods: true }, |node| {
            nodes.push(node);
            nodes.len() >= limit
        });
        nodes.into_iter().map(|node| Fit { node, room: self.free.room(node, &info.resources.requests) }).collect()
    }

    /// Whether a pod would fit some node if it did not mind where other pods are. If not, it needs more room.
    pub fn has_room_for(&mut self, pod: &'a Pod) -> bool {
        let info = self.pod_infos.of_new(pod);
        self.search(&info, None, Search { first: 0, minds_other_pods: false }, |_| true).node.is_some()
    }

    /// Whether the pods on one node can keep this pod off another, or draw it there.
    pub fn minds_other_nodes(&mut self, pod: &'a Pod) -> bool {
        let (spec, index) = (&pod.spec, self.scheduler.pod_index());
        let avoided_by = self.pod_infos.of_new(pod).group.map(|group| &index.groups[group].avoided_by);
        let of_others = avoided_by.into_iter().flatten().map(|term| &index.anti_affinity_terms[*term].topology_key);
        let own = spec.affinity.pod_anti_affinity.required.iter().map(|term| &term.topology_key);
        avoided_by.is_none()
            || own.chain(of_others).any(|key| key != HOSTNAME_LABEL)
            || !spec.affinity.pod_affinity.required.is_empty()
            || !spec.topology_spread_constraints.is_empty()
            || !spec.resource_claims.is_empty()
            || attachments::may_attach(pod)
    }

    /// A quick test that a pod passes if it fits one of these nodes: its selectors, lasting taints and resources.
    pub fn may_fit_one_of(&mut self, pod: &'a Pod, nodes: &[usize]) -> bool {
        let state = self.pre_filter_states.of(self.scheduler, &mut self.pod_counter, pod);
        nodes.iter().filter(|node| state.allowed.contains(**node)).any(|node| {
            let info = self.pod_infos.of_new(pod);
            self.unmet_demand(*node, &info).is_none()
        })
    }

    fn find_first_fit(&mut self, info: &PodInfo<'a>, among: &NodeSet) -> FirstFit {
        self.search(info, Some(among), Search { first: 0, minds_other_pods: true }, |_| true)
    }

    /// Passes each node that the pod fits to `is_last`, and gives the one at which that ends the search.
    fn search(
        &mut self,
        info: &PodInfo<'a>,
        among: Option<&NodeSet>,
        search: Search,
        mut is_last: impl FnMut(usize) -> bool,
    ) -> FirstFit {
        let pod = info.pod;
        let state = self.pre_filter_states.of(self.scheduler, &mut self.pod_counter, pod);
        // A disk takes no slot on a node that has it already. So what is learnt about attach limits holds for other pods
        // only if no node has this pod's disks.
        let disks_are_new =
            !info.disks().is_empty() && !info.disks().iter().any(|disk| self.disks.is_attached_anywhere(*disk));
        let new_disks = || disks_are_new.then(|| Demand::Disks(info.disks().iter().map(|disk| disk.driver).collect()));
        let amounts = info.resources.requests.iter().flat_map(|one| [one.amount(), one.amount().rounded_down()]);
        let ports = (!info.resources.ports.is_empty()).then(|| Demand::Ports(address(&*info.resources)));

        let mut candidates = self.full_nodes.maybe_room(amounts.map(Demand::Resource).chain(ports).chain(new_disks()));
        for nodes in [&self.nodes, &state.allowed].into_iter().chain(among) {
            candidates &= nodes;
        }
        // In a full cluster most pods end here. Only claims can give a doubt.
        if candidates.is_clear() && info.claims().is_empty() {
            return FirstFit { node: None, doubts: Vec::new() };
        }
        let mut diagnosis = Diagnosis::without_reasons(candidates);
        self.taints.filter(&pod.spec.tolerations, &mut diagnosis);
        self.devices.filter(pod, &mut diagnosis);
        if search.minds_other_pods {
            self.filter_volume_restrictions(info, &mut diagnosis);
        }
        self.filter_by_volume_topology(info, &mut diagnosis);
        if search.minds_other_pods {
            self.filter_by_other_pods(&state, None, &mut diagnosis);
        }
        let mut earlier = self.scheduler.nodes().none();
        earlier.insert_range(..search.first);
        earlier &= &diagnosis.feasible;
        diagnosis.feasible.difference_with(&earlier);
        let node = diagnosis.feasible.ones().chain(earlier.ones()).find(|&node| {
            let unmet = match self.unmet_demand(node, info) {
                None if self.can_attach(node, info) => return is_last(node),
                None => new_disks(),
                unmet => unmet,
            };
            unmet.into_iter().for_each(|demand| self.full_nodes.found_full(demand, node));
            false
        });
        FirstFit { node, doubts: diagnosis.doubts }
    }

    /// A resource or a port that the node has no room for. A rounded amount comes first, since more pods share it.
    fn unmet_demand(&self, node: usize, info: &PodInfo) -> Option<Demand<'a>> {
        let is_lacking = |amount: &Amount| !self.free.has_room(node, *amount);
        match info.resources.requests.iter().map(Request::amount).find(is_lacking) {
            Some(amount) => Some(Demand::Resource(Some(amount.rounded_down()).filter(is_lacking).unwrap_or(amount))),
            None => (info.resources.ports.iter().any(|port| self.ports.is_taken(node, port)))
                .then(|| Demand::Ports(address(&*info.resources))),
        }
    }

    fn can_attach(&self, node: usize, info: &PodInfo<'a>) -> bool {
        !attachments::by_driver(info.disks()).any(|(driver, disks)| self.disks.would_exceed_limit(node, driver, disks))
    }

    fn filter_volume_restrictions(&self, info: &PodInfo<'a>, diagnosis: &mut Diagnosis<'a>) {
        let is_used = |claim: &PersistentVolumeClaim| {
            self.scheduler.attachments().claim_users(claim) + self.claim_users.get(&address(claim)) > 0
        };
        volume_restrictions::filter_disks(info.pod, |node| self.pods_on(node), diagnosis);
        volume_restrictions::filter_claims(&self.scheduler.snapshot, info.claims(), is_used, diagnosis);
    }

    pub(super) fn filter_by_volume_topology(&self, info: &PodInfo<'a>, diagnosis: &mut Diagnosis<'a>) {
        volume_binding::filter(self.scheduler, info.claims(), diagnosis);
        volume_zone::filter(&self.scheduler.snapshot, info.claims(), diagnosis);
        volume_limits::filter_missing_drivers(self.scheduler, info.disks(), diagnosis);
    }

    fn filter_by_other_pods(
        &mut self,
        state: &PreFilterState<'a>,
        domains: Option<&NodeSet>,
        diagnosis: &mut Diagnosis<'a>,
    ) {
        state.spread.filter(&mut self.pod_counter, domains.unwrap_or(&self.nodes), &self.taints, diagnosis);
        state.affinities.filter(&self.pod_counter, diagnosis);
    }
}
