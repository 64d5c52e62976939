//! Chooses nodes for the pods that a change makes.

use std::{collections::BTreeSet, sync::Arc};

use nodewise_model::{
    Cluster, Interner, Node, Object, Phase, Pod, PodSpec, PodStatus, Taint, annotations::SCALE_DOWN_DISABLED, requests,
};
use nodewise_placement::{Nodes, Options, Plan, Scheduler, cluster_version, filters::node_affinity};
use nodewise_rules::World;

/// Where pods run when there is no cluster. The name reads well in evidence, and no real node can have it.
pub(crate) const STAND_IN_NODE: &str = "any node";
/// How many of the nodes that a pod fits are compared. It is the least that the scheduler scores.
const SAMPLE: usize = 100;

/// The pods, each running on a node or else pending.
///
/// A replacement stays on its node if it still fits. Any other pod takes the node with the most room, as the default
/// scoring tends to. A node that can be scaled down goes first, so that a blocker is not missed by luck.
pub(super) fn schedule(world: &World, cluster: &Cluster, mut pods: Vec<Pod>) -> Vec<Pod> {
    if pods.is_empty() {
        return pods;
    }
    pods.sort_by_key(|pod| pod.node_name.is_empty());
    // A plan counts toward spreads and affinities only the pods that its scheduler has seen, so they wait in its cluster.
    let (mut cluster, mut interner) = (cluster.clone(), Interner::default());
    pods.iter().for_each(|pod| cluster.put(Object::Pod(Arc::new(pending(pod))), &mut interner));
    let scheduler = Scheduler::new(&cluster, Options { version: cluster_version(&cluster), expendable_below: None });
    let (nodes, mut plan) = (scheduler.nodes(), Plan::new(&scheduler));
    let can_go: Vec<bool> = nodes.iter().map(|(_, node)| can_be_scaled_down(world, node)).collect();
    let mut chosen = Vec::new();
    for (turn, pod) in pods.iter().enumerate() {
        let own = nodes.position(&pod.node_name);
        let pod = cluster.pods.get(&pod.metadata.namespace, &pod.metadata.name).unwrap_or(pod);
        let own = own.and_then(|own| plan.first_fit(pod, &nodes.set_of([own])).node);
        let node = own.or_else(|| {
            let fits = plan.sample_fits(pod, (turn * SAMPLE).checked_rem(nodes.len())?, SAMPLE).into_iter().rev();
            let best = fits
                .max_by(|one, other| can_go[one.node].cmp(&can_go[other.node]).then(one.room.total_cmp(&other.room)));
            best.map(|fit| fit.node)
        });
        node.into_iter().for_each(|node| plan.add_pod(pod, node));
        chosen.push(node.map(|node| nodes[node].name()));
    }
    let placed = pods.iter().zip(chosen).map(|(pod, node)| match node {
        Some(node) if pod.node_name == node => pod.clone(),
        Some(node) => started_on(pod.clone(), node),
        None => pending(pod),
    });
    placed.collect()
}

fn pending(pod: &Pod) -> Pod {
    Pod { node_name: "".into(), status: PodStatus::default(), ..pod.clone() }
}

/// The pods, each running on a node like the one that it will get in the end, whether or not that has room.
pub(super) fn force(world: &World, pods: Vec<Pod>) -> Vec<Pod> {
    let nodes = Nodes::of(&world.cluster);
    let can_go =
        nodes.set_of(nodes.iter().filter(|(_, node)| can_be_scaled_down(world, node)).map(|(position, _)| position));
    let start = |pod: Pod| {
        let allowed = node_affinity::allowed(&nodes, &pod.spec);
        let node =
            allowed.intersection(&can_go).chain(allowed.ones()).chain(can_go.ones()).chain(0..nodes.len()).next();
        started_on(pod, node.map_or(STAND_IN_NODE, |node| nodes[node].name()))
    };
    pods.into_iter().map(start).collect()
}

fn can_be_scaled_down(world: &World, node: &Node) -> bool {
    world.autoscaling().no_scale_down_of(node).is_none()
        && node.metadata.annotation(SCALE_DOWN_DISABLED) != Some("true")
}

pub(super) fn started_on(pod: Pod, node: &str) -> Pod {
    let mut status = PodStatus::default();
    status.phase = Phase::Running;
    status.conditions.is_ready = true;
    Pod { node_name: node.into(), status, ..pod }
}

pub(super) fn may_need_another_node(old: &PodSpec, new: &PodSpec) -> bool {
    let resources = new.all_containers().flat_map(|container| container.resources.requests.keys());
    resources.into_iter().any(|name| requests::of_template(new, name) > requests::of_template(old, name))
        || old.node_selector != new.node_selector
        || old.affinity != new.affinity
        || old.topology_spread_constraints != new.topology_spread_constraints
        || old.tolerations.iter().any(|toleration| !new.tolerations.contains(toleration))
}

/// The DaemonSet controller adds tolerations for the taints that Kubernetes sets on a node in trouble.
pub(super) fn nodes_for_daemon(nodes: &Nodes, spec: &PodSpec) -> BTreeSet<String> {
    let is_tolerated = |taint: &Taint| {
        taint.effect == "PreferNoSchedule"
            || taint.key.starts_with("node.kubernetes.io/")
            || spec.tolerations.iter().any(|toleration| toleration.tolerates(taint))
    };
    let allowed = node_affinity::allowed(nodes, spec);
    let open = allowed.ones().map(|node| &nodes[node]).filter(|node| node.spec.taints.iter().all(is_tolerated));
    open.map(|node| node.name().into()).collect()
}
