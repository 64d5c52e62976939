use std::{collections::BTreeSet, fs, path::Path, sync::Arc};

use nodewise_model::{Interner, Kind, Object, PersistentVolume, local_data};
use nodewise_rules::{World, WorldOptions};

use crate::{Provenance, View, answers, dump::Dump};

fn answers_of(world: &World) -> String {
    let view = View::unassessed(world.fork(), Provenance::default());
    let findings: Vec<_> = view.findings().collect();
    let scale_down = answers::scale_down::explain(&view, Default::default(), &Default::default()).ok();
    let pending = answers::pending::explain(&view, Default::default()).ok();
    format!("{findings:#?} {scale_down:#?} {pending:#?}")
}

/// The first release dropped these fields from what it watched, so its snapshots lack them.
#[test]
fn unknown_bound_sizes_and_ready_times_change_no_answer_in_any_recorded_case() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
    let folders = ["incidents", "scale-down", "scheduling"].map(|area| fs::read_dir(cases.join(area)).unwrap());
    let inputs = folders.into_iter().flatten().map(|case| case.unwrap().path().join("input"));
    let mut changed_kinds = BTreeSet::new();
    for input in inputs.filter(|input| input.exists()) {
        let mut dump = Dump::default();
        dump.read(&input, &|_| {}).unwrap();
        let whole = dump.into_engine(None, WorldOptions::default()).view().world.fork();
        let (mut lacking, mut interner) = (whole.fork(), Interner::default());
        for mut object in Kind::ALL.iter().flat_map(|kind| whole.cluster.objects(*kind)) {
            let had_it = match &mut object {
                Object::Pod(pod) if pod.is_ready() => {
                    Arc::make_mut(pod).status.conditions.ready_transition_time.take().is_some()
                }
                Object::PersistentVolumeClaim(claim) if claim.is_bound() => {
                    Arc::make_mut(claim).spec.resources.requests.storage.take().is_some()
                }
                // An answer that names a local volume's data gives its size if that is known.
                Object::PersistentVolume(volume) if volume.status.phase == "Bound" && !is_local(volume) => {
                    Arc::make_mut(volume).spec.capacity.storage.take().is_some()
                }
                _ => false,
            };
            if had_it {
                changed_kinds.insert(object.kind());
                let read_back = Object::from_json(object.kind(), &object.to_json().unwrap()).unwrap();
                lacking.cluster.put(read_back, &mut interner);
            }
        }
        assert!(answers_of(&lacking) == answers_of(&whole), "{}", input.display());
    }
    assert_eq!(changed_kinds, [Kind::Pod, Kind::PersistentVolume, Kind::PersistentVolumeClaim].into());
}

fn is_local(volume: &PersistentVolume) -> bool {
    volume.affinity().and_then(local_data::only_node).is_some()
}
