//! Tells from the mount table alone which file system a folder of the node is on.

use std::path::{Path, PathBuf};

use crate::mounts::{Device, Layout, Mount};

const MAX_MOUNTS: usize = 1000;
/// Nothing below these is on a disk, and most of a node's mounts are there.
const VOLATILE_FOLDERS: [&str; 4] = ["/dev/", "/proc/", "/run/", "/sys/"];

/// The node's own mounts: those outside the kubelet's root folder and the volatile folders.
#[derive(Debug, Default)]
pub(super) struct NodeMounts {
    mounts: Vec<NodeMount>,
    /// Some mounts were left out, so no path is known to be safe.
    pub is_cut: bool,
}

#[derive(Debug)]
pub(super) struct NodeMount {
    pub point: PathBuf,
    pub device: Device,
    /// Whether a look inside can wait for a server.
    pub can_hang: bool,
    root: PathBuf,
}

/// A folder's place in its file system, which is the same through every bind of it.
#[derive(Debug, PartialEq)]
pub(super) struct Location {
    pub device: Device,
    path: PathBuf,
}

impl Location {
    /// The path from here to another location, if that is this one or below it.
    pub fn path_to<'a>(&self, other: &'a Self) -> Option<&'a Path> {
        other.path.strip_prefix(&self.path).ok().filter(|_| self.device == other.device)
    }
}

/// Whether a path is below one of the folders whose mounts are not kept.
pub(super) fn is_left_out(layout: &Layout, path: &[u8]) -> bool {
    layout.relative(path).is_some() || VOLATILE_FOLDERS.iter().any(|folder| path.starts_with(folder.as_bytes()))
}

impl NodeMounts {
    pub fn note(&mut self, layout: &Layout, mount: &Mount) {
        if is_left_out(layout, &mount.point) {
            return;
        }
        let point = PathBuf::from(&*mount.path());
        self.mounts.pop_if(|covered| covered.point == point);
        if self.mounts.len() == MAX_MOUNTS {
            self.is_cut = true;
            return;
        }
        let (root, can_hang) = (String::from_utf8_lossy(&mount.root), mount.is_remote() || mount.fs_type == "autofs");
        self.mounts.push(NodeMount { point, device: mount.device, can_hang, root: PathBuf::from(&*root) });
    }

    /// The mount that a path without symlinks is on. A copy may have none.
    pub fn holding(&self, path: &Path) -> Option<&NodeMount> {
        let above = self.mounts.iter().filter(|mount| path.starts_with(&mount.point));
        above.max_by_key(|mount| mount.point.as_os_str().len())
    }

    pub fn locate(&self, path: &Path) -> Location {
        match self.holding(path).and_then(|mount| Some((mount, path.strip_prefix(&mount.point).ok()?))) {
            Some((mount, rest)) => Location { device: mount.device, path: mount.root.join(rest) },
            None => Location { device: Device::default(), path: path.into() },
        }
    }

    /// The mount points at or below a folder, by their paths from it.
    pub fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.mounts.iter().filter_map(move |mount| mount.point.strip_prefix(folder).ok())
    }
}
