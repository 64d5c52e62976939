//! One run: its state and its clock.
//!
//! `procedures.rs` plays the operator, `evictions.rs` kubectl and the Eviction API, `replacements.rs` the controllers,
//! `scheduling.rs` the scheduler and the autoscaler, and `results.rs` says what came of it.

mod evictions;
mod procedures;
mod replacements;
mod results;
mod scheduling;

use std::collections::BTreeMap;

use nodewise_model::Pod;
use nodewise_placement::{NodeSet, Plan, Preemption};
use rustc_hash::FxHashMap;

use self::scheduling::Queue;
use crate::{
    NoReplacement, Obstacle,
    choices::Choices,
    rehearsal::Scene,
    timing,
    workloads::{Workloads, address, is_serving},
};

/// A pod of the cluster together with the replacements that follow it, of which there is one at a time.
///
/// A pod that the procedure deletes leaves the plan at once, unless pods race for its room. That it takes a while to stop
/// otherwise only delays its replacement, so the clock alone accounts for it.
#[derive(Clone, Copy, Debug)]
struct Replica<'a> {
    pod: &'a Pod,
    state: State<'a>,
    is_ready: bool,
    /// Whether it becomes ready once it has a node and has started.
    is_healthy: bool,
    /// How often it has been deleted.
    deletions: u32,
    /// Whether the procedure has deleted it, found it terminating on one of its nodes, or found it made since the cordon.
    is_disrupted: bool,
    /// When its volumes are free for its replacement. `None` if they stay attached to a dead node.
    volumes_free_at: Option<i64>,
}

