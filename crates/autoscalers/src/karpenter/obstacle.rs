//! Why Karpenter's simulation or its prices keep a node, in the operator's terms.

use nodewise_model::{INSTANCE_TYPE_LABEL, Kind, Node, NodePool, Pod, owner, units};
use nodewise_proto::v1::KarpenterNewNode;

use super::{
    node_pools,
    prices::{self, MIN_CHEAPER_SPOT_TYPES},
    scheduling::{Misfit, Refusal, TooFewValues, Unplaced},
    settings::Switch,
    setup::Karpenter,
    simulator::Trial,
};
use crate::node_blocker::{NodeBlocker, Reason};

const WITH_HINT: &str = "`nodewise scale-down --with FILE` shows what a changed manifest would free.";

#[derive(Debug)]
pub(super) enum Obstacle<'a> {
    /// Karpenter cannot even start a simulation.
    NoPoolLaunches,
    Unplaced(Unplaced<'a>),
    /// The pod would go on the node with this name, which is not initialized.
    StartingNode(&'a Pod, &'a str),
    SeveralNewNodes,
    SpotToSpotDisabled,
    NotCheaper,
    TooFewCheaperValues(&'a NodePool, TooFewValues<'a>),
    TooFewSpotTypes(usize),
}

impl<'a> Obstacle<'a> {
    /// The setting that is made for this obstacle.
    pub fn switch(&self) -> Option<Switch> {
        match self {
            Self::SpotToSpotDisabled => Some(Switch::SpotToSpot),
            Self::Unplaced(Unplaced { refusals, .. }) => refusals
                .iter()
                .any(|(_, why)| matches!(why, Refusal::MinValues(_)))
                .then_some(Switch::BestEffortMinValues),
            _ => None,
        }
    }

    /// The blocker with advice, and the pod that it is about.
    pub fn explain(&self, karpenter: Karpenter<'a>, node: &Node, trial: &Trial<'a>) -> (NodeBlocker, Option<&'a Pod>) {
        let displaced = trial.displaced.map(|(pod, misfit)| format!("{} {misfit}", name_of(pod, node)));
        let needs_node = format!("{}, so it needs a new node.", displaced.as_deref().unwrap_or_default());
        let pool_of = |pool: &NodePool| Some(owner::subject(Kind::NodePool, &pool.metadata));
        let own_pool = karpenter.node_pool(node).and_then(pool_of);
        let (reason, message, owner, advice) = match self {
            Self::NoPoolLaunches => {
                let pools = karpenter.cluster.node_pools.iter();
                let idle =
                    pools.filter_map(|pool| Some(format!("{}: {}", pool.metadata.name, node_pools::why_idle(pool)?)));
                let message = format!(
                    "Karpenter moves no pods while no NodePool can launch a node, even if they fit elsewhere ({}).",
                    units::list(idle, 3)
                );
                let advice =
                    "Make a NodePool Ready. Its conditions say what is wrong, which is most often its node class.";
                return (NodeBlocker::new(Reason::NoNodePoolReady, message).advise(own_pool, advice), None);
            }
            Self::Unplaced(unplaced) => return (of_unplaced(karpenter, node, unplaced), Some(unplaced.pod)),
            Self::StartingNode(pod, name) => {
                let message = format!(
                    "{} would go to {name}, which Karpenter does not count as initialized.",
                    name_of(pod, node)
                );
                let advice = format!("Wait for {name} to start. If it never does, delete its NodeClaim.");
                return (NodeBlocker::new(Reason::NoPlaceToMovePods, message).advise(None, advice), Some(pod));
            }
            Self::SeveralNewNodes => (
                Reason::SeveralNewNodesNeeded,
                format!("{needs_node} Its pods would need more than one, and consolidation launches one at most."),
                own_pool,
                "Allow larger instance types or raise the pool's limits, or loosen what keeps the pods apart.",
            ),
            Self::SpotToSpotDisabled => (
                Reason::SpotToSpotDisabled,
                format!(
                    "{needs_node} Karpenter replaces a spot node with another only with the gate SpotToSpotConsolidation."
                ),
                own_pool,
                "The gate would not free this node: it also takes 15 cheaper types that fit. Lower the pods' requests, or \
                 allow more instance types.",
            ),
            Self::NotCheaper => (
                Reason::NoCheaperNode,
                format!("{needs_node} {}", comparison(karpenter, node, trial.new_nodes.first())),
                own_pool,
                "If the node is larger than its work needs, lower the pods' requests, or allow smaller or cheaper instance types.",
            ),
            Self::TooFewCheaperValues(pool, too_few) => (
                Reason::TooFewCheaperTypes,
                format!("{needs_node} The cheaper instance types of NodePool {} {too_few}.", pool.metadata.name),
                pool_of(pool),
                "Lower that minValues, or allow more instance types.",
            ),
            Self::TooFewSpotTypes(count) => (
                Reason::TooFewCheaperTypes,
                format!(
                    "{needs_node} Karpenter replaces a spot node only if {MIN_CHEAPER_SPOT_TYPES} cheaper spot types fit, and finds {count}."
                ),
                own_pool,
                "Allow more instance families and sizes in the pool.",
            ),
        };
        (
            NodeBlocker::new(reason, message).advise(owner, format!("{advice} {WITH_HINT}")),
            trial.displaced.map(|(pod, _)| pod),
        )
    }
}

