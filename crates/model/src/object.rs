//! Converts API objects into the model, and holds a table for each kind.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    AdmissionPolicy, AdmissionPolicyBinding, Condition, ConfigMap, ControllerRevision, CsiDriver, CsiNode,
    CsiStorageCapacity, Custom, DeviceClass, Event, InvalidObject, Kind, Location, Meta, Namespace, Node, NodeClaim,
    NodePool, PersistentVolume, PersistentVolumeClaim, Pod, PodDisruptionBudget, PodTemplate, PriorityClass,
    ResourceClaim, ResourceSlice, Service, StorageClass, Table, VolumeAttachment, WebhookConfiguration, Workload,
    drop_nulls, kind::with_kinds, size,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Typed<'a, T> {
    api_version: &'static str,
    kind: &'static str,
    #[serde(flatten)]
    object: &'a T,
}

macro_rules! define_object {
    ($($kind:ident, $table:ident, $model:ident, $api_version:literal, $plural:literal, $namespaced:literal;)*) => {
        /// An object of any kind that nodewise reads.
        #[derive(Clone, Debug, PartialEq, Hash)]
        pub enum Object {
            $($kind(Arc<$model>),)*
        }

        impl Object {
            pub fn kind(&self) -> Kind {
                match self { $(Self::$kind(_) => Kind::$kind,)* }
            }

            pub fn metadata(&self) -> &Meta {
                match self { $(Self::$kind(object) => &object.metadata,)* }
            }

            /// The kept fields in the API's JSON. [`Object::from_json`] reads them back unchanged.
            pub fn to_json(&self) -> serde_json::Result<Vec<u8>> {
                let (api_version, kind) = (self.kind().api_version(), self.kind().name());
                match self {
                    $(Self::$kind(object) => serde_json::to_vec(&Typed { api_version, kind, object: &**object }),)*
                }
            }

            pub fn metadata_mut(&mut self) -> &mut Meta {
                match self { $(Self::$kind(object) => &mut Arc::make_mut(object).metadata,)* }
            }

            /// A copy without the spare capacity that parsing leaves in lists.
            fn compact(&self) -> Self {
                match self { $(Self::$kind(object) => Self::$kind(Arc::new(<$model>::clone(object))),)* }
            }

            fn parse(kind: Kind, json: &[u8]) -> serde_json::Result<Self> {
                match kind { $(Kind::$kind => parse(json).map(Self::$kind),)* }
            }
        }

        /// Every object of a cluster, by kind.
        #[derive(Clone, Debug, Default)]
        pub struct Tables {
            $(pub $table: Table<$model>,)*
        }

        impl Tables {
            pub fn object(&self, kind: Kind, namespace: &str, name: &str) -> Option<Object> {
                match kind { $(Kind::$kind => self.$table.shared(namespace, name).cloned().map(Object::$kind),)* }
            }

            pub fn objects(&self, kind: Kind) -> Box<dyn Iterator<Item = Object> + Send + '_> {
                match kind { $(Kind::$kind => Box::new(self.$table.iter_shared().cloned().map(Object::$kind)),)* }
            }

            /// The namespaces that hold an object of this kind.
            pub fn namespaces_with(&self, kind: Kind) -> Vec<&str> {
                match kind { $(Kind::$kind => self.$table.namespaces().collect(),)* }
            }

            /// The namespace and name of each object of this kind that differs from `before`.
            pub fn changed_since<'a>(&'a self, before: &'a Self, kind: Kind) -> Vec<(&'a str, &'a str)> {
                match kind { $(Kind::$kind => self.$table.changed_since(&before.$table),)* }
            }

            pub(crate) fn insert(&mut self, object: &Object) {
                let Meta { namespace, name, .. } = object.metadata();
                match object { $(Object::$kind(object) => drop(self.$table.insert(namespace, name, object.clone())),)* }
            }

            pub(crate) fn take(&mut self, kind: Kind, namespace: &str, name: &str) -> Option<Object> {
                match kind { $(Kind::$kind => self.$table.remove(namespace, name).map(Object::$kind),)* }
            }
        }
    };
}
with_kinds!(define_object);

/// The pattern of every kind that is a [`Workload`].
macro_rules! any_workload {
    ($workload:ident) => {
        Object::ReplicationController($workload)
            | Object::Deployment($workload)
            | Object::ReplicaSet($workload)
            | Object::StatefulSet($workload)
            | Object::DaemonSet($workload)
            | Object::Job($workload)
            | Object::CronJob($workload)
    };
}

/// The pattern of every kind that is a [`Custom`].
macro_rules! any_custom {
    ($custom:ident) => {
        Object::ClusterAutoscaler($custom)
            | Object::Machine($custom)
            | Object::MachineSet($custom)
            | Object::MachineDeployment($custom)
            | Object::MachineTemplate($custom)
            | Object::MachinePool($custom)
    };
}

/// The API treats `null` as absent, but serde refuses it in place of a list or a map. That is rare, so the slow way
/// through a `Value` is taken only after a failure.
fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<Arc<T>> {
    // Validating UTF-8 once here is faster than letting the parser validate each string.
    let json = simdutf8::compat::from_utf8(json).map_err(serde::de::Error::custom)?;
    let object = serde_json::from_str(json).or_else(|_| {
        let mut tree: Value = serde_json::from_str(json)?;
        drop_nulls(&mut tree);
        serde_json::from_str(&tree.to_string())
    });
    object.map(Arc::new)
}

