//! The claims that controllers make from templates: a StatefulSet's `volumeClaimTemplates`, and a pod's ephemeral volumes.

use std::{cmp::Reverse, sync::Arc};

use nodewise_model::{
    ClaimSource, Cluster, Interner, Kind, Meta, Object, OwnerReference, PersistentVolumeClaim, Pod, PodSpec,
    StorageClass, Volume, Workload, owner,
};

/// A pod's claims that have a template, by name.
fn of_pod<'a>(
    cluster: &'a Cluster,
    pod: &'a Pod,
) -> impl Iterator<Item = (String, &'a Volume, &'a PersistentVolumeClaim)> {
    pod.spec.volumes.iter().filter_map(move |volume| {
        let name = volume.claim_name(&pod.metadata.name)?;
        let template = match &volume.ephemeral {
            Some(source) => &source.volume_claim_template,
            None => {
                let mut templates = owner::controller(cluster, &pod.metadata)?.spec.volume_claim_templates.iter();
                templates.find(|template| name == format!("{}-{}", template.metadata.name, pod.metadata.name))?
            }
        };
        Some((name, volume, template))
    })
}

/// The claims that a template will make for a pod, because they do not exist. If the pod `is_replaced`, so are its
/// ephemeral claims and those that are being deleted.
pub fn to_be_made(cluster: &Cluster, pod: &Pod, is_replaced: bool) -> Vec<PersistentVolumeClaim> {
    let namespace = &pod.metadata.namespace;
    let made = of_pod(cluster, pod).filter(|(name, volume, _)| match cluster.claims.get(namespace, name) {
        Some(claim) => is_replaced && (volume.ephemeral.is_some() || claim.metadata.deletion_timestamp.is_some()),
        None => cluster.coverage(Kind::PersistentVolumeClaim).rules_out(namespace, name),
    });
    let claim = |(name, _, template): (String, _, &PersistentVolumeClaim)| {
        // A snapshot of an earlier release has no templates, and there the old claim shows what they ask for.
        let old = cluster.claims.get(namespace, &name).filter(|_| template.spec.access_modes.is_empty());
        let template = old.unwrap_or(template);
        let class = template.requested_class().or_else(|| Some(&default_classes(cluster).first()?.metadata.name));
        let mut spec = template.spec.clone();
        (spec.storage_class_name, spec.volume_name) = (class.map(Into::into), String::new());
        let owner = OwnerReference { uid: pod.metadata.uid.clone(), controller: true, ..OwnerReference::default() };
        let metadata = Meta { name, namespace: namespace.clone(), owner_references: [owner].into(), ..Meta::default() };
        PersistentVolumeClaim { metadata, spec, ..PersistentVolumeClaim::default() }
    };
    made.map(claim).collect()
}

/// The pod with the ordinal zero that a StatefulSet would make, with a volume for each of its claim templates.
pub fn first_pod(set: &Workload) -> Pod {
    let (name, mut spec) = (format!("{}-0", set.metadata.name), PodSpec::clone(&set.template().spec));
    for template in &set.spec.volume_claim_templates {
        let claim_name = format!("{}-{name}", template.metadata.name);
        let mut volume = Volume::default();
        volume.name.clone_from(&template.metadata.name);
        volume.persistent_volume_claim = Some(ClaimSource { claim_name, read_only: false });
        spec.volumes.retain(|other| other.name != volume.name);
        spec.volumes.push(volume);
    }
    let (kind, owner) = (Kind::StatefulSet.name().into(), set.metadata.name.clone());
    let owner_references = [OwnerReference { kind, name: owner, controller: true, ..OwnerReference::default() }].into();
    let metadata = Meta { name, namespace: set.metadata.namespace.clone(), owner_references, ..Meta::default() };
    Pod { metadata, spec: Arc::new(spec), ..Pod::default() }
}

/// The cluster with these new claims. One whose class binds at once gets a volume in a zone that cannot be foretold, so
/// it is judged as if the class waited for the pod.
pub fn with_claims(cluster: &Cluster, claims: impl IntoIterator<Item = PersistentVolumeClaim>) -> Cluster {
    let (mut cluster, mut interner) = (cluster.clone(), Interner::default());
    for mut claim in claims {
        if let Some(class) = cluster.storage_classes.named(claim.class_name()).filter(|one| !one.waits_for_consumer()) {
            let mut waiting = StorageClass { volume_binding_mode: "WaitForFirstConsumer".into(), ..class.clone() };
            waiting.metadata = Meta { name: format!("{} (for new claims)", class.metadata.name), ..Meta::default() };
            claim.spec.storage_class_name = Some(waiting.metadata.name.clone());
            cluster.put(Object::StorageClass(Arc::new(waiting)), &mut interner);
        }
        cluster.put(Object::PersistentVolumeClaim(Arc::new(claim)), &mut interner);
    }
    cluster
}

/// The default classes, first the one that wins: the newest, and of those the first by name.
pub fn default_classes(cluster: &Cluster) -> Vec<&StorageClass> {
    let mut defaults: Vec<_> = cluster.storage_classes.iter().filter(|class| class.is_default()).collect();
    defaults.sort_by_key(|class| (Reverse(class.metadata.creation_timestamp), &class.metadata.name));
    defaults
}
