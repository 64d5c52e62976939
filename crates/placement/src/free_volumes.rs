//! Finds the existing volumes that a claim could get, without trying every volume for every claim.

use std::{ops::Range, sync::Arc};

use nodewise_model::{Cluster, Kind, LabelSelector, Object, PersistentVolume, PersistentVolumeClaim};
use rustc_hash::FxHashMap;

use crate::{filters::volume_binding::suits, label_index::LabelIndex, memo::Memo, snapshot::address};

/// Some of a cluster's volumes, which it names by their positions.
#[derive(Debug, Default)]
pub struct FreeVolumes {
    volumes: Vec<Arc<PersistentVolume>>,
    /// By the namespace and name in their `claimRef`, in name order.
    reserved: FxHashMap<(String, String), Vec<usize>>,
    /// The others by class, from the smallest to the largest, with an index of their labels.
    unreserved: FxHashMap<String, (Vec<usize>, LabelIndex)>,
    /// Those of them that meet some needs, in the same order.
    meeting: Memo<Needs, [usize]>,
}

/// All that a claim asks of a volume but its size.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Needs {
    class: String,
    attributes_class: String,
    is_block: bool,
    access_modes: Vec<String>,
    selector: LabelSelector,
}

/// The volumes that the scheduler would try for a claim.
pub(crate) struct Choice {
    /// It is the only one tried.
    reserved: Option<usize>,
    meeting_needs: Arc<[usize]>,
    /// A part of that list. Volumes with no size come before it, and suit any claim.
    too_small: Range<usize>,
}

/// Claims with the same key have the same [`Choice`].
pub(crate) type ChoiceKey = (Option<usize>, usize, usize);

impl Choice {
    pub fn key(&self) -> ChoiceKey {
        (self.reserved, address(&*self.meeting_needs), self.too_small.end)
    }

    /// The smallest first.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        let free = self.meeting_needs[..self.too_small.start].iter().chain(&self.meeting_needs[self.too_small.end..]);
        self.reserved.into_iter().chain(free.copied().take_while(|_| self.reserved.is_none()))
    }
}

impl FreeVolumes {
    pub fn of(cluster: &Cluster, is_free: impl Fn(&PersistentVolume) -> bool) -> Self {
        let mut all = Self::default();
        for object in cluster.objects(Kind::PersistentVolume) {
            let Object::PersistentVolume(volume) = object else { continue };
            if is_free(&volume) {
                let list = match &volume.spec.claim_ref {
                    Some(claim) => all.reserved.entry((claim.namespace.clone(), claim.name.clone())).or_default(),
                    None => &mut all.unreserved.entry(volume.class_name().into()).or_default().0,
                };
                list.push(all.volumes.len());
                all.volumes.push(volume);
            }
        }
        for (positions, labels) in all.unreserved.values_mut() {
            positions.sort_by_key(|position| all.volumes[*position].spec.capacity.storage);
            *labels = LabelIndex::of(positions.iter().map(|position| &*all.volumes[*position].metadata.labels));
        }
        all
    }

    /// The volumes whose `claimRef` has the claim's name, whatever its UID, in name order.
    pub fn naming(&self, claim: &PersistentVolumeClaim) -> impl Iterator<Item = &PersistentVolume> {
        self.positions_naming(claim).iter().map(|position| self.get(*position))
    }

    pub fn has_one_for(&self, claim: &PersistentVolumeClaim) -> bool {
        self.choice(claim).positions().next().is_some()
    }

    /// Every volume that [`suits`] the claim, in no order.
    pub fn suiting(&self, claim: &PersistentVolumeClaim) -> Vec<&PersistentVolume> {
        let unreserved = Choice { reserved: None, ..self.choice(claim) };
        let reserved = self.naming(claim).filter(|volume| suits(volume, claim));
        reserved.chain(unreserved.positions().map(|position| self.get(position))).collect()
    }

    pub(crate) fn get(&self, position: usize) -> &PersistentVolume {
        &self.volumes[position]
    }

