//! Follows a pod's `spec.resourceClaims` to the ResourceClaims.

use nodewise_model::{Cluster, Pod, PodResourceClaim, ResourceClaim};

/// One of a pod's claims.
pub struct PodClaim<'a> {
    /// The ResourceClaim's name, or the pod's own name for it while it has not been made.
    pub name: &'a str,
    pub object: Option<&'a ResourceClaim>,
    /// It is made from a template, so a replacement of the pod gets a new one.
    pub is_generated: bool,
}

/// Mirrors `resourceclaim.Name`.
pub fn claims_of<'a>(cluster: &'a Cluster, pod: &'a Pod) -> impl Iterator<Item = PodClaim<'a>> {
    pod.spec.resource_claims.iter().filter_map(|PodResourceClaim { name, resource_claim_name }| {
        let is_generated = resource_claim_name.is_empty();
        let name = match pod.status.resource_claim_statuses.iter().find(|status| status.name == *name) {
            _ if !is_generated => resource_claim_name,
            Some(status) if status.resource_claim_name.is_empty() => return None,
            Some(status) => &status.resource_claim_name,
            None => return Some(PodClaim { name, object: None, is_generated }),
        };
        Some(PodClaim { name, object: cluster.resource_claims.get(&pod.metadata.namespace, name), is_generated })
    })
}
