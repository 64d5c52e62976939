//! Maps a process to its pod and container, without the API.
//!
//! It reads cgroup v1 and v2, the systemd and cgroupfs drivers, containerd, CRI-O and cri-dockerd, and paths that are
//! relative to the reader's own cgroup namespace.

mod names;
mod path;

use std::io;

pub use names::{CONTAINER_LOGS, ContainerName, Names, PodName};
pub use path::Member;

use crate::{HostRoot, proc};

/// The pod and container of a process. Returns `None` for a process outside any pod, one that has exited, and one in
/// the reader's own cgroup namespace.
pub fn member(root: &HostRoot, names: &Names, pid: u32) -> Option<Member> {
    path::member(proc::cgroups(root, pid)?, names)
}

/// Every process that belongs to a pod, in PID order.
pub fn members(root: &HostRoot, names: &Names) -> io::Result<Vec<(u32, Member)>> {
    Ok(proc::pids(root)?.into_iter().filter_map(|pid| Some((pid, member(root, names, pid)?))).collect())
}

#[cfg(test)]
mod tests;
