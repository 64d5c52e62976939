//! The nodes that each group could add: copies of its real ones, as Cluster Autoscaler makes them, or else what the
//! group's definition describes.

use std::{collections::BTreeMap, sync::Arc};

use nodewise_model::{
    BETA_ZONE_LABEL, HOSTNAME_LABEL, Meta, Node, NodeSpec, NodeStatus, Pod, Quantity, Taint, ZONE_LABEL, local_data,
};
use nodewise_placement::{Diagnosis, Options, Plan, Scheduler};

use crate::{
    autoscalers::Autoscalers,
    cluster_autoscaler::{CANDIDATE_TAINT, DELETION_TAINT, Settings, eligibility},
    groups::{NodeGroup, Scaler},
    node_description::NodeDescription,
    template_objects::TemplateObjects,
};

/// Taints that say how a node is doing, and not what it is for.
const TRANSIENT_TAINTS: &[&str] = &[
    DELETION_TAINT,
    CANDIDATE_TAINT,
    "NodeWithImpairedVolumes",
    "cloud.google.com/impending-node-termination",
    "ignore-taint.cluster-autoscaler.kubernetes.io/",
    "karpenter.sh/",
    "node.cloudprovider.kubernetes.io/",
    "node.kubernetes.io/",
    "startup-taint.cluster-autoscaler.kubernetes.io/",
    "status-taint.cluster-autoscaler.kubernetes.io/",
];

/// The autoscaler puts a kube-proxy pod with this request on every node that it builds from a description.
const KUBE_PROXY_MILLICORES: i64 = 100;
/// Each label that the autoscaler copies to its deprecated name on such a node.
const DEPRECATED_LABELS: [(&str, &str); 5] = [
    ("kubernetes.io/arch", "beta.kubernetes.io/arch"),
    ("kubernetes.io/os", "beta.kubernetes.io/os"),
    ("node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type"),
    (nodewise_model::REGION_LABEL, nodewise_model::BETA_REGION_LABEL),
    (ZONE_LABEL, BETA_ZONE_LABEL),
];

/// A cluster with the nodes that it could add. It is costly, so keep it for as long as the cluster is unchanged.
#[derive(Debug)]
pub struct NodeTemplates {
    pub scheduler: Scheduler,
    /// In the order of their groups.
    pub all: Vec<NodeTemplate>,
}

/// One group's next node in one zone.
#[derive(Debug)]
pub struct NodeTemplate {
    /// The position of its group in [`NodeGroups::all`](crate::NodeGroups::all).
    pub group: usize,
    pub zone: String,
    /// The name of the node that it is a copy of. Empty if the group's definition describes it.
    pub sample: String,
    /// Its position among the scheduler's nodes, as it will be once its kubelet and drivers run.
    pub as_it_will_be: usize,
    /// The same for the autoscaler's idea of it, which has no CSINode.
    pub as_simulated: usize,
    /// The DaemonSet and mirror pods that it starts with.
    pub pods: Vec<Arc<Pod>>,
}

impl NodeTemplates {
    pub fn of(autoscalers: Autoscalers) -> Self {
        let (cluster, settings) = (autoscalers.cluster, autoscalers.cluster_autoscaler.settings);
        let mut objects = TemplateObjects::new(autoscalers);
        let (mut future, mut all) = (Vec::new(), Vec::new());
        for (index, group) in autoscalers.groups.all().iter().enumerate() {
            let samples = samples(autoscalers, group);
            let description =
                group.description.as_ref().filter(|_| !samples.values().any(|node| is_healthy(settings, node)));
            let mut add = |sample: Option<&Node>, real: Node, simulated: Node| {
                let (position, pods) =
                    (cluster.nodes.len() + future.len(), objects.add_for(&simulated, sample, description));
                all.push(NodeTemplate {
                    group: index,
                    zone: real.zone().unwrap_or_default().into(),
                    sample: sample.map_or("", Node::name).into(),
                    as_it_will_be: position,
                    as_simulated: position + 1,
                    pods,
                });
                let csi_node = sample.and_then(|sample| cluster.csi_nodes.named(sample.name())).cloned().map(Arc::new);
                future.extend([(Arc::new(real), csi_node), (Arc::new(simulated), None)]);
            };
            if let Some(description) = description {
                let simulated = describe(settings, description, &format!("template node {index}"));
                add(None, in_its_zone(autoscalers, group, description, simulated.clone()), simulated);
                continue;
            }
            for (zone, sample) in samples {
                let name = format!("template node {index} {zone}");
                let simulated = copy(settings, sample, &name, |key| key == HOSTNAME_LABEL);
                add(Some(sample), copy(settings, sample, &name, local_data::is_node_key), simulated);
            }
        }
        let options = Options { version: nodewise_placement::cluster_version(cluster), expendable_below: None };
        Self { scheduler: Scheduler::with_future_nodes(&objects.cluster, options, future), all }
    }

