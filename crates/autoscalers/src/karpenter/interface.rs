//! Karpenter's answers to what is asked of every autoscaler.

use nodewise_model::{Kind, Node, Pod, annotations::DO_NOT_DISRUPT};
use nodewise_placement::{Plan, budgets::Budgets};
use nodewise_proto::v1::Decision;

use super::{decisions, nodes, pods, setup::Karpenter};
use crate::{
    assessment::{Assessment, Expected},
    autoscaler::{Autoscaler, RemovedNodes},
    cluster_autoscaler,
    groups::Scaler,
    missing_evidence::MissingEvidence,
    node_templates::NodeTemplates,
    pod_blocker::PodBlocker,
    scale_up::ScaleUpSimulator,
    template_simulator::TemplateSimulator,
};

impl<'a> Autoscaler<'a> for Karpenter<'a> {
    fn name(&self) -> &'static str {
        "karpenter"
    }

    fn assess(&self, node: &Node, _: &Expected<'a>, budgets: &mut Budgets<'a>) -> Assessment<'a> {
        let on_node = || self.cluster.pods_on(node.name());
        let protected = on_node().filter(|pod| pods::is_protected(*self, pod));
        let mut pod_blockers: Vec<_> = protected.map(|pod| (pod, PodBlocker::DoNotDisrupt)).collect();
        for pod in on_node() {
            let blockers = pods::budget_blockers(*self, pod, budgets.covering(pod));
            pod_blockers.extend(blockers.into_iter().map(|blocker| (pod, blocker)));
        }
        Assessment {
            node_blockers: nodes::exclusions(*self, node),
            pod_blockers,
            movable: on_node().filter(|pod| pods::needs_place(pod)).collect(),
            ..Assessment::default()
        }
    }

    fn missing_evidence(&self, node: &Node, assessment: &Assessment) -> Vec<MissingEvidence> {
        let own_kinds = [
            (Kind::NodePool, self.cluster.node_pools.named(self.groups.group_name(node.name())).is_some()),
            (Kind::NodeClaim, nodes::claim_of(self.cluster, node).is_some()),
        ];
        let lacking = own_kinds.into_iter().filter(|(kind, is_found)| {
            !self.cluster.has_all(*kind) && (!is_found || self.cluster.coverage(*kind).problem().is_some())
        });
        let mut missing = MissingEvidence::of_objects(self.cluster, &assessment.movable);
        missing.extend(lacking.map(|(kind, _)| MissingEvidence::of_kind(self.cluster, kind)));
        missing
    }

    /// Karpenter stops counting a candidate's pods, and its zone remains a topology domain. Its own scheduler is not
    /// mirrored, so the simulation of Cluster Autoscaler that does the same stands in for it.
    fn vacate(&self, plan: &mut Plan<'a>, node: usize, _: &[&'a Pod]) {
        cluster_autoscaler::empty_and_taint(plan, node);
    }

    fn replaces_nodes(&self) -> bool {
        true
    }

    /// A NodePool has no minimum, and its disruption budgets only slow removals down.
    fn limits_allow_removal(&self, _: &Node, _: &RemovedNodes) -> bool {
        true
    }

    fn keeps_node_for_host_paths(&self, _: &Pod) -> bool {
        false
    }

    /// Karpenter leaves a local volume's node affinity out of its simulation.
    fn keeps_node_for_local_volume(&self, _: &Pod) -> bool {
        false
    }

    fn protecting_annotation(&self) -> &'static str {
        DO_NOT_DISRUPT
    }

    /// Its nodes show only that some machine would do, and a NodePool's limits are not read.
    fn scale_up_simulator(&self, templates: &'a NodeTemplates) -> Box<dyn ScaleUpSimulator<'a> + 'a> {
        Box::new(TemplateSimulator::new(self.groups, templates, |scaler| scaler == Scaler::Karpenter))
    }

    fn decisions(&self) -> Vec<Decision> {
        decisions::all(*self)
    }
}
