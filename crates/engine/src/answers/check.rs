use nodewise_findings::grouping;
use nodewise_model::{ApiProblem, Kind};
use nodewise_proto::v1::{Basis, Caveat, CheckManifestsRequest, CheckManifestsResponse, Finding};
use nodewise_rules::registry;
use tonic::Status;

use super::findings::count;
use crate::View;

/// Gaps that do not limit a judgement of manifests: no agent can measure a pod that does not run yet, and a DaemonSet
/// is compared with the cluster's own copy.
const NEEDLESS_CAUSES: [&str; 6] =
    ["agent-degraded", "agent-silent", "agent-too-old", "needs-history", "no-agent", "no-kubelet"];

pub fn manifests(view: &View, request: CheckManifestsRequest) -> Result<CheckManifestsResponse, Status> {
    let is_syncing = |kind: &Kind| view.world.cluster.coverage(*kind).problem() == Some(&ApiProblem::Syncing);
    if !request.alone && Kind::ALL.iter().any(is_syncing) {
        return Err(Status::failed_precondition(ApiProblem::Syncing.to_string()));
    }
    let judgement = nodewise_check::judge(&view.world, &request)
        .map_err(|refusal| Status::invalid_argument(refusal.to_string()))?;

    let mut not_checked = if judgement.rules_on_cluster.is_empty() { Vec::new() } else { view.not_checked() };
    not_checked
        .retain(|gap| judgement.rules_on_cluster.contains(&&*gap.rule) && !NEEDLESS_CAUSES.contains(&&*gap.cause));
    not_checked.extend(judgement.not_checked);
    let mut basis = if request.alone { Basis { source: "manifests".into(), ..Basis::default() } } else { view.basis() };
    for message in judgement.notes.into_iter().rev() {
        basis.caveats.insert(0, message.clone());
        basis.caveat_details.insert(0, Caveat { cause: "manifests".into(), message, kinds: Vec::new() });
    }
    let served = |finding: &Finding| if request.uncapped { finding.clone() } else { grouping::capped(finding) };
    let open = judgement.findings.iter().filter(|finding| finding.silenced_reason.is_empty());
    let findings: Vec<Finding> = open.map(served).collect();
    Ok(CheckManifestsResponse {
        rules: registry::pages().filter(|page| findings.iter().any(|finding| finding.rule == page.rule)).collect(),
        findings,
        cured: judgement.cured.iter().map(served).collect(),
        effects: judgement.effects,
        counts: Some(count(&judgement.findings)),
        not_checked,
        basis: Some(basis),
        judged_count: judgement.judged_count as u32,
        ..CheckManifestsResponse::default()
    })
}
