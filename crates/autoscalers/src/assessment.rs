//! Everything that keeps a node, short of finding other nodes for its pods.

use nodewise_model::Pod;
use nodewise_placement::devices::DeviceName;

use crate::{cluster_autoscaler::utilization::Utilization, node_blocker::NodeBlocker, pod_blocker::PodBlocker};

#[derive(Debug, Default)]
pub struct Assessment<'a> {
    pub node_blockers: Vec<NodeBlocker>,
    /// In the order in which the autoscaler meets them.
    pub pod_blockers: Vec<(&'a Pod, PodBlocker<'a>)>,
    /// The pods that would need another node.
    pub movable: Vec<&'a Pod>,
    /// Pods that the autoscaler plans to evict, and that the Eviction API will refuse because of their budgets.
    pub refused: Vec<&'a Pod>,
    /// Where the autoscaler judges by it.
    pub utilization: Option<Utilization>,
}

impl Assessment<'_> {
    pub fn is_clear(&self) -> bool {
        self.node_blockers.is_empty() && self.pod_blockers.is_empty()
    }
}

/// The pending pods that are nominated for a node, or that the autoscaler expects the scheduler to put there.
#[derive(Debug, Default)]
pub struct Expected<'a> {
    pub pods: Vec<&'a Pod>,
    /// The devices that they would get.
    pub devices: Vec<DeviceName<'a>>,
}
