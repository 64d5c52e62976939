//! The data that is lost when a node is removed, or that a fix puts at risk.

use std::{collections::BTreeSet, rc::Rc};

use nodewise_autoscalers::{Change, Effect, Scaler, cluster_autoscaler::utilization::Utilization};
use nodewise_findings::{
    Found,
    fix::{self, Risk},
};
use nodewise_model::{Kind, Node, Pod, annotations::SCALE_DOWN_DISABLED, owner, units};
use nodewise_placement::PodSearch;
use nodewise_proto::v1::{DataAtRisk, Subject, data_at_risk};
use rustc_hash::FxHashMap;

use crate::{
    World,
    node_data::{self, NodesWithLastingData},
};

/// The id of the rule that reports a local volume on a node that will be removed.
pub(super) const LOCAL_VOLUME_RULE: &str = "local-volume-at-risk";

/// What a change puts at risk on one of the nodes that it reaches.
pub(crate) fn on_node(effect: &Effect, world: &World, node: &Node) -> Vec<DataAtRisk> {
    let pods = || world.cluster.pods_on(node.name()).filter(|pod| !pod.is_finished());
    let mut data = match effect {
        Effect::Harmless => return Vec::new(),
        Effect::EvictsPods(target) => {
            let evicted = pods().filter(|pod| is_pod_of(world, pod, target));
            let of_pod = |pod| node_data::host_paths(&world.cluster, pod).chain(node_data::empty_dirs(world, pod));
            evicted.flat_map(of_pod).collect()
        }
        Effect::IgnoresLocalStorage => pods().flat_map(|pod| node_data::host_paths(&world.cluster, pod)).collect(),
        _ => Vec::new(),
    };
    data.extend(unguarded_data(world, node));
    data
}

/// Makes a change the fix of a finding about one node. The finding gathers what is at risk from all its nodes.
pub(super) fn add_fix_for_node(found: &mut Found, change: Change, world: &World, node: &Node) {
    found.at_risk(on_node(&change.effect, world, node)).steps(change.steps);
}

/// Makes a change the fix of a finding, with what it puts at risk in the whole cluster.
pub(super) fn add_fix(found: &mut Found, change: Change, risks: &mut Risks) {
    found.at_risk(risks.of(&change.effect).0.iter().cloned()).steps(change.steps);
}

/// The hostPaths and local volumes that go with an autoscaled node, and that do not themselves keep it.
fn unguarded_data(world: &World, node: &Node) -> Vec<DataAtRisk> {
    let autoscalers = world.autoscalers();
    let Some(autoscaler) = autoscalers.of_node(node.name()) else { return Vec::new() };
    let pods = world.cluster.pods_on(node.name()).filter(|pod| !pod.is_finished());
    let host_paths = pods.flat_map(|pod| {
        node_data::host_paths(&world.cluster, pod).filter(|_| !autoscaler.keeps_node_for_host_paths(pod))
    });
    host_paths.chain(unguarded_local_volumes(world, node)).collect()
}

/// An autoscaler looks at pods and not at volumes, so only a pod that uses a local volume can keep its node.
pub(super) fn unguarded_local_volumes<'a>(world: &'a World, node: &'a Node) -> impl Iterator<Item = DataAtRisk> + 'a {
    let is_guarded = |volume: &DataAtRisk| {
        let mut users =
            world.cluster.pods_on(node.name()).filter(|pod| !pod.is_finished() && node_data::uses(pod, volume));
        let autoscalers = world.autoscalers();
        autoscalers
            .of_node(node.name())
            .is_some_and(|autoscaler| users.any(|pod| autoscaler.keeps_node_for_local_volume(pod)))
    };
    node_data::local_volumes(world, node).into_iter().filter(move |volume| !is_guarded(volume))
}

/// A sentence for the scale-down verdict of a node that would take data with it.
pub(super) fn warning(world: &World, node: &Node) -> Option<String> {
    let data = unguarded_data(world, node);
    let has_volume = data.iter().any(|data| data.kind() == data_at_risk::Kind::LocalVolume);
    let rule = if has_volume { format!(" ({LOCAL_VOLUME_RULE})") } else { String::new() };
    let named = units::list(data.iter().map(fix::describe_data), 3);
    (!data.is_empty()).then(|| format!("Removing it loses data{rule}: {named}."))
}

