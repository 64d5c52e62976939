//! The scheduler's queue: pods get a node, preempt others, or have the autoscaler add one.

use std::{cmp::Reverse, collections::VecDeque, mem};

use nodewise_model::Pod;
use nodewise_placement::{filters::taints::tolerates_cordon, has_known_scheduler};
use rustc_hash::FxHashMap;

use super::{Run, State, procedures::tolerates_lost_nodes};
use crate::{
    controllers::pinned_node,
    timing::{self, NODE_START},
};

/// How many of the nodes that a pod fits are compared.
const SAMPLED_NODES: usize = 12;
/// The scheduler compares a hundred nodes for a preemption. A run compares about this many for all its pods.
const PREEMPTION_CANDIDATES: usize = 10_000;

/// Pods that the filters cannot tell apart have the same namespace, spec and labels, and replicas share the last two.
type Likeness<'a> = (&'a str, usize, usize);

fn likeness(pod: &Pod) -> Likeness<'_> {
    (&pod.metadata.namespace, std::ptr::from_ref(&*pod.spec).addr(), std::ptr::from_ref(&*pod.metadata.labels).addr())
}

/// What has changed since the pods that fit nowhere were last tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    #[default]
    Nothing,
    /// Pods came to nodes, or left nodes that take no more. That helps only pods that mind where others are.
    PodsMoved,
    RoomAppeared,
}

/// Like pods that fit nowhere. While the first does not fit, the others need not be tried.
#[derive(Debug)]
struct Unschedulable<'a> {
    pods: VecDeque<&'a Pod>,
    /// The least change that can help them.
    needs: Change,
}

#[derive(Debug, Default)]
pub(super) struct Queue<'a> {
    new: Vec<&'a Pod>,
    unschedulable: Vec<Unschedulable<'a>>,
    positions: FxHashMap<Likeness<'a>, usize>,
    change: Change,
    /// The nodes on which room has appeared since then.
    nodes_with_room: Vec<usize>,
}

impl<'a> Queue<'a> {
    pub fn add(&mut self, pod: &'a Pod) {
        self.new.push(pod);
    }

    pub fn has_had_waiting_pods(&self) -> bool {
        !self.unschedulable.is_empty()
    }

    pub fn pods_moved(&mut self) {
        self.change = self.change.max(Change::PodsMoved);
    }

    pub fn room_appeared(&mut self, node: usize) {
        if self.nodes_with_room.last() != Some(&node) {
            self.nodes_with_room.push(node);
        }
        self.change = Change::RoomAppeared;
    }
}

