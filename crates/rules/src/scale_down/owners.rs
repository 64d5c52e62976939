//! Who holds the nodes that would go if nothing blocked them.
//!
//! The nodes that can go already are removed first, from one plan. The blocked ones are then removed from the same
//! plan, so a node is held only if its pods fit together with those of all the others.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, BTreeSet},
};

use nodewise_autoscalers::{Assessment, Change, Edit, cluster_autoscaler, find_workload, karpenter::Switch};
use nodewise_model::{Cluster, Kind, Node, Pod, owner};
use nodewise_proto::v1::{OwnerShare, Saving, Subject};

use super::{
    candidate::{Candidate, Removals},
    judge::Judge,
    saving::{Freed, most_money_first, saving},
};
use crate::World;

/// The owner of nodes' annotations and autoscalers' settings. No namespace or label value has brackets.
const CLUSTER: &str = "(cluster)";
const UNLABELLED: &str = "(unlabelled)";

pub struct HeldNode<'a> {
    pub freed: Freed<'a>,
    /// Never empty.
    holders: Vec<Holder<'a>>,
}

/// What one blocker comes from.
enum Holder<'a> {
    /// A pod, with the budgets that protect it if those are what blocks.
    Pod(&'a Pod, Vec<Subject>),
    /// A node's annotation, or a setting of a pool or an autoscaler.
    Setting(Subject),
}

impl<'a> Judge<'a> {
    /// Those of these nodes that only blockers keep. Any node may take their pods.
    pub fn held_nodes(mut self, nodes: impl Iterator<Item = &'a Node>) -> Vec<HeldNode<'a>> {
        let world = self.world;
        let assessed = nodes.filter_map(|node| {
            let (candidate, assessment) = self.candidate(node)?;
            Some((holders(world, &candidate, assessment)?, candidate))
        });
        let mut candidates: Vec<_> = assessed.collect();
        // As in the autoscaler, empty nodes go first.
        candidates.sort_by_key(|(_, candidate)| (candidate.lacks_evidence, candidate.movable.len()));
        let (unblocked, blocked): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|(holders, _)| holders.is_empty());
        let mut removals = Removals::new(world, self.simulator, self.karpenter);
        removals.remove(&Vec::from_iter(unblocked.iter().map(|(_, candidate)| candidate)));
        let freed = removals.remove(&Vec::from_iter(blocked.iter().map(|(_, candidate)| candidate)));
        freed
            .into_iter()
            .zip(blocked)
            .filter_map(|(freed, (holders, _))| Some(HeldNode { freed: freed?, holders }))
            .collect()
    }
}

/// `None` if something keeps the node that nobody holds, such as its load or its group's minimum.
fn holders<'a>(world: &World, candidate: &Candidate<'a>, assessment: Assessment<'a>) -> Option<Vec<Holder<'a>>> {
    let timers = cluster_autoscaler::timers::changes_for(world.cluster_autoscaler(), candidate.node);
    let changes = assessment.node_blockers.into_iter().map(|blocker| blocker.remedy?.into_change());
    let of_node = changes.chain(timers.into_iter().map(Some)).map(|change| {
        Some(match (change?, candidate.switch) {
            // A setting would free the node, but what holds it is the pod's preference.
            (Change { edit: Edit::Karpenter(_), .. }, Some((Switch::IgnorePreferences, Some(pod)))) => {
                Holder::Pod(pod, Vec::new())
            }
            (change, _) => Holder::Setting(change.owner),
        })
    });
    let of_pods = assessment.pod_blockers.iter().map(|(pod, blocker)| {
        let budgets =
            blocker.budgets().iter().map(|budget| owner::subject(Kind::PodDisruptionBudget, &budget.metadata));
        Some(Holder::Pod(pod, budgets.collect()))
    });
    of_node.chain(of_pods).collect()
}

