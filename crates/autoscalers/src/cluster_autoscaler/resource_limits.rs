//! The minimums of `--cores-total` and `--memory-total`. This mirrors `resource.LimitsFinder` of the scale-down planner.

use nodewise_model::{Cluster, Node};

use super::settings::Settings;
use crate::{
    autoscaler::{RemovedNodes, capacity},
    node_blocker::{NodeBlocker, Reason},
};

/// How much the cluster may lose before it reaches each minimum. `None` where there is no minimum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceLimits {
    cores_left: Option<i64>,
    memory_bytes_left: Option<i64>,
}

impl ResourceLimits {
    pub(super) fn of(cluster: &Cluster, settings: &Settings) -> Self {
        let above = |resource, minimum: i64| {
            let total = || cluster.nodes.iter().map(|node| capacity(node, resource)).fold(0, i64::saturating_add);
            (minimum > 0).then(|| total().saturating_sub(minimum))
        };
        Self {
            cores_left: above("cpu", settings.cores.min),
            memory_bytes_left: above("memory", settings.memory_gib.min.saturating_mul(1 << 30)),
        }
    }

    /// The minimum that the cluster would fall below if this node went after the `removed` ones.
    pub fn blocker(&self, settings: &Settings, node: &Node, removed: &RemovedNodes) -> Option<NodeBlocker> {
        let limits = [
            ("cores-total", "cpu", self.cores_left, removed.cores),
            ("memory-total", "memory", self.memory_bytes_left, removed.memory_bytes),
        ];
        let (flag, ..) = limits.into_iter().find(|(_, resource, left, gone)| {
            left.is_some_and(|left| left.saturating_sub(*gone) < capacity(node, resource))
        })?;
        let message = format!("Without it the cluster would be below the minimum of {}.", settings.cite(flag));
        Some(NodeBlocker::new(Reason::MinimalResourceLimitExceeded, message).advise(None, format!("Lower --{flag}.")))
    }
}
