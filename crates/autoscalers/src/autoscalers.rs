//! Asking the autoscaler that a node or a group belongs to.

use nodewise_model::{Cluster, Coverage, InstanceTypes, Kind, Node, Timestamp};
use nodewise_placement::budgets::Budgets;
use nodewise_proto::v1::Decision;
use rustc_hash::FxHashMap;

use crate::{
    assessment::{Assessment, Expected},
    autoscaler::Autoscaler,
    autoscaling::Autoscaling,
    cluster_autoscaler::ClusterAutoscaler,
    decisions,
    groups::{Exclusion, NodeGroup, NodeGroups, Scaler},
    karpenter::Karpenter,
    missing_evidence::MissingEvidence,
    node_blocker::{NodeBlocker, Reason},
    node_templates::NodeTemplates,
    removal::RemovalSimulator,
    scale_up::ScaleUpSimulator,
    template_simulator::TemplateSimulator,
};

/// The autoscalers, looking at one cluster at one time. It only borrows, so it costs nothing to make.
#[derive(Clone, Copy, Debug)]
pub struct Autoscalers<'a> {
    pub cluster: &'a Cluster,
    pub groups: &'a NodeGroups,
    pub cluster_autoscaler: ClusterAutoscaler<'a>,
    pub karpenter: Karpenter<'a>,
}

impl<'a> Autoscalers<'a> {
    /// `autoscaling` must have been discovered in the same cluster.
    pub fn new(autoscaling: &'a Autoscaling, cluster: &'a Cluster, now: Timestamp) -> Self {
        let groups = &autoscaling.groups;
        Self {
            cluster,
            groups,
            cluster_autoscaler: ClusterAutoscaler::new(&autoscaling.cluster_autoscaler, cluster, groups, now),
            karpenter: Karpenter::new(&autoscaling.karpenter, cluster, groups, now),
        }
    }

    pub fn with_instance_types(mut self, instance_types: &'a InstanceTypes) -> Self {
        self.karpenter.instance_types = instance_types;
        self
    }

    /// The autoscaler by whose logic a group is judged. `None` if it is not autoscaled.
    pub fn of_group(&self, group: &NodeGroup) -> Option<&dyn Autoscaler<'a>> {
        match group.scaler {
            Scaler::ClusterAutoscaler | Scaler::Assumed | Scaler::OneOfSeveral => Some(&self.cluster_autoscaler),
            Scaler::Karpenter => Some(&self.karpenter),
            Scaler::None => None,
        }
    }

    pub fn of_node(&self, node: &str) -> Option<&dyn Autoscaler<'a>> {
        self.of_group(self.groups.group_of(node)?)
    }

    /// What a verdict on this node needs and the source lacks.
    pub fn missing_evidence(&self, node: &Node, assessment: &Assessment) -> Vec<MissingEvidence> {
        if let Some(autoscaler) = self.of_node(node.name()) {
            return autoscaler.missing_evidence(node, assessment);
        }
        // These tie a node to its group. They are all in one namespace, so other namespaces may be missing.
        let of_groups = [Kind::Machine, Kind::MachineSet, Kind::MachineDeployment, Kind::MachinePool];
        let lacking = of_groups.into_iter().filter(|kind| match self.cluster.coverage(*kind) {
            Coverage::Partial(omissions) => omissions.unnamed_objects || !omissions.objects.is_empty(),
            coverage => matches!(coverage, Coverage::Unavailable(_)) && self.cluster_autoscaler.install.is_found(),
        });
        let autoscaler = self.cluster_autoscaler.may_be_uncollected().then_some(MissingEvidence::Autoscaler);
        lacking.map(MissingEvidence::Objects).chain(autoscaler).collect()
    }

    /// A simulator for each autoscaler that has a group, and one for the groups that none has.
    pub fn scale_up_simulators(&self, templates: &'a NodeTemplates) -> Vec<Box<dyn ScaleUpSimulator<'a> + 'a>> {
        let has = |is_own: fn(Scaler) -> bool| self.groups.all().iter().any(|group| is_own(group.scaler));
        let is_unscaled = |scaler| scaler == Scaler::None;
        let unscaled = || Box::new(TemplateSimulator::new(self.groups, templates, is_unscaled)) as _;
        let simulators = [
            has(Scaler::is_cluster_autoscaler).then(|| self.cluster_autoscaler.scale_up_simulator(templates)),
            has(|scaler| scaler == Scaler::Karpenter).then(|| self.karpenter.scale_up_simulator(templates)),
            has(is_unscaled).then(unscaled),
        ];
        simulators.into_iter().flatten().collect()
    }

    /// The decisions that the cluster shows now, oldest first and without findings.
    pub fn decisions(&self) -> Vec<Decision> {
        let mut all = [self.cluster_autoscaler.decisions(), self.karpenter.decisions()].concat();
        all.sort_by_cached_key(decisions::sort_key);
        all
    }
}

/// Assesses any number of nodes with one index of the budgets.
pub struct Assessor<'a> {
    autoscalers: Autoscalers<'a>,
    budgets: Budgets<'a>,
    /// By node.
    expected: FxHashMap<&'a str, Expected<'a>>,
}

impl<'a> Assessor<'a> {
    /// Looks only at the pods that are bound, which needs no placement.
    pub fn new(autoscalers: Autoscalers<'a>) -> Self {
        Self { autoscalers, budgets: Budgets::new(autoscalers.cluster), expected: FxHashMap::default() }
    }

    /// Counts the pending pods too, where a new simulator has put them.
    pub fn with_pending_pods(autoscalers: Autoscalers<'a>, simulator: &RemovalSimulator<'a>) -> Self {
        let plan = &simulator.plan;
        let on_nodes = plan.scheduler().nodes().iter().filter_map(|(position, node)| {
            let pods: Vec<_> = plan.added_pods(position).collect();
            (!pods.is_empty()).then(|| (node.name(), Expected { pods, devices: plan.added_devices(position) }))
        });
        Self { expected: on_nodes.collect(), ..Self::new(autoscalers) }
    }

    pub fn assess(&mut self, node: &Node) -> Assessment<'a> {
        nodewise_model::cancellation::check();
        if let Some(autoscaler) = self.autoscalers.of_node(node.name()) {
            return autoscaler.assess(
                node,
                self.expected.get(node.name()).unwrap_or(&Expected::default()),
                &mut self.budgets,
            );
        }
        let group = self.autoscalers.groups.group_of(node.name());
        let exclusion = group.and_then(|group| group.exclusion);
        let message = match (self.autoscalers.groups.group_name(node.name()), exclusion) {
            ("", _) => "It is in no node group that an autoscaler manages.".into(),
            (group, None) => format!("No autoscaler manages its group, {group}."),
            (group, Some(exclusion)) => format!("Its group {group} {exclusion}."),
        };
        let advice = exclusion.map_or("Turn autoscaling on for its group, if it should shrink.", Exclusion::advice);
        let blocker = NodeBlocker::new(Reason::NotAutoscaled, message)
            .advise(group.and_then(|group| group.object.clone()), advice);
        Assessment { node_blockers: vec![blocker], ..Assessment::default() }
    }
}
