//! One node's verdict, with every blocker.

use nodewise_model::{Cluster, Coverage, Kind, Node, Pod, units};
use nodewise_proto::v1::{Blocker, NodeScaleDown, NotChecked};

use super::{
    assessment::{Assessment, Assessor},
    eligibility,
    hold::Hold,
    local_volumes,
    obstacle::{Obstacle, Reason, Remedy},
    pods,
};
use crate::{
    World,
    autoscaler::Scaler,
    owner,
    placement::{Candidate, Options, Scheduler, Simulation},
};

/// The kinds that a verdict rests on, and what is assumed without each.
const EVIDENCE: &[(Kind, &str)] = &[
    (Kind::Pod, "every node is taken to be empty"),
    (Kind::PodDisruptionBudget, "no pod is taken to have a budget"),
    (Kind::ReplicaSet, "pods' controllers are taken to exist"),
    (Kind::Deployment, "the autoscaler's flags may have been missed"),
    (Kind::ConfigMap, "the autoscaler's own list of groups and sizes is not known"),
];

/// How much is said about a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Every blocker, but fixes for pods only where they are what holds the node.
    Brief,
    /// Every fix, and why each pod fits nowhere, which visits every node.
    Full,
}

/// The index for placing pods as Cluster Autoscaler does.
pub fn scheduler(world: &World) -> Scheduler {
    let settings = &world.autoscaling().settings;
    Scheduler::new(
        &world.cluster,
        Options { version: settings.version, expendable_below: Some(settings.expendable_cutoff) },
    )
}

/// What verdicts have to assume about this cluster, for lack of a kind.
pub fn gaps(cluster: &Cluster) -> Vec<NotChecked> {
    let gap = |(kind, assumption): &(Kind, &str)| {
        let reason = match cluster.coverage(*kind) {
            Coverage::Complete => return None,
            Coverage::Absent => format!("the dump has no {kind}, so {assumption}"),
            Coverage::Unavailable(_) => format!("no {kind} could be read, so {assumption}"),
        };
        Some(NotChecked { rule: "scale-down".into(), reason, ..NotChecked::default() })
    };
    EVIDENCE.iter().filter_map(gap).collect()
}

/// Judges any number of nodes, each alone.
pub struct Judge<'a> {
    pub(super) world: &'a World,
    pub(super) assessor: Assessor<'a>,
    pub(super) simulation: Simulation<'a>,
    pub(super) candidate: Candidate,
}

impl<'a> Judge<'a> {
    /// `scheduler` must be that of the same world.
    pub fn new(world: &'a World, scheduler: &'a Scheduler) -> Self {
        let mut simulation = scheduler.simulate();
        for node in world.cluster.nodes.iter().filter(|node| eligibility::being_deleted(world, node).is_some()) {
            simulation.exclude(node.name());
        }
        // The autoscaler first gives room to the pods that wait for it.
        let waits =
            |pod: &&Pod| pod.condition("PodScheduled").is_some_and(|scheduled| scheduled.reason == "Unschedulable");
        for pod in world.cluster.pending_pods().filter(waits).filter(|pod| !pods::is_expendable(world, pod)) {
            simulation.place(pod);
        }
        let candidate = Candidate::of(world.autoscaling().settings.version);
        Self { world, assessor: Assessor::new(world), simulation, candidate }
    }

    pub fn verdict(&mut self, node: &Node, detail: Detail) -> NodeScaleDown {
        let world = self.world;
        let assessment = self.assessor.assess(node);
        let mut verdict = describe(world, node, &assessment);
        let Assessment { scaler, obstacles, holds, movable, .. } = assessment;

        let with_fixes = detail == Detail::Full || obstacles.is_empty();
        let mut blockers: Vec<(Reason, Blocker)> =
            obstacles.into_iter().map(|one| (one.reason, of_obstacle(one))).collect();
        blockers.extend(holds.iter().map(|(pod, hold)| (hold.reason(), of_hold(world, pod, hold, with_fixes))));
        if scaler.is_cluster_autoscaler() && !movable.is_empty() {
            let stuck = self.place(node, &movable, detail, &mut verdict.notes);
            blockers.extend(stuck.into_iter().map(|blocker| (Reason::NoPlaceToMovePods, blocker)));
        }
        blockers.sort_by_key(|(reason, _)| *reason);
        verdict.blockers =
            blockers.into_iter().map(|(reason, blocker)| Blocker { reason: reason.name(), ..blocker }).collect();

        let is_unreadable = |kind: &Kind| matches!(world.cluster.coverage(*kind), Coverage::Unavailable(_));
        match (verdict.blockers.first(), [Kind::Pod, Kind::PodDisruptionBudget].into_iter().find(is_unreadable)) {
            (Some(first), _) => {
                verdict.removable = Some(false);
                (verdict.reason, verdict.blocking_reason) = (first.reason.clone(), first.blocking_reason.clone());
            }
            (None, Some(kind)) => verdict.notes.push(format!("No blocker was seen, but no {kind} could be read.")),
            (None, None) => verdict.removable = Some(true),
        }
        verdict
    }

