//! Static pods and kubelet configuration, judged as the files of an image and not of a running node.

use nodewise_findings::{fix, grouping};
use nodewise_host_rules::static_pods;
use nodewise_model::node_context;
use nodewise_proto::v1::{Finding, FixStep, NotChecked, Observation, SourceLocation, fix_step::Kind};
use nodewise_rules::{World, registry};

const KUBELET_CONFIG: &str = "kubelet-config-invalid";

/// The cluster gives only its priority classes and silences.
pub(crate) fn judge(world: &World, files: &Observation) -> (Vec<Finding>, Vec<NotChecked>) {
    let applies = |rule: &str| match files.static_pods {
        Some(_) => static_pods::RULES.iter().any(|own| own.id == rule),
        None => rule == KUBELET_CONFIG,
    };
    let context = node_context::without_pods(&world.cluster);
    let mut report = nodewise_host_rules::judge("", files.clone(), Some(&context), world.now);
    report.not_checked.retain(|gap| applies(&gap.rule));
    report.detections.retain(|detection| applies(&detection.rule));
    report.detections.iter_mut().for_each(|detection| detection.nodes.clear());
    let mut findings = grouping::findings_with_silences(&report.detections, |detection| world.silence_of(detection));
    for finding in &mut findings {
        let file = finding.subject.as_ref().map(|file| file.name.clone()).unwrap_or_default();
        finding.location = Some(SourceLocation { file, line: 0, field: field(finding, files), source: String::new() });
        finding.fix_steps = edits(finding);
        finding.fix = fix::text(&finding.fix_steps);
    }
    (findings, report.not_checked)
}

/// The fix without the steps that are for a running node: its commands, and the advice that leads to each. Of a static
/// pod's advice, only what leads to lines is about the file.
fn edits(finding: &Finding) -> Vec<FixStep> {
    let all = &finding.fix_steps;
    let is_edit = |(index, step): &(usize, &FixStep)| match (step.kind(), all.get(index + 1).map(FixStep::kind)) {
        (Kind::FileLines, _) | (Kind::Advice, Some(Kind::FileLines)) => true,
        (Kind::Advice, None | Some(Kind::Advice)) => finding.rule == KUBELET_CONFIG,
        _ => false,
    };
    let steps: Vec<FixStep> = all.iter().enumerate().filter(is_edit).map(|(_, step)| step.clone()).collect();
    match registry::rule(&finding.rule) {
        Some(rule) if steps.is_empty() => vec![fix::advice(rule.fix)],
        _ => steps,
    }
}

/// The keys of the first setting at fault, which is spelled like `spec.containers[name=etcd].volumeMounts`.
fn field(finding: &Finding, files: &Observation) -> Vec<String> {
    let faults = files.kubelet.iter().flat_map(|kubelet| &kubelet.next_start).flat_map(|next| &next.faults);
    let changed = finding.fix_steps.iter().flat_map(|step| &step.host_settings).map(|changed| &changed.setting);
    let setting = match faults.map(|fault| &fault.setting).chain(changed).next() {
        // The field that this fix sets is not there yet.
        _ if finding.rule == "static-pod-priority-unset" => "spec.priorityClassName",
        setting => setting.map_or("", String::as_str),
    };
    let keys = setting.split(['.', '[', ']']).filter(|key| !key.is_empty());
    keys.map(|key| key.trim_start_matches("name=").into()).collect()
}
