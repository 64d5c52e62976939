//! Detects hung mounts from `/proc` and `/sys`, without touching them.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use nodewise_proto::v1::{Kubelet, UnresponsiveMount, VolumeMount};

use super::nfs_stalls::{NfsStalls, Stall};
use crate::{
    HostRoot,
    cgroups::{self, Names},
    mounts::{self, Connection, Device, Mount},
    proc::{self, Status},
};

/// A FUSE queue that has not shrunk for this long counts as stalled.
const STALLED_AFTER: Duration = Duration::from_secs(30);
/// Threads and NFS servers are checked less often than FUSE queues, because that takes far more reading.
const SLOW_CHECK_INTERVAL: Duration = Duration::from_secs(60);

/// A mount that depends on a server or a daemon.
#[derive(Clone, Debug)]
pub struct WatchedMount {
    pub mount: VolumeMount,
    /// The mount point's exact bytes.
    pub point: Vec<u8>,
    pub device: Device,
    /// Whether a `statfs` from here would reach the server. A block device's is answered from memory, and FUSE
    /// without `allow_other` answers only its owner.
    pub can_be_probed: bool,
    is_remote: bool,
    is_fuse: bool,
    connections: Vec<Connection>,
}

impl WatchedMount {
    /// Returns `Some` for any network or FUSE mount, and for a volume on a network block device.
    pub(super) fn of(root: &HostRoot, mount: &Mount, volume: Option<&VolumeMount>) -> Option<Self> {
        let (is_remote, is_fuse) = (mount.is_remote(), mount.is_fuse());
        let has_server = volume.is_some_and(|volume| !volume.servers.is_empty());
        let is_network_disk =
            volume.is_some() && [&b"/dev/rbd"[..], b"/dev/nbd"].iter().any(|of| mount.source.starts_with(of));
        (is_remote || has_server || is_network_disk).then(|| Self {
            mount: volume.cloned().unwrap_or_else(|| mounts::describe(root, mount)),
            point: mount.point.clone(),
            device: mount.device,
            can_be_probed: is_remote && (!is_fuse || mount.option("allow_other").is_some()),
            is_remote,
            is_fuse,
            connections: mounts::connections(root, mount.device),
        })
    }

    /// Whether this is a pod's remote mount. While nothing uses it, only a probe can show that it hangs.
    pub fn needs_probe(&self) -> bool {
        self.is_remote && !self.mount.pod_uid.is_empty()
    }

    /// Reports this mount as unresponsive, with the evidence.
    pub fn unresponsive(&self, sign: String, certain: bool) -> UnresponsiveMount {
        UnresponsiveMount { mount: Some(self.mount.clone()), sign, certain }
    }

    /// The fault of a device whose connections are all down. With multipath, one that is up is enough.
    fn connection_fault(&self, root: &HostRoot) -> Option<String> {
        self.connections.iter().map(|connection| connection.fault(root)).collect::<Option<Vec<_>>>()?.pop()
    }
}

/// Compares each check with the one before, because waiting is normal and only waiting without progress is a hang.
#[derive(Debug, Default)]
pub struct HangDetector {
    /// For each FUSE connection, the number of waiting requests and the time since which that number has not fallen.
    queues: BTreeMap<Device, (u64, Instant)>,
    /// The threads in uninterruptible sleep, with their counts of context switches.
    blocked_threads: BTreeMap<u32, String>,
    /// By pod UID, the command of a thread that did not wake between two checks.
    stuck: BTreeMap<String, String>,
    nfs_stalls: NfsStalls,
    last_slow_check: Option<Instant>,
}

impl HangDetector {
    pub fn check(
        &mut self,
        root: &HostRoot,
        kubelet: &Kubelet,
        watched: &[WatchedMount],
        now: Instant,
    ) -> Vec<UnresponsiveMount> {
        self.check_fuse_queues(root, watched, now);
        if self.last_slow_check.is_none_or(|seen| now - seen >= SLOW_CHECK_INTERVAL) {
            self.last_slow_check = Some(now);
            self.check_threads(root, kubelet, watched);
            self.nfs_stalls.check(root, kubelet, watched);
        }
        watched.iter().filter_map(|watched| self.judge(root, watched, now)).collect()
    }

    fn judge(&self, root: &HostRoot, watched: &WatchedMount, now: Instant) -> Option<UnresponsiveMount> {
        if let Some(fault) = watched.connection_fault(root) {
            return Some(watched.unresponsive(fault, true));
        }
        if let Some(Stall { was_connected }) = self.nfs_stalls.of(watched) {
            let connection = if was_connected { "" } else { ", and the node cannot connect to it" };
            let sign = format!("requests to its NFS server have had no reply for a minute{connection}");
            return Some(watched.unresponsive(sign, !was_connected));
        }
        let sign = if self.queues.get(&watched.device).is_some_and(|(_, since)| now - *since >= STALLED_AFTER) {
            format!("requests to its FUSE daemon have been waiting for over {} s", STALLED_AFTER.as_secs())
        } else {
            format!("the pod's process {} is stuck in uninterruptible sleep", self.stuck.get(&watched.mount.pod_uid)?)
        };
        Some(watched.unresponsive(sign, false))
    }

    fn check_fuse_queues(&mut self, root: &HostRoot, watched: &[WatchedMount], now: Instant) {
        let queue = |device: Device| {
            let connection = u64::from(device.major) << 20 | u64::from(device.minor);
            let text = root.read_text(format!("/sys/fs/fuse/connections/{connection}/waiting"), 32).ok()?;
            let waiting: u64 = text.trim().parse().ok().filter(|waiting| *waiting > 0)?;
            let stalled = self.queues.get(&device).filter(|(before, _)| waiting >= *before);
            Some((device, (waiting, stalled.map_or(now, |(_, since)| *since))))
        };
        self.queues = watched.iter().filter(|watched| watched.is_fuse).filter_map(|fuse| queue(fuse.device)).collect();
    }

    fn check_threads(&mut self, root: &HostRoot, kubelet: &Kubelet, watched: &[WatchedMount]) {
        let before = std::mem::take(&mut self.blocked_threads);
        self.stuck.clear();
        let users: BTreeSet<&str> = watched.iter().map(|at| &*at.mount.pod_uid).filter(|uid| !uid.is_empty()).collect();
        if users.is_empty() {
            return;
        }
        let members = cgroups::members(root, &Names::of_pods(root, kubelet)).unwrap_or_default();
        for (pid, member) in members.into_iter().filter(|(_, member)| users.contains(&*member.pod_uid)) {
            for thread in proc::threads(root, pid) {
                let Some((command, switches)) = blocked_thread(root, pid, thread) else { continue };
                if before.get(&thread) == Some(&switches) {
                    self.stuck.entry(member.pod_uid.clone()).or_insert(command);
                }
                self.blocked_threads.insert(thread, switches);
            }
        }
    }
}

/// The command and context switches of a thread in uninterruptible sleep.
fn blocked_thread(root: &HostRoot, pid: u32, thread: u32) -> Option<(String, String)> {
    let status = Status::of_thread(root, pid, thread)?;
    status.field("State").filter(|state| state.starts_with('D'))?;
    Some((status.field("Name")?.into(), status.field("voluntary_ctxt_switches")?.into()))
}
