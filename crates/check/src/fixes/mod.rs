//! Turns a finding's fix into the YAML to add to a manifest.

mod daemon_set;
mod fragment;
mod placement;
mod storage;

use nodewise_findings::fix::{self, Risk};
use nodewise_model::Kind;
use nodewise_proto::v1::{Detection, Finding, FixStep, Subject, fix_step};
use serde_json::{Value, json};

use self::fragment::Fragment;
use crate::{
    difference::{Change, Traced},
    manifest::Manifest,
    rules::{CLAIM_CLASS, CLASS_ZONE, LOCAL_STORAGE, OVERHEAD_BLOCKS, OVERHEAD_GREW, PLACEMENT},
};

/// A fix for a rule that gives no patch, or whose patch is not for the manifest that caused the finding.
struct Edit {
    advice: String,
    fields: Value,
}

/// The detection with each patch of a pod moved to its workload's template, since a manifest has only that.
pub(crate) fn addressed_to_templates(detection: &Detection) -> Detection {
    let mut detection = Detection { at_risk: Vec::new(), ..detection.clone() };
    let Some(workload) = &detection.subject else { return detection };
    let is_workload = Kind::of("", &workload.kind).is_some_and(|kind| Kind::WORKLOADS.contains(&kind));
    for step in detection.fix_steps.iter_mut().filter(|_| is_workload) {
        if let Some(patch) =
            step.patch.as_ref().filter(|patch| patch.target.as_ref().is_some_and(|to| to.kind == "Pod"))
            && let Ok(body) = serde_json::from_str(&patch.body)
        {
            *step = fix::apply(fix::patch(workload.clone(), &patch.r#type, &fix::in_template(&workload.kind, body)));
        }
    }
    detection
}

/// Replaces the finding's commands with YAML, and points its location at the field to change. `group` holds the
/// detections that it was made from.
pub(crate) fn rewrite(finding: &mut Finding, group: &[Traced], change: &Change) {
    let manifest = &change.manifests[group[0].manifest];
    let is_about_manifest = finding.subject.as_ref() == Some(&manifest.subject);
    let edit = match finding.rule.as_str() {
        OVERHEAD_BLOCKS | OVERHEAD_GREW => daemon_set::lower_requests(manifest, &finding.nodes, change),
        CLASS_ZONE => storage::follow_pods(manifest, change),
        CLAIM_CLASS => storage::name_a_class(manifest, change),
        PLACEMENT if is_about_manifest => placement::soften(manifest),
        _ => None,
    };
    let mut steps = Steps { change, own: manifest, steps: Vec::new(), field: Vec::new() };
    match edit {
        Some(Edit { advice, fields }) => {
            steps.steps.push(fix::advice(&advice));
            steps.add(&manifest.subject, |object| Fragment::merging(fields, object));
        }
        None => finding.fix_steps.iter().for_each(|step| steps.convert(step)),
    }
    let Steps { mut steps, mut field, .. } = steps;
    if let (LOCAL_STORAGE, Some(volume), true) = (finding.rule.as_str(), group[0].parts.first(), is_about_manifest) {
        let volumes = json!({"spec": {"volumes": [{"name": volume}]}});
        field = Fragment::merging(
            fix::in_template(&manifest.subject.kind, volumes),
            &fragment::fields_of(&manifest.object),
        )
        .field;
    }
    // What an emptyDir holds goes with every rollout, so only data that is meant to last is worth a warning.
    let risk = Risk::of(group.iter().flat_map(|one| &one.detection.at_risk));
    if risk.is_of_lasting_data() {
        steps = risk.guard(&steps);
    }
    (finding.fix, finding.patches, finding.fix_steps) = (fix::text(&steps), Vec::new(), steps);
    finding.location.iter_mut().for_each(|location| location.field.clone_from(&field));
}

struct Steps<'a> {
    change: &'a Change<'a>,
    /// The manifest at which the finding is reported.
    own: &'a Manifest,
    steps: Vec<FixStep>,
    field: Vec<String>,
}

impl Steps<'_> {
    fn convert(&mut self, step: &FixStep) {
        match &step.patch {
            Some(patch) => {
                if let (Some(target), Ok(body)) = (&patch.target, serde_json::from_str::<Value>(&patch.body)) {
                    self.add(target, |object| match body {
                        Value::Array(operations) => Fragment::of_operations(&operations, object),
                        fields => Fragment::merging(fields, object),
                    });
                }
            }
            None if step.kind() == fix_step::Kind::Command => {}
            None => self.steps.push(step.clone()),
        }
    }

    /// Adds the YAML for `target`, which `make` works out from the target's present fields.
    fn add(&mut self, target: &Subject, make: impl FnOnce(&Value) -> Fragment) {
        let manifest = self.change.position_of(Some(target)).map(|position| &self.change.manifests[position]);
        let stored = || self.change.world.cluster.object(Kind::of("", &target.kind)?, &target.namespace, &target.name);
        let object = manifest.map(|manifest| manifest.object.clone()).or_else(stored);
        let fragment = make(&object.as_ref().map(fragment::fields_of).unwrap_or_default());
        let Some(yaml) = fragment.to_yaml() else { return };
        let place = match manifest {
            _ if *target == self.own.subject => {
                self.field.clone_from(&fragment.field);
                "the manifest".into()
            }
            Some(other) => format!("the manifest of {target}, at {}", other.place()),
            None => format!("the manifest of {target}, which is not among these"),
        };
        let file = manifest.map_or("", |manifest| &manifest.location.file);
        self.steps.extend([fix::advice(&fragment.instruction(&place)), fix::file_lines(file, yaml.lines())]);
    }
}
