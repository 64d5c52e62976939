use nodewise_findings::{Found, Gap, Outcome};
use nodewise_proto::Severity;

use super::{
    dependencies::Dependency,
    fixes,
    grace_periods::{self, GracePeriods},
    kubelet_settings, plan, remedy, storage_engines,
};
use crate::{Host, Rule};

pub static RULE: Rule = Rule {
    id: "shutdown-not-configured",
    severity: Severity::Info,
    summary: "Graceful node shutdown is off.",
    explanation: "Its feature gate is on by default, but the kubelet does nothing until shutdownGracePeriod or \
        shutdownGracePeriodByPodPriority is set. When such a node powers off, systemd stops all containers at once: no \
        preStop hook runs, nobody asks CSI drivers to unmount, and the pods stay Running in the API. That is harmless \
        where nodes are always drained first. It is a warning on a node with mounted volumes of a storage engine that \
        runs in the cluster, such as Longhorn, Rook Ceph, OpenEBS, LINSTOR or Portworx: the engine dies under its own \
        mounts.",
    fix: "Set shutdownGracePeriod and shutdownGracePeriodCriticalPods in the kubelet's configuration, and restart it.",
    needs: &[],
    reads: &[],
    check,
};

fn check(host: &Host, outcome: &mut Outcome) {
    if !host.kubelet.config_problem.is_empty() {
        return outcome.missing_evidence(Gap::unreadable(&host.kubelet.config_problem));
    }
    if GracePeriods::of(host.kubelet).is_some() {
        return;
    }
    let (subject, engines) = (fixes::config_subject(host), storage_engines::in_use(host));
    if engines.is_empty() {
        let message =
            "Graceful node shutdown is off, so a power-off stops pods in no order and unmounts no volume first.";
        let mut found = outcome.found(subject.name.clone(), subject, message);
        say_why_it_is_off(&mut found, host);
        let advice = "Give ordinary pods their default 30s, and critical pods 15s after that.";
        return kubelet_settings::configure(&mut found, host, advice, &GracePeriods::simple(30, 15));
    }
    let (periods, is_enough) = periods_for_volumes(host);
    for (engine, drivers) in engines {
        let message = format!(
            "Graceful node shutdown is off where {engine} volumes are mounted. A power-off stops {engine} along with \
             the pods that write to them, which can lose writes and hang the host."
        );
        let mut found = outcome.found(format!("{} {engine}", subject.name), subject.clone(), message);
        found.severity(Severity::Warning);
        for driver in drivers {
            found.evidence(format!("volumes of {driver} are mounted"));
        }
        say_why_it_is_off(&mut found, host);
        let advice = format!("Give ordinary pods their default 30s, and {engine} and critical pods time after that.");
        kubelet_settings::configure(&mut found, host, &advice, &periods);
        if !is_enough {
            found.fix(
                "Some pods that the volumes need have no higher priority than their users. Once this is on, \
                 shutdown-dependency-inverted names each, with the class to give it.",
            );
        }
    }
}

fn say_why_it_is_off(found: &mut Found, host: &Host) {
    if grace_periods::is_gated_off(host.kubelet) {
        found.evidence("the feature gate GracefulNodeShutdown is off").fix("Stop turning GracefulNodeShutdown off.");
    } else {
        found.evidence("shutdownGracePeriod is 0s and shutdownGracePeriodByPodPriority is empty");
    }
}

/// The usual periods, with a stage of its own for each driver and server whose priority is above its users'. Also
/// whether that stops all of them late enough.
fn periods_for_volumes(host: &Host) -> (GracePeriods, bool) {
    let (mut periods, mut is_enough) = (GracePeriods::simple(30, 15), true);
    let plan = plan::with_periods(host, &periods);
    for Dependency { user, provider, .. } in remedy::inverted(&plan).concat().iter().filter(|one| one.volume.is_some())
    {
        let (user, provider) = (user.pod.priority, provider.pod.priority);
        if provider <= user {
            is_enough = false;
        } else if periods.index_of(provider) == periods.index_of(user) && !periods.starts_at(provider) {
            periods.split_at(provider);
        }
    }
    (periods, is_enough)
}

/// False if the configuration is not fully known, as for a manifest that is checked away from its node.
pub(crate) fn is_known_to_be_off(host: &Host) -> bool {
    host.kubelet.config_problem.is_empty() && GracePeriods::of(host.kubelet).is_none()
}
