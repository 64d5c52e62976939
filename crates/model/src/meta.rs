//! Object metadata, and references between objects.

use std::{num::NonZeroU64, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Location, Rare, SortedMap, annotations};

/// Labels or annotations.
pub type Labels = SortedMap<String>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub name: String,
    /// Empty for a cluster-scoped object.
    pub namespace: String,
    pub uid: String,
    /// Decides which of two copies in a dump is newer. A [`Cluster`](crate::Cluster) clears it, so that an update that
    /// touches only pruned fields does not count as a change.
    #[serde(skip_serializing, deserialize_with = "numeric_version")]
    pub resource_version: Option<NonZeroU64>,
    pub labels: Arc<Labels>,
    /// Only the annotations that some rule reads, which [`annotations`] lists.
    pub annotations: Arc<Labels>,
    pub owner_references: Arc<[OwnerReference]>,
    pub creation_timestamp: Option<Timestamp>,
    pub deletion_timestamp: Option<Timestamp>,
    /// Few objects have one, and boxed it takes half the room in those that do not.
    pub deletion_grace_period_seconds: Option<Box<i64>>,
    pub finalizers: Rare<[String]>,
    pub generation: i64,
    /// Where the object was read, if it came from a file. It is boxed so that objects from a watch pay for one pointer.
    #[serde(skip)]
    pub location: Option<Box<Location>>,
}

/// The API sends a number in a string. Anything else cannot be ordered, and counts as absent.
fn numeric_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<NonZeroU64>, D::Error> {
    Ok(String::deserialize(deserializer)?.parse().ok())
}

impl Meta {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        debug_assert!(annotations::is_kept(key), "{key} is never kept: list it in the model's annotations.rs");
        self.annotations.get(key).map(String::as_str)
    }

    /// The owner reference that has `controller: true`, as `metav1.GetControllerOf` finds it.
    pub fn controller(&self) -> Option<&OwnerReference> {
        self.owner_references.iter().find(|owner| owner.controller)
    }

    /// `namespace/name`, or the name alone for a cluster-scoped object.
    pub fn qualified_name(&self) -> String {
        if self.namespace.is_empty() { self.name.clone() } else { format!("{}/{}", self.namespace, self.name) }
    }

    pub(crate) fn prune(&mut self) {
        if !self.annotations.is_empty() {
            let kept = Arc::make_mut(&mut self.annotations);
            kept.retain(|key, _| annotations::is_kept(key));
            kept.iter_mut().for_each(|(key, value)| annotations::prune_value(key, value));
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnerReference {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub controller: bool,
    pub block_owner_deletion: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectReference {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

/// A field whose presence is all that matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Present {}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Namespace {
    pub metadata: Meta,
}
