//! A group's next node, as its definition describes it to an autoscaler that has no node of the group to copy.

use nodewise_model::{Labels, Resources, Taint};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeDescription {
    /// Cluster Autoscaler takes all of it for allocatable.
    pub capacity: Resources,
    /// Only those that the autoscaler knows of.
    pub labels: Labels,
    pub taints: Vec<Taint>,
    /// The driver that publishes its GPUs for dynamic resource allocation, and their number.
    pub devices: Option<(String, u32)>,
}

impl NodeDescription {
    /// A node with what Cluster Autoscaler assumes where nothing else is said.
    pub(crate) fn generic() -> Self {
        let labels = [("kubernetes.io/os", "linux"), ("kubernetes.io/arch", "amd64")];
        Self { labels: labels.map(|(key, value)| (key.into(), value.into())).into(), ..Self::default() }
    }

    /// Ignores an amount that is zero or cannot be read.
    pub(crate) fn set_capacity(&mut self, resource: &str, amount: &str) {
        if let Some(amount) = amount.parse().ok().filter(|amount| *amount > Default::default()) {
            self.capacity.insert(resource.into(), amount);
        }
    }

    /// Reads `KEY=VALUE:EFFECT` or `KEY:EFFECT`. It replaces a taint with the same key and effect.
    pub(crate) fn set_taint(&mut self, text: &str) {
        let Some((pair, effect)) = text.split_once(':') else { return };
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        // The autoscaler does not trim, and drops a taint whose key is then invalid.
        if !key.is_empty() && !pair.contains(' ') {
            self.taints.retain(|other| other.key != key || other.effect != effect);
            self.taints.push(Taint { key: key.into(), value: value.into(), effect: effect.into(), time_added: None });
        }
    }

    /// `None` unless it has CPU and memory, without which the autoscaler cannot use it.
    pub(crate) fn if_complete(mut self) -> Option<Self> {
        if !self.capacity.contains_key("pods") {
            self.set_capacity("pods", "110");
        }
        ["cpu", "memory"].iter().all(|resource| self.capacity.contains_key(resource)).then_some(self)
    }
}
