//! The `NodeVolumeLimits` plugin: how many volumes of one CSI driver a node can have attached.

use crate::{
    attachments::{self, Disk},
    deltas::Deltas,
    diagnosis::Diagnosis,
    reason::Reason,
    scheduler::Scheduler,
};

/// `None` means that there is no limit. Before 1.32 the node's allocatable resources could also set one.
pub fn limit(scheduler: &Scheduler, node: usize, driver: &str) -> Option<i64> {
    let snapshot = &scheduler.snapshot;
    let registered = snapshot.nodes.registration(node, driver).and_then(|driver| driver.allocatable.count);
    registered.map(i64::from).or_else(|| {
        let allocatable = (!snapshot.is_at_least(32)).then_some(&snapshot.nodes[node].status.allocatable)?;
        allocatable.get(&format!("attachable-volumes-csi-{driver}")).map(|limit| limit.units())
    })
}

/// Rejects the nodes without a driver that sets `preventPodSchedulingIfMissing`. The API server keeps that field only
/// where the feature is on. A future node with no CSINode is taken to get the driver.
pub(crate) fn filter_missing_drivers<'a>(scheduler: &Scheduler, disks: &[Disk<'a>], diagnosis: &mut Diagnosis<'a>) {
    let (cluster, nodes) = (&scheduler.snapshot.cluster, scheduler.nodes());
    for (driver, _) in attachments::by_driver(disks) {
        if cluster.csi_drivers.named(driver).is_some_and(|object| object.spec.prevent_pod_scheduling_if_missing) {
            let undescribed = (cluster.nodes.len()..nodes.len()).filter(|node| nodes.csi_node(*node).is_none());
            diagnosis.keep(&(nodes.with_driver(driver) | &nodes.set_of(undescribed)), Reason::DriverMissing(driver));
        }
    }
}

/// The disks on each node of a plan. A disk is detached as soon as the last pod that uses it there has left.
#[derive(Debug)]
pub(crate) struct AttachedDisks<'a> {
    scheduler: &'a Scheduler,
    /// By a disk's id.
    users: Deltas<u64>,
    /// By a node and a disk's id.
    users_on_node: Deltas<(usize, u64)>,
    /// By a node and a driver.
    counts: Deltas<(usize, &'a str)>,
}

impl<'a> AttachedDisks<'a> {
    pub fn new(scheduler: &'a Scheduler) -> Self {
        Self { scheduler, users: Deltas::default(), users_on_node: Deltas::default(), counts: Deltas::default() }
    }

    /// Records that a pod with these disks comes to a node (`by` is 1) or leaves it (-1).
    pub fn update(&mut self, node: usize, disks: &[Disk<'a>], by: i32) {
        for &disk in disks {
            let before = self.users_on(node, disk);
            if before == 0 || before + by == 0 {
                self.counts.add((node, disk.driver), by);
            }
            self.users_on_node.add((node, disk.id), by);
            self.users.add(disk.id, by);
        }
    }

    pub fn is_attached_anywhere(&self, disk: Disk) -> bool {
        self.scheduler.attachments().users(disk) + self.users.get(&disk.id) > 0
    }

    /// Whether these disks of one driver would take a node past its limit.
    pub fn would_exceed_limit(&self, node: usize, driver: &'a str, disks: &[Disk]) -> bool {
        let Some(limit) = limit(self.scheduler, node, driver) else { return false };
        let new = disks.iter().filter(|disk| self.users_on(node, **disk) == 0).count() as i64;
        let attached = self.scheduler.attachments().count(node, driver) + self.counts.get(&(node, driver));
        new > 0 && i64::from(attached) + new > limit
    }

    fn users_on(&self, node: usize, disk: Disk) -> i32 {
        self.scheduler.attachments().users_on(node, disk) + self.users_on_node.get(&(node, disk.id))
    }
}
