//! How full a node's pools of devices are. Mirrors `HighestDynamicResourceUtilization`.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_model::{Device, Node, Quantity, ResourceSliceSpec, Version};
use nodewise_placement::devices::{DeviceName, claims_of};

use super::{pods, setup::ClusterAutoscaler};
use crate::assessment::Expected;

pub(super) struct PoolUse {
    /// `DRIVER/POOL`.
    pub name: String,
    /// `None` if some of the pool's slices are missing, which the autoscaler takes for an error.
    pub ratio: Option<f64>,
}

/// `None` unless the node has ResourceSlices of its own, and the autoscaler looks at them.
pub(super) fn fullest(autoscaler: ClusterAutoscaler, node: &Node, expected: &Expected) -> Option<PoolUse> {
    let version = autoscaler.settings.version;
    let mut pools: BTreeMap<(&str, &str), Vec<&ResourceSliceSpec>> = BTreeMap::new();
    for slice in autoscaler.slices_of(node).filter(|_| autoscaler.settings.uses_devices) {
        pools.entry((&slice.spec.driver, &slice.spec.pool.name)).or_default().push(&slice.spec);
    }
    if pools.is_empty() {
        return None;
    }
    let claims = pods::seen_on(autoscaler, node.name()).flat_map(|pod| claims_of(autoscaler.cluster, pod));
    let allocated = claims.filter_map(|claim| claim.object).flat_map(|claim| claim.allocated());
    let allocated = allocated.filter(|one| !one.admin_access || version < Version::v1(35, 0));
    let in_use: BTreeSet<DeviceName> =
        allocated.map(|one| (&*one.driver, &*one.pool, &*one.device)).chain(expected.devices.iter().copied()).collect();
    let uses = pools.into_iter().map(|((driver, pool), mut slices)| {
        let newest = slices.iter().map(|slice| slice.pool.generation).max();
        slices.retain(|slice| Some(slice.pool.generation) == newest);
        let is_complete = slices[0].pool.resource_slice_count == slices.len() as i64;
        let is_used = |device: &Device| in_use.contains(&(driver, pool, &*device.name));
        PoolUse { name: format!("{driver}/{pool}"), ratio: is_complete.then(|| ratio(version, &slices, is_used)) }
    });
    uses.max_by(|one, other| one.ratio.unwrap_or(f64::INFINITY).total_cmp(&other.ratio.unwrap_or(f64::INFINITY)))
}

/// Mirrors `calculatePoolUtil`. A physical device that is split into partitions counts by its fullest counter.
fn ratio(version: Version, slices: &[&ResourceSliceSpec], is_used: impl Fn(&Device) -> bool) -> f64 {
    let devices = || slices.iter().flat_map(|slice| &slice.devices);
    let used = || devices().filter(|device| is_used(device));
    let offered: Vec<_> = slices.iter().flat_map(|slice| &slice.shared_counters).collect();
    if offered.is_empty() || version < Version::v1(36, 0) {
        return used().count() as f64 / devices().count().max(1) as f64;
    }
    let fullness = offered.iter().map(|set| {
        let counters = set.counters.iter().filter(|(_, total)| total.value > Quantity::ZERO);
        let shares = counters.map(|(counter, total)| {
            let consumed = used().flat_map(|device| &device.consumes_counters).filter(|own| own.name == set.name);
            let consumed: Quantity = consumed.filter_map(|own| Some(own.counters.get(counter)?.value)).sum();
            consumed.millis() as f64 / total.value.millis() as f64
        });
        shares.fold(0.0, f64::max)
    });
    let physical: BTreeSet<_> = devices().flat_map(|device| &device.consumes_counters).map(|set| &set.name).collect();
    fullness.sum::<f64>() / physical.len().max(1) as f64
}
