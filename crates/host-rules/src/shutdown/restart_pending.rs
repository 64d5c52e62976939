use nodewise_findings::{Gap, Outcome};
use nodewise_model::node_layout::is_generated_drop_in;
use nodewise_proto::Severity;

use super::{fixes, grace_periods::GracePeriods, kubelet_settings, next_start};
use crate::{Host, Rule};

pub static RULE: Rule = Rule {
    id: "kubelet-restart-pending",
    severity: Severity::Warning,
    summary: "The shutdown settings on disk are not the ones that the running kubelet read.",
    explanation: "A kubelet reads its configuration only when it starts. Until then the old grace periods hold, so the \
        very reboot that would apply the new ones runs without them. The agent remembers what each kubelet process \
        read, and compares the periods themselves: a file that is written again with the same ones is no finding. If \
        the file was written before the agent first saw that process, the rule is not checked, and a copy of a \
        node's files cannot show it at all.",
    fix: "Restart the kubelet, or put the earlier settings back.",
    needs: &[],
    reads: &[],
    check,
};

fn check(host: &Host, outcome: &mut Outcome) {
    if !host.observation.live {
        return outcome.not_checked(Gap::NeedsLiveNode);
    }
    let running = host.kubelet;
    let Some(next) = running.pid.and_then(|_| next_start::to_judge(host, outcome)) else { return };
    // An edit to a file that k3s generates is undone by the restart, and not applied.
    let is_generated =
        next.shutdown_config_file == running.shutdown_config_file && is_generated_drop_in(&next.shutdown_config_file);
    if !next.problem.is_empty() || is_generated {
        return;
    }
    if next.faults.iter().any(|fault| next_start::is_refused(host, fault) == Some(true)) {
        return outcome.not_checked(Gap::KubeletWouldNotStart);
    }

    let restarted = next_start::restarted(running, next);
    let (read, on_disk) = (GracePeriods::of(running), GracePeriods::of(&restarted));
    let holds_lock = host.observation.shutdown.as_ref().and_then(|logind| logind.kubelet_holds_lock) == Some(true);
    let in_effect = match running.shutdown_settings_confirmed {
        true if read.as_ref().map(GracePeriods::all) == on_disk.as_ref().map(GracePeriods::all) => return,
        true => describe(read.as_ref()),
        false if holds_lock && on_disk.is_none() => "graceful shutdown, since it holds its lock".into(),
        false => return outcome.not_checked(Gap::KubeletSettingsUnseen),
    };
    let subject = fixes::config_subject(&Host { kubelet: &restarted, ..*host });
    let message = "The kubelet's shutdown settings have changed on disk, and the next shutdown would use the old ones.";
    let mut found = outcome.found(subject.name.clone(), subject, message);
    found.evidence(format!("the running kubelet has {in_effect}"));
    found.evidence(format!("its files now give {}", describe(on_disk.as_ref())));
    if next.faults.iter().any(|fault| next_start::is_refused(host, fault).is_none()) {
        found.fix("First see to what kubelet-config-invalid could not check, since the kubelet may refuse it.");
    }
    let total = on_disk.map_or(0, |periods| periods.total_seconds());
    kubelet_settings::restart_with(&mut found, host, total, "Restart the kubelet, which leaves its pods running:");
}

fn describe(periods: Option<&GracePeriods>) -> String {
    let Some(periods) = periods else { return "no graceful shutdown".into() };
    match periods.critical_seconds() {
        Some(critical) => format!("{}s, of which {critical}s are for critical pods", periods.total_seconds()),
        None => {
            let stages = periods.all().iter().map(|it| format!("{}s from priority {}", it.grace_seconds, it.priority));
            stages.collect::<Vec<_>>().join(", ")
        }
    }
}
