use std::collections::{BTreeSet, HashMap};

use jiff::{SignedDuration, Timestamp};
use nodewise_autoscalers::decisions::{is_trouble, sort_key};
use nodewise_findings::MAX_LISTED;
use nodewise_model::Kind;
use nodewise_proto::v1::{Decision, ListDecisionsRequest, ListDecisionsResponse};
use nodewise_rules::{World, decisions};
use tonic::Status;

use crate::{
    View,
    caveat::{self, Caveat},
    history_coverage::HistoryCoverage,
    lookup::not_found,
    paging::Cursor,
};

/// Kinds that may be asked for although no decision has them. Each release of an autoscaler adds some, so any kind that
/// a decision has counts too.
const USUAL_KINDS: &[&str] = &[
    "CandidatesPresent",
    "ClusterUnhealthy",
    "ConsolidationCandidate",
    "DeleteUnregistered",
    "Deleting",
    "DisruptionBlocked",
    "DisruptionCandidate",
    "DisruptionLaunching",
    "DisruptionTerminating",
    "Drifted",
    "Evicted",
    "FailedDraining",
    "FailedScheduling",
    "FailedToScaleUpGroup",
    "Initializing",
    "InsufficientCapacityError",
    "LaunchFailed",
    "Launched",
    "MarkedForDeletion",
    "MarkedUnneeded",
    "MaxNodesTotalReached",
    "NodeGroupUnhealthy",
    "NodeLaunch",
    "NodeRemoval",
    "NodeReplacement",
    "Nominated",
    "NotTriggerScaleUp",
    "ScaleDown",
    "ScaleDownEmpty",
    "ScaleDownFailed",
    "ScaleUpBackoff",
    "ScaleUpFailed",
    "ScaleUpInProgress",
    "ScaleUpTimedOut",
    "ScaledUpGroup",
    "TriggeredScaleUp",
    "Unconsolidatable",
];

/// What history remembers and what the cluster shows, each decision once, oldest first.
struct Timeline(Vec<Decision>);

pub fn list(view: &View, request: ListDecisionsRequest) -> Result<ListDecisionsResponse, Status> {
    let world = &view.world;
    view.require_namespace(&request.namespace)?;
    let timeline = view.memo(|| timeline(world));
    // A node that is gone is known only by its decisions.
    if !request.node.is_empty() && !timeline.0.iter().flat_map(with_steps).any(|decision| decision.node == request.node)
    {
        view.node(&request.node)?;
    }
    require_places(world, &request, &timeline)?;
    require_kinds(&request, &timeline)?;
    let wanted = timeline.0.iter().filter(|decision| matches(&request, decision, world));
    let (listed, next_page_token) =
        Cursor::new("ListDecisions", &request.page_token)?.page(wanted, |decision| sort_key(decision));
    let with_findings = |decision: &Decision| {
        let mut decision = Decision { is_trouble: is_trouble(decision), ..decision.clone() };
        decision.steps.truncate(if request.with_steps { MAX_LISTED } else { 0 });
        if decision.findings_are_current {
            let open = view.findings().filter(|finding| finding.silenced_reason.is_empty());
            decision.findings = decisions::concerning(&decision, world, open);
        }
        decision
    };
    let decisions = listed.into_iter().map(with_findings).collect();
    let ago = |seconds| world.now.checked_sub(SignedDuration::from_secs(seconds)).unwrap_or(Timestamp::MIN);
    let coverage = HistoryCoverage::of_decisions(&world.past, request.since_seconds.map(ago));
    let caveats = caveats(world).into_iter().chain(coverage.start_caveat()).chain(coverage.gap_caveats());
    let caveats: Vec<_> = caveats.map(|caveat| caveat.to_proto()).collect();
    Ok(ListDecisionsResponse {
        decisions,
        basis: Some(view.basis()),
        next_page_token,
        notes: caveat::messages(&caveats),
        caveats,
        coverage: Some(coverage.to_proto()),
    })
}

