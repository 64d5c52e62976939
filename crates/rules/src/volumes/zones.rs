//! The answer of `nodewise zones`: each zone's node groups, nodes, volumes, classes and drivers, and what it lacks.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_autoscalers::Scaler;
use nodewise_findings::Gap;
use nodewise_model::{Kind, LabelSelector, Node, StorageClass, units};
use nodewise_placement::NodeSet;
use nodewise_proto::v1::{ListZonesResponse, Zone, ZoneDriver, ZoneGroup};

use super::{
    class_zones, drivers, last_node_in_zone,
    node_index::NodeIndex,
    text::MAX_NAMED,
    volume_topology::{self, Fault, VolumeTopology},
    zone_labels,
};
use crate::World;

/// The nodes, volumes and classes that name one zone.
#[derive(Default)]
struct Contents<'s, 'a> {
    nodes: NodeSet,
    topologies: Vec<&'s VolumeTopology<'a>>,
    classes: Vec<&'a StorageClass>,
}

/// A selector that is not empty keeps only the zones that have a matching node. A namespace that is not empty keeps
/// only the volumes that it claims. The caller fills in the reply's basis.
pub fn survey(world: &World, selector: &LabelSelector, namespace: &str) -> ListZonesResponse {
    let (index, mut reply) = (NodeIndex::of(world), ListZonesResponse::default());
    let mut topologies = volume_topology::all(&index);
    if !namespace.is_empty() {
        topologies.retain_mut(|topology| {
            topology
                .volumes
                .retain(|volume| volume.spec.claim_ref.as_ref().is_some_and(|claim| claim.namespace == namespace));
            !topology.volumes.is_empty()
        });
    }
    let mut zones: BTreeMap<String, Contents> = BTreeMap::new();
    for (position, node) in index.nodes.iter() {
        zones.entry(zone_of(node).into()).or_default().nodes.grow_and_insert(position);
    }
    for group in world.node_groups().all().iter().filter(|group| group.nodes.is_empty()) {
        reply.groups_in_unknown_zone.extend(group.zones.is_empty().then(|| group.name.clone()));
        for zone in &group.zones {
            zones.entry(zone.clone()).or_default();
        }
    }
    for topology in &topologies {
        let of_hosts =
            topology.accepting.ones().filter(|_| !topology.hosts.is_empty()).map(|node| zone_of(&index.nodes[node]));
        let names: BTreeSet<&str> = topology.zones.iter().map(String::as_str).chain(of_hosts).collect();
        reply.volumes_in_any_zone += if names.is_empty() { topology.volumes.len() as u32 } else { 0 };
        names.into_iter().for_each(|zone| zones.entry(zone.into()).or_default().topologies.push(topology));
    }
    for class in world.cluster.storage_classes.iter() {
        match class_zones::of(&index, class) {
            Some(named) => named.zones.into_iter().for_each(|zone| zones.entry(zone).or_default().classes.push(class)),
            None => reply.classes_in_any_zone.push(class.metadata.name.clone()),
        }
    }
    let selected = index.nodes.selected_by(selector);
    zones.retain(|_, contents| selector.is_empty() || !contents.nodes.is_disjoint(&selected));
    reply.zones = zones.iter().map(|(name, contents)| describe(&index, name, contents)).collect();
    reply
}

/// The one zone under which a node is listed.
fn zone_of(node: &Node) -> &str {
    if node.is_in_fault_domain() {
        return "";
    }
    let by_any_label =
        || node.metadata.labels.iter().find(|(key, _)| zone_labels::is_zone_key(key)).map(|(_, zone)| &**zone);
    node.zone().or_else(by_any_label).unwrap_or_default()
}

fn describe(index: &NodeIndex, name: &str, contents: &Contents) -> Zone {
    let Contents { nodes, topologies, classes } = contents;
    let stranded = topologies.iter().filter(|topology| topology.accepting.is_clear());
    let mut zone = Zone {
        name: name.into(),
        node_count: nodes.count_ones(..) as u32,
        ready_node_count: nodes.ones().filter(|node| index.nodes[*node].is_ready()).count() as u32,
        node_groups: groups(index, name, nodes),
        volume_count: topologies.iter().map(|topology| topology.volumes.len() as u32).sum(),
        stranded_volume_count: stranded.map(|topology| topology.volumes.len() as u32).sum(),
        storage_classes: classes.iter().map(|class| class.metadata.name.clone()).collect(),
        drivers: drivers(index, contents),
        holes: Vec::new(),
    };
    // A node that is missing could be in any zone.
    if index.world.shows_all(Kind::Node) {
        zone.holes = holes(index, &zone, contents);
    } else {
        zone.stranded_volume_count = 0;
        zone.holes = vec![format!("unknown: {}", Gap::of_kind(Kind::Node, index.world.cluster.coverage(Kind::Node)))];
    }
    zone
}

