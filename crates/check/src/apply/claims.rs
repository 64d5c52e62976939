//! Makes and binds claims, as admission and the volume controllers would.

use std::sync::Arc;

use nodewise_model::{Cluster, Kind, Object, ObjectReference, PersistentVolumeClaim, Pod, StorageClass};
use nodewise_placement::{claim_templates, filters::volume_binding};

use super::Draft;
use crate::manifest::Manifest;

/// Stores the new claims of the manifests and of these pods. Returns those that no existing volume is bound to.
pub(super) fn make(
    draft: &mut Draft,
    before: &Cluster,
    manifests: &[Manifest],
    pods: &[Pod],
) -> Vec<PersistentVolumeClaim> {
    let declared =
        manifests.iter().filter(|one| one.kind() == Kind::PersistentVolumeClaim && one.as_stored(before).is_none());
    let declared = declared.filter_map(|one| draft.cluster.claims.get(&one.subject.namespace, &one.subject.name));
    let of_pods = pods.iter().flat_map(|pod| claim_templates::to_be_made(&draft.cluster, pod, false));
    let new: Vec<_> = declared.cloned().chain(of_pods).collect();
    let default = claim_templates::default_classes(&draft.cluster).first().map(|class| class.metadata.name.clone());

    let mut unbound = Vec::new();
    for mut claim in new {
        claim.metadata.creation_timestamp = Some(draft.created);
        if claim.requested_class().is_none() {
            claim.spec.storage_class_name.clone_from(&default);
        }
        if !bind(draft, &mut claim) {
            unbound.push(claim.clone());
        }
        draft.put(Object::PersistentVolumeClaim(Arc::new(claim)));
    }
    unbound
}

/// Binds the claim to a volume that suits it, unless its class leaves that to the scheduler.
fn bind(draft: &mut Draft, claim: &mut PersistentVolumeClaim) -> bool {
    let (cluster, named) = (&draft.cluster, &claim.spec.volume_name);
    if named.is_empty()
        && cluster.storage_classes.named(claim.class_name()).is_some_and(StorageClass::waits_for_consumer)
    {
        return false;
    }
    let is_wanted = |name: &String| named.is_empty() || name == named;
    let suitable =
        cluster.volumes.iter().find(|one| is_wanted(&one.metadata.name) && volume_binding::suits(one, claim));
    let Some(mut volume) = suitable.cloned() else { return false };
    let (namespace, name) = (claim.metadata.namespace.clone(), claim.metadata.name.clone());
    volume.spec.claim_ref = Some(ObjectReference { namespace, name, ..ObjectReference::default() });
    (volume.status.phase, claim.status.phase) = ("Bound".into(), "Bound".into());
    claim.spec.volume_name.clone_from(&volume.metadata.name);
    Arc::make_mut(&mut claim.metadata.annotations).insert("pv.kubernetes.io/bind-completed".into(), "yes".into());
    draft.put(Object::PersistentVolume(Arc::new(volume)));
    true
}
