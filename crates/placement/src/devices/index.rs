//! Gives each published device a position, and knows which ones each node can reach.

use std::sync::Arc;

use nodewise_model::{Device, Kind, NodeSelector, Object, ResourceClaim, ResourceSlice, ResourceSliceSpec};
use rustc_hash::FxHashMap;

use crate::{node_set::NodeSet, nodes::Nodes, snapshot::Snapshot};

/// A device's driver, pool and name.
pub type DeviceName<'a> = (&'a str, &'a str, &'a str);

#[derive(Debug, Default)]
pub(crate) struct DeviceIndex {
    /// Each device's slice, and its place there.
    devices: Vec<(Arc<ResourceSlice>, usize)>,
    /// By driver and name.
    pools: FxHashMap<(String, String), Pool>,
    /// By a node's name.
    local: FxHashMap<String, Vec<usize>>,
    /// The devices of each slice that is not local, with the nodes that reach them.
    attached: Vec<(NodeSet, Vec<usize>)>,
    /// By device, how many pods hold it.
    users: Vec<i32>,
}

/// The newest generation of a pool.
#[derive(Debug, Default)]
pub(super) struct Pool {
    pub slices: Vec<Arc<ResourceSlice>>,
    pub devices: Vec<usize>,
}

impl DeviceIndex {
    pub fn of(snapshot: &Snapshot) -> Self {
        let slices = snapshot.cluster.objects(Kind::ResourceSlice);
        let slices =
            slices.filter_map(|object| if let Object::ResourceSlice(slice) = object { Some(slice) } else { None });
        let mut slices: Vec<_> = slices.collect();
        slices.sort_by_key(|slice| std::cmp::Reverse(slice.spec.pool.generation));
        let mut index = Self::default();
        slices.into_iter().for_each(|slice| index.add(&snapshot.nodes, slice));
        index.users = vec![0; index.devices.len()];
        for claim in snapshot.cluster.resource_claims.iter() {
            for device in index.held_by(claim) {
                index.users[device] += users_of(claim);
            }
        }
        index
    }

    fn add(&mut self, nodes: &Nodes, slice: Arc<ResourceSlice>) {
        let spec = &slice.spec;
        let pool = self.pools.entry((spec.driver.clone(), spec.pool.name.clone())).or_default();
        if pool.slices.first().is_some_and(|newest| newest.spec.pool.generation > spec.pool.generation) {
            return;
        }
        let positions = self.devices.len()..self.devices.len() + spec.devices.len();
        pool.devices.extend(positions.clone());
        match spec.node_name.as_str() {
            "" => self.attached.push((reach(nodes, spec.node_selector.as_ref()), positions.collect())),
            node => self.local.entry(node.into()).or_default().extend(positions),
        }
        self.devices.extend((0..spec.devices.len()).map(|place| (Arc::clone(&slice), place)));
        pool.slices.push(slice);
    }

    pub(super) fn get(&self, device: usize) -> (&ResourceSliceSpec, &Device) {
        let (slice, place) = &self.devices[device];
        (&slice.spec, &slice.spec.devices[*place])
    }

    pub(super) fn name(&self, device: usize) -> DeviceName<'_> {
        let (slice, device) = self.get(device);
        (&slice.driver, &slice.pool.name, &device.name)
    }

    pub(super) fn pool(&self, driver: &str, name: &str) -> Option<&Pool> {
        self.pools.get(&(driver.into(), name.into()))
    }

    pub(super) fn users(&self, device: usize) -> i32 {
        self.users[device]
    }

    pub(super) fn reachable_from(&self, nodes: &Nodes, node: usize) -> Vec<usize> {
        let attached = self.attached.iter().filter(|(reach, _)| reach.contains(node)).map(|(_, devices)| devices);
        self.local.get(nodes[node].name()).into_iter().chain(attached).flatten().copied().collect()
    }

    /// The devices that a claim's allocation uses up.
    pub(super) fn held_by(&self, claim: &ResourceClaim) -> Vec<usize> {
        let positions = claim.allocated().filter(|one| !one.admin_access).filter_map(|one| {
            self.pool(&one.driver, &one.pool)?.devices.iter().find(|device| self.get(**device).1.name == one.device)
        });
        positions.copied().collect()
    }
}

/// How many pods use a claim's allocation. One that is reserved for none still holds its devices.
pub(super) fn users_of(claim: &ResourceClaim) -> i32 {
    if claim.status.allocation.is_some() { claim.status.reserved_for.len().max(1) as i32 } else { 0 }
}

/// The nodes that a slice's or an allocation's selector allows.
pub(super) fn reach(nodes: &Nodes, selector: Option<&NodeSelector>) -> NodeSet {
    let Some(selector) = selector else { return nodes.all() };
    nodes.matching(&selector.node_selector_terms, |field| match nodes.named(&field.values) {
        named if field.operator == "NotIn" => crate::complement(named),
        named => named,
    })
}
