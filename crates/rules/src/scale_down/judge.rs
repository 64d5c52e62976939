//! One node's verdict, with every blocker.

use nodewise_autoscalers::{
    Assessment, Assessor, Autoscaler, BlockerBasis, MissingEvidence, PodBlocker, Reason, Remedy, RemovalSimulator,
    Scaler, StuckPod,
    cluster_autoscaler::utilization::Utilization,
    karpenter::{Disruption, Hold, Simulator},
    local_storage,
};
use nodewise_findings::fix;
use nodewise_model::{Node, Pod, owner, units};
use nodewise_placement::Scheduler;
use nodewise_proto::v1::{Blocker, Caveat, NodeScaleDown, node_scale_down::State};

use super::{
    blocking_volumes,
    data_at_risk::{self, Risks},
    karpenter,
    note::Note,
};
use crate::{World, node_data::NodesWithLastingData, volumes::StrandingWarnings};

/// How much is said about a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Every blocker, but fixes for pods only where they are what holds the node.
    Brief,
    /// Every fix, and why each pod fits nowhere, which visits every node.
    Full,
}

/// Judges any number of nodes, each alone.
pub struct Judge<'a> {
    pub(super) world: &'a World,
    pub(super) assessor: Assessor<'a>,
    pub(super) simulator: RemovalSimulator<'a>,
    pub(super) karpenter: Simulator<'a>,
    pub(super) risks: Risks<'a>,
}

impl<'a> Judge<'a> {
    /// `scheduler` must be that of the same world.
    pub fn new(world: &'a World, scheduler: &'a Scheduler) -> Self {
        let simulator = world.removal_simulator(scheduler);
        Self {
            world,
            assessor: Assessor::with_pending_pods(world.autoscalers(), &simulator),
            simulator,
            karpenter: Simulator::new(world.karpenter()),
            risks: Risks::new(world),
        }
    }

    /// Works out now what verdicts would work out on first use, so that no query has to wait for it.
    pub fn prepare(world: &World) {
        NodesWithLastingData::of(world);
        StrandingWarnings::of(world);
    }

    pub fn verdict(&mut self, node: &Node, detail: Detail) -> NodeScaleDown {
        let (world, autoscalers) = (self.world, self.world.autoscalers());
        let assessment = self.assessor.assess(node);
        let mut verdict = describe(world, node, &assessment);
        let mut missing = autoscalers.missing_evidence(node, &assessment);
        let Assessment { node_blockers, pod_blockers, movable, .. } = assessment;

        let with_fixes = detail == Detail::Full || node_blockers.is_empty();
        let mut blockers: Vec<(Reason, BlockerBasis, Blocker)> = Vec::new();
        for of_node in node_blockers {
            let blocker = Blocker { message: of_node.message, ..self.with_remedy(of_node.remedy, node, detail) };
            blockers.push((of_node.reason, BlockerBasis::of_reason(of_node.reason), blocker));
        }
        for (pods, of_pod) in merge_by_budget(&pod_blockers) {
            let pod = pods[0];
            let fixed = self.with_remedy(with_fixes.then(|| of_pod.remedy(&world.cluster, pod)), node, detail);
            blockers.push((
                of_pod.reason(),
                BlockerBasis::of_pod_blocker(of_pod),
                describe_pod_blocker(world, &pods, of_pod, with_fixes, fixed),
            ));
        }
        let is_karpenters = autoscalers.groups.scaler_of(node.name()) == Scaler::Karpenter;
        let mut disruption = is_karpenters.then(|| self.karpenter.judge(node));
        if let Some(disruption) = &mut disruption {
            blockers.extend(self.take_hold(disruption, node, detail, &mut verdict.caveats));
            missing.extend(disruption.unknown.take().map(MissingEvidence::Karpenter));
        } else if !movable.is_empty() {
            let stuck = self.place(node, &movable, detail, &mut missing);
            blockers.extend(stuck.into_iter().map(|one| (Reason::NoPlaceToMovePods, BlockerBasis::Placement, one)));
        }
        blockers.sort_by_key(|(reason, ..)| *reason);

        let is_certain = |(reason, basis, _): &(Reason, BlockerBasis, Blocker)| {
            !missing.iter().any(|gap| gap.could_lift(*reason, *basis))
        };
        verdict.removable = match blockers.iter().any(is_certain) {
            true => Some(false),
            false => missing.is_empty().then_some(true),
        };
        let first_reason = blockers.first().map(|(reason, ..)| *reason);
        verdict.set_state(state(&verdict, first_reason));
        if verdict.removable.is_none() {
            let deciding = missing.iter().filter(|gap| {
                blockers.is_empty() || blockers.iter().any(|(reason, basis, _)| gap.could_lift(*reason, *basis))
            });
            verdict.caveats.extend(deciding.map(|gap| gap.to_caveat(&world.cluster)));
        }
        verdict.notes = verdict.caveats.iter().map(|caveat| caveat.message.clone()).collect();
        verdict.blockers = blockers
            .into_iter()
            .map(|(reason, _, blocker)| Blocker { reason: reason.name().into(), ..blocker })
            .collect();
        if let Some(first) = verdict.blockers.first() {
            (verdict.reason, verdict.blocking_reason) = (first.reason.clone(), first.blocking_reason.clone());
        }
        match disruption {
            Some(disruption) => karpenter::complete(&mut verdict, first_reason, disruption, world, &mut self.karpenter),
            None if verdict.autoscaler.is_empty() && world.karpenter().is_found() => {
                verdict.karpenter = Some(karpenter::untouched())
            }
            None => {}
        }
        verdict
    }

