//! What removing nodes saves, in cores and in money.

use std::{cmp::Ordering, collections::HashMap};

use nodewise_model::{HOURS_PER_MONTH, INSTANCE_TYPE_LABEL, InstanceTypes, Node, Resources, requests};
use nodewise_proto::v1::{KarpenterNewNode, Pricing, Saving};

use crate::World;

/// A node that a simulation removed.
#[derive(Clone, Copy, Debug)]
pub struct Freed<'a> {
    pub node: &'a Node,
    /// False if it has no verdict. Such a node is in no saving.
    pub is_certain: bool,
    pub(super) replacement: Option<Replacement>,
}

/// The cheapest machine that could take a node's place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Replacement {
    cores: Option<f64>,
    hourly: Option<f64>,
}

/// The cores of each instance type that some node has, for prices that come with no sizes.
struct RunningTypes(HashMap<String, f64>);

fn cores(capacity: &Resources) -> f64 {
    requests::amount(capacity, "cpu").millis() as f64 / 1000.0
}

impl<'a> Freed<'a> {
    pub(super) fn replaced(world: &World, node: &'a Node, new: &KarpenterNewNode, is_certain: bool) -> Self {
        let running = world.memo(|| {
            let sized =
                |node: &Node| Some((node.metadata.label(INSTANCE_TYPE_LABEL)?.into(), cores(&node.status.capacity)));
            RunningTypes(world.cluster.nodes.iter().filter_map(sized).collect())
        });
        let cores = new.instance_types.first().and_then(|name| {
            let listed = world.options.instance_types.named(name).filter(|listed| !listed.capacity.is_empty());
            listed.map(|listed| cores(&listed.capacity)).or(running.0.get(name).copied())
        });
        Self { node, is_certain, replacement: Some(Replacement { cores, hourly: new.hourly_price }) }
    }

    /// A replacement of unknown size is taken to save none.
    fn cores(&self) -> f64 {
        let own = cores(&self.node.status.capacity);
        (own - self.replacement.map_or(0.0, |new| new.cores.unwrap_or(own))).max(0.0)
    }

    fn hourly(&self, types: &InstanceTypes) -> Option<f64> {
        Some(types.price_of(self.node)? - self.replacement.map_or(Some(0.0), |new| new.hourly)?)
    }
}

/// `None` without prices.
pub fn pricing(world: &World) -> Option<Pricing> {
    let types = &world.options.instance_types;
    types.has_prices().then(|| Pricing { currency: types.currency.clone(), hours_per_month: HOURS_PER_MONTH })
}

/// Adds up nodes, each with the part of it that counts.
pub fn saving<'a>(world: &World, parts: impl IntoIterator<Item = (Freed<'a>, f64)>) -> Saving {
    let (types, mut saving) = (&world.options.instance_types, Saving::default());
    let has_prices = types.has_prices();
    for (freed, part) in parts.into_iter().filter(|(freed, _)| freed.is_certain) {
        saving.nodes += part;
        saving.replaced_node_count += u32::from(freed.replacement.is_some());
        saving.cores += freed.cores() * part;
        match freed.hourly(types) {
            Some(hourly) => *saving.monthly.get_or_insert(0.0) += hourly * f64::from(HOURS_PER_MONTH) * part,
            None if has_prices => saving.unpriced_nodes.push(freed.node.name().into()),
            None => {}
        }
    }
    saving.unpriced_nodes.sort();
    // Thirds and decimal prices leave noise in the last digits, which JSON would show.
    let round = |value: f64| (value * 1e6).round() / 1e6;
    Saving {
        nodes: round(saving.nodes),
        cores: round(saving.cores),
        monthly: saving.monthly.map(round),
        unpriced_node_count: saving.unpriced_nodes.len() as u32,
        ..saving
    }
}

/// Puts more money first. Savings without any are equal.
pub(super) fn most_money_first(one: Option<&Saving>, other: Option<&Saving>) -> Ordering {
    let monthly = |saving: Option<&Saving>| saving.and_then(|saving| saving.monthly).unwrap_or_default();
    monthly(other).total_cmp(&monthly(one))
}
