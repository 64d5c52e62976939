//! The `NodeResourcesFit` plugin: requests against what is allocatable. Limits and usage play no part.

use std::collections::BTreeSet;

use nodewise_model::{
    Pod, PodSpec, Quantity, ResourceRequirements, Resources,
    requests::{self, Summing},
};
use rustc_hash::FxHashMap;

use crate::{
    node_set::NodeSet,
    reason::Reason,
    snapshot::{Snapshot, address},
};

/// Every pod takes one of this resource.
const PODS: &str = "pods";

/// What a pod asks of one resource: millicores of CPU, or whole units of any other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Request {
    resource: String,
    /// `None` if no node has the resource.
    column: Option<usize>,
    amount: i64,
}

impl Request {
    pub fn amount(&self) -> Amount {
        Amount { column: self.column, amount: self.amount }
    }

    /// The reason for a node that has no room for it.
    pub fn reason(&self) -> Reason<'static> {
        if self.resource == PODS { Reason::TooManyPods } else { Reason::Insufficient(self.resource.clone()) }
    }
}

/// A request without the name of its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Amount {
    column: Option<usize>,
    amount: i64,
}

impl Amount {
    /// Keeps five binary digits. However many different requests there are, few are left.
    pub fn rounded_down(self) -> Self {
        let dropped = self.amount.checked_ilog2().unwrap_or(0).saturating_sub(4);
        Self { amount: self.amount >> dropped << dropped, ..self }
    }
}

/// New pods with the same key have the same requests and host ports. It has the addresses of the containers, which even
/// the pods of a StatefulSet or DaemonSet share, and the pod-level resources and overhead.
pub(crate) type SpecKey<'a> = ([usize; 2], &'a Option<ResourceRequirements>, &'a Resources);

/// The same for running pods. It adds the addresses of the container statuses, and the reason why a resize is pending.
pub(crate) type RunningKey<'a> = (SpecKey<'a>, [usize; 2], Option<&'a str>);

pub(crate) fn spec_key(spec: &PodSpec) -> SpecKey<'_> {
    ([address(&*spec.containers), address(&*spec.init_containers)], &spec.resources, &spec.overhead)
}

pub(crate) fn running_key(pod: &Pod) -> RunningKey<'_> {
    let statuses = [&pod.status.container_statuses, &pod.status.init_container_statuses];
    let resize = pod.condition("PodResizePending").map(|resize| resize.reason.as_str());
    (spec_key(&pod.spec), statuses.map(|statuses| address(&**statuses)), resize)
}

/// What is allocatable on each node, less what its pods request.
#[derive(Clone, Debug)]
pub(crate) struct FreeResources {
    /// The names of the resources, sorted.
    resources: Vec<String>,
    node_count: usize,
    /// A column for each resource, one after the other, with a row for each node.
    free: Vec<i64>,
}

impl FreeResources {
    pub fn of(snapshot: &Snapshot) -> Self {
        Self::with_only(snapshot, |_| true)
    }

    /// As if the other pods were gone.
    pub fn with_only(snapshot: &Snapshot, stays: impl Fn(&Pod) -> bool) -> Self {
        let allocatable = || snapshot.nodes.iter().map(|(_, node)| &node.status.allocatable);
        let resources: BTreeSet<&String> = allocatable().flat_map(|resources| resources.keys()).collect();
        let column =
            |name: &&String| Vec::from_iter(allocatable().map(|all| amount(name, requests::amount(all, name))));
        let (free, node_count) = (resources.iter().flat_map(column).collect(), snapshot.nodes.len());
        let mut table = Self { resources: resources.into_iter().cloned().collect(), node_count, free };

        let mut known = FxHashMap::default();
        for (node, pod) in snapshot.bound_pods().filter(|(_, pod)| stays(pod)) {
            let requests = known.entry(running_key(pod)).or_insert_with(|| table.requests_of_running(snapshot, pod));
            table.update(node, requests, 1);
        }
        table
    }

    /// A running pod can hold more or less than its spec says while it is being resized.
    pub fn requests_of_running(&self, snapshot: &Snapshot, pod: &Pod) -> Vec<Request> {
        self.requests(pod, Summing::of(snapshot.options.version))
    }

    /// Mirrors `computePodResourceRequest`, which reads only the spec.
    pub fn requests_of_new(&self, snapshot: &Snapshot, pod: &Pod) -> Vec<Request> {
        self.requests(pod, Summing { resizes: false, ..Summing::of(snapshot.options.version) })
    }

    pub fn has_room(&self, node: usize, Amount { column, amount }: Amount) -> bool {
        column.is_some_and(|column| amount <= self.free[column * self.node_count + node])
    }

    /// Those of these nodes that have no room for a request. It compares a whole block of the set's nodes at a time.
    pub fn lacking(&self, request: &Request, among: &NodeSet) -> NodeSet {
        let Some(column) = request.column else { return among.clone() };
        let blocks = self.free[column * self.node_count..][..self.node_count].chunks(usize::BITS as usize);
        let bits =
            |block: &[i64]| block.iter().rfold(0_usize, |bits, free| (bits << 1) | usize::from(*free < request.amount));
        let blocks =
            blocks.zip(among.as_slice()).map(|(block, asked)| if *asked == 0 { 0 } else { bits(block) & *asked });
        NodeSet::with_capacity_and_blocks(self.node_count, blocks)
    }

    /// How many pods with these requests the node has room for.
    pub fn room(&self, node: usize, requests: &[Request]) -> f64 {
        let free = |request: &Request| request.column.map_or(0, |column| self.free[column * self.node_count + node]);
        requests.iter().map(|request| free(request) as f64 / request.amount as f64).fold(f64::INFINITY, f64::min)
    }

    /// Records that a pod with these requests comes to a node (`by` is 1) or leaves it (-1).
    pub fn update(&mut self, node: usize, requests: &[Request], by: i32) {
        for request in requests {
            if let Some(column) = request.column {
                let free = &mut self.free[column * self.node_count + node];
                *free = free.saturating_sub(request.amount * i64::from(by));
            }
        }
    }

    /// The pod's requests that are not zero, and one of the node's pod slots.
    fn requests(&self, pod: &Pod, summing: Summing) -> Vec<Request> {
        let of_containers = pod.spec.all_containers().map(|container| &container.resources).chain(&pod.spec.resources);
        let lists = of_containers.map(|resources| &resources.requests).chain([&pod.spec.overhead]);
        let named: BTreeSet<&str> = lists.flat_map(|list| list.keys()).map(String::as_str).collect();
        let amounts = named.into_iter().map(|name| (name, amount(name, requests::of_pod(pod, name, summing))));
        let request = |(resource, amount): (&str, i64)| {
            let column = self.resources.binary_search_by(|known| known.as_str().cmp(resource)).ok();
            Request { resource: resource.into(), column, amount }
        };
        [(PODS, 1)].into_iter().chain(amounts).filter(|(_, amount)| *amount > 0).map(request).collect()
    }
}

fn amount(resource: &str, quantity: Quantity) -> i64 {
    if resource == "cpu" { quantity.millis() } else { quantity.units() }
}
