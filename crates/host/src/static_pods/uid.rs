//! A static pod's UID, from its folders on the node.
//!
//! The kubelet derives it from a hash that only Go can compute. But a log folder is named `NAMESPACE_NAME_UID`, which
//! gives it even for a pod that has no mirror pod.

use nodewise_proto::v1::{Kubelet, Manifest, NodeContext};

use crate::HostRoot;

pub(super) fn fill(root: &HostRoot, kubelet: &Kubelet, context: Option<&NodeContext>, manifests: &mut [Manifest]) {
    if manifests.is_empty() {
        return;
    }
    let log_folders = root.list(&kubelet.pod_logs_dir).unwrap_or_default();
    let is_mirrored = |uid: &str| context.is_some_and(|context| context.pods.iter().any(|pod| pod.uid == uid));
    let running =
        manifests.iter_mut().filter(|manifest| manifest.in_effect).filter_map(|manifest| manifest.pod.as_mut());
    for pod in running.filter(|pod| pod.uid.is_empty()) {
        let prefix = format!("{}_{}_", pod.namespace, pod.name);
        let uids = log_folders.iter().filter_map(|name| name.to_str()?.strip_prefix(&prefix));
        // Logs outlive the pod's own folder, and just after an edit the old pod and the new one both have theirs.
        let ranked = uids.filter_map(|uid| {
            let folder = root.metadata(format!("{}/pods/{uid}", kubelet.root_dir)).ok()?;
            Some((folder.modified().ok().filter(|_| root.is_live()), is_mirrored(uid), uid))
        });
        pod.uid = ranked.max().map(|(.., uid)| uid.into()).unwrap_or_default();
    }
}
