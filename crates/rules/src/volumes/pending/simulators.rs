//! Every autoscaler's options for a pending pod. What follows from them is worked out once for pods that have the same.

use std::collections::BTreeSet;

use nodewise_autoscalers::{NodeTemplates, OptionsKey, ScaleUpSimulator};
use nodewise_model::{Kind, Pod};
use rustc_hash::FxHashMap;

use super::{missing, new_node::Candidate, new_node_limits::NewNodeLimits};
use crate::World;

pub(super) struct Simulators<'a, T> {
    world: &'a World,
    all: Vec<Box<dyn ScaleUpSimulator<'a> + 'a>>,
    conclusions: FxHashMap<Key<'a>, T>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    /// Each has the pod's node selector.
    options: Vec<OptionsKey<'a>>,
    zones: Option<BTreeSet<String>>,
    missing: Option<Kind>,
}

impl<'a, T: Clone> Simulators<'a, T> {
    /// `templates` must be of the same world.
    pub fn new(world: &'a World, templates: &'a NodeTemplates) -> Self {
        Self { world, all: world.autoscalers().scale_up_simulators(templates), conclusions: FxHashMap::default() }
    }

    /// Of the pod, `conclude` may read only its node selector and [`missing::for_new_node`].
    pub fn conclude(
        &mut self,
        pod: &'a Pod,
        limits: &NewNodeLimits<'a>,
        conclude: impl FnOnce(Vec<Candidate<'a>>) -> T,
    ) -> T {
        let key = self.key(pod, limits);
        let make = || {
            let options = self.all.iter_mut().flat_map(|simulator| simulator.options(pod));
            conclude(options.map(|option| Candidate::new(option, limits)).collect())
        };
        match key {
            Some(key) => self.conclusions.entry(key).or_insert_with(make).clone(),
            None => make(),
        }
    }

    fn key(&mut self, pod: &'a Pod, limits: &NewNodeLimits) -> Option<Key<'a>> {
        if limits.no_node_helps.is_some() {
            return None;
        }
        Some(Key {
            options: self.all.iter_mut().map(|simulator| simulator.options_key(pod)).collect::<Option<_>>()?,
            zones: limits.zones.clone(),
            missing: missing::for_new_node(self.world, pod, true),
        })
    }
}
