use nodewise_model::{Kind, Node};
use nodewise_proto::{Severity, v1::Subject};
use serde_json::json;

use super::{
    map::{self, Map},
    site::{self, Site},
    users::Waiting,
};
use crate::{Check, Outcome, Rule, World, autoscaler::Scaler, fix, placement::filters::taints};

const DISABLED: &str = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

pub static RULE: Rule = Rule {
    id: "last-node-in-zone",
    severity: Severity::Warning,
    summary: "Removing a node would strand zonal volumes, whether or not it is removable now.",
    explanation: "The autoscaler looks at pods, not at volumes, so it removes a zone's last node while the disks of \
        a paused workload are still there. A group that spans zones may then never return, because its one template \
        is in another zone. It is info where the node is not autoscaled, is protected, or belongs to a group of that \
        zone alone, which can grow from zero. Cordoned nodes do not count as another node in the zone.",
    fix: "Use one node group for each zone. Until then, keep the node from being scaled down.",
    needs: &[Kind::Node, Kind::PersistentVolume],
    reads: &[Kind::CSINode, Kind::Pod],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    let map = Map::of(world);
    let waiting = Waiting::of(&world.cluster);
    for mut site in site::all(&map) {
        site.volumes.retain(|volume| volume.spec.claim_ref.is_some());
        let Some(node) = last_node(&map, &site).filter(|_| !site.volumes.is_empty()) else { continue };
        let (name, zones) = (node.name(), map::zone_names(&site.zones));
        let message = format!("This is the last node that can use the volumes in {zones}. Removing it strands them.");
        let mut found = outcome.found(name, Subject::node(name), message);
        found.node(name);
        match safeguard(&map, node) {
            Some(safeguard) => {
                found.severity(Severity::Info).evidence(safeguard);
                found.fix(format!("Before you remove this node yourself, make sure that another can run in {zones}."));
            }
            None => {
                found.evidence("its group is not tied to this zone, so the autoscaler may never add a node here again");
                found.fix(format!("Give {zones} a node group of its own. Until then, keep this node:"));
                let keep = json!({"metadata": {"annotations": {DISABLED: "true"}}});
                found.patch(fix::patch(Subject::node(name), "merge", &keep));
            }
        }
        waiting.cite(&site, &mut found);
    }
}

/// The only node for a zonal site, leaving out nodes on their way out if there is another.
pub(super) fn last_node<'m>(map: &'m Map, site: &Site) -> Option<&'m Node> {
    let reached = || site.reach.ones().map(|node| &map.nodes[node]);
    let staying = reached().filter(|node| !node.spec.unschedulable && node.taint(taints::DELETION).is_none());
    let mut nodes: Vec<&Node> = staying.take(2).collect();
    if nodes.is_empty() {
        nodes.extend(reached().take(2));
    }
    nodes.pop().filter(|_| nodes.is_empty() && site.hosts.is_empty() && !site.zones.is_empty())
}

/// Why the autoscaler will not strand the volumes.
fn safeguard(map: &Map, node: &Node) -> Option<String> {
    let group = map.world.autoscaling().group_of(node.name())?;
    let name = &group.name;
    match group.scaler {
        Scaler::None => Some("it is in no autoscaled group".into()),
        Scaler::Karpenter => Some("Karpenter adds a node in a volume's zone when a pod needs one".into()),
        _ if node.metadata.annotation(DISABLED) == Some("true") => Some(format!("it is kept by {DISABLED}")),
        _ if group.zones.len() == 1 && !name.is_empty() => {
            Some(format!("group {name} has nodes in this zone alone, so it should be able to grow here again"))
        }
        _ => None,
    }
}
