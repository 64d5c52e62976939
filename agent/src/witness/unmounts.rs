//! When each volume is unmounted. Only `/proc` is read, so a mount that hangs cannot hold the witness.
//!
//! The kernel takes a mount out of the table first, and only then waits for its server to take what is unwritten and to
//! end the session. So a volume counts as unmounted only once the `umount` that names it has ended too.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use jiff::Timestamp;
use nodewise_host::{HostRoot, mounts};
use nodewise_proto::{
    time::to_proto,
    v1::{Kubelet, VolumeMount, WatchedMount},
};
use nodewise_tasks::blocking;
use tokio::{sync::watch, time::sleep};

use crate::mount_changes::MountChanges;

/// How often a `umount` that has not ended is looked for again.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// The mounts as last seen, or why they cannot be. `None` until the first look.
pub type Mounts = Option<Result<Vec<WatchedMount>, String>>;

/// Follows the volumes that are mounted now, until none is left.
pub async fn follow(root: HostRoot, kubelet: Kubelet, sender: watch::Sender<Mounts>) {
    let (root, kubelet) = (&root, &kubelet);
    let changes = MountChanges::open(root, kubelet).await;
    let first = mounted(root, kubelet).await.map(|mounts| mounts.into_iter().map(watched).collect::<Vec<_>>());
    sender.send_replace(Some(first.clone()));
    let Ok(mounts) = first else { return };
    let mut tracker = UnmountTracker { mounts, under_way: BTreeMap::new() };
    while tracker.mounts.iter().any(|mount| mount.unmount_time.is_none()) {
        tokio::select! {
            () = changes.changed() => {}
            () = sleep(POLL_INTERVAL), if !tracker.under_way.is_empty() => {}
        }
        let now = Timestamp::now();
        let Ok(left) = mounted(root, kubelet).await else { continue };
        let gone = tracker.gone_from(&left);
        if gone.is_empty() {
            continue;
        }
        let root = root.clone();
        let unmounting = blocking(move || mounts::being_unmounted(&root)).await;
        if tracker.record(&gone, &unmounting, now) {
            sender.send_replace(Some(Ok(tracker.mounts.clone())));
        }
    }
}

struct UnmountTracker {
    mounts: Vec<WatchedMount>,
    /// The paths that have left the table while their `umount` still runs, with when it was last seen.
    under_way: BTreeMap<String, Timestamp>,
}

impl UnmountTracker {
    /// The paths that are not in the table, and have no unmount time yet.
    fn gone_from(&self, table: &[VolumeMount]) -> BTreeSet<String> {
        let pending = self.mounts.iter().filter(|mount| mount.unmount_time.is_none());
        pending.filter(|mount| table.iter().all(|it| it.path != mount.path)).map(|mount| mount.path.clone()).collect()
    }

    /// Returns whether an unmount has ended. Its time is that of the look before, so that polling never makes it late.
    fn record(&mut self, gone: &BTreeSet<String>, unmounting: &BTreeSet<String>, now: Timestamp) -> bool {
        let mut has_news = false;
        for mount in self.mounts.iter_mut().filter(|mount| gone.contains(&mount.path)) {
            if unmounting.contains(&mount.path) {
                self.under_way.insert(mount.path.clone(), now);
            } else {
                mount.unmount_time = Some(to_proto(self.under_way.remove(&mount.path).unwrap_or(now)));
                has_news = true;
            }
        }
        has_news
    }
}

async fn mounted(root: &HostRoot, kubelet: &Kubelet) -> Result<Vec<VolumeMount>, String> {
    let (root, kubelet) = (root.clone(), kubelet.clone());
    let read = blocking(move || mounts::volumes(&root, &kubelet)).await;
    read.map_err(|error| format!("the mount table cannot be read: {error}"))
}

fn watched(VolumeMount { path, pod_uid, volume, driver, .. }: VolumeMount) -> WatchedMount {
    WatchedMount { path, pod_uid, volume, driver, unmount_time: None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_volume_that_has_left_the_table_is_not_unmounted_while_its_umount_waits() {
        let volume = |path: &str| VolumeMount { path: path.into(), ..VolumeMount::default() };
        let mounts = ["/quick", "/slow", "/kept"].map(volume).map(watched).into();
        let mut tracker = UnmountTracker { mounts, under_way: BTreeMap::new() };
        let mut look = |second, unmounting: &[&str]| {
            let (gone, now) = (tracker.gone_from(&[volume("/kept")]), Timestamp::from_second(second).unwrap());
            let has_news = tracker.record(&gone, &unmounting.iter().map(|path| (*path).into()).collect(), now);
            (has_news, tracker.mounts.iter().map(|mount| Some(mount.unmount_time?.seconds)).collect::<Vec<_>>())
        };
        assert_eq!(look(1, &["/slow"]), (true, vec![Some(1), None, None]));
        assert_eq!(look(2, &["/slow"]), (false, vec![Some(1), None, None]));
        assert_eq!(look(3, &[]), (true, vec![Some(1), Some(2), None]));
    }
}
