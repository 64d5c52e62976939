//! Keeps each pod that a watch shows being evicted, since it can be deleted before any view has it.

use std::{collections::VecDeque, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use nodewise_model::Pod;
use nodewise_rules::{
    World,
    evictions::{EvictedPod, is_evicted},
};

/// History records a view each second, so this leaves ample time for a store that fails for a while.
const KEEP_FOR: SignedDuration = SignedDuration::from_mins(10);

/// When each of a world's `evicted_pods` was added, oldest first.
#[derive(Default)]
pub(crate) struct EvictedPods(VecDeque<(Timestamp, Arc<Pod>)>);

impl EvictedPods {
    /// Only the first state is kept, because a pod that has stopped no longer shows whether it was running then.
    pub fn note(&mut self, world: &mut World, pod: Arc<Pod>) {
        let metadata = &pod.metadata;
        if is_evicted(&pod) && world.evicted_pods.get(&metadata.namespace, &metadata.uid).is_none() {
            // A node can be uncordoned or deleted just as quickly.
            let kept =
                EvictedPod { pod: Arc::clone(&pod), node: world.cluster.nodes.shared("", &pod.node_name).cloned() };
            world.evicted_pods.insert(&metadata.namespace, &metadata.uid, Arc::new(kept));
            self.0.push_back((Timestamp::now(), pod));
        }
    }

    pub fn expire(&mut self, world: &mut World, now: Timestamp) {
        while let Some((_, pod)) = self.0.pop_front_if(|(added, _)| now.duration_since(*added) > KEEP_FOR) {
            world.evicted_pods.remove(&pod.metadata.namespace, &pod.metadata.uid);
        }
    }
}
