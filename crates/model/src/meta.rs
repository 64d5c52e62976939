//! What every object has.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Labels or annotations.
pub type Labels = BTreeMap<String, String>;

/// An annotation is kept only if its key holds one of these. The rest are large, unique to each object, or private.
const KEPT_ANNOTATIONS: &[&str] = &[
    "autoscal",
    "cluster.x-k8s.io/",
    "deployment.kubernetes.io/revision",
    "disrupt",
    "evict",
    "inject",
    "karpenter",
    "kubernetes.io/config.hash",
    "kubernetes.io/config.mirror",
    "linkerd.io/proxy-version",
    "machine.openshift.io/",
    "meta.helm.sh/release-name",
    "nodewise",
    "pv.kubernetes.io/",
    "scale-down",
    "sidecar",
    "storage.alpha.kubernetes.io/migrated-plugins",
    "storageclass.",
    "volume.beta.kubernetes.io/",
    "volume.kubernetes.io/",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub name: String,
    /// Empty for a cluster-scoped object.
    pub namespace: String,
    pub uid: String,
    /// Orders two copies of one object. A cluster drops it, so that a change to nothing that is kept is no change.
    #[serde(skip_serializing)]
    pub resource_version: String,
    pub labels: Arc<Labels>,
    /// Only those that some rule reads.
    pub annotations: Arc<Labels>,
    pub owner_references: Arc<[OwnerReference]>,
    pub creation_timestamp: Option<Timestamp>,
    pub deletion_timestamp: Option<Timestamp>,
    pub deletion_grace_period_seconds: Option<i64>,
    pub generation: i64,
}

impl Meta {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }

    /// The owner that manages this object.
    pub fn controller(&self) -> Option<&OwnerReference> {
        self.owner_references.iter().find(|owner| owner.controller)
    }

    /// `namespace/name`, or the name alone for a cluster-scoped object.
    pub fn qualified_name(&self) -> String {
        if self.namespace.is_empty() { self.name.clone() } else { format!("{}/{}", self.namespace, self.name) }
    }

    pub(crate) fn slim(&mut self) {
        if !self.annotations.is_empty() {
            Arc::make_mut(&mut self.annotations).retain(|key, _| {
                let key = key.to_ascii_lowercase();
                KEPT_ANNOTATIONS.iter().any(|part| key.contains(part))
            });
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
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectReference {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    pub r#type: String,
    /// `True`, `False` or `Unknown`.
    pub status: String,
    pub reason: String,
    pub message: String,
    pub last_transition_time: Option<Timestamp>,
    /// Dates a dump. A cluster drops it, so that a heartbeat is not a change.
    pub(crate) last_heartbeat_time: Option<Timestamp>,
}

impl Condition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }

    /// The condition of this type in a status.
    pub fn find<'a>(conditions: &'a [Self], r#type: &str) -> Option<&'a Self> {
        conditions.iter().find(|condition| condition.r#type == r#type)
    }
}

/// A field whose presence is all that matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Present {}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Namespace {
    pub metadata: Meta,
}
