//! The kubelet's disk, and the pods' logs.

use std::{collections::BTreeMap, time::Duration};

use nodewise_proto::v1::{Disk, Kubelet};

use super::{
    rounding::round_coarsely,
    walk::{self, Budget},
};
use crate::{HostRoot, cgroups::Names};

const MIN_LOG_BYTES: u64 = 1 << 20;
const LOG_BUDGET: Budget = Budget { entries: 10_000, time: Duration::from_secs(1) };

/// `None` for a copy, which is on some other disk.
#[cfg(target_os = "linux")]
pub fn disk(root: &HostRoot, kubelet: &Kubelet) -> Option<Disk> {
    use nix::sys::{stat::stat, statvfs::statvfs};

    let folder = root.resolve(&kubelet.root_dir).ok().filter(|_| root.is_live())?;
    let (space, device) = (statvfs(&folder).ok()?, stat(&folder).ok()?.st_dev);
    let logs = root.resolve(&kubelet.pod_logs_dir).ok().and_then(|logs| stat(&logs).ok());
    Some(Disk {
        capacity_bytes: space.blocks().saturating_mul(space.fragment_size()),
        available_bytes: space.blocks_available().saturating_mul(space.fragment_size()),
        inodes: space.files(),
        free_inodes: space.files_free(),
        holds_logs: logs.is_some_and(|logs| logs.st_dev == device),
        ..Disk::default()
    })
}

/// Only a copy can be read on this system, and that is on some other disk.
#[cfg(not(target_os = "linux"))]
pub fn disk(_root: &HostRoot, _kubelet: &Kubelet) -> Option<Disk> {
    None
}

/// Roughly what each pod's logs take, by its UID. Those that take little are left out.
pub fn log_bytes(root: &HostRoot, kubelet: &Kubelet) -> BTreeMap<String, u64> {
    let Ok(logs) = root.resolve(&kubelet.pod_logs_dir) else { return BTreeMap::new() };
    let names = Names::of_pods(root, kubelet);
    let sizes = names.pods().filter_map(|(uid, pod)| {
        let usage =
            walk::walk(&logs.join(format!("{}_{}_{uid}", pod.namespace, pod.name)), &[], LOG_BUDGET, &|| false)?;
        (usage.bytes >= MIN_LOG_BYTES).then(|| (uid.into(), round_coarsely(usage.bytes)))
    });
    sizes.collect()
}
