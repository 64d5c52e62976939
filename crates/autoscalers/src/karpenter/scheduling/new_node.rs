//! A node that a simulation plans to launch. Each pod narrows what it can be. Mirrors the scheduler's `NodeClaim`.

use std::borrow::Cow;

use nodewise_model::{ContainerPort, NodePool, Pod, ZONE_LABEL};

use super::{
    amounts::Amounts,
    catalogue::{Catalogue, TypeSet},
    demand::Attempt,
    host_ports,
    refusal::{Refusal, TooFewValues, TopologyRule},
    requirements::{Requirements, Values},
    topology_group::{Allowed, Domain, Group, HostRule, Kind},
};

#[derive(Clone, Debug)]
pub struct NewNode<'a> {
    pub pool: &'a NodePool,
    pub requirements: Requirements<'a>,
    /// How many values of each of these labels its types must have between them.
    pub min_values: Vec<(&'a str, usize)>,
    pub types: TypeSet,
    /// With those of the DaemonSets, as are the ports.
    pub requests: Amounts<'a>,
    pub ports: Vec<&'a ContainerPort>,
    pub pods: Vec<&'a Pod>,
    /// Its position among all nodes, after the existing ones.
    pub host: usize,
}

/// One attempt of a pod to find a node, with what the topology allows it at this moment.
pub struct Applicant<'q, 'a> {
    pub pod: &'a Pod,
    pub requests: &'q Amounts<'a>,
    pub attempt: &'q Attempt<'a>,
    pub volumes: &'q [Requirements<'a>],
    /// The groups by hostname.
    pub hosts: Vec<(TopologyRule<'a>, HostRule<'q, 'a>)>,
    /// What each of the other groups allows.
    pub domains: Vec<(TopologyRule<'a>, Allowed<'a>)>,
}

impl<'a> Applicant<'_, 'a> {
    /// The first rule that keeps the pod off this host.
    pub fn rule_against(&self, host: usize) -> Option<TopologyRule<'a>> {
        self.hosts.iter().find(|(_, by_host)| !by_host.allows(host)).map(|(rule, _)| *rule)
    }
}

