//! How many more nodes of a NodePool its budgets let Karpenter disrupt now (`BuildDisruptionBudgetMapping`).

use nodewise_model::{Cluster, DisruptionBudget, Node, NodePool, Timestamp};

use super::{
    nodes::{claim_of, is_being_removed, is_initialized, is_terminating},
    schedule::{Schedule, first_gap},
};

/// What a budget's `reasons` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DisruptionReason {
    Empty,
    Drifted,
    Underutilized,
}

impl DisruptionReason {
    const ALL: [Self; 3] = [Self::Empty, Self::Drifted, Self::Underutilized];

    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "Empty",
            Self::Drifted => "Drifted",
            Self::Underutilized => "Underutilized",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Allowance {
    Open(usize),
    /// The budget at this position cannot be read, which closes the pool for every reason.
    Invalid(usize),
    /// The budgets at these positions allow no node, until this time or for ever.
    Closed {
        positions: Vec<usize>,
        until: Option<Timestamp>,
    },
    /// The nodes that are being removed or are not Ready take up all that is allowed.
    Spent {
        allowed: usize,
        node_count: usize,
        by: Vec<String>,
    },
}

impl Allowance {
    pub fn nodes_left(&self) -> usize {
        if let Self::Open(left) = self { *left } else { 0 }
    }
}

/// One allowance for each [`DisruptionReason`].
pub(super) fn allowances(cluster: &Cluster, pool: &NodePool, nodes: &[&Node], now: Timestamp) -> [Allowance; 3] {
    let (mut node_count, mut disrupted) = (0_usize, Vec::new());
    for node in nodes.iter().filter(|node| is_initialized(node)) {
        let claim = claim_of(cluster, node);
        if claim.map_or(!cluster.has_all(nodewise_model::Kind::NodeClaim), |claim| !is_terminating(claim)) {
            node_count += 1;
            disrupted.extend((!node.is_ready() || is_being_removed(Some(node), claim)).then(|| node.name().to_owned()));
        }
    }
    let default = [DisruptionBudget::default()];
    let mut budgets = Vec::new();
    for (position, budget) in pool.spec.disruption.budgets.as_deref().unwrap_or(&default).iter().enumerate() {
        // With no node counted, a percentage must still not look like a budget of zero.
        match Schedule::of(budget).zip(allowed_nodes(budget, node_count.max(1))) {
            Some((schedule, allowed)) => budgets.push((position, budget, schedule, allowed)),
            None => return DisruptionReason::ALL.map(|_| Allowance::Invalid(position)),
        }
    }
    let mut gaps: Vec<(Vec<usize>, Option<Timestamp>)> = Vec::new();
    DisruptionReason::ALL.map(|reason| {
        let applying = || {
            let names_reason = |reasons: &Vec<String>| reasons.iter().any(|name| name == reason.name());
            budgets.iter().filter(move |(_, budget, ..)| budget.reasons.as_ref().is_none_or(names_reason))
        };
        match applying().filter(|(_, _, schedule, _)| schedule.is_active(now)).map(|(.., allowed)| *allowed).min() {
            Some(0) => {
                let zeros = applying().filter(|(.., allowed)| *allowed == 0);
                let (positions, schedules): (Vec<_>, Vec<_>) =
                    zeros.map(|(at, _, schedule, _)| (*at, schedule)).unzip();
                // Following a schedule is slow, and most budgets apply to every reason.
                let known = gaps.iter().find(|(same, _)| *same == positions).map(|(_, until)| *until);
                let until = known.unwrap_or_else(|| first_gap(&schedules, now));
                gaps.push((positions.clone(), until));
                Allowance::Closed { positions, until }
            }
            Some(allowed) if allowed <= disrupted.len() => {
                Allowance::Spent { allowed, node_count, by: disrupted.clone() }
            }
            allowed => Allowance::Open(allowed.map_or(usize::MAX, |allowed| allowed - disrupted.len())),
        }
    })
}

/// A percentage is rounded up.
fn allowed_nodes(budget: &DisruptionBudget, node_count: usize) -> Option<usize> {
    let text = budget.nodes.as_ref().map_or_else(|| "10%".into(), ToString::to_string);
    match text.strip_suffix('%') {
        Some(percent) => Some(node_count.saturating_mul(percent.parse().ok()?).div_ceil(100)),
        None => text.parse().ok(),
    }
}
