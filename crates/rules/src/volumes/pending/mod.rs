//! Why a pod has no node, and whether a new one would help. Each pod is judged alone.
//! For a pod that has a node, `starting` says what it waits for there.

mod cause;
mod caveat;
mod missing;
mod new_node;
mod new_node_limits;
mod node_sets;
mod outlook;
mod scale_up;
mod simulators;
mod starting;
mod stuck_groups;
mod volumes;

use nodewise_autoscalers::{NodeTemplates, missing_kind};
use nodewise_model::{Pod, Version, owner, units};
use nodewise_placement::{Diagnosis, Plan, claims, has_known_scheduler};
use nodewise_proto::v1::{PendingPod, StartingPod};
use rustc_hash::FxHashMap;

pub(crate) use self::stuck_groups::StuckGroups;
use self::{
    cause::{Cause, Hold},
    caveat::Caveat,
    new_node::NewNodes,
    outlook::Outlook,
    simulators::Simulators,
};
use super::{
    node_index::NodeIndex,
    progress::{Progress, VolumeIndex},
};
use crate::World;

/// The longest that a list about one pod gets, so that a page of pods fits in one message.
const MAX_LISTED: usize = 8;

pub struct Explainer<'a> {
    index: NodeIndex<'a>,
    templates: &'a NodeTemplates,
    plan: Plan<'a>,
    simulators: Simulators<'a, NewNodes>,
    volumes: VolumeIndex<'a>,
    /// By node, the pods for which the scheduler is preempting others there.
    nominated: FxHashMap<&'a str, Vec<&'a Pod>>,
    outlook: Outlook<'a>,
    max_listed: usize,
}

impl<'a> Explainer<'a> {
    /// `templates` must be of the same world.
    pub fn new(world: &'a World, templates: &'a NodeTemplates) -> Self {
        let (cluster, mut nominated) = (&world.cluster, FxHashMap::<_, Vec<_>>::default());
        for pod in cluster.pending_pods().filter(|pod| !pod.status.nominated_node_name.is_empty()) {
            nominated.entry(&*pod.status.nominated_node_name).or_default().push(pod);
        }
        Self {
            index: NodeIndex::of(world),
            templates,
            plan: Plan::new(&templates.scheduler),
            simulators: Simulators::new(world, templates),
            volumes: VolumeIndex::of(world),
            nominated,
            outlook: Outlook::new(cluster),
            max_listed: MAX_LISTED,
        }
    }

    /// Lifts the cap on the lists about a pod. Call it before any pod is explained.
    pub fn uncap(&mut self) {
        self.max_listed = usize::MAX;
    }

    /// The release whose scheduler is mirrored.
    pub fn version(&self) -> Version {
        self.index.version
    }

