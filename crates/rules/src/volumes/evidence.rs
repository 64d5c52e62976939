//! What the rules about stuck volumes all say of a pod or claim that waits.

use nodewise_findings::{Found, Gap, Outcome};
use nodewise_model::{Cluster, Kind, PersistentVolumeClaim, Pod, owner};
use nodewise_proto::Severity;

use super::{
    progress::{Failure, Holder, Progress, State, VolumeIndex},
    waiting_pods::WaitingPods,
};
use crate::World;

/// Few dumps have Events or VolumeAttachments, so their lack is a gap only where something in the dump points to them.
pub(super) fn note_if_missing(world: &World, kind: Kind, is_needed: fn(&Cluster) -> bool, outcome: &mut Outcome) {
    match world.cluster.coverage(kind) {
        _ if world.shows_all(kind) => {}
        coverage if coverage.problem().is_some() => outcome.missing_evidence(Gap::of_kind(kind, coverage)),
        coverage if is_needed(&world.cluster) => outcome.not_checked(Gap::of_kind(kind, coverage)),
        _ => {}
    }
}

/// Names the pod, its volume and the last error. It gives a time and no duration, so that the finding does not tick.
pub(super) fn of_pod(index: &VolumeIndex, pod: &Pod, progress: &Progress, found: &mut Found) {
    let place = if pod.node_name.is_empty() { String::new() } else { format!(" on {}", pod.node_name) };
    let since = progress.since.map(|since| format!(", since {since}")).unwrap_or_default();
    found.waiting([owner::workload_of(&index.world.cluster, pod)]).namespaces([&pod.metadata.namespace]);
    found.evidence(format!("pod {}{place}{since}: {progress}", pod.metadata.qualified_name()));
    of_error(progress.error, found);
    if let State::Held(holder) = &progress.state {
        of_holder(holder, found);
    }
}

pub(super) fn of_error(error: Option<Failure>, found: &mut Found) {
    if let Some(Failure { reason, message, .. }) = error {
        found.evidence(format!("{reason}: {message}"));
    }
}

pub(super) fn of_holder(holder: &Holder, found: &mut Found) {
    let (volume, node) = (&holder.volume.metadata.name, holder.node);
    found.namespaces(holder.volume.spec.claim_ref.iter().map(|claim| &claim.namespace));
    found.evidence(match holder.facts().join("; ").as_str() {
        "" => format!("volume {volume} is on {node}"),
        facts => format!("volume {volume} on {node}: {facts}"),
    });
}

/// A claim without a volume, whether or not a pod wants it yet.
pub(super) struct UnboundClaim<'a> {
    pub claim: &'a PersistentVolumeClaim,
    pub pod: Option<&'a Pod>,
    pub progress: Progress<'a>,
}

impl<'a> UnboundClaim<'a> {
    pub fn all(index: &VolumeIndex<'a>) -> Vec<Self> {
        let (cluster, mut waiting) = (&index.world.cluster, None);
        let is_unbound = |claim: &&PersistentVolumeClaim| {
            !claim.is_bound() && claim.status.phase != "Bound" && claim.metadata.deletion_timestamp.is_none()
        };
        let judge = |claim: &'a PersistentVolumeClaim| {
            let waiting = waiting.get_or_insert_with(|| WaitingPods::of(cluster));
            let pod = waiting.for_claim(&claim.metadata.namespace, &claim.metadata.name);
            Self { claim, pod, progress: Progress::of_unbound(index, claim, pod) }
        };
        cluster.claims.iter().filter(is_unbound).map(judge).collect()
    }

    /// Starts a detection, which is critical while a pod waits.
    pub fn found<'o>(
        &self,
        index: &VolumeIndex,
        cause: String,
        message: String,
        outcome: &'o mut Outcome,
    ) -> Found<'o> {
        let Self { claim, pod, progress } = self;
        let mut found = outcome.found(cause, owner::subject(Kind::PersistentVolumeClaim, &claim.metadata), message);
        match pod {
            Some(pod) => of_pod(index, pod, progress, found.severity(Severity::Critical)),
            None => {
                found.evidence(format!("claim {} {}", claim.metadata.qualified_name(), progress.predicate()));
                of_error(progress.error, &mut found);
            }
        }
        found
    }
}
