//! The kubelet's root folder, and the pods that have a folder in it.

use std::{cell::OnceCell, collections::BTreeSet, io};

use nodewise_proto::v1::{Kubelet, NodeContext, NodePod};

use crate::{
    HostRoot,
    cgroups::{self, Names},
    mounts::Layout,
};

/// The kubelet's root folder, with what is known of its pods from the API, from log folders and from cgroups.
pub(super) struct KubeletDir<'a> {
    pub root: &'a HostRoot,
    pub layout: Layout,
    pub api_pods: &'a [NodePod],
    /// The names of the folders under `pods/`, in order.
    pub pod_uids: Vec<String>,
    pub names: Names,
    running: OnceCell<Option<BTreeSet<String>>>,
}

impl<'a> KubeletDir<'a> {
    /// The caller fills `pod_uids`, since it reports a failure to list them.
    pub fn new(root: &'a HostRoot, kubelet: &Kubelet, context: Option<&'a NodeContext>) -> Self {
        Self {
            root,
            layout: Layout::of(root, kubelet),
            api_pods: context.map_or(&[], |context| &context.pods),
            pod_uids: Vec::new(),
            names: Names::read(root, kubelet),
            running: OnceCell::new(),
        }
    }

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

    /// A pod's namespace and name, both empty if they are unknown.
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
