use std::collections::BTreeSet;

use nodewise_findings::{Found, Gap, Outcome};
use nodewise_model::{node_layout::Distribution, units};
use nodewise_proto::{
    Severity,
    v1::{ConfigFault, Kubelet, NextStart, Subject, config_fault::Kind},
};

use super::{grace_periods::GracePeriods, kubelet_settings, next_start};
use crate::{Host, Rule, host_file::HostFile, kubelet_service};

pub static RULE: Rule = Rule {
    id: "kubelet-config-invalid",
    severity: Severity::Warning,
    summary: "The kubelet will refuse its flags or its configuration at its next start.",
    explanation: "A kubelet reads its flags and files only when it starts, so a mistake in them can lie unseen until \
        the node reboots and stays NotReady. It refuses a flag or feature gate that it does not have, a file that it \
        cannot decode, a field of the wrong type, and values that contradict each other, such as critical pods' \
        share of a shutdown being longer than the whole. The shutdown settings have no flags. It ignores a field that \
        it does not know, so a misspelt one is not reported. The finding is critical if the kubelet is not running.",
    fix: "Correct every setting that is named, and only then restart the kubelet.",
    needs: &[],
    reads: &[],
    check,
};

fn check(host: &Host, outcome: &mut Outcome) {
    let Some(next) = next_start::to_judge(host, outcome) else { return };
    let mut faults = Vec::new();
    for fault in &next.faults {
        match next_start::is_refused(host, fault) {
            Some(true) => faults.push(fault),
            Some(false) => {}
            None => outcome.not_checked(Gap::KubeletMayRefuse { setting: name(fault).into() }),
        }
    }
    let Some(first) = faults.first() else { return };

    // A node's faults are one finding, because a restart after only some of them are corrected would stop its kubelet.
    let cause: BTreeSet<_> = faults.iter().map(|fault| format!("{} {}", fault.file, fault.setting)).collect();
    let subject = match first.file.as_str() {
        "" => Subject::new("KubeletConfiguration", "", "kubelet"),
        file => Subject::file(file),
    };
    let names: BTreeSet<_> = faults.iter().map(|fault| name(fault)).collect();
    let is_stopped = host.observation.live && host.kubelet.pid.is_none();
    let state = if is_stopped { "is not running, and cannot start" } else { "will not start again" };
    let message = format!("The kubelet {state}: it refuses {}.", units::list(names, 3));
    let mut found = outcome.found(Vec::from_iter(cause).join("\n"), subject, message);
    if is_stopped {
        found.severity(Severity::Critical);
    }
    for fault in &faults {
        found.evidence(match fault.kind() {
            Kind::UnusableFile => format!("{}: {}", fault.file, fault.problem),
            _ => format!("{}: {} {}", place(fault), fault.setting, fault.problem),
        });
    }
    fix(&mut found, host, next, &faults);
}

fn name(fault: &ConfigFault) -> &str {
    if fault.setting.is_empty() { &fault.file } else { &fault.setting }
}

fn place(fault: &ConfigFault) -> &str {
    if fault.file.is_empty() { "the kubelet's command line" } else { &fault.file }
}

fn fix(found: &mut Found, host: &Host, next: &NextStart, faults: &[&ConfigFault]) {
    let source = source_of_files(host.distribution());
    let by_hand = || faults.iter().filter(|fault| fault.kind() != Kind::ShutdownPeriods);
    if let Some(source) = source.filter(|_| by_hand().next().is_some()) {
        let distribution = &host.kubelet.distribution;
        found.fix(format!("{distribution} generates the kubelet's flags and files, so correct this in {source}."));
    }
    by_hand().for_each(|fault| correct(found, fault, source.is_none()));
    if source.is_none() && faults.iter().any(|fault| fault.file.contains("/systemd/system/")) {
        found.fix("Have systemd read the unit again:").command("systemctl daemon-reload");
    }

    if faults.iter().any(|fault| matches!(fault.kind(), Kind::ShutdownFlag | Kind::ShutdownPeriods)) {
        let kubelet = next_start::restarted(host.kubelet, next);
        let advice = "The kubelet takes either a total that includes the critical pods' time, or a list by priority.";
        kubelet_settings::configure(found, &Host { kubelet: &kubelet, ..*host }, advice, &meant_periods(&kubelet));
    } else if host.observation.live && host.kubelet.pid.is_some() {
        found.fix("The running kubelet is not affected. Do not restart it or reboot the node until this has cleared.");
    } else if source.is_none() {
        kubelet_service::restart(found.fix("Then restart the kubelet:"), host);
    }
}

fn correct(found: &mut Found, fault: &ConfigFault, may_edit: bool) {
    let ConfigFault { setting, file, problem, .. } = fault;
    match fault.kind() {
        Kind::UnknownSetting | Kind::ShutdownFlag if may_edit && !file.is_empty() => found
            .fix(format!("Take this flag, with its value, out of {file}:"))
            .steps([HostFile::yaml(file).remove(std::slice::from_ref(setting))]),
        Kind::UnknownSetting | Kind::ShutdownFlag => found.fix(format!("Stop giving the kubelet {setting}.")),
        Kind::UnusableFile if may_edit => found.fix(format!("Correct or restore {file}: {problem}.")),
        Kind::UnusableFile => found.fix(format!("The kubelet cannot use {file}: {problem}.")),
        _ if may_edit => found.fix(format!("In {}, correct {setting}: it {problem}.", place(fault))),
        _ => found.fix(format!("{setting} {problem}.")),
    };
}

/// What a distribution makes the kubelet's files from, if an edit to them would not last.
fn source_of_files(distribution: Distribution) -> Option<&'static str> {
    use Distribution::*;
    match distribution {
        OpenShift => Some("the KubeletConfig or MachineConfig of the node's pool"),
        Bottlerocket => Some("settings.kubernetes"),
        Talos => Some("machine.kubelet in the machine configuration"),
        K0s => Some("the worker's profile in k0s.yaml, or its --kubelet-extra-args"),
        EksAl2023 => Some("spec.kubelet of the NodeConfig"),
        Gke | Aks => Some("the node pool's configuration, or whatever edits the node"),
        EksAl2 | K3s | Kubeadm | MicroK8s | Rke2 | Other => None,
    }
}

/// The nearest periods that the kubelet accepts. A total that is too short is taken as the ordinary pods' share.
fn meant_periods(kubelet: &Kubelet) -> GracePeriods {
    let total = kubelet.shutdown_grace_period_millis / 1000;
    let critical = (kubelet.shutdown_grace_period_critical_pods_millis / 1000).max(0);
    let ordinary = [total.saturating_sub(critical), total].into_iter().find(|seconds| *seconds > 0).unwrap_or(30);
    let by_priority = GracePeriods::of(kubelet).filter(|periods| periods.critical_seconds().is_none());
    by_priority.unwrap_or_else(|| GracePeriods::simple(ordinary, if critical > 0 { critical } else { 15 }))
}
