//! Whether a node's agent sees a volume mounted, which tells a real attachment from a stale one.

use std::fmt;

use nodewise_findings::Gap;
use nodewise_model::{PersistentVolume, SignedDuration, Timestamp};
use nodewise_proto::v1::MountSummary;

use super::disk::DiskId;
use crate::World;

/// One heartbeat and some slack. Other rules trust a report for longer, but this one can permit a forced detach.
const MAX_SILENCE: SignedDuration = SignedDuration::from_secs(45);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::volumes) enum MountState {
    Mounted,
    /// The node has unmounted it, and this pod still has a private copy of the mount.
    Pinned(String),
    NotMounted,
    Unknown(Gap),
}

impl MountState {
    pub fn of(world: &World, node: &str, volume: &PersistentVolume) -> Self {
        mount_table(world, node).map_or_else(Self::Unknown, |table| Self::in_table(world, node, table, volume))
    }

    fn in_table(world: &World, node: &str, table: &MountSummary, volume: &PersistentVolume) -> Self {
        let Some(mounted) = &table.mounted_volumes else { return Self::Unknown(Gap::AgentLacksObservation) };
        let (name, folder) = (&volume.metadata.name, DiskId::of(volume).staging_folder());
        if mounted.names.contains(name) || folder.as_ref().is_some_and(|own| mounted.staged_handle_hashes.contains(own))
        {
            return Self::Mounted;
        }
        let is_own = |part: &str| part == name || Some(part) == folder.as_deref();
        if let Some(copy) = table.pinned.iter().find(|copy| copy.path.split('/').any(is_own)) {
            return Self::Pinned(format!("{}/{}", copy.namespace, copy.pod));
        }
        if !world.observation(node).is_ok_and(|observation| observation.live) {
            Self::Unknown(Gap::NeedsLiveNode)
        } else if just_heard(world, node).is_none() {
            Self::Unknown(Gap::AgentSilent)
        } else if mounted.copies_unknown {
            Self::Unknown(Gap::unreadable("containers have not all been searched for copies of the mount"))
        } else if folder.is_none() {
            Self::Unknown(Gap::unreadable("the folder in which this volume is staged is not known"))
        } else {
            Self::NotMounted
        }
    }

    pub fn is_mounted(&self) -> Option<bool> {
        match self {
            Self::Mounted | Self::Pinned(_) => Some(true),
            Self::NotMounted => Some(false),
            Self::Unknown(_) => None,
        }
    }
}

fn mount_table<'a>(world: &'a World, node: &str) -> Result<&'a MountSummary, Gap> {
    let storage = world.storage(node)?;
    let table = storage.mounts.as_ref().ok_or(Gap::StorageNotScanned)?;
    let problem = [&storage.problem, &table.problem].into_iter().find(|problem| !problem.is_empty());
    problem.map_or(Ok(table), |problem| Err(Gap::unreadable(problem)))
}

/// When the node's agent was last heard from, unless it has missed a heartbeat since.
pub(super) fn just_heard(world: &World, node: &str) -> Option<Timestamp> {
    world.heard.named(node).copied().filter(|heard| world.now.duration_since(*heard) <= MAX_SILENCE)
}

impl fmt::Display for MountState {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mounted => write!(out, "the node's mount table has it, so the attachment is real"),
            Self::Pinned(pod) => write!(out, "the node has unmounted it, but pod {pod} still has a copy of the mount"),
            Self::NotMounted => write!(out, "the node's agent sees no mount of it"),
            Self::Unknown(gap) => write!(out, "whether it is still mounted there is not known: {gap}"),
        }
    }
}
