//! What is known of each instance type, from the operator's catalogue and from the nodes that run.
//!
//! A catalogue may be absent, or give only prices. So there are two views of it, and a verdict needs both to agree.

use std::collections::BTreeMap;

use nodewise_model::{
    CAPACITY_TYPE_LABEL, INSTANCE_TYPE_LABEL, InstanceType, InstanceTypes, Node, ON_DEMAND, Resources, SPOT, ZONE_LABEL,
};

use super::{
    amounts::Amounts,
    labels,
    requirements::{Requirements, Values},
};
use crate::karpenter::setup::{Karpenter, pool_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outlook {
    /// Whatever is not known is in favor of a new node: any size, any label, any zone and no price.
    Possible,
    /// Only what the catalogue or a running node shows.
    Known,
}

static NO_RESOURCES: Resources = Resources::new();

#[derive(Debug, Default)]
pub struct Machine<'a> {
    /// Empty for the one that stands for all the types that an incomplete catalogue leaves out.
    pub name: &'a str,
    /// By [`labels::machine_key`].
    pub labels: BTreeMap<&'a str, Values<'a>>,
    /// Whether a running node shows that it lacks every other label.
    pub has_all_labels: bool,
    /// What counts against a NodePool's limits.
    pub capacity: Amounts<'a>,
    allocatable: Amounts<'a>,
    may_have_other_resources: bool,
    /// Those that are available.
    pub offers: Vec<Offer<'a>>,
}

#[derive(Debug)]
pub struct Offer<'a> {
    /// The capacity type, and the zone where it is known.
    pub terms: Requirements<'a>,
    pub price: Option<f64>,
}

impl Machine<'_> {
    pub fn holds(&self, requests: &Amounts) -> bool {
        match self.may_have_other_resources {
            true => requests.fits_as_far_as_listed(&self.allocatable),
            false => requests.fits_in(&self.allocatable),
        }
    }
}

/// Whether the catalogue is taken to list all that the cloud sells, and where. A price list may have only the types in use.
pub fn lists_every_type(types: &InstanceTypes) -> bool {
    types.iter().any(|listed| !listed.capacity.is_empty())
        && types.iter().flat_map(|listed| &listed.offerings).all(|offering| offering.zone.is_some())
}

/// Whether it has the size of every type, and the zone and price of every offering.
pub fn is_complete(types: &InstanceTypes) -> bool {
    let is_priced = |listed: &InstanceType| listed.offerings.iter().all(|one| one.price.is_some() || !one.is_available);
    lists_every_type(types) && types.iter().all(|listed| has_size(listed) && is_priced(listed))
}

fn has_size(listed: &InstanceType) -> bool {
    !listed.capacity.is_empty() && listed.overhead.is_some()
}

pub fn all(karpenter: Karpenter<'_>, outlook: Outlook) -> Vec<Machine<'_>> {
    let types = karpenter.instance_types;
    let (mut running, mut zone_ids) = (BTreeMap::<&str, Vec<&Node>>::new(), BTreeMap::new());
    for node in karpenter.cluster.nodes.iter().filter(|node| pool_of(node).is_some() && node.is_ready()) {
        let label = |key| labels::value(&node.metadata.labels, key);
        label(INSTANCE_TYPE_LABEL).into_iter().for_each(|name| running.entry(name).or_default().push(node));
        zone_ids.extend(label(ZONE_LABEL).zip(label(labels::ZONE_ID)));
    }
    let source = Source { karpenter, outlook, zone_ids, lists_every_type: lists_every_type(types) };
    let nodes_of = |name| running.get(name).map_or(&[][..], Vec::as_slice);
    let mut machines: Vec<_> =
        types.iter().map(|listed| source.machine(&listed.name, Some(listed), nodes_of(&*listed.name))).collect();
    if !source.lists_every_type {
        let unlisted = running.iter().filter(|(name, _)| types.named(name).is_none());
        machines.extend(unlisted.map(|(name, nodes)| source.machine(name, None, nodes)));
        let mut others = source.machine("", None, &[]);
        others.labels.insert(INSTANCE_TYPE_LABEL, Values::except(machines.iter().map(|machine| machine.name)));
        machines.extend((outlook == Outlook::Possible).then_some(others));
    }
    machines
}

struct Source<'a> {
    karpenter: Karpenter<'a>,
    outlook: Outlook,
    zone_ids: BTreeMap<&'a str, &'a str>,
    lists_every_type: bool,
}

