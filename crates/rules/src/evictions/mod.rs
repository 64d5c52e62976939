//! Which pods were evicted, why, and what they held then.
//!
//! A pod's status and its Events each tell part of an eviction, and neither lasts. What they show now is joined with what
//! history remembers into one record for each eviction. Records hold only facts, and [`explained`] adds the conclusions.

mod explanation;
mod growth;
mod kubelet_message;
pub(crate) mod pod_evicted_for_storage;
mod records;
mod samples;
mod sightings;
#[cfg(test)]
mod tests;
mod workload_names;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use nodewise_model::{Event, Pod};
use nodewise_proto::v1::Eviction;

pub use self::{explanation::explained, records::Evictions, sightings::is_evicted};
use crate::World;

/// A pod's namespace and name.
type PodName<'a> = (&'a str, &'a str);

/// What history remembers and what the cluster shows.
pub fn all(world: &World) -> Arc<Evictions> {
    world.memo(|| {
        let mut all = world.past.evictions.clone();
        for eviction in seen(world, None) {
            all.add(eviction);
        }
        all
    })
}

/// The evictions that the cluster shows. With an earlier world, only those of which something may be new since.
pub fn seen(world: &World, before: Option<&World>) -> Vec<Eviction> {
    let mut evidence: BTreeMap<PodName, (Vec<&Pod>, Vec<&Event>)> = BTreeMap::new();
    for name in candidates(world, before) {
        evidence.insert(name, Default::default());
    }
    if evidence.is_empty() {
        return Vec::new();
    }
    for pod in world.evicted_pods.iter() {
        evidence.entry(name_of(pod)).and_modify(|(pods, _)| pods.push(pod));
    }
    for event in world.cluster.events.iter() {
        evidence.entry(subject_of(event)).and_modify(|(_, events)| events.push(event));
    }

    let mut seen = Evictions::default();
    for ((namespace, name), (mut pods, events)) in evidence {
        pods.extend(world.cluster.pods.get(namespace, name));
        let from_pods = pods.iter().filter_map(|pod| sightings::of_pod(world, pod));
        let from_events = events.iter().filter_map(|event| sightings::of_event(world, event, &pods, &events));
        for sighting in from_pods.chain(from_events) {
            seen.add(sighting);
        }
    }
    seen.iter().map(|eviction| samples::attach(world, eviction.clone())).collect()
}

/// The pods whose status, Events or samples may tell something new.
fn candidates<'a>(world: &'a World, before: Option<&'a World>) -> BTreeSet<PodName<'a>> {
    let (pods, events, kept) = (&world.cluster.pods, &world.cluster.events, &world.evicted_pods);
    let is_about_pod = |event: &&Event| event.involved_object.kind == "Pod";
    let Some(before) = before else {
        let evicted = pods.iter().filter(|pod| is_evicted(pod)).chain(kept.iter()).map(name_of);
        return evicted.chain(events.iter().filter(is_about_pod).map(subject_of)).collect();
    };
    let changed_events = events.changed_since(&before.cluster.events).into_iter();
    let changed_events = changed_events.filter_map(|(namespace, name)| events.get(namespace, name));
    let has_news = |pod: &&Pod| {
        let [now, then] = [world, before].map(|world| world.usage.shared("", &pod.node_name).map(Arc::as_ptr));
        now != then || before.evicted_pods.get(&pod.metadata.namespace, &pod.metadata.uid).is_none()
    };
    let changed_pods = pods.changed_since(&before.cluster.pods).into_iter();
    changed_pods
        .chain(changed_events.filter(is_about_pod).map(subject_of))
        .chain(kept.iter().filter(has_news).map(name_of))
        .collect()
}

fn name_of(pod: &Pod) -> PodName<'_> {
    (&pod.metadata.namespace, &pod.metadata.name)
}

fn subject_of(event: &Event) -> PodName<'_> {
    (&event.involved_object.namespace, &event.involved_object.name)
}
