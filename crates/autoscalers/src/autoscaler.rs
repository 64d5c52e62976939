//! The interface that every autoscaler implements.

use nodewise_model::{Node, Pod, requests};
use nodewise_placement::budgets::Budgets;
use nodewise_proto::v1::Decision;
use rustc_hash::FxHashMap;

use crate::{
    assessment::{Assessment, Expected},
    groups::NodeGroup,
    missing_evidence::MissingEvidence,
    node_templates::NodeTemplates,
    scale_up::ScaleUpSimulator,
};

/// One autoscaler, with its settings, looking at one cluster at one time.
pub trait Autoscaler<'a> {
    /// The name that answers give it.
    fn name(&self) -> &'static str;

    /// Everything that keeps one of its nodes, short of finding other nodes for the pods.
    fn assess(&self, node: &Node, expected: &Expected<'a>, budgets: &mut Budgets<'a>) -> Assessment<'a>;

    /// What a verdict on this node needs and the source lacks, as far as that is known before any pod is placed.
    fn missing_evidence(&self, node: &Node, assessment: &Assessment) -> Vec<MissingEvidence>;

    /// Whether its limits let it remove this node once the `removed` ones have gone.
    fn limits_allow_removal(&self, node: &Node, removed: &RemovedNodes) -> bool;

    /// Whether this pod's hostPath volumes stop it from removing the pod's node.
    fn keeps_node_for_host_paths(&self, pod: &Pod) -> bool;

    /// Whether it keeps this pod's node when the pod has a local PersistentVolume.
    fn keeps_node_for_local_volume(&self, pod: &Pod) -> bool;

    /// The annotation that makes it leave a node alone.
    fn protecting_annotation(&self) -> &'static str;

    /// Its way to tell which of its groups would grow for a pending pod. `templates` must be of the same cluster, and
    /// an autoscaler that makes up its own nodes need not use them.
    fn scale_up_simulator(&self, templates: &'a NodeTemplates) -> Box<dyn ScaleUpSimulator<'a> + 'a>;

    /// What the cluster shows of its decisions, in no order.
    fn decisions(&self) -> Vec<Decision>;
}

/// The nodes that a plan has removed so far, counted as the autoscalers' limits count them.
#[derive(Clone, Debug, Default)]
pub struct RemovedNodes {
    by_group_id: FxHashMap<String, u32>,
    pub(crate) cores: i64,
    pub(crate) memory_bytes: i64,
}

impl RemovedNodes {
    pub fn add(&mut self, node: &Node, group: &NodeGroup) {
        *self.by_group_id.entry(group.id.clone()).or_default() += 1;
        self.cores = self.cores.saturating_add(capacity(node, "cpu"));
        self.memory_bytes = self.memory_bytes.saturating_add(capacity(node, "memory"));
    }

    pub(crate) fn count_in(&self, group: &NodeGroup) -> u32 {
        self.by_group_id.get(&group.id).copied().unwrap_or(0)
    }
}

pub(crate) fn capacity(node: &Node, resource: &str) -> i64 {
    requests::amount(&node.status.capacity, resource).units()
}
