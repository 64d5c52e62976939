//! The machine types that a cloud sells, with their prices. The Kubernetes API holds neither, so the operator gives them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Labels, Node, Resources};

pub const INSTANCE_TYPE_LABEL: &str = "node.kubernetes.io/instance-type";
pub const BETA_INSTANCE_TYPE_LABEL: &str = "beta.kubernetes.io/instance-type";
/// Karpenter's label for how a machine is bought: `on-demand`, `spot` or `reserved`.
pub const CAPACITY_TYPE_LABEL: &str = "karpenter.sh/capacity-type";
pub const ON_DEMAND: &str = "on-demand";
pub const SPOT: &str = "spot";
pub const RESERVED: &str = "reserved";

/// A catalogue of instance types. It is empty if none was given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<InstanceType>", into = "Vec<InstanceType>")]
pub struct InstanceTypes(BTreeMap<String, InstanceType>);

impl InstanceTypes {
    pub const EMPTY: &Self = &Self(BTreeMap::new());

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In name order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &InstanceType> {
        self.0.values()
    }

    pub fn named(&self, name: &str) -> Option<&InstanceType> {
        self.0.get(name)
    }

    /// The type that a node's labels name.
    pub fn of_node(&self, node: &Node) -> Option<&InstanceType> {
        let label = |key| node.metadata.label(key);
        self.named(label(INSTANCE_TYPE_LABEL).or_else(|| label(BETA_INSTANCE_TYPE_LABEL))?)
    }
}

/// Of two types with one name, the later is kept.
impl From<Vec<InstanceType>> for InstanceTypes {
    fn from(types: Vec<InstanceType>) -> Self {
        Self(types.into_iter().map(|one| (one.name.clone(), one)).collect())
    }
}

impl From<InstanceTypes> for Vec<InstanceType> {
    fn from(types: InstanceTypes) -> Self {
        types.0.into_values().collect()
    }
}

/// A source may give no more than a name and a price, so everything else can be unknown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InstanceType {
    pub name: String,
    /// The values that each label can have on a node of this type, such as its architecture and its family. With no
    /// values, the type is known to lack the label. A label that is not listed is unknown.
    pub labels: BTreeMap<String, Vec<String>>,
    /// What the machine has. Empty if unknown.
    pub capacity: Resources,
    /// The part of the capacity that pods cannot use. `None` if unknown.
    pub overhead: Option<Resources>,
    pub offerings: Vec<Offering>,
}

impl InstanceType {
    /// The price of an hour in a zone, whether or not the type can be bought there now.
    pub fn price(&self, zone: Option<&str>, capacity_type: &str) -> Option<f64> {
        let sold = || self.offerings.iter().filter(|offering| offering.capacity_type == capacity_type);
        let in_zone = |zone| sold().find(|offering| offering.zone.as_deref() == zone)?.price;
        in_zone(zone).or_else(|| in_zone(None))
    }
}

/// One way to buy an instance type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Offering {
    /// `None` if the source does not say where the type is sold.
    pub zone: Option<String>,
    /// [`ON_DEMAND`], [`SPOT`] or [`RESERVED`].
    pub capacity_type: String,
    /// For one hour, in the source's currency. `None` if unknown.
    pub price: Option<f64>,
    /// False while the cloud has none to sell.
    pub is_available: bool,
    /// Other labels that a node gets from this offering, such as a zone's id.
    pub labels: Labels,
}

impl Default for Offering {
    fn default() -> Self {
        Self { zone: None, capacity_type: ON_DEMAND.into(), price: None, is_available: true, labels: Labels::new() }
    }
}
