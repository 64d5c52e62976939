//! Finds nodes by zone and by node group. Any label that names a zone counts, including those of CSI drivers.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
};

use jiff::SignedDuration;
use nodewise_autoscalers::{NodeGroup, Scaler};
use nodewise_model::{Node, Pod, Version, units};
use nodewise_placement::{
    NodeSet, Nodes,
    filters::{node_affinity, taints::Taints},
};

use super::{
    text::{self, MAX_NAMED},
    zone_labels,
};
use crate::World;

/// A node's labels and drivers arrive a little after the node does.
const SETTLING_TIME: SignedDuration = SignedDuration::from_mins(2);
const UNINITIALIZED_TAINT: &str = "node.cloudprovider.kubernetes.io/uninitialized";

pub(super) struct NodeIndex<'a> {
    pub world: &'a World,
    pub nodes: Nodes,
    /// The release whose scheduler is mirrored.
    pub version: Version,
    /// The nodes of each zone. A node whose zone labels disagree is in several.
    zones: BTreeMap<String, NodeSet>,
    taints: OnceCell<Taints>,
    groups: OnceCell<Vec<(&'a NodeGroup, NodeSet)>>,
}

impl<'a> NodeIndex<'a> {
    pub fn of(world: &'a World) -> Self {
        let nodes = Nodes::of(&world.cluster);
        let mut zones: BTreeMap<String, NodeSet> = BTreeMap::new();
        for topology in nodes.keys().filter(|key| zone_labels::is_zone_key(key)).map(|key| nodes.topology(key)) {
            for zone in topology.values() {
                *zones.entry(zone.into()).or_default() |= topology.with_values([zone]);
            }
        }
        Self {
            world,
            nodes,
            version: nodewise_placement::cluster_version(&world.cluster),
            zones,
            taints: OnceCell::new(),
            groups: OnceCell::new(),
        }
    }

    pub fn in_zones(&self, zones: impl IntoIterator<Item = impl AsRef<str>>) -> NodeSet {
        let mut nodes = self.nodes.none();
        zones.into_iter().filter_map(|zone| self.zones.get(zone.as_ref())).for_each(|members| nodes |= members);
        nodes
    }

    /// The name that the nodes with this zone id give their zone. The id itself if there is no such node.
    pub fn zone_with_id<'s>(&'s self, id: &'s str) -> &'s str {
        let nodes = self.nodes.topology(zone_labels::ZONE_ID_LABEL).with_values([id]);
        nodes.ones().find_map(|node| self.nodes[node].zone()).unwrap_or(id)
    }

    /// The zones that have one of these nodes.
    pub fn zones_of(&self, nodes: &NodeSet) -> impl Iterator<Item = &str> {
        self.zones.iter().filter(|(_, members)| !members.is_disjoint(nodes)).map(|(zone, _)| zone.as_str())
    }

    /// The groups that have one of these nodes.
    pub fn groups_of(&self, nodes: &NodeSet) -> impl Iterator<Item = &'a NodeGroup> {
        self.groups().iter().filter(|(_, members)| !members.is_disjoint(nodes)).map(|(group, _)| *group)
    }

    /// Every group, with its nodes.
    pub fn groups(&self) -> &[(&'a NodeGroup, NodeSet)] {
        let groups = self.world.node_groups().all().iter();
        self.groups.get_or_init(|| groups.map(|group| (group, self.nodes.named(&group.nodes))).collect())
    }

    /// The nodes with no zone label of any kind.
    pub fn zoneless(&self) -> NodeSet {
        nodewise_placement::complement(self.in_zones(self.zones.keys()))
    }

    /// The nodes that a pod's selectors and tolerations allow.
    pub fn open_to(&self, pod: &Pod) -> NodeSet {
        let mut open = node_affinity::allowed(&self.nodes, &pod.spec);
        let taints = self.taints.get_or_init(|| Taints::of(&self.nodes));
        taints.remove_untolerated(&pod.spec.tolerations, &mut open);
        open
    }

    /// Whether a node has had the time to get its labels and drivers.
    pub fn has_settled(&self, node: &Node) -> bool {
        let age = node.metadata.creation_timestamp.map(|created| self.world.now.duration_since(created));
        age.is_none_or(|age| age >= SETTLING_TIME) && node.taint(UNINITIALIZED_TAINT).is_none()
    }

    /// An autoscaled group that can add the first node in one of these zones.
    pub fn group_covering(&self, zones: &BTreeSet<String>) -> Option<&'a NodeGroup> {
        let is_named_for = |group: &&NodeGroup| {
            group.nodes.is_empty() && group.zones.is_empty() && zones.iter().any(|zone| self.is_named_for(group, zone))
        };
        let known = self.growable_groups().find(|group| !group.zones.is_disjoint(zones));
        known.or_else(|| self.growable_groups().find(is_named_for))
    }

    /// AWS and Azure do not say where an empty group is. `web-c` is taken to be in `eu-1c` if `web-a` is in `eu-1a`.
    fn is_named_for(&self, group: &NodeGroup, zone: &str) -> bool {
        let Some(wanted) = without_shared_letter(&group.name, zone) else { return false };
        let mut zonal = self.world.node_groups().all().iter().filter(|other| other.zones.len() == 1);
        zonal.any(|other| other.zones.iter().any(|own| without_shared_letter(&other.name, own) == Some(wanted)))
    }

    /// Lines of evidence about zones that have no node.
    pub fn facts_about_empty(&self, zones: &BTreeSet<String>) -> Vec<String> {
        let mut facts = Vec::new();
        if !self.zones.is_empty() {
            facts.push(format!("nodes are in {}", text::zone_names(self.zones.keys())));
        }
        let zoneless = self.zoneless();
        if !zoneless.is_clear() {
            facts.push(format!("no zone label is on {}", units::list(self.nodes.names(&zoneless), MAX_NAMED)));
        }
        let unplaced = self.growable_groups().filter(|group| group.nodes.is_empty() && group.zones.is_empty());
        let unplaced = units::list(unplaced.map(|group| &group.name), MAX_NAMED);
        facts.push(match self.group_covering(zones) {
            Some(group) if group.zones.is_empty() => {
                format!("group {} is at size zero, and its name suggests that it can add a node there", group.name)
            }
            Some(group) => format!("group {} has no node there now, and can add one", group.name),
            None if unplaced.is_empty() => "no node group is known to reach there".into(),
            None => format!("at size zero, in a zone that is not known: group {unplaced}"),
        });
        facts
    }

    fn growable_groups(&self) -> impl Iterator<Item = &'a NodeGroup> + use<'a> {
        let can_grow = |group: &&NodeGroup| group.scaler != Scaler::None && group.size.is_none_or(|size| size.max > 0);
        self.world.node_groups().all().iter().filter(can_grow)
    }
}

/// A group's name and a zone without their last character, if that is the same.
fn without_shared_letter<'s>(name: &'s str, zone: &'s str) -> Option<(&'s str, &'s str)> {
    let letter = zone.chars().next_back()?;
    name.strip_suffix(letter).zip(zone.strip_suffix(letter))
}
