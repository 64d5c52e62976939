//! The storage server behind a mount, from its options and sysfs.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use nodewise_model::node_context::host_of;

use super::{Device, Mount};
use crate::HostRoot;

/// How many stacked block devices are followed. LUKS on LVM on multipath needs fewer.
const MAX_LAYERS: usize = 6;

/// The sorted addresses or names of a mount's servers, without ports. Empty for local storage, and if they are unknown.
pub(super) fn addresses(root: &HostRoot, mount: &Mount) -> Vec<String> {
    let source = String::from_utf8_lossy(&mount.source);
    let exporters = || source.split_once(":/").map_or("", |(hosts, _)| hosts);
    let listed = |list: &str| list.split([',', '/']).filter(|entry| !entry.is_empty()).map(host).collect::<Vec<_>>();
    let mut servers = match mount.fs_type.as_str() {
        "nfs" | "nfs4" => listed(mount.option("addr").unwrap_or_else(exporters)),
        "cifs" | "smb3" => listed(mount.option("addr").or(source.split('/').nth(2)).unwrap_or_default()),
        "ceph" => listed(mount.option("mon_addr").unwrap_or_else(exporters)),
        "fuse.glusterfs" | "fuse.sshfs" => listed(source.split_once(':').map_or("", |(host, _)| host)),
        _ => connections(root, mount.device).into_iter().filter_map(|connection| connection.address(root)).collect(),
    };
    servers.sort();
    servers.dedup();
    servers
}

/// Strips the port, the user and an IPv6 address's brackets.
fn host(address: &str) -> String {
    host_of(address.rsplit('@').next().unwrap_or(address)).into()
}

/// A connection over which a block device reaches its server.
#[derive(Clone, Debug)]
pub(crate) enum Connection {
    /// An iSCSI session, with its number.
    Iscsi(String),
    /// An NVMe over Fabrics controller, with its name.
    Nvme(String),
}

impl Connection {
    /// The connection's state in sysfs, as a phrase, if it is down.
    pub fn fault(&self, root: &HostRoot) -> Option<String> {
        let (name, file, healthy) = match self {
            Self::Iscsi(number) => {
                (format!("iSCSI session {number}"), format!("iscsi_session/session{number}"), "LOGGED_IN")
            }
            Self::Nvme(controller) => (format!("controller {controller}"), format!("nvme/{controller}"), "live"),
        };
        let state = attribute(root, format!("/sys/class/{file}/state"))?;
        (state != healthy).then(|| format!("{name} is {state}"))
    }

    fn address(&self, root: &HostRoot) -> Option<String> {
        match self {
            Self::Iscsi(session) => {
                attribute(root, format!("/sys/class/iscsi_connection/connection{session}:0/persistent_address"))
            }
            Self::Nvme(controller) => {
                let address = attribute(root, format!("/sys/class/nvme/{controller}/address"))?;
                address.split(',').find_map(|part| part.strip_prefix("traddr=")).map(String::from)
            }
        }
    }
}

/// The network connections under a device, through any layers of device mapper.
pub(crate) fn connections(root: &HostRoot, device: Device) -> Vec<Connection> {
    let mut connections = Vec::new();
    // Major 0 is for file systems with no block device.
    let top = (device.major != 0).then(|| PathBuf::from(format!("/sys/dev/block/{}:{}", device.major, device.minor)));
    let (mut layer, mut seen) = (Vec::from_iter(top), BTreeSet::new());
    for _ in 0..MAX_LAYERS {
        // A device is followed once, or links that lead in a circle would multiply with each layer.
        let folders = layer.drain(..).filter_map(|folder| root.canonical(folder).ok());
        let folders: Vec<PathBuf> = folders.filter(|folder| seen.insert(folder.clone())).collect();
        for folder in folders {
            connections.extend(connections_of(root, &folder));
            let slaves = folder.join("slaves");
            layer.extend(root.list(&slaves).into_iter().flatten().map(|name| slaves.join(name)));
        }
    }
    connections
}

fn connections_of(root: &HostRoot, device: &Path) -> Vec<Connection> {
    let numbered = |name: &str, prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.parse::<u32>().is_ok());
    let mut names: Vec<String> = device.iter().map(|name| name.to_string_lossy().into()).collect();
    // With native multipath, a namespace sits under its subsystem, beside links to the controllers.
    if let Some(subsystem) = device.parent().filter(|_| names.iter().any(|name| name == "nvme-subsystem")) {
        names = root.list(subsystem).into_iter().flatten().map(|name| name.to_string_lossy().into()).collect();
    }
    let is_fabric = |name: &str| {
        attribute(root, format!("/sys/class/nvme/{name}/transport")).is_some_and(|transport| transport != "pcie")
    };
    let connection = |name: String| match name.strip_prefix("session") {
        Some(number) if numbered(&name, "session") => Some(Connection::Iscsi(number.into())),
        _ => (numbered(&name, "nvme") && is_fabric(&name)).then_some(Connection::Nvme(name)),
    };
    names.into_iter().filter_map(connection).collect()
}

fn attribute(root: &HostRoot, path: String) -> Option<String> {
    Some(root.read_text(path, 4096).ok()?.trim().into())
}
