//! Waiting for the kubelet's mount table to change.

use std::{fs::File, future, io};

use nodewise_host::{HostRoot, mounts};
use nodewise_proto::v1::Kubelet;
use tokio::io::{Interest, unix::AsyncFd};

/// Holds the table's descriptor, and no volume. Open it before reading the table, so that no change is missed.
#[derive(Debug, Default)]
pub struct MountChanges(Option<AsyncFd<File>>);

impl MountChanges {
    /// Where the table cannot be polled, as in a copied tree, it never signals.
    pub fn open(root: &HostRoot, kubelet: &Kubelet) -> Self {
        #[expect(
            deprecated,
            reason = "its replacement is unsafe; a `File` owns its descriptor, which makes this sound"
        )]
        let watch = || -> io::Result<_> { AsyncFd::with_interest(mounts::open(root, kubelet)?, Interest::PRIORITY) };
        Self(watch().ok())
    }

    /// Returns once something has been mounted or unmounted since the last call. Safe to cancel.
    pub async fn changed(&self) {
        if let Some(table) = &self.0
            && let Ok(mut change) = table.ready(Interest::PRIORITY).await
        {
            return change.clear_ready();
        }
        future::pending().await
    }
}
