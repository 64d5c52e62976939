//! What the filters work out about a pod before they look at any node, like kube-scheduler's `PreFilter` state.
//!
//! None of it depends on the changes in a plan, so it is kept for all of a pod's replicas and across rollbacks.

use std::rc::Rc;

use nodewise_model::{Labels, NodeAffinity, Pod, Toleration};
use rustc_hash::FxHashMap;

use crate::{
    domain_counts::PodCounter,
    filters::{node_affinity, pod_affinity::Affinities, spread::Spread},
    node_set::NodeSet,
    scheduler::Scheduler,
    snapshot::address,
};

#[derive(Debug)]
pub(super) struct PreFilterState<'a> {
    /// The nodes that the pod's selector and node affinity allow, and whose lasting taints it tolerates.
    pub allowed: Rc<NodeSet>,
    pub spread: Spread<'a>,
    pub affinities: Affinities<'a>,
}

#[derive(Debug, Default)]
pub(super) struct PreFilterStates<'a> {
    /// By the addresses of a pod's spec and labels, and its namespace.
    states: FxHashMap<(usize, usize, &'a str), Rc<PreFilterState<'a>>>,
    /// Many workloads ask for the same nodes.
    allowed: FxHashMap<(&'a Labels, &'a NodeAffinity, &'a [Toleration]), Rc<NodeSet>>,
}

impl<'a> PreFilterStates<'a> {
    pub fn of(
        &mut self,
        scheduler: &'a Scheduler,
        counter: &mut PodCounter<'a>,
        pod: &'a Pod,
    ) -> Rc<PreFilterState<'a>> {
        let spec = &*pod.spec;
        let key = (address(spec), address(&*pod.metadata.labels), pod.metadata.namespace.as_str());
        Rc::clone(self.states.entry(key).or_insert_with(|| {
            let constraints = (&spec.node_selector, &spec.affinity.node_affinity, &*spec.tolerations);
            let allowed = self.allowed.entry(constraints).or_insert_with(|| {
                let mut allowed = node_affinity::allowed(scheduler.nodes(), spec);
                scheduler.taints.remove_untolerated_lasting(&spec.tolerations, &mut allowed);
                Rc::new(allowed)
            });
            Rc::new(PreFilterState {
                allowed: Rc::clone(allowed),
                spread: Spread::of(scheduler, counter, pod),
                affinities: Affinities::of(scheduler, counter, pod),
            })
        }))
    }
}
