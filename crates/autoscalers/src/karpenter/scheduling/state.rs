//! The cluster as a simulation has changed it so far. Every change can be undone, so one state serves all simulations.

use std::{cell::OnceCell, rc::Rc, sync::Arc};

use nodewise_model::{Cluster, ContainerPort, Pod};
use rustc_hash::FxHashMap;

use super::{
    amounts::Amounts,
    daemons::{self, Daemon},
    existing::{ExistingNode, ExistingNodes, NodeSet, Tolerance},
    host_ports,
    refusal::Misfit,
    topology::Topology,
    topology_group::Domain,
    volumes::{self, Attachment},
};
use crate::karpenter::setup::Karpenter;

/// What pods with the same containers take on a node.
#[derive(Debug)]
pub struct Footprint<'a> {
    pub requests: Amounts<'a>,
    ports: Vec<&'a ContainerPort>,
}

#[derive(Debug)]
struct Usage<'a> {
    free: Amounts<'a>,
    pods: Vec<usize>,
    ports: Vec<&'a ContainerPort>,
}

#[derive(Debug)]
enum Step<'a> {
    Moved { pod: usize, from: Option<usize>, was_leaving: bool },
    Removed { node: usize },
    Launched,
    CountedOnNewNode { group: usize, domain: Domain<'a> },
}

/// Pods are known by their positions in the topology's list.
#[derive(Debug)]
pub struct State<'a> {
    cluster: &'a Cluster,
    pub nodes: ExistingNodes<'a>,
    pub topology: Topology<'a>,
    pub daemons: Vec<Daemon<'a>>,
    /// The nodes that are not being removed. Only these take pods, and count against their pools' limits.
    pub staying: NodeSet,
    pub footprints: Vec<Rc<Footprint<'a>>>,
    attachments: Vec<OnceCell<Box<[Attachment<'a>]>>>,
    positions: OnceCell<FxHashMap<*const Pod, usize>>,
    usage: Vec<Usage<'a>>,
    pool_capacity: FxHashMap<&'a str, Amounts<'a>>,
    /// How many new nodes have been planned. Some may be of earlier solutions that were kept.
    launched: usize,
    steps: Vec<Step<'a>>,
}

impl<'a> State<'a> {
    pub fn new(karpenter: Karpenter<'a>) -> Self {
        let (cluster, mut nodes) = (karpenter.cluster, ExistingNodes::new(karpenter));
        let bound = nodes.all.iter().enumerate().filter_map(|(position, own)| Some((position, own.node?)));
        let bound =
            bound.flat_map(|(position, node)| cluster.pods_on(node.name()).map(move |pod| (pod, Some(position))));
        let pods: Vec<_> =
            bound.filter(|(pod, _)| !pod.is_finished()).chain(cluster.pending_pods().map(|pod| (pod, None))).collect();
        let footprints = footprints(pods.iter().map(|(pod, _)| *pod));
        let mut of_daemons = vec![Amounts::default(); nodes.all.len()];
        let mut daemon_pods = Vec::new();
        let mut usage: Vec<_> = nodes
            .all
            .iter()
            .map(|node| Usage { free: node.room.clone(), pods: Vec::new(), ports: Vec::new() })
            .collect();
        for (position, ((pod, node), footprint)) in pods.iter().zip(&footprints).enumerate() {
            let Some(node) = *node else { continue };
            usage[node].add(position, footprint);
            if pod.is_owned_by_daemon_set() {
                of_daemons[node].add(&footprint.requests);
                daemon_pods.push(*pod);
            }
        }
        let daemons = daemons::all(cluster, daemon_pods.into_iter());
        let mut pool_capacity = FxHashMap::<&str, Amounts>::default();
        for (position, mut missing) in expected_of_daemons(&nodes, &daemons).into_iter().enumerate() {
            // Room is kept for the DaemonSets that have yet to start.
            missing.combine(&of_daemons[position], |expected, running| expected.saturating_sub(running).max(0));
            usage[position].free.subtract(&missing);
            let node = &mut nodes.all[position];
            node.room = usage[position].free.clone();
            if let Some(pool) = node.pool().filter(|_| !node.is_being_removed) {
                pool_capacity.entry(pool).or_default().add(&node.capacity);
            }
        }
        Self {
            cluster,
            topology: Topology::new(cluster, &nodes, &pods),
            daemons,
            staying: nodes.such_that(|node| !node.is_being_removed),
            footprints,
            attachments: vec![OnceCell::new(); pods.len()],
            positions: OnceCell::new(),
            usage,
            pool_capacity,
            launched: 0,
            steps: Vec::new(),
            nodes,
        }
    }

