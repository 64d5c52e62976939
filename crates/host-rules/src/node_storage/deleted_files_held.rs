use nodewise_findings::{Gap, Outcome};
use nodewise_model::units;
use nodewise_proto::{
    Severity,
    v1::{DeletedFileHolder, DeletedFiles, Subject},
};

use super::{bytes::sum, pods::PodRef, scan};
use crate::{Host, Rule};

pub static RULE: Rule = Rule {
    id: "deleted-files-held",
    severity: Severity::Warning,
    summary: "Files that are unlinked and still open hold 1 GiB, or 5%, of the node's disk.",
    explanation: "A deleted file keeps its blocks until the last process closes it. No walk sees it, so neither du nor \
        the kubelet charges it to the pod: its sizeLimit never applies, and under disk pressure other pods are evicted \
        first. The usual cause is a log that was rotated and not reopened. The finding is critical when such files \
        hold more than is still available. The check is opt-in, since it needs SYS_PTRACE.",
    fix: "Restart the process, and make it reopen its files after they are rotated.",
    needs: &[],
    reads: &[],
    check,
};

fn check(host: &Host, outcome: &mut Outcome) {
    if !host.observation.live {
        return outcome.not_checked(Gap::NeedsLiveNode);
    }
    let Some(storage) = scan::storage(host, outcome) else { return };
    let Some(files) = &storage.deleted_files else { return outcome.not_checked(Gap::DeletedFilesOff) };
    if !files.problem.is_empty() {
        return outcome.not_checked(Gap::unreadable(&files.problem));
    }
    let held = held_bytes(files);
    if held < storage.disk.map_or(u64::MAX, |disk| disk.capacity_bytes / 20).min(1 << 30) {
        return;
    }
    let is_critical = storage.disk.is_some_and(|disk| held > disk.available_bytes);
    for holder in files.holders.iter().filter(|holder| holder.bytes >= held / 10) {
        report(host, holder, if is_critical { Severity::Critical } else { RULE.severity }, outcome);
    }
}

pub fn held_bytes(files: &DeletedFiles) -> u64 {
    sum(files.holders.iter().map(|holder| holder.bytes))
}

fn report(host: &Host, holder: &DeletedFileHolder, severity: Severity, outcome: &mut Outcome) {
    let DeletedFileHolder { pod_uid, namespace, pod, command, pid, bytes, path } = holder;
    let pod_ref = PodRef::new(host, pod_uid, namespace, pod);
    let (cause, subject, place) = match pod_uid.as_str() {
        "" => (format!("node {command}"), Subject::node(host.node), host.node.into()),
        _ => (pod_ref.workload().to_string(), pod_ref.workload(), pod_ref.label()),
    };
    let message = format!("{command} keeps deleted files open, which fill the disk and count against no limit.");
    outcome
        .found(cause, subject, message)
        .severity(severity)
        .evidence(format!("{place}: process {pid} holds about {}, the largest being {path}", units::bytes(*bytes)))
        .fix("What the files hold is gone once they are closed, so first copy any that matter from /proc/PID/fd on the node. Restart the process to free the space. Then make it reopen its files after rotation, or rotate by truncating.");
}
