//! A world, indexed for placing pods as the autoscaler does.
//!
//! Indexing passes over every pod, which on a large cluster takes far longer than judging a node. There the engine
//! indexes ahead of queries, and scale-down is answered as of that index, a few seconds ago. The answer's time says so.

use std::sync::Arc;

use nodewise_model::Kind;
use nodewise_placement::Scheduler;
use nodewise_rules::{World, scale_down::Judge};

/// A cluster with fewer pods is indexed quickly enough when a query asks.
const MIN_PODS_TO_PREPARE: usize = 10_000;
/// The scheduler does not read these kinds, which change even on an idle cluster.
const NOT_INDEXED: [Kind; 2] = [Kind::Event, Kind::ConfigMap];

pub(crate) struct Index {
    pub world: World,
    pub scheduler: Arc<Scheduler>,
}

impl Index {
    /// Indexes a large cluster ahead of queries, and returns `None` for a small one. The scheduler of `earlier` is reused
    /// if nothing that it reads has changed.
    pub fn prepare(world: &World, earlier: Option<&Self>) -> Option<Arc<Self>> {
        if !world.cluster.knows(Kind::Pod) || world.cluster.pods.len() < MIN_PODS_TO_PREPARE {
            return None;
        }
        let index = earlier.and_then(|earlier| earlier.reused_for(world)).unwrap_or_else(|| Self::new(world));
        index.scheduler.build_all();
        Judge::prepare(&index.world);
        Some(Arc::new(index.with_reports_of(&World::default())))
    }

    /// A prepared index holds no reports, which it would keep alive long after they were replaced.
    pub fn with_reports_of(&self, world: &World) -> Self {
        Self { world: self.world.with_reports_of(world), scheduler: Arc::clone(&self.scheduler) }
    }

    fn reused_for(&self, world: &World) -> Option<Self> {
        let (then, now) = (&self.world.cluster, &world.cluster);
        let is_same = |kind: &Kind| NOT_INDEXED.contains(kind) || now.changed_since(then, *kind).is_empty();
        (now.has_coverage_of(then)
            && Kind::ALL.iter().all(is_same)
            && self.world.cluster_autoscaler().settings == world.cluster_autoscaler().settings)
            .then(|| Self { world: world.clone(), scheduler: Arc::clone(&self.scheduler) })
    }

    pub fn new(world: &World) -> Self {
        // The clone is made second, so that it takes along the settings that were just worked out.
        let scheduler = world.scheduler();
        Self { world: world.clone(), scheduler }
    }
}

#[cfg(test)]
mod tests {
    use nodewise_model::{Interner, Object};

    use super::*;

    fn with_node(world: &mut World, name: &str) -> World {
        let json = format!(r#"{{"metadata": {{"name": "{name}"}}}}"#);
        world.cluster.put(Object::from_json(Kind::Node, json.as_bytes()).unwrap(), &mut Interner::default());
        world.fork()
    }

    #[test]
    fn a_scheduler_is_kept_while_only_time_passes() {
        let mut world = World::default();
        let earlier = Index::new(&with_node(&mut world, "old"));
        world.now += jiff::SignedDuration::from_secs(5);
        let kept = earlier.reused_for(&world.fork()).unwrap();
        assert!(Arc::ptr_eq(&kept.scheduler, &earlier.scheduler) && kept.world.now == world.now);

        let mut with_flag = world.fork();
        Arc::make_mut(&mut with_flag.options)
            .autoscaler_flags
            .push(("expendable-pods-priority-cutoff".into(), "5".into()));
        assert!(earlier.reused_for(&with_flag).is_none());
        assert!(earlier.reused_for(&with_node(&mut world, "new")).is_none());
    }
}
