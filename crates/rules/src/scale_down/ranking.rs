//! Which fix frees the most nodes.
//!
//! The nodes that can go already are removed first, from one plan. Each fix is then tried on top of that and undone, so
//! it is credited only with further nodes whose pods all fit together on what remains.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

use nodewise_autoscalers::{Assessment, Autoscalers, Change, Edit, RemovalSimulator, RemovedNodes, cluster_autoscaler};
use nodewise_findings::fix::{self, Risk};
use nodewise_model::{Node, Pod, requests};
use nodewise_proto::v1::{FixStep, Patch, RankedFix, Subject};

use super::{data_at_risk::Risks, judge::Judge};
use crate::{World, node_data};

/// Only this many of the most promising fixes are simulated.
const MAX_RANKED: usize = 30;
/// A node that needs more changes than this does not suggest them as one fix.
const MAX_COMBINED: usize = 4;

#[derive(Debug, Default)]
pub struct Ranking {
    /// Most nodes first, then most cores.
    pub fixes: Vec<RankedFix>,
    /// In the same order, those that can lose a hostPath or a local volume.
    pub data_losing_fixes: Vec<RankedFix>,
    /// How many nodes can go together with no fix.
    pub removable: u32,
    /// How many more show no blocker, and have no verdict.
    pub unknown: u32,
    /// How many fixes were not simulated.
    pub unranked: u32,
}

/// Indexes into the list of distinct changes.
type Fix = BTreeSet<usize>;

/// A node whose every blocker some change removes.
struct FixableNode<'a> {
    node: &'a Node,
    /// Whether it has no verdict once its blockers are gone.
    lacks_evidence: bool,
    movable: Vec<&'a Pod>,
    /// For each blocker, the changes of which any one removes it, the narrowest first.
    needs: Vec<Vec<usize>>,
}

/// The distinct changes, each with the nodes that it helps.
#[derive(Default)]
struct Changes {
    all: Vec<(Change, Vec<usize>)>,
    by_edit: HashMap<(Subject, Edit), usize>,
}

impl<'a> Judge<'a> {
    /// Ranks the fixes for these nodes. Any node may take their pods.
    pub fn rank_fixes(mut self, nodes: impl Iterator<Item = &'a Node>) -> Ranking {
        let mut changes = Changes::default();
        let mut fixable_nodes: Vec<FixableNode> =
            nodes.filter_map(|node| changes.fixable_node(self.world, node, self.assessor.assess(node))).collect();
        // As in the autoscaler, empty nodes go first.
        fixable_nodes.sort_by_key(|fixable| fixable.movable.len());
        for (index, fixable) in fixable_nodes.iter().enumerate() {
            fixable.needs.iter().flatten().for_each(|change| changes.all[*change].1.push(index));
        }
        let Self { world, mut simulator, mut risks, .. } = self;
        let (autoscalers, mut baseline) = (world.autoscalers(), RemovedNodes::default());
        let (unknown, removable): (Vec<&FixableNode>, Vec<_>) = (fixable_nodes.iter())
            .filter(|fixable| fixable.needs.is_empty() && fixable.remove(autoscalers, &mut simulator, &mut baseline))
            .partition(|fixable| fixable.lacks_evidence);

        let mut promising: Vec<_> =
            candidates(&fixable_nodes).into_iter().map(|fix| (changes.helped(&fix, &fixable_nodes), fix)).collect();
        promising.sort_by_key(|(helped, fix)| (Reverse(helped.len()), fix.len()));
        let unranked = promising.len().saturating_sub(MAX_RANKED) as u32;
        let simulate = |(helped, fix): (Vec<&FixableNode<'a>>, Fix)| {
            let (checkpoint, mut removed) = (simulator.plan.checkpoint(), baseline.clone());
            let freed: Vec<&FixableNode> = helped
                .into_iter()
                .filter(|fixable| fixable.remove(autoscalers, &mut simulator, &mut removed))
                .collect();
            simulator.plan.roll_back(checkpoint);
            (!freed.is_empty()).then(|| {
                let risk = changes.risk(&fix, &freed, world, &mut risks);
                (changes.ranked(&fix, &freed, &risk, world), risk.is_of_lasting_data())
            })
        };
        let mut ranked: Vec<(RankedFix, bool)> = promising.into_iter().take(MAX_RANKED).filter_map(simulate).collect();
        ranked.sort_by(|(one, _), (other, _)| {
            let by_cores = other.cores.total_cmp(&one.cores);
            other
                .node_count
                .cmp(&one.node_count)
                .then(by_cores)
                .then(other.unknown_node_count.cmp(&one.unknown_node_count))
        });
        let mut ranking = Ranking {
            removable: removable.len() as u32,
            unknown: unknown.len() as u32,
            unranked,
            ..Ranking::default()
        };
        for (fix, loses_data) in ranked {
            if loses_data { ranking.data_losing_fixes.push(fix) } else { ranking.fixes.push(fix) }
        }
        ranking
    }
}

/// For each node, the narrowest and the widest set of changes that frees it.
fn candidates(fixable_nodes: &[FixableNode]) -> BTreeSet<Fix> {
    let mut fixes = BTreeSet::new();
    for FixableNode { needs, .. } in fixable_nodes.iter().filter(|fixable| !fixable.needs.is_empty()) {
        let ends = [<[usize]>::first, <[usize]>::last]
            .map(|end| needs.iter().filter_map(|any| end(any)).copied().collect::<Fix>());
        fixes.extend(ends.into_iter().filter(|fix| fix.len() <= MAX_COMBINED));
    }
    fixes
}

