//! Whether a pod's volumes and its own selectors leave it any node.

use std::collections::BTreeSet;

use nodewise_model::{Cluster, Pod, PodSpec, units};
use nodewise_placement::{
    NodeSet,
    claims::{self, Claim, State},
    filters::{node_affinity, volume_binding},
};

use super::{
    node_index::NodeIndex,
    text::{self, MAX_NAMED},
    volume_topology::{self, VolumeTopology},
    zone_labels,
};

/// Each of a pod's claims and selectors allows some node, but no node is allowed by all of them.
pub(super) struct Conflict<'a> {
    /// Each claim that rules out some node, with the nodes that it allows.
    claims: Vec<(Claim<'a>, NodeSet)>,
    /// The nodes that the pod's selectors allow, if the claims agree with each other and conflict only with those.
    selected: Option<NodeSet>,
    /// The zones of the pod's volumes.
    pub zones: BTreeSet<String>,
}

impl Conflict<'_> {
    pub fn is_with_selector(&self) -> bool {
        self.selected.is_some()
    }

    /// One line for each side, saying what it allows.
    pub fn describe(&self, index: &NodeIndex, spec: &PodSpec) -> Vec<String> {
        let of_selectors = self.selected.iter().map(|nodes| {
            format!("the pod asks for {}, which allows {}", text::selectors(spec), describe_nodes(index, nodes))
        });
        self.claims.iter().map(|(claim, nodes)| describe_claim(index, claim, nodes)).chain(of_selectors).collect()
    }
}

pub(super) fn of<'a>(index: &NodeIndex<'a>, pod: &Pod) -> Option<Conflict<'a>> {
    with_claims_of(&index.world.cluster, index, pod)
}

/// The same, with the claims of a cluster that has the same nodes.
pub(super) fn with_claims_of<'a>(cluster: &'a Cluster, index: &NodeIndex, pod: &Pod) -> Option<Conflict<'a>> {
    let claims = claims::of_pod(cluster, pod);
    let by_claim: Vec<(&Claim, NodeSet)> = claims.iter().filter_map(|one| Some((one, allowed(index, one)?))).collect();
    // Other rules report a volume that no node can use.
    if by_claim.is_empty() || by_claim.iter().any(|(_, nodes)| nodes.is_clear()) {
        return None;
    }
    let by_volumes = index.nodes.common(by_claim.iter().map(|(_, nodes)| nodes.clone()));
    let selected = node_affinity::allowed(&index.nodes, &pod.spec);
    if !by_volumes.is_disjoint(&selected) {
        return None;
    }
    // Another rule also reports a node that would suit every claim if it did not lack a label.
    let topology = |claim: &Claim<'a>| claim.volume().map(|volume| VolumeTopology::of(index, volume));
    let if_labelled = by_claim.iter().map(|(claim, nodes)| match topology(claim) {
        Some(topology) => nodes | &topology.lacking(index, topology.colocated.clone()).0,
        None => nodes.clone(),
    });
    if !index.nodes.common(if_labelled).is_disjoint(&selected) {
        return None;
    }
    let zones: BTreeSet<String> = claims.iter().filter_map(topology).flat_map(|topology| topology.zones).collect();
    let is_with_selector = !by_volumes.is_clear();
    // A selector that matches no node may be waiting for a new one, unless it asks for another zone.
    let asks_elsewhere = || {
        !zones.is_empty()
            && zone_labels::are_named(&zones)
            && zone_labels::selected_zones(index, &pod.spec).is_some_and(|own| own.is_disjoint(&zones))
    };
    if is_with_selector && selected.is_clear() && !asks_elsewhere() {
        return None;
    }
    let narrowing = by_claim.into_iter().filter(|(_, nodes)| !nodes.is_full());
    let claims = narrowing.map(|(claim, nodes)| (claim.clone(), nodes)).collect();
    Some(Conflict { claims, selected: is_with_selector.then_some(selected), zones })
}

fn allowed(index: &NodeIndex, claim: &Claim) -> Option<NodeSet> {
    match claim.state {
        State::Bound(volume) => Some(volume_topology::accepting_nodes(index, volume)),
        State::Delayed(class) => match claims::reserved_node(claim.object?) {
            Some(node) => Some(index.nodes.named([node])),
            None => class.provisions().then(|| volume_binding::provisionable(&index.nodes, class)),
        },
        State::Unusable(_) | State::Unknown(_) => None,
    }
}

fn describe_claim(index: &NodeIndex, claim: &Claim, nodes: &NodeSet) -> String {
    let (name, place) = (claim.object.map_or("", |claim| &claim.metadata.name), describe_nodes(index, nodes));
    match claim.volume() {
        Some(volume) => format!("claim {name} has volume {}, which allows {place}", volume.metadata.name),
        None => format!("claim {name} has no volume yet, and can get one only for {place}"),
    }
}

fn describe_nodes(index: &NodeIndex, nodes: &NodeSet) -> String {
    let zones: BTreeSet<&str> = index.zones_of(nodes).collect();
    let names = || units::list(index.nodes.names(nodes), MAX_NAMED);
    match (nodes.count_ones(..), zones.is_empty()) {
        (0, _) => "no node".into(),
        (_, true) => names(),
        (1, false) => format!("{} in {}", names(), text::zone_names(zones)),
        (_, false) => format!("nodes in {}", text::zone_names(zones)),
    }
}
