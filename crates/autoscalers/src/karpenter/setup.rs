//! Karpenter as it is set up in one cluster.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_model::{Cluster, InstanceTypes, Kind, Node, NodePool, Timestamp, Version, ZONE_LABEL, owner};

use super::{
    disruption_budgets::{self, Allowance, DisruptionReason},
    node_pools, pods,
    scheduling::{Outlook, label_value},
    settings::{Controller, Settings},
    static_pools::StaticPool,
};
use crate::groups::{NodeGroup, NodeGroups, Scaler};

pub(super) const POOL_LABEL: &str = "karpenter.sh/nodepool";
pub const DISRUPTED_TAINT: &str = "karpenter.sh/disrupted";
const PROVISIONER_LABEL: &str = "karpenter.sh/provisioner-name";
/// The API group of the node classes of EKS Auto Mode.
const AUTO_MODE: &str = "eks.amazonaws.com";
/// The last release before NodePools.
const LAST_WITH_PROVISIONERS: Version = Version { major: 0, minor: 31, patch: 0 };
const FIRST_NOT_MIRRORED: Version = Version::v1(14, 0);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub is_found: bool,
    /// By its image, where that is in the cluster.
    version: Option<Version>,
    pub settings: Settings,
    /// EKS Auto Mode has a Karpenter of its own, which no Deployment in the cluster configures.
    auto_mode_settings: Settings,
    /// By NodePool. They are found once, since they depend on all of a pool's nodes.
    allowances: BTreeMap<String, [Allowance; 3]>,
    static_pools: BTreeMap<String, StaticPool>,
    zones_with_nodes: BTreeSet<String>,
    /// Where the nodes are in fewer than three zones, the others among the region's first three.
    likely_zones: BTreeSet<String>,
}

impl Setup {
    /// Whether all is the same but what follows from the number of nodes.
    pub(crate) fn treats_nodes_as(&self, other: &Self) -> bool {
        (self.is_found, self.version, &self.settings) == (other.is_found, other.version, &other.settings)
    }
}

/// Finds Karpenter, and sorts its nodes into a group for each NodePool. `overrides` beat the settings that are read.
pub(crate) fn find(
    cluster: &Cluster,
    overrides: &[(String, String)],
    now: Timestamp,
    notes: &mut Vec<String>,
) -> (Setup, Vec<NodeGroup>) {
    let mut groups: BTreeMap<&str, (NodeGroup, Vec<&Node>)> =
        cluster.node_pools.iter().map(|pool| (pool.metadata.name.as_str(), (empty_group(pool), Vec::new()))).collect();
    for (name, node) in cluster.nodes.iter().filter_map(|node| Some((pool_of(node)?, node))) {
        let without_pool = || NodeGroup { name: name.into(), scaler: Scaler::Karpenter, ..NodeGroup::default() };
        let (group, nodes) = groups.entry(name).or_insert_with(|| (without_pool(), Vec::new()));
        group.add(node);
        nodes.push(node);
    }
    if groups.is_empty() {
        notes.extend(
            overrides.iter().map(|(name, _)| format!("{name} is a setting of Karpenter, which was not found.")),
        );
        return Default::default();
    }
    let controller = Controller::find(cluster);
    let by_image = controller.and_then(|own| Version::parse(own.container.image_name().split_once(':')?.1));
    let has_provisioners = || cluster.nodes.iter().any(|node| node.metadata.label(PROVISIONER_LABEL).is_some());
    let version = by_image.or_else(|| has_provisioners().then_some(LAST_WITH_PROVISIONERS));
    if let Some(newer) = version.filter(|version| *version >= FIRST_NOT_MIRRORED) {
        notes.push(format!("Karpenter {newer} is newer than 1.13, which its nodes are judged by."));
    }
    let zones: BTreeSet<&str> =
        cluster.nodes.iter().filter_map(|node| label_value(&node.metadata.labels, ZONE_LABEL)).collect();
    let mut setup = Setup {
        is_found: true,
        version,
        settings: Settings::read(controller, cluster.has_all(Kind::Deployment), overrides),
        auto_mode_settings: Settings::read(None, true, overrides),
        likely_zones: zones.iter().filter(|_| zones.len() < 3).flat_map(|zone| first_three_zones(zone)).collect(),
        zones_with_nodes: zones.into_iter().map(String::from).collect(),
        ..Setup::default()
    };
    let takes_durations = takes_durations(version);
    for (name, pool, nodes) in
        groups.iter().filter_map(|(name, (_, nodes))| Some((*name, cluster.node_pools.named(name)?, nodes)))
    {
        setup.allowances.insert(name.into(), disruption_budgets::allowances(cluster, pool, nodes, now));
        let of_static =
            StaticPool::of(cluster, pool, nodes, |pod| pods::is_protected_at(pod, now, takes_durations), now);
        setup.static_pools.extend(of_static.map(|of_static| (name.into(), of_static)));
    }
    (setup, groups.into_values().map(|(group, _)| group).collect())
}

/// Clouds end a zone's name in a letter, as in `us-east-1b`, or in a dash and a number, as in `westeurope-2`.
fn first_three_zones(zone: &str) -> Vec<String> {
    match (zone.strip_suffix(|last: char| last.is_ascii_lowercase()), zone.rsplit_once('-')) {
        (Some(region), _) => ['a', 'b', 'c'].map(|letter| format!("{region}{letter}")).into(),
        (None, Some((region, _))) => [1, 2, 3].map(|number| format!("{region}-{number}")).into(),
        (None, None) => Vec::new(),
    }
}

fn takes_durations(version: Option<Version>) -> bool {
    version.is_none_or(|version| version >= Version::v1(12, 0))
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
        takes_durations(self.setup.version)
    }

    pub(super) fn knows_all_claims(self) -> bool {
        self.cluster.has_all(Kind::NodeClaim)
    }

    pub(super) fn node_pool(self, node: &Node) -> Option<&'a NodePool> {
        self.cluster.node_pools.named(pool_of(node)?)
    }

    /// The settings of the Karpenter that manages this pool.
    pub(super) fn settings(self, pool: &NodePool) -> &'a Settings {
        if node_pools::provider(pool) == AUTO_MODE { &self.setup.auto_mode_settings } else { &self.setup.settings }
    }

    pub(super) fn allowance(self, pool: &NodePool, reason: DisruptionReason) -> &'a Allowance {
        self.setup.allowances.get(&pool.metadata.name).map_or(&Allowance::Open(0), |all| &all[reason as usize])
    }

    pub(super) fn static_pool(self, pool: &NodePool) -> Option<&'a StaticPool> {
        self.setup.static_pools.get(&pool.metadata.name)
    }

    /// The cloud's zones, as far as the cluster shows them.
    pub(super) fn zones(self, outlook: Outlook) -> impl Iterator<Item = &'a str> {
        let of_pools =
            self.groups.all().iter().filter(|group| group.scaler == Scaler::Karpenter).flat_map(|group| &group.zones);
        let possible = self.setup.likely_zones.iter().chain(of_pools).filter(move |_| outlook == Outlook::Possible);
        self.setup.zones_with_nodes.iter().chain(possible).map(String::as_str)
    }
}