/// Refuses a zone or a group that neither the cluster nor a decision has, which would read as "nothing happened there".
fn require_places(world: &World, request: &ListDecisionsRequest, timeline: &Timeline) -> Result<(), Status> {
    let past = || timeline.0.iter().flat_map(with_steps);
    let zones = || world.cluster.nodes.iter().filter_map(|node| node.zone()).chain(past().map(|one| &*one.zone));
    if !request.zone.is_empty() && zones().all(|known| known != request.zone) {
        return Err(not_found("zone", &request.zone, zones()));
    }
    let groups =
        || world.node_groups().all().iter().map(|group| &*group.name).chain(past().map(|one| &*one.node_group));
    if !request.node_group.is_empty() && groups().all(|known| known != request.node_group) {
        return Err(not_found("node group", &request.node_group, groups()));
    }
    Ok(())
}

/// Refuses a mistyped kind, for which an empty list would read as "the autoscaler never did that".
fn require_kinds(request: &ListDecisionsRequest, timeline: &Timeline) -> Result<(), Status> {
    let mut known: BTreeSet<&str> = USUAL_KINDS.iter().copied().collect();
    known.extend(timeline.0.iter().flat_map(with_steps).map(|one| one.kind.as_str()));
    match request.kinds.iter().find(|kind| !known.iter().any(|other| kind.eq_ignore_ascii_case(other))) {
        Some(kind) => Err(not_found("known kind of decision", kind, known.into_iter())),
        None => Ok(()),
    }
}

fn timeline(world: &World) -> Timeline {
    let seen = world.autoscalers().decisions().into_iter().map(|seen| Decision { findings_are_current: true, ..seen });
    let mut all = decisions::entries(world, &decisions::merged(&world.past.decisions, seen));
    // A node's last Event comes after the Node is deleted, so its zone and group are taken from an earlier decision.
    let mut places = HashMap::new();
    for Decision { node, zone, node_group, .. } in all.iter_mut().filter(|decision| !decision.node.is_empty()) {
        if !(zone.is_empty() && node_group.is_empty()) {
            places.insert(&*node, (&*zone, &*node_group));
        } else if let Some((known_zone, known_group)) = places.get(node) {
            (*zone, *node_group) = (known_zone.to_string(), known_group.to_string());
        }
    }
    Timeline(all)
}

fn with_steps(decision: &Decision) -> impl Iterator<Item = &Decision> {
    std::iter::once(decision).chain(&decision.steps)
}

/// Each filter must match the entry or one of its steps. So a replacement is found by the old node and by the new one.
fn matches(request: &ListDecisionsRequest, entry: &Decision, world: &World) -> bool {
    let has = |wanted: &str, field: fn(&Decision) -> &str| {
        wanted.is_empty() || with_steps(entry).any(|one| field(one) == wanted)
    };
    let age = |one: &Decision| world.now.as_second().saturating_sub(one.time.unwrap_or_default().seconds);
    let is_of_kind = |kind: &String| with_steps(entry).any(|one| kind.eq_ignore_ascii_case(&one.kind));
    has(&request.node, |one| &one.node)
        && has(&request.zone, |one| &one.zone)
        && has(&request.node_group, |one| &one.node_group)
        && has(&request.namespace, |one| one.subject.as_ref().map_or("", |subject| &subject.namespace))
        && (request.kinds.is_empty() || request.kinds.iter().any(is_of_kind))
        && request.since_seconds.is_none_or(|oldest| with_steps(entry).any(|one| age(one) <= oldest))
}

/// Why decisions may be missing.
fn caveats(world: &World) -> Vec<Caveat> {
    let autoscaling = world.autoscaling();
    let mut caveats: Vec<Caveat> = autoscaling.notes.iter().cloned().map(Caveat::AutoscalerSettings).collect();
    if !autoscaling.cluster_autoscaler.install.is_found() && !autoscaling.karpenter.is_found {
        caveats.push(Caveat::NoAutoscaler);
    }
    if !world.cluster.knows(Kind::Event) {
        caveats.push(Caveat::NoEvents);
    }
    if world.past.since.is_none() {
        caveats.push(Caveat::NoDecisionHistory);
    }
    caveats
}
