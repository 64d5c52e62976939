//! Volumes that the node has unmounted and a container still has.
//!
//! A container that mounts the kubelet's folder without propagation gets its own copy of every mount below it.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_proto::v1::{Kubelet, PinnedMount};

use crate::{
    HostRoot,
    cgroups::{self, Names},
    mounts::{self, Layout},
};

const MAX_COPIES: usize = 5000;
const MAX_LISTED: usize = 25;

/// Finds the mounts that only a container still has. It reads each container's mount table, so it costs far more than a
/// survey. With them comes whether those are all.
pub fn pinned_mounts(root: &HostRoot, kubelet: &Kubelet) -> (Vec<PinnedMount>, bool) {
    let (layout, names) = (Layout::of(root, kubelet), Names::read(root, kubelet));
    let (mut copies, has_all_copies) = private_copies(root, &layout, &names);
    // The node's table is read last, so that a volume mounted meanwhile is not taken for one that has gone.
    let on_node = mounts::open(root, kubelet).and_then(|table| {
        mounts::for_each(table, |mount| {
            copies.remove(&*mount.path());
        })
    });
    if on_node.is_err() {
        return (Vec::new(), false);
    }
    // A cluster nested in a pod has mounts of the same shape, for folders that this node never had.
    let had = |path: &str| path.rsplit_once('/').is_some_and(|(parent, _)| root.resolve(parent).is_ok());
    let mut pinned = copies.into_iter().filter(|(path, _)| had(path)).flat_map(|(_, holders)| holders);
    (pinned.by_ref().take(MAX_LISTED).collect(), has_all_copies && pinned.next().is_none())
}

/// The containers' private copies of volume mounts, by the volume's path on the node, and whether those are all.
fn private_copies(root: &HostRoot, layout: &Layout, names: &Names) -> (BTreeMap<String, Vec<PinnedMount>>, bool) {
    let (mut copies, mut count, mut seen) = (BTreeMap::<_, Vec<PinnedMount>>::new(), 0, BTreeSet::new());
    let Ok(members) = cgroups::members(root, names) else { return (copies, false) };
    for (pid, member) in members {
        if !seen.insert(member.container_id) {
            continue;
        }
        // A process that ends meanwhile pins nothing.
        let _ = mounts::open_of(root, pid).and_then(|table| {
            mounts::for_each(table, |mount| {
                let container_path = mount.path();
                let relative = volume_in(&container_path).filter(|_| !mount.propagates && count < MAX_COPIES);
                let Some(path) = relative.map(|relative| format!("{}/{relative}", layout.root_dir())) else { return };
                let holders = copies.entry(path.clone()).or_default();
                if holders.iter().all(|holder| holder.pod_uid != member.pod_uid) {
                    let ((namespace, pod), pod_uid) = (names.parts(&member.pod_uid), member.pod_uid.clone());
                    holders.push(PinnedMount { path, container_path: container_path.into(), pod_uid, namespace, pod });
                    count += 1;
                }
            })
        });
    }
    (copies, count < MAX_COPIES)
}

/// Converts a volume's path in a container to its path relative to the kubelet's root folder, wherever the container
/// has mounted that folder.
fn volume_in(path: &str) -> Option<String> {
    if path.contains("/globalmount") {
        return Some(format!("plugins/kubernetes.io/csi/{}", path.split_once("/kubernetes.io/csi/")?.1));
    }
    let end_of_uid = path.find("/volumes/kubernetes.io~").or_else(|| path.find("/volume-subpaths/"))?;
    Some(format!("pods{}", &path[path[..end_of_uid].rfind('/')?..]))
}
