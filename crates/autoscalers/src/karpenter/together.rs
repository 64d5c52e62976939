//! The nodes that Karpenter would consolidate in one step. Mirrors `MultiNodeConsolidation`.

use nodewise_model::Node;
use nodewise_proto::v1::KarpenterNewNode;
use rustc_hash::FxHashMap;

use super::{
    disruption_budgets::DisruptionReason,
    method::{Candidate, Method, undecidable},
    node_pools, nodes,
    simulator::{Command, Simulator},
};

const MAX_NODES: usize = 101;

#[derive(Clone, Debug, PartialEq)]
pub struct Together {
    /// Sorted.
    pub nodes: Vec<String>,
    /// `None` if their pods fit on the nodes that remain.
    pub replacement: Option<KarpenterNewNode>,
}

impl<'a> Simulator<'a> {
    /// Karpenter sorts its candidates by the cost of disrupting them, and searches by halves for the longest run from the
    /// start that it can remove. So other sets of nodes may be worth merging, and it will not find them.
    pub fn together(&mut self) -> Option<Together> {
        let (karpenter, mut budget_used) = (self.karpenter, FxHashMap::<&str, usize>::default());
        let cluster = karpenter.cluster;
        let cost = |node| nodes::disruption_cost(cluster, node, nodes::claim_of(cluster, node), karpenter.now);
        let mut by_cost: Vec<_> =
            cluster.nodes.iter().filter_map(|node| Some((karpenter.node_pool(node)?, node, cost(node)))).collect();
        by_cost.sort_by(|(.., one), (.., other)| one.total_cmp(other));
        let eligible = by_cost.into_iter().filter(|(pool, node, _)| {
            let used = budget_used.entry(&pool.metadata.name).or_default();
            let is_within_budget = *used < karpenter.allowance(pool, DisruptionReason::Underutilized).nodes_left();
            let is_eligible = is_within_budget && undecidable(karpenter, node).is_none() && {
                let Candidate { method, assessment, .. } = Candidate::of(karpenter, node, &mut self.budgets);
                method == Method::Consolidation && assessment.is_clear()
            };
            *used += usize::from(is_eligible);
            is_eligible
        });
        let candidates: Vec<_> = eligible.take(MAX_NODES).collect();
        let pool = candidates.first()?.0;
        let of_same_karpenter =
            candidates.iter().filter(|(own, ..)| node_pools::provider(own) == node_pools::provider(pool));
        let candidates: Vec<&Node> = of_same_karpenter.map(|(_, node, _)| *node).collect();

        let (mut fewest, mut most, mut best) = (2, candidates.len(), None);
        while fewest <= most {
            let nodes = &candidates[..fewest.midpoint(most)];
            let policies = karpenter.settings(pool).policies;
            let trial = self.try_command(Command { nodes, pool, method: Method::Consolidation, policies });
            if trial.removes()? {
                let mut names: Vec<String> = nodes.iter().map(|node| node.name().into()).collect();
                names.sort();
                best = Some(Together { nodes: names, replacement: trial.new_nodes.into_iter().next() });
                fewest = nodes.len() + 1;
            } else {
                most = nodes.len() - 1;
            }
        }
        best
    }
}
