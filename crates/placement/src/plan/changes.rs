//! The records that a plan keeps of its changes.

use nodewise_model::{Pod, PodDisruptionBudget, Taint};

use super::pod_info::PodInfo;

/// How one node's pods differ from those that it has in the cluster.
#[derive(Clone, Debug, Default)]
pub(super) struct PodChanges<'a> {
    /// In the order in which they were added.
    pub added: Vec<PodInfo<'a>>,
    pub removed: Vec<&'a Pod>,
}

impl<'a> PodChanges<'a> {
    /// Trials fill one node after another, and each would keep the room for all the pods that it once had.
    pub fn take_added(&mut self, index: usize) -> PodInfo<'a> {
        let pod = self.added.remove(index);
        if self.added.capacity() > 4 * self.added.len().max(2) {
            self.added.shrink_to(2 * self.added.len());
        }
        pod
    }
}

/// One step in the undo log.
#[derive(Debug)]
pub(super) enum Change<'a> {
    NodeToggled {
        node: usize,
    },
    CordonToggled {
        node: usize,
    },
    TaintToggled {
        node: usize,
        taint: &'a Taint,
    },
    PodAdded {
        node: usize,
    },
    /// `added_at` is the pod's position among the node's added pods, or `None` for a pod that it has in the cluster.
    PodRemoved {
        node: usize,
        pod: PodInfo<'a>,
        added_at: Option<usize>,
    },
    HealthyPodsChanged {
        budget: &'a PodDisruptionBudget,
        by: i32,
    },
}
