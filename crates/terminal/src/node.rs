//! All that is known about one node.

use nodewise_proto::v1::NodeDetails;

use crate::{Render, Screen};

impl Render for NodeDetails {
    fn render(&self, screen: &mut Screen) {
        let status = [if self.ready { "Ready" } else { "NotReady" }, if self.cordoned { ", cordoned" } else { "" }];
        screen.fields([
            ("Node", self.name.clone()),
            ("Status", status.concat()),
            ("Zone", self.zone.clone()),
            ("Node group", self.node_group.clone()),
            ("Kubelet", self.kubelet_version.clone()),
            ("Taints", self.taints.join(", ")),
            ("Pods", self.pod_count.to_string()),
            ("Agent", self.agent_version.clone()),
        ]);
        screen.findings(&self.findings);
        screen.not_checked(&self.not_checked);
        screen.basis(self.basis.as_ref());
    }
}
