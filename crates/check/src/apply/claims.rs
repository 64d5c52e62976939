//! Makes and binds claims, as admission and the volume controllers would.

use std::{cell::OnceCell, sync::Arc};

use nodewise_model::{Cluster, Kind, Object, ObjectReference, PersistentVolumeClaim, Pod, StorageClass};
use nodewise_placement::{FreeVolumes, claim_templates, filters::volume_binding};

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

    let (mut unbound, volumes) = (Vec::new(), OnceCell::new());
    for mut claim in new {
        claim.metadata.creation_timestamp = Some(draft.created);
        if claim.requested_class().is_none() {
            claim.spec.storage_class_name.clone_from(&default);
        }
        if !bind(draft, &volumes, &mut claim) {
            unbound.push(claim.clone());
        }
        draft.put(Object::PersistentVolumeClaim(Arc::new(claim)));
    }
    unbound
}

/// Binds the claim to a volume that suits it, unless its class leaves that to the scheduler. `volumes` indexes the
/// draft's volumes as they were before the first claim was bound.
fn bind(draft: &mut Draft, volumes: &OnceCell<FreeVolumes>, claim: &mut PersistentVolumeClaim) -> bool {
    let (cluster, named) = (&draft.cluster, &claim.spec.volume_name);
    if named.is_empty()
        && cluster.storage_classes.named(claim.class_name()).is_some_and(StorageClass::waits_for_consumer)
    {
        return false;
    }
    let names = match named.as_str() {
        "" => {
            let suiting = volumes.get_or_init(|| FreeVolumes::of(cluster, |_| true)).suiting(claim);
            suiting.into_iter().map(|volume| &volume.metadata.name).collect()
        }
        _ => vec![named],
    };
    let current = names.into_iter().filter_map(|name| cluster.volumes.named(name));
    let suitable = current.filter(|one| volume_binding::suits(one, claim)).min_by_key(|one| &one.metadata.name);
    let Some(mut volume) = suitable.cloned() else { return false };
    let (namespace, name) = (claim.metadata.namespace.clone(), claim.metadata.name.clone());
    volume.spec.claim_ref = Some(ObjectReference { namespace, name, ..ObjectReference::default() });
    (volume.status.phase, claim.status.phase) = ("Bound".into(), "Bound".into());
    claim.spec.volume_name.clone_from(&volume.metadata.name);
    Arc::make_mut(&mut claim.metadata.annotations).insert("pv.kubernetes.io/bind-completed".into(), "yes".into());
    draft.put(Object::PersistentVolume(Arc::new(volume)));
    true
}
