//! emptyDirs, mounts and the disk under them.
//!
//! A [`Survey`] finds what there is without entering a volume. Each [`Volume`] is then measured on its own, so that
//! the agent can give each its own schedule. [`read`] does it all once.

mod csi;
#[cfg(target_os = "linux")]
mod deleted_files;
mod disk;
mod empty_dirs;
mod hangs;
mod idle_folders;
mod kubelet_dir;
mod mount_index;
mod mounted_volumes;
mod pinned;
mod rounding;
mod survey;
#[cfg(test)]
mod tests;
mod walk;

use std::time::Instant;

#[cfg(target_os = "linux")]
pub use deleted_files::deleted_files;
pub use disk::{disk, log_bytes};
pub use empty_dirs::Volume;
pub use hangs::{HangDetector, WatchedMount};
use jiff::Timestamp;
use nodewise_proto::{
    time,
    v1::{EmptyDir, Kubelet, NodeContext, NodeStorage},
};
pub use pinned::pinned_mounts;
pub use survey::Survey;

use crate::HostRoot;

/// Reads all of a node's storage once, apart from the checks that are opt-in.
pub fn read(root: &HostRoot, kubelet: &Kubelet, context: Option<&NodeContext>) -> NodeStorage {
    let Survey { mut storage, volumes, watched } = Survey::take(root, kubelet, context);
    let measured_time = || root.is_live().then(|| time::to_proto(Timestamp::now()));
    let measured = volumes.iter().filter_map(|volume| volume.measure(&|| false));
    storage.empty_dirs = measured.map(|empty_dir| EmptyDir { measured_time: measured_time(), ..empty_dir }).collect();
    storage.log_bytes = log_bytes(root, kubelet);
    storage.disk = disk(root, kubelet);
    if let Some(mounts) = storage.mounts.as_mut().filter(|_| root.is_live()) {
        mounts.pinned = pinned_mounts(root, kubelet);
        mounts.unresponsive = HangDetector::default().check(root, kubelet, &watched, Instant::now());
    }
    storage
}
