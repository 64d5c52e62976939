//! One spread constraint or affinity term, with the pods that it counts. Mirrors `TopologyGroup`.

use std::{collections::BTreeMap, rc::Rc};

use nodewise_model::{HOSTNAME_LABEL, LabelSelector};
use rustc_hash::FxHashMap;

use super::{
    existing::{ExistingNodes, NodeSet, Tolerance},
    requirements::Requirements,
    templates::Templates,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Spread {
        max_skew: i32,
        min_domains: Option<i32>,
    },
    Affinity,
    AntiAffinity,
    /// Counts the pods that have a required anti-affinity term, and keeps away those that it selects.
    InverseAntiAffinity,
}

/// All that tells one group from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint<'a> {
    pub kind: Kind,
    pub key: &'a str,
    /// `None` means all of them.
    pub namespaces: Option<Vec<&'a str>>,
    pub selector: Option<LabelSelector>,
    /// In an inverse group, the label of which each of its pods makes an exception of some values.
    pub exception_key: Option<&'a str>,
    /// Only the nodes that meet one of these count, unless there are none.
    pub node_affinity: Vec<Requirements<'a>>,
    /// With `nodeTaintsPolicy: Honor`, only the nodes that this tolerates count.
    pub tolerance: Option<Tolerance<'a>>,
}

#[derive(Debug)]
pub struct Group<'a> {
    pub constraint: Rc<Constraint<'a>>,
    /// The existing nodes that count.
    nodes: NodeSet,
    /// The counts, if the key is the hostname. New nodes have positions after the existing ones.
    by_host: FxHashMap<usize, i32>,
    /// The existing nodes among those, as a set.
    occupied: NodeSet,
    /// The counts for any other key.
    by_domain: BTreeMap<&'a str, i32>,
}

/// A rule by hostname, as one pod meets it.
pub struct HostRule<'q, 'a> {
    pub group: &'q Group<'a>,
    /// The pods of the group that do not count for this pod.
    pub except: Option<&'q Group<'a>>,
    /// Whether the group counts the pod itself.
    pub is_selected: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Domain<'a> {
    Host(usize),
    Named(&'a str),
}

/// The pod that asks a group where it may go, and the cluster around it.
#[derive(Clone, Copy)]
pub struct Question<'q, 'a> {
    /// Whether the group counts the pod itself.
    pub is_selected: bool,
    /// The pod's node selector and required node affinity.
    pub required: &'q Requirements<'a>,
    pub nodes: &'q ExistingNodes<'a>,
    /// The nodes that are not being removed.
    pub staying: &'q NodeSet,
    pub templates: &'q Templates<'a>,
}

/// The domains that a pod may go to.
#[derive(Debug)]
pub struct Allowed<'a> {
    /// The emptiest first.
    pub domains: Vec<&'a str>,
    /// Whether a new node is tied to the first that it can have, and not left open to all.
    pub picks_one: bool,
}

impl<'a> Group<'a> {
    pub fn new(constraint: Rc<Constraint<'a>>, existing: &ExistingNodes<'a>) -> Self {
        let mut nodes = existing.none();
        nodes.insert_range(..);
        if !constraint.node_affinity.is_empty() {
            nodes.intersect_with(&existing.meeting_any(&constraint.node_affinity));
        }
        constraint.tolerance.iter().for_each(|tolerance| nodes.intersect_with(&existing.tolerated_by(*tolerance)));
        Self { constraint, nodes, by_host: FxHashMap::default(), occupied: existing.none(), by_domain: BTreeMap::new() }
    }

    pub fn is_by_host(&self) -> bool {
        self.constraint.key == HOSTNAME_LABEL
    }

    pub fn count_on_node(&mut self, node: usize, existing: &ExistingNodes<'a>, change: i32) {
        let named = || existing.all[node].label(self.constraint.key).map(Domain::Named);
        let domain = if self.is_by_host() { Some(Domain::Host(node)) } else { named() };
        if let Some(domain) = domain.filter(|_| self.nodes.contains(node)) {
            self.count(domain, change);
        }
    }

