//! The autoscalers that a cluster has, with their settings and node groups.
//!
//! This is worked out again whenever the cluster changes, so nothing here passes over every pod.

use nodewise_model::{Cluster, Container, Kind, Node, PodSpec, Timestamp};
use nodewise_proto::v1;

use crate::{
    cluster_autoscaler::{self, Install},
    groups::NodeGroups,
    karpenter,
    no_scale_down::NoScaleDown,
};

/// These kinds change often, and [`Autoscaling::discover`] reads none of them.
const NOT_READ: [Kind; 9] = [
    Kind::CSINode,
    Kind::CSIStorageCapacity,
    Kind::ControllerRevision,
    Kind::PersistentVolume,
    Kind::PersistentVolumeClaim,
    Kind::PodDisruptionBudget,
    Kind::ResourceClaim,
    Kind::Service,
    Kind::VolumeAttachment,
];

/// Rules run again when this differs, so it holds nothing that changes with every loop of an autoscaler.
#[derive(Clone, Debug, PartialEq)]
pub struct Autoscaling {
    pub cluster_autoscaler: cluster_autoscaler::Setup,
    pub karpenter: karpenter::Setup,
    pub groups: NodeGroups,
    /// Why no node at all is expected to be scaled down, if none is.
    pub no_scale_down: Option<NoScaleDown>,
    /// What could not be understood, for the operator.
    pub notes: Vec<String>,
}

/// Reads `FLAG=VALUE` for whichever autoscaler has that flag.
pub fn parse_override(text: &str) -> Result<(String, String), String> {
    let pair = text.trim_start_matches('-').split_once('=');
    let of_karpenter = pair.and_then(|(name, value)| karpenter::parse_override(name, value));
    of_karpenter.unwrap_or_else(|| cluster_autoscaler::parse_override(text))
}

impl Autoscaling {
    /// `overrides` are flags of either autoscaler, without their dashes, that beat those read or assumed.
    pub fn discover(cluster: &Cluster, overrides: &[(String, String)], now: Timestamp) -> Self {
        let mut notes = Vec::new();
        let (of_karpenter, overrides): (Vec<_>, Vec<_>) =
            overrides.iter().cloned().partition(|(name, value)| karpenter::parse_override(name, value).is_some());
        let (karpenter, mut groups) = karpenter::find(cluster, &of_karpenter, now, &mut notes);
        let other_nodes: Vec<&Node> = cluster.nodes.iter().filter(|node| karpenter::pool_of(node).is_none()).collect();
        let (cluster_autoscaler, other_groups) =
            cluster_autoscaler::find(cluster, &other_nodes, &overrides, karpenter.is_found, &mut notes);
        groups.extend(other_groups);
        let groups = NodeGroups::new(groups);
        let no_scale_down = NoScaleDown::of_cluster(cluster, &cluster_autoscaler.install, karpenter.is_found, &groups);
        Self { cluster_autoscaler, karpenter, groups, no_scale_down, notes }
    }

    /// Whether discovering again would give what it gave for an earlier cluster and time. The answer may be a wrong no.
    pub fn still_holds(&self, (before, then): (&Cluster, Timestamp), (cluster, now): (&Cluster, Timestamp)) -> bool {
        let is_read = |kind: Kind| match kind {
            _ if NOT_READ.contains(&kind) => false,
            Kind::Event if !matches!(self.cluster_autoscaler.install, Install::NotFound | Install::Elsewhere) => false,
            _ if kind == Kind::Pod || Kind::WORKLOADS.contains(&kind) => {
                let mut changed = cluster.changed_since(before, kind).into_iter();
                changed.any(|name| [before, cluster].iter().any(|either| runs_autoscaler(either, kind, name)))
            }
            _ => !cluster.changed_since(before, kind).is_empty(),
        };
        // Karpenter's schedules go by the minute, and a static pool ranks its nodes by their pods and their age.
        then.as_second() / 60 == now.as_second() / 60
            && cluster.node_pools.iter().all(|pool| pool.spec.replicas.is_none())
            && cluster.has_coverage_of(before)
            && !Kind::ALL.iter().copied().any(is_read)
    }

    /// Why this node is not expected to be scaled down, if it is not.
    pub fn no_scale_down_of(&self, node: &Node) -> Option<NoScaleDown> {
        self.no_scale_down.or_else(|| NoScaleDown::of_node(node, &self.cluster_autoscaler.install, &self.groups))
    }

    /// Whether all is the same for the nodes that both have. Others may have come or gone, and so resized their groups.
    pub fn treats_nodes_as(&self, other: &Self) -> bool {
        self.cluster_autoscaler.treats_nodes_as(&other.cluster_autoscaler)
            && self.karpenter.treats_nodes_as(&other.karpenter)
            && self.no_scale_down == other.no_scale_down
            && self.groups.treat_nodes_as(&other.groups)
    }

    /// The summary and the settings. The caller adds [`Self::notes`], with caveats of its own.
    pub fn describe(&self) -> v1::Autoscalers {
        let cluster_autoscaler::Setup { install, settings, .. } = &self.cluster_autoscaler;
        let (summary, settings) = match (install, self.karpenter.is_found) {
            (Install::NotFound, true) => ("Karpenter manages this cluster's nodes.".into(), Vec::new()),
            (_, true) => (format!("{install} Karpenter manages the nodes of its NodePools."), settings.sources.clone()),
            (_, false) => (install.to_string(), settings.sources.clone()),
        };
        let settings = [settings, self.karpenter.settings.sources.clone()].concat();
        v1::Autoscalers { summary, settings, ..v1::Autoscalers::default() }
    }
}

fn runs_autoscaler(cluster: &Cluster, kind: Kind, (namespace, name): (&str, &str)) -> bool {
    let spec: Option<&PodSpec> = match cluster.workloads(kind) {
        Some(workloads) => workloads.get(namespace, name).map(|workload| &*workload.template().spec),
        None => cluster.pods.get(namespace, name).map(|pod| &*pod.spec),
    };
    let is_autoscaler = |container: &Container| container.is_cluster_autoscaler() || container.is_karpenter();
    spec.is_some_and(|spec| spec.containers.iter().any(is_autoscaler))
}
