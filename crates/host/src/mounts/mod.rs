//! Reads the kubelet's mount table, and ties each mount to its pod and volume.
//!
//! Everything here comes from the table, from files beside a mount and from sysfs. Nothing touches a mount itself,
//! since that can block for ever.

mod layout;
mod server;
mod table;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{self, BufRead, BufReader},
};

pub use layout::Layout;
pub(crate) use layout::{NODE_LOCAL_PLUGINS, describe};
use nodewise_proto::v1::{Kubelet, VolumeMount};
pub(crate) use server::{Connection, connections};
pub(crate) use table::unescape;
pub use table::{Device, Mount};

use crate::{HostRoot, proc};

/// The limit for a copy of a table. Linux allows 100,000 mounts, which take about half of it.
const MAX_COPY_BYTES: u64 = 64 << 20;

/// Opens the kubelet's own table, or PID 1's where its process is not known.
///
/// On a live node the descriptor signals `POLLPRI` after each change, and holds no volume.
pub fn open(root: &HostRoot, kubelet: &Kubelet) -> io::Result<File> {
    kubelet.pid.and_then(|pid| open_of(root, pid).ok()).map_or_else(|| open_of(root, 1), Ok)
}

/// Opens the table as one process sees it.
pub(crate) fn open_of(root: &HostRoot, pid: u32) -> io::Result<File> {
    open_process_file(root, pid, "mountinfo")
}

/// Opens the counters that the kernel keeps for the kubelet's mounts. Reading them asks no server.
pub(crate) fn open_statistics(root: &HostRoot, kubelet: &Kubelet) -> io::Result<File> {
    open_process_file(root, kubelet.pid.unwrap_or(1), "mountstats")
}

fn open_process_file(root: &HostRoot, pid: u32, name: &str) -> io::Result<File> {
    let path = root.resolve(format!("/proc/{pid}/{name}"))?;
    if !path.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    // A live file gives its size as zero. An archive can hold a sparse copy of any size, which would be read as one line.
    if path.metadata()?.len() > MAX_COPY_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("larger than {} MiB", MAX_COPY_BYTES >> 20)));
    }
    File::open(path)
}

/// Visits each mount in the table's order, holding one line at a time. Lines that are not mounts are skipped.
pub fn for_each(table: impl io::Read, mut visit: impl FnMut(&Mount)) -> io::Result<()> {
    let (mut table, mut line) = (BufReader::new(table), Vec::new());
    while table.read_until(b'\n', &mut line)? > 0 {
        if let Some(mount) = Mount::parse(line.trim_ascii_end()) {
            visit(&mount);
        }
        line.clear();
    }
    Ok(())
}

/// The mounts of pods' volumes that have a driver or a server behind them, staging mounts included: one for each
/// path, in path order.
pub fn volumes(root: &HostRoot, kubelet: &Kubelet) -> io::Result<Vec<VolumeMount>> {
    let layout = Layout::of(root, kubelet);
    let mut volumes = BTreeMap::new();
    for_each(open(root, kubelet)?, |mount| {
        if !volumes.contains_key(&*mount.path()) {
            volumes.extend(layout.volume(root, mount).map(|volume| (volume.path.clone(), volume)));
        }
    })?;
    Ok(volumes.into_values().collect())
}

/// The paths that a running `umount` was given. The kubelet and most CSI drivers unmount through that program.
pub fn being_unmounted(root: &HostRoot) -> BTreeSet<String> {
    let is_umount = |pid: &u32| proc::program_name(root, *pid).is_some_and(|name| name.starts_with("umount"));
    let pids = proc::pids(root).unwrap_or_default().into_iter().filter(is_umount);
    pids.filter_map(|pid| proc::command_line(root, pid)).flat_map(|words| words.into_iter().skip(1)).collect()
}

#[cfg(test)]
mod tests;
