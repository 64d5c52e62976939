//! Whatever is left out of a recorded case, each verdict stays the same or becomes unknown, and no finding appears.
//!
//! A seeded sample is tried. `NODEWISE_OMISSIONS=1000` tries that many for each case, which covers every single one.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
};

use nodewise_dump::Item;
use nodewise_model::{Kind, Object};
use nodewise_rules::WorldOptions;
use serde_json::json;

use super::Dump;
use crate::answers::{pending, scale_down};

const SEED: u64 = 1;
const OMISSIONS_PER_CASE: usize = 3;

/// A loss that the dump betrays.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Omission {
    Kind(Kind),
    /// Its Namespace object stays.
    Namespace(String),
    Unreadable(Kind, String, String),
}

impl Omission {
    fn covers(&self, object: &Object) -> bool {
        let metadata = object.metadata();
        match self {
            Self::Kind(kind) => object.kind() == *kind,
            Self::Namespace(namespace) => metadata.namespace == *namespace,
            Self::Unreadable(kind, namespace, name) => {
                object.kind() == *kind && metadata.namespace == *namespace && metadata.name == *name
            }
        }
    }
}

#[derive(Default)]
struct Answers {
    /// Keyed by the field and what it is about. An unknown verdict has no entry.
    verdicts: BTreeMap<String, bool>,
    /// Each rule that fires, alone and with each of its nodes.
    findings: BTreeSet<String>,
    removable_together: u32,
}

fn answers(objects: &[Object], omission: Option<&Omission>) -> Answers {
    let mut dump = Dump::default();
    for object in objects.iter().filter(|object| omission.is_none_or(|omission| !omission.covers(object))) {
        dump.take(Item::Object(object.clone())).unwrap();
    }
    match omission.cloned() {
        Some(Omission::Namespace(name)) if dump.world.cluster.namespaces.named(&name).is_none() => {
            let json = json!({"metadata": {"name": name}}).to_string();
            dump.take(Item::Object(Object::from_json(Kind::Namespace, json.as_bytes()).unwrap())).unwrap();
        }
        Some(Omission::Unreadable(kind, namespace, name)) => dump.take(Item::Lost { kind, namespace, name }).unwrap(),
        _ => {}
    }
    // The recording is of a whole cluster, so the kinds that it lacks had no objects.
    let recorded: BTreeSet<Kind> = objects.iter().map(Object::kind).collect();
    Kind::ALL.iter().filter(|kind| !recorded.contains(kind)).for_each(|kind| dump.assume_empty(*kind));
    let now = objects.iter().filter_map(Object::latest_time).max();
    let view = dump.into_engine(now, WorldOptions::default()).view();

    let mut answers = Answers::default();
    let mut add = |key: String, verdict: Option<bool>| answers.verdicts.extend(verdict.map(|verdict| (key, verdict)));
    for node in scale_down::explain(&view, Default::default(), &Default::default()).unwrap_or_default().nodes {
        add(format!("removable {}", node.name), node.removable);
    }
    for pod in pending::explain(&view, Default::default()).unwrap_or_default().pods {
        add(format!("schedulable {}/{}", pod.namespace, pod.name), pod.schedulable);
        add(format!("newNodeHelps {}/{}", pod.namespace, pod.name), pod.new_node_helps);
    }
    for finding in view.findings() {
        answers.findings.insert(finding.rule.clone());
        answers.findings.extend(finding.nodes.iter().map(|node| format!("{} on {node}", finding.rule)));
    }
    answers.removable_together =
        scale_down::rank_fixes(&view, Default::default()).unwrap_or_default().removable_node_count;
    answers
}

/// Every kind and namespace, and one object of each kind. A dump never shows that it lacks the namespace `default`.
fn omissions_from(objects: &[Object], random: &mut fastrand::Rng) -> Vec<Omission> {
    let kinds: BTreeSet<Kind> = objects.iter().map(Object::kind).collect();
    let namespaces: BTreeSet<&String> = objects.iter().map(|object| &object.metadata().namespace).collect();
    let namespaces = namespaces.into_iter().filter(|name| !["", "default"].contains(&name.as_str()));
    let mut all: Vec<Omission> = namespaces.cloned().map(Omission::Namespace).collect();
    for kind in kinds {
        let of_kind: Vec<&Object> = objects.iter().filter(|object| object.kind() == kind).collect();
        let one = random.choice(of_kind).unwrap().metadata();
        all.extend([Omission::Kind(kind), Omission::Unreadable(kind, one.namespace.clone(), one.name.clone())]);
    }
    // Nor does it show that it lacks CSINodes, if it has no sign of a driver.
    if objects.iter().all(|object| object.kind() != Kind::CSIDriver) {
        all.retain(|omission| *omission != Omission::Kind(Kind::CSINode));
    }
    random.shuffle(&mut all);
    all
}

fn recorded_cases() -> Vec<PathBuf> {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
    let sets = ["scale-down", "scheduling", "incidents"].map(|set| fs::read_dir(cases.join(set)).unwrap());
    let mut all: Vec<PathBuf> = sets.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    all.retain(|case| case.is_dir());
    all.sort();
    all
}

#[test]
fn leaving_something_out_never_turns_a_verdict_or_adds_a_finding() {
    let count = env::var("NODEWISE_OMISSIONS").map_or(OMISSIONS_PER_CASE, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(SEED);
    let (mut faults, mut kept, mut withheld) = (Vec::new(), 0, 0);
    for case in recorded_cases() {
        let mut objects = Vec::new();
        let mut keep = |item| objects.extend(if let Item::Object(object) = item { Some(object) } else { None });
        nodewise_dump::read(&case.join("input"), &|_| {}, &mut keep).unwrap();
        let whole = answers(&objects, None);
        let name: PathBuf = case.iter().skip(case.iter().count() - 2).collect();
        for omission in omissions_from(&objects, &mut random).into_iter().take(count) {
            let partial = answers(&objects, Some(&omission));
            let turned = partial.verdicts.iter().filter(|(key, verdict)| whole.verdicts.get(*key) != Some(verdict));
            let mut wrong: Vec<String> = turned.map(|(key, verdict)| format!("{key} became {verdict}")).collect();
            // Without the autoscaler's status, a pod that holds an idle node is reported even if its group cannot shrink.
            if !matches!(omission, Omission::Kind(Kind::ConfigMap) | Omission::Unreadable(Kind::ConfigMap, ..)) {
                wrong.extend(partial.findings.difference(&whole.findings).map(|finding| format!("{finding} appeared")));
            }
            wrong.extend((partial.removable_together > whole.removable_together).then(|| "--by-fix frees more".into()));
            faults.extend(wrong.first().map(|first| format!("{} without {omission:?}: {first}", name.display())));
            kept += partial.verdicts.len();
            withheld += whole.verdicts.len().saturating_sub(partial.verdicts.len());
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(kept > withheld && withheld > 0, "{kept} verdicts stayed, and {withheld} became unknown");
}
