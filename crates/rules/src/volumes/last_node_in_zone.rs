use std::{collections::BTreeMap, fmt, sync::Arc};

use nodewise_autoscalers::{
    Scaler,
    cluster_autoscaler::{DELETION_TAINT, Install},
};
use nodewise_findings::{Outcome, fix};
use nodewise_model::{Kind, Node, units};
use nodewise_placement::translation::Plugin;
use nodewise_proto::{Severity, v1::Subject};
use serde_json::json;

use super::{
    node_index::NodeIndex,
    text,
    volume_topology::{self, VolumeTopology},
    waiting_pods::WaitingPods,
};
use crate::{Check, Rule, World};

const DISABLED: &str = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

pub static RULE: Rule = Rule {
    id: "last-node-in-zone",
    severity: Severity::Warning,
    summary: "Removing a node would strand zonal volumes, whether or not it is removable now.",
    explanation: "The autoscaler looks at pods, not at volumes, so it removes a zone's last node while the disks of \
        a paused workload are still there. A group that spans zones may then never return, because its one template \
        is in another zone. It is info where the node is not autoscaled, is protected, or belongs to a group whose \
        definition ties it to that zone, as on GKE or with a MachineSet. A group that has merely shrunk to one zone is \
        not known to grow there again. Cordoned nodes do not count as another node in the zone.",
    fix: "Use one node group for each zone. Until then, keep the node from being scaled down.",
    needs: &[Kind::Node, Kind::PersistentVolume],
    reads: &[Kind::CSINode, Kind::Pod],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    if !world.require_all(Kind::Node, outcome) {
        return;
    }
    let index = NodeIndex::of(world);
    let waiting = WaitingPods::of(&world.cluster);
    for (topology, node) in volumes_with_one_node(&index) {
        let (name, zones) = (node.name(), text::zone_names(&topology.zones));
        let message = format!("This is the last node that can use the volumes in {zones}. Removing it strands them.");
        let mut found = outcome.found(name, Subject::node(name), message);
        found.node(name);
        match safeguard(&index, node) {
            Some(safeguard) => {
                found.severity(Severity::Info).evidence(safeguard.to_string());
                found.fix(format!("Before you remove this node yourself, make sure that another can run in {zones}."));
            }
            None => {
                found.evidence(
                    "its group is not known to be tied to this zone, so the autoscaler may never add a node here again",
                );
                found.fix(format!("Give {zones} a node group of its own. Until then, keep this node:"));
                let keep = json!({"metadata": {"annotations": {DISABLED: "true"}}});
                found.patch(fix::patch(Subject::node(name), "merge", &keep));
            }
        }
        waiting.add_evidence(&topology, &mut found);
    }
}

/// For each node about which the rule warns, a sentence to add to its scale-down verdict.
pub(crate) struct StrandingWarnings(pub BTreeMap<String, String>);

impl StrandingWarnings {
    pub fn of(world: &World) -> Arc<Self> {
        world.memo(|| Self(stranding_warnings(world)))
    }
}

fn stranding_warnings(world: &World) -> BTreeMap<String, String> {
    if world.cluster.volumes.is_empty() || !world.shows_all(Kind::Node) {
        return BTreeMap::new();
    }
    let index = NodeIndex::of(world);
    let mut by_node: BTreeMap<&str, Vec<VolumeTopology>> = BTreeMap::new();
    for (topology, node) in volumes_with_one_node(&index).filter(|(_, node)| safeguard(&index, node).is_none()) {
        by_node.entry(node.name()).or_default().push(topology);
    }
    let warning = |topologies: &[VolumeTopology]| {
        let volumes =
            units::list(topologies.iter().flat_map(|topology| &topology.volumes).map(|one| &one.metadata.name), 5);
        let zones = text::zone_names(&topologies[0].zones);
        format!("It is the last node for volumes in {zones}, and removing it strands them ({}): {volumes}.", RULE.id)
    };
    by_node.into_iter().map(|(node, topologies)| (node.into(), warning(&topologies))).collect()
}

/// The claimed zonal volumes that only one node can use, with that node.
fn volumes_with_one_node<'m, 'a>(index: &'m NodeIndex<'a>) -> impl Iterator<Item = (VolumeTopology<'a>, &'m Node)> {
    volume_topology::all(index).into_iter().filter_map(|mut topology| {
        topology.volumes.retain(|volume| volume.spec.claim_ref.is_some());
        if topology.volumes.is_empty() {
            return None;
        }
        let node = last_node(index, &topology)?;
        Some((topology, node))
    })
}

/// The only node that can use some zonal volumes. Cordoned and deleting nodes count only if there is no other.
pub(super) fn last_node<'m>(index: &'m NodeIndex, topology: &VolumeTopology) -> Option<&'m Node> {
    // Which nodes accept an in-tree volume depends on whether their CSINodes call its plugin migrated.
    if !index.world.shows_all(Kind::CSINode) && Plugin::of(&topology.first().spec.source).is_some() {
        return None;
    }
    let accepting = || topology.accepting.ones().map(|node| &index.nodes[node]);
    let staying = accepting().filter(|node| !node.spec.unschedulable && node.taint(DELETION_TAINT).is_none());
    let mut nodes: Vec<&Node> = staying.take(2).collect();
    if nodes.is_empty() {
        nodes.extend(accepting().take(2));
    }
    nodes.pop().filter(|_| nodes.is_empty() && topology.hosts.is_empty() && !topology.zones.is_empty())
}

/// Why the autoscaler will not strand the volumes by removing a node.
enum Safeguard<'a> {
    NotAutoscaled,
    Karpenter,
    ScaleDownDisabled,
    /// The group with this name is defined for the node's zone alone.
    ZonalGroup(&'a str),
    Gke,
    NoAutoscalerFound,
}

fn safeguard<'a>(index: &NodeIndex<'a>, node: &Node) -> Option<Safeguard<'a>> {
    let group = index.world.node_groups().group_of(node.name())?;
    let (name, install) = (&group.name, index.world.cluster_autoscaler().install);
    match group.scaler {
        Scaler::None => Some(Safeguard::NotAutoscaled),
        Scaler::Karpenter => Some(Safeguard::Karpenter),
        _ if node.metadata.annotation(DISABLED) == Some("true") => Some(Safeguard::ScaleDownDisabled),
        _ if group.only_zone.is_some() && group.only_zone.as_deref() == node.zone() => {
            Some(Safeguard::ZonalGroup(name))
        }
        _ if *install == Install::Gke => Some(Safeguard::Gke),
        Scaler::Assumed if !install.is_found() => Some(Safeguard::NoAutoscalerFound),
        _ => None,
    }
}

impl fmt::Display for Safeguard<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAutoscaled => write!(out, "it is in no autoscaled group"),
            Self::Karpenter => write!(out, "Karpenter adds a node in a volume's zone when a pod needs one"),
            Self::ScaleDownDisabled => write!(out, "it is kept by {DISABLED}"),
            Self::ZonalGroup(name) => {
                write!(out, "group {name} is defined for this zone alone, so it can grow here again")
            }
            Self::Gke => write!(out, "GKE gives a pool a group in each zone, so it can grow here again"),
            Self::NoAutoscalerFound => write!(out, "no autoscaler was found"),
        }
    }
}
