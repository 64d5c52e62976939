//! What a dump is found to hold.

use std::{path::PathBuf, sync::Arc};

use nodewise_model::{Kind, Object};

use crate::TypedList;

/// The `apiVersion` of the documents in a snapshot that are not Kubernetes objects.
pub const SNAPSHOT_API_VERSION: &str = "nodewise/v1";
/// That of the documents which were added after release 0.1.0. It passes over them, but refuses a new kind in its own.
pub const LATER_SNAPSHOT_API_VERSION: &str = "nodewise/v1.1";

pub(crate) fn is_of_snapshot(api_version: &str) -> bool {
    [SNAPSHOT_API_VERSION, LATER_SNAPSHOT_API_VERSION].contains(&api_version)
}

/// Something found in a dump.
#[derive(Debug)]
pub enum Item {
    /// An object, with its file and line in `metadata().location`.
    Object(Object),
    Listed(TypedList),
    /// The dump shows that it has this kind from only some namespaces, without showing which it lacks.
    Incomplete(Kind),
    Host(HostTree),
    /// One of a snapshot's own documents, as JSON.
    Snapshot(Vec<u8>),
    /// An object or file that could not be read, with where and why.
    Skipped(String),
    /// What was lost with something that was skipped, where that can be told. Either name may be unknown, and empty.
    Lost {
        kind: Kind,
        namespace: String,
        name: String,
    },
}

/// A copy of a node's root file system.
#[derive(Debug)]
pub struct HostTree {
    pub node: String,
    pub root: PathBuf,
    /// Keeps the temporary folder of a tree from an archive, which is deleted when its last tree is dropped.
    pub(crate) _unpacked: Option<Arc<tempfile::TempDir>>,
}
