//! The pods and devices that a template node starts with.

use std::{collections::HashSet, sync::Arc};

use nodewise_model::{
    Cluster, Device, DeviceAttribute, Interner, Kind, Meta, Node, Object, Pod, ResourcePool, ResourceSlice,
    ResourceSliceSpec, Version, Workload, has_labels,
};

use crate::{
    autoscalers::Autoscalers,
    cluster_autoscaler::{ClusterAutoscaler, pods},
    node_description::NodeDescription,
};

/// The most devices that one ResourceSlice may hold.
const MAX_DEVICES: u32 = 128;

pub(crate) struct TemplateObjects<'a> {
    autoscaler: ClusterAutoscaler<'a>,
    /// The cluster with the objects that were made up. Their names have spaces, so they replace no real one.
    pub cluster: Cluster,
    interner: Interner,
}

impl<'a> TemplateObjects<'a> {
    pub fn new(autoscalers: Autoscalers<'a>) -> Self {
        let (autoscaler, cluster) = (autoscalers.cluster_autoscaler, autoscalers.cluster.clone());
        Self { autoscaler, cluster, interner: Interner::default() }
    }

    /// Gives a template its devices, and returns its pods. It has either a `sample` or a `description`.
    pub fn add_for(
        &mut self,
        node: &Node,
        sample: Option<&Node>,
        description: Option<&NodeDescription>,
    ) -> Vec<Arc<Pod>> {
        let copied =
            sample.into_iter().flat_map(|sample| self.autoscaler.slices_of(sample)).map(|slice| slice.spec.clone());
        let described = description.and_then(|description| description.devices.as_ref()).map(gpu_slice);
        for (index, mut spec) in copied.chain(described).enumerate() {
            (spec.node_name, spec.pool.name) = (node.name().into(), format!("{} {}", node.name(), spec.pool.name));
            let metadata = Meta { name: format!("{} {index}", node.name()), ..Meta::default() };
            self.cluster.put(Object::ResourceSlice(Arc::new(ResourceSlice { metadata, spec })), &mut self.interner);
        }
        self.pods(node, sample)
    }

    /// Mirrors `podsExpectedOnFreshNode`.
    fn pods(&mut self, node: &Node, sample: Option<&Node>) -> Vec<Arc<Pod>> {
        let (autoscaler, settings) = (self.autoscaler, self.autoscaler.settings);
        let running = sample.into_iter().flat_map(|sample| pods::seen_on(autoscaler, sample.name()));
        let running: Vec<&Pod> =
            running.filter(|pod| !pod.is_terminating() && (pod.is_mirror() || pods::is_daemon(pod))).collect();
        let owners: HashSet<(&str, &str)> = running
            .iter()
            .filter_map(|pod| Some((&*pod.metadata.namespace, &*pod.metadata.controller()?.name)))
            .collect();
        let is_expected = |set: &&Workload| {
            let is_critical = set.template().spec.priority_class_name == "system-node-critical";
            (sample.is_none() || settings.forces_daemon_sets || (is_critical && settings.version >= Version::v1(33, 0)))
                && !owners.contains(&(&*set.metadata.namespace, &*set.metadata.name))
                && runs_on(set, node)
        };
        let made: Vec<Pod> = self.cluster.daemon_sets.iter().filter(is_expected).map(pod_of).collect();
        made.iter().for_each(|pod| self.cluster.put(Object::Pod(Arc::new(pod.clone())), &mut self.interner));
        let shared = |pod: &Pod| match self.cluster.object(Kind::Pod, &pod.metadata.namespace, &pod.metadata.name)? {
            Object::Pod(pod) => Some(pod),
            _ => None,
        };
        running.into_iter().chain(&made).filter_map(shared).collect()
    }
}

/// Mirrors `NodeShouldRunDaemonPod`.
fn runs_on(set: &Workload, node: &Node) -> bool {
    let (spec, labels) = (&set.template().spec, &node.metadata.labels);
    let mut taints = node.spec.taints.iter().filter(|taint| matches!(&*taint.effect, "NoSchedule" | "NoExecute"));
    has_labels(labels, &spec.node_selector)
        && spec.affinity.node_affinity.required.as_ref().is_none_or(|terms| terms.matches(labels, Some(node.name())))
        && taints.all(|taint| spec.tolerations.iter().any(|toleration| toleration.tolerates(taint)))
}

/// The autoscaler takes a template as it is, so a limit alone does not become a request as it would in a real pod.
fn pod_of(set: &Workload) -> Pod {
    let (template, Meta { namespace, name, .. }) = (set.template(), &set.metadata);
    let metadata = Meta { namespace: namespace.clone(), name: format!("{name} template"), ..template.metadata.clone() };
    Pod { metadata, spec: Arc::clone(&template.spec), ..Pod::default() }
}

/// Mirrors `InstanceResourceSlices` of the `clusterapi` provider.
fn gpu_slice((driver, count): &(String, u32)) -> ResourceSliceSpec {
    let attributes = [("type".into(), DeviceAttribute { string: Some("gpu".into()), ..DeviceAttribute::default() })];
    let device =
        |index| Device { name: format!("gpu-{index}"), attributes: attributes.clone().into(), ..Device::default() };
    ResourceSliceSpec {
        driver: driver.clone(),
        pool: ResourcePool { resource_slice_count: 1, ..ResourcePool::default() },
        devices: (0..MAX_DEVICES.min(*count)).map(device).collect(),
        ..ResourceSliceSpec::default()
    }
}
