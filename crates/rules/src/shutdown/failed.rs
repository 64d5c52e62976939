use nodewise_findings::{Gap, Outcome, fix};
use nodewise_host_rules::shutdown::{
    described,
    verdict::{self, Fault, Violation},
};
use nodewise_model::{Kind, Node};
use nodewise_proto::{Severity, Verdict, time, v1::Subject};

use super::records::{NoRecord, record_of};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "shutdown-failed",
    severity: Severity::Warning,
    summary: "A node's last shutdown was seen to go wrong, or was not graceful at all.",
    explanation: "The agent records each pod's exit and each volume's unmount while its node shuts down, and completes \
        the record after boot from the kubelet's state file and the journal. This fires when a pod exited before one \
        that needed it, a pod lasted until its deadline, a volume stayed mounted, the kubelet did not begin or finish \
        its stages, an unmount hung, or systemd killed a unit at its timeout. Unless an unmount failed, it is info \
        where graceful shutdown is not known to have been configured. It stays until the node's next shutdown.",
    fix: "Read the timeline with `nodewise shutdown verify NODE`, fix what the other shutdown rules name, and reboot.",
    needs: &[Kind::Node],
    reads: &[],
    check: Check::Node(check),
};

fn check(world: &World, node: &Node, outcome: &mut Outcome) {
    let observation = world.report(node.name()).ok().and_then(|report| report.observation.as_ref());
    if let Some(observation) = observation.filter(|observation| !observation.spool_problem.is_empty()) {
        outcome.not_checked(Gap::unreadable(&observation.spool_problem));
    }
    let record = match (record_of(world, node.name(), ""), world.report(node.name())) {
        (Ok(record), _) => record,
        (Err(NoRecord::Never), Err(gap)) => return outcome.not_checked(gap),
        (Err(NoRecord::Never), Ok(_)) if world.past.since.is_some() => return,
        (Err(NoRecord::Never), Ok(_)) => {
            return outcome.not_checked(Gap::NoShutdownHistory);
        }
        (Err(_), _) => {
            return outcome.missing_evidence(Gap::ShutdownRecordAwaited);
        }
    };
    let (verification, violations) = verdict::judge(record);
    if Verdict::of(&verification.verdict) == Verdict::Unknown {
        outcome.not_checked(Gap::ShutdownSeenInPart);
    }
    let when = time::from_proto(record.start_time).unwrap_or_default();
    let was_configured = record.plan.as_ref().is_some_and(|plan| plan.configured == Some(true))
        || record.kubelet.as_ref().is_some_and(|kubelet| kubelet.start_time.is_some())
        || record.journal.as_ref().is_some_and(|journal| journal.kubelet_start_time.is_some());
    for Violation { fault, evidence } in violations {
        let (cause, subject, message, advice) = explain(&fault, node.name());
        outcome
            .found(cause, subject, message)
            .severity(match fault {
                Fault::NotConfigured | Fault::NoStagesRun => Severity::Info,
                // With no graceful shutdown, systemd is left to kill every container that ignores SIGTERM.
                Fault::UnitTimedOut(_) if !was_configured => Severity::Info,
                _ => Severity::Warning,
            })
            .evidence(format!("{}, {when:.0}: {evidence}", node.name()))
            .fix(format!("{advice} See what happened, and what would happen now:"))
            .read_only_command(format!("nodewise shutdown verify {}", fix::quote(node.name())))
            .read_only_command(format!("nodewise shutdown plan {}", fix::quote(node.name())));
    }
}

/// A fault's cause, subject, message and advice.
fn explain(fault: &Fault, node: &str) -> (String, Subject, String, &'static str) {
    let of_node = |cause: &str, message: &str, advice| (cause.into(), Subject::node(node), message.into(), advice);
    match fault {
        Fault::TooEarly(owner) => (
            format!("order {owner}"),
            owner.clone(),
            format!("{} exited during a shutdown while other pods still needed it.", described(owner)),
            "Put it in a later stage: shutdown-dependency-inverted has the lines, for as long as they are missing.",
        ),
        Fault::Killed(owner) => (
            format!("deadline {owner}"),
            owner.clone(),
            format!("{} was killed at its deadline during a shutdown.", described(owner)),
            "Make it exit on SIGTERM (a shell as PID 1 ignores that), or lengthen its stage and its own grace.",
        ),
        Fault::Overran(owner) => (
            format!("deadline {owner}"),
            owner.clone(),
            format!("{} had not stopped at its deadline during a shutdown.", described(owner)),
            "Make it exit on SIGTERM (a shell as PID 1 ignores that), or lengthen its stage and its own grace.",
        ),
        Fault::UnmountFailed => of_node(
            "host unmount",
            "systemd hung on an unmount at a shutdown, or could not unmount a volume.",
            "Keep the mount's server reachable until it is unmounted. For a volume, give its CSI driver and any storage \
             server a later stage than their users.",
        ),
        Fault::UnitTimedOut(unit) => of_node(
            &format!("timeout {unit}"),
            &format!("systemd waited for {unit} until its timeout at a shutdown, and then killed it."),
            "Make it exit on SIGTERM. `journalctl -b -1 -u UNIT` on the node shows what it was doing.",
        ),
        Fault::NoStagesRun => of_node(
            "no stages",
            "By its journal, a node went down with no graceful shutdown.",
            "Unless it lost power, check that it is armed and that it is stopped with `systemctl poweroff` or `reboot`.",
        ),
        Fault::LeftMounted(driver) => of_node(
            &format!("mount {driver}"),
            "Volumes were left mounted at a shutdown, which can hang the host or lose writes.",
            "Give the CSI driver and any storage server a later stage than their users, and those users time to spare.",
        ),
        Fault::CutShort => of_node(
            "cut short",
            "A shutdown ended before the kubelet had finished its stages.",
            "Make the stages fit in the time that logind, and the cloud or hypervisor, allow.",
        ),
        Fault::NotConfigured => of_node(
            "not configured",
            "A node went down with no graceful shutdown, which was not configured.",
            "Turn it on: shutdown-not-configured has the lines.",
        ),
        Fault::NotGraceful => of_node(
            "not graceful",
            "A node went down with no graceful shutdown, although it was configured.",
            "Unless it lost power, check that it is armed and that it is stopped with `systemctl poweroff` or `reboot`.",
        ),
    }
}