impl<'a> Run<'_, 'a> {
    /// Gives a node to every pod that can have one now.
    pub(super) fn schedule(&mut self) {
        while !self.queue.new.is_empty() || self.queue.change != Change::Nothing {
            if self.queue.new.is_empty() || !self.choices.overtakes() {
                let change = mem::take(&mut self.queue.change);
                self.retry(change, false);
            }
            for pod in mem::take(&mut self.queue.new) {
                let known = self.queue.positions.get(&likeness(pod)).copied();
                let is_behind_others =
                    known.is_some_and(|position| !self.queue.unschedulable[position].pods.is_empty());
                if is_behind_others || !self.place(pod, true) {
                    self.set_aside(pod);
                }
            }
        }
    }

    /// The scheduler tries to preempt at every attempt. That is costly and seldom changes, so it is done again only once.
    pub(super) fn retry_with_preemption(&mut self) {
        self.retry(Change::RoomAppeared, true);
    }

    fn retry(&mut self, change: Change, may_make_room: bool) {
        let all = self.queue.unschedulable.iter().enumerate().filter(|(_, like)| like.needs <= change);
        let mut helped: Vec<_> =
            all.filter_map(|(position, like)| Some((Reverse(like.pods.front()?.spec.priority), position))).collect();
        self.choices.order_waiting(&mut helped);
        helped.sort_by_key(|(priority, _)| *priority);
        let nodes_with_room = mem::take(&mut self.queue.nodes_with_room);
        for (_, position) in helped {
            // An upgrade adds a few nodes at a time, and most of a long queue need not be tried on every node again.
            let like = &self.queue.unschedulable[position];
            if !may_make_room
                && like.needs == Change::RoomAppeared
                && !self.plan.may_fit_one_of(like.pods[0], &nodes_with_room)
            {
                continue;
            }
            while let Some(&pod) = self.queue.unschedulable[position].pods.front() {
                if !self.place(pod, may_make_room) {
                    if change == Change::RoomAppeared {
                        self.queue.unschedulable[position].needs = self.needed_change(pod);
                    }
                    break;
                }
                self.queue.unschedulable[position].pods.pop_front();
            }
        }
    }

    fn set_aside(&mut self, pod: &'a Pod) {
        let position = *self.queue.positions.entry(likeness(pod)).or_insert_with(|| {
            self.queue.unschedulable.push(Unschedulable { pods: VecDeque::new(), needs: Change::PodsMoved });
            self.queue.unschedulable.len() - 1
        });
        if self.queue.unschedulable[position].pods.is_empty() {
            self.queue.unschedulable[position].needs = self.needed_change(pod);
        } else if self.choices.overtakes() {
            // Only the first of like pods is tried, so a replacement must be first to win room from its own workload.
            return self.queue.unschedulable[position].pods.push_front(pod);
        }
        self.queue.unschedulable[position].pods.push_back(pod);
    }

    fn needed_change(&mut self, pod: &'a Pod) -> Change {
        let minds_moves = tolerates_lost_nodes(pod) || self.plan.minds_other_nodes(pod);
        let waits_for_moves = tolerates_cordon(&pod.spec.tolerations) || (minds_moves && self.plan.has_room_for(pod));
        if waits_for_moves { Change::PodsMoved } else { Change::RoomAppeared }
    }

    /// Returns whether the pod has left the queue.
    fn place(&mut self, pod: &'a Pod, may_make_room: bool) -> bool {
        let replica = self.replica(pod);
        if !matches!(replica.state, State::Pending) {
            return true;
        }
        let nodes = self.scene.scheduler.nodes();
        let node = match pinned_node(self.scene.cluster, pod) {
            Some(name) => nodes.position(name).filter(|node| self.plan.nodes().contains(*node)),
            None if self.choices.doubts_go_badly && self.is_placement_in_doubt(pod) => None,
            None => {
                let fits = self.plan.sample_fits(pod, self.choices.index(nodes.len()), SAMPLED_NODES);
                // A pod that has long been pending has had its chance to preempt, and to get a new node.
                let may_make_room =
                    may_make_room && (replica.deletions > 0 || timing::may_be_starting(pod, self.scene.now));
                self.choices
                    .node(&fits)
                    .or_else(|| may_make_room.then(|| self.preempt(pod).or_else(|| self.scale_up(pod)))?)
            }
        };
        let Some(node) = node else { return false };
        self.plan.add_pod(pod, node);
        self.replica_mut(pod).state = State::On(node);
        self.queue.pods_moved();
        self.start(pod, node);
        true
    }

    /// Whether the pod may be kept off a node that passes the filters that are mirrored.
    fn is_placement_in_doubt(&mut self, pod: &'a Pod) -> bool {
        let has_devices = !pod.spec.resource_claims.is_empty();
        !has_known_scheduler(pod)
            || (has_devices && !self.plan.first_fit(pod, &self.scene.scheduler.nodes().all()).doubts.is_empty())
    }

    fn preempt(&mut self, pod: &'a Pod) -> Option<usize> {
        let candidates = (PREEMPTION_CANDIDATES / self.size.max(1)).clamp(1, 100);
        let mut preemption = self.plan.preemption(pod, candidates, Some(&mut || self.choices.number()))?;
        let node = preemption.node;
        preemption.victims.retain(|&victim| {
            // A new node has the DaemonSet pods of another, and those stay where they are. A victim that is stopping
            // anyway is no loss.
            if !self.is_on(victim, node) {
                self.free_room(victim, node);
                return !victim.is_terminating() && self.replica(victim).deletions == 0;
            }
            self.delete(victim, node);
            let availability = self.availability.get_mut(&self.workloads.position(victim));
            availability.filter(|one| one.down_since.is_some()).into_iter().for_each(|one| one.is_preempted = true);
            true
        });
        self.preemptions.push((pod, preemption));
        Some(node)
    }

    /// Adds a node that the pod fits, from any group that may grow for it.
    fn scale_up(&mut self, pod: &'a Pod) -> Option<usize> {
        let new_nodes = &self.scene.new_nodes;
        let mut options = Vec::new();
        for (position, group) in new_nodes.groups.iter().enumerate() {
            let added = &self.autoscaled[position];
            if added.iter().sum::<usize>() < group.headroom && !group.refused_priorities.contains(&pod.spec.priority) {
                let next = group.zones.iter().zip(added).map(|(nodes, added)| nodes.get(*added)).enumerate();
                options.extend(next.filter_map(|(zone, new)| Some((position, zone, new?))));
            }
        }
        let first = self.choices.index(options.len());
        options.rotate_left(first);
        options.into_iter().find_map(|(group, zone, new)| {
            let checkpoint = self.plan.checkpoint();
            self.add_node(new);
            if self.plan.first_fit(pod, &self.scene.scheduler.nodes().set_of([new.node])).node.is_none() {
                self.plan.roll_back(checkpoint);
                return None;
            }
            self.plan.commit(checkpoint);
            self.autoscaled[group][zone] += 1;
            self.node_ready_at.insert(new.node, self.now + NODE_START);
            self.queue.room_appeared(new.node);
            Some(new.node)
        })
    }
}
