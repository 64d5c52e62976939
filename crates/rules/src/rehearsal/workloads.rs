//! The workloads that go down, or whose replacements find no node.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_autoscalers::find_workload;
use nodewise_drain::{Outage, Unplaced, WhyUnplaced};
use nodewise_findings::fix::{self, advice, command, quote, read_only_command};
use nodewise_model::{CountOrPercent, Kind, Pod, Workload, owner, units};
use nodewise_placement::{Reason, attachments::may_attach, complement, filters::taints::tolerates_cordon};
use nodewise_proto::v1::{AffectedWorkload, FixStep, Subject};

use super::Rehearsed;
use crate::node_data;

fn affected(
    workload: &Subject,
    certain: bool,
    lasting: bool,
    message: String,
    fix_steps: Vec<FixStep>,
) -> AffectedWorkload {
    let Subject { namespace, kind, name } = workload.clone();
    AffectedWorkload { namespace, kind, name, certain, message, fix_steps, lasting: lasting && certain }
}

pub(super) fn outages(rehearsed: &Rehearsed) -> Vec<AffectedWorkload> {
    let (forecast, evidence) = (rehearsed.forecast, rehearsed.evidence);
    let described = forecast.outages.iter(forecast.runs).map(|(outage, in_every_run)| {
        let pods = match outage.pods.len() {
            1 => "Its only ready pod is".into(),
            2 => "Both of its ready pods are".into(),
            count => format!("All {count} of its ready pods are"),
        };
        let how = match (outage.is_preempted, rehearsed.is_outage()) {
            (true, _) => "preempted",
            (_, true) => "lost",
            _ if in_every_run => "evicted",
            _ => "evicted, perhaps before a replacement is ready",
        };
        let is_lasting = outage.lasting_runs == forecast.runs && evidence.settles_placement();
        let how_long = match outage.lasting_runs {
            0 => format!("It is down for up to {}", units::span(outage.seconds)),
            _ if is_lasting => "It stays down".into(),
            _ => "It may stay down".into(),
        };
        let certain = in_every_run && evidence.settles_evictions();
        affected(
            &outage.workload,
            certain,
            is_lasting,
            format!("{pods} {how}. {how_long}."),
            outage_fix(rehearsed, outage),
        )
    });
    described.collect()
}

fn outage_fix<'a>(rehearsed: &Rehearsed<'_, 'a>, outage: &Outage<'a>) -> Vec<FixStep> {
    let Outage { workload, pods, .. } = outage;
    let only = |text| vec![advice(text)];
    match Kind::of("", &workload.kind) {
        _ if outage.is_preempted => {
            only("Add a node first, so that nothing is preempted. No budget stops a preemption.")
        }
        Some(Kind::Pod) => {
            only("Nothing makes this pod again. Start it on another node first, or give it a controller.")
        }
        Some(Kind::Job | Kind::CronJob) => only("Let it finish first, if it cannot resume its work."),
        _ if rehearsed.is_outage() => {
            only("Run a replica elsewhere, and keep replicas apart with a topology spread constraint.")
        }
        _ if rehearsed.forecast.is_unplaced(workload) => {
            only("Make room for its replacement first: see the replacements that find no node.")
        }
        _ if pods.len() > 1 => {
            add_budget(rehearsed, workload, pods).unwrap_or_else(|| only("Give it a budget that keeps one pod ready."))
        }
        // A second replica of a Deployment would want the same volume.
        Some(Kind::Deployment) if pods.iter().any(|pod| may_attach(pod)) => {
            only("Choose a time at which it may be down.")
        }
        _ => move_by_rollout(rehearsed, pods)
            .unwrap_or_else(|| only("Run a second replica under a budget, or choose a time at which it may be down.")),
    }
}

/// A budget for a workload that has none, since a second one would block every eviction.
fn add_budget(rehearsed: &Rehearsed, subject: &Subject, pods: &[&Pod]) -> Option<Vec<FixStep>> {
    let cluster = &rehearsed.world.cluster;
    let workload = find_workload(cluster, subject).filter(|_| rehearsed.evidence.settles_evictions())?;
    let selector = workload.spec.selector.as_ref().filter(|one| one.match_expressions.is_empty() && !one.is_empty())?;
    let mut budgets = rehearsed.budgets.borrow_mut();
    let selected = budgets.pods.selected(&subject.namespace, selector);
    if cluster.budgets.get(&subject.namespace, &subject.name).is_some()
        || selected
            .into_iter()
            .any(|pod| !budgets.covering(pod).is_empty() || owner::workload_of(cluster, pod) != *subject)
    {
        return None;
    }
    let labels: Vec<_> = selector.match_labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let are_all_ready = workload.spec.replicas.is_some_and(|replicas| replicas as usize <= pods.len());
    let limit = if are_all_ready { "--max-unavailable=1" } else { "--min-available=1" };
    let (namespace, name) = (quote(&subject.namespace), quote(&subject.name));
    Some(vec![
        advice("Give it a budget, so that the drain waits for a replacement to be ready:"),
        command(&format!(
            "kubectl -n {namespace} create poddisruptionbudget {name} --selector={} {limit}",
            quote(&labels.join(","))
        )),
    ])
}