impl<'a> NewNode<'a> {
    /// Takes the pod, or stays as it is. With `lowers_min_values`, a `minValues` that cannot be met is lowered.
    pub fn add(
        &mut self,
        applicant: &Applicant<'_, 'a>,
        catalogue: &Catalogue<'a>,
        lowers_min_values: bool,
    ) -> Result<(), Refusal<'a>> {
        let attempt = applicant.attempt;
        if let Some(taint) =
            self.pool.spec.template.spec.taints.iter().find(|taint| !attempt.tolerance.tolerates(taint))
        {
            return Err(Refusal::Taint(taint));
        }
        host_ports::first_taken(&applicant.pod.spec, &self.ports)
            .map_or(Ok(()), |port| Err(Refusal::HostPort(port)))?;
        applicant.rule_against(self.host).map_or(Ok(()), |rule| Err(Refusal::Topology(rule)))?;
        // Without a list of zones, one that only a preference names is taken not to exist.
        if let Some((zones, preferred)) = catalogue.assumed_zones.as_ref().zip(attempt.preferred.get(ZONE_LABEL))
            && !zones.iter().any(|zone| preferred.has(zone))
        {
            return Err(Refusal::NotOffered);
        }
        let mut requirements = Cow::Borrowed(&self.requirements);
        for wanted in [&attempt.required, &attempt.preferred].into_iter().filter(|wanted| !wanted.is_empty()) {
            requirements.check(wanted).map_err(Refusal::Label)?;
            requirements = Cow::Owned(requirements.and(wanted));
        }
        let mut requests = self.requests.clone();
        requests.add(applicant.requests);
        let mut refusal = Refusal::VolumesDisagree;
        for of_volumes in applicant.volumes {
            let narrowed = narrow(Cow::Borrowed(&requirements), of_volumes, applicant).and_then(|requirements| {
                let types = self.types_for(&requirements, &requests, catalogue)?;
                let too_few = self.too_few_values(&types, catalogue).filter(|_| !lowers_min_values);
                too_few.map_or(Ok((requirements, types)), |too_few| Err(Refusal::MinValues(too_few)))
            });
            match narrowed {
                Ok((requirements, types)) => {
                    if *requirements != self.requirements {
                        self.requirements = requirements.into_owned();
                    }
                    for (key, needed) in self.min_values.iter_mut().filter(|_| lowers_min_values) {
                        *needed = catalogue.count_values(&types, key, *needed).min(*needed);
                    }
                    (self.types, self.requests) = (types, requests);
                    self.ports.extend(host_ports::of(&applicant.pod.spec));
                    self.pods.push(applicant.pod);
                    return Ok(());
                }
                Err(why) => refusal = why,
            }
        }
        Err(refusal)
    }

    /// Mirrors `filterInstanceTypesByRequirements`.
    fn types_for(
        &self,
        requirements: &Requirements<'a>,
        requests: &Amounts<'a>,
        catalogue: &Catalogue<'a>,
    ) -> Result<TypeSet, Refusal<'a>> {
        let mut types = self.types.clone();
        let mut is_narrower = false;
        for (key, values) in requirements.iter().filter(|(key, values)| self.requirements.get(key) != Some(values)) {
            catalogue.retain_labelled(&mut types, key, values);
            if types.is_clear() {
                return Err(Refusal::NoTypeLabelled(key, values.clone().into()));
            }
            is_narrower = true;
        }
        if is_narrower {
            catalogue.retain_offered(&mut types, requirements);
        }
        if types.is_clear() {
            return Err(Refusal::NotOffered);
        }
        catalogue.retain_holding(&mut types, requests);
        if types.is_clear() { Err(Refusal::TooLarge(requests.clone().into())) } else { Ok(types) }
    }

    /// The first `minValues` that these types would not meet.
    pub fn too_few_values(&self, types: &TypeSet, catalogue: &Catalogue<'a>) -> Option<TooFewValues<'a>> {
        let count = |&(key, needed): &(&'a str, usize)| TooFewValues {
            key,
            needed,
            found: catalogue.count_values(types, key, needed),
        };
        self.min_values.iter().map(count).find(|count| count.found < count.needed)
    }

    /// The domains in which a group counts a pod of this node (`Topology.Record`). An anti-affinity has to count it in
    /// every one that the node may end up in.
    pub fn domains_in(&self, group: &Group<'a>) -> Vec<Domain<'a>> {
        let (constraint, taints) = (&group.constraint, &self.pool.spec.template.spec.taints);
        let is_counted = (constraint.node_affinity.is_empty()
            || constraint.node_affinity.iter().any(|wanted| self.requirements.check(wanted).is_ok()))
            && constraint.tolerance.is_none_or(|tolerance| taints.iter().all(|taint| tolerance.tolerates(taint)));
        let values = self.requirements.get(constraint.key).and_then(Values::listed).unwrap_or_default();
        match constraint.kind {
            _ if !is_counted => Vec::new(),
            _ if group.is_by_host() => vec![Domain::Host(self.host)],
            Kind::Spread { .. } | Kind::Affinity if values.len() > 1 => Vec::new(),
            _ => values.iter().copied().map(Domain::Named).collect(),
        }
    }
}

/// Adds what the pod's volumes and its topology ask. Each rule picks its domains without regard to the others.
fn narrow<'r, 'a>(
    mut requirements: Cow<'r, Requirements<'a>>,
    of_volumes: &Requirements<'a>,
    applicant: &Applicant<'_, 'a>,
) -> Result<Cow<'r, Requirements<'a>>, Refusal<'a>> {
    if !of_volumes.is_empty() {
        requirements.check(of_volumes).map_err(Refusal::VolumeLabel)?;
        requirements = Cow::Owned(requirements.and(of_volumes));
    }
    let mut of_topology = Requirements::default();
    for (rule, allowed) in &applicant.domains {
        let open = allowed.domains.iter().copied().filter(|domain| requirements.allows(rule.key, domain));
        of_topology.add(rule.key, &Values::among(open.take(if allowed.picks_one { 1 } else { usize::MAX })));
        if of_topology.get(rule.key).is_some_and(Values::allows_absence) || requirements.check(&of_topology).is_err() {
            return Err(Refusal::Topology(*rule));
        }
    }
    Ok(if of_topology.is_empty() { requirements } else { Cow::Owned(requirements.and(&of_topology)) })
}
