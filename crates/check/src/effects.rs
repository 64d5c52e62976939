//! What a change does to the cluster as a whole: the nodes' scale-down verdicts and the pending pods, before and after.

use std::collections::BTreeSet;

use nodewise_autoscalers::Reason;
use nodewise_proto::v1::{ClusterEffect, NodeScaleDown, node_scale_down::State};
use nodewise_rules::{
    World,
    scale_down::{Detail, Judge},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeEffect {
    OverThreshold,
    UnderThreshold,
    Blocked,
    Unblocked,
}

impl NodeEffect {
    const ALL: [Self; 4] = [Self::OverThreshold, Self::Blocked, Self::UnderThreshold, Self::Unblocked];

    /// A node that is over the threshold is not counted as blocked or unblocked, since it stays in any case.
    fn is_between(self, before: &NodeScaleDown, after: &NodeScaleDown) -> bool {
        let has_gone_over = |one: &NodeScaleDown, other: &NodeScaleDown| {
            other.state() == State::OverThreshold
                && one.blockers.iter().all(|blocker| blocker.reason != Reason::NotUnderutilized.name())
        };
        let has_become_blocked =
            |one: &NodeScaleDown, other: &NodeScaleDown| other.state() == State::Blocked && one.blockers.is_empty();
        match self {
            Self::OverThreshold => has_gone_over(before, after),
            Self::UnderThreshold => has_gone_over(after, before),
            Self::Blocked => has_become_blocked(before, after),
            Self::Unblocked => has_become_blocked(after, before),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::OverThreshold => "over-threshold",
            Self::UnderThreshold => "under-threshold",
            Self::Blocked => "blocked",
            Self::Unblocked => "unblocked",
        }
    }

    pub fn describe(self, count: usize) -> String {
        let (stay, are) = if count == 1 { ("node stays", "node is") } else { ("nodes stay", "nodes are") };
        match self {
            Self::OverThreshold => format!("{count} more {stay} over the threshold"),
            Self::UnderThreshold => format!("{count} more {are} under the threshold"),
            Self::Blocked => format!("{count} more {are} blocked from scaling down"),
            Self::Unblocked => format!("{count} {are} no longer blocked from scaling down"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Effects {
    /// In name order.
    on_nodes: Vec<(NodeEffect, String)>,
    /// Negative if fewer pods are pending.
    more_pending: isize,
}

impl Effects {
    pub fn between(before: &World, after: &World) -> Self {
        if before.cluster.nodes.is_empty() {
            return Self::default();
        }
        let [then, now] = [before, after].map(|world| world.scheduler());
        let (mut then, mut now) = (Judge::new(before, &then), Judge::new(after, &now));
        let mut on_nodes = Vec::new();
        for node in before.cluster.nodes.iter() {
            let (then, now) = (then.verdict(node, Detail::Brief), now.verdict(node, Detail::Brief));
            let effects = NodeEffect::ALL.into_iter().filter(|effect| effect.is_between(&then, &now));
            on_nodes.extend(effects.map(|effect| (effect, node.name().into())));
        }
        let [then, now] = [before, after].map(|world| world.cluster.pending_pods().count().cast_signed());
        Self { on_nodes, more_pending: now - then }
    }

    pub fn nodes(&self, wanted: NodeEffect) -> BTreeSet<&str> {
        self.on_nodes.iter().filter(|(effect, _)| *effect == wanted).map(|(_, node)| node.as_str()).collect()
    }

    pub fn is_on(&self, wanted: NodeEffect, node: &str) -> bool {
        let from = self.on_nodes.partition_point(|(_, other)| other.as_str() < node);
        self.on_nodes[from..].iter().take_while(|(_, other)| other == node).any(|(effect, _)| *effect == wanted)
    }

    pub fn to_proto(&self, max_listed: usize) -> Vec<ClusterEffect> {
        let of_nodes = NodeEffect::ALL.into_iter().map(|effect| {
            let nodes = self.nodes(effect);
            ClusterEffect {
                kind: effect.name().into(),
                message: format!("{}.", effect.describe(nodes.len())),
                count: nodes.len() as u32,
                nodes: nodes.into_iter().take(max_listed).map(String::from).collect(),
            }
        });
        let count = self.more_pending.unsigned_abs();
        let fit = if count == 1 { "pod fits" } else { "pods fit" };
        let (kind, message) = match self.more_pending > 0 {
            true => ("pods-unplaced", format!("{count} more {fit} on no node that is there now.")),
            false => ("pods-placed", format!("{count} fewer {fit} on no node.")),
        };
        let of_pods = ClusterEffect { kind: kind.into(), message, count: count as u32, nodes: Vec::new() };
        of_nodes.chain([of_pods]).filter(|effect| effect.count > 0).collect()
    }
}
