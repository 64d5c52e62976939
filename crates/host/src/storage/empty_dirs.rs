//! Finding and measuring emptyDirs.

use std::path::PathBuf;

use nodewise_proto::v1::EmptyDir;

use super::{
    table::EmptyDirMounts,
    walk::{self, Budget, Gap, Usage},
};

/// An emptyDir that can be measured. It holds no descriptor.
#[derive(Clone, Debug)]
pub struct Volume {
    pub pod_uid: String,
    pub name: String,
    pub(super) namespace: String,
    pub(super) pod: String,
    /// As it is found from here.
    pub(super) path: PathBuf,
    pub(super) mounts: EmptyDirMounts,
}

impl Volume {
    /// Walks it. `None` if it has gone, or `stop`, which is asked about every millisecond, said to give up.
    pub fn measure(&self, stop: &dyn Fn() -> bool) -> Option<EmptyDir> {
        let usage = match &self.mounts.covered_by {
            Some(fs_type) => Usage { gap: Some(Gap::Covered(fs_type.clone())), ..Usage::default() },
            None => walk::walk(&self.path, &self.mounts.nested, Budget::VOLUME, stop)?,
        };
        Some(EmptyDir {
            namespace: self.namespace.clone(),
            pod: self.pod.clone(),
            pod_uid: self.pod_uid.clone(),
            volume: self.name.clone(),
            medium: self.mounts.medium.into(),
            used_bytes: usage.bytes,
            inodes: usage.inodes,
            partial: usage.gap.is_some(),
            problem: usage.gap.map(|gap| gap.to_string()).unwrap_or_default(),
            ..EmptyDir::default()
        })
    }
}
