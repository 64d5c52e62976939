//! A node's file tree for tests.

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use nodewise_proto::v1::Kubelet;
use tempfile::TempDir;

use crate::HostRoot;

pub struct Tree {
    pub root: HostRoot,
    pub kubelet: Kubelet,
    _folder: TempDir,
}

impl Tree {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir_all(folder.path().join("var/lib/kubelet/pods")).unwrap();
        let kubelet =
            Kubelet { root_dir: "/var/lib/kubelet".into(), pod_logs_dir: "/var/log/pods".into(), ..Kubelet::default() };
        Self { root: HostRoot::new(folder.path()), kubelet, _folder: folder }
    }

    /// Adds the files of a recording in `crates/host/recorded`, over those that are there.
    pub fn replay(&self, recording: &str) {
        for entry in format!("\n{recording}").split("\n==> ").skip(1) {
            let (header, contents) = entry.split_once(" <==\n").unwrap();
            match header.split_once(" -> ") {
                Some((path, target)) => self.link(path, target),
                None if header.ends_with('/') => fs::create_dir_all(self.path(header)).unwrap(),
                None => self.write(header, contents),
            }
        }
    }

    /// Where a path on the node is found from here. Its parent is made.
    pub fn path(&self, path: &str) -> PathBuf {
        let path = self.root.path().join(path.trim_start_matches('/'));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(path), contents).unwrap();
    }

    pub fn link(&self, path: &str, target: &str) {
        symlink(target, self.path(path)).unwrap();
    }

    /// A device-mapper device on one iSCSI disk, laid out as in sysfs.
    pub fn iscsi_disk(&self, device: &str, portal: &str, state: &str) {
        let disk = "/sys/devices/platform/host2/session3/target2:0:0/2:0:0:1/block/sdb";
        self.write(&format!("{disk}/dev"), "8:16\n");
        self.link("/sys/devices/virtual/block/dm-0/slaves/sdb", disk);
        self.link(&format!("/sys/dev/block/{device}"), "../../devices/virtual/block/dm-0");
        self.write("/sys/class/iscsi_connection/connection3:0/persistent_address", format!("{portal}\n"));
        self.write("/sys/class/iscsi_session/session3/state", format!("{state}\n"));
    }
}