    pub fn pod(&self, pod: usize) -> &'a Pod {
        self.topology.pods[pod].pod
    }

    /// The pods that the cluster has on no node.
    pub fn pending(&self) -> impl Iterator<Item = usize> {
        (0..self.topology.pods.len()).rev().take_while(|pod| self.pod(*pod).node_name.is_empty())
    }

    pub fn position_of(&self, pod: &Pod) -> Option<usize> {
        let all =
            || self.topology.pods.iter().enumerate().map(|(position, own)| (std::ptr::from_ref(own.pod), position));
        self.positions.get_or_init(|| all().collect()).get(&std::ptr::from_ref(pod)).copied()
    }

    pub fn node_of(&self, pod: usize) -> Option<&ExistingNode<'a>> {
        self.topology.pods[pod].node.map(|node| &self.nodes.all[node])
    }

    pub fn pods_on(&self, node: usize) -> &[usize] {
        &self.usage[node].pods
    }

    /// How much of a resource the staying nodes of a pool have.
    pub fn capacity_of(&self, pool: &str, resource: &str) -> i64 {
        self.pool_capacity.get(pool).map_or(0, |capacity| capacity.get(resource))
    }

    /// Checks all that depends on the other pods of the node.
    pub fn check_room(&self, pod: usize, node: usize) -> Result<(), Misfit<'a>> {
        let (usage, footprint) = (&self.usage[node], &self.footprints[pod]);
        if !footprint.requests.fits_in(&usage.free) {
            return Err(Misfit::Room);
        }
        let port = footprint.ports.first().and_then(|_| host_ports::first_taken(&self.pod(pod).spec, &usage.ports));
        port.map_or(Ok(()), |port| Err(Misfit::HostPort(port)))?;
        if self.passes_attach_limit(pod, node) { Err(Misfit::AttachLimit) } else { Ok(()) }
    }

    fn passes_attach_limit(&self, pod: usize, node: usize) -> bool {
        let of_pod = |pod: usize| {
            self.attachments[pod].get_or_init(|| volumes::attachments(self.cluster, self.pod(pod)).into()).iter()
        };
        of_pod(pod).any(|(driver, ..)| {
            let registered = self.cluster.csi_nodes.named(self.nodes.all[node].name).map(|one| &one.spec.drivers);
            let limit =
                registered.into_iter().flatten().find(|one| one.name == *driver).and_then(|one| one.allocatable.count);
            limit.is_some_and(|limit| {
                let all = self.pods_on(node).iter().chain([&pod]).flat_map(|pod| of_pod(*pod));
                let mut attached: Vec<_> = all.filter(|(other, ..)| other == driver).collect();
                attached.sort_unstable();
                attached.dedup();
                attached.len() as i64 > limit.into()
            })
        })
    }

    pub fn move_pod(&mut self, pod: usize, node: Option<usize>) {
        let tracked = &self.topology.pods[pod];
        self.steps.push(Step::Moved { pod, from: tracked.node, was_leaving: tracked.is_leaving });
        self.put(pod, node, false);
    }

    fn put(&mut self, pod: usize, node: Option<usize>, is_leaving: bool) {
        let footprint = &self.footprints[pod];
        self.topology.pods[pod].node.iter().for_each(|old| self.usage[*old].remove(pod, footprint));
        node.iter().for_each(|new| self.usage[*new].add(pod, footprint));
        self.topology.move_pod(pod, node, is_leaving, &self.nodes);
    }

    pub fn remove_node(&mut self, node: usize) {
        if self.staying.contains(node) {
            self.steps.push(Step::Removed { node });
            self.set_staying(node, false);
        }
    }

    fn set_staying(&mut self, position: usize, stays: bool) {
        self.staying.set(position, stays);
        let node = &self.nodes.all[position];
        if let Some(capacity) = node.pool().and_then(|pool| self.pool_capacity.get_mut(pool)) {
            if stays { capacity.add(&node.capacity) } else { capacity.subtract(&node.capacity) }
        }
    }

    /// The position that the next new node will have, after the existing ones.
    pub fn next_host(&self) -> usize {
        self.nodes.all.len() + self.launched
    }

    pub fn launch(&mut self) {
        self.steps.push(Step::Launched);
        self.launched += 1;
    }

    pub fn count_on_new_node(&mut self, group: usize, domain: Domain<'a>) {
        self.steps.push(Step::CountedOnNewNode { group, domain });
        self.topology.groups[group].count(domain, 1);
    }

    pub fn checkpoint(&self) -> usize {
        self.steps.len()
    }

    /// Makes the changes so far the state that every simulation starts from.
    pub fn commit(&mut self) {
        self.steps = Vec::new();
    }

    pub fn roll_back(&mut self, checkpoint: usize) {
        for step in self.steps.split_off(checkpoint).into_iter().rev() {
            match step {
                Step::Moved { pod, from, was_leaving } => self.put(pod, from, was_leaving),
                Step::Removed { node } => self.set_staying(node, true),
                Step::Launched => self.launched -= 1,
                Step::CountedOnNewNode { group, domain } => self.topology.groups[group].count(domain, -1),
            }
        }
    }
}

