use nodewise_findings::{Gap, Outcome};
use nodewise_model::units;
use nodewise_proto::{
    Severity,
    v1::{EmptyDir, disk_share::Kind},
};

use super::{
    bytes::{mebibytes, tenths},
    limits::{self, Limit},
    pod_usage::{PodParts, pods_seen},
    pods::{PodRef, is_active, lost_on_restart, size_limit_patch},
    scan,
};
use crate::{Host, Rule};

const CLEAN_UP: &str =
    "`nodewise storage` gives the exact figures. Make the application clean up, or move the data to a claim.";

pub static RULE: Rule = Rule {
    id: "emptydir-near-limit",
    severity: Severity::Warning,
    summary: "An emptyDir is at 80% of its sizeLimit, or a pod or container of its ephemeral-storage limit, or will \
        reach it within an hour.",
    explanation: "The kubelet evicts a pod whose emptyDir passes its sizeLimit, whose emptyDirs, logs and writable \
        layers together pass its ephemeral-storage limit, or one of whose containers passes its own limit with its \
        logs and writable layer. It gives no warning and one second of grace, and ignores disruption budgets. A \
        memory-backed volume refuses writes instead. The finding is critical from 95%, or with ten minutes left. \
        Static and critical pods are never evicted, so for them it is only info.",
    fix: "Make the application clean up, raise the limit, or move the data to a claim.",
    needs: &[],
    reads: &[],
    check,
};

fn check(host: &Host, outcome: &mut Outcome) {
    let Some(storage) = scan::storage(host, outcome) else { return };
    if host.context.is_none() && !(storage.empty_dirs.is_empty() && storage.pods.is_empty()) {
        outcome.not_checked(Gap::PodsUnknown);
    }
    for measured in &storage.empty_dirs {
        let pod_ref = PodRef::of_empty_dir(host, measured);
        match limits::size_limit(pod_ref, measured).filter(|_| pod_ref.spec.is_some_and(is_active)) {
            Some(limit) if limit.is_near() => report_volume(host, pod_ref, measured, &limit, outcome),
            Some(_) if measured.partial => {
                let what = format!("emptyDir {} of {}", measured.volume, pod_ref.workload());
                outcome.not_checked(Gap::CountedInPart { what, problem: measured.problem.clone() });
            }
            _ => {}
        }
    }
    let is_limited =
        |pod: &PodRef| pod.spec.is_some_and(|spec| is_active(spec) && spec.ephemeral_limit_bytes.is_some());
    for pod_ref in pods_seen(host, storage).into_iter().filter(is_limited) {
        let pod = PodParts::new(pod_ref, storage);
        // A pod's limit is the sum of its containers', so only the nearest of them is reported.
        match (Limit::nearest(limits::ephemeral(host, &pod)), pod.total().problem) {
            (Some(limit), _) if limit.is_near() => report_pod(host, &pod, &limit, outcome),
            (_, Some(problem)) => {
                let what = "the ephemeral storage of pods with a limit".into();
                outcome.not_checked(Gap::CountedInPart { what, problem: problem.into() });
            }
            _ => {}
        }
    }
}

fn report_volume(host: &Host, pod_ref: PodRef, measured: &EmptyDir, limit: &Limit, outcome: &mut Outcome) {
    let (workload, volume) = (pod_ref.workload(), &measured.volume);
    let (severity, consequence) = match pod_ref.medium(measured) {
        "Memory" => (urgency(limit), "at which writes fail"),
        _ => eviction(host, pod_ref, limit),
    };
    let larger = mebibytes(limit.bytes.saturating_mul(2));
    let message = format!("emptyDir {volume} is near its sizeLimit, {consequence}.");
    let mut found = outcome.found(format!("{workload} {volume}"), workload.clone(), message);
    found
        .severity(severity)
        .evidence(format!("{}: {volume} holds {}", pod_ref.label(), fullness(limit)))
        .fix(CLEAN_UP)
        .fix(format!("If it needs the room, raise sizeLimit, say to {larger}. That takes new pods."))
        .at_risk(lost_on_restart(host, &workload));
    if let Some(patch) = size_limit_patch(&workload, &[volume], &larger) {
        found.patch(patch);
    }
}

fn report_pod(host: &Host, pod: &PodParts, limit: &Limit, outcome: &mut Outcome) {
    let (workload, larger) = (pod.pod_ref.workload(), mebibytes(limit.bytes.saturating_mul(2)));
    let (holder, raise) = match limit.container {
        "" => ("The pod".into(), format!("the containers' ephemeral-storage limits to {larger} in all")),
        name => (format!("Container {name}"), format!("the ephemeral-storage limit of container {name} to {larger}")),
    };
    let counted = pod.parts.iter().filter(|part| limits::counts_against(host, limit.container, part));
    let largest = counted.max_by_key(|part| part.amount.bytes).map(|part| match (part.kind, part.name) {
        (Kind::EmptyDir, volume) => format!("emptyDir {volume}"),
        (Kind::WritableLayer, container) => format!("the writable layer of container {container}"),
        (Kind::Logs, "") => "its logs".into(),
        (Kind::Logs, container) => format!("the logs of container {container}"),
        _ => "its ConfigMap and gitRepo volumes".into(),
    });
    let (severity, consequence) = eviction(host, pod.pod_ref, limit);
    let message = format!("{holder} is near its ephemeral-storage limit, {consequence}.");
    outcome
        .found(workload.to_string(), workload, message)
        .severity(severity)
        .evidence(format!(
            "{} holds {}. The largest part is {}",
            pod.pod_ref.label(),
            fullness(limit),
            largest.unwrap_or_default()
        ))
        .fix(CLEAN_UP)
        .fix(format!("If it needs the room, raise {raise}."));
}

fn urgency(limit: &Limit) -> Severity {
    if limit.is_within(95, 600) { Severity::Critical } else { Severity::Warning }
}

fn eviction(host: &Host, pod_ref: PodRef, limit: &Limit) -> (Severity, &'static str) {
    if host.kubelet.storage_limits_unenforced {
        (Severity::Info, "which a kubelet without localStorageCapacityIsolation does not enforce")
    } else if pod_ref.can_be_evicted() {
        (urgency(limit), "past which the kubelet evicts the pod")
    } else {
        (Severity::Info, "which the kubelet does not enforce on a static or critical pod")
    }
}

fn fullness(limit: &Limit) -> String {
    let outlook = match limit.seconds_left() {
        Some(..=600) => ", and at its present growth has under 10 minutes left",
        Some(..=3600) => ", and at its present growth has under an hour left",
        _ => "",
    };
    let share = tenths(limit.used.bytes.min(limit.bytes), limit.bytes);
    format!("at least {share} of {}{outlook}", units::bytes(limit.bytes))
}
