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
/// The month that clouds quote their prices for: a twelfth of a year.
pub const HOURS_PER_MONTH: u32 = 730;

/// The labels that mark a spot node without Karpenter, each with its value if that matters.
const SPOT_LABELS: [(&str, Option<&str>); 9] = [
    ("eks.amazonaws.com/capacityType", Some("spot")),
    ("cloud.google.com/gke-spot", Some("true")),
    ("cloud.google.com/gke-preemptible", Some("true")),
    ("kubernetes.azure.com/scalesetpriority", Some("spot")),
    ("kubernetes.azure.com/priority", Some("spot")),
    ("node.kubernetes.io/lifecycle", Some("spot")),
    ("node-role.kubernetes.io/spot-worker", None),
    ("machine.openshift.io/interruptible-instance", None),
    ("cluster.x-k8s.io/interruptible", None),
];

/// A catalogue of instance types. It is empty if none was given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InstanceTypes {
    by_name: BTreeMap<String, InstanceType>,
    /// The sign or code that the prices came with. Empty if they had none.
    pub currency: String,
}

impl InstanceTypes {
    pub const EMPTY: &Self = &Self { by_name: BTreeMap::new(), currency: String::new() };

    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    /// In name order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &InstanceType> {
        self.by_name.values()
    }

    pub fn named(&self, name: &str) -> Option<&InstanceType> {
        self.by_name.get(name)
    }

    /// The type that a node's labels name.
    pub fn of_node(&self, node: &Node) -> Option<&InstanceType> {
        let label = |key| node.metadata.label(key);
        self.named(label(INSTANCE_TYPE_LABEL).or_else(|| label(BETA_INSTANCE_TYPE_LABEL))?)
    }

    /// What a node costs an hour, by its type, its zone and how it was bought.
    pub fn price_of(&self, node: &Node) -> Option<f64> {
        self.of_node(node)?.price(node.zone(), capacity_type(node))
    }

    pub fn has_prices(&self) -> bool {
        self.iter().flat_map(|one| &one.offerings).any(|offering| offering.price.is_some())
    }
}

/// How a node was bought. Only spot nodes are sure to have a label for that.
fn capacity_type(node: &Node) -> &str {
    let is_spot = SPOT_LABELS.iter().any(|(key, spot)| {
        node.metadata.label(key).is_some_and(|value| spot.is_none_or(|spot| value.eq_ignore_ascii_case(spot)))
    });
    node.metadata.label(CAPACITY_TYPE_LABEL).unwrap_or(if is_spot { SPOT } else { ON_DEMAND })
}

/// Of two types with one name, the later is kept.
impl From<Vec<InstanceType>> for InstanceTypes {
    fn from(types: Vec<InstanceType>) -> Self {
        Self { by_name: types.into_iter().map(|one| (one.name.clone(), one)).collect(), currency: String::new() }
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