impl<'a> Source<'a> {
    fn machine(&self, name: &'a str, listed: Option<&'a InstanceType>, nodes: &[&'a Node]) -> Machine<'a> {
        let mut machine = Machine {
            name,
            labels: self.labels(name, listed, nodes.first().copied()),
            has_all_labels: !nodes.is_empty(),
            offers: self.offers(listed, nodes),
            ..Machine::default()
        };
        let listed_capacity = listed.map(|listed| &listed.capacity).filter(|capacity| !capacity.is_empty());
        let capacity = listed_capacity.or(nodes.first().map(|node| &node.status.capacity)).unwrap_or(&NO_RESOURCES);
        machine.capacity = Amounts::of(capacity);
        // A list without overheads may have only CPU and memory, as Karpenter's metrics do, and a limit may be on GPUs.
        if let Some(node) = nodes.first().filter(|_| !listed.is_some_and(has_size)) {
            let unlisted = node.status.capacity.iter().filter(|(resource, _)| !capacity.contains_key(resource));
            unlisted.for_each(|(resource, quantity)| {
                machine.capacity.set(resource, super::amounts::amount(resource, *quantity))
            });
        }
        match (listed_capacity.and(listed).and_then(|listed| listed.overhead.as_ref()), self.outlook) {
            (Some(overhead), _) => {
                machine.allocatable = machine.capacity.clone();
                machine.allocatable.subtract(&Amounts::of(overhead));
            }
            (None, Outlook::Known) => {
                let sizes = nodes.iter().map(|node| Amounts::of(&node.status.allocatable));
                let smallest = sizes.reduce(|mut smallest, size| {
                    smallest.combine(&size, i64::min);
                    smallest
                });
                machine.allocatable = smallest.unwrap_or_default();
            }
            (None, Outlook::Possible) => {
                // The node class, and not the type, decides the size of the disk and the number of pods.
                machine.allocatable = Amounts::at_most(listed_capacity.unwrap_or(&NO_RESOURCES));
                for resource in ["cpu", "memory"] {
                    match machine.capacity.get(resource) {
                        // Any machine counts for something against a limit that has been reached.
                        0 => machine.capacity.set(resource, 1),
                        amount => machine.allocatable.set(resource, amount),
                    }
                }
                machine.may_have_other_resources = true;
            }
        }
        machine
    }

    /// The catalogue beats a running node, which beats the type's name.
    fn labels(
        &self,
        name: &'a str,
        listed: Option<&'a InstanceType>,
        node: Option<&'a Node>,
    ) -> BTreeMap<&'a str, Values<'a>> {
        let of_node = node.iter().flat_map(|node| node.metadata.labels.iter()).map(|(key, value)| (&**key, &**value));
        // One type can run several operating systems.
        let of_node = of_node.filter(|(key, _)| {
            labels::describes_machine(key) && (self.outlook == Outlook::Known || *key != labels::OPERATING_SYSTEM)
        });
        let single =
            labels::in_ec2_name(name).into_iter().flatten().chain(of_node).chain([(INSTANCE_TYPE_LABEL, name)]);
        let of_catalogue = listed.iter().flat_map(|listed| &listed.labels);
        (single.map(|(key, value)| (key, Values::among([value]))))
            .chain(of_catalogue.map(|(key, values)| (&**key, Values::among(values.iter().map(String::as_str)))))
            .map(|(key, values)| (labels::machine_key(labels::normalized(key)), values))
            .collect()
    }

    fn offers(&self, listed: Option<&'a InstanceType>, nodes: &[&'a Node]) -> Vec<Offer<'a>> {
        let offerings = listed.map_or(&[][..], |listed| &listed.offerings);
        let mut offers: Vec<Offer> = (offerings.iter().filter(|offering| offering.is_available))
            .map(|offering| {
                let terms = self.terms(offering.zone.as_deref(), &offering.capacity_type);
                Offer { terms: terms.and(&Requirements::of_labels(&offering.labels)), price: offering.price }
            })
            .collect();
        if self.lists_every_type {
            return offers;
        }
        let mut unpriced: Vec<(Option<&str>, &str)> = match self.outlook {
            Outlook::Possible => vec![(None, ON_DEMAND), (None, SPOT)],
            Outlook::Known => {
                nodes.iter().filter_map(|node| Some((node.zone(), node.metadata.label(CAPACITY_TYPE_LABEL)?))).collect()
            }
        };
        unpriced.sort_unstable();
        unpriced.dedup();
        unpriced.retain(|(_, sold_as)| offerings.iter().all(|offering| offering.capacity_type != *sold_as));
        offers.extend(
            unpriced.into_iter().map(|(zone, sold_as)| Offer { terms: self.terms(zone, sold_as), price: None }),
        );
        offers
    }

    fn terms(&self, zone: Option<&'a str>, capacity_type: &'a str) -> Requirements<'a> {
        let mut terms = Requirements::default();
        terms.add(CAPACITY_TYPE_LABEL, &Values::among([capacity_type]));
        match (zone, self.outlook) {
            (Some(zone), _) => terms.add(ZONE_LABEL, &Values::among([zone])),
            (None, Outlook::Known) => terms.add(ZONE_LABEL, &Values::among(self.karpenter.zones(Outlook::Known))),
            (None, Outlook::Possible) => {}
        }
        if let Some(id) = zone.and_then(|zone| self.zone_ids.get(zone)) {
            terms.add(labels::ZONE_ID, &Values::among([*id]));
        }
        terms
    }
}
