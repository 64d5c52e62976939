//! emptyDirs, mounts, and what fills a node's disk.

mod bytes;
mod csi_kubelet_dir_mismatch;
mod deleted_files_held;
mod emptydir_near_limit;
mod limits;
mod mount_leak;
mod mount_unresponsive;
mod orphan_pod_directory;
mod pod_usage;
mod pods;
mod scan;
#[cfg(test)]
mod tests;
mod volume_not_mounted;

pub use bytes::{mebibytes, sum, tenths};
pub use deleted_files_held::held_bytes;
pub use limits::empty_dirs;
pub use pod_usage::{Amount, Part, PodParts, layers_problem, pod_storage, pods_seen};
pub(crate) use pods::lost_on_restart;
pub use pods::{PodRef, is_active, mounts, size_limit_patch};

use crate::Rule;

pub const RULES: &[&Rule] = &[
    &emptydir_near_limit::RULE,
    &deleted_files_held::RULE,
    &mount_unresponsive::RULE,
    &mount_leak::RULE,
    &orphan_pod_directory::RULE,
    &volume_not_mounted::RULE,
    &csi_kubelet_dir_mismatch::RULE,
];
