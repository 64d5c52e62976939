//! The cluster to rehearse on, with the nodes that an upgrade or the autoscaler may add.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use nodewise_autoscalers::{NodeGroup, NodeTemplates, Scaler, new_node_like};
use nodewise_drain::{GrowingGroup, Method, NewNode, NewNodes, is_evicted_by_drain};
use nodewise_model::{CsiNode, Node, Pod};
use nodewise_placement::{Options, Scheduler, claim_templates, cluster_version};

use crate::World;

/// Each group is given this many nodes in each zone, beside two for each of its own that is drained.
const SPARE_NODES: usize = 10;

pub(super) struct FutureNodes {
    pub scheduler: Scheduler,
    /// Each selected node's position, with that of its replacement.
    replacements: Vec<(usize, usize)>,
    groups: Vec<Group>,
    /// The groups that may add nodes unlike any that were tried.
    pub groups_with_unknown_nodes: Vec<String>,
}

struct Group {
    headroom: usize,
    /// The positions of its nodes in each zone, and the pods that they start with.
    zones: Vec<(Range<usize>, Vec<Arc<Pod>>)>,
    refused_priorities: Vec<Option<i32>>,
}

impl FutureNodes {
    pub fn of(world: &World, selected: &[&Node], method: Method, autoscale: bool) -> Self {
        let (cluster, autoscalers) = (&world.cluster, world.autoscalers());
        let mut future = Vec::new();
        let mut add = |sample: &Node, csi_node: Option<&CsiNode>, count: usize| {
            let (first, csi_node) = (cluster.nodes.len() + future.len(), csi_node.cloned().map(Arc::new));
            let node = |number| Arc::new(new_node_like(autoscalers, sample, &format!("new node {number}")));
            future.extend(
                (future.len()..).take(count).map(|index| (node(index + 1), csi_node.clone())).collect::<Vec<_>>(),
            );
            first..first + count
        };
        let replaced = selected.iter().filter(|_| method != Method::Lose);
        let replacements: Vec<_> =
            replaced.map(|node| (node.name(), add(node, cluster.csi_nodes.named(node.name()), 1).start)).collect();

        let pods: Vec<&Pod> = selected
            .iter()
            .flat_map(|node| cluster.pods_on(node.name()))
            .filter(|pod| is_evicted_by_drain(pod))
            .collect();
        let (mut groups, mut groups_with_unknown_nodes) = (Vec::new(), Vec::new());
        if autoscale {
            let templates = NodeTemplates::of(autoscalers);
            let (samples, refusals) = (templates.scheduler.nodes(), refusals(world, &templates, &pods));
            let all = world.node_groups().all().iter().enumerate();
            for (position, group) in all.filter(|(_, group)| group.scaler != Scaler::None) {
                let headroom = group.size.map_or(usize::MAX, |size| size.max.saturating_sub(size.target) as usize);
                let drained = selected.iter().filter(|node| group.nodes.binary_search(&node.metadata.name).is_ok());
                let count = headroom.min(SPARE_NODES + 2 * drained.count());
                let zones: Vec<_> = (templates.of_group(position).iter())
                    .map(|one| {
                        (add(&samples[one.as_it_will_be], samples.csi_node(one.as_it_will_be), count), one.pods.clone())
                    })
                    .collect();
                if headroom > 0 && (zones.is_empty() || group.scaler == Scaler::Karpenter) {
                    groups_with_unknown_nodes.push(group.name.clone());
                }
                let refused = refusals.iter().filter(|(_, refusing)| std::ptr::eq(*refusing, group));
                groups.push(Group {
                    headroom,
                    zones,
                    refused_priorities: refused.map(|(priority, _)| *priority).collect(),
                });
            }
        }

        let new_claims = pods.iter().flat_map(|pod| claim_templates::to_be_made(cluster, pod, true));
        let options = Options { version: cluster_version(cluster), expendable_below: None };
        let scheduler =
            Scheduler::with_future_nodes(&claim_templates::with_claims(cluster, new_claims), options, future);
        let replacements =
            replacements.into_iter().filter_map(|(old, new)| Some((scheduler.nodes().position(old)?, new))).collect();
        Self { scheduler, replacements, groups, groups_with_unknown_nodes }
    }

    pub fn new_nodes(&self) -> NewNodes<'_> {
        let like =
            |&(old, node): &(usize, usize)| (old, NewNode { node, pods: self.scheduler.daemon_pods(old).collect() });
        let groups = self.groups.iter().map(|group| {
            let zones = group.zones.iter().map(|(nodes, pods)| {
                nodes.clone().map(|node| NewNode { node, pods: pods.iter().map(Arc::as_ref).collect() }).collect()
            });
            GrowingGroup {
                headroom: group.headroom,
                zones: zones.collect(),
                refused_priorities: group.refused_priorities.clone(),
            }
        });
        NewNodes { replacements: self.replacements.iter().map(like).collect(), groups: groups.collect() }
    }
}

/// Each priority among these pods, with each group that a limit, a back-off or that priority keeps from growing for it.
fn refusals<'a>(world: &'a World, templates: &'a NodeTemplates, pods: &[&'a Pod]) -> Vec<(Option<i32>, &'a NodeGroup)> {
    let mut simulators = world.autoscalers().scale_up_simulators(templates);
    let mut refusals = Vec::new();
    for (priority, pod) in pods.iter().map(|pod| (pod.spec.priority, *pod)).collect::<BTreeMap<_, _>>() {
        let options = simulators.iter_mut().flat_map(|simulator| simulator.options(pod));
        let refusing =
            options.filter(|option| option.obstacle.as_ref().is_some_and(|one| one.stops_scale_up() == Some(true)));
        refusals.extend(refusing.map(|option| (priority, option.group)));
    }
    refusals
}