    /// The blockers of the pods that fit nowhere else.
    fn place(&mut self, node: &Node, pods: &[&'a Pod], detail: Detail, notes: &mut Vec<String>) -> Vec<Blocker> {
        let drain = self.simulation.try_drain(node, pods, self.candidate);
        notes.extend(drain.doubts.iter().map(|(pod, doubt)| format!("Pod {}: {doubt}", pod.metadata.qualified_name())));
        if pods.iter().any(|pod| !pod.spec.resource_claims.is_empty()) {
            notes
                .push("Devices that pods claim through dynamic resource allocation are not taken into account.".into());
        }
        let Some(first) = drain.stuck.first() else { return Vec::new() };
        if detail == Detail::Brief {
            let names = units::list(drain.stuck.iter().map(|pod| pod.metadata.qualified_name()), 10);
            let message = format!("No other node has a place for {names}.");
            return vec![Blocker { pod: first.metadata.qualified_name(), message, ..Blocker::default() }];
        }
        let stuck = self.simulation.why_stuck(node, pods, self.candidate);
        stuck.into_iter().map(|(pod, reasons)| of_stuck(&self.world.cluster, pod, &reasons)).collect()
    }
}

/// All of a verdict but its blockers.
fn describe(world: &World, node: &Node, assessment: &Assessment) -> NodeScaleDown {
    let Assessment { scaler, utilization, .. } = assessment;
    let load = utilization.fullest();
    let (autoscaler, note) = match scaler {
        Scaler::ClusterAutoscaler => ("cluster-autoscaler", None),
        Scaler::Assumed => (
            "cluster-autoscaler",
            Some("Nothing lists its group, so it is assumed to be autoscaled and above its minimum."),
        ),
        Scaler::Karpenter => {
            ("karpenter", Some("Karpenter removes it only if its pods fit on other nodes, or on one cheaper new node."))
        }
        Scaler::None => ("", None),
    };
    let refusal = |pod: &&Pod| {
        let name = pod.metadata.qualified_name();
        format!("The autoscaler will try to evict {name}, and the Eviction API will refuse because of its budgets.")
    };
    NodeScaleDown {
        name: node.name().into(),
        zone: node.zone().unwrap_or_default().into(),
        node_group: world.autoscaling().group_name(node.name()).into(),
        autoscaler: autoscaler.into(),
        utilization: utilization.ratio().clamp(0.0, 1.0),
        utilization_resource: load.resource.into(),
        threshold: scaler.is_cluster_autoscaler().then_some(utilization.threshold),
        daemon_set_share: load.overhead_share(),
        daemon_sets_counted: !world.autoscaling().settings.ignore_daemon_sets,
        pods_to_move: assessment.movable.len() as u32,
        notes: assessment.refused.iter().map(refusal).chain(note.map(String::from)).collect(),
        ..NodeScaleDown::default()
    }
}

fn of_obstacle(Obstacle { message, remedy, .. }: Obstacle) -> Blocker {
    Blocker { message, ..remedy.map(of_remedy).unwrap_or_default() }
}

fn of_hold(world: &World, pod: &Pod, hold: &Hold, with_fix: bool) -> Blocker {
    let name = pod.metadata.qualified_name();
    let volumes = local_volumes::blocking(pod).filter(|_| with_fix && matches!(hold, Hold::LocalStorage));
    Blocker {
        blocking_reason: hold.blocking_reason().into(),
        message: format!("Pod {name} {}.", hold.describe(pod)),
        pod: name,
        volumes: volumes.map(|volume| local_volumes::inspect(world, pod, volume)).collect(),
        ..if with_fix { of_remedy(hold.remedy(world, pod)) } else { Blocker::default() }
    }
}

fn of_remedy(remedy: Remedy) -> Blocker {
    match remedy {
        Remedy::Advice(owner, fix) => Blocker { owner, fix, ..Blocker::default() },
        Remedy::Change(change) => {
            Blocker { fix: change.text(), owner: Some(change.owner), patches: change.patches, ..Blocker::default() }
        }
    }
}

fn of_stuck(cluster: &Cluster, pod: &Pod, reasons: &[(String, usize)]) -> Blocker {
    let name = pod.metadata.qualified_name();
    let why = match reasons {
        [] => "no other node takes pods".into(),
        _ => {
            units::list(reasons.iter().map(|(reason, nodes)| format!("{reason} ({})", units::count(*nodes, "node"))), 8)
        }
    };
    Blocker {
        message: format!("Pod {name} fits nowhere else: {why}."),
        pod: name,
        owner: Some(owner::workload_of(cluster, pod)),
        fix:
            "Make room for it on another node, or loosen what ties it to this one. The autoscaler never adds a node in \
              order to remove one."
                .into(),
        ..Blocker::default()
    }
}