impl Changes {
    fn fixable_node<'a>(
        &mut self,
        world: &World,
        node: &'a Node,
        assessment: Assessment<'a>,
    ) -> Option<FixableNode<'a>> {
        let lacks_evidence = !world.autoscalers().missing_evidence(node, &assessment).is_empty();
        let mut needs = Vec::new();
        for blocker in assessment.node_blockers {
            needs.push(vec![self.index(blocker.remedy?.into_change()?)]);
        }
        let timers = cluster_autoscaler::timers::changes_for(world.cluster_autoscaler(), node);
        needs.extend(timers.into_iter().map(|change| vec![self.index(change)]));
        for (pod, blocker) in &assessment.pod_blockers {
            let own = blocker.remedy(&world.cluster, pod).into_change()?;
            let general = blocker.flag(pod).map(|flag| cluster_autoscaler::turn_off(world.cluster_autoscaler(), flag));
            needs.push([own].into_iter().chain(general).map(|change| self.index(change)).collect());
        }
        Some(FixableNode { node, lacks_evidence, movable: assessment.movable, needs })
    }

    fn index(&mut self, change: Change) -> usize {
        let next = self.all.len();
        let index = *self.by_edit.entry((change.owner.clone(), change.edit.clone())).or_insert(next);
        match self.all.get_mut(index) {
            // Where a workload keeps its running pods, each of them adds a patch of its own.
            Some((known, _)) => {
                let is_of_pod = |patch: &Patch| patch.target.as_ref() != Some(&change.owner);
                known.steps.extend(change.steps.into_iter().filter(|step| step.patch.as_ref().is_some_and(is_of_pod)));
            }
            None => self.all.push((change, Vec::new())),
        }
        index
    }

    /// The nodes that this fix leaves with no blocker.
    fn helped<'p, 'a>(&self, fix: &Fix, fixable_nodes: &'p [FixableNode<'a>]) -> Vec<&'p FixableNode<'a>> {
        let touched: BTreeSet<usize> = fix.iter().flat_map(|change| &self.all[*change].1).copied().collect();
        let is_freed =
            |fixable: &&FixableNode| fixable.needs.iter().all(|any| any.iter().any(|change| fix.contains(change)));
        touched.into_iter().map(|index| &fixable_nodes[index]).filter(is_freed).collect()
    }

    /// What the changes put at risk anywhere, and the emptyDirs of the pods that leave the freed nodes.
    fn risk(&self, fix: &Fix, freed: &[&FixableNode], world: &World, risks: &mut Risks) -> Risk {
        let of_changes: Vec<_> = fix.iter().map(|index| risks.of(&self.all[*index].0.effect)).collect();
        let moved = freed.iter().flat_map(|fixable| &fixable.movable);
        let emptied: Vec<_> = moved.flat_map(|pod| node_data::empty_dirs(world, pod)).collect();
        Risk::of(of_changes.iter().flat_map(|risk| &risk.0).chain(&emptied))
    }

    fn ranked(&self, fix: &Fix, freed: &[&FixableNode], risk: &Risk, world: &World) -> RankedFix {
        let changes = || fix.iter().map(|index| &self.all[*index].0);
        let (unknown, freed): (Vec<&FixableNode>, Vec<_>) = freed.iter().partition(|fixable| fixable.lacks_evidence);
        let names = |fixable_nodes: &[&FixableNode]| {
            let sorted: BTreeSet<&str> = fixable_nodes.iter().map(|fixable| fixable.node.name()).collect();
            sorted.into_iter().map(String::from).collect()
        };
        let millicores = freed.iter().map(|fixable| requests::amount(&fixable.node.status.capacity, "cpu").millis());
        let steps: Vec<FixStep> = changes().flat_map(|change| change.steps.clone()).collect();
        let fix_steps = fix::with_notes(&world.cluster, risk.guard(&fix::combine(&steps, [])));
        RankedFix {
            changes: changes().map(Change::title).collect(),
            nodes: names(&freed),
            node_count: freed.len() as u32,
            unknown_nodes: names(&unknown),
            unknown_node_count: unknown.len() as u32,
            cores: millicores.fold(0, i64::saturating_add) as f64 / 1000.0,
            fix: fix::text(&fix_steps),
            patches: fix::patches(&fix_steps),
            fix_steps,
        }
    }
}

impl<'a> FixableNode<'a> {
    /// Removes the node if its autoscaler's limits allow that, and its pods all find a place.
    fn remove(
        &self,
        autoscalers: Autoscalers<'a>,
        simulator: &mut RemovalSimulator<'a>,
        removed: &mut RemovedNodes,
    ) -> bool {
        let Some(group) = autoscalers.groups.group_of(self.node.name()) else { return false };
        let Some(autoscaler) = autoscalers.of_group(group) else { return false };
        let can_go = autoscaler.limits_allow_removal(self.node, removed)
            && simulator.remove(autoscaler, self.node, &self.movable);
        if can_go {
            removed.add(self.node, group);
        }
        can_go
    }
}
