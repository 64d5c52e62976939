//! Sharing between replicas. A cluster's 150,000 pods have a few thousand distinct specs and label sets.

use std::{collections::HashSet, hash::Hash, sync::Arc};

use crate::{Container, ContainerStatus, Labels, Meta, Object, OwnerReference, PodSpec};

/// Makes equal parts of objects one allocation.
#[derive(Debug, Default)]
pub struct Interner {
    labels: Pool<Labels>,
    owners: Pool<[OwnerReference]>,
    specs: Pool<PodSpec>,
    containers: Pool<[Container]>,
    statuses: Pool<[ContainerStatus]>,
}

impl Interner {
    pub(crate) fn share(&mut self, object: &mut Object) {
        self.share_metadata(object.metadata_mut());
        if let Object::Pod(pod) = object {
            let pod = Arc::make_mut(pod);
            self.share_spec(&mut pod.spec);
            self.statuses.share(&mut pod.status.container_statuses);
            self.statuses.share(&mut pod.status.init_container_statuses);
        } else if let Some(template) = object.template_mut() {
            self.share_metadata(&mut template.metadata);
            self.share_spec(&mut template.spec);
        }
    }

    fn share_metadata(&mut self, metadata: &mut Meta) {
        self.labels.share(&mut metadata.labels);
        self.labels.share(&mut metadata.annotations);
        self.owners.share(&mut metadata.owner_references);
    }

    fn share_spec(&mut self, spec: &mut Arc<PodSpec>) {
        if let Some(shared) = self.specs.values.get(spec) {
            *spec = Arc::clone(shared);
            return;
        }
        // A StatefulSet's pods differ in their claims and still share their containers.
        let own = Arc::make_mut(spec);
        self.containers.share(&mut own.containers);
        self.containers.share(&mut own.init_containers);
        self.specs.share(spec);
    }
}

#[derive(Debug)]
struct Pool<T: ?Sized> {
    values: HashSet<Arc<T>, foldhash::fast::RandomState>,
    /// The size at which values that no object uses any more are dropped.
    sweep_at: usize,
}

impl<T: ?Sized> Default for Pool<T> {
    fn default() -> Self {
        Self { values: HashSet::default(), sweep_at: 0 }
    }
}

impl<T: ?Sized + Eq + Hash> Pool<T> {
    fn share(&mut self, value: &mut Arc<T>) {
        if let Some(shared) = self.values.get(value) {
            *value = Arc::clone(shared);
            return;
        }
        if self.values.len() >= self.sweep_at {
            self.values.retain(|value| Arc::strong_count(value) > 1);
            self.sweep_at = self.values.len() * 5 / 4 + 256;
        }
        self.values.insert(Arc::clone(value));
    }
}