    /// A domain is forgotten with its last pod.
    pub fn count(&mut self, domain: Domain<'a>, change: i32) {
        let count = match domain {
            Domain::Host(host) => self.by_host.entry(host).or_default(),
            Domain::Named(name) => self.by_domain.entry(name).or_default(),
        };
        *count += change;
        if let Domain::Host(host) = domain
            && host < self.occupied.len()
        {
            self.occupied.set(host, *count != 0);
        }
        match domain {
            Domain::Host(host) if *count == 0 => drop(self.by_host.remove(&host)),
            Domain::Named(name) if *count == 0 => drop(self.by_domain.remove(name)),
            _ => {}
        }
    }

    pub fn allowed_domains(&self, question: Question<'_, 'a>) -> Allowed<'a> {
        let mut counts: Vec<(&str, i32)> = self.counts(question).into_iter().collect();
        counts.retain(|(domain, _)| question.required.allows(self.constraint.key, domain));
        counts.sort_by_key(|(_, count)| *count);
        let mut picks_one = false;
        match self.constraint.kind {
            Kind::Spread { max_skew, min_domains } => {
                let has_enough = min_domains.is_none_or(|needed| counts.len() as i32 >= needed);
                let least = counts.first().filter(|_| has_enough).map_or(0, |(_, count)| *count);
                counts.retain(|(_, count)| count + i32::from(question.is_selected) - least <= max_skew);
                picks_one = true;
            }
            // The first of some pods that want to be together may go anywhere.
            Kind::Affinity if question.is_selected && counts.iter().all(|(_, count)| *count == 0) => picks_one = true,
            Kind::Affinity => counts.retain(|(_, count)| *count > 0),
            Kind::AntiAffinity | Kind::InverseAntiAffinity => counts.retain(|(_, count)| *count == 0),
        }
        Allowed { domains: counts.into_iter().map(|(domain, _)| domain).collect(), picks_one }
    }

    /// Unlike the scheduler's, the domains include each one that some NodePool could launch in.
    fn counts(&self, Question { nodes, staying, templates, .. }: Question<'_, 'a>) -> BTreeMap<&'a str, i32> {
        let mut counts = self.by_domain.clone();
        for (domain, taints) in templates.domains(self.constraint.key).iter() {
            if self.constraint.tolerance.is_none_or(|tolerance| taints.iter().all(|taint| tolerance.tolerates(taint))) {
                counts.entry(domain).or_default();
            }
        }
        let counted = &self.nodes & staying;
        for (domain, _) in nodes.domains(self.constraint.key).iter().filter(|(_, set)| !set.is_disjoint(&counted)) {
            counts.entry(domain).or_default();
        }
        counts
    }
}

impl HostRule<'_, '_> {
    /// A new node could always be another, empty host, so the skew is measured from zero.
    pub fn allows(&self, host: usize) -> bool {
        let count_in = |group: &Group| group.by_host.get(&host).copied().unwrap_or(0);
        let count = count_in(self.group) - self.except.map_or(0, count_in);
        match self.group.constraint.kind {
            Kind::Spread { max_skew, .. } => count + i32::from(self.is_selected) <= max_skew,
            Kind::Affinity => count > 0 || (self.is_selected && self.group.by_host.is_empty()),
            Kind::AntiAffinity | Kind::InverseAntiAffinity => count == 0,
        }
    }

    /// Takes out the existing nodes that an anti-affinity rules out for sure.
    pub fn narrow(&self, nodes: &mut NodeSet) {
        if matches!(self.group.constraint.kind, Kind::AntiAffinity | Kind::InverseAntiAffinity) {
            let in_doubt = self.except.map(|except| &except.occupied & nodes);
            nodes.difference_with(&self.group.occupied);
            in_doubt.iter().for_each(|in_doubt| nodes.union_with(in_doubt));
        }
    }
}