    /// The blocker that Karpenter's simulation found. One that is only likely becomes a caveat.
    fn take_hold(
        &mut self,
        disruption: &mut Disruption,
        node: &Node,
        detail: Detail,
        caveats: &mut Vec<Caveat>,
    ) -> Option<(Reason, BlockerBasis, Blocker)> {
        caveats.extend(disruption.notes.drain(..).map(|note| Note::Karpenter(note).into_caveat()));
        let Hold { blocker, pod } = disruption.hold.take()?;
        if disruption.unknown.is_some() {
            caveats.push(Note::MayBeHeld(blocker.message).into_caveat());
            return None;
        }
        let fixed = Blocker { message: blocker.message, ..self.with_remedy(blocker.remedy, node, detail) };
        let pods = Vec::from_iter(pod.map(|pod| pod.metadata.qualified_name()));
        Some((blocker.reason, BlockerBasis::Placement, Blocker { pod: pods.concat(), pods, ..fixed }))
    }

    /// A blocker that has only its owner and its fix.
    fn with_remedy(&mut self, remedy: Option<Remedy>, node: &Node, detail: Detail) -> Blocker {
        let Some((owner, steps, effect)) = remedy.map(|remedy| remedy.into_parts(node.name())) else {
            return Blocker::default();
        };
        let steps = fix::with_notes(&self.world.cluster, self.risks.of(&effect).1.guard(&steps));
        Blocker {
            owner,
            fix: fix::text(&steps),
            patches: fix::patches(&steps),
            fix_steps: if detail == Detail::Full { steps } else { Vec::new() },
            ..Blocker::default()
        }
    }

