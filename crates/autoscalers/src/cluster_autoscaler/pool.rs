//! The pool that a node says it is in: by its labels or its Machine, never by its name.

use std::collections::HashMap;

use nodewise_model::{Cluster, Custom, Node};

use crate::groups::GROUP_LABEL;

pub(super) const GKE_LABEL: &str = "cloud.google.com/gke-nodepool";
pub(super) const AKS_LABEL: &str = "kubernetes.azure.com/agentpool";
const HIVE_LABEL: &str = "hive.openshift.io/machine-pool";
const POOL_LABELS: &[&str] = &[
    GROUP_LABEL,
    GKE_LABEL,
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    AKS_LABEL,
    "agentpool",
    "kops.k8s.io/instancegroup",
    HIVE_LABEL,
    "doks.digitalocean.com/node-pool",
    "lke.linode.com/pool-id",
    "k8s.scaleway.com/pool-name",
    "vke.vultr.com/node-pool",
    "kubernetes.civo.com/civo-node-pool",
    "hcloud/node-group",
    "node.exoscale.net/nodepool-id",
    "magnum.openstack.org/nodegroup",
    "worker.gardener.cloud/pool",
    "ibm-cloud.kubernetes.io/worker-pool-name",
    "alibabacloud.com/nodepool-id",
    "cce.cloud.com/cce-nodepool",
    "tke.cloud.tencent.com/nodepool-id",
    "yandex.cloud/node-group-id",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pool<'a> {
    /// Empty if the node names none.
    pub name: &'a str,
    /// The MachineSet, MachineDeployment or MachinePool that made the node, if one did.
    pub maker: &'a str,
}

pub(super) struct Pools<'a> {
    cluster: &'a Cluster,
    machines_by_node: HashMap<&'a str, &'a Custom>,
}

impl<'a> Pools<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        let with_node = |machine: &'a Custom| Some((machine.status["nodeRef"]["name"].as_str()?, machine));
        Self { cluster, machines_by_node: cluster.machines.iter().filter_map(with_node).collect() }
    }

    pub fn of(&self, node: &'a Node) -> Pool<'a> {
        let (namespace, owner) = self.machine_owner(node).unwrap_or_default();
        let set = self.cluster.machine_sets.get(namespace, owner).map(|set| &set.metadata);
        let deployment = set.and_then(|set| set.controller()).filter(|top| top.kind == "MachineDeployment");
        let maker = deployment.map_or(owner, |deployment| &deployment.name);
        // Operators set `nodepool` by hand for other ends, so it counts only where the provider sets it.
        let is_on_ovh = || node.metadata.labels.keys().any(|key| key.starts_with("node.k8s.ovh/"));
        let label = POOL_LABELS.iter().find_map(|key| node.metadata.label(key));
        let label = label.or_else(|| node.metadata.label("nodepool").filter(|_| is_on_ovh()));
        Pool { name: label.or_else(|| set?.label(HIVE_LABEL)).unwrap_or(maker), maker }
    }

    /// The namespace and name of what owns the node's Machine, which may itself be in another cluster.
    fn machine_owner(&self, node: &'a Node) -> Option<(&'a str, &'a str)> {
        let annotation = |key| node.metadata.annotation(key);
        let named = annotation("machine.openshift.io/machine").and_then(|machine| machine.split_once('/'));
        let machine = named.and_then(|(namespace, name)| self.cluster.machines.get(namespace, name));
        if let Some(Custom { metadata, .. }) = machine.or_else(|| self.machines_by_node.get(node.name()).copied()) {
            let controller = metadata.controller().filter(|owner| !owner.kind.contains("ControlPlane"));
            let owner = controller.map(|owner| owner.name.as_str());
            return Some((
                &metadata.namespace,
                owner.or(metadata.label("machine.openshift.io/cluster-api-machineset"))?,
            ));
        }
        let namespace = annotation("cluster.x-k8s.io/cluster-namespace").unwrap_or_default();
        Some((namespace, annotation("cluster.x-k8s.io/owner-name")?))
    }
}
