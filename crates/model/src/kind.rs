//! The kinds that nodewise reads, and where the API serves them.

use std::fmt;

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
            ClusterAutoscaler, cluster_autoscalers, Custom, "autoscaling.openshift.io/v1", "clusterautoscalers", false;
            Machine, machines, Custom, "machine.openshift.io/v1beta1", "machines", true;
            MachineSet, machine_sets, Custom, "machine.openshift.io/v1beta1", "machinesets", true;
            MachineDeployment, machine_deployments, Custom, "cluster.x-k8s.io/v1beta1", "machinedeployments", true;
            MachinePool, machine_pools, Custom, "cluster.x-k8s.io/v1beta1", "machinepools", true;
            NodePool, node_pools, Custom, "karpenter.sh/v1", "nodepools", false;
            NodeClaim, node_claims, Custom, "karpenter.sh/v1", "nodeclaims", false;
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

    /// The kind of an object. `None` for one that nodewise does not read, such as another group's `Node`.
    /// Some tools leave `apiVersion` out, and then the name decides.
    pub fn of(api_version: &str, name: &str) -> Option<Self> {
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

    /// Whether only clusters that run OpenShift, Cluster API or Karpenter have it.
    pub fn is_custom(self) -> bool {
        self >= Self::ClusterAutoscaler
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
