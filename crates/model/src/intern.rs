//! Lets replicas share memory. A cluster's 150,000 pods have only a few thousand distinct specs and label sets.

use std::{collections::HashSet, hash::Hash, mem, sync::Arc};

use crate::{
    CommonStatus, Container, ContainerStatus, Labels, Meta, Object, OwnerReference, Pod, PodSpec, Toleration, size,
};

/// Stores equal parts of objects in one allocation.
#[derive(Debug, Default)]
pub struct Interner {
    labels: Pool<Labels>,
    annotations: Pool<Labels>,
    owners: Pool<[OwnerReference]>,
    finalizers: Pool<Box<[String]>>,
    node_names: Pool<str>,
    specs: Pool<PodSpec>,
    containers: Pool<[Container]>,
    init_containers: Pool<[Container]>,
    tolerations: Pool<[Toleration]>,
    common_statuses: Pool<CommonStatus>,
    statuses: Pool<[ContainerStatus]>,
    init_statuses: Pool<[ContainerStatus]>,
    total_bytes: usize,
}

impl Interner {
    /// Replaces each part of the object with an equal one that it has seen before.
    pub fn share(&mut self, object: &mut Object) {
        let mut added = self.share_metadata(object.metadata_mut());
        if let Object::Pod(pod) = object {
            // Most objects are replicas, so what they share is not measured again.
            let Pod { metadata, node_name, spec, status } = Arc::make_mut(pod);
            added += self.node_names.share(&mut node_name.0, Arc::clone);
            added += self.share_spec(spec) + self.share_status(&mut status.common);
            let own = (&metadata.name, &metadata.namespace, &metadata.uid, &status.pod_ip, &status.conditions);
            added += size_of::<Pod>() + size::approximate(&own);
        } else {
            let shared_in = |metadata: &Meta| {
                size::approximate(&(&metadata.labels, &metadata.annotations, &metadata.owner_references))
            };
            let mut shared = shared_in(object.metadata());
            if let Some(template) = object.template_mut() {
                added += self.share_metadata(&mut template.metadata) + self.share_spec(&mut template.spec);
                shared += shared_in(&template.metadata) + size::approximate(&template.spec);
            }
            added += object.approximate_size().saturating_sub(shared);
        }
        self.total_bytes = self.total_bytes.saturating_add(added);
    }

    /// About how much memory all the objects so far take together, if none of them has been dropped.
    pub fn total_bytes(&self) -> usize {
        self.total_bytes
    }

    /// Like the other methods that share a part, this returns about how many bytes of it were new.
    fn share_metadata(&mut self, metadata: &mut Meta) -> usize {
        self.labels.share(&mut metadata.labels, |new| Arc::new(Labels::clone(new)))
            + self.annotations.share(&mut metadata.annotations, Arc::clone)
            + self.owners.share(&mut metadata.owner_references, Arc::clone)
            + metadata.finalizers.0.as_mut().map_or(0, |names| self.finalizers.share(names, Arc::clone))
    }

    /// A new spec is copied before it is stored, which drops the spare capacity that parsing leaves in its lists.
    fn share_spec(&mut self, spec: &mut Arc<PodSpec>) -> usize {
        let copy = |containers: &Arc<[Container]>| Arc::from(&**containers);
        let mut known = 0;
        let whole = self.specs.share(spec, |new| {
            // A StatefulSet's pods differ in their claims and still share their containers.
            let mut own = PodSpec::clone(new);
            known = size::approximate(&(&own.containers, &own.init_containers, &own.tolerations))
                - self.containers.share(&mut own.containers, copy)
                - self.init_containers.share(&mut own.init_containers, copy)
                - self.tolerations.share(&mut own.tolerations, Arc::clone);
            Arc::new(own)
        });
        whole - known
    }

    fn share_status(&mut self, status: &mut Arc<CommonStatus>) -> usize {
        let mut known = 0;
        let whole = self.common_statuses.share(status, |new| {
            let mut own = CommonStatus::clone(new);
            known = size::approximate(&(&own.container_statuses, &own.init_container_statuses))
                - self.statuses.share(&mut own.container_statuses, Arc::clone)
                - self.init_statuses.share(&mut own.init_container_statuses, Arc::clone);
            Arc::new(own)
        });
        whole - known
    }
}

#[derive(Debug)]
struct Pool<T: ?Sized> {
    values: HashSet<Arc<T>, foldhash::fast::RandomState>,
    /// The size at which values that no object uses any more are dropped.
    sweep_at: usize,
    /// The previous input, and the shared value that replaced it. The API lists by name, so replicas are neighbours and
    /// most of them match this without being hashed.
    last: Option<(Arc<T>, Arc<T>)>,
}

impl<T: ?Sized> Default for Pool<T> {
    fn default() -> Self {
        Self { values: HashSet::default(), sweep_at: 0, last: None }
    }
}

impl<T: ?Sized + Eq + Hash> Pool<T> {
    /// Replaces `value` with the shared equal one. If there is none yet, `keep` makes it, and its size is returned.
    fn share(&mut self, value: &mut Arc<T>, keep: impl FnOnce(&Arc<T>) -> Arc<T>) -> usize {
        if let Some((given, shared)) = &self.last
            && (Arc::ptr_eq(given, value) || given == value)
        {
            *value = Arc::clone(shared);
            return 0;
        }
        let (shared, added) = match self.values.get(value) {
            Some(known) => (Arc::clone(known), 0),
            None => (self.add(keep(value)), size::approximate(value)),
        };
        self.last = Some((mem::replace(value, Arc::clone(&shared)), shared));
        added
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
    use crate::Kind;

    fn shared_pod(interner: &mut Interner, image: &str, claim: &str) -> Arc<Pod> {
        let volumes = serde_json::json!([{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]);
        let spec = serde_json::json!({"containers": [{"image": image}], "volumes": volumes, "nodeName": "one", "tolerations": [{}]});
        let json = serde_json::json!({"metadata": {"name": "a", "finalizers": ["b"]}, "spec": spec}).to_string();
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
        assert!(Arc::ptr_eq(&other.spec.tolerations, &first.spec.tolerations));
        assert!(Arc::ptr_eq(&other.status.common, &first.status.common));
        assert!(Arc::ptr_eq(&other.node_name.0, &first.node_name.0));
        assert!(std::ptr::eq(&*other.metadata.finalizers, &*first.metadata.finalizers));
    }

    #[test]
    fn a_shared_part_is_counted_once() {
        let (mut interner, long) = (Interner::default(), "a".repeat(100_000));
        let counted = [(&*long, "x"), (&long, "x"), (&long, "y"), ("b", &long)].map(|(image, claim)| {
            shared_pod(&mut interner, image, claim);
            interner.total_bytes() / long.len()
        });
        assert_eq!(counted, [1, 1, 1, 2]);

        let template = serde_json::json!({"spec": {"containers": [{"image": long}]}});
        let job = serde_json::json!({"metadata": {"name": "a"}, "spec": {"template": template}}).to_string();
        interner.share(&mut Object::from_json(Kind::Job, job.as_bytes()).unwrap());
        assert_eq!(interner.total_bytes() / long.len(), 2, "a template shares the pods' containers");
    }
}
