//! The devices that the pods of a plan hold, and the filter that follows from that.

use std::rc::Rc;

use nodewise_model::{Coverage, DeviceClaim, Kind, Pod, ResourceClaim};
use rustc_hash::FxHashMap;

use super::{
    allocator::{Allocator, Selectors, Unknown},
    claims::{PodClaim, claims_of},
    index::{self, DeviceName},
};
use crate::{
    claims::Doubt, deltas::Deltas, diagnosis::Diagnosis, missing_kinds::OF_DEVICES, node_set::NodeSet, reason::Reason,
    scheduler::Scheduler, snapshot::address,
};

/// What a pod holds on its node. `None` for a pod with no claim, as most are.
pub(crate) type Holdings<'a> = Option<Rc<[Rc<Allocation<'a>>]>>;

/// The devices of one claim.
#[derive(Debug)]
pub(crate) struct Allocation<'a> {
    claim: &'a ResourceClaim,
    devices: Vec<usize>,
    /// Where other pods can share the claim.
    reach: NodeSet,
}

/// For some claims, the nodes that lack the devices, and those for which that is not known.
#[derive(Clone, Debug)]
struct Verdicts {
    lacking: NodeSet,
    unknown: NodeSet,
    /// How many of the changes they take into account.
    changes_seen: usize,
}

#[derive(Debug)]
pub(crate) struct DevicesInUse<'a> {
    scheduler: &'a Scheduler,
    pub are_ignored: bool,
    /// By device.
    users: Deltas<usize>,
    /// By a claim's address.
    claim_users: Deltas<usize>,
    /// By a claim's address, the allocation of the last pod that came with it. It holds while the claim has users.
    allocations: FxHashMap<usize, Rc<Allocation<'a>>>,
    /// Each device that has gained or lost a user, in that order.
    changes: Vec<usize>,
    /// The latest verdicts, so that a pod has to visit only the nodes whose devices have changed hands since.
    verdicts: FxHashMap<Vec<&'a DeviceClaim>, Verdicts>,
    selectors: Selectors<'a>,
}

impl<'a> DevicesInUse<'a> {
    pub fn new(scheduler: &'a Scheduler) -> Self {
        Self {
            scheduler,
            are_ignored: false,
            users: Deltas::default(),
            claim_users: Deltas::default(),
            allocations: FxHashMap::default(),
            changes: Vec::new(),
            verdicts: FxHashMap::default(),
            selectors: Selectors::default(),
        }
    }

    /// Records that a pod comes to a node (`by` is 1) or leaves it (-1).
    pub fn update(&mut self, holdings: &Holdings<'a>, by: i32) {
        for allocation in holdings.iter().flat_map(|all| all.iter()) {
            allocation.devices.iter().for_each(|device| self.users.add(*device, by));
            self.changes.extend(&allocation.devices);
            self.claim_users.add(address(allocation.claim), by);
            if by > 0 {
                self.allocations.insert(address(allocation.claim), Rc::clone(allocation));
            }
        }
    }

