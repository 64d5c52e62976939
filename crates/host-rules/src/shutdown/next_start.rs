//! What the kubelet would make of its flags and files if it started now.

use nodewise_findings::{Gap, Outcome};
use nodewise_model::node_layout::kubelet_version;
use nodewise_proto::v1::{ConfigFault, Kubelet, NextStart};

use crate::Host;

/// What is on disk, with any part that could not be read recorded as not checked.
pub fn to_judge<'a>(host: &Host<'a>, outcome: &mut Outcome) -> Option<&'a NextStart> {
    let next = host.kubelet.next_start.as_ref();
    match next {
        None => outcome.missing_evidence(Gap::AgentLacksRule),
        Some(next) if !next.problem.is_empty() => outcome.missing_evidence(Gap::unreadable(&next.problem)),
        Some(_) => {}
    }
    next
}

/// Whether this node's version of the kubelet refuses it. `None` if that is not known.
pub fn is_refused(host: &Host, fault: &ConfigFault) -> Option<bool> {
    match kubelet_version(host.kubelet, host.context).map(|version| version.minor) {
        Some(minor) if minor < fault.since_minor => Some(false),
        Some(minor) => (fault.until_minor == 0 || minor <= fault.until_minor).then_some(true),
        None => (fault.since_minor == 0 && fault.until_minor == 0).then_some(true),
    }
}

/// The kubelet with the shutdown settings that are on disk.
pub fn restarted(kubelet: &Kubelet, next: &NextStart) -> Kubelet {
    let next = next.clone();
    Kubelet {
        config_files: next.config_files,
        shutdown_grace_period_millis: next.shutdown_grace_period_millis,
        shutdown_grace_period_critical_pods_millis: next.shutdown_grace_period_critical_pods_millis,
        shutdown_grace_period_by_pod_priority: next.shutdown_grace_period_by_pod_priority,
        shutdown_config_file: next.shutdown_config_file,
        shutdown_config_json: next.shutdown_config_json,
        feature_gates: next.feature_gates,
        ..kubelet.clone()
    }
}