fn groups(index: &NodeIndex, zone: &str, nodes: &NodeSet) -> Vec<ZoneGroup> {
    let groups = index.groups().iter().filter(|(group, members)| {
        !group.name.is_empty() && (!members.is_disjoint(nodes) || group.zones.contains(zone))
    });
    let groups = groups.map(|(group, members)| ZoneGroup {
        name: group.name.clone(),
        node_count: members.intersection_count(nodes) as u32,
        autoscaled: matches!(group.scaler, Scaler::ClusterAutoscaler | Scaler::Karpenter) || group.size.is_some(),
        min_size: group.size.map(|size| size.min),
        max_size: group.size.map(|size| size.max),
    });
    groups.collect()
}

fn drivers(index: &NodeIndex, Contents { nodes, topologies, .. }: &Contents) -> Vec<ZoneDriver> {
    let registered = index.nodes.drivers().filter(|driver| !index.nodes.with_driver(driver).is_disjoint(nodes));
    let mut volumes: BTreeMap<&str, u32> = registered.map(|driver| (driver, 0)).collect();
    let everywhere = index.nodes.all();
    for volume in topologies.iter().flat_map(|topology| &topology.volumes) {
        if let Some(driver) = drivers::of_source(index, &volume.spec.source, &everywhere) {
            *volumes.entry(driver).or_default() += 1;
        }
    }
    let describe = |(name, volume_count): (&str, u32)| {
        let node_count = index.nodes.with_driver(name).intersection_count(nodes) as u32;
        ZoneDriver { name: name.into(), node_count, volume_count }
    };
    volumes.into_iter().map(describe).collect()
}

fn holes(index: &NodeIndex, zone: &Zone, Contents { nodes, topologies, classes }: &Contents) -> Vec<String> {
    let mut holes = Vec::new();
    let mut stranded: BTreeMap<Fault, usize> = BTreeMap::new();
    for (fault, topology) in topologies.iter().filter_map(|topology| Some((topology.fault(index)?, topology))) {
        *stranded.entry(fault).or_default() += topology.volumes.len();
    }
    for (fault, count) in stranded {
        let why = match fault {
            Fault::NodeGone => "its node is gone".into(),
            Fault::Unmatched => "no node has the labels asked for".into(),
            Fault::LabelsMissing(keys) => format!("the nodes lack {}", keys.join(" and ")),
            Fault::EmptyZone => "there is no node".into(),
        };
        holes.push(format!("{} stranded: {why}", units::count(count, "volume")));
    }

    if nodes.is_clear() {
        let immediate = classes.iter().filter(|class| !class.waits_for_consumer());
        holes.extend(immediate.map(|class| format!("class {} makes volumes here, with no node", class.metadata.name)));
    } else if zone.ready_node_count == 0 {
        holes.push("no node is Ready".into());
    }
    let needed = zone.drivers.iter().filter(|driver| driver.volume_count > 0 && index.world.shows_all(Kind::CSINode));
    for driver in needed.filter(|driver| driver.node_count < zone.node_count) {
        holes.push(format!("{} is registered on {} of {} nodes", driver.name, driver.node_count, zone.node_count));
    }
    let last: BTreeSet<_> = topologies
        .iter()
        .filter_map(|topology| last_node_in_zone::last_node(index, topology))
        .map(Node::name)
        .collect();
    holes.extend(last.iter().map(|node| format!("{node} is the last node for volumes here")));
    let zoneless = index.zoneless();
    if !zoneless.is_disjoint(nodes) && !zoneless.is_full() {
        holes.push(format!("no zone label on {}", units::list(index.nodes.names(&zoneless), MAX_NAMED)));
    }
    holes
}
