//! What fills a node's disks, and its mounts.
//!
//! A [`Survey`] finds what there is without entering a volume. Each [`Folder`] is then measured on its own, so that
//! the agent can give each its own schedule. [`read`] does it all once.

mod csi;
#[cfg(target_os = "linux")]
mod deleted_files;
mod disk;
mod folder;
mod hangs;
mod idle_folders;
mod kubelet_dir;
mod mount_index;
mod mounted_volumes;
mod nfs_stalls;
mod node_folders;
mod node_mounts;
mod pinned;
mod pod_folders;
#[cfg(target_os = "linux")]
mod rounding;
mod runtime;
mod survey;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod usage_tests;
mod walk;

use std::{path::Path, time::Instant};

#[cfg(target_os = "linux")]
pub use deleted_files::deleted_files;
pub use disk::disk;
pub use folder::{Folder, Urgency};
pub use hangs::{HangDetector, WatchedMount};
use jiff::Timestamp;
use nodewise_proto::{
    time,
    v1::{Kubelet, NodeContext, NodeStorage, Usage},
};
pub use pinned::pinned_mounts;
pub use survey::Survey;

use crate::HostRoot;

/// Reads all of a node's storage once, apart from the checks that are opt-in.
pub fn read(root: &HostRoot, kubelet: &Kubelet, context: Option<&NodeContext>) -> NodeStorage {
    let Survey { mut storage, folders, watched, image_fs } = Survey::take(root, kubelet, context);
    let measured_time = || root.is_live().then(|| time::to_proto(Timestamp::now()));
    for folder in &folders {
        if let Some(usage) = folder.measure(&|| false) {
            folder.record(Usage { measured_time: measured_time(), ..usage }, &mut storage);
        }
    }
    storage.disk = disk(root, kubelet, Path::new(&kubelet.root_dir));
    storage.runtime.get_or_insert_default().image_disk = image_fs.and_then(|folder| disk(root, kubelet, &folder));
    if let Some(mounts) = storage.mounts.as_mut().filter(|_| root.is_live()) {
        mounts.pinned = pinned_mounts(root, kubelet).0;
        mounts.unresponsive = HangDetector::default().check(root, kubelet, &watched, Instant::now());
    }
    storage
}
