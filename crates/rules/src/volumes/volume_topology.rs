//! Where volumes are, which nodes can use them, and why none can. Volumes that ask the same of a node are judged once.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_model::{Kind, NodeSelectorTerm, PersistentVolume, Requirement, is_azure_fault_domain, local_data, owner};
use nodewise_placement::{
    NodeSet, complement,
    filters::{volume_binding, volume_zone},
    translation::{self, Plugin},
    without,
};
use rustc_hash::FxHashMap;

use super::{node_index::NodeIndex, text, zone_labels};

/// What volumes with the same node affinity, zone labels and in-tree plugin ask of a node.
#[derive(Clone)]
pub(super) struct VolumeTopology<'a> {
    /// In name order, and never empty.
    pub volumes: Vec<&'a PersistentVolume>,
    /// The nodes on which the scheduler accepts them.
    pub accepting: NodeSet,
    /// The nodes in the volumes' zones, or on their hosts, even those that the scheduler rejects for a missing label.
    pub colocated: NodeSet,
    /// Empty for volumes that are not zonal.
    pub zones: BTreeSet<String>,
    /// The names of the nodes that hold local volumes. Empty for other volumes.
    pub hosts: BTreeSet<String>,
    /// What the scheduler tests instead of the stored affinity, where some node is migrated.
    pub translated: Option<(&'static Plugin, Vec<NodeSelectorTerm>)>,
}

/// Why no node can use some volumes. Answers list them in this order.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    /// They are local to a node that no longer exists.
    NodeGone,
    /// No node has the label values that they ask for.
    Unmatched,
    /// The nodes where they are lack the labels with these keys.
    LabelsMissing(Vec<String>),
    /// Their zone has no node.
    EmptyZone,
}

/// Covers every volume that has a claim or can still get one.
pub(super) fn all<'a>(index: &NodeIndex<'a>) -> Vec<VolumeTopology<'a>> {
    let (mut topologies, mut known) = (Vec::new(), FxHashMap::default());
    let is_live = |volume: &&PersistentVolume| !matches!(&*volume.status.phase, "Released" | "Failed");
    for volume in index.world.cluster.volumes.iter().filter(is_live) {
        let labels: Vec<_> = volume_zone::constraints(volume).collect();
        let plugin = Plugin::of(&volume.spec.source).map(|(plugin, _)| plugin.name);
        let topology = *known.entry((volume.affinity(), labels, plugin)).or_insert(topologies.len());
        match topologies.get_mut(topology) {
            None => topologies.push(VolumeTopology::of(index, volume)),
            Some(VolumeTopology { volumes, .. }) => volumes.push(volume),
        }
    }
    topologies
}

/// The volumes that some node beside them cannot use. A finding takes the first volume of each entry as its subject, so
/// entries are split until the rule is silenced for all of an entry's volumes or for none.
pub(super) fn not_usable_everywhere<'a>(index: &NodeIndex<'a>, rule: &str) -> Vec<VolumeTopology<'a>> {
    let mut parts = Vec::new();
    for mut topology in all(index)
        .into_iter()
        .filter(|topology| topology.accepting.is_clear() || topology.accepting != topology.colocated)
    {
        let mut by_silence: BTreeMap<Option<String>, Vec<&PersistentVolume>> = BTreeMap::new();
        for volume in std::mem::take(&mut topology.volumes) {
            let subject = owner::subject(Kind::PersistentVolume, &volume.metadata);
            by_silence.entry(index.world.silence_on(rule, &subject)).or_default().push(volume);
        }
        parts.extend(by_silence.into_values().map(|volumes| VolumeTopology { volumes, ..topology.clone() }));
    }
    parts
}

impl<'a> VolumeTopology<'a> {
    pub fn of(index: &NodeIndex, volume: &'a PersistentVolume) -> Self {
        let nodes = &index.nodes;
        let translated = translation::translated_affinity(volume);
        let translated = translated.filter(|(plugin, _)| !nodes.migrated(plugin.name).is_clear());
        let stored = volume.affinity().unwrap_or_default();
        let hosts = zone_labels::listed_values(stored, local_data::is_node_key);
        let mut zones = zone_labels::listed_zones(index, stored);
        if zones.is_empty() {
            let labels = volume_zone::constraints(volume).filter(|(key, _)| zone_labels::is_zone_key(key));
            zones.extend(labels.flat_map(|(_, zones)| zones).map(String::from));
        }
        if Plugin::of(&volume.spec.source).is_some_and(|(plugin, _)| plugin.name == translation::AZURE_DISK.name) {
            zones.retain(|zone| !is_azure_fault_domain(zone));
        }
        let accepting = accepting_nodes(index, volume);
        let mut colocated = match (hosts.is_empty(), zones.is_empty()) {
            (false, _) => &nodes.named(&hosts) | &volume_binding::allowed_as_stored(nodes, volume),
            (true, false) => index.in_zones(&zones),
            (true, true) => nodes.none(),
        };
        colocated |= &accepting;
        Self { volumes: vec![volume], accepting, colocated, zones, hosts, translated }
    }

