use nodewise_findings::{Outcome, fix};
use nodewise_model::{Kind, owner};
use nodewise_proto::Severity;

use super::{
    evidence,
    progress::{Failure, Progress, SETTLED, State, Step, VolumeIndex, is_awaiting_volumes},
};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "volume-mount-failed",
    severity: Severity::Critical,
    summary: "The kubelet keeps failing to stage or mount a pod's volume.",
    explanation: "The volume is attached or needs no attaching, and the pod stays in ContainerCreating. Usual causes \
        are a damaged file system, a server that cannot be reached, a missing mount helper, and a Secret or ConfigMap that \
        does not exist. The rule fires after two minutes of repeated errors, and quotes the last. With only timeouts, it \
        fires after five.",
    fix: "Correct what the error names. The kubelet tries again by itself, about every two minutes.",
    needs: &[Kind::Pod],
    reads: &[
        Kind::PersistentVolumeClaim,
        Kind::PersistentVolume,
        Kind::VolumeAttachment,
        Kind::Event,
        Kind::Node,
        Kind::CSINode,
        Kind::CSIDriver,
    ],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    evidence::note_if_missing(world, Kind::Event, |cluster| cluster.pods.iter().any(is_awaiting_volumes), outcome);
    let index = VolumeIndex::of(world);
    for (pod, progress) in Progress::of_waiting_pods(&index).filter(|(_, progress)| progress.is_overdue(&index)) {
        let advice = match progress.state {
            State::Failing(Step::Stage | Step::Mount) if progress.error.is_some_and(has_recurred) => {
                "Correct what the error names. The kubelet tries again about every two minutes."
            }
            State::NotMounted(_) if progress.error.is_some() => {
                "Read the logs of the kubelet and of the driver's pod on that node. If the volume has very many files and \
                 the pod sets fsGroup, set fsGroupChangePolicy: OnRootMismatch."
            }
            _ => continue,
        };
        let workload = owner::workload_of(&world.cluster, pod);
        let message = format!("{workload} cannot start, because its volumes do not get mounted.");
        let mut found = outcome.found(workload.to_string(), workload, message);
        evidence::of_pod(&index, pod, &progress, found.node(&pod.node_name));
        found.fix(advice).read_only_command(fix::kubectl("describe", &owner::subject(Kind::Pod, &pod.metadata)));
    }
}

/// No Event says that a mount has succeeded, so a brief failure before a long image pull must not count.
fn has_recurred(error: Failure) -> bool {
    error.first_time.zip(error.last_time).is_some_and(|(first, last)| last.duration_since(first) >= SETTLED)
}