impl Object {
    /// Converts an API object of a known kind, and keeps only what some rule reads.
    pub fn from_json(kind: Kind, json: &[u8]) -> Result<Self, InvalidObject> {
        size::MAX_OBJECT.check(json).map_err(|too_many| InvalidObject::past_limit(kind, json, too_many.to_string()))?;
        Self::parse(kind, json).map_err(|error| InvalidObject::new(kind, json, &error))?.pruned(json)
    }

    /// Takes an object that was just parsed from `json`.
    pub(crate) fn pruned(mut self, json: &[u8]) -> Result<Self, InvalidObject> {
        let kind = self.kind();
        let metadata = self.metadata_mut();
        if metadata.name.is_empty() {
            return Err(InvalidObject {
                kind,
                name: InvalidObject::UNNAMED.into(),
                reason: "it has no metadata.name".into(),
            });
        }
        metadata.prune();
        // A rendered chart may omit the namespace, or set one on a cluster-scoped object.
        match (kind.is_namespaced(), metadata.namespace.is_empty()) {
            (true, true) => metadata.namespace = "default".into(),
            (false, false) => metadata.namespace.clear(),
            _ => {}
        }
        self.prune();
        if self.approximate_size() > size::UNCHECKED_GROWTH_BYTES.max(json.len() * size::MAX_GROWTH) {
            let reason = format!(
                "it has so many empty entries that it passes the limit of {} times its size in memory",
                size::MAX_GROWTH
            );
            return Err(InvalidObject::past_limit(kind, json, reason));
        }
        // Pods are skipped because the interner compacts the parts that hold their lists.
        Ok(if kind == Kind::Pod { self } else { self.compact() })
    }

    /// The newest creation, heartbeat or transition time in the object. The newest of all is a dump's "now".
    pub fn latest_time(&self) -> Option<Timestamp> {
        let of_conditions = match self {
            Self::Node(node) => node.status.conditions.iter().filter_map(Condition::latest_time).max(),
            Self::Pod(pod) => pod.status.conditions.latest_time(),
            _ => None,
        };
        of_conditions.max(self.metadata().creation_timestamp)
    }

    /// The object, if it is of a kind that owns pods through a template.
    pub fn workload(&self) -> Option<&Workload> {
        match self {
            any_workload!(workload) => Some(workload),
            _ => None,
        }
    }

    /// About how many bytes it takes, with the parts that it shares.
    pub(crate) fn approximate_size(&self) -> usize {
        match self {
            any_custom!(custom) => {
                size::approximate(&custom.metadata) + size::of_value(&custom.spec) + size::of_value(&custom.status)
            }
            _ => size::approximate(self),
        }
    }

    /// Records where in a file the object was read.
    pub fn set_location(&mut self, location: Location) {
        self.metadata_mut().location = Some(Box::new(location));
    }

    /// False for the Events, ConfigMaps and revisions that no rule reads, which a cluster does not keep.
    pub(crate) fn is_relevant(&self) -> bool {
        match self {
            Self::Event(event) => event.is_relevant(),
            Self::ConfigMap(config_map) => config_map.is_relevant(),
            Self::ControllerRevision(revision) => {
                revision.metadata.controller().is_none_or(|owner| owner.kind == "DaemonSet")
            }
            _ => true,
        }
    }

    pub(crate) fn template_mut(&mut self) -> Option<&mut PodTemplate> {
        match self {
            any_workload!(workload) => Some(Arc::make_mut(workload).template_mut()),
            Self::ControllerRevision(revision) => Some(Arc::make_mut(revision).data.template_mut()),
            _ => None,
        }
    }

    fn prune(&mut self) {
        let kind = self.kind();
        match self {
            Self::Pod(pod) => Arc::make_mut(pod).prune(),
            Self::Node(node) => Arc::make_mut(node).status.prune(),
            Self::Event(event) => Arc::make_mut(event).prune(),
            Self::ConfigMap(config_map) => Arc::make_mut(config_map).data.redact(),
            Self::PersistentVolume(volume) => Arc::make_mut(volume).prune(),
            Self::VolumeAttachment(attachment) => Arc::make_mut(attachment).prune(),
            Self::StorageClass(class) => Arc::make_mut(class).prune(),
            Self::PodDisruptionBudget(budget) => {
                Arc::make_mut(budget).status.conditions.iter_mut().for_each(Condition::prune);
            }
            Self::ControllerRevision(revision) => Arc::make_mut(revision).data.prune(),
            any_workload!(workload) => Arc::make_mut(workload).prune(),
            any_custom!(custom) => Arc::make_mut(custom).prune(kind),
            Self::NodePool(pool) => Arc::make_mut(pool).prune(),
            Self::DeviceClass(class) => Arc::make_mut(class).redact(),
            Self::ResourceSlice(slice) => Arc::make_mut(slice).redact(),
            Self::ResourceClaim(claim) => Arc::make_mut(claim).redact(),
            Self::NodeClaim(claim) => Arc::make_mut(claim).redact(),
            Self::ValidatingAdmissionPolicy(policy) => Arc::make_mut(policy).prune(),
            // Apart from their metadata, these kinds hold only names and numbers, so there is nothing to redact.
            Self::Namespace(_)
            | Self::Service(_)
            | Self::PersistentVolumeClaim(_)
            | Self::PriorityClass(_)
            | Self::MutatingWebhookConfiguration(_)
            | Self::ValidatingWebhookConfiguration(_)
            | Self::ValidatingAdmissionPolicyBinding(_)
            | Self::CSINode(_)
            | Self::CSIDriver(_)
            | Self::CSIStorageCapacity(_) => {}
        }
    }
}
