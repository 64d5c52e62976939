//! Amounts of resources, in a form that is quick to add up and compare.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_model::{
    Pod, PodSpec, Quantity, Resources,
    requests::{self, Summing},
    units,
};

/// Nearly every pod and node has these, so they need no look-up by name.
const COMMON: [&str; 4] = ["cpu", "memory", "pods", "ephemeral-storage"];

/// CPU is in millicores, and every other resource in whole units.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Amounts<'a> {
    common: [i64; 4],
    others: BTreeMap<&'a str, i64>,
}

pub fn amount(resource: &str, quantity: Quantity) -> i64 {
    if resource == "cpu" { quantity.millis() } else { quantity.units() }
}

/// An amount with its resource, as in `1500m cpu`.
pub fn describe(resource: &str, amount: i64) -> String {
    match resource {
        "cpu" => format!("{} cpu", units::cpu(amount)),
        "memory" | "ephemeral-storage" => format!("{} of {resource}", units::bytes(amount.max(0).unsigned_abs())),
        _ => format!("{amount} {resource}"),
    }
}

impl<'a> Amounts<'a> {
    pub fn of(resources: &'a Resources) -> Self {
        let mut amounts = Self::default();
        resources.iter().for_each(|(resource, quantity)| amounts.set(resource, amount(resource, *quantity)));
        amounts
    }

    /// As [`Self::of`], with no limit on a common resource that is not listed.
    pub fn at_most(resources: &'a Resources) -> Self {
        let mut amounts = Self::of(resources);
        for resource in COMMON.into_iter().filter(|resource| !resources.contains_key(resource)) {
            amounts.set(resource, i64::MAX);
        }
        amounts
    }

    pub fn of_pod(pod: &'a Pod) -> Self {
        let summing = Summing { pod_level: true, resizes: false };
        Self::requested(&pod.spec, |resource| requests::of_pod(pod, resource, summing))
    }

    pub fn of_template(spec: &'a PodSpec) -> Self {
        Self::requested(spec, |resource| requests::of_template(spec, resource))
    }

    fn requested(spec: &'a PodSpec, request: impl Fn(&str) -> Quantity) -> Self {
        let lists = spec.all_containers().map(|container| &container.resources).chain(&spec.resources);
        let names = lists.flat_map(|list| list.requests.keys().chain(list.limits.keys())).chain(spec.overhead.keys());
        let mut amounts = Self::default();
        for resource in names.collect::<BTreeSet<_>>() {
            amounts.set(resource, amount(resource, request(resource)));
        }
        amounts.set("pods", 1);
        amounts
    }

    pub fn get(&self, resource: &str) -> i64 {
        match COMMON.iter().position(|common| *common == resource) {
            Some(position) => self.common[position],
            None => self.others.get(resource).copied().unwrap_or(0),
        }
    }

    pub fn set(&mut self, resource: &'a str, amount: i64) {
        match COMMON.iter().position(|common| *common == resource) {
            Some(position) => self.common[position] = amount,
            None => drop(self.others.insert(resource, amount)),
        }
    }

    /// The resources of which there is some.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, i64)> {
        let others = self.others.iter().map(|(resource, amount)| (*resource, *amount));
        COMMON.into_iter().zip(self.common).chain(others).filter(|(_, amount)| *amount > 0)
    }

    /// What Karpenter sorts pods by.
    pub fn cpu_and_memory(&self) -> (i64, i64) {
        (self.common[0], self.common[1])
    }

    pub fn add(&mut self, other: &Self) {
        self.combine(other, i64::saturating_add);
    }

    pub fn subtract(&mut self, other: &Self) {
        self.combine(other, i64::saturating_sub);
    }

    /// Changes each amount by the other's amount of the same resource.
    pub fn combine(&mut self, other: &Self, operation: impl Fn(i64, i64) -> i64) {
        self.common.iter_mut().zip(other.common).for_each(|(own, theirs)| *own = operation(*own, theirs));
        for (resource, theirs) in &other.others {
            let own = self.others.entry(resource).or_default();
            *own = operation(*own, *theirs);
        }
    }

    /// Mirrors `resources.Fits`, in which nothing fits on a node that has too little of any resource already.
    pub fn fits_in(&self, room: &Self) -> bool {
        self.fits_as_far_as_listed(room) && self.others.iter().all(|(name, own)| *own <= room.get(name))
    }

    /// As [`Self::fits_in`], for room that may have resources which it does not list.
    pub fn fits_as_far_as_listed(&self, room: &Self) -> bool {
        self.common.iter().zip(&room.common).all(|(own, free)| own <= free)
            && room.others.iter().all(|(name, free)| self.get(name) <= *free)
    }
}