impl<'a> Usage<'a> {
    fn add(&mut self, pod: usize, footprint: &Footprint<'a>) {
        self.free.subtract(&footprint.requests);
        self.pods.push(pod);
        self.ports.extend(&footprint.ports);
    }

    fn remove(&mut self, pod: usize, footprint: &Footprint<'a>) {
        self.free.add(&footprint.requests);
        self.pods.retain(|other| *other != pod);
        for port in &footprint.ports {
            self.ports.iter().position(|used| used == port).map(|used| self.ports.swap_remove(used));
        }
    }
}

/// A StatefulSet's pods each have a spec of their own, and still share their containers.
fn footprints<'a>(pods: impl Iterator<Item = &'a Pod>) -> Vec<Rc<Footprint<'a>>> {
    let mut known = FxHashMap::default();
    let of_pod = |pod: &'a Pod| {
        let spec = &pod.spec;
        let key = (Arc::as_ptr(&spec.containers), Arc::as_ptr(&spec.init_containers), &spec.overhead, &spec.resources);
        let make = || Rc::new(Footprint { requests: Amounts::of_pod(pod), ports: host_ports::of(spec).collect() });
        Rc::clone(known.entry(key).or_insert_with(make))
    };
    pods.map(of_pod).collect()
}

/// For each node, the requests of the DaemonSets that should run on it. Karpenter looks at their first term alone.
fn expected_of_daemons<'a>(nodes: &ExistingNodes<'a>, daemons: &[Daemon<'a>]) -> Vec<Amounts<'a>> {
    let mut expected = vec![Amounts::default(); nodes.all.len()];
    for daemon in daemons {
        let tolerated = nodes.tolerated_by(Tolerance { ignores_soft_taints: false, ..daemon.tolerance });
        tolerated
            .intersection(&nodes.meeting(&daemon.alternatives[0]))
            .for_each(|node| expected[node].add(&daemon.requests));
    }
    expected
}
