use nodewise_findings::{Outcome, fix};
use nodewise_model::{Cluster, Kind, owner};
use nodewise_placement::attachments::may_attach;
use nodewise_proto::Severity;

use super::{
    evidence,
    progress::{Code, DiskId, Progress, State, Step, VolumeIndex, is_awaiting_volumes},
};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "volume-attach-failed",
    severity: Severity::Critical,
    summary: "A driver keeps refusing to attach a pod's volume, or does not answer.",
    explanation: "The pod has a node and stays in ContainerCreating. The driver's last error is kept in the \
        VolumeAttachment, so it is quoted even after the Events have expired. The rule fires after two minutes of errors, \
        or after five with only timeouts or no answer. A volume that another node holds has rules of its own.",
    fix: "Correct what the error names. The attacher tries again by itself, at least every five minutes.",
    needs: &[Kind::Pod, Kind::PersistentVolumeClaim, Kind::PersistentVolume],
    reads: &[Kind::VolumeAttachment, Kind::Event, Kind::Node, Kind::CSINode, Kind::CSIDriver],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    evidence::note_if_missing(world, Kind::VolumeAttachment, has_starting_pod_with_disk, outcome);
    let index = VolumeIndex::of(world);
    for (pod, progress) in Progress::of_waiting_pods(&index) {
        let is_requested = match progress.state {
            State::Attaching(_) | State::Failing(Step::Attach) => true,
            State::AttachNotRequested => false,
            _ => continue,
        };
        if !progress.is_overdue(&index) {
            continue;
        }
        let driver = progress.volume.map(|volume| DiskId::of(volume).driver).filter(|driver| !driver.is_empty());
        let (who, code) = (driver.unwrap_or("The storage plugin"), progress.refusal());
        let (key, message) = match code {
            _ if !is_requested => {
                ("not-requested", format!("{who} has not been asked to attach volumes that pods wait for."))
            }
            Some(_) => (Code::key(code), format!("{who} keeps failing to attach volumes that pods wait for.")),
            None => (Code::key(code), format!("{who} has not attached volumes that pods wait for.")),
        };
        let cause = format!("{} {key}", driver.unwrap_or_default());
        let mut found = outcome.found(cause, owner::workload_of(&world.cluster, pod), message);
        evidence::of_pod(&index, pod, &progress, found.node(&pod.node_name));
        found.fix(if is_requested { advice(code) } else { NOT_REQUESTED });
        let subject = match progress.state {
            State::Attaching(attachment) => owner::subject(Kind::VolumeAttachment, &attachment.metadata),
            _ => owner::subject(Kind::Pod, &pod.metadata),
        };
        found.read_only_command(fix::kubectl("describe", &subject));
    }
}

fn has_starting_pod_with_disk(cluster: &Cluster) -> bool {
    cluster.pods.iter().any(|pod| is_awaiting_volumes(pod) && may_attach(pod))
}

const NOT_REQUESTED: &str = "See that kube-controller-manager runs, and read its log. It attaches volumes only to a node \
    with the annotation volumes.kubernetes.io/controller-managed-attach-detach, which the kubelet sets.";

fn advice(code: Option<Code>) -> &'static str {
    match code {
        None | Some(Code::Unfinished) => {
            "See that the driver's controller runs with its csi-attacher, and read their logs. A driver that attaches \
             nothing needs a CSIDriver object with attachRequired: false."
        }
        Some(Code::NotFound) => {
            "The driver cannot find the disk or the machine. Restore the disk, or make the PersistentVolume again with \
             the right handle. The attacher tries again at least every five minutes."
        }
        Some(Code::Exhausted) => {
            "The machine can take no more disks. Cordon it and delete the pod, so that it starts on another."
        }
        Some(Code::Denied) => "Give the driver's controller the credentials or permission that the error names.",
        Some(Code::FailedPrecondition) => {
            "The storage system may have the disk attached to another machine. Detach it there only once that machine is \
             off or has unmounted it."
        }
        Some(_) => "Correct what the error names. The attacher tries again at least every five minutes.",
    }
}
