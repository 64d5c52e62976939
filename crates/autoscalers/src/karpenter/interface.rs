//! Karpenter's answers to what is asked of every autoscaler.

use nodewise_model::{Kind, Node, Pod, annotations::DO_NOT_DISRUPT};
use nodewise_placement::budgets::Budgets;
use nodewise_proto::v1::Decision;

use super::{
    decisions,
    method::{self, Candidate},
    node_pools, nodes,
    setup::Karpenter,
    simulator::Simulator,
};
use crate::{
    assessment::{Assessment, Expected},
    autoscaler::{Autoscaler, RemovedNodes},
    missing_evidence::MissingEvidence,
    node_templates::NodeTemplates,
    scale_up::ScaleUpSimulator,
};

impl<'a> Autoscaler<'a> for Karpenter<'a> {
    fn name(&self) -> &'static str {
        "karpenter"
    }

    fn assess(&self, node: &Node, _: &Expected<'a>, budgets: &mut Budgets<'a>) -> Assessment<'a> {
        Candidate::of(*self, node, budgets).assessment
    }

    fn missing_evidence(&self, node: &Node, assessment: &Assessment) -> Vec<MissingEvidence> {
        let (claim, pool) = (nodes::claim_of(self.cluster, node), self.node_pool(node));
        // Under closed budgets only an expiry removes a node, so its NodeClaim cannot change the verdict before then.
        let is_kept_anyway = pool.is_some_and(|pool| {
            node_pools::allows_no_disruption(*self, pool) && !nodes::may_have_expired(node, pool, self.now)
        });
        let own_kinds = [(Kind::NodePool, pool.is_some()), (Kind::NodeClaim, claim.is_some() || is_kept_anyway)];
        let lacking = own_kinds.into_iter().filter(|(kind, is_found)| {
            !self.cluster.has_all(*kind) && (!is_found || self.cluster.coverage(*kind).problem().is_some())
        });
        let mut missing = MissingEvidence::of_objects(self.cluster, &assessment.movable);
        // An expiry depends on the NodeClaim alone, and Karpenter does not look at what a pod's resource claims ask.
        let has_expired =
            claim.and_then(|claim| method::forceful(*self, node, claim, pool)) == Some(method::Method::Expiry);
        missing.retain(|gap| !has_expired && *gap != MissingEvidence::Devices);
        missing.extend(lacking.map(|(kind, _)| MissingEvidence::of_kind(self.cluster, kind)));
        missing.extend(method::undecidable(*self, node).map(MissingEvidence::Karpenter));
        missing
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

    fn scale_up_simulator(&self, _: &'a NodeTemplates) -> Box<dyn ScaleUpSimulator<'a> + 'a> {
        Box::new(Simulator::new(*self))
    }

    fn decisions(&self) -> Vec<Decision> {
        decisions::all(*self)
    }
}
