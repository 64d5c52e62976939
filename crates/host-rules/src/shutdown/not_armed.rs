use nodewise_findings::{Found, Gap, Outcome};
use nodewise_model::node_layout::Distribution;
use nodewise_proto::{
    Severity,
    v1::{ShutdownState, Subject},
};

use super::{
    arming::{self, Arming, KUBELET_DROP_IN},
    fixes,
    grace_periods::GracePeriods,
    logind_limit, plan, remedy,
};
use crate::{Host, Rule, kubelet_service};

pub static RULE: Rule = Rule {
    id: "shutdown-not-armed",
    severity: Severity::Warning,
    summary: "Graceful shutdown is on, but logind allows too little time or the kubelet holds no lock.",
    explanation: "The kubelet delays a shutdown with a logind lock, which logind honours for InhibitDelayMaxSec. The \
        kubelet raises that limit in 99-kubelet.conf, but drop-ins are applied by name and letters sort after digits: \
        Debian's and Ubuntu's unattended-upgrades-logind-maxdelay.conf holds it at 30 seconds. If the kubelet cannot get \
        its time it logs one error, takes no lock and never tries again. The node stays Ready, and stops no pod when \
        it powers off.",
    fix: "Add a logind drop-in that sorts last, reload logind, and then restart the kubelet.",
    needs: &[],
    reads: &[],
    check,
};

fn check(host: &Host, outcome: &mut Outcome) {
    if !host.kubelet.config_problem.is_empty() {
        return outcome.missing_evidence(Gap::unreadable(&host.kubelet.config_problem));
    }
    let Some(periods) = GracePeriods::of(host.kubelet) else { return };
    let (logind, total) = (host.observation.shutdown.clone().unwrap_or_default(), periods.total_seconds());
    let arming = Arming::of(host.kubelet, &logind, total);
    // Another finding's fix may lengthen the stages, and this one must leave enough time for that, in either order.
    let wanted = || remedy::wanted_periods(&plan::plan(host), &periods).total_seconds();
    let mut found = match &arming {
        Arming::Armed { .. } | Arming::ArmedByTalos => return,
        Arming::LockNotChecked { .. } => return outcome.not_checked(Gap::KubeletLockUnseen),
        Arming::Unknown(gap) => return outcome.not_checked(gap.clone()),
        Arming::NoLock => no_lock(host, outcome),
        Arming::TooLittleTime { .. } => too_little_time(host, &logind, wanted(), "is not armed", outcome),
        Arming::ArmedUntilReload { .. } => {
            too_little_time(host, &logind, wanted(), "will not be armed after a reboot", outcome)
        }
    };
    found.evidence(arming.reason(&logind, total));
    if logind.kubelet_holds_lock == Some(false) && arming != Arming::NoLock {
        found.evidence(Arming::NoLock.reason(&logind, total));
    }
}

fn too_little_time<'a>(
    host: &Host,
    logind: &ShutdownState,
    total: i64,
    state: &str,
    outcome: &'a mut Outcome,
) -> Found<'a> {
    let file = &logind.limit_file;
    let message = format!("Graceful shutdown {state}: logind allows less time than the kubelet asks for.");
    let subject = if file.is_empty() { fixes::config_subject(host) } else { Subject::file(file) };
    let mut found = outcome.found(format!("limit {file}"), subject, message);
    if arming::overrules_kubelet(logind) {
        found.evidence(format!("{file} sorts after the kubelet's {KUBELET_DROP_IN}, so it wins"));
    } else if host.distribution() != Distribution::Talos {
        found.evidence("the kubelet has not raised the limit: it was not restarted, or could not write to /etc");
    }
    logind_limit::raise(&mut found, host, logind, total);
    found
}

fn no_lock<'a>(host: &Host, outcome: &'a mut Outcome) -> Found<'a> {
    let message = "Graceful shutdown is not armed: the kubelet holds no lock, so logind will not wait for it.";
    let mut found = outcome.found("lock", fixes::config_subject(host), message);
    found.fix("The kubelet tries only at its start. See whether it failed then, and restart it:");
    kubelet_service::search_log(&mut found, host, "node shutdown manager");
    kubelet_service::restart(&mut found, host);
    found
}
