//! The kinds that nodewise reads, and where the API serves them.

use std::fmt;

/// Selects the only ConfigMap that nodewise requests, since others are large and may be private. RBAC can allow a list
/// that is restricted to one name.
pub const STATUS_SELECTOR: &str = "metadata.name=cluster-autoscaler-status";

/// Calls a macro with every kind: its name, table, model, API version, plural, and whether it is namespaced.
macro_rules! with_kinds {
    ($callback:ident) => {
        $callback! {
            Node, nodes, Node, "v1", "nodes", false;
            Namespace, namespaces, Namespace, "v1", "namespaces", false;
            Pod, pods, Pod, "v1", "pods", true;
            Service, services, Service, "v1", "services", true;
            ConfigMap, config_maps, ConfigMap, "v1", "configmaps", true;
            Event, events, Event, "v1", "events", true;
            PersistentVolume, volumes, PersistentVolume, "v1", "persistentvolumes", false;
            PersistentVolumeClaim, claims, PersistentVolumeClaim, "v1", "persistentvolumeclaims", true;
            ReplicationController, replication_controllers, Workload, "v1", "replicationcontrollers", true;
            Deployment, deployments, Workload, "apps/v1", "deployments", true;
            ReplicaSet, replica_sets, Workload, "apps/v1", "replicasets", true;
            StatefulSet, stateful_sets, Workload, "apps/v1", "statefulsets", true;
            DaemonSet, daemon_sets, Workload, "apps/v1", "daemonsets", true;
            ControllerRevision, revisions, ControllerRevision, "apps/v1", "controllerrevisions", true;
            Job, jobs, Workload, "batch/v1", "jobs", true;
            CronJob, cron_jobs, Workload, "batch/v1", "cronjobs", true;
            PodDisruptionBudget, budgets, PodDisruptionBudget, "policy/v1", "poddisruptionbudgets", true;
            PriorityClass, priority_classes, PriorityClass, "scheduling.k8s.io/v1", "priorityclasses", false;
            StorageClass, storage_classes, StorageClass, "storage.k8s.io/v1", "storageclasses", false;
            CSINode, csi_nodes, CsiNode, "storage.k8s.io/v1", "csinodes", false;
            CSIDriver, csi_drivers, CsiDriver, "storage.k8s.io/v1", "csidrivers", false;
            CSIStorageCapacity, capacities, CsiStorageCapacity, "storage.k8s.io/v1", "csistoragecapacities", true;
            VolumeAttachment, attachments, VolumeAttachment, "storage.k8s.io/v1", "volumeattachments", false;
            MutatingWebhookConfiguration, mutating_webhooks, WebhookConfiguration,
                "admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations", false;
            ValidatingWebhookConfiguration, validating_webhooks, WebhookConfiguration,
                "admissionregistration.k8s.io/v1", "validatingwebhookconfigurations", false;
            ValidatingAdmissionPolicy, admission_policies, AdmissionPolicy,
                "admissionregistration.k8s.io/v1", "validatingadmissionpolicies", false;
            ValidatingAdmissionPolicyBinding, admission_bindings, AdmissionPolicyBinding,
                "admissionregistration.k8s.io/v1", "validatingadmissionpolicybindings", false;
            ClusterAutoscaler, cluster_autoscalers, Custom, "autoscaling.openshift.io/v1", "clusterautoscalers", false;
            Machine, machines, Custom, "machine.openshift.io/v1beta1", "machines", true;
            MachineSet, machine_sets, Custom, "machine.openshift.io/v1beta1", "machinesets", true;
            MachineDeployment, machine_deployments, Custom, "cluster.x-k8s.io/v1beta1", "machinedeployments", true;
            MachinePool, machine_pools, Custom, "cluster.x-k8s.io/v1beta1", "machinepools", true;
            MachineTemplate, machine_templates, Custom, "infrastructure.cluster.x-k8s.io/v1beta1", "machinetemplates", true;
            DeviceClass, device_classes, DeviceClass, "resource.k8s.io/v1", "deviceclasses", false;
            ResourceSlice, resource_slices, ResourceSlice, "resource.k8s.io/v1", "resourceslices", false;
            ResourceClaim, resource_claims, ResourceClaim, "resource.k8s.io/v1", "resourceclaims", true;
            NodePool, node_pools, NodePool, "karpenter.sh/v1", "nodepools", false;
            NodeClaim, node_claims, NodeClaim, "karpenter.sh/v1", "nodeclaims", false;
        }
    };
}
pub(crate) use with_kinds;