    /// The blockers of the pods that fit nowhere else.
    fn place(
        &mut self,
        node: &Node,
        pods: &[&'a Pod],
        detail: Detail,
        missing: &mut Vec<MissingEvidence>,
    ) -> Vec<Blocker> {
        let removal = self.simulator.simulate(node, pods);
        // A missing kind is the usual cause of a doubt, and it comes with what would settle it.
        if missing.is_empty() {
            let doubts = removal.doubts.into_iter();
            missing.extend(
                doubts.map(|(pod, doubt)| MissingEvidence::Placement { pod: pod.metadata.qualified_name(), doubt }),
            );
        }
        if detail == Detail::Brief || removal.stuck.is_empty() {
            let brief = |name: String| {
                of_pods(vec![name.clone()], format!("No other node has a place for {name}."), Blocker::default())
            };
            return removal.stuck.iter().map(|pod| brief(pod.metadata.qualified_name())).collect();
        }
        let stuck = self.simulator.explain(node, pods);
        stuck.into_iter().map(|stuck| self.of_stuck(node, stuck)).collect()
    }

    fn of_stuck(&mut self, node: &Node, StuckPod { pod, reasons, .. }: StuckPod) -> Blocker {
        let name = pod.metadata.qualified_name();
        let counted = reasons.iter().map(|(reason, nodes)| format!("{reason} ({})", units::count(*nodes, "node")));
        let why = if reasons.is_empty() { "no other node takes pods".into() } else { units::list(counted, 8) };
        let advice = "Make room for it on another node, or loosen what ties it to this one. The autoscaler never adds a \
            node in order to remove one.";
        let remedy = Remedy::Advice(Some(owner::workload_of(&self.world.cluster, pod)), advice.into());
        let message = format!("Pod {name} fits nowhere else: {why}.");
        of_pods(vec![name], message, self.with_remedy(Some(remedy), node, Detail::Full))
    }
}

/// All of a verdict but its blockers.
fn describe(world: &World, node: &Node, assessment: &Assessment) -> NodeScaleDown {
    let (autoscalers, cluster_autoscaler) = (world.autoscalers(), world.cluster_autoscaler());
    let autoscaler = autoscalers.of_node(node.name());
    // Utilization is shown for every node as Cluster Autoscaler computes it, so that all nodes can be compared.
    let utilization = assessment.utilization.clone().unwrap_or_else(|| Utilization::of(cluster_autoscaler, node));
    let fullest = utilization.fullest();
    let notes = assessment.refused.iter().map(|pod| Note::EvictionRefused(pod));
    let loss = data_at_risk::warning(world, node);
    NodeScaleDown {
        name: node.name().into(),
        zone: node.zone().unwrap_or_default().into(),
        node_group: world.node_groups().group_name(node.name()).into(),
        autoscaler: autoscaler.map_or("", Autoscaler::name).into(),
        utilization: utilization.ratio().clamp(0.0, 1.0),
        utilization_resource: fullest.resource.to_string(),
        threshold: autoscalers.groups.scaler_of(node.name()).is_cluster_autoscaler().then_some(utilization.threshold),
        daemon_set_share: fullest.overhead_share(),
        daemon_sets_counted: !cluster_autoscaler.settings.ignore_daemon_sets,
        pods_to_move: assessment.movable.len() as u32,
        caveats: notes.map(Note::into_caveat).collect(),
        warnings: loss.into_iter().chain(StrandingWarnings::of(world).0.get(node.name()).cloned()).collect(),
        ..NodeScaleDown::default()
    }
}

/// Each blocker with its pods, in the same order. A budget that covers several of the node's pods is one blocker.
fn merge_by_budget<'b, 'a>(blockers: &'b [(&'a Pod, PodBlocker<'a>)]) -> Vec<(Vec<&'a Pod>, &'b PodBlocker<'a>)> {
    let mut merged: Vec<(Vec<&Pod>, &PodBlocker)> = Vec::new();
    for (pod, blocker) in blockers {
        let budgets = blocker.budgets();
        match merged.iter_mut().find(|(_, earlier)| !budgets.is_empty() && earlier.budgets() == budgets) {
            Some((pods, _)) => pods.push(pod),
            None => merged.push((vec![pod], blocker)),
        }
    }
    merged
}

fn describe_pod_blocker(
    world: &World,
    pods: &[&Pod],
    of_pod: &PodBlocker,
    with_volumes: bool,
    fixed: Blocker,
) -> Blocker {
    let pod = pods[0];
    let names: Vec<String> = pods.iter().map(|pod| pod.metadata.qualified_name()).collect();
    let others = match &names[1..] {
        [] => String::new(),
        others => format!(" The same goes for {}.", units::list(others, 10)),
    };
    let expected = if pod.node_name.is_empty() { ", which is pending and expected here," } else { "" };
    let message = format!("Pod {}{expected} {}.{others}", names[0], of_pod.describe(pod));
    let volumes = local_storage::blocking(pod).filter(|_| with_volumes && matches!(of_pod, PodBlocker::LocalStorage));
    Blocker {
        blocking_reason: of_pod.blocking_reason().into(),
        volumes: volumes.map(|volume| blocking_volumes::inspect(world, pod, volume)).collect(),
        ..of_pods(names, message, fixed)
    }
}

fn of_pods(pods: Vec<String>, message: String, fixed: Blocker) -> Blocker {
    Blocker { pod: pods[0].clone(), pods, message, ..fixed }
}

fn state(verdict: &NodeScaleDown, first_reason: Option<Reason>) -> State {
    match (verdict.removable, first_reason) {
        (None, _) => State::Unknown,
        (Some(true), _) if verdict.warnings.is_empty() => State::Removable,
        (Some(true), _) => State::RemovableAtALoss,
        (Some(false), Some(Reason::NotUnderutilized)) => State::OverThreshold,
        (Some(false), Some(Reason::NodeGroupMinSizeReached)) => State::AtMinimum,
        (Some(false), Some(Reason::NoCheaperNode | Reason::SeveralNewNodesNeeded)) => State::Needed,
        (Some(false), Some(Reason::NotAutoscaled)) => State::NotAutoscaled,
        (Some(false), _) => State::Blocked,
    }
}