impl Holder<'_> {
    /// The namespace, or with a label its value on the pod, its workload or its namespace.
    fn owner<'a>(&'a self, cluster: &'a Cluster, label: &str) -> &'a str {
        let Self::Pod(pod, _) = self else { return CLUSTER };
        if label.is_empty() {
            return &pod.metadata.namespace;
        }
        let workload = find_workload(cluster, &owner::workload_of(cluster, pod)).map(|workload| &workload.metadata);
        let namespace = cluster.namespaces.named(&pod.metadata.namespace).map(|namespace| &namespace.metadata);
        let mut values =
            [Some(&pod.metadata), workload, namespace].into_iter().flatten().filter_map(|object| object.label(label));
        values.find(|value| !value.is_empty()).unwrap_or(UNLABELLED)
    }

    fn is_in(&self, namespace: &str) -> bool {
        namespace.is_empty() || matches!(self, Self::Pod(pod, _) if pod.metadata.namespace == namespace)
    }

    fn subjects(&self, cluster: &Cluster) -> Vec<Subject> {
        match self {
            Self::Pod(pod, budgets) if budgets.is_empty() => vec![owner::workload_of(cluster, pod)],
            Self::Pod(_, budgets) => budgets.clone(),
            Self::Setting(subject) => vec![subject.clone()],
        }
    }
}

/// The nodes that one owner holds, each with the owner's part of it.
#[derive(Default)]
struct Holding<'a> {
    parts: Vec<(Freed<'a>, f64)>,
    holders: BTreeMap<String, Subject>,
}

/// Each owner's share, largest first. The owners of one node have equal parts of it, since it stays until all of them
/// let go. With a `namespace`, only the owners of its pods are listed, and their parts are the same.
pub fn shares<'h, 'a: 'h>(
    world: &World,
    held: impl IntoIterator<Item = &'h HeldNode<'a>>,
    label: &str,
    namespace: &str,
) -> (Vec<OwnerShare>, Total) {
    let (cluster, mut holdings) = (&world.cluster, BTreeMap::<String, Holding>::new());
    let mut all_parts = Vec::new();
    for HeldNode { freed, holders } in held {
        let mut by_owner: BTreeMap<&str, Vec<Subject>> = BTreeMap::new();
        for holder in holders {
            let subjects = by_owner.entry(holder.owner(cluster, label)).or_default();
            subjects.extend(holder.subjects(cluster).into_iter().filter(|_| holder.is_in(namespace)));
        }
        let part = 1.0 / by_owner.len() as f64;
        by_owner.retain(|_, subjects| !subjects.is_empty());
        all_parts.extend((!by_owner.is_empty()).then_some((*freed, part * by_owner.len() as f64)));
        for (owner, subjects) in by_owner {
            let holding = holdings.entry(owner.into()).or_default();
            holding.parts.push((*freed, part));
            holding.holders.extend(subjects.into_iter().map(|subject| (subject.to_string(), subject)));
        }
    }
    let mut shares: Vec<OwnerShare> =
        holdings.into_iter().map(|(owner, holding)| holding.share(world, owner)).collect();
    shares.sort_by(largest_first);
    let unknown_nodes = all_parts.iter().filter(|(freed, _)| !freed.is_certain).count() as u32;
    (shares, Total { saving: saving(world, all_parts), unknown_nodes })
}

/// The sum of some shares.
pub struct Total {
    pub saving: Saving,
    /// Further nodes that are held, and would have no verdict.
    pub unknown_nodes: u32,
}

/// By money, and then by cores.
pub fn largest_first(one: &OwnerShare, other: &OwnerShare) -> Ordering {
    let cores = |owner: &OwnerShare| owner.share.as_ref().map_or(0.0, |share| share.cores);
    most_money_first(one.share.as_ref(), other.share.as_ref()).then(cores(other).total_cmp(&cores(one)))
}

impl Holding<'_> {
    fn share(self, world: &World, owner: String) -> OwnerShare {
        let certain = self.parts.iter().filter(|(freed, _)| freed.is_certain);
        let nodes: BTreeSet<&str> = certain.map(|(freed, _)| freed.node.name()).collect();
        OwnerShare {
            owner,
            node_count: nodes.len() as u32,
            unknown_node_count: (self.parts.len() - nodes.len()) as u32,
            nodes: nodes.into_iter().map(String::from).collect(),
            share: Some(saving(world, self.parts)),
            holder_count: self.holders.len() as u32,
            holders: self.holders.into_values().collect(),
        }
    }
}
