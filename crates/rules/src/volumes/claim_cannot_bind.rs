use nodewise_findings::{Outcome, fix};
use nodewise_model::{Kind, owner};
use nodewise_placement::claims::Problem;
use nodewise_proto::Severity;

use super::{
    evidence,
    progress::{BindFault, Progress, RETRIED, State, VolumeIndex},
};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "claim-cannot-bind",
    severity: Severity::Critical,
    summary: "A pod waits for a claim that is missing or Lost, or that no existing volume can be bound to.",
    explanation: "A retained volume keeps the UID of its deleted claim, so it stays Released even when a claim of the \
        same name comes back. A claim is Lost once its volume is deleted. A class with no provisioner needs an \
        Available volume of the right size, access modes and volume mode. The pod has two minutes.",
    fix: "Free the Released volume, create a volume that fits, or make the claim again.",
    needs: &[Kind::Pod, Kind::PersistentVolumeClaim, Kind::PersistentVolume],
    reads: &[Kind::StorageClass, Kind::Event, Kind::Node],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    let index = VolumeIndex::of(world);
    for (pod, progress) in Progress::of_waiting_pods(&index) {
        let Some(advice) = advice(&progress.state) else { continue };
        if !index.has_lasted(progress.since.max(pod.metadata.creation_timestamp), RETRIED) {
            continue;
        }
        let workload = owner::workload_of(&world.cluster, pod);
        let message = format!("{workload} waits for a claim that cannot get a volume.");
        let mut found = outcome.found(workload.to_string(), workload, message);
        evidence::of_pod(&index, pod, &progress, &mut found);
        found.fix(advice);
        if let State::Unbindable(BindFault::Reserved(volume)) = progress.state {
            let get = fix::kubectl("get", &owner::subject(Kind::PersistentVolume, &volume.metadata));
            found.read_only_command(format!("{get} -o jsonpath='{{.spec.claimRef}}'"));
        }
    }
}

fn advice(state: &State) -> Option<&'static str> {
    Some(match state {
        State::Unbindable(BindFault::Reserved(volume)) if volume.status.phase == "Released" => {
            "If the claim should have this volume's data, first see that the volume's reclaim policy is Retain. Then \
             remove uid and resourceVersion from its spec.claimRef, and set the name and namespace there to the claim's."
        }
        State::Unbindable(BindFault::Reserved(_)) => "A volume has one claim. Use that claim, or name another volume.",
        State::Unbindable(BindFault::NamedVolumeMissing(_)) => {
            "Create the volume, or make the claim again without volumeName to get a new and empty one."
        }
        State::Unbindable(BindFault::NamedVolumeUnfit(_) | BindFault::NoVolumeFits(_)) => {
            "Provide a volume with the claim's class, access modes and volume mode, and at least its size."
        }
        State::Unusable(Problem::Lost { .. } | Problem::VolumeNotFound { .. }) => {
            "If the disk still exists, create the PersistentVolume again under its old name, with a claimRef to the \
             claim. Otherwise make the claim again and restore from a backup."
        }
        State::Unusable(Problem::NotFound) => {
            "Create the claim in the pod's namespace, or correct its name in the template."
        }
        State::Unusable(Problem::Terminating) => {
            "The claim goes when the last pod that uses it has gone, and its volume may go with it. To keep the data, \
             first set the volume's reclaim policy to Retain. Then make the claim again."
        }
        State::Unusable(Problem::EphemeralNotOwned) => {
            "Rename the pod's ephemeral volume, or remove the other claim of that name if its data is not needed."
        }
        State::Unusable(Problem::EphemeralNotCreated) => {
            "The controller manager makes this claim. Read the pod's Events for what refuses it, such as a quota."
        }
        _ => return None,
    })
}
