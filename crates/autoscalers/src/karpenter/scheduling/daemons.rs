//! The DaemonSets for which Karpenter keeps room on a node.

use nodewise_model::{Cluster, ContainerPort, Kind, Pod, PodSpec};
use rustc_hash::FxHashMap;

use super::{amounts::Amounts, existing::Tolerance, host_ports, requirements::Requirements};

#[derive(Debug)]
pub struct Daemon<'a> {
    pub requests: Amounts<'a>,
    pub ports: Vec<&'a ContainerPort>,
    pub tolerance: Tolerance<'a>,
    /// One for each term of its node affinity.
    pub alternatives: Vec<Requirements<'a>>,
}

/// Each DaemonSet as its newest pod shows it, since admission may have added to the template. `pods` are those that
/// DaemonSets own. They also stand in for DaemonSets that were not collected.
pub fn all<'a>(cluster: &'a Cluster, pods: impl Iterator<Item = &'a Pod>) -> Vec<Daemon<'a>> {
    let mut newest: FxHashMap<(&str, &str), &Pod> = FxHashMap::default();
    for (pod, owner) in pods.filter_map(|pod| Some((pod, pod.metadata.controller()?))) {
        let known = newest.entry((&pod.metadata.namespace, &owner.name)).or_insert(pod);
        if pod.metadata.creation_timestamp > known.metadata.creation_timestamp {
            *known = pod;
        }
    }
    let mut daemons = Vec::new();
    for set in cluster.daemon_sets.iter() {
        let pod = newest.remove(&(&*set.metadata.namespace, &*set.metadata.name));
        daemons.extend(daemon(&set.template().spec, pod));
    }
    if !cluster.has_all(Kind::DaemonSet) {
        daemons.extend(newest.into_values().filter_map(|pod| daemon(&pod.spec, Some(pod))));
    }
    daemons
}

/// Karpenter leaves out one that claims devices.
fn daemon<'a>(template: &'a PodSpec, pod: Option<&'a Pod>) -> Option<Daemon<'a>> {
    let spec = pod.map_or(template, |pod| &pod.spec);
    spec.resource_claims.is_empty().then(|| Daemon {
        requests: pod.map_or_else(|| Amounts::of_template(template), Amounts::of_pod),
        ports: host_ports::of(spec).collect(),
        tolerance: Tolerance { tolerations: &spec.tolerations, ignores_soft_taints: true },
        alternatives: Requirements::alternatives_of(template),
    })
}