/// Moves the pods of one Deployment by a rollout, which starts a new pod before it stops an old one and asks no budget.
pub(super) fn move_by_rollout<'a>(rehearsed: &Rehearsed<'_, 'a>, pods: &[&'a Pod]) -> Option<Vec<FixStep>> {
    let (world, first) = (rehearsed.world, pods.first()?);
    let subject = owner::workload_of(&world.cluster, first);
    let workload = find_workload(&world.cluster, &subject).filter(|_| subject.kind == Kind::Deployment.name())?;
    let is_like_first = |pod: &&Pod| pod.is_ready() && owner::workload_of(&world.cluster, pod) == subject;
    if workload.spec.replicas.unwrap_or(1) != 1
        || !surges(workload)
        || may_attach(first)
        || !pods.iter().all(is_like_first)
    {
        return None;
    }
    if tolerates_cordon(&first.spec.tolerations) || !workload.template().spec.node_name.is_empty() {
        return None;
    }
    // The new pod needs a place while the old one still runs.
    let (mut plan, drained) =
        (rehearsed.plan.borrow_mut(), rehearsed.nodes.set_of(rehearsed.procedure.nodes.iter().copied()));
    plan.first_fit(first, &complement(drained)).node?;
    let nodes: BTreeSet<_> =
        rehearsed.procedure.nodes.iter().map(|node| quote(rehearsed.nodes[*node].name())).collect();
    let cordon = match nodes.len() {
        ..=5 => command(&format!("kubectl cordon {}", nodes.into_iter().collect::<Vec<_>>().join(" "))),
        _ => advice("Cordon the nodes, and then run:"),
    };
    let steps = [
        advice("If two of its pods can run for a moment, move it first with a rollout, which keeps one ready:"),
        cordon,
        command(&fix::kubectl("rollout restart", &subject)),
        read_only_command(&fix::kubectl("rollout status --timeout=10m", &subject)),
    ];
    // A hostPath would be left behind, and a change that can lose one has no command.
    node_data::host_paths(&world.cluster, first).next().is_none().then(|| steps.into())
}

/// Whether a Deployment of one replica keeps its pod until the next is ready. A percentage of one rounds down to none.
fn surges(deployment: &Workload) -> bool {
    let spares_none = |amount: &CountOrPercent| match amount {
        CountOrPercent::Count(count) => *count == 0,
        CountOrPercent::Percent(percent) => percent != "100%",
    };
    !deployment.spec.paused
        && deployment.spec.strategy.as_ref().is_none_or(|strategy| {
            strategy.r#type != "Recreate" && strategy.rolling_update.max_unavailable.as_ref().is_none_or(spares_none)
        })
}

pub(super) fn unplaced(rehearsed: &Rehearsed) -> Vec<AffectedWorkload> {
    let stranded = rehearsed.forecast.stranded.iter(rehearsed.forecast.runs).filter(|(one, _)| !one.stays_attached);
    let stranded: BTreeMap<_, _> = stranded.map(|(one, _)| (one.pod.metadata.qualified_name(), one.volume)).collect();
    let described = rehearsed.forecast.unplaced.iter(rehearsed.forecast.runs).map(|(unplaced, in_every_run)| {
        let Unplaced { workload, pods, why } = unplaced;
        let (why, fix) = match why {
            WhyUnplaced::Filters(ruled_out) if let Some(volume) = stranded.get(&pods[0].metadata.qualified_name()) => (
                format!("volume {} decides the node, and {ruled_out}", volume.metadata.name),
                "Give that volume a node: see the stranded volumes.",
            ),
            WhyUnplaced::Filters(ruled_out) => (
                ruled_out.to_string(),
                room_advice(ruled_out.reasons.first().map(|(reason, _)| reason), rehearsed.is_outage()),
            ),
            WhyUnplaced::Doubt(doubt) => (doubt.to_string(), "Make sure that another node can serve that claim."),
            WhyUnplaced::UnknownScheduler => (
                "its scheduler's rules are not known".into(),
                "Ask that scheduler's owner whether the other nodes will do.",
            ),
            WhyUnplaced::PinnedNodeGone(node) => {
                (format!("its template names the node {node}"), "Take nodeName out of its template.")
            }
        };
        let names = units::list(pods.iter().map(|pod| &pod.metadata.name), 2);
        let evidence = rehearsed.evidence;
        let certain = in_every_run && evidence.settles_placement() && evidence.settles_evictions();
        affected(workload, certain, true, format!("For the replacement of {names}, {why}."), vec![advice(fix)])
    });
    described.collect()
}

/// `reason` is the one that rules out most of the nodes that the pod could otherwise use.
fn room_advice(reason: Option<&Reason>, is_outage: bool) -> &'static str {
    match reason {
        Some(reason) if reason.is_about_volumes() => "Add a node that can have its volumes.",
        Some(Reason::Skew(_)) => {
            "A node that takes no pods still counts in its spread. Add a node beside the old one, or set \
             nodeTaintsPolicy: Honor or whenUnsatisfiable: ScheduleAnyway in the constraint."
        }
        Some(Reason::AntiAffinity(_) | Reason::OthersAntiAffinity(_)) => {
            "Add a node, or make the anti-affinity a preference."
        }
        _ if is_outage => "Keep room for it on other nodes. --autoscale rehearses what the autoscaler would add.",
        Some(Reason::Cordoned | Reason::NodeAffinity | Reason::Taint(_)) => {
            "No other node is open to it. Add one like the old node first, or uncordon the old one afterwards."
        }
        _ => "Add a node first, or free room on the others. --surge 1 and --autoscale rehearse that.",
    }
}
