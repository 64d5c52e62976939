//! The cluster's autoscalers, their settings and their node groups.

use std::collections::BTreeMap;

use nodewise_model::Node;

use crate::World;

const POOL_LABELS: &[&str] = &[
    "karpenter.sh/nodepool",
    "cloud.google.com/gke-nodepool",
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "kubernetes.azure.com/agentpool",
    "agentpool",
    "kops.k8s.io/instancegroup",
];

/// Node and namespace rules all run again when this differs, so it holds nothing that changes with every loop.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Autoscaling {
    groups_by_node: BTreeMap<String, String>,
}

impl Autoscaling {
    pub(crate) fn discover(world: &World) -> Self {
        let pool = |node: &Node| POOL_LABELS.iter().find_map(|key| node.metadata.label(key)).map(String::from);
        let groups = world.cluster.nodes.iter().filter_map(|node| Some((node.name().to_owned(), pool(node)?)));
        Self { groups_by_node: groups.collect() }
    }

    /// The name of a node's group. Empty if it has none.
    pub fn group_name(&self, node: &str) -> &str {
        self.groups_by_node.get(node).map_or("", String::as_str)
    }
}