    pub(crate) fn choice(&self, claim: &PersistentVolumeClaim) -> Choice {
        let reserved = self.positions_naming(claim).iter().copied().find(|position| suits(self.get(*position), claim));
        let meeting_needs = self.meeting_needs_of(claim);
        let start = meeting_needs.partition_point(|position| self.get(*position).spec.capacity.storage.is_none());
        let count = meeting_needs[start..].partition_point(|position| self.get(*position).is_too_small_for(claim));
        Choice { reserved, meeting_needs, too_small: start..start + count }
    }

    fn positions_naming(&self, claim: &PersistentVolumeClaim) -> &[usize] {
        let name = (claim.metadata.namespace.clone(), claim.metadata.name.clone());
        self.reserved.get(&name).map_or(&[], Vec::as_slice)
    }

    fn meeting_needs_of(&self, claim: &PersistentVolumeClaim) -> Arc<[usize]> {
        let selector = || claim.spec.selector.clone().unwrap_or_default();
        let needs = Needs {
            class: claim.class_name().into(),
            attributes_class: claim.spec.volume_attributes_class_name.clone(),
            is_block: claim.spec.volume_mode == "Block",
            access_modes: claim.spec.access_modes.clone(),
            selector: selector(),
        };
        self.meeting.get(needs, || {
            let Some((positions, labels)) = self.unreserved.get(claim.class_name()) else { return Arc::default() };
            let mut of_any_size = claim.clone();
            (of_any_size.spec.resources.requests.storage, of_any_size.spec.selector) = (None, None);
            let selected = labels.selected(&selector(), |index| &*self.get(positions[index]).metadata.labels);
            let selected = selected.into_iter().map(|index| positions[index]);
            selected.filter(|position| suits(self.get(*position), &of_any_size)).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};
    use serde_json::{Value, json};

    use super::*;

    /// A class, an access mode, a volume mode, a size and a label.
    fn traits() -> impl Strategy<Value = (String, String, String, Option<String>, Option<String>)> {
        ("a|a|b", "ReadWriteOnce|ReadWriteOnce|ReadOnlyMany", "Block|||", option::of("[1-4]Gi"), option::of("x|y"))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_claim_gets_the_volumes_that_trying_all_would_find(
            volumes in vec((traits(), "Available|Available|Released", option::weighted(0.15, "c[0-5]")), 0..30),
            claims in vec(traits(), 6),
        ) {
            let mut objects: Vec<Value> = Vec::new();
            for (index, ((class, access, mode, size, label), phase, claim)) in volumes.into_iter().enumerate() {
                let reference = claim.map(|name| json!({"namespace": "default", "name": name}));
                let spec = json!({"storageClassName": class, "accessModes": [access], "volumeMode": mode, "capacity": {"storage": size}, "claimRef": reference});
                let metadata = json!({"name": format!("v{index}"), "labels": label.map(|disk| json!({"disk": disk}))});
                objects.push(json!({"kind": "PersistentVolume", "metadata": metadata, "spec": spec, "status": {"phase": phase}}));
            }
            for (index, (class, access, mode, size, label)) in claims.into_iter().enumerate() {
                let selector = label.map(|disk| json!({"matchLabels": {"disk": disk}}));
                let spec = json!({"storageClassName": class, "accessModes": [access], "volumeMode": mode, "resources": {"requests": {"storage": size}}, "selector": selector});
                objects.push(json!({"kind": "PersistentVolumeClaim", "metadata": {"name": format!("c{index}")}, "spec": spec}));
            }
            let cluster = nodewise_testing::cluster_of(&objects);
            let free = FreeVolumes::of(&cluster, |_| true);
            for claim in cluster.claims.iter() {
                let suiting = cluster.volumes.iter().filter(|volume| suits(volume, claim));
                let (mut reserved, mut others): (Vec<_>, Vec<_>) = suiting.partition(|one| one.spec.claim_ref.is_some());
                others.sort_by_key(|volume| volume.spec.capacity.storage);
                prop_assert_eq!(free.suiting(claim), [&reserved[..], &others].concat());
                reserved.truncate(1);
                let tried: Vec<_> = free.choice(claim).positions().map(|position| free.get(position)).collect();
                prop_assert_eq!(tried, if reserved.is_empty() { others } else { reserved });
            }
        }
    }
}
