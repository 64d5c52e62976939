//! The order in which the kubelet evicts pods under disk pressure (`rankDiskPressureFunc`).

use std::cmp::Reverse;

use nodewise_host_rules::{
    Host,
    node_storage::{Part, PodParts, PodRef, is_active, layers_problem},
};
use nodewise_proto::v1::{EvictionCandidate, NodeStorage, disk_share::Kind};

use super::Watched;

const MAX_CANDIDATES: usize = 5;

/// The first few pods, and whether something that could change their order was not measured.
///
/// Pods that the kubelet has no figures for go first, then those over their request. Within each group the lower priority
/// goes first, and then the pod that is furthest over. Static and critical pods are passed over.
pub(super) fn eviction_order(
    host: &Host,
    storage: &NodeStorage,
    watched: &Watched,
    by_inodes: bool,
) -> (Vec<EvictionCandidate>, bool) {
    let counts =
        |part: &Part| if part.kind == Kind::WritableLayer { watched.is_container_fs } else { watched.is_node_fs };
    let mut is_partial = !storage.problem.is_empty() || host.context.is_some_and(|context| context.pods_partial);
    let mut ranked = Vec::new();
    for spec in host.api_pods().iter().filter(|pod| is_active(pod)) {
        let pod = PodParts::new(PodRef::new(host, &spec.uid, "", ""), storage);
        if !pod.pod_ref.can_be_evicted() {
            continue;
        }
        let amount = pod.charged(&counts);
        // A pod's log folder is made with its sandbox, and the kubelet has figures from then on.
        let has_no_sandbox = pod.usage.is_none() && spec.phase == "Pending" && layers_problem(storage).is_none();
        is_partial |= amount.problem.is_some() || pod.usage.is_none() && !has_no_sandbox;

        let (used, request) = (if by_inodes { amount.inodes } else { amount.bytes }, spec.ephemeral_request_bytes);
        // No pod can request inodes. A pod that was measured only in part is taken to use something.
        let allowed = if by_inodes { 0 } else { request };
        let is_over = used > allowed || allowed == 0 && amount.problem.is_some();
        // The kubelet subtracts the request in bytes even from a count of inodes.
        let excess = i128::from(used) - i128::from(request);
        let priority = spec.priority.unwrap_or(0);
        let candidate = EvictionCandidate {
            namespace: spec.namespace.clone(),
            pod: spec.name.clone(),
            used_bytes: amount.bytes,
            inodes: amount.inodes,
            request_bytes: request,
            priority,
        };
        ranked.push(((!has_no_sandbox, !(is_over || has_no_sandbox), priority, Reverse(excess)), candidate));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    (ranked.into_iter().take(MAX_CANDIDATES).map(|(_, candidate)| candidate).collect(), is_partial)
}
