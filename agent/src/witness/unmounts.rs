//! When each volume is unmounted. Only the mount table is read, so a mount that hangs cannot hold the witness.

use jiff::Timestamp;
use nodewise_host::{HostRoot, mounts};
use nodewise_proto::{
    time::to_proto,
    v1::{Kubelet, VolumeMount, WatchedMount},
};
use tokio::sync::watch;

use crate::storage_scan::MountChanges;

/// The mounts as last seen, or why they cannot be. `None` until the first look.
pub type Mounts = Option<Result<Vec<WatchedMount>, String>>;

/// Follows the volumes that are mounted now, for as long as the receiver lives.
pub fn follow(root: HostRoot, kubelet: Kubelet) -> watch::Receiver<Mounts> {
    let (sender, receiver) = watch::channel(None);
    tokio::spawn(async move {
        tokio::select! {
            () = sender.closed() => {}
            () = keep_current(&root, &kubelet, &sender) => {}
        }
    });
    receiver
}

async fn keep_current(root: &HostRoot, kubelet: &Kubelet, sender: &watch::Sender<Mounts>) {
    let changes = MountChanges::open(root, kubelet);
    let first = mounted(root, kubelet).await.map(|mounts| mounts.into_iter().map(watched).collect::<Vec<_>>());
    sender.send_replace(Some(first.clone()));
    let Ok(mut mounts) = first else { return };
    while mounts.iter().any(|mount| mount.unmount_time.is_none()) {
        changes.changed().await;
        let now = to_proto(Timestamp::now());
        let Ok(left) = mounted(root, kubelet).await else { continue };
        let is_gone =
            |mount: &&mut WatchedMount| mount.unmount_time.is_none() && left.iter().all(|it| it.path != mount.path);
        if mounts.iter_mut().filter(is_gone).map(|mount| mount.unmount_time = Some(now)).count() > 0 {
            sender.send_replace(Some(Ok(mounts.clone())));
        }
    }
}

async fn mounted(root: &HostRoot, kubelet: &Kubelet) -> Result<Vec<VolumeMount>, String> {
    let (root, kubelet) = (root.clone(), kubelet.clone());
    let read = tokio::task::spawn_blocking(move || mounts::volumes(&root, &kubelet)).await;
    read.unwrap_or_else(|error| Err(error.into())).map_err(|error| format!("the mount table cannot be read: {error}"))
}

fn watched(VolumeMount { path, pod_uid, volume, driver, .. }: VolumeMount) -> WatchedMount {
    WatchedMount { path, pod_uid, volume, driver, unmount_time: None }
}
