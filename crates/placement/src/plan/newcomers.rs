//! Tries a pod on many new nodes at once, with the result that each would give as the only new one.

use nodewise_model::Pod;

use super::Plan;
use crate::{diagnosis::Diagnosis, label_index::sorted, node_set::NodeSet};

/// A plan with some nodes added, which do not count as spread domains for each other.
#[derive(Debug)]
pub struct Newcomers<'a> {
    plan: Plan<'a>,
    nodes: NodeSet,
    /// The nodes that the plan had before.
    others: NodeSet,
    /// The equivalence groups of the pods that the new nodes start with.
    groups: Vec<usize>,
}

impl<'a> Newcomers<'a> {
    /// Takes each node with the pods that it starts with.
    pub fn new<Pods: IntoIterator<Item = &'a Pod>>(
        mut plan: Plan<'a>,
        added: impl IntoIterator<Item = (usize, Pods)>,
    ) -> Self {
        let others = plan.nodes.clone();
        added.into_iter().for_each(|(node, pods)| plan.add_node(node, pods));
        let nodes = &plan.nodes ^ &others;
        let groups = sorted(nodes.ones().flat_map(|node| &plan.pods[node].added).filter_map(|pod| pod.group));
        Self { plan, nodes, others, groups }
    }

    /// What [`Plan::explain`] would say of each new node if the others were not there. `None` if the pods on one of
    /// them could matter to this pod on another.
    pub fn explain(&mut self, pod: &'a Pod) -> Option<Diagnosis<'a>> {
        let plan = &mut self.plan;
        let state = plan.pre_filter_states.of(plan.scheduler, &mut plan.pod_counter, pod);
        let mut counts = state.spread.counts().chain(state.affinities.counts());
        let counts_new_pods = counts.any(|id| plan.pod_counter[id].counts_any_of(&self.groups));
        let info = plan.pod_infos.of_new(pod);
        let mut modes = info.claims().iter().filter_map(|claim| claim.object).flat_map(|one| &one.spec.access_modes);
        let may_compete = !pod.spec.resource_claims.is_empty() || modes.any(|mode| mode == "ReadWriteOncePod");
        // A new node in an empty domain passes a spread constraint in any case, and any other adds no domain.
        (!counts_new_pods && !may_compete).then(|| plan.explain_with_domains(pod, &self.nodes, Some(&self.others)))
    }
}
