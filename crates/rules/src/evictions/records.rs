//! Joins all sightings of one eviction into one record.

use std::sync::Arc;

use nodewise_findings::short_digest;
use nodewise_model::Table;
use nodewise_proto::{EvictionCause, v1::Eviction};

use super::samples::sampled_until;

/// With no UID to compare and a name that can be used again, sightings this close together are taken for one eviction.
const SAME_WITHIN_SECONDS: u64 = 60;

/// Each eviction once, by the pod's namespace and name. A clone shares everything.
#[derive(Clone, Debug, Default)]
pub struct Evictions(Table<Vec<Eviction>>);

impl Evictions {
    pub fn iter(&self) -> impl Iterator<Item = &Eviction> {
        self.0.iter().flatten()
    }

    pub fn namespaces(&self) -> impl Iterator<Item = &str> {
        self.0.namespaces()
    }

    /// Whether the two are clones and neither has gained anything since.
    pub fn is_same(&self, other: &Self) -> bool {
        self.0.is_same(&other.0)
    }

    /// Adds a sighting. Returns the eviction's record, unless the sighting told nothing new.
    pub fn add(&mut self, mut sighting: Eviction) -> Option<Eviction> {
        let mut of_name = self.0.get(&sighting.namespace, &sighting.name).cloned().unwrap_or_default();
        let record = match of_name.iter().position(|known| is_same_eviction(known, &sighting)) {
            Some(index) => {
                let known = of_name.remove(index);
                Some(merge(known.clone(), sighting)).filter(|merged| *merged != known)?
            }
            None => {
                if sighting.id.is_empty() {
                    sighting.id = new_id(&sighting);
                }
                sighting
            }
        };
        of_name.push(record.clone());
        self.0.insert(&record.namespace, &record.name, Arc::new(of_name));
        Some(record)
    }
}

impl FromIterator<Eviction> for Evictions {
    fn from_iter<I: IntoIterator<Item = Eviction>>(sightings: I) -> Self {
        let mut all = Self::default();
        sightings.into_iter().for_each(|sighting| drop(all.add(sighting)));
        all
    }
}

fn new_id(eviction: &Eviction) -> String {
    let Eviction { namespace, name, uid, .. } = eviction;
    let instance = if uid.is_empty() { &eviction.unix_seconds().to_string() } else { uid };
    short_digest(&format!("{namespace}\n{name}\n{instance}"), 8)
}

/// A pod is evicted only once, but a StatefulSet gives the same name to its replacement.
fn is_same_eviction(one: &Eviction, other: &Eviction) -> bool {
    if !one.uid.is_empty() && !other.uid.is_empty() {
        return one.uid == other.uid;
    }
    let has_unique_name = |eviction: &Eviction| {
        let generates_names = ["CronJob", "DaemonSet", "Deployment", "Job", "ReplicaSet"];
        eviction.workload.as_ref().is_some_and(|workload| generates_names.contains(&workload.kind.as_str()))
    };
    has_unique_name(one)
        || has_unique_name(other)
        || one.unix_seconds().abs_diff(other.unix_seconds()) <= SAME_WITHIN_SECONDS
}

/// The cause comes from the sighting that says most about it, and what that one lacks from the other.
fn merge(known: Eviction, new: Eviction) -> Eviction {
    let dated = if known.time_is_estimated && !new.time_is_estimated { &new } else { &known };
    let (time, time_is_estimated) = (dated.time, dated.time_is_estimated);
    let samples = if sampled_until(&new) > sampled_until(&known) { &new } else { &known }.samples.clone();
    // A workload that was worked out from a name, or after its ReplicaSet went, is less sure than the first one seen.
    let (id, workload) = (known.id.clone(), known.workload.clone().or_else(|| new.workload.clone()));
    let (first, second) = if precision(&new) > precision(&known) { (new, known) } else { (known, new) };
    let is_same_cause = first.cause == second.cause;
    Eviction {
        id,
        time,
        time_is_estimated,
        samples,
        workload,
        uid: either(first.uid, second.uid),
        node: either(first.node, second.node),
        zone: either(first.zone, second.zone),
        other_pods: either(first.other_pods, second.other_pods),
        usage: either(first.usage, second.usage),
        message: either(first.message, if is_same_cause { second.message } else { String::new() }),
        ..first
    }
}

/// Who called the Eviction API is inferred from the node, unless the caller's own Event says so. An autoscaler may come
/// for a node just because it was emptied, so its taint never replaces what was inferred before.
fn precision(eviction: &Eviction) -> u8 {
    match eviction.cause() {
        EvictionCause::Unknown => 0,
        EvictionCause::ApiEviction | EvictionCause::Autoscaler if eviction.message.is_empty() => 1,
        EvictionCause::Drain => 2,
        _ if eviction.evicted_by.is_empty() => 3,
        _ => 4,
    }
}

fn either<T: Default + PartialEq>(first: T, second: T) -> T {
    if first == T::default() { second } else { first }
}
