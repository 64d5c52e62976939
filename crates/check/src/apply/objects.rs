//! Stores manifests as the API server would, keeping what a manifest does not speak of.

use std::sync::Arc;

use nodewise_model::{Labels, Meta, Object, Timestamp, annotations::is_about_eviction};

use super::Draft;
use crate::manifest::Manifest;

/// Stores every object but workloads and new pods, which [`super::pods`] makes.
pub(super) fn store(draft: &mut Draft, manifests: &[Manifest], now: Timestamp) {
    for manifest in manifests.iter().filter(|manifest| manifest.object.workload().is_none()) {
        let old = manifest.as_stored(&draft.cluster).map(|stored| stored.object);
        let metadata = merged_metadata(manifest.object.metadata(), old.as_ref().map(Object::metadata), draft.created);
        let mut object = match (&manifest.object, &old) {
            // Nothing that rules read in the spec of these can be changed.
            (_, Some(old @ (Object::Pod(_) | Object::PersistentVolumeClaim(_)))) => old.clone(),
            (Object::Pod(_), None) => continue,
            (new, _) => new.clone(),
        };
        *object.metadata_mut() = metadata;
        match (&mut object, &old) {
            (Object::PersistentVolume(volume), Some(Object::PersistentVolume(old))) => {
                let volume = Arc::make_mut(volume);
                (volume.status, volume.spec.claim_ref) = (old.status.clone(), old.spec.claim_ref.clone());
            }
            (Object::PersistentVolume(volume), None) => Arc::make_mut(volume).status.phase = "Available".into(),
            (Object::Service(service), Some(Object::Service(old))) => {
                Arc::make_mut(service).spec.cluster_ips.clone_from(&old.spec.cluster_ips);
            }
            (Object::NodePool(pool), Some(Object::NodePool(old))) => Arc::make_mut(pool).status = old.status.clone(),
            // Of several default classes, the newest wins.
            (Object::StorageClass(class), None) => Arc::make_mut(class).metadata.creation_timestamp = Some(now),
            _ => {}
        }
        draft.put(object);
    }
}

/// Applying a manifest keeps the labels and annotations that others have added. Nothing shows who added which, so those
/// that say how the object is to be treated are taken to come from its manifest.
pub(super) fn merged_metadata(new: &Meta, old: Option<&Meta>, created: Timestamp) -> Meta {
    let Some(old) = old else { return Meta { creation_timestamp: Some(created), ..new.clone() } };
    let merged = |old: &Labels, new: &Labels| {
        let mut all = old.clone();
        all.retain(|key, _| !is_about_eviction(key) && !key.ends_with("/is-default-class"));
        all.extend(new.clone());
        Arc::new(all)
    };
    Meta {
        labels: merged(&old.labels, &new.labels),
        annotations: merged(&old.annotations, &new.annotations),
        ..old.clone()
    }
}
