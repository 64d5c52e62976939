//! What identifies a node.

use nodewise_model::units;
use nodewise_proto::v1::NodeDetails;

use crate::{Facts, time};

pub fn status(node: &NodeDetails) -> String {
    [if node.ready { "Ready" } else { "NotReady" }, if node.cordoned { ", cordoned" } else { "" }].concat()
}

pub fn facts(node: &NodeDetails) -> Facts {
    let system = node.observation.as_ref().and_then(|seen| seen.system.clone()).unwrap_or_default();
    let facts = [
        ("Node", node.name.clone()),
        ("Status", status(node)),
        ("Zone", node.zone.clone()),
        ("Node group", node.node_group.clone()),
        ("Kubelet", node.kubelet_version.clone()),
        ("OS", system.os_image),
        ("Kernel", system.kernel_version),
        ("Memory", system.memory_bytes.map(units::bytes).unwrap_or_default()),
        ("Booted", time(system.boot_time)),
        ("Taints", node.taints.join(", ")),
        ("Pods", node.pod_count.to_string()),
        ("Agent", node.agent_version.clone()),
    ];
    facts.map(|(name, value)| (name, value.into())).into()
}
