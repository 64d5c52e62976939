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

use nodewise_model::{Event, Node, Pod};
use nodewise_proto::v1::Eviction;

pub use self::{explanation::explained, records::Evictions, sightings::is_evicted};
use crate::World;

/// A pod and its node, as they were when a watch showed the eviction.
#[derive(Clone, Debug)]
pub struct EvictedPod {
    pub pod: Arc<Pod>,
    pub node: Option<Arc<Node>>,
}

/// What may tell of the evictions of one pod name.
#[derive(Default)]
struct Evidence<'a> {
    kept: Vec<&'a EvictedPod>,
    events: Vec<&'a Event>,
}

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
    let mut evidence: BTreeMap<PodName, Evidence> =
        candidates(world, before).into_iter().map(|name| (name, Evidence::default())).collect();
    if evidence.is_empty() {
        return Vec::new();
    }
    for kept in world.evicted_pods.iter() {
        evidence.entry(name_of(&kept.pod)).and_modify(|evidence| evidence.kept.push(kept));
    }
    for event in world.cluster.events.iter() {
        evidence.entry(subject_of(event)).and_modify(|evidence| evidence.events.push(event));
    }

    let mut seen = Evictions::default();
    for ((namespace, name), Evidence { kept, events }) in evidence {
        let current =
            world.cluster.pods.get(namespace, name).map(|pod| (pod, world.cluster.nodes.named(&pod.node_name)));
        let states = kept.iter().map(|kept| (&*kept.pod, kept.node.as_deref())).chain(current);
        let pods: Vec<&Pod> = states.clone().map(|(pod, _)| pod).collect();
        let from_pods = states.filter_map(|(pod, node)| sightings::of_pod(world, pod, node));
        let from_events = events.iter().filter_map(|event| sightings::of_event(world, event, &pods, &events));
        for sighting in from_pods.chain(from_events) {
            seen.add(sighting);
        }
    }
    seen.iter().map(|eviction| samples::attach(world, eviction.clone())).collect()
}

/// The pods whose status, Events or samples may tell something new.
fn candidates<'a>(world: &'a World, before: Option<&'a World>) -> BTreeSet<PodName<'a>> {
    let (pods, events) = (&world.cluster.pods, &world.cluster.events);
    let kept = world.evicted_pods.iter().map(|kept| &*kept.pod);
    let is_about_pod = |event: &&Event| event.involved_object.kind == "Pod";
    let Some(before) = before else {
        let evicted = pods.iter().filter(|pod| is_evicted(pod)).chain(kept).map(name_of);
        return evicted.chain(events.iter().filter(is_about_pod).map(subject_of)).collect();
    };
    let changed_events = events.changed_since(&before.cluster.events).into_iter();
    let changed_events = changed_events.filter_map(|(namespace, name)| events.get(namespace, name));
    let has_news = |pod: &&Pod| {
        let [now, then] = [world, before].map(|world| world.usage.shared("", &pod.node_name).map(Arc::as_ptr));
        now != then || before.evicted_pods.get(&pod.metadata.namespace, &pod.metadata.uid).is_none()
    };
    let may_be_evicted = |(namespace, name): &PodName| {
        pods.get(namespace, name).is_none_or(|pod| pod.is_terminating() || is_evicted(pod))
    };
    let changed_pods = pods.changed_since(&before.cluster.pods).into_iter().filter(may_be_evicted);
    changed_pods
        .chain(changed_events.filter(is_about_pod).map(subject_of))
        .chain(kept.filter(has_news).map(name_of))
        .collect()
}

fn name_of(pod: &Pod) -> PodName<'_> {
    (&pod.metadata.namespace, &pod.metadata.name)
}

fn subject_of(event: &Event) -> PodName<'_> {
    (&event.involved_object.namespace, &event.involved_object.name)
}
