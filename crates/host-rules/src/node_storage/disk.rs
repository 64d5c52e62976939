//! What fills a node's disk, and which pods the kubelet evicts when it is full (`pkg/kubelet/eviction`).

use std::{cmp::Reverse, collections::BTreeMap};

use nodewise_model::Quantity;
use nodewise_proto::v1::{DeletedFiles, EvictionCandidate, NodeDisk};

use super::{
    bytes::sum,
    limits::Usage,
    pods::{PodRef, is_active},
};
use crate::Host;

const MAX_EVICTION_CANDIDATES: usize = 5;

/// `None` if the host's storage has not been looked at, or none of it could be seen.
pub fn node_disk(host: &Host) -> Option<NodeDisk> {
    let storage = host.observation.storage.as_ref()?;
    if !storage.problem.is_empty() && storage.empty_dirs.is_empty() {
        return None;
    }
    let on_disk = storage.empty_dirs.iter().filter(|measured| Usage::new(host, storage, measured).medium().is_empty());
    let empty_dirs_partial = !storage.problem.is_empty() || on_disk.clone().any(|measured| measured.partial);
    let empty_dirs: Vec<(&str, u64)> = on_disk.map(|measured| (&*measured.pod_uid, measured.used_bytes)).collect();
    let logs: Vec<(&str, u64)> = storage.log_bytes.iter().map(|(uid, bytes)| (&**uid, *bytes)).collect();

    let total = |of: &[(&str, u64)]| sum(of.iter().map(|(_, bytes)| *bytes));
    let log_bytes = if storage.disk.is_none_or(|disk| disk.holds_logs) { total(&logs) } else { 0 };
    let deleted_file_bytes = storage.deleted_files.as_ref().filter(|files| files.problem.is_empty()).map(held_bytes);
    let explained = sum([total(&empty_dirs), log_bytes, deleted_file_bytes.unwrap_or(0)]);
    let in_use = storage.disk.map(|disk| disk.capacity_bytes.saturating_sub(disk.available_bytes));
    let eviction_threshold_bytes = storage.disk.and_then(|disk| threshold(host, disk.capacity_bytes));
    Some(NodeDisk {
        node: host.node.into(),
        disk: storage.disk,
        eviction_threshold_bytes,
        is_below_threshold: storage
            .disk
            .zip(eviction_threshold_bytes)
            .map(|(disk, bytes)| disk.available_bytes < bytes),
        empty_dir_bytes: total(&empty_dirs),
        empty_dirs_partial,
        log_bytes,
        deleted_file_bytes,
        other_bytes: in_use.map(|bytes| bytes.saturating_sub(explained)),
        eviction_order: eviction_order(host, empty_dirs.into_iter().chain(logs)),
        file_systems: Vec::new(),
        layers_problem: String::new(),
    })
}

pub(super) fn held_bytes(files: &DeletedFiles) -> u64 {
    sum(files.holders.iter().map(|holder| holder.bytes))
}

fn threshold(host: &Host, capacity: u64) -> Option<u64> {
    let setting = host.kubelet.eviction_hard.get("nodefs.available")?;
    match setting.strip_suffix('%') {
        // The kubelet's `parseThresholdStatement` ignores a threshold of 0% or 100%.
        Some("0" | "100") => None,
        Some(percent) => Some((capacity as f64 * percent.parse::<f64>().ok()? / 100.0) as u64),
        None => setting.parse::<Quantity>().ok()?.units().try_into().ok(),
    }
}

/// Mirrors the kubelet's `rankDiskPressureFunc`: pods over their request first, then by lower priority, and then by
/// how far they are over.
fn eviction_order<'a>(host: &Host, usage: impl Iterator<Item = (&'a str, u64)>) -> Vec<EvictionCandidate> {
    let mut used: BTreeMap<&str, u64> = BTreeMap::new();
    for (uid, bytes) in usage {
        let total = used.entry(uid).or_default();
        *total = total.saturating_add(bytes);
    }
    let pods = host.api_pods().iter().filter(|pod| is_active(pod));
    let evictable = pods.filter(|pod| PodRef::new(host, &pod.uid, "", "").can_be_evicted());
    let mut order: Vec<EvictionCandidate> = evictable
        .map(|pod| EvictionCandidate {
            namespace: pod.namespace.clone(),
            pod: pod.name.clone(),
            used_bytes: used.get(&*pod.uid).copied().unwrap_or(0),
            request_bytes: pod.ephemeral_request_bytes,
            priority: pod.priority.unwrap_or(0),
            inodes: 0,
        })
        .collect();
    order.sort_by_key(|pod| {
        // Every pod uses a little space that is not measured here, so one with no request is always over it.
        let is_within = pod.request_bytes > 0 && pod.used_bytes <= pod.request_bytes;
        (is_within, pod.priority, Reverse(i128::from(pod.used_bytes) - i128::from(pod.request_bytes)))
    });
    order.truncate(MAX_EVICTION_CANDIDATES);
    order
}
