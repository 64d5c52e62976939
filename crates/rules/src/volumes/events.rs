//! What the scheduler, the autoscalers, the volume controllers and the kubelet have reported about a pod or a claim.

use std::collections::BTreeMap;

use nodewise_model::{Cluster, Event, Meta, Pod};
use nodewise_placement::claims::Claim;
use nodewise_proto::{time, v1::PodEvent};
use rustc_hash::FxHashMap;

const FROM_STATUS: &str = "pod status";

/// By the kind, namespace and name of what they are about.
pub(super) struct Events<'a>(FxHashMap<(&'a str, &'a str, &'a str), Vec<&'a Event>>);

impl<'a> Events<'a> {
    pub fn of(cluster: &'a Cluster) -> Self {
        let mut events: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for event in cluster.events.iter() {
            let about = &event.involved_object;
            events.entry((&*about.kind, &*event.metadata.namespace, &*about.name)).or_default().push(event);
        }
        Self(events)
    }

    /// The latest of each source and reason, oldest first. The pod's condition is added where it says something else:
    /// events expire, and a repeated `FailedScheduling` keeps its first message when the reason changes.
    pub fn about(&self, pod: &'a Pod, claims: &[Claim<'a>]) -> Vec<PodEvent> {
        let unbound = claims.iter().filter_map(|claim| claim.object).filter(|claim| !claim.is_bound());
        let of_claims = unbound.flat_map(|claim| self.about_object("PersistentVolumeClaim", &claim.metadata));
        let mut events: Vec<&Event> = self.about_object("Pod", &pod.metadata).chain(of_claims).collect();
        events.sort_by_key(|event| event.last_time());
        let latest: BTreeMap<_, _> = events.iter().map(|event| ((event.component(), &event.reason), event)).collect();

        let condition = pod.condition("PodScheduled").filter(|condition| !condition.message.is_empty());
        let condition = condition.filter(|condition| latest.values().all(|event| event.message != condition.message));
        let of_condition = condition.map(|one| (one.last_transition_time, FROM_STATUS, &one.reason, &one.message));
        let of_events = latest.values().map(|one| (one.last_time(), one.component(), &one.reason, &one.message));
        let mut said: Vec<_> = of_events.collect();
        said.sort_by_key(|(at, ..)| *at);
        let said = said.into_iter().chain(of_condition).map(|(at, source, reason, message)| PodEvent {
            time: at.map(time::to_proto),
            source: source.into(),
            reason: reason.clone(),
            message: message.clone(),
        });
        said.collect()
    }

    /// A StatefulSet's pods reuse their names, so the UID decides where there is one.
    pub fn about_object(&self, kind: &'a str, object: &'a Meta) -> impl Iterator<Item = &'a Event> {
        let events = self.0.get(&(kind, &*object.namespace, &*object.name)).into_iter().flatten().copied();
        events.filter(|event| {
            [&event.involved_object.uid, &object.uid].iter().any(|uid| uid.is_empty())
                || event.involved_object.uid == object.uid
        })
    }
}
