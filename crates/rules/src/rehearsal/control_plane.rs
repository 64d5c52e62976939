//! The static pods of the control plane. A drain leaves them alone, and an outage does not.

use nodewise_findings::fix::advice;
use nodewise_model::{Kind, Pod};
use nodewise_proto::v1::AffectedWorkload;

use super::Rehearsed;

/// Each component by the name of its static pod, and whether it needs a majority of its members.
const COMPONENTS: [(&str, bool); 4] =
    [("etcd", true), ("kube-apiserver", false), ("kube-controller-manager", false), ("kube-scheduler", false)];

pub(super) fn outages(rehearsed: &Rehearsed) -> Vec<AffectedWorkload> {
    if !rehearsed.is_outage() {
        return Vec::new();
    }
    let mirrors: Vec<&Pod> = rehearsed.world.cluster.pods.iter().filter(|pod| pod.is_mirror()).collect();
    let is_lost = |pod: &&Pod| {
        rehearsed.nodes.position(&pod.node_name).is_some_and(|node| rehearsed.forecast.removed_nodes.contains(&node))
    };
    let outages = COMPONENTS.into_iter().filter_map(|(component, needs_majority)| {
        let members = mirrors.iter().copied().filter(|pod| pod.metadata.name.strip_suffix(&*pod.node_name) == Some(&format!("{component}-")));
        let (lost, left): (Vec<&Pod>, Vec<&Pod>) = members.partition(is_lost);
        let (first, all) = (lost.first()?, lost.len() + left.len());
        let ready = left.iter().filter(|pod| pod.is_ready()).count();
        (ready <= if needs_majority { all / 2 } else { 0 }).then(|| AffectedWorkload {
            namespace: first.metadata.namespace.clone(),
            kind: Kind::Pod.name().into(),
            name: first.metadata.name.clone(),
            certain: rehearsed.evidence.settles_evictions(),
            lasting: true,
            message: format!(
                "Only {ready} of {all} {component} pods are left. The control plane stops, and no pod is replaced until it is back."
            ),
            fix_steps: vec![advice("Run three control-plane nodes, in different zones.")],
        })
    });
    outages.collect()
}