/// For a node that Karpenter would remove if it disregarded preferences.
pub(super) fn of_preference(karpenter: Karpenter, pod: &Pod, misfit: Option<Misfit>) -> NodeBlocker {
    let workload = owner::workload_of(karpenter.cluster, pod);
    let prefers = misfit.map_or("has scheduling preferences".into(), |misfit| misfit.to_string());
    let message =
        format!("{workload} {prefers}, and Karpenter treats that as a requirement whenever a new node could meet it.");
    let advice = format!("Remove the preference from {workload} if it is not worth a node. {WITH_HINT}");
    NodeBlocker::new(Reason::PreferenceTreatedAsRequirement, message).advise(Some(workload), advice)
}

/// What turning the switch on does, and what it costs.
pub(super) fn advice_on(switch: Switch) -> String {
    let effect = match switch {
        Switch::IgnorePreferences => {
            "Remove the preference if it is not worth a node, or have Karpenter ignore all preferences. It then launches and \
             keeps no node for one, so replicas may end up together. The scheduler still honors them where it can."
        }
        Switch::BestEffortMinValues => {
            "Lower that minValues, or let Karpenter lower any that a pod cannot meet. Such nodes then have fewer types to fall back on."
        }
        Switch::SpotToSpot => "Turn the gate on. Pods on spot nodes are then moved more often.",
    };
    format!(
        "{effect} `nodewise scale-down --set {}` shows what that frees. The change restarts Karpenter.",
        switch.flag(true)
    )
}

/// Starts a sentence. Karpenter places the pods that are pending or being drained along with the node's own.
fn name_of(pod: &Pod, node: &Node) -> String {
    let name = pod.metadata.qualified_name();
    match pod.node_name.as_str() {
        own if own == node.name() => format!("Pod {name}"),
        "" => format!("The pending pod {name}, which Karpenter places along with this node's,"),
        other => format!("Pod {name}, which is leaving {other} and is placed along with this node's,"),
    }
}

fn of_unplaced(karpenter: Karpenter, node: &Node, Unplaced { pod, misfit, refusals }: &Unplaced) -> NodeBlocker {
    // A taint is how pools are set aside for other pods, so it is the least telling reason.
    let mut refusals: Vec<_> = refusals.iter().collect();
    refusals.sort_by_key(|(_, why)| (matches!(why, Refusal::Taint(_)), !matches!(why, Refusal::Limit(_))));
    let of_pools = units::list(refusals.iter().map(|(pool, why)| format!("{} ({why})", pool.metadata.name)), 3);
    let message = match refusals.is_empty() {
        true => format!("{} {misfit}.", name_of(pod, node)),
        false => format!("{} {misfit}, and no NodePool launches a node for it: {of_pools}.", name_of(pod, node)),
    };
    let (owner, advice) = match refusals.first() {
        Some((pool, Refusal::Limit(resource))) => (
            owner::subject(Kind::NodePool, &pool.metadata),
            format!("Raise spec.limits.{resource} of NodePool {}, or make room on another node.", pool.metadata.name),
        ),
        _ => (
            owner::workload_of(karpenter.cluster, pod),
            "Loosen what ties the pod to this node, or let a NodePool launch what it needs.".into(),
        ),
    };
    NodeBlocker::new(Reason::NoPlaceToMovePods, message).advise(Some(owner), format!("{advice} {WITH_HINT}"))
}

fn comparison(karpenter: Karpenter, node: &Node, new: Option<&KarpenterNewNode>) -> String {
    let own = node.metadata.label(INSTANCE_TYPE_LABEL).unwrap_or_default();
    let cheapest = new.and_then(|new| Some((new, new.instance_types.first()?, new.hourly_price?)));
    match cheapest.zip(prices::of_node(karpenter, node)) {
        Some(((new, name, price), own_price)) => format!(
            "The cheapest that NodePool {} offers is {name} at {price:.4} an hour, and this {own} costs {own_price:.4}.",
            new.node_pool
        ),
        None => format!("No instance type that fits costs less than this {own}."),
    }
}
