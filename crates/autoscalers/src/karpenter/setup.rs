//! Karpenter as it is set up in one cluster.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_model::{Cluster, InstanceTypes, Kind, Node, NodePool, Timestamp, Version, ZONE_LABEL, owner};

use super::schedule;
use crate::groups::{NodeGroup, NodeGroups, Scaler};

pub(super) const POOL_LABEL: &str = "karpenter.sh/nodepool";
pub const DISRUPTED_TAINT: &str = "karpenter.sh/disrupted";
const PROVISIONER_LABEL: &str = "karpenter.sh/provisioner-name";
/// The last release before NodePools.
const LAST_WITH_PROVISIONERS: Version = Version { major: 0, minor: 31, patch: 0 };

#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub is_found: bool,
    /// By its image, where that is in the cluster.
    version: Option<Version>,
    /// The disruption budgets that allow no node at any time, by NodePool and position. They are found once, since
    /// following a schedule is too slow to repeat for each node.
    always_closed_budgets: BTreeSet<(String, usize)>,
}

/// Finds Karpenter, and sorts its nodes into a group for each NodePool.
pub(crate) fn find(cluster: &Cluster, now: Timestamp) -> (Setup, Vec<NodeGroup>) {
    let mut groups: BTreeMap<&str, NodeGroup> =
        cluster.node_pools.iter().map(|pool| (pool.metadata.name.as_str(), empty_group(pool))).collect();
    for (name, node) in cluster.nodes.iter().filter_map(|node| Some((pool_of(node)?, node))) {
        let without_pool = || NodeGroup { name: name.into(), scaler: Scaler::Karpenter, ..NodeGroup::default() };
        groups.entry(name).or_insert_with(without_pool).add(node);
    }
    let always_closed_budgets = cluster.node_pools.iter().flat_map(|pool| {
        let budgets = pool.spec.disruption.budgets.iter().flatten().enumerate();
        let closed = budgets.filter(|(_, budget)| schedule::is_always_closed(budget, now));
        closed.map(|(position, _)| (pool.metadata.name.clone(), position))
    });
    let is_found = !groups.is_empty();
    let version = is_found.then(|| version(cluster)).flatten();
    let setup = Setup { is_found, version, always_closed_budgets: always_closed_budgets.collect() };
    (setup, groups.into_values().collect())
}

/// The NodePool that a node's labels name, if it is one of Karpenter's.
pub(crate) fn pool_of(node: &Node) -> Option<&str> {
    node.metadata.label(POOL_LABEL).or_else(|| node.metadata.label(PROVISIONER_LABEL))
}

fn empty_group(NodePool { metadata, spec, .. }: &NodePool) -> NodeGroup {
    let requirements = spec.template.spec.requirements.iter().map(|wanted| &wanted.requirement);
    let zones = requirements.filter(|wanted| wanted.key == ZONE_LABEL && wanted.operator == "In");
    NodeGroup {
        name: metadata.name.clone(),
        scaler: Scaler::Karpenter,
        zones: zones.flat_map(|wanted| wanted.values.clone()).collect(),
        template_labels: spec.template.metadata.labels.clone(),
        object: Some(owner::subject(Kind::NodePool, metadata)),
        ..NodeGroup::default()
    }
}

fn version(cluster: &Cluster) -> Option<Version> {
    let containers = cluster.deployments.iter().flat_map(|deployment| deployment.template().spec.containers.iter());
    let mut karpenters = containers.filter(|container| container.image.contains("karpenter/controller"));
    let by_image = karpenters.find_map(|container| Version::parse(container.image_name().split_once(':')?.1));
    let has_provisioners = || cluster.nodes.iter().any(|node| node.metadata.label(PROVISIONER_LABEL).is_some());
    by_image.or_else(|| has_provisioners().then_some(LAST_WITH_PROVISIONERS))
}

/// All that Karpenter's logic may look at.
#[derive(Clone, Copy, Debug)]
pub struct Karpenter<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) groups: &'a NodeGroups,
    pub(super) now: Timestamp,
    pub instance_types: &'a InstanceTypes,
    setup: &'a Setup,
}

impl<'a> Karpenter<'a> {
    pub(crate) fn new(setup: &'a Setup, cluster: &'a Cluster, groups: &'a NodeGroups, now: Timestamp) -> Self {
        Self { cluster, groups, now, instance_types: InstanceTypes::EMPTY, setup }
    }

    pub fn is_found(self) -> bool {
        self.setup.is_found
    }

    /// An unknown release is taken for the newest.
    pub fn is_at_least(self, release: Version) -> bool {
        self.setup.version.is_none_or(|version| version >= release)
    }

    /// Whether the value of `do-not-disrupt` on a pod may be a duration.
    pub fn takes_durations(self) -> bool {
        self.is_at_least(Version::v1(12, 0))
    }

    pub(super) fn is_budget_always_closed(self, pool: &NodePool, position: usize) -> bool {
        self.setup.always_closed_budgets.contains(&(pool.metadata.name.clone(), position))
    }
}
