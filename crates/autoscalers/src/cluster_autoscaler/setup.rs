//! Cluster Autoscaler as it is set up in one cluster.

use std::collections::HashMap;

use nodewise_model::{Cluster, Kind, Node, ResourceSlice, Timestamp};
use nodewise_proto::v1::Subject;

use super::{
    groups,
    install::{self, Install},
    listed::Listing,
    resource_limits::ResourceLimits,
    settings::Settings,
    status,
};
use crate::groups::{NodeGroup, NodeGroups};

#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub install: Install,
    /// Upstream's defaults where the autoscaler was not found.
    pub settings: Settings,
    /// Further Cluster Autoscalers that run, each with settings of its own.
    others: Vec<Subject>,
    /// Its status says that too many nodes are unready, so it does nothing.
    is_halted: bool,
    /// Its status lists no node group.
    has_no_group: bool,
    limits: ResourceLimits,
    /// By node, the names of the ResourceSlices that are local to it.
    slices: HashMap<String, Vec<String>>,
}

impl Setup {
    /// Leaves out what changes with every node. A rule about a single node does not read the resource limits, and
    /// lists the slices among its inputs.
    pub(crate) fn treats_nodes_as(&self, other: &Self) -> bool {
        let Self { install, settings, others, is_halted, has_no_group: _, limits: _, slices: _ } = self;
        (install, settings, others, is_halted) == (&other.install, &other.settings, &other.others, &other.is_halted)
    }
}

/// Finds the autoscaler, reads its settings and sorts `nodes` into its groups.
pub(crate) fn find(
    cluster: &Cluster,
    nodes: &[&Node],
    overrides: &[(String, String)],
    has_karpenter: bool,
    notes: &mut Vec<String>,
) -> (Setup, Vec<NodeGroup>) {
    let (program, others) = install::find(cluster, overrides);
    notes.extend(others.iter().map(|other| format!("{other} runs Cluster Autoscaler too.")));
    let settings = Settings::read(cluster, &program, overrides, notes);
    let status = status::find(cluster).and_then(|map| status::read(map).map_err(|note| notes.push(note)).ok());
    let listing = Listing::gather(cluster, status.as_ref(), &settings);
    let mut groups = groups::build(cluster, nodes, listing, has_karpenter && !program.install.is_found());
    if !others.is_empty() {
        groups::keep_only_named(cluster, &mut groups, &settings.fixed_groups);
    }
    let has_no_group = status.as_ref().is_some_and(status::Status::lists_no_group);
    let mut slices: HashMap<String, Vec<String>> = HashMap::new();
    for slice in cluster.resource_slices.iter().filter(|slice| !slice.spec.node_name.is_empty()) {
        slices.entry(slice.spec.node_name.clone()).or_default().push(slice.metadata.name.clone());
    }
    let is_halted = status.is_some_and(|status| status.cluster_wide.health.status == "Unhealthy");
    let limits = ResourceLimits::of(cluster, &settings);
    (Setup { install: program.install, settings, others, is_halted, has_no_group, limits, slices }, groups)
}

/// All that Cluster Autoscaler's logic may look at.
#[derive(Clone, Copy, Debug)]
pub struct ClusterAutoscaler<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) groups: &'a NodeGroups,
    pub(super) now: Timestamp,
    pub install: &'a Install,
    pub settings: &'a Settings,
    pub limits: &'a ResourceLimits,
    pub(super) others: &'a [Subject],
    pub(super) is_halted: bool,
    pub has_no_group: bool,
    slices: &'a HashMap<String, Vec<String>>,
}

impl<'a> ClusterAutoscaler<'a> {
    pub(crate) fn new(setup: &'a Setup, cluster: &'a Cluster, groups: &'a NodeGroups, now: Timestamp) -> Self {
        let Setup { install, settings, others, is_halted, has_no_group, limits, slices } = setup;
        Self {
            cluster,
            groups,
            now,
            install,
            settings,
            limits,
            others,
            is_halted: *is_halted,
            has_no_group: *has_no_group,
            slices,
        }
    }

    /// The ResourceSlices that are local to a node.
    pub(crate) fn slices_of(self, node: &Node) -> impl Iterator<Item = &'a ResourceSlice> + use<'a> {
        let names = self.slices.get(node.name()).into_iter().flatten();
        names.filter_map(move |name| self.cluster.resource_slices.named(name))
    }
}

impl ClusterAutoscaler<'_> {
    /// Whether its workload was not found, and could be among the objects that are missing.
    pub fn may_be_uncollected(self) -> bool {
        matches!(self.install, Install::NotFound | Install::Elsewhere)
            && !self.cluster.has_all(Kind::Deployment)
            && !self.cluster.has_all(Kind::Pod)
    }
}
