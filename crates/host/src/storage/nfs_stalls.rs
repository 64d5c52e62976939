//! Finds NFS servers that leave requests unanswered, from the kernel's own counters.
//!
//! A pod's blocked thread is a poor sign for NFS: there is none if the pod is idle or its writes are buffered, and it does
//! not say which server hangs. The RPC client's queue shows every request, the renewal of an NFSv4 lease included.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader},
    path::Path,
};

use nodewise_proto::v1::Kubelet;

use super::WatchedMount;
use crate::{HostRoot, mounts};

/// Linux has it from 5.14, and lists there the connections that were made in the node's own network namespace.
const RPC_CLIENTS: &str = "/sys/kernel/sunrpc/xprt-switches";

/// A server that had requests waiting at two checks in a row, and answered none between them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stall {
    /// Whether the node had a connection to it at either check, as it would to a server that is only slow.
    pub was_connected: bool,
}

#[derive(Debug, Default)]
pub(super) struct NfsStalls {
    /// The servers that had requests waiting at the last check, by address.
    waiting: BTreeMap<String, Waiting>,
}

#[derive(Debug)]
struct Waiting {
    is_connected: bool,
    replies: u64,
    stall: Option<Stall>,
}

impl NfsStalls {
    pub fn check(&mut self, root: &HostRoot, kubelet: &Kubelet, watched: &[WatchedMount]) {
        let before = std::mem::take(&mut self.waiting);
        let servers: BTreeMap<&[u8], &str> =
            watched.iter().filter_map(|at| Some((&*at.point, server_of(at)?))).collect();
        let queued = if servers.is_empty() { BTreeMap::new() } else { servers_with_queues(root) };
        if queued.is_empty() {
            return;
        }
        for (server, replies) in count_replies(root, kubelet, &servers).unwrap_or_default() {
            let Some(&is_connected) = queued.get(server) else { continue };
            let unanswered = before.get(server).filter(|before| before.replies == replies);
            let stall = unanswered.map(|before| Stall { was_connected: before.is_connected || is_connected });
            self.waiting.insert(server.into(), Waiting { is_connected, replies, stall });
        }
    }

    pub fn of(&self, watched: &WatchedMount) -> Option<Stall> {
        self.waiting.get(server_of(watched)?)?.stall
    }
}

fn server_of(watched: &WatchedMount) -> Option<&str> {
    let is_nfs = matches!(&*watched.mount.fs_type, "nfs" | "nfs4");
    watched.mount.servers.first().filter(|_| is_nfs).map(String::as_str)
}

/// The address of each server that has requests waiting, and whether the node is connected to it.
///
/// `xprt_info` and `srcaddr` are left alone, since reading them takes a lock of the connection.
fn servers_with_queues(root: &HostRoot) -> BTreeMap<String, bool> {
    let read = |folder: &Path, file| root.read_text(folder.join(file), 4096).unwrap_or_default();
    let entries =
        |folder: &Path| -> Vec<_> { root.list(folder).into_iter().flatten().map(|name| folder.join(name)).collect() };
    let mut servers = BTreeMap::new();
    for client in entries(Path::new(RPC_CLIENTS)) {
        let info = read(&client, "xprt_switch_info");
        let queued = info.lines().find_map(|line| line.strip_prefix("queue_len=")?.parse::<u64>().ok());
        if queued.unwrap_or(0) == 0 {
            continue;
        }
        for connection in entries(&client) {
            let is_connected = read(&connection, "xprt_state").split(['=', ' ']).any(|flag| flag == "CONNECTED");
            if let Some(address) = read(&connection, "dstaddr").split_whitespace().next() {
                *servers.entry(address.to_owned()).or_default() |= is_connected;
            }
        }
    }
    servers
}

/// For each server, a sum that grows with every reply. `servers` has each mount point's server.
///
/// `procfs` holds all of `mountstats` in memory, and drops the `xprt` lines.
fn count_replies<'a>(
    root: &HostRoot,
    kubelet: &Kubelet,
    servers: &BTreeMap<&[u8], &'a str>,
) -> io::Result<BTreeMap<&'a str, u64>> {
    let (mut replies, mut server) = (BTreeMap::<_, u64>::new(), None);
    for line in BufReader::new(mounts::open_statistics(root, kubelet)?).split(b'\n') {
        let line = line?;
        let words: Vec<&[u8]> = line.trim_ascii().split(|byte| b" \t".contains(byte)).collect();
        let received = match words[..] {
            [b"device", _, b"mounted", b"on", point, ..] => {
                server = servers.get(&*mounts::unescape(point)).copied();
                continue;
            }
            [b"xprt:", b"udp", _port, _binds, _sent, received, ..] => received,
            [b"xprt:", _, _port, _binds, _connects, _connecting, _idle, _sent, received, ..] => received,
            _ => continue,
        };
        if let (Some(server), Ok(received)) = (server, String::from_utf8_lossy(received).parse()) {
            let sum = replies.entry(server).or_default();
            *sum = sum.wrapping_add(received);
        }
    }
    Ok(replies)
}
