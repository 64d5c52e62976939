//! The `VolumeBinding` plugin: the node affinity of bound volumes, and a volume for each claim that waits for a node.

use std::{collections::BTreeSet, sync::Arc};

use nodewise_model::{
    HOSTNAME_LABEL, NodeSelectorTerm, ObjectReference, PersistentVolume, PersistentVolumeClaim, Quantity, StorageClass,
    Version,
};
use rustc_hash::FxHashMap;

use crate::{
    claims::{Claim, State},
    diagnosis::Diagnosis,
    free_volumes::Choice,
    node_set::{NodeSet, without},
    nodes::Nodes,
    reason::Reason,
    scheduler::Scheduler,
    snapshot::address,
    translation::{self, Plugin},
};

/// What becomes of one claim among the existing volumes.
#[derive(Debug)]
pub(crate) struct Match {
    /// The nodes where it gets none.
    unmatched: NodeSet,
    /// Positions in the unbound volumes, each with the nodes where the claim gets it and the pod is then never bound.
    never_bound: Vec<(usize, NodeSet)>,
}

/// Mirrors `FindPodVolumes`.
pub(crate) fn filter<'a>(scheduler: &'a Scheduler, claims: &[Claim<'a>], diagnosis: &mut Diagnosis<'a>) {
    let mut delayed = Vec::new();
    for claim in claims {
        match &claim.state {
            State::Bound(volume) => match untranslatable(scheduler.nodes(), volume) {
                Some(reason) => diagnosis.reject_all(reason),
                None => {
                    let allowed = allowed(scheduler.nodes(), volume, scheduler.snapshot.options.version);
                    diagnosis.keep(&allowed, Reason::VolumeAffinity(volume));
                }
            },
            State::Delayed(class) => delayed.extend(claim.object.map(|claim| (claim, *class))),
            State::Unusable(claim) => diagnosis.reject_all(Reason::UnusableClaim(claim.clone())),
            State::Unknown(doubt) => diagnosis.doubts.push(doubt.clone()),
        }
    }
    if !delayed.is_empty() {
        filter_delayed(scheduler, delayed, diagnosis);
    }
}

fn filter_delayed<'a>(
    scheduler: &'a Scheduler,
    mut delayed: Vec<(&'a PersistentVolumeClaim, &StorageClass)>,
    diagnosis: &mut Diagnosis<'a>,
) {
    let (nodes, volumes) = (scheduler.nodes(), scheduler.unbound_volumes());
    delayed.sort_by_key(|(claim, _)| size(claim));
    let unreserved = delayed.iter().filter(|(claim, _)| claim.selected_node().is_none());
    let choices: Vec<Choice> = unreserved.map(|(claim, _)| volumes.choice(claim)).collect();
    let matches = scheduler.volume_matches.get(choices.iter().map(Choice::key).collect(), || {
        let mut chosen_on = FxHashMap::default();
        choices.iter().map(|choice| match_existing(scheduler, choice, &mut chosen_on)).collect()
    });
    let mut matches = matches.iter();
    for (claim, class) in delayed {
        let mut unmatched = nodes.all();
        if let Some(node) = claim.selected_node() {
            diagnosis.keep(&nodes.named([node]), Reason::Reserved(claim, node));
        } else if let Some(found) = matches.next() {
            unmatched &= &found.unmatched;
            for (volume, failing) in &found.never_bound {
                diagnosis.reject(failing, Reason::VolumeAffinity(volumes.get(*volume)));
            }
        }
        let provisionable = &unmatched & &provisionable(nodes, class);
        diagnosis.reject(&without(unmatched, &provisionable), Reason::NothingToBind(claim));
        let key = (address(class), size(claim));
        let with_capacity = scheduler.nodes_with_capacity.get(key, || Arc::new(with_capacity(scheduler, claim, class)));
        diagnosis.reject(&without(provisionable, &with_capacity), Reason::NoCapacity(claim));
    }
}

/// The nodes that a bound volume's affinity allows: translated where its plugin is migrated, and elsewhere as stored.
pub fn allowed(nodes: &Nodes, volume: &PersistentVolume, version: Version) -> NodeSet {
    let mut allowed = allowed_as_stored(nodes, volume);
    if let Some((plugin, terms)) = translation::translated_affinity(volume) {
        let migrated = nodes.migrated(plugin.name);
        allowed.difference_with(migrated);
        allowed |= migrated & &nodes.matching_labels(&terms);
    }
    // In these releases `GetEligibleNodes` takes the hostname label's values for node names, and no other node is tried.
    if (27..=31).contains(&version.minor) {
        let names: BTreeSet<&str> = volume.affinity().unwrap_or_default().iter().flat_map(host_names).collect();
        if !names.is_empty() {
            allowed &= nodes.named(names);
        }
    }
    allowed
}