#[derive(Clone, Copy, Debug)]
enum State<'a> {
    On(usize),
    /// It is on a node that is lost, and has not been deleted.
    Lost(NoReplacement<'a>),
    /// It is deleted, and its controller will make a replacement.
    Awaited,
    /// It waits for a node.
    Pending,
    NotReplaced(NoReplacement<'a>),
}

#[derive(Clone, Copy, Debug)]
enum Event<'a> {
    /// The controller is free to make this pod's replacement.
    Replace(&'a Pod),
    /// The pod becomes ready, unless it has been deleted more than this many times by then.
    Ready(&'a Pod, u32),
    /// The taint manager deletes a pod from a lost node.
    Delete(&'a Pod, usize),
    /// A terminating pod gives up its room on this node.
    Stopped(&'a Pod, usize),
}

/// How a workload's count of ready pods has fared.
#[derive(Clone, Copy, Debug, Default)]
struct Availability {
    ready: i32,
    down_since: Option<i64>,
    /// `None` if it has not been down.
    longest_down: Option<i64>,
    is_preempted: bool,
}

pub(crate) struct Run<'r, 'a> {
    plan: &'r mut Plan<'a>,
    scene: &'r Scene<'a>,
    workloads: &'r mut Workloads<'a>,
    choices: Choices,
    /// How many pods the procedure's nodes have. A large run compares fewer nodes for each preemption.
    size: usize,

    /// Seconds since the procedure began.
    now: i64,
    events: BTreeMap<i64, Vec<Event<'a>>>,
    /// Those that the run has touched, in that order, and their positions by the pod's address.
    replicas: Vec<Replica<'a>>,
    positions: FxHashMap<usize, usize>,
    /// By the workload's position.
    availability: FxHashMap<usize, Availability>,
    /// By the workload's position, the pods of an ordered StatefulSet whose replacements wait for a lower ordinal.
    held: FxHashMap<usize, Vec<&'a Pod>>,
    /// By a Job's namespace and name.
    job_failures: FxHashMap<(&'a str, &'a str), i32>,
    queue: Queue<'a>,

    lost_nodes: NodeSet,
    removed_nodes: Vec<usize>,
    /// When each node that was added is Ready.
    node_ready_at: FxHashMap<usize, i64>,
    /// For each group that may grow, how many nodes it has added in each zone.
    autoscaled: Vec<Vec<usize>>,

    stuck: Vec<(&'a Pod, usize, Obstacle<'a>)>,
    preemptions: Vec<(&'a Pod, Preemption<'a>)>,
    returned: Vec<(&'a Pod, usize)>,
    longest_node_seconds: i64,
}

impl<'r, 'a> Run<'r, 'a> {
    pub fn new(
        plan: &'r mut Plan<'a>,
        scene: &'r Scene<'a>,
        workloads: &'r mut Workloads<'a>,
        choices: Choices,
        size: usize,
    ) -> Self {
        Self {
            plan,
            scene,
            workloads,
            choices,
            size,
            now: 0,
            events: BTreeMap::new(),
            replicas: Vec::new(),
            positions: FxHashMap::default(),
            availability: FxHashMap::default(),
            held: FxHashMap::default(),
            job_failures: FxHashMap::default(),
            queue: Queue::default(),
            lost_nodes: scene.scheduler.nodes().none(),
            removed_nodes: Vec::new(),
            node_ready_at: FxHashMap::default(),
            autoscaled: scene.new_nodes.groups.iter().map(|group| vec![0; group.zones.len()]).collect(),
            stuck: Vec::new(),
            preemptions: Vec::new(),
            returned: Vec::new(),
            longest_node_seconds: 0,
        }
    }

    fn replica(&self, pod: &'a Pod) -> Replica<'a> {
        self.positions.get(&address(pod)).map(|position| self.replicas[*position]).unwrap_or_else(|| Replica {
            pod,
            state: self.scene.scheduler.nodes().position(&pod.node_name).map_or(State::Pending, State::On),
            is_ready: is_serving(pod),
            is_healthy: pod.is_ready(),
            deletions: 0,
            is_disrupted: false,
            volumes_free_at: Some(0),
        })
    }

    fn replica_mut(&mut self, pod: &'a Pod) -> &mut Replica<'a> {
        let position = self.positions.get(&address(pod)).copied().unwrap_or_else(|| {
            self.replicas.push(self.replica(pod));
            self.positions.insert(address(pod), self.replicas.len() - 1);
            self.replicas.len() - 1
        });
        &mut self.replicas[position]
    }

    fn is_on(&self, pod: &'a Pod, node: usize) -> bool {
        matches!(self.replica(pod).state, State::On(own) if own == node)
    }

    fn is_down(&self, node: usize) -> bool {
        self.lost_nodes.contains(node) || timing::is_silent(self.scene.node(node))
    }

    /// Tells the pod's budgets and its workload.
    fn set_ready(&mut self, pod: &'a Pod, is_ready: bool) {
        if std::mem::replace(&mut self.replica_mut(pod).is_ready, is_ready) == is_ready {
            return;
        }
        if is_ready {
            self.plan.refund_budgets(pod)
        } else {
            self.plan.spend_budgets(pod)
        }
        let workload = self.workloads.position(pod);
        let at_first = Availability { ready: self.workloads.all[workload].ready, ..Availability::default() };
        let availability = self.availability.entry(workload).or_insert(at_first);
        availability.ready += if is_ready { 1 } else { -1 };
        if availability.ready == 0 && at_first.ready > 0 {
            availability.down_since = Some(self.now);
            availability.longest_down.get_or_insert(0);
        } else if let Some(since) = availability.down_since.take() {
            availability.longest_down = availability.longest_down.max(Some(self.now - since));
        }
        if is_ready {
            self.held.remove(&workload).into_iter().flatten().for_each(|pod| self.replace(pod));
        }
    }

    fn at(&mut self, time: i64, event: Event<'a>) {
        self.events.entry(time).or_default().push(event);
    }

    /// Lets everything happen that is due by this time.
    fn advance_to(&mut self, time: i64) {
        self.schedule();
        while let Some(due) = self.events.first_entry().filter(|due| *due.key() <= time) {
            self.now = self.now.max(*due.key());
            for event in due.remove() {
                match event {
                    Event::Replace(pod) => self.replace(pod),
                    Event::Ready(pod, deletions) if self.replica(pod).deletions == deletions => {
                        self.set_ready(pod, true)
                    }
                    Event::Delete(pod, node) if self.replica(pod).deletions == 0 => drop(self.delete(pod, node)),
                    Event::Stopped(pod, node) => self.free_room(pod, node),
                    Event::Ready(..) | Event::Delete(..) => {}
                }
            }
            self.schedule();
        }
        self.now = self.now.max(time);
    }

    fn next_event_time(&self) -> Option<i64> {
        self.events.keys().next().copied()
    }

    /// Waits until nothing more happens by itself.
    fn settle(&mut self) {
        self.schedule();
        while let Some(time) = self.next_event_time() {
            self.advance_to(time);
        }
    }
}