fn is_pod_of(world: &World, pod: &Pod, target: &Subject) -> bool {
    pod.metadata.namespace == target.namespace
        && match target.kind == Kind::Pod.name() {
            true => pod.metadata.name == target.name,
            false => owner::workload_of(&world.cluster, pod) == *target,
        }
}

/// Finds what changes put at risk in the whole cluster, and remembers it, since many nodes offer the same change.
pub(super) struct Risks<'a> {
    world: &'a World,
    by_effect: FxHashMap<Effect, Rc<(Vec<DataAtRisk>, Risk)>>,
    pub pods: PodSearch<'a>,
}

impl<'a> Risks<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, by_effect: FxHashMap::default(), pods: PodSearch::new(&world.cluster) }
    }

    /// All the data, and its summary.
    pub fn of(&mut self, effect: &Effect) -> Rc<(Vec<DataAtRisk>, Risk)> {
        if let Some(known) = self.by_effect.get(effect) {
            return Rc::clone(known);
        }
        let world = self.world;
        let nodes = self.nodes_reached_by(effect).into_iter().filter_map(|name| world.cluster.nodes.named(name));
        let data: Vec<DataAtRisk> = nodes.flat_map(|node| on_node(effect, world, node)).collect();
        let risk = Risk::of(&data);
        Rc::clone(self.by_effect.entry(effect.clone()).or_insert(Rc::new((data, risk))))
    }

    fn nodes_reached_by(&mut self, effect: &Effect) -> BTreeSet<&'a str> {
        let (world, cluster) = (self.world, &self.world.cluster);
        let names_with_data = &NodesWithLastingData::of(world).0;
        let with_data = || names_with_data.iter().filter_map(|name| cluster.nodes.named(name));
        let of_cluster_autoscaler = || {
            with_data().filter(|node| {
                world.node_groups().scaler_of(node.name()).is_cluster_autoscaler()
                    && node.metadata.annotation(SCALE_DOWN_DISABLED) != Some("true")
            })
        };
        let is_idle = |node: &&Node| {
            let utilization = Utilization::of(world.cluster_autoscaler(), node);
            !utilization.is_too_high() || utilization.flags_to_get_under_threshold().is_some()
        };
        match effect {
            Effect::Harmless => BTreeSet::new(),
            Effect::EvictsPods(pod) if pod.kind == Kind::Pod.name() => {
                cluster.pods.get(&pod.namespace, &pod.name).map(|pod| &*pod.node_name).into_iter().collect()
            }
            Effect::EvictsPods(Subject { namespace, kind, name }) => {
                self.pods.of_workload(namespace, kind, name).iter().map(|pod| &*pod.node_name).collect()
            }
            Effect::LoosensBudget(_) if names_with_data.is_empty() => BTreeSet::new(),
            Effect::LoosensBudget(Subject { namespace, name, .. }) => {
                let pods =
                    cluster.budgets.get(namespace, name).into_iter().flat_map(|budget| self.pods.of_budget(budget));
                pods.map(|pod| &*pod.node_name).collect()
            }
            Effect::FreesNode(name) => cluster.nodes.named(name).map(Node::name).into_iter().collect(),
            Effect::FreesGroup(group) => {
                with_data().map(Node::name).filter(|node| world.node_groups().group_name(node) == group).collect()
            }
            Effect::FreesKarpentersNodes => with_data()
                .map(Node::name)
                .filter(|node| world.node_groups().scaler_of(node) == Scaler::Karpenter)
                .collect(),
            Effect::FreesIdleNodes => of_cluster_autoscaler().filter(is_idle).map(Node::name).collect(),
            Effect::FreesAnyNode | Effect::IgnoresLocalStorage => of_cluster_autoscaler().map(Node::name).collect(),
        }
    }
}
