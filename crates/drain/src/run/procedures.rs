//! The steps that an operator, a managed pool or a failure takes.

use std::{collections::BTreeMap, sync::LazyLock};

use nodewise_model::{Node, Pod, Taint};
use nodewise_placement::filters::taints::UNSCHEDULABLE;

use super::{Event, Run, State};
use crate::{
    Method, NewNode, NoReplacement, Procedure, is_evicted_by_drain,
    timing::{self, NODE_MONITOR_GRACE, NODE_START},
};

/// The node controller puts both on a node that has gone silent. The first deletes pods, and the second keeps them off.
static UNREACHABLE: LazyLock<[Taint; 2]> = LazyLock::new(|| {
    let taint = Taint { key: "node.kubernetes.io/unreachable".into(), ..Taint::default() };
    ["NoExecute", "NoSchedule"].map(|effect| Taint { effect: effect.into(), ..taint.clone() })
});
/// Admission gives this toleration to every pod that has none for that taint.
const DEFAULT_TOLERATION_SECONDS: i64 = 300;
/// A pod that is this much newer than its workload's oldest was made by a rollout or a scale-up.
const LATER_THAN_SIBLINGS: i64 = 30;

impl<'a> Run<'_, 'a> {
    pub fn follow(&mut self, procedure: &Procedure) {
        let Procedure { nodes, method, waits_between_nodes } = procedure;
        match *method {
            Method::Drain => {
                nodes.iter().for_each(|node| self.plan.cordon(*node));
                self.begin(nodes);
                for node in nodes {
                    self.empty(&[*node]);
                    self.settle_if(*waits_between_nodes);
                }
            }
            Method::Replace { max_unavailable, surge } => {
                self.begin(nodes);
                for round in nodes.chunks(max_unavailable.saturating_add(surge).max(1)) {
                    self.replace_nodes(round, surge);
                    self.settle_if(*waits_between_nodes);
                }
            }
            Method::InPlace { max_unavailable } => {
                self.begin(nodes);
                for round in nodes.chunks(max_unavailable.max(1)) {
                    self.restart_nodes(round);
                    self.settle_if(*waits_between_nodes);
                }
            }
            Method::Lose => self.lose(nodes),
        }
        self.settle();
        self.retry_with_preemption();
        self.settle();
        if *method == Method::Drain {
            nodes.iter().for_each(|node| drop(self.note_returned_pods(*node)));
        }
    }

    fn settle_if(&mut self, waits: bool) {
        if waits {
            self.settle();
        }
    }

    /// Sets going what the cluster is in the middle of: pods that stop, start or wait for a node.
    fn begin(&mut self, nodes: &[usize]) {
        let scene = self.scene;
        let selected = scene.scheduler.nodes().set_of(nodes.iter().copied());
        let is_under_way = nodes.iter().any(|node| scene.node(*node).spec.unschedulable);
        let cordons = nodes.iter().filter_map(|node| scene.node(*node).taint(&UNSCHEDULABLE.key)?.time_added);
        let began = cordons.min();
        for &pod in &scene.unsettled {
            match self.replica(pod).state {
                State::On(node) if pod.is_terminating() => {
                    if selected.contains(node) {
                        self.delete(pod, node);
                    } else {
                        self.finish_terminating(pod, node);
                    }
                    // A pod stops being ready as it shuts down, which says nothing about its replacement.
                    let replica = self.replica_mut(pod);
                    (replica.is_healthy, replica.is_disrupted) = (true, selected.contains(node));
                }
                State::On(node) if !self.is_down(node) && self.is_starting(pod, is_under_way) => {
                    self.replica_mut(pod).is_healthy = true;
                    self.start(pod, node);
                }
                State::Pending
                    if pod.node_name.is_empty() && !pod.is_terminating() && pod.spec.scheduling_gates.is_empty() =>
                {
                    // During a drain it may well be the replacement of its workload's only pod.
                    self.replica_mut(pod).is_healthy = is_under_way || self.workloads.of(pod).ready > 0;
                    let is_replacement = pod.metadata.controller().is_some() && !pod.is_owned_by_daemon_set();
                    self.replica_mut(pod).is_disrupted =
                        is_replacement && began.is_some() && began <= pod.metadata.creation_timestamp;
                    self.queue.add(pod);
                }
                _ => {}
            }
        }
    }

    /// Whether this run takes an unready pod to become ready. During a drain, a new pod is a replacement like any
    /// other. Otherwise it belongs to a rollout, which may fail.
    fn is_starting(&mut self, pod: &'a Pod, is_under_way: bool) -> bool {
        if !timing::may_be_starting(pod, self.scene.now) || (!is_under_way && self.choices.doubts_go_badly) {
            return false;
        }
        let siblings = &self.workloads.of(pod).pods;
        let oldest = siblings.iter().filter_map(|sibling| sibling.metadata.creation_timestamp).min();
        let later_by = timing::seconds_between(oldest, pod.metadata.creation_timestamp);
        later_by.is_some_and(|seconds| seconds > if is_under_way { 2 } else { LATER_THAN_SIBLINGS })
    }

    fn replace_nodes(&mut self, round: &[usize], surge: usize) {
        let (surged, others) = round.split_at(surge.min(round.len()));
        self.add_replacement_nodes(surged);
        round.iter().for_each(|node| self.plan.cordon(*node));
        let stalled = self.empty(round);
        for node in round.iter().filter(|node| !stalled.contains(node)) {
            for pod in self.note_returned_pods(*node) {
                self.delete(pod, *node);
            }
            self.plan.remove_node(*node);
            self.removed_nodes.push(*node);
        }
        self.queue.pods_moved();
        self.add_replacement_nodes(&others.iter().copied().filter(|node| !stalled.contains(node)).collect::<Vec<_>>());
    }

    fn add_replacement_nodes(&mut self, old: &[usize]) {
        if !old.is_empty() {
            self.advance_to(self.now + NODE_START);
            for new in old.iter().map(|node| &self.scene.new_nodes.replacements[node]) {
                self.add_node(new);
                self.queue.room_appeared(new.node);
            }
            self.schedule();
        }
    }

    pub(super) fn add_node(&mut self, new: &NewNode<'a>) {
        self.plan.add_node(new.node, new.pods.iter().copied());
    }

    fn restart_nodes(&mut self, round: &[usize]) {
        round.iter().for_each(|node| self.plan.cordon(*node));
        let stalled = self.empty(round);
        self.advance_to(self.now + NODE_START);
        for node in round.iter().filter(|node| !stalled.contains(node)) {
            self.note_returned_pods(*node);
            self.plan.uncordon(*node);
            self.queue.room_appeared(*node);
        }
        self.schedule();
    }

    /// The replacements that came to a node although it was cordoned.
    fn note_returned_pods(&mut self, node: usize) -> Vec<&'a Pod> {
        let pods: Vec<&Pod> = self.plan.added_pods(node).filter(|pod| self.replica(pod).deletions > 0).collect();
        self.returned.extend(pods.iter().map(|pod| (*pod, node)));
        pods
    }

    fn lose(&mut self, nodes: &[usize]) {
        self.lost_nodes.extend(nodes.iter().copied());
        nodes.iter().for_each(|node| UNREACHABLE.iter().for_each(|taint| self.plan.taint(*node, taint)));
        self.removed_nodes.extend(nodes);
        self.begin(nodes);
        let spared_zones = self.zones_without_evictions();
        for &node in nodes {
            let is_spared = spared_zones.contains(&self.scene.node(node).zone());
            let pods: Vec<&Pod> = self.plan.pods_on(node).filter(|pod| is_evicted_by_drain(pod)).collect();
            for pod in pods {
                self.set_ready(pod, false);
                let why = if is_spared { NoReplacement::TooManyNodesLost } else { NoReplacement::ToleratesLostNode };
                let replica = self.replica_mut(pod);
                (replica.state, replica.is_disrupted, replica.volumes_free_at) = (State::Lost(why), true, None);
                if let Some(seconds) = tolerated_seconds(pod).filter(|_| !is_spared) {
                    self.at(NODE_MONITOR_GRACE + seconds, Event::Delete(pod, node));
                }
            }
        }
    }

    /// Mirrors `ComputeZoneState` and `handleDisruption`, with the default flags. The node controller stops where a
    /// small zone is mostly but not wholly down, and everywhere if all zones are wholly down.
    fn zones_without_evictions(&self) -> Vec<Option<&'a str>> {
        let mut zones: BTreeMap<Option<&str>, (usize, usize)> = BTreeMap::new();
        let is_unready = |node: &Node| node.condition("Ready").is_some_and(|ready| !ready.is_true());
        for position in self.plan.nodes().ones() {
            let node = self.scene.node(position);
            let (all, down) = zones.entry(node.zone()).or_default();
            *all += 1;
            *down += usize::from(self.lost_nodes.contains(position) || is_unready(node));
        }
        let is_all_down = zones.values().all(|(all, down)| all == down);
        zones.retain(|_, (all, down)| {
            is_all_down || (*down > 2 && down < all && *down * 100 >= *all * 55 && *all <= 50)
        });
        zones.into_keys().collect()
    }
}

/// Mirrors the taint manager: the first toleration that matches decides. `None` is for ever.
fn tolerated_seconds(pod: &Pod) -> Option<i64> {
    let toleration = pod.spec.tolerations.iter().find(|toleration| toleration.tolerates(&UNREACHABLE[0]));
    let seconds = toleration.map_or(Some(DEFAULT_TOLERATION_SECONDS), |toleration| toleration.toleration_seconds);
    seconds.map(|seconds| seconds.clamp(0, i32::MAX.into()))
}

pub(super) fn tolerates_lost_nodes(pod: &Pod) -> bool {
    UNREACHABLE.iter().all(|taint| pod.spec.tolerations.iter().any(|toleration| toleration.tolerates(taint)))
}
