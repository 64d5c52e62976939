//! Why a pod has no node, and whether a new one would help. Each pod is judged alone, without preemption.

mod cause;
mod caveat;
mod events;
mod missing;
mod new_node;
mod new_node_limits;
mod node_sets;
mod scale_up;
mod stuck_groups;

use nodewise_autoscalers::{NodeTemplates, ScaleUpSimulator, missing_kind};
use nodewise_model::{Pod, Version, owner, units};
use nodewise_placement::{
    Diagnosis, Plan,
    claims::{self, Claim},
};
use nodewise_proto::v1::{PendingPod, PendingVolume};

pub(crate) use self::stuck_groups::StuckGroups;
use self::{
    cause::{Cause, Hold},
    caveat::Caveat,
    events::Events,
    new_node::NewNodes,
};
use super::{class_zones, drivers, node_index::NodeIndex, text, volume_topology::VolumeTopology};
use crate::World;

/// The scheduler names that are known to run the default filters.
const KNOWN_SCHEDULERS: [&str; 3] = ["", "default-scheduler", "gke.io/optimize-utilization-scheduler"];
/// The longest that a list about one pod gets, so that a page of pods fits in one message.
const MAX_LISTED: usize = 8;

pub struct Explainer<'a> {
    index: NodeIndex<'a>,
    templates: &'a NodeTemplates,
    plan: Plan<'a>,
    simulators: Vec<Box<dyn ScaleUpSimulator<'a> + 'a>>,
    events: Events<'a>,
    /// The pods for which the scheduler is preempting others.
    nominated: Vec<&'a Pod>,
    max_listed: usize,
}

impl<'a> Explainer<'a> {
    /// `templates` must be of the same world.
    pub fn new(world: &'a World, templates: &'a NodeTemplates) -> Self {
        let cluster = &world.cluster;
        Self {
            index: NodeIndex::of(world),
            templates,
            plan: Plan::new(&templates.scheduler),
            simulators: world.autoscalers().scale_up_simulators(templates),
            events: Events::of(cluster),
            nominated: cluster.pending_pods().filter(|pod| !pod.status.nominated_node_name.is_empty()).collect(),
            max_listed: MAX_LISTED,
        }
    }

    /// Lifts the cap on the lists about a pod.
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
        let held = Hold::of(pod);
        let mut caveats = self.doubts(pod, &diagnosis);
        let mut missing = missing::for_schedulable(cluster, pod, &diagnosis, &existing);
        missing.retain(|_| held.is_none());
        caveats.extend(missing.iter().map(|kind| Caveat::MissingObjects(missing_kind(cluster, *kind))));
        let may_fit_unknown_node = diagnosis.feasible.is_clear() && !missing.is_empty();
        let schedulable = match (held.is_some(), diagnosis.feasible.is_clear()) {
            (true, _) => Some(false),
            _ if !KNOWN_SCHEDULERS.contains(&pod.spec.scheduler_name.as_str()) => None,
            (_, true) => missing.is_empty().then_some(false),
            (_, false) => caveats.is_empty().then_some(true),
        };
        if !pod.status.nominated_node_name.is_empty() {
            caveats.push(Caveat::Nominated(&pod.status.nominated_node_name));
        }
        let new_nodes = match (&held, diagnosis.feasible.is_clear()) {
            (Some(_), _) => NewNodes::settled(Some(false), "No: the scheduler is not looking for a node."),
            (_, true) if !may_fit_unknown_node => NewNodes::of(index, &mut self.simulators, pod, &diagnosis),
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
            None => Cause::of(index, pod, &claims, &diagnosis),
        };
        PendingPod {
            namespace: pod.metadata.namespace.clone(),
            name: pod.metadata.name.clone(),
            workload: Some(owner::workload_of(cluster, pod)),
            schedulable,
            reasons: before_filters.chain(by_nodes).collect(),
            cause: cause.sentence(index, pod),
            node_sets,
            node_set_count,
            new_node_helps: new_nodes.helps.filter(|_| schedulable.is_some()),
            new_node_advice: new_nodes.advice,
            scales_up: new_nodes.scale_up.happens,
            scale_up_advice: new_nodes.scale_up.advice,
            useless_scale_up: new_nodes.is_useless,
            new_node_count: new_nodes.options.len() as u32,
            new_nodes: new_nodes.options.into_iter().take(self.max_listed).collect(),
            volumes: claims.iter().filter_map(|claim| describe(index, claim)).collect(),
            events: self.events.about(pod, &claims),
            caveats: caveats.iter().map(ToString::to_string).collect(),
        }
    }

    /// What could still keep the pod pending although the filters find it a node.
    fn doubts(&self, pod: &'a Pod, diagnosis: &Diagnosis) -> Vec<Caveat<'a>> {
        let mut doubts: Vec<_> = diagnosis.doubts.iter().cloned().map(Caveat::UnknownClaim).collect();
        if !KNOWN_SCHEDULERS.contains(&pod.spec.scheduler_name.as_str()) {
            doubts.push(Caveat::UnknownScheduler(&pod.spec.scheduler_name));
        }
        let competing = self.nominated.iter().filter(|other| !std::ptr::eq(**other, pod));
        let competing = competing.filter(|other| other.spec.priority >= pod.spec.priority);
        let held = self.index.nodes.named(competing.map(|other| &other.status.nominated_node_name));
        if !diagnosis.feasible.is_clear() && diagnosis.feasible.is_subset(&held) {
            doubts.push(Caveat::RoomHeldForNominatedPods);
        }
        doubts
    }
}

fn describe(index: &NodeIndex, claim: &Claim) -> Option<PendingVolume> {
    let object = claim.object?;
    let mut described = PendingVolume {
        claim: object.metadata.name.clone(),
        volume: object.spec.volume_name.clone(),
        storage_class: object.class_name().into(),
        ..PendingVolume::default()
    };
    if let Some(volume) = claim.volume() {
        let topology = VolumeTopology::of(index, volume);
        let driver = drivers::of_source(index, &volume.spec.source, &index.nodes.all());
        described.driver = driver.unwrap_or_default().into();
        described.as_stored = topology.as_stored();
        described.as_translated = topology.translated.map(|(_, terms)| text::terms(&terms)).unwrap_or_default();
    } else if let Some(class) = index.world.cluster.storage_classes.named(object.class_name()) {
        described.driver = if drivers::is_csi(index, class) { drivers::of_class(class) } else { "" }.into();
        if let Some(zones) = class_zones::of(index, class) {
            (described.as_stored, described.as_translated) = (zones.as_stored, zones.as_translated.unwrap_or_default());
        }
    }
    Some(described)
}
