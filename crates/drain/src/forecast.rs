//! What the runs of one procedure showed, taken together.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use nodewise_model::{PersistentVolume, Pod};
use nodewise_placement::{Preemption, RuledOut, claims::Doubt};
use nodewise_proto::v1::Subject;

use crate::{NoReplacement, Obstacle};

/// A namespace and a name, so that lists of pods have a fixed order.
pub(crate) type PodName<'a> = (&'a str, &'a str);
/// A workload's namespace, name and kind.
pub(crate) type WorkloadName = (String, String, String);

pub(crate) fn pod_name(pod: &Pod) -> PodName<'_> {
    (&pod.metadata.namespace, &pod.metadata.name)
}

pub(crate) fn workload_name(workload: &Subject) -> WorkloadName {
    (workload.namespace.clone(), workload.name.clone(), workload.kind.clone())
}

/// Things that happened in some runs, each described as the first run to meet it saw it.
#[derive(Debug)]
pub struct Observations<K, T> {
    all: BTreeMap<K, Observed<T>>,
}

#[derive(Debug)]
struct Observed<T> {
    details: T,
    runs: usize,
    last_run: usize,
}

impl<K, T> Default for Observations<K, T> {
    fn default() -> Self {
        Self { all: BTreeMap::new() }
    }
}

impl<K: Ord, T> Observations<K, T> {
    pub(crate) fn record(&mut self, run: usize, key: K, details: impl FnOnce() -> T) -> &mut T {
        let observed = self.all.entry(key).or_insert_with(|| Observed { details: details(), runs: 1, last_run: run });
        observed.runs += usize::from(std::mem::replace(&mut observed.last_run, run) != run);
        &mut observed.details
    }

    /// Each with whether it happened in all of these `runs`.
    pub fn iter(&self, runs: usize) -> impl Iterator<Item = (&T, bool)> {
        self.all.values().map(move |observed| (&observed.details, observed.runs == runs))
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &K> {
        self.all.keys()
    }
}

/// One cause that keeps pods on their nodes.
#[derive(Debug)]
pub struct Stall<'a> {
    pub obstacle: Obstacle<'a>,
    /// Each pod with its node. For a replacement that is stuck on a later node, this is the pod that it replaces.
    pub pods: Observations<PodName<'a>, (&'a Pod, usize)>,
}

#[derive(Debug)]
pub struct Outage<'a> {
    pub workload: Subject,
    /// Those of its pods that were ready.
    pub pods: Vec<&'a Pod>,
    /// The longest that it was down in a run in which it came back.
    pub seconds: i64,
    /// The number of runs at whose end it was still down.
    pub lasting_runs: usize,
    /// Whether the scheduler deleted its last ready pod, to make room for another.
    pub is_preempted: bool,
}

#[derive(Debug)]
pub struct Unplaced<'a> {
    pub workload: Subject,
    /// The pods whose replacements have no node.
    pub pods: Vec<&'a Pod>,
    pub why: WhyUnplaced<'a>,
}

#[derive(Debug)]
pub enum WhyUnplaced<'a> {
    Filters(RuledOut<'a>),
    /// One of its claims cannot be judged.
    Doubt(Doubt),
    /// The pod is for a scheduler whose rules are not known.
    UnknownScheduler,
    /// Its template names this node, which is gone.
    PinnedNodeGone(&'a str),
}

/// A volume that the replacement of this pod cannot have.
#[derive(Debug)]
pub struct Stranded<'a> {
    pub volume: &'a PersistentVolume,
    pub pod: &'a Pod,
    /// It stays attached to the pod's node. Otherwise no node that takes pods can reach it.
    pub stays_attached: bool,
}

#[derive(Debug, Default)]
pub struct Forecast<'a> {
    pub runs: usize,
    pub(crate) stalled_runs: usize,
    pub(crate) stalled_nodes: BTreeSet<usize>,
    /// The most nodes that one run failed to empty.
    pub(crate) most_stalled_nodes: usize,
    pub stalls: Observations<(String, &'static str), Stall<'a>>,
    pub outages: Observations<WorkloadName, Outage<'a>>,
    pub unplaced: Observations<WorkloadName, Unplaced<'a>>,
    pub not_replaced: Observations<PodName<'a>, (&'a Pod, NoReplacement<'a>)>,
    pub stranded: Observations<&'a str, Stranded<'a>>,
    /// Each victim, the pod that it makes room for, and how.
    pub preempted: Observations<PodName<'a>, (&'a Pod, &'a Pod, Preemption<'a>)>,
    /// The pods whose replacements come back to a node that was emptied, with that node.
    pub returned: Observations<PodName<'a>, (&'a Pod, usize)>,
    /// The pods that are deleted in any run, or lost with their node.
    pub deleted: BTreeMap<PodName<'a>, &'a Pod>,
    /// The workloads that lose several of their ready pods in turn, and in some run stay up.
    pub replaced_in_turn: BTreeMap<WorkloadName, Subject>,
    /// The nodes that are deleted or lost in any run.
    pub removed_nodes: BTreeSet<usize>,
    /// The most nodes that the autoscaler added in one run.
    pub autoscaled_nodes: usize,
    /// Whether a group below its maximum used up the nodes that it was given for some zone.
    pub ran_out_of_new_nodes: bool,
    /// How long the shortest and the longest run took, without the time for which kubectl waits at a stall.
    pub seconds: Option<RangeInclusive<i64>>,
    /// The longest that any node took.
    pub longest_node_seconds: i64,
}

impl Forecast<'_> {
    /// Whether a replacement of this workload has no node at the end of any run.
    pub fn is_unplaced(&self, workload: &Subject) -> bool {
        self.unplaced.all.contains_key(&workload_name(workload))
    }

    /// Whether this workload goes down in any run.
    pub fn goes_down(&self, workload: &Subject) -> bool {
        self.outages.all.contains_key(&workload_name(workload))
    }

    /// Whether this pod is deleted or lost in any run.
    pub fn is_deleted(&self, pod: &Pod) -> bool {
        self.deleted.contains_key(&pod_name(pod))
    }

    /// `None` if the runs disagree.
    pub fn completes(&self) -> Option<bool> {
        (self.stalled_runs == 0 || self.stalled_runs == self.runs).then_some(self.stalled_runs == 0)
    }
}
