//! Node groups: the nodes that an autoscaler adds and removes as one kind.

use std::{
    collections::{BTreeSet, HashMap},
    fmt,
};

use nodewise_model::{Labels, Node, Pod, SignedDuration, has_labels};
use nodewise_proto::v1::Subject;

use crate::node_description::NodeDescription;

/// The label by which an operator names a node's group, where no platform does.
pub(crate) const GROUP_LABEL: &str = "nodewise/node-group";

/// What adds and removes a group's nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scaler {
    ClusterAutoscaler,
    /// Nothing says whether it is autoscaled. Its blockers are listed as Cluster Autoscaler's, and it is never removable.
    Assumed,
    /// Several Cluster Autoscalers run, and nothing shows that it belongs to the one whose settings were read.
    OneOfSeveral,
    Karpenter,
    #[default]
    None,
}

impl Scaler {
    /// Whether Cluster Autoscaler's rules apply.
    pub fn is_cluster_autoscaler(self) -> bool {
        matches!(self, Self::ClusterAutoscaler | Self::Assumed | Self::OneOfSeveral)
    }
}

/// Nodes that are scaled as one. A pool that the cloud splits by zone is several groups of one name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeGroup {
    /// The pool's name. Empty for the nodes that name no pool.
    pub name: String,
    /// Cluster Autoscaler's name for it. Empty if it lists none.
    pub id: String,
    pub scaler: Scaler,
    /// In name order.
    pub nodes: Vec<String>,
    /// Those of its nodes, and those that its definition names. Empty where neither says.
    pub zones: BTreeSet<String>,
    /// The one zone that its definition ties it to. Where its nodes happen to be does not show that.
    pub only_zone: Option<String>,
    pub size: Option<Size>,
    /// The labels that its definition promises a new node. A real node of the group, if there is one, says more.
    pub template_labels: Labels,
    /// The MachineSet, MachineDeployment, MachinePool or NodePool that defines it.
    pub object: Option<Subject>,
    pub thresholds: Thresholds,
    /// The rest of what its definition says of a new node, if that includes its CPU and memory.
    pub description: Option<NodeDescription>,
    /// Why Cluster Autoscaler leaves it alone although it has a minimum and a maximum.
    pub exclusion: Option<Exclusion>,
    /// It is a MachineDeployment that is replacing its machines.
    pub is_rolling_out: bool,
    /// It has a node of the control plane.
    pub has_control_plane: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exclusion {
    Paused,
    NotDiscovered,
    /// It is at size zero, and nothing says how large its nodes are.
    NoCapacity,
}

impl Exclusion {
    pub fn advice(self) -> &'static str {
        match self {
            Self::Paused => {
                "Once the work that it was paused for is done, remove the annotation cluster.x-k8s.io/paused."
            }
            Self::NotDiscovered => "Make --node-group-auto-discovery match its namespace, cluster name and labels.",
            Self::NoCapacity => "Annotate it with capacity.cluster-autoscaler.kubernetes.io/cpu and /memory.",
        }
    }
}

/// Completes "the group ...".
impl fmt::Display for Exclusion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Paused => "is paused, so the autoscaler leaves it alone",
            Self::NotDiscovered => "does not match the autoscaler's --node-group-auto-discovery",
            Self::NoCapacity => "is at size zero, and nothing tells the autoscaler the size of its nodes",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub min: u32,
    pub max: u32,
    /// What the cloud was asked for, else the number of nodes.
    pub target: u32,
}

/// A group's own thresholds, which beat the flags. Only Cluster API's can be seen from the cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Thresholds {
    pub utilization: Option<f64>,
    pub gpu: Option<f64>,
    pub unneeded_time: Option<SignedDuration>,
}

impl NodeGroup {
    /// Its size, if it may not shrink.
    pub(crate) fn size_at_minimum(&self) -> Option<Size> {
        self.size.filter(|size| size.target <= size.min)
    }

    /// False for what nobody would grow to make room for a pod: the control plane, and nodes in no pool that nothing scales.
    pub(crate) fn can_add_nodes(&self) -> bool {
        self.scaler != Scaler::None || !(self.name.is_empty() || self.has_control_plane)
    }

    /// Whether a pod has a node selector, and the labels that the group's definition promises meet it.
    pub fn is_selected_by(&self, pod: &Pod) -> bool {
        !pod.spec.node_selector.is_empty() && has_labels(&self.template_labels, &pod.spec.node_selector)
    }

    /// Whether it adds nodes only in its `zones`. Karpenter picks a zone to suit the pods.
    pub fn has_fixed_zones(&self) -> bool {
        self.scaler != Scaler::Karpenter
    }

    /// Completes "change the minimum ...".
    pub(crate) fn where_size_is_set(&self) -> String {
        match &self.object {
            Some(object) if object.kind == "MachineSet" => {
                format!("in the MachineAutoscaler or annotations of {object}")
            }
            Some(object) => format!("in the annotations of {object}"),
            None => format!("of {}, in the cloud or in --nodes", self.id),
        }
    }

    /// Compares all that node and namespace rules may read of a group.
    fn treats_nodes_as(&self, other: &Self) -> bool {
        (&self.name, &self.id, self.scaler, &self.object) == (&other.name, &other.id, other.scaler, &other.object)
            && (self.thresholds, self.size_at_minimum()) == (other.thresholds, other.size_at_minimum())
            && (self.exclusion, self.is_rolling_out) == (other.exclusion, other.is_rolling_out)
    }

    pub(crate) fn add(&mut self, node: &Node) {
        self.nodes.push(node.name().into());
        self.has_control_plane |= is_control_plane(node);
        if let Some(zone) = node.zone().filter(|zone| !self.zones.contains(*zone)) {
            self.zones.insert(zone.into());
        }
    }
}

pub(crate) fn is_control_plane(node: &Node) -> bool {
    let roles = ["node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"];
    roles.iter().any(|role| node.metadata.label(role).is_some())
}

/// All of a cluster's groups.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeGroups {
    all: Vec<NodeGroup>,
    index_by_node: HashMap<String, usize>,
}

impl NodeGroups {
    pub(crate) fn new(mut all: Vec<NodeGroup>) -> Self {
        all.iter_mut().for_each(|group| group.nodes.sort());
        all.sort_by(|one, other| (&one.name, &one.id, one.scaler).cmp(&(&other.name, &other.id, other.scaler)));
        let members =
            all.iter().enumerate().flat_map(|(index, group)| group.nodes.iter().map(move |node| (node.clone(), index)));
        Self { index_by_node: members.collect(), all }
    }

    /// Every group by name, those at size zero included.
    pub fn all(&self) -> &[NodeGroup] {
        &self.all
    }

    /// Every node of the cluster has a group, though it may be nameless.
    pub fn group_of(&self, node: &str) -> Option<&NodeGroup> {
        self.all.get(*self.index_by_node.get(node)?)
    }

    /// The name of a node's group. Empty if it has none.
    pub fn group_name(&self, node: &str) -> &str {
        self.group_of(node).map_or("", |group| &group.name)
    }

    /// What removes this node.
    pub fn scaler_of(&self, node: &str) -> Scaler {
        self.group_of(node).map_or(Scaler::None, |group| group.scaler)
    }

    /// Whether each node that both have is in a group that treats it in the same way.
    pub(crate) fn treat_nodes_as(&self, other: &Self) -> bool {
        self.all.iter().all(|group| {
            let mut other_groups = group.nodes.iter().filter_map(|node| other.group_of(node));
            other_groups.all(|other_group| group.treats_nodes_as(other_group))
        })
    }
}
