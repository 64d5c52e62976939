//! The cluster once the API server, the controllers and the scheduler have acted on some manifests.

mod claims;
mod objects;
mod pods;
mod scheduling;

use std::{collections::BTreeSet, sync::Arc};

use nodewise_model::{Cluster, Interner, Object, PodDisruptionBudget, SignedDuration, Timestamp};
use nodewise_placement::{budgets::Budgets, claim_templates};
use nodewise_rules::World;

pub(crate) use self::{pods::MAX_NEW_PODS, scheduling::STAND_IN_NODE};
use crate::{Refusal, manifest::Manifest};

/// Rules are patient with what is new. So what a change makes is dated this far back, and is judged as it will stay.
const SETTLED_FOR: SignedDuration = SignedDuration::from_hours(24);

/// The same outcome in the three forms that rules need.
pub(crate) struct Applied {
    /// Pods are where the scheduler would put them, and new claims are as the API server would store them.
    pub stored: World,
    /// The same, except that new claims do not tie their pods down, since nothing says where their volumes will be.
    pub scheduled: World,
    /// Each of the manifests' pods runs, even a Job's and one that has no room yet, and every node counts as idle.
    pub all_running: World,
}

/// A cluster that is being changed.
struct Draft {
    cluster: Cluster,
    interner: Interner,
    /// The creation time of all that is new.
    created: Timestamp,
}

impl Draft {
    fn put(&mut self, object: Object) {
        self.cluster.put(object, &mut self.interner);
    }

    fn copy_with(&self, cluster: Cluster) -> Self {
        Self { cluster, interner: Interner::default(), created: self.created }
    }

    /// Does the disruption controller's work in these namespaces.
    fn into_world(mut self, world: &World, namespaces: &BTreeSet<&str>) -> World {
        let mut index = Budgets::new(&self.cluster);
        let budgets = namespaces.iter().flat_map(|namespace| self.cluster.budgets.in_namespace(namespace));
        let budgets: Vec<_> = budgets
            .map(|budget| PodDisruptionBudget { status: index.computed_status(budget), ..budget.clone() })
            .collect();
        budgets.into_iter().for_each(|budget| self.put(Object::PodDisruptionBudget(Arc::new(budget))));
        let mut changed = world.fork();
        changed.cluster = self.cluster;
        changed
    }
}

/// `namespaces` are those of the whole change, so that each side of a comparison has the same budgets worked out.
pub(crate) fn apply(world: &World, manifests: &[Manifest], namespaces: &BTreeSet<&str>) -> Result<Applied, Refusal> {
    let created = world.now.checked_sub(SETTLED_FOR).unwrap_or(world.now);
    let mut draft = Draft { cluster: world.cluster.clone(), interner: Interner::default(), created };
    objects::store(&mut draft, manifests, world.now);
    let made = pods::make(&mut draft, &world.cluster, manifests)?;
    let unbound = claims::make(&mut draft, &world.cluster, manifests, &made.to_schedule);

    let mut scheduled = draft.copy_with(claim_templates::with_claims(&draft.cluster, unbound));
    for pod in scheduling::schedule(world, &scheduled.cluster, made.to_schedule) {
        let pod = Object::Pod(Arc::new(pod));
        draft.put(pod.clone());
        scheduled.put(pod);
    }

    let mut all_running = draft.copy_with(draft.cluster.clone());
    let waiting = made.names.iter().filter_map(|(namespace, name)| draft.cluster.pods.get(namespace, name));
    let waiting = waiting.filter(|pod| pod.node_name.is_empty()).cloned().chain(made.occasional);
    for pod in scheduling::force(world, waiting.collect()) {
        all_running.put(Object::Pod(Arc::new(pod)));
    }
    let mut all_running = all_running.into_world(world, namespaces);
    all_running.judges_busy_nodes = true;
    Ok(Applied {
        stored: draft.into_world(world, namespaces),
        scheduled: scheduled.into_world(world, namespaces),
        all_running,
    })
}
