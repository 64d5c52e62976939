//! The size and free space of the kubelet's file systems.

use std::path::Path;

use nodewise_proto::v1::{Disk, Kubelet};

use crate::HostRoot;

/// The file system that holds one of the node's folders. `None` for a copy, which is on some other disk.
#[cfg(target_os = "linux")]
pub fn disk(root: &HostRoot, kubelet: &Kubelet, folder: &Path) -> Option<Disk> {
    use nix::sys::{stat::stat, statvfs::statvfs};

    let folder = root.resolve(folder).ok().filter(|_| root.is_live())?;
    let (space, device) = (statvfs(&folder).ok()?, stat(&folder).ok()?.st_dev);
    let logs = root.resolve(&kubelet.pod_logs_dir).ok().and_then(|logs| stat(&logs).ok());
    let bytes = |blocks: u64| blocks.saturating_mul(space.fragment_size());
    Some(Disk {
        capacity_bytes: bytes(space.blocks()),
        available_bytes: bytes(space.blocks_available()),
        reserved_bytes: bytes(space.blocks_free().saturating_sub(space.blocks_available())),
        inodes: space.files(),
        free_inodes: space.files_free(),
        holds_logs: logs.is_some_and(|logs| logs.st_dev == device),
        ..Disk::default()
    })
}

/// Only a copy can be read on this system, and that is on some other disk.
#[cfg(not(target_os = "linux"))]
pub fn disk(_root: &HostRoot, _kubelet: &Kubelet, _folder: &Path) -> Option<Disk> {
    None
}
