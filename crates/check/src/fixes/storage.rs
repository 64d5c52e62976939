//! Fixes for classes and claims. On a cluster these fields cannot be edited, so the rules give no patch.

use nodewise_model::{Object, PersistentVolumeClaim};
use nodewise_placement::{Nodes, claim_templates::default_classes};
use serde_json::{Value, json};

use super::Edit;
use crate::{difference::Change, manifest::Manifest};

/// Has a class make each volume where its pod is.
pub(super) fn follow_pods(manifest: &Manifest, change: &Change) -> Option<Edit> {
    let Object::StorageClass(class) = &manifest.object else { return None };
    // The model keeps only the parameters that choose a zone.
    let parameters: Value = class.parameters.keys().map(|key| (key.clone(), Value::Null)).collect();
    let mut fields = json!({"volumeBindingMode": "WaitForFirstConsumer", "parameters": parameters});
    if Nodes::of(&change.world.cluster).matching_labels(&class.allowed_topologies).is_clear() {
        fields["allowedTopologies"] = Value::Null;
    }
    let mut advice = String::from("Let each volume follow its pod, or name only zones that have nodes.");
    if manifest.as_stored(&change.world.cluster).is_some() {
        advice +=
            " These fields cannot be edited, so the class must be deleted and made again. Its volumes are not touched.";
    }
    Some(Edit { advice, fields })
}

/// Gives a class that exists to a claim, or to a StatefulSet's claim templates.
pub(super) fn name_a_class(manifest: &Manifest, change: &Change) -> Option<Edit> {
    let cluster = &change.after.stored.cluster;
    let defaults = default_classes(cluster);
    let class =
        &defaults.iter().copied().chain(cluster.storage_classes.iter()).find(|class| class.provisions())?.metadata.name;
    let lacks_class = |claim: &&PersistentVolumeClaim| {
        claim.requested_class().map_or(defaults.is_empty(), |name| cluster.storage_classes.named(name).is_none())
    };
    let spec = json!({"storageClassName": class});
    let fields = match &manifest.object {
        Object::PersistentVolumeClaim(_) => json!({"spec": spec}),
        Object::StatefulSet(set) => {
            let templates = set.spec.volume_claim_templates.iter().filter(lacks_class);
            let templates: Vec<_> =
                templates.map(|claim| json!({"metadata": {"name": claim.metadata.name}, "spec": spec})).collect();
            json!({"spec": {"volumeClaimTemplates": Some(templates).filter(|all| !all.is_empty())?}})
        }
        _ => return None,
    };
    Some(Edit {
        advice: format!("Name a class that exists, such as {class}, or add the missing one to the manifests."),
        fields,
    })
}