    /// What a pod holds on the node that it has in the cluster.
    pub fn of_running(&self, pod: &'a Pod) -> Holdings<'a> {
        let claims = self.claims(pod)?.into_iter().filter_map(|claim| claim.object);
        Some(claims.filter(|claim| claim.status.allocation.is_some()).map(|claim| self.as_in_cluster(claim)).collect())
    }

    /// What a pod gets on a node. If the devices are not there, it holds only those that its claims have already.
    pub fn allocate(&mut self, pod: &'a Pod, node: usize) -> Holdings<'a> {
        let (mut held, mut new) = (Vec::new(), Vec::new());
        for claim in self.claims(pod)? {
            match self.allocation(pod, &claim) {
                Some(allocation) => held.push(allocation),
                None => new.extend(claim.object),
            }
        }
        let wanted: Vec<_> = new.iter().map(|claim| &claim.spec.devices).collect();
        let found = self.search(&wanted, node).ok().flatten().unwrap_or_default();
        let (index, nodes) = (self.scheduler.devices(), self.scheduler.nodes());
        for (claim, devices) in new.into_iter().zip(found) {
            let reaches = devices.iter().map(|device| match index.get(*device).0 {
                slice if slice.node_name.is_empty() => index::reach(nodes, slice.node_selector.as_ref()),
                _ => nodes.set_of([node]),
            });
            held.push(Rc::new(Allocation { claim, reach: nodes.common(reaches), devices }));
        }
        Some(held.into())
    }

    pub fn names(&self, holdings: &Holdings<'a>) -> Vec<DeviceName<'a>> {
        let devices = holdings.iter().flat_map(|all| all.iter()).flat_map(|allocation| &allocation.devices);
        devices.map(|device| self.scheduler.devices().name(*device)).collect()
    }

    pub fn filter(&mut self, pod: &'a Pod, diagnosis: &mut Diagnosis<'a>) {
        let cluster = &self.scheduler.snapshot.cluster;
        let (mut names, mut wanted) = (Vec::new(), Vec::new());
        for claim in self.claims(pod).unwrap_or_default() {
            // A cluster that has claims and does not serve their kind serves an API version that is not read.
            let is_known = |kind: &Kind| cluster.has_all(*kind) && *cluster.coverage(*kind) != Coverage::NotServed;
            match (claim.object, self.allocation(pod, &claim), OF_DEVICES.into_iter().find(|kind| !is_known(kind))) {
                (_, Some(allocation), _) => diagnosis.keep(&allocation.reach, Reason::DevicesElsewhere(claim.name)),
                (_, _, Some(missing)) => diagnosis.doubts.push(Doubt::about_missing(claim.name, missing)),
                (Some(object), ..) if object.metadata.deletion_timestamp.is_none() || !pod.node_name.is_empty() => {
                    names.push(claim.name);
                    wanted.push(&object.spec.devices);
                }
                _ => diagnosis.reject_all(Reason::NoResourceClaim(claim.name)),
            }
        }
        if let Some(first) = names.first() {
            let Verdicts { lacking, unknown, .. } = self.verdicts(wanted);
            diagnosis.reject(&lacking, Reason::NoDevices(names.clone()));
            if !unknown.is_disjoint(&diagnosis.feasible) {
                diagnosis
                    .doubts
                    .push(Doubt { is_unmirrored: true, ..Doubt::about_missing(first, Kind::ResourceClaim) });
            }
        }
    }

    /// `None` if the pod has none that count.
    fn claims(&self, pod: &'a Pod) -> Option<Vec<PodClaim<'a>>> {
        let has_any = !self.are_ignored && !pod.spec.resource_claims.is_empty();
        has_any.then(|| claims_of(&self.scheduler.snapshot.cluster, pod).collect())
    }

    /// The devices that a new pod like this one would find in its claim. A claim loses them with its last user.
    fn allocation(&self, pod: &Pod, claim: &PodClaim<'a>) -> Option<Rc<Allocation<'a>>> {
        let object = claim.object.filter(|_| !claim.is_generated || pod.node_name.is_empty())?;
        let is_used = index::users_of(object) + self.claim_users.get(&address(object)) > 0;
        is_used.then(|| self.allocations.get(&address(object)).cloned().unwrap_or_else(|| self.as_in_cluster(object)))
    }

    fn as_in_cluster(&self, claim: &'a ResourceClaim) -> Rc<Allocation<'a>> {
        let selector = claim.status.allocation.as_ref().and_then(|allocation| allocation.node_selector.as_ref());
        let reach = index::reach(self.scheduler.nodes(), selector);
        Rc::new(Allocation { claim, devices: self.scheduler.devices().held_by(claim), reach })
    }

    fn verdicts(&mut self, wanted: Vec<&'a DeviceClaim>) -> Verdicts {
        let nodes = self.scheduler.nodes();
        let (outdated, mut verdicts) = match self.verdicts.remove(&wanted) {
            Some(earlier) => (self.nodes_changed_since(earlier.changes_seen), earlier),
            None => (nodes.all(), Verdicts { lacking: nodes.none(), unknown: nodes.none(), changes_seen: 0 }),
        };
        for node in outdated.ones() {
            let found = self.search(&wanted, node);
            verdicts.lacking.set(node, matches!(found, Ok(None)));
            verdicts.unknown.set(node, found.is_err());
        }
        verdicts.changes_seen = self.changes.len();
        self.verdicts.insert(wanted, verdicts.clone());
        verdicts
    }

    fn nodes_changed_since(&self, change: usize) -> NodeSet {
        let (index, nodes) = (self.scheduler.devices(), self.scheduler.nodes());
        let mut changed = nodes.none();
        for device in &self.changes[change..] {
            let slice = index.get(*device).0;
            match nodes.position(&slice.node_name) {
                Some(node) => changed.insert(node),
                None if slice.node_name.is_empty() => changed |= index::reach(nodes, slice.node_selector.as_ref()),
                None => changed |= crate::complement(nodes.existing()),
            }
        }
        changed
    }

    fn search(&mut self, wanted: &[&'a DeviceClaim], node: usize) -> Result<Option<Vec<Vec<usize>>>, Unknown> {
        let (snapshot, index, users) = (&self.scheduler.snapshot, self.scheduler.devices(), &self.users);
        let is_in_use = &|device| index.users(device) + users.get(&device) > 0;
        let reachable = index.reachable_from(&snapshot.nodes, node);
        Allocator { cluster: &snapshot.cluster, index, selectors: &mut self.selectors, is_in_use, reachable }
            .allocate(wanted)
    }
}
