//! Lets replicas share memory. A cluster's 150,000 pods have only a few thousand distinct specs and label sets.

use std::{collections::HashSet, hash::Hash, mem, sync::Arc};

use crate::{Container, ContainerStatus, Labels, Meta, Object, OwnerReference, PodSpec};

/// Stores equal parts of objects in one allocation.
#[derive(Debug, Default)]
pub struct Interner {
    labels: Pool<Labels>,
    annotations: Pool<Labels>,
    owners: Pool<[OwnerReference]>,
    specs: Pool<PodSpec>,
    containers: Pool<[Container]>,
    init_containers: Pool<[Container]>,
    statuses: Pool<[ContainerStatus]>,
    init_statuses: Pool<[ContainerStatus]>,
}

impl Interner {
    /// Replaces each part of the object with an equal one that it has seen before.
    pub fn share(&mut self, object: &mut Object) {
        self.share_metadata(object.metadata_mut());
        if let Object::Pod(pod) = object {
            let pod = Arc::make_mut(pod);
            self.share_spec(&mut pod.spec);
            self.statuses.share(&mut pod.status.container_statuses, Arc::clone);
            self.init_statuses.share(&mut pod.status.init_container_statuses, Arc::clone);
        } else if let Some(template) = object.template_mut() {
            self.share_metadata(&mut template.metadata);
            self.share_spec(&mut template.spec);
        }
    }

    fn share_metadata(&mut self, metadata: &mut Meta) {
        self.labels.share(&mut metadata.labels, Arc::clone);
        self.annotations.share(&mut metadata.annotations, Arc::clone);
        self.owners.share(&mut metadata.owner_references, Arc::clone);
    }

    /// A new spec is copied before it is stored, which drops the spare capacity that parsing leaves in its lists.
    fn share_spec(&mut self, spec: &mut Arc<PodSpec>) {
        let copy = |containers: &Arc<[Container]>| Arc::from(&**containers);
        self.specs.share(spec, |new| {
            // A StatefulSet's pods differ in their claims and still share their containers.
            let mut own = PodSpec::clone(new);
            self.containers.share(&mut own.containers, copy);
            self.init_containers.share(&mut own.init_containers, copy);
            Arc::new(own)
        });
    }
}

#[derive(Debug)]
struct Pool<T: ?Sized> {
    values: HashSet<Arc<T>, foldhash::fast::RandomState>,
    /// The size at which values that no object uses any more are dropped.
    sweep_at: usize,
    /// The previous input and the shared value that replaced it. The API lists by name, so replicas are neighbours and
    /// most of them match this without being hashed.
    last: Option<(Arc<T>, Arc<T>)>,
}

impl<T: ?Sized> Default for Pool<T> {
    fn default() -> Self {
        Self { values: HashSet::default(), sweep_at: 0, last: None }
    }
}

impl<T: ?Sized + Eq + Hash> Pool<T> {
    /// Replaces `value` with the shared equal one. If there is none yet, `keep` makes it.
    fn share(&mut self, value: &mut Arc<T>, keep: impl FnOnce(&Arc<T>) -> Arc<T>) {
        if let Some((given, shared)) = &self.last
            && (Arc::ptr_eq(given, value) || given == value)
        {
            *value = Arc::clone(shared);
            return;
        }
        let shared = self.values.get(value).cloned().unwrap_or_else(|| self.add(keep(value)));
        self.last = Some((mem::replace(value, Arc::clone(&shared)), shared));
    }

    fn add(&mut self, value: Arc<T>) -> Arc<T> {
        if self.values.len() >= self.sweep_at {
            self.values.retain(|value| Arc::strong_count(value) > 1);
            self.sweep_at = self.values.len() * 5 / 4 + 256;
        }
        self.values.insert(Arc::clone(&value));
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Kind, Pod};

    fn shared_pod(interner: &mut Interner, image: &str, claim: &str) -> Arc<Pod> {
        let volumes = serde_json::json!([{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]);
        let spec = serde_json::json!({"containers": [{"image": image}], "volumes": volumes});
        let json = serde_json::json!({"metadata": {"name": "a"}, "spec": spec}).to_string();
        let parsed = Object::from_json(Kind::Pod, json.as_bytes()).unwrap();
        let mut object = parsed.clone();
        interner.share(&mut object);
        assert_eq!(object, parsed);
        let Object::Pod(pod) = object else { unreachable!() };
        pod
    }

    #[test]
    fn equal_parts_are_shared_whether_or_not_they_are_neighbours() {
        let mut interner = Interner::default();
        let [first, next, other, later, own_claim] = [("a", "x"), ("a", "x"), ("b", "x"), ("a", "x"), ("a", "y")]
            .map(|(image, claim)| shared_pod(&mut interner, image, claim));
        let same_spec = [&next, &other, &later, &own_claim].map(|pod| Arc::ptr_eq(&pod.spec, &first.spec));
        assert_eq!(same_spec, [true, false, true, false]);
        assert!(Arc::ptr_eq(&own_claim.spec.containers, &first.spec.containers));
    }
}
