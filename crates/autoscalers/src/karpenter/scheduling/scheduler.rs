//! Places pods one at a time, and never backtracks. Mirrors `Scheduler.Solve`.

use std::{cmp::Reverse, collections::VecDeque, rc::Rc, sync::Arc};

use nodewise_model::{NodePool, Pod, PodSpec, Version};
use rustc_hash::FxHashMap;

use super::{
    amounts::amount,
    demand::{Attempt, Demand},
    existing::NodeSet,
    machines::Outlook,
    new_node::{Applicant, NewNode},
    refusal::{Misfit, Refusal, TopologyRule},
    state::State,
    templates::Templates,
    topology::Counted,
    topology_group::{HostRule, Question},
    volumes,
};
use crate::karpenter::{
    pods::has_devices,
    settings::{Policies, Switch},
    setup::Karpenter,
};

/// A pod's spec and class, its own position if it has claims, and whether its preferences count.
type DemandKey = (*const PodSpec, usize, Option<usize>, bool);

#[derive(Debug)]
pub struct Scheduler<'a> {
    karpenter: Karpenter<'a>,
    pub state: State<'a>,
    demands: FxHashMap<DemandKey, Rc<Demand<'a>>>,
    templates: FxHashMap<(Option<&'a str>, Outlook), Rc<Templates<'a>>>,
}

#[derive(Debug, Default)]
pub struct Solution<'a> {
    pub new_nodes: Vec<NewNode<'a>>,
    /// Each pod that went on a new node, with what kept it off the existing ones.
    pub displaced: Vec<(&'a Pod, Misfit<'a>)>,
    /// Each pod that went on a node that is not initialized, with that node's name.
    pub on_starting_nodes: Vec<(&'a Pod, &'a str)>,
    pub unplaced: Vec<Unplaced<'a>>,
    /// For each new node, the most of each limited resource that it may turn out to have.
    reserved: Vec<(&'a NodePool, &'a str, i64)>,
}

#[derive(Clone, Debug)]
pub struct Unplaced<'a> {
    pub pod: &'a Pod,
    pub misfit: Misfit<'a>,
    pub refusals: Vec<(&'a NodePool, Refusal<'a>)>,
}

impl<'a> Scheduler<'a> {
    pub fn new(karpenter: Karpenter<'a>) -> Self {
        Self { karpenter, state: State::new(karpenter), demands: FxHashMap::default(), templates: FxHashMap::default() }
    }

    pub fn templates(&mut self, provider: Option<&'a str>, outlook: Outlook) -> Rc<Templates<'a>> {
        let make = || Rc::new(Templates::new(self.karpenter, provider, outlook, &self.state.daemons));
        Rc::clone(self.templates.entry((provider, outlook)).or_insert_with(make))
    }

    fn demand(&mut self, position: usize, policies: Policies) -> Rc<Demand<'a>> {
        nodewise_model::cancellation::check();
        let State { nodes, topology, .. } = &mut self.state;
        let (pod, class, respects) =
            (topology.pods[position].pod, topology.pods[position].class, !policies.has(Switch::IgnorePreferences));
        let key = (Arc::as_ptr(&pod.spec), class, volumes::has_claims(pod).then_some(position), respects);
        let make = || Rc::new(Demand::of(self.karpenter.cluster, position, respects, nodes, topology));
        Rc::clone(self.demands.entry(key).or_insert_with(make))
    }

