//! Where Karpenter thinks that a pod's volumes let it run (`VolumeTopology`), and what they attach (`VolumeUsage`).

use nodewise_model::{Cluster, HOSTNAME_LABEL, PersistentVolume, PersistentVolumeClaim, Pod};
use nodewise_placement::translation::Plugin;

use super::requirements::Requirements;

/// The alternatives multiply with each volume, and anyone who can create a pod can give it many.
const MAX_ALTERNATIVES: usize = 64;

/// A claim's CSI driver, namespace and name.
pub type Attachment<'a> = (&'a str, &'a str, &'a str);

fn claims<'a>(cluster: &'a Cluster, pod: &'a Pod) -> impl Iterator<Item = &'a PersistentVolumeClaim> {
    let names = pod.spec.volumes.iter().filter_map(|volume| volume.claim_name(&pod.metadata.name));
    names.filter_map(|name| cluster.claims.get(&pod.metadata.namespace, &name))
}

pub fn has_claims(pod: &Pod) -> bool {
    pod.spec.volumes.iter().any(|volume| volume.persistent_volume_claim.is_some() || volume.ephemeral.is_some())
}

/// The labels that a node needs for all of the pod's volumes. Any one alternative is enough, and there is none if the
/// volumes contradict each other.
pub fn alternatives<'a>(cluster: &'a Cluster, pod: &'a Pod) -> Vec<Requirements<'a>> {
    let of_volumes = claims(cluster, pod).map(|claim| of_claim(cluster, claim)).filter(|terms| !terms.is_empty());
    of_volumes.fold(vec![Requirements::default()], |so_far, terms| {
        let pairs = so_far.iter().flat_map(|earlier| terms.iter().map(move |term| (earlier, term)));
        let agreeing = pairs.filter(|(earlier, term)| earlier.agrees_with(term));
        agreeing.map(|(earlier, term)| earlier.and(term)).take(MAX_ALTERNATIVES).collect()
    })
}

fn of_claim<'a>(cluster: &'a Cluster, claim: &PersistentVolumeClaim) -> Vec<Requirements<'a>> {
    let volume = cluster.volumes.named(&claim.spec.volume_name);
    let terms = match claim.spec.volume_name.is_empty() {
        true => cluster.storage_classes.named(claim.class_name()).map(|class| &class.allowed_topologies[..]),
        false => volume.and_then(PersistentVolume::affinity),
    };
    // No new node could have the hostname of a local volume, so Karpenter disregards it.
    let is_local =
        volume.is_some_and(|volume| volume.spec.source.local.is_some() || volume.spec.source.host_path.is_some());
    let terms = terms.into_iter().flatten().map(|term| &term.match_expressions).filter(|term| !term.is_empty());
    terms.map(|term| Requirements::of(term.iter().filter(|one| !is_local || one.key != HOSTNAME_LABEL))).collect()
}

pub fn attachments<'a>(cluster: &'a Cluster, pod: &'a Pod) -> Vec<Attachment<'a>> {
    let driver = |claim: &PersistentVolumeClaim| -> Option<&'a str> {
        if claim.spec.volume_name.is_empty() {
            let provisioner = &cluster.storage_classes.named(claim.class_name())?.provisioner;
            return Some(Plugin::named(provisioner).map_or(provisioner, |plugin| plugin.driver));
        }
        let source = &cluster.volumes.named(&claim.spec.volume_name)?.spec.source;
        let of_plugin =
            || Plugin::of(source).map(|(plugin, _)| plugin.driver).filter(|name| *name == "ebs.csi.aws.com");
        source.csi.as_ref().map(|csi| csi.driver.as_str()).or_else(of_plugin)
    };
    let of_claim =
        |claim: &'a PersistentVolumeClaim| Some((driver(claim)?, &*claim.metadata.namespace, &*claim.metadata.name));
    claims(cluster, pod).filter_map(of_claim).collect()
}