    /// The templates of the group at this position.
    pub fn of_group(&self, group: usize) -> &[NodeTemplate] {
        let first_of = |group| self.all.partition_point(|template| template.group < group);
        &self.all[first_of(group)..first_of(group + 1)]
    }
}

impl NodeTemplate {
    /// What the filters say of a pod on this node, at one of its two positions. The plan is left as it was.
    pub(crate) fn try_pod<'a>(&'a self, plan: &mut Plan<'a>, position: usize, pod: &'a Pod) -> Diagnosis<'a> {
        plan.dry_run(|plan| {
            plan.add_node(position, self.pods.iter().map(Arc::as_ref));
            plan.explain(pod, &plan.scheduler().nodes().set_of([position]))
        })
    }
}

fn is_healthy(settings: &Settings, node: &Node) -> bool {
    !eligibility::is_unready(node, settings) && !node.spec.unschedulable && node.taint(DELETION_TAINT).is_none()
}

/// By zone, the group's first healthy node, else its first. Nodes with neither a pool nor an autoscaler are no template.
fn samples<'a>(autoscalers: Autoscalers<'a>, group: &NodeGroup) -> BTreeMap<&'a str, &'a Node> {
    let autoscaler = autoscalers.cluster_autoscaler;
    let is_autoscaled = group.scaler != Scaler::None && autoscaler.install.is_found();
    let nodes = group.nodes.iter().filter(|_| is_autoscaled || !group.name.is_empty());
    let mut samples = BTreeMap::new();
    for node in nodes.filter_map(|name| autoscalers.cluster.nodes.named(name)) {
        let sample = samples.entry(node.zone().unwrap_or_default()).or_insert(node);
        if !is_healthy(autoscaler.settings, sample) && is_healthy(autoscaler.settings, node) {
            *sample = node;
        }
    }
    samples
}

/// The node that would take the place of this one, as it will be once it is Ready.
pub fn new_node_like(autoscalers: Autoscalers, sample: &Node, name: &str) -> Node {
    let mut node = copy(autoscalers.cluster_autoscaler.settings, sample, name, local_data::is_node_key);
    node.status.conditions.clear();
    node
}

/// A node like `sample` under a new name, which is also the value of each label that `is_renamed`.
fn copy(settings: &Settings, sample: &Node, name: &str, is_renamed: fn(&str) -> bool) -> Node {
    let mut node = sample.clone();
    node.metadata.name = name.into();
    let labels = Arc::make_mut(&mut node.metadata.labels).iter_mut();
    labels.filter(|(key, _)| is_renamed(key)).for_each(|(_, value)| *value = name.into());
    let is_transient = |Taint { key, .. }: &Taint| {
        TRANSIENT_TAINTS.iter().any(|start| key.starts_with(start))
            || settings.is_startup_taint(key)
            || settings.status_taints.contains(key)
    };
    node.spec.taints.retain(|taint| !is_transient(taint));
    node.spec.unschedulable = false;
    node
}

/// Mirrors `SanitizedTemplateNodeInfoFromNodeGroup`. Its kube-proxy pod is taken off the allocatable resources.
fn describe(settings: &Settings, description: &NodeDescription, name: &str) -> Node {
    let NodeDescription { capacity, labels: given, taints, .. } = description;
    let (mut labels, mut allocatable) = (given.clone(), capacity.clone());
    labels
        .extend(DEPRECATED_LABELS.iter().filter_map(|(key, old)| Some((String::from(*old), given.get(key)?.clone()))));
    labels.insert(HOSTNAME_LABEL.into(), name.into());
    for (resource, millis) in [("cpu", KUBE_PROXY_MILLICORES), ("pods", 1000)] {
        if let Some(amount) = allocatable.get_mut(resource) {
            *amount = *amount + Quantity::from_millis(-millis);
        }
    }
    let node = Node {
        metadata: Meta { labels: Arc::new(labels), ..Meta::default() },
        spec: NodeSpec { taints: taints.clone(), ..NodeSpec::default() },
        status: NodeStatus { capacity: capacity.clone(), allocatable, ..NodeStatus::default() },
    };
    copy(settings, &node, name, |_| false)
}

/// Where the group's machines are made in one zone and the autoscaler is not told so, gives the node each label by
/// which the cluster's nodes name their zone.
fn in_its_zone(autoscalers: Autoscalers, group: &NodeGroup, description: &NodeDescription, mut node: Node) -> Node {
    let Some(zone) = group.only_zone.as_ref().filter(|_| !description.labels.contains_key(ZONE_LABEL)) else {
        return node;
    };
    let other = autoscalers.cluster.nodes.iter().find_map(|other| Some((other.zone()?, &other.metadata.labels)));
    let keys = other.into_iter().flat_map(|(own, labels)| labels.iter().filter(move |(_, value)| *value == own));
    let keys = keys.map(|(key, _)| key.as_str()).chain([ZONE_LABEL]);
    Arc::make_mut(&mut node.metadata.labels).extend(keys.map(|key| (key.into(), zone.clone())));
    node
}