    /// Places pods that are on no node, and leaves them there. It gives up once it has more than `max_new_nodes`.
    pub fn solve(
        &mut self,
        pods: &[usize],
        templates: &Templates<'a>,
        policies: Policies,
        max_new_nodes: usize,
    ) -> Solution<'a> {
        // Every group must exist before the first pod is counted on a new node.
        let mut queue: VecDeque<_> = pods.iter().map(|pod| (*pod, self.demand(*pod, policies), None)).collect();
        queue.make_contiguous().sort_by_cached_key(|(pod, ..)| {
            let metadata = &self.state.pod(*pod).metadata;
            (
                Reverse(self.state.footprints[*pod].requests.cpu_and_memory()),
                metadata.creation_timestamp,
                &metadata.uid,
                *pod,
            )
        });
        let mut solution = Solution::default();
        // A pod that fails is tried again if any other has been placed since, which may be one that it has affinity for.
        let mut failures_in_a_row = 0;
        while failures_in_a_row < queue.len() && solution.new_nodes.len() <= max_new_nodes {
            let Some((pod, demand, _)) = queue.pop_front() else { break };
            match self.place(pod, &demand, templates, policies, &mut solution) {
                Ok(()) => failures_in_a_row = 0,
                Err(unplaced) => {
                    queue.push_back((pod, demand, Some(unplaced)));
                    failures_in_a_row += 1;
                }
            }
        }
        solution.unplaced = queue.into_iter().filter_map(|(.., unplaced)| unplaced).collect();
        solution
    }

    fn place(
        &mut self,
        position: usize,
        demand: &Demand<'a>,
        templates: &Templates<'a>,
        policies: Policies,
        solution: &mut Solution<'a>,
    ) -> Result<(), Unplaced<'a>> {
        let pod = self.state.pod(position);
        let mut unplaced = Unplaced { pod, misfit: Misfit::Devices, refusals: Vec::new() };
        if has_devices(self.karpenter, pod) {
            return Err(unplaced);
        }
        for attempt in &demand.attempts {
            let applicant = self.applicant(position, demand, attempt, templates);
            unplaced.misfit = match self.first_existing_node(position, demand, &applicant) {
                Ok(node) => {
                    let target = &self.state.nodes.all[node];
                    solution.on_starting_nodes.extend((!target.is_initialized).then_some((pod, target.name)));
                    self.state.move_pod(position, Some(node));
                    return Ok(());
                }
                Err(misfit) => misfit,
            };
            match self.first_new_node(&applicant, templates, policies, solution) {
                Ok(node) => {
                    if solution.new_nodes[node].host == self.state.next_host() {
                        self.state.launch();
                    }
                    for group in self.state.topology.counting(position) {
                        let domains = solution.new_nodes[node].domains_in(&self.state.topology.groups[group]);
                        domains.into_iter().for_each(|domain| self.state.count_on_new_node(group, domain));
                    }
                    solution.displaced.push((pod, unplaced.misfit));
                    return Ok(());
                }
                Err(refusals) => unplaced.refusals = refusals,
            }
        }
        Err(unplaced)
    }

    fn applicant<'q>(
        &'q self,
        position: usize,
        demand: &'q Demand<'a>,
        attempt: &'q Attempt<'a>,
        templates: &Templates<'a>,
    ) -> Applicant<'q, 'a> {
        let State { nodes, topology, staying, footprints, .. } = &self.state;
        let (mut hosts, mut domains) = (Vec::new(), Vec::new());
        for &(Counted { group, except }, is_preference) in &attempt.groups {
            let (is_selected, group) = (topology.is_counted_by(position, group), &topology.groups[group]);
            let rule = TopologyRule { kind: group.constraint.kind, key: group.constraint.key, is_preference };
            if group.is_by_host() {
                let except = except.map(|except| &topology.groups[except]);
                hosts.push((rule, HostRule { group, except, is_selected }));
            } else {
                let question = Question { is_selected, required: &attempt.required, nodes, staying, templates };
                domains.push((rule, group.allowed_domains(question)));
            }
        }
        let (pod, requests) = (self.state.pod(position), &footprints[position].requests);
        Applicant { pod, requests, attempt, volumes: &demand.volumes, hosts, domains }
    }

    fn first_existing_node(
        &self,
        pod: usize,
        demand: &Demand<'a>,
        applicant: &Applicant<'_, 'a>,
    ) -> Result<usize, Misfit<'a>> {
        let (nodes, attempt, mut left) = (&self.state.nodes, applicant.attempt, self.state.staying.clone());
        let mut keep = |allowed: &NodeSet, otherwise| {
            left.intersect_with(allowed);
            if left.is_clear() { Err(otherwise) } else { Ok(()) }
        };
        keep(&self.state.staying, Misfit::NoOtherNode)?;
        keep(&attempt.tolerated_nodes, Misfit::Taints)?;
        keep(&attempt.required_nodes, Misfit::Selector)?;
        keep(&demand.nodes_for_volumes, Misfit::Volumes)?;
        keep(&nodes.with_room_for(applicant.requests), Misfit::Room)?;
        for (rule, allowed) in &applicant.domains {
            let (by_domain, mut inside) = (nodes.domains(rule.key), nodes.none());
            allowed.domains.iter().filter_map(|domain| by_domain.get(domain)).for_each(|set| inside.union_with(set));
            keep(&inside, Misfit::Topology(*rule))?;
        }
        if let Some((key, _)) = attempt.preferred.iter().next() {
            keep(&attempt.preferred_nodes, Misfit::PreferredNodes(key))?;
        }
        let check = |node| {
            let rule = || applicant.rule_against(node).map_or(Ok(()), |rule| Err(Misfit::Topology(rule)));
            self.state.check_room(pod, node).and_then(|()| rule())
        };
        let mut open = left.clone();
        applicant.hosts.iter().for_each(|(_, by_host)| by_host.narrow(&mut open));
        open.ones().find(|node| check(*node).is_ok()).ok_or_else(|| {
            // A node that only a preference rules out is the nearest miss, and a full one the farthest.
            let misfits = || left.ones().filter_map(|node| check(node).err()).filter(|why| *why != Misfit::Room);
            let has_preference = applicant.hosts.iter().any(|(rule, _)| rule.is_preference);
            let of_preference = has_preference.then(|| misfits().find(|why| why.is_preference())).flatten();
            of_preference.or_else(|| misfits().next_back()).unwrap_or(Misfit::Room)
        })
    }

    /// Returns the node's position in the solution.
    fn first_new_node(
        &self,
        applicant: &Applicant<'_, 'a>,
        templates: &Templates<'a>,
        policies: Policies,
        solution: &mut Solution<'a>,
    ) -> Result<usize, Vec<(&'a NodePool, Refusal<'a>)>> {
        let catalogue = &templates.catalogue;
        solution.new_nodes.sort_by_key(|node| node.pods.len());
        if let Some(planned) =
            solution.new_nodes.iter_mut().position(|node| node.add(applicant, catalogue, false).is_ok())
        {
            return Ok(planned);
        }
        let mut refusals = Vec::new();
        for template in &templates.all {
            match self.launch(template, applicant, templates, policies, solution) {
                Ok(node) => {
                    for resource in node.pool.spec.limits.keys() {
                        let largest = node.types.ones().map(|one| catalogue.machines[one].capacity.get(resource)).max();
                        solution.reserved.push((node.pool, resource, largest.unwrap_or(0)));
                    }
                    solution.new_nodes.push(node);
                    return Ok(solution.new_nodes.len() - 1);
                }
                Err(refusal) => refusals.push((template.pool, refusal)),
            }
        }
        Err(refusals)
    }

    /// A node of one pool for the pod. A limit is blamed only if the pool would have made the node without it.
    fn launch(
        &self,
        template: &NewNode<'a>,
        applicant: &Applicant<'_, 'a>,
        Templates { catalogue, .. }: &Templates<'a>,
        policies: Policies,
        solution: &Solution<'a>,
    ) -> Result<NewNode<'a>, Refusal<'a>> {
        let (pool, host) = (template.pool, self.state.next_host());
        let with_types = |types| {
            let mut node = NewNode { types, host, ..template.clone() };
            node.add(applicant, catalogue, policies.has(Switch::BestEffortMinValues)).map(|()| node)
        };
        let mut node = with_types(template.types.clone())?;
        for (resource, limit) in &pool.spec.limits {
            let planned =
                solution.reserved.iter().filter(|(own, name, _)| std::ptr::eq(*own, pool) && name == resource);
            let used = planned
                .fold(self.state.capacity_of(&pool.metadata.name, resource), |sum, one| sum.saturating_add(one.2));
            let left = amount(resource, *limit).saturating_sub(used);
            let mut types = node.types.clone();
            catalogue.retain(&mut types, |machine| match resource.as_str() {
                "nodes" => left > 0 || (left == 0 && !self.karpenter.is_at_least(Version::v1(11, 0))),
                _ => machine.capacity.get(resource) <= left,
            });
            if types != node.types {
                node = with_types(types).map_err(|_| Refusal::Limit(resource))?;
            }
        }
        Ok(node)
    }

    /// The node that one pool would launch for a pod that has none, if that were the only pod to place.
    pub fn launch_alone(
        &mut self,
        position: usize,
        template: &NewNode<'a>,
        templates: &Templates<'a>,
        policies: Policies,
    ) -> Result<NewNode<'a>, Refusal<'a>> {
        let demand = self.demand(position, policies);
        let mut result = Err(Refusal::NotOffered);
        for attempt in &demand.attempts {
            let applicant = self.applicant(position, &demand, attempt, templates);
            let next = self.launch(template, &applicant, templates, policies, &Solution::default());
            // A limit that stops one term of the pod's affinity says more than a later term that could never be met.
            if next.is_ok() {
                return next;
            } else if !matches!(result, Err(Refusal::Limit(_))) {
                result = next;
            }
        }
        result
    }

    /// Whether a pod could find a place if limits and other pods were not in its way.
    pub fn may_find_place(&mut self, position: usize, templates: &Templates<'a>, policies: Policies) -> bool {
        let demand = self.demand(position, policies);
        demand.attempts.iter().any(|attempt| {
            let applicant = self.applicant(position, &demand, attempt, templates);
            let alone = Applicant { hosts: Vec::new(), domains: Vec::new(), ..applicant };
            self.first_existing_node(position, &demand, &alone).is_ok()
                || templates.all.iter().any(|template| template.clone().add(&alone, &templates.catalogue, true).is_ok())
        })
    }
}