macro_rules! define_kind {
    ($($kind:ident, $table:ident, $model:ident, $api_version:literal, $plural:literal, $namespaced:literal;)*) => {
        /// A kind that nodewise reads, spelled as the API spells it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $($kind,)*
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => stringify!($kind),)* }
            }

            pub fn api_version(self) -> &'static str {
                match self { $(Self::$kind => $api_version,)* }
            }

            pub fn plural(self) -> &'static str {
                match self { $(Self::$kind => $plural,)* }
            }

            pub fn is_namespaced(self) -> bool {
                match self { $(Self::$kind => $namespaced,)* }
            }
        }
    };
}
with_kinds!(define_kind);

impl Kind {
    /// The kinds that own pods through a template.
    pub const WORKLOADS: &[Self] = &[
        Self::ReplicationController,
        Self::Deployment,
        Self::ReplicaSet,
        Self::StatefulSet,
        Self::DaemonSet,
        Self::Job,
        Self::CronJob,
    ];

    /// The kinds that can make the API server refuse a request.
    pub const ADMISSION: &[Self] = &[
        Self::MutatingWebhookConfiguration,
        Self::ValidatingWebhookConfiguration,
        Self::ValidatingAdmissionPolicy,
        Self::ValidatingAdmissionPolicyBinding,
    ];

    /// The kind of an object, or `None` for one that nodewise does not read, such as another API group's `Node`. If
    /// `api_version` is empty, as some tools leave it, the name alone decides.
    pub fn of(api_version: &str, name: &str) -> Option<Self> {
        // Each provider of Cluster API has its own kind, such as `AWSMachineTemplate`, and all have the same status.
        let name = if name.ends_with(Self::MachineTemplate.name()) { Self::MachineTemplate.name() } else { name };
        let kind = *Self::ALL.iter().find(|kind| kind.name() == name)?;
        (api_version.is_empty() || kind.groups().any(|group| group == group_of(api_version))).then_some(kind)
    }

    /// The API groups that serve this kind, the usual one first. The core group is empty.
    pub fn groups(self) -> impl Iterator<Item = &'static str> {
        let other = match self {
            Self::Event => Some("events.k8s.io"),
            Self::Machine | Self::MachineSet => Some("cluster.x-k8s.io"),
            _ => None,
        };
        [group_of(self.api_version())].into_iter().chain(other)
    }

    /// Where the API lists every object of this kind that nodewise reads, quoted for a shell where that is needed.
    /// Unlike kubectl's own `List`, the reply names its kind even when it is empty.
    pub fn list_path(self) -> String {
        let root = if self.api_version().contains('/') { "apis" } else { "api" };
        let path = format!("/{root}/{}/{}", self.api_version(), self.plural());
        match self {
            Self::ConfigMap => format!("'{path}?fieldSelector={STATUS_SELECTOR}'"),
            _ => path,
        }
    }

    /// Resolves a resource name as kubectl does: a plural, singular or short name in any case, with or without its
    /// group.
    pub fn from_kubectl_name(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let (resource, group) = name.split_once('.').unwrap_or((&name, ""));
        let is_named = |kind: &Self| {
            [kind.plural(), kind.name(), kind.short_name()].iter().any(|own| own.eq_ignore_ascii_case(resource))
                && (group.is_empty() || kind.groups().any(|own| !own.is_empty() && group.ends_with(own)))
        };
        Self::ALL.iter().copied().find(is_named)
    }

    fn short_name(self) -> &'static str {
        match self {
            Self::Node => "no",
            Self::Namespace => "ns",
            Self::Pod => "po",
            Self::Service => "svc",
            Self::ConfigMap => "cm",
            Self::Event => "ev",
            Self::PersistentVolume => "pv",
            Self::PersistentVolumeClaim => "pvc",
            Self::ReplicationController => "rc",
            Self::Deployment => "deploy",
            Self::ReplicaSet => "rs",
            Self::StatefulSet => "sts",
            Self::DaemonSet => "ds",
            Self::CronJob => "cj",
            Self::PodDisruptionBudget => "pdb",
            Self::PriorityClass => "pc",
            Self::StorageClass => "sc",
            kind => kind.plural(),
        }
    }

    /// Whether a cluster may not serve it: a custom resource, or a kind of dynamic resource allocation before 1.34.
    pub fn is_custom(self) -> bool {
        self >= Self::ClusterAutoscaler
    }

    /// Whether some clusters do not serve this kind. Admission policies came with Kubernetes 1.30.
    pub fn is_optional(self) -> bool {
        self.is_custom() || matches!(self, Self::ValidatingAdmissionPolicy | Self::ValidatingAdmissionPolicyBinding)
    }
}

fn group_of(api_version: &str) -> &str {
    api_version.rsplit_once('/').map_or("", |(group, _)| group)
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