    pub fn explain(&mut self, pod: &'a Pod) -> PendingPod {
        let (index, cluster) = (&self.index, &self.index.world.cluster);
        let existing = self.templates.scheduler.nodes().existing();
        let diagnosis = self.plan.explain(pod, &existing);
        let claims = claims::of_pod(cluster, pod);
        let progress = Progress::of_pod(&self.volumes, pod);
        let held = Hold::of(pod);
        let mut caveats = self.doubts(pod, &diagnosis);
        let mut missing = missing::for_schedulable(cluster, pod, &diagnosis, &existing);
        missing.retain(|_| held.is_none());
        caveats.extend(missing.iter().map(|kind| Caveat::MissingObjects(missing_kind(cluster, *kind))));
        let may_fit_unknown_node = diagnosis.feasible.is_clear() && !missing.is_empty();
        let schedulable = match (held.is_some(), diagnosis.feasible.is_clear()) {
            (true, _) => Some(false),
            _ if !has_known_scheduler(pod) => None,
            (_, true) => missing.is_empty().then_some(false),
            (_, false) => caveats.is_empty().then_some(true),
        };
        if !pod.status.nominated_node_name.is_empty() {
            caveats.push(Caveat::Nominated(&pod.status.nominated_node_name));
        }
        let new_nodes = match (&held, diagnosis.feasible.is_clear()) {
            (Some(_), _) => NewNodes::settled(Some(false), "No: the scheduler is not looking for a node."),
            (_, true) if !may_fit_unknown_node => {
                NewNodes::of(index, &mut self.simulators, pod, &diagnosis, self.max_listed)
            }
            _ if matches!(caveats[..], [Caveat::RoomHeldForNominatedPods]) => {
                NewNodes::of(index, &mut self.simulators, pod, &diagnosis, self.max_listed)
            }
            _ if schedulable.is_some() => NewNodes::settled(Some(false), "None is needed."),
            _ => NewNodes::settled(None, "Unknown, since it is not known what keeps the pod waiting."),
        };
        let (node_sets, node_set_count) = node_sets::of(index, &diagnosis, self.max_listed);
        let by_nodes = diagnosis.rejections.iter().map(|(reason, nodes)| match reason.is_about_the_pod() {
            true => reason.to_string(),
            false => format!("{}: {reason}", units::count(nodes.count_ones(..), "node")),
        });
        let no_nodes = (index.nodes.is_empty() && !may_fit_unknown_node).then_some(Cause::NoNodes);
        let before_filters = held.map(Cause::Held).into_iter().chain(no_nodes).map(|cause| cause.clause(index, pod));
        let cause = match held {
            Some(hold) => Cause::Held(hold),
            None if may_fit_unknown_node => Cause::NoKnownNode,
            None => Cause::of(index, pod, &claims, &diagnosis).or_stuck_claim(&progress),
        };
        let is_tried_in_vain = schedulable == Some(false) && held.is_none();
        PendingPod {
            namespace: pod.metadata.namespace.clone(),
            name: pod.metadata.name.clone(),
            workload: Some(owner::workload_of(cluster, pod)),
            schedulable,
            reasons: before_filters.chain(by_nodes).collect(),
            cause: cause.sentence(index, pod),
            preemption: is_tried_in_vain.then(|| self.outlook.preemption(&mut self.plan, pod)).flatten(),
            with_new_claims: is_tried_in_vain.then(|| self.outlook.with_new_claims(pod)).flatten().unwrap_or_default(),
            node_sets,
            node_set_count,
            new_node_helps: new_nodes.helps.filter(|_| schedulable.is_some()),
            new_node_advice: new_nodes.advice,
            scales_up: new_nodes.scale_up.happens,
            scale_up_advice: new_nodes.scale_up.advice,
            useless_scale_up: new_nodes.is_useless,
            new_node_count: new_nodes.count,
            new_nodes: new_nodes.options,
            volumes: progress.iter().map(|one| volumes::describe(index, one)).collect(),
            events: self.volumes.events().about(pod, &claims),
            caveats: caveats.iter().map(ToString::to_string).collect(),
        }
    }

    /// For a pod that has a node.
    pub fn explain_starting(&self, pod: &'a Pod) -> StartingPod {
        starting::explain(&self.index, &self.volumes, pod)
    }

    /// What could still keep the pod pending although the filters find it a node.
    fn doubts(&self, pod: &'a Pod, diagnosis: &Diagnosis) -> Vec<Caveat<'a>> {
        let mut doubts: Vec<_> = diagnosis.doubts.iter().cloned().map(Caveat::UnknownClaim).collect();
        if !has_known_scheduler(pod) {
            doubts.push(Caveat::UnknownScheduler(&pod.spec.scheduler_name));
        }
        let competes = |other: &&Pod| !std::ptr::eq(*other, pod) && other.spec.priority >= pod.spec.priority;
        let is_held = |node: &str| self.nominated.get(node).is_some_and(|pods| pods.iter().any(competes));
        if !diagnosis.feasible.is_clear() && self.index.nodes.names(&diagnosis.feasible).all(is_held) {
            doubts.push(Caveat::RoomHeldForNominatedPods);
        }
        doubts
    }
}
