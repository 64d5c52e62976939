//! Writes one kind's objects, and how far they can be trusted, into the engine.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use jiff::Timestamp;
use nodewise_model::{ApiProblem, Cluster, Coverage, Kind, Object};

use super::raw::RawObject;
use crate::{Engine, Provenance, provenance::ObjectKey};

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub engine: &'a Engine,
    pub kind: Kind,
}

/// A hash of each name that a list has had so far. Whatever else is in the table has been deleted.
#[derive(Default)]
pub(super) struct Listed {
    hashes: HashSet<u64>,
    hasher: RandomState,
}

impl Listed {
    fn add(&mut self, name: (&str, &str)) {
        self.hashes.insert(self.hasher.hash_one(name));
    }

    fn has(&self, name: (&str, &str)) -> bool {
        self.hashes.contains(&self.hasher.hash_one(name))
    }
}

impl Table<'_> {
    pub fn put(self, raw: &RawObject) {
        let converted = Object::from_json(self.kind, raw.json());
        self.engine.edit_state(|state| {
            let unreadable = &mut state.provenance.unreadable_objects;
            match converted {
                Ok(object) => {
                    if !unreadable.is_empty() {
                        unreadable.remove(&self.object_key(raw));
                    }
                    state.world.cluster.put(object, &mut state.interner);
                    let (namespace, name) = raw.key();
                    if self.kind == Kind::Pod
                        && let Some(pod) = state.world.cluster.pods.shared(namespace, name).cloned()
                    {
                        state.evicted_pods.note(&mut state.world, pod);
                    }
                }
                Err(invalid) => {
                    tracing::warn!(%invalid, "skipped an object");
                    unreadable.insert(self.object_key(raw), invalid.to_string());
                }
            }
            self.note_unreadable(&mut state.world.cluster, &state.provenance);
        });
    }

    pub fn put_listed(self, raw: &RawObject, listed: &mut Listed) {
        listed.add(raw.key());
        self.put(raw);
    }

    pub fn remove(self, raw: &RawObject) {
        let (namespace, name) = raw.key();
        let last_state = (self.kind == Kind::Pod).then(|| Object::from_json(self.kind, raw.json()));
        self.engine.edit_state(|state| {
            // A pod that is deleted with no grace period need never have been shown as terminating.
            if let Some(Ok(Object::Pod(mut pod))) = last_state {
                Arc::make_mut(&mut pod).metadata.deletion_timestamp.get_or_insert_with(Timestamp::now);
                state.evicted_pods.note(&mut state.world, pod);
            }
            state.provenance.unreadable_objects.remove(&self.object_key(raw));
            state.world.cluster.remove(self.kind, namespace, name);
            self.note_unreadable(&mut state.world.cluster, &state.provenance);
        });
    }

    /// Removes the objects that a finished list did not have, and the caveats about them.
    pub fn keep_only(self, listed: &Listed) {
        let before = self.engine.edit(|world| world.cluster.clone());
        let is_gone = |object: &Object| {
            let metadata = object.metadata();
            !listed.has((metadata.namespace.as_str(), metadata.name.as_str()))
        };
        let gone: Vec<Object> = before.objects(self.kind).filter(is_gone).collect();
        self.engine.edit_state(|state| {
            for object in &gone {
                state.world.cluster.remove(self.kind, &object.metadata().namespace, &object.metadata().name);
            }
            state
                .provenance
                .unreadable_objects
                .retain(|key, _| key.kind != self.kind || listed.has((&key.namespace, &key.name)));
            self.note_unreadable(&mut state.world.cluster, &state.provenance);
        });
    }

    /// A current kind is partial for as long as one of its objects cannot be read.
    fn note_unreadable(self, cluster: &mut Cluster, provenance: &Provenance) {
        if matches!(cluster.coverage(self.kind), Coverage::Whole | Coverage::Partial(_)) {
            cluster.set_coverage(self.kind, provenance.coverage_of_watched(self.kind));
        }
    }

    /// Whether the table holds a whole list, however old.
    pub fn is_known(self) -> bool {
        self.engine.edit(|world| world.cluster.knows(self.kind))
    }

    /// Records that the table matches the cluster: it is [`Coverage::Whole`] or [`Coverage::NotServed`].
    pub fn mark_current(self, coverage: Coverage) {
        if self.replace_coverage(|_| coverage).0.is_stale() {
            tracing::info!(kind = %self.kind, "watching again");
        }
    }

    /// Marks the kind as stale or unavailable. `current_at` is when its objects were last known to be current.
    pub fn mark_failed(self, problem: &ApiProblem, current_at: Timestamp) {
        let (old, new) = self.replace_coverage(|old| match old {
            _ if problem.is_refusal() || !old.is_listed() => Coverage::Unavailable(problem.clone()),
            // The last objects seen are still the best evidence during an outage, which is when it is wanted most.
            Coverage::Stale { since, .. } => Coverage::Stale { since: *since, problem: problem.clone() },
            _ => Coverage::Stale { since: current_at, problem: problem.clone() },
        });
        if old != new && !(old.is_stale() && new.is_stale()) {
            tracing::warn!(kind = %self.kind, reason = problem.to_string(), "cannot watch");
        }
    }

    /// Returns the old coverage and the new.
    fn replace_coverage(self, next: impl FnOnce(&Coverage) -> Coverage) -> (Coverage, Coverage) {
        self.engine.edit_state(|state| {
            let old = state.world.cluster.coverage(self.kind).clone();
            let new = next(&old);
            state.world.cluster.set_coverage(self.kind, new.clone());
            self.note_unreadable(&mut state.world.cluster, &state.provenance);
            (old, new)
        })
    }

    fn object_key(self, raw: &RawObject) -> ObjectKey {
        let (namespace, name) = raw.key();
        ObjectKey { kind: self.kind, namespace: namespace.into(), name: name.into() }
    }
}