    /// The volume that represents the others.
    pub fn first(&self) -> &'a PersistentVolume {
        self.volumes[0]
    }

    /// `None` if some node can use the volumes.
    pub fn fault(&self, index: &NodeIndex) -> Option<Fault> {
        if !self.accepting.is_clear() {
            return None;
        }
        // If no node is known to be beside the volumes, a label is blamed only when no node at all has it.
        let suspects = match (self.colocated.is_clear(), self.zones.is_empty()) {
            (false, _) => self.colocated.clone(),
            (true, _) if !self.hosts.is_empty() => return Some(Fault::NodeGone),
            (true, true) => index.nodes.all(),
            (true, false) => index.zoneless(),
        };
        let (_, mut keys) = self.lacking(index, suspects);
        keys.retain(|key| !self.colocated.is_clear() || index.nodes.topology(key).labelled.is_clear());
        Some(match (keys.is_empty(), self.colocated.is_clear() && !self.zones.is_empty()) {
            (false, _) => Fault::LabelsMissing(keys),
            (true, true) => Fault::EmptyZone,
            (true, false) => Fault::Unmatched,
        })
    }

    /// Those of the nodes that are rejected only because they lack labels, and the keys of those labels.
    pub fn lacking(&self, index: &NodeIndex, among: NodeSet) -> (NodeSet, Vec<String>) {
        let (nodes, rejected) = (&index.nodes, without(among, &self.accepting));
        let unlabelled = |key: &str| complement(nodes.topology(key).labelled.clone());
        let unless_wrong = |wanted: &Requirement| &nodes.meeting(wanted) | &unlabelled(&wanted.key);

        let mut lacking = nodes.none();
        let mut keys = BTreeSet::new();
        for term in self.tested_terms() {
            let near = &rejected & &nodes.common(term.match_expressions.iter().map(unless_wrong));
            let unmet = term.match_expressions.iter().filter(|wanted| !near.is_subset(&nodes.meeting(wanted)));
            keys.extend(unmet.map(|wanted| wanted.key.as_str()));
            lacking |= without(near, &nodes.matching_labels(std::slice::from_ref(term)));
        }
        let mut near = without(rejected, &volume_zone::allowed(nodes, self.first(), index.version));
        let labels = || volume_zone::constraints(self.first());
        labels().for_each(|(key, values)| near &= unless_wrong(&Requirement::among(key, values)));
        keys.extend(labels().map(|(key, _)| key).filter(|key| !near.is_disjoint(&unlabelled(key))));
        lacking |= near;
        (lacking, keys.into_iter().map(String::from).collect())
    }

    /// Lines of evidence that say what the volumes ask of a node, as stored and as translated.
    pub fn requirement_lines(&self) -> Vec<String> {
        let mut lines = vec![format!("as stored:     {}", self.as_stored())];
        if let Some((plugin, terms)) = &self.translated {
            lines.push(format!("as translated: {} (for {})", text::terms(terms), plugin.driver));
        }
        lines
    }

    /// What the volumes' zone and region labels require, unless their node affinity says the same.
    pub fn label_requirements(&self) -> impl Iterator<Item = Requirement> {
        let terms = self.first().affinity().unwrap_or_default();
        let labels = volume_zone::constraints(self.first()).map(|(key, values)| Requirement::among(key, values));
        labels.filter(|label| !terms.iter().any(|term| term.match_expressions.contains(label)))
    }

    /// The stored node affinity and the label requirements, in one line.
    pub fn as_stored(&self) -> String {
        let labels = self.label_requirements();
        let affinity = self.first().affinity().map(text::terms);
        let parts: Vec<_> =
            affinity.into_iter().chain(labels.map(|label| format!("{label} (a label of the volume)"))).collect();
        if parts.is_empty() { "any node".into() } else { parts.join(" and ") }
    }

    /// Whether one of these keys is required only after translation to CSI.
    pub fn is_translated_to(&self, keys: &[String]) -> bool {
        let stored = || self.first().affinity().unwrap_or_default().iter().flat_map(|term| &term.match_expressions);
        let mut tested = self.tested_terms().iter().flat_map(|term| &term.match_expressions);
        tested.any(|one| keys.contains(&one.key) && stored().all(|other| other.key != one.key))
    }

    fn tested_terms(&self) -> &[NodeSelectorTerm] {
        self.translated.as_ref().map_or(self.first().affinity().unwrap_or_default(), |(_, terms)| terms)
    }
}

/// The nodes on which the scheduler accepts a bound volume.
pub(super) fn accepting_nodes(index: &NodeIndex, volume: &PersistentVolume) -> NodeSet {
    let mut nodes = volume_binding::allowed(&index.nodes, volume, index.version);
    nodes &= volume_zone::allowed(&index.nodes, volume, index.version);
    nodes
}