pub fn allowed_as_stored(nodes: &Nodes, volume: &PersistentVolume) -> NodeSet {
    volume.affinity().map_or_else(|| nodes.all(), |terms| nodes.matching_labels(terms))
}

fn host_names(term: &NodeSelectorTerm) -> impl Iterator<Item = &str> {
    let lists = term.match_expressions.iter().filter(|one| one.key == HOSTNAME_LABEL && one.operator == "In");
    lists.flat_map(|list| &list.values).map(String::as_str)
}

/// A failed translation is an error that ends the scheduler's whole attempt.
fn untranslatable<'a>(nodes: &Nodes, volume: &'a PersistentVolume) -> Option<Reason<'a>> {
    let (plugin, _) = Plugin::of(&volume.spec.source).filter(|(plugin, _)| !nodes.migrated(plugin.name).is_clear())?;
    let error = translation::handle(&volume.spec.source, &volume.metadata.labels).err()?;
    Some(Reason::Untranslatable(volume, plugin, error))
}

/// Mirrors `findMatchingVolumes`: on each node, the claim gets the smallest volume that no earlier claim of the pod was
/// given there. `chosen_on` has those nodes for each volume's position.
fn match_existing(scheduler: &Scheduler, choice: &Choice, chosen_on: &mut FxHashMap<usize, NodeSet>) -> Match {
    let nodes = scheduler.nodes();
    let (mut unmatched, mut never_bound) = (nodes.all(), Vec::new());
    for position in choice.positions() {
        let (volume, taken) = (scheduler.unbound_volumes().get(position), chosen_on.entry(position).or_default());
        let matched = without(&allowed_as_stored(nodes, volume) & &unmatched, taken);
        unmatched.difference_with(&matched);
        // The match uses the stored affinity, but `checkBindings` uses the translated one and then never binds the pod.
        if let Some((plugin, terms)) = translation::translated_affinity(volume) {
            let failing = without(&matched & nodes.migrated(plugin.name), &nodes.matching_labels(&terms));
            never_bound.extend((!failing.is_clear()).then_some((position, failing)));
        }
        *taken |= matched;
        if unmatched.is_clear() {
            break;
        }
    }
    Match { unmatched, never_bound }
}

/// Whether an existing volume could be bound to a claim, wherever its pod runs.
pub fn suits(volume: &PersistentVolume, claim: &PersistentVolumeClaim) -> bool {
    let (offered, wanted) = (&volume.spec, &claim.spec);
    let names_claim = |reference: &ObjectReference| {
        (&reference.namespace, &reference.name) == (&claim.metadata.namespace, &claim.metadata.name)
            && (reference.uid.is_empty() || reference.uid == claim.metadata.uid)
    };
    let is_on_offer = || {
        volume.status.phase == "Available"
            && wanted.selector.as_ref().is_none_or(|selector| selector.matches(&volume.metadata.labels))
            && wanted.access_modes.iter().all(|mode| offered.access_modes.contains(mode))
    };
    volume.class_name() == claim.class_name()
        && !volume.is_too_small_for(claim)
        && (offered.volume_mode == "Block") == (wanted.volume_mode == "Block")
        && offered.volume_attributes_class_name == wanted.volume_attributes_class_name
        && volume.metadata.deletion_timestamp.is_none()
        && offered.claim_ref.as_ref().map_or_else(is_on_offer, names_claim)
}

/// The scheduler reads `allowedTopologies` as stored, and no zone parameter.
pub fn provisionable(nodes: &Nodes, class: &StorageClass) -> NodeSet {
    match (class.provisions(), class.allowed_topologies.as_slice()) {
        (false, _) => nodes.none(),
        (true, []) => nodes.all(),
        (true, terms) => nodes.matching_labels(terms),
    }
}

/// Mirrors `hasEnoughCapacity`, which applies only to drivers that publish CSIStorageCapacity objects.
fn with_capacity(scheduler: &Scheduler, claim: &PersistentVolumeClaim, class: &StorageClass) -> NodeSet {
    let (cluster, nodes) = (&scheduler.snapshot.cluster, scheduler.nodes());
    if !cluster.csi_drivers.named(&class.provisioner).is_some_and(|driver| driver.spec.storage_capacity) {
        return nodes.all();
    }
    let mut found = nodes.none();
    for offer in cluster.capacities.iter().filter(|offer| offer.storage_class_name == class.metadata.name) {
        let is_enough =
            offer.maximum_volume_size.or(offer.capacity).is_some_and(|largest| Some(largest) >= size(claim));
        offer.node_topology.iter().filter(|_| is_enough).for_each(|selector| found |= nodes.selected_by(selector));
    }
    found
}

fn size(claim: &PersistentVolumeClaim) -> Option<Quantity> {
    claim.spec.resources.requests.storage
}
