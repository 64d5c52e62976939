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
        finding.location = Some(SourceLocation { file, line: 1, field: field(finding), source: String::new() });
        finding.fix_steps = edits(finding);
        finding.fix = fix::text(&finding.fix_steps);
    }
    (findings, report.not_checked)
}

/// The lines to change, each with the advice that leads to it. The other steps are for a node that runs from the file.
fn edits(finding: &Finding) -> Vec<FixStep> {
    let pairs = finding.fix_steps.windows(2).filter(|pair| pair[1].kind() == Kind::FileLines);
    let steps: Vec<FixStep> = pairs.flatten().cloned().collect();
    match registry::rule(&finding.rule) {
        Some(rule) if steps.is_empty() => vec![fix::advice(rule.fix)],
        _ => steps,
    }
}

/// The keys of the first setting that the fix changes, which is spelled like `spec.containers[name=etcd].volumeMounts`.
fn field(finding: &Finding) -> Vec<String> {
    let setting = match finding.fix_steps.iter().flat_map(|step| &step.host_settings).next() {
        // The field that this fix sets is not there yet.
        _ if finding.rule == "static-pod-priority-unset" => "spec.priorityClassName",
        Some(setting) => &setting.setting,
        None => "",
    };
    let keys = setting.split(['.', '[', ']']).filter(|key| !key.is_empty());
    keys.map(|key| key.trim_start_matches("name=").into()).collect()
}
