//! What there is on a node, found without entering a volume.

use std::{cell::OnceCell, collections::BTreeSet, io};

use nodewise_proto::v1::{Kubelet, MountSummary, NodeContext, NodePod, NodeStorage};

use super::{Volume, Watched, csi, idle_folders, table::Table};
use crate::{
    HostRoot,
    cgroups::{self, Names},
    mounts::Layout,
};

const MOST_EMPTY_DIRS: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// Without what takes a walk, a look at the disk or a look at every container.
    pub storage: NodeStorage,
    /// By pod UID and name.
    pub volumes: Vec<Volume>,
    /// The mounts that can hang.
    pub watched: Vec<Watched>,
}

/// What the parts of a survey share.
pub(super) struct Site<'a> {
    pub root: &'a HostRoot,
    pub layout: Layout,
    pub api_pods: &'a [NodePod],
    /// The pods' folders, in order.
    pub pod_uids: Vec<String>,
    names: Names,
    running: OnceCell<Option<BTreeSet<String>>>,
}

impl Survey {
    pub fn take(root: &HostRoot, kubelet: &Kubelet, context: Option<&NodeContext>) -> Self {
        let mut site = Site {
            root,
            layout: Layout::of(root, kubelet),
            api_pods: context.map_or(&[], |context| &context.pods),
            pod_uids: Vec::new(),
            names: Names::of_pods(root, kubelet),
            running: OnceCell::new(),
        };
        let mut storage = csi::sockets_and_aliases(&site, kubelet);
        match site.list("pods") {
            Ok(uids) => site.pod_uids = uids,
            Err(error) => storage.problem = unreadable(root, &site.path("pods"), &error),
        }
        let (table, mut summary) = match Table::read(root, kubelet, &site.layout) {
            Ok(table) => {
                let summary = summarize(&site, &table);
                (table, summary)
            }
            Err(error) => {
                let problem = unreadable(root, "/proc/1/mountinfo", &error);
                (Table::default(), MountSummary { problem, ..MountSummary::default() })
            }
        };
        let mut volumes: Vec<Volume> = empty_dirs(&site, &table).take(MOST_EMPTY_DIRS + 1).collect();
        if volumes.len() > MOST_EMPTY_DIRS {
            volumes.truncate(MOST_EMPTY_DIRS);
            storage.problem = format!("the node has more than {MOST_EMPTY_DIRS} emptyDirs: the rest are left out");
        }
        storage.idle_pod_folders = idle_folders::find(&site, &table);
        let mut watched: Vec<Watched> = table.watched.into_values().collect();
        for Watched { mount, .. } in &mut watched {
            (mount.namespace, mount.pod) = site.name_of(&mount.pod_uid);
        }
        summary.unprobed_count = watched.iter().filter(|watched| watched.needs_probe()).count() as u32;
        storage.volume_mounts = table.volumes.into_values().collect();
        storage.mounts = Some(summary);
        Self { storage, volumes, watched }
    }
}

impl Site<'_> {
    /// A path under the kubelet's root folder.
    pub fn path(&self, relative: &str) -> String {
        format!("{}/{relative}", self.layout.root_dir())
    }

    /// The names in a folder under the root folder. The kubelet makes none that is not UTF-8.
    pub fn list(&self, relative: &str) -> io::Result<Vec<String>> {
        Ok(self.root.list(self.path(relative))?.into_iter().filter_map(|name| name.into_string().ok()).collect())
    }

    pub fn api_pod(&self, uid: &str) -> Option<&NodePod> {
        self.api_pods.iter().find(|pod| pod.uid == uid)
    }

    /// The namespace and the name, both empty if nothing tells.
    pub fn name_of(&self, uid: &str) -> (String, String) {
        self.api_pod(uid).map_or_else(|| self.names.parts(uid), |pod| (pod.namespace.clone(), pod.name.clone()))
    }

    /// Whether a pod has a process. `None` if no pod's process can be seen, as in most copies.
    pub fn is_running(&self, uid: &str) -> Option<bool> {
        let running = self.running.get_or_init(|| {
            let members = cgroups::members(self.root, &self.names).ok()?;
            (self.root.is_live() || !members.is_empty())
                .then(|| members.into_iter().map(|(_, at)| at.pod_uid).collect())
        });
        running.as_ref().map(|running| running.contains(uid))
    }
}

fn summarize(site: &Site, table: &Table) -> MountSummary {
    let limit = site.root.read_text("/proc/sys/fs/mount-max", 32).ok().and_then(|text| text.trim().parse().ok());
    MountSummary {
        count: table.count,
        limit: limit.unwrap_or(0),
        stacks: table.stacks(),
        unmounted: csi::unmounted(site, table),
        ..MountSummary::default()
    }
}

fn empty_dirs<'a>(site: &'a Site, table: &'a Table) -> impl Iterator<Item = Volume> + 'a {
    site.pod_uids.iter().flat_map(move |uid| {
        let folder = site.root.resolve(site.path(&format!("pods/{uid}/volumes/kubernetes.io~empty-dir")));
        let entries = folder.and_then(std::fs::read_dir).into_iter().flatten().flatten();
        let mut found: Vec<_> =
            entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path()))).collect();
        found.sort();
        found.into_iter().map(move |(name, path)| {
            let (namespace, pod) = site.name_of(uid);
            let mounts = table.empty_dirs.get(&(uid.clone(), name.clone())).cloned().unwrap_or_default();
            Volume { pod_uid: uid.clone(), name, namespace, pod, path, mounts }
        })
    })
}

fn unreadable(root: &HostRoot, path: &str, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound if !root.is_live() => format!("the copy has no {path}: copy that from the node too"),
        io::ErrorKind::PermissionDenied => format!("{path} may not be read: run as root, or with DAC_READ_SEARCH"),
        _ => format!("{path} cannot be read ({error}): check --host-root and the kubelet's root folder"),
    }
}
