//! Which fix saves the most money, or without prices frees the most nodes.
//!
//! The nodes that can go already are removed first, from one plan. Each fix is then tried on top of that and undone, so
//! it is credited only with further nodes whose pods all fit together on what remains.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

use nodewise_autoscalers::{Assessment, Change, Edit, cluster_autoscaler};
use nodewise_findings::fix::{self, Risk};
use nodewise_model::{Node, requests};
use nodewise_proto::v1::{FixStep, Patch, RankedFix, Saving, Subject};

use super::{
    candidate::{Candidate, Removals},
    data_at_risk::Risks,
    judge::Judge,
    saving::{Freed, most_money_first, saving},
};
use crate::{World, node_data};

/// Only this many of the most promising fixes are simulated.
const MAX_RANKED: usize = 30;
/// A node that needs more changes than this does not suggest them as one fix.
const MAX_COMBINED: usize = 4;

#[derive(Debug, Default)]
pub struct Ranking {
    /// Most money first, then most nodes, then most cores.
    pub fixes: Vec<RankedFix>,
    /// In the same order, those that can lose a hostPath or a local volume.
    pub data_losing_fixes: Vec<RankedFix>,
    /// How many nodes can go together with no fix.
    pub removable: u32,
    pub removable_saving: Saving,
    /// How many more show no blocker, and have no verdict.
    pub unknown: u32,
    /// How many fixes were not simulated.
    pub unranked: u32,
}

/// Indexes into the list of distinct changes.
type Fix = BTreeSet<usize>;

/// A node whose every blocker some change removes.
struct FixableNode<'a> {
    candidate: Candidate<'a>,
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
            nodes.filter_map(|node| changes.fixable_node(self.world, self.candidate(node)?)).collect();
        // As in the autoscaler, empty nodes go first.
        fixable_nodes.sort_by_key(|fixable| fixable.candidate.movable.len());
        for (index, fixable) in fixable_nodes.iter().enumerate() {
            fixable.needs.iter().flatten().for_each(|change| changes.all[*change].1.push(index));
        }
        let Self { world, simulator, karpenter, mut risks, .. } = self;
        let mut removals = Removals::new(world, simulator, karpenter);
        let unblocked = fixable_nodes.iter().filter(|fixable| fixable.needs.is_empty());
        let baseline = removals.remove(&Vec::from_iter(unblocked.map(|fixable| &fixable.candidate)));
        let (removable, unknown): (Vec<Freed>, Vec<_>) =
            baseline.into_iter().flatten().partition(|freed| freed.is_certain);

        let mut promising: Vec<_> =
            candidates(&fixable_nodes).into_iter().map(|fix| (changes.helped(&fix, &fixable_nodes), fix)).collect();
        let price = |fixable: &&FixableNode| world.options.instance_types.price_of(fixable.candidate.node);
        promising.sort_by_cached_key(|(helped, fix)| {
            let millionths = (helped.iter().filter_map(price).sum::<f64>() * 1e6) as u64;
            (Reverse((millionths, helped.len())), fix.len())
        });
        let unranked = promising.len().saturating_sub(MAX_RANKED) as u32;
        let simulate = |(helped, fix): (Vec<&FixableNode<'a>>, Fix)| {
            let tried: Vec<&Candidate> = helped.into_iter().map(|fixable| &fixable.candidate).collect();
            let outcomes = removals.try_removing(&tried).into_iter().zip(tried);
            let (freed, candidates): (Vec<Freed>, Vec<&Candidate>) =
                outcomes.filter_map(|(freed, one)| Some((freed?, one))).unzip();
            (!freed.is_empty()).then(|| {
                let risk = changes.risk(&fix, &candidates, world, &mut risks);
                (changes.ranked(&fix, &freed, &risk, world), risk.is_of_lasting_data())
            })
        };
        let mut ranked: Vec<(RankedFix, bool)> = promising.into_iter().take(MAX_RANKED).filter_map(simulate).collect();
        ranked.sort_by(|(one, _), (other, _)| {
            let by_cores = other.cores.total_cmp(&one.cores);
            most_money_first(one.saving.as_ref(), other.saving.as_ref())
                .then(other.node_count.cmp(&one.node_count))
                .then(by_cores)
                .then(other.unknown_node_count.cmp(&one.unknown_node_count))
        });
        let mut ranking = Ranking {
            removable: removable.len() as u32,
            removable_saving: saving(world, removable.into_iter().map(|freed| (freed, 1.0))),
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
        (candidate, assessment): (Candidate<'a>, Assessment<'a>),
    ) -> Option<FixableNode<'a>> {
        let mut needs = Vec::new();
        for blocker in assessment.node_blockers {
            needs.push(vec![self.index(blocker.remedy?.into_change()?)]);
        }
        let timers = cluster_autoscaler::timers::changes_for(world.cluster_autoscaler(), candidate.node);
        needs.extend(timers.into_iter().map(|change| vec![self.index(change)]));
        for (pod, blocker) in &assessment.pod_blockers {
            let own = blocker.remedy(&world.cluster, pod).into_change()?;
            let general = blocker.flag(pod).map(|flag| cluster_autoscaler::turn_off(world.cluster_autoscaler(), flag));
            needs.push([own].into_iter().chain(general).map(|change| self.index(change)).collect());
        }
        Some(FixableNode { candidate, needs })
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
    fn risk(&self, fix: &Fix, freed: &[&Candidate], world: &World, risks: &mut Risks) -> Risk {
        let of_changes: Vec<_> = fix.iter().map(|index| risks.of(&self.all[*index].0.effect)).collect();
        let moved = freed.iter().flat_map(|candidate| &candidate.movable);
        let emptied: Vec<_> = moved.flat_map(|pod| node_data::empty_dirs(world, pod)).collect();
        Risk::of(of_changes.iter().flat_map(|risk| &risk.0).chain(&emptied))
    }

    fn ranked(&self, fix: &Fix, freed: &[Freed], risk: &Risk, world: &World) -> RankedFix {
        let changes = || fix.iter().map(|index| &self.all[*index].0);
        let (freed, unknown): (Vec<Freed>, Vec<_>) = freed.iter().partition(|freed| freed.is_certain);
        let names = |nodes: &[Freed]| {
            let sorted: BTreeSet<&str> = nodes.iter().map(|freed| freed.node.name()).collect();
            sorted.into_iter().map(String::from).collect()
        };
        let millicores = freed.iter().map(|freed| requests::amount(&freed.node.status.capacity, "cpu").millis());
        let steps: Vec<FixStep> = changes().flat_map(|change| change.steps.clone()).collect();
        let fix_steps = fix::with_notes(&world.cluster, risk.guard(&fix::combine(&steps, [])));
        RankedFix {
            changes: changes().map(Change::title).collect(),
            nodes: names(&freed),
            node_count: freed.len() as u32,
            unknown_nodes: names(&unknown),
            unknown_node_count: unknown.len() as u32,
            cores: millicores.fold(0, i64::saturating_add) as f64 / 1000.0,
            saving: Some(saving(world, freed.iter().map(|freed| (*freed, 1.0)))),
            fix: fix::text(&fix_steps),
            patches: fix::patches(&fix_steps),
            fix_steps,
        }
    }
}
