//! What keeps Cluster Autoscaler from growing a group, whatever the pod. Mirrors `filterValidScaleUpNodeGroups`.

use std::collections::HashMap;

use nodewise_model::{Kind, Node, SignedDuration};
use nodewise_placement::Nodes;

use super::{
    eligibility, events, gpus,
    install::Install,
    settings::Settings,
    setup::ClusterAutoscaler,
    status::{self, Scope},
    value::GpuLimit,
};
use crate::{
    autoscaler::capacity,
    groups::{NodeGroup, Scaler},
    missing_evidence::{Influence, missing_kind},
    node_templates::NodeTemplate,
    scale_up_obstacle::ScaleUpObstacle,
};

/// For this long, an unready node counts as one that is still starting.
const STARTUP_TIME: SignedDuration = SignedDuration::from_mins(15);

pub(super) struct ScaleUpLimits<'a> {
    autoscaler: ClusterAutoscaler<'a>,
    nodes: &'a Nodes,
    /// By the autoscaler's name for a group.
    statuses: HashMap<String, Scope>,
    /// The same for the latest failure that an Event reports.
    failures: HashMap<&'a str, &'a str>,
    /// Each limit on the whole cluster, with how much is left once the nodes on their way have joined.
    left: Vec<(Total<'a>, i64)>,
}

/// Something that a flag limits the cluster's total of.
#[derive(Clone, Copy)]
enum Total<'a> {
    Nodes,
    Cores,
    Memory,
    Gpus(&'a str),
}

impl Total<'_> {
    fn flag(self) -> &'static str {
        match self {
            Self::Nodes => "max-nodes-total",
            Self::Cores => "cores-total",
            Self::Memory => "memory-total",
            Self::Gpus(_) => "gpu-total",
        }
    }

    fn of(self, node: &Node, settings: &Settings) -> i64 {
        match self {
            Self::Nodes => 1,
            _ if node.metadata.label("type") == Some("virtual-kubelet") => 0,
            Self::Cores => capacity(node, "cpu"),
            Self::Memory => capacity(node, "memory"),
            Self::Gpus(name) if gpus::type_of(node, settings) != Some(name) => 0,
            Self::Gpus(_) => gpus::resource(node, settings).map_or(0, |resource| capacity(node, resource)),
        }
    }
}

impl<'a> ScaleUpLimits<'a> {
    /// `nodes` are those that the templates' positions refer to.
    pub fn of(autoscaler: ClusterAutoscaler<'a>, nodes: &'a Nodes, groups: &[(&NodeGroup, &[NodeTemplate])]) -> Self {
        let ClusterAutoscaler { cluster, settings, .. } = autoscaler;
        let status = status::find(cluster).and_then(|map| status::read(map).ok()).unwrap_or_default();
        let statuses = status.node_groups.into_iter().map(|group| (group.name.clone(), group)).collect();
        let mut limits =
            Self { autoscaler, nodes, statuses, failures: events::scale_up_failures(cluster), left: vec![] };

        let unregistered =
            groups.iter().filter(|(group, _)| limits.is_growing(group)).filter_map(|(group, templates)| {
                let count = (group.size?.target as usize).saturating_sub(group.nodes.len());
                Some((&nodes[templates.first()?.as_simulated], count as i64))
            });
        let counted: Vec<(&Node, i64)> = cluster.nodes.iter().map(|node| (node, 1)).chain(unregistered).collect();
        let of_nodes = (settings.max_nodes > 0).then_some((Total::Nodes, settings.max_nodes.into()));
        let of_machines =
            [(Total::Cores, settings.cores.max), (Total::Memory, settings.memory_gib.max.saturating_mul(1 << 30))];
        let of_gpus = settings.gpus.iter().map(|GpuLimit(name, range)| (Total::Gpus(name), range.max));
        for (total, max) in of_nodes.into_iter().chain(of_machines).chain(of_gpus) {
            let used = counted.iter().map(|(node, count)| total.of(node, settings).saturating_mul(*count));
            limits.left.push((total, used.fold(max, i64::saturating_sub)));
        }
        limits
    }

    /// Whether the group has been asked for nodes that are still expected. Mirrors `GetUpcomingNodes`.
    pub fn is_growing(&self, group: &NodeGroup) -> bool {
        let ClusterAutoscaler { cluster, settings, now, .. } = self.autoscaler;
        let status = self.statuses.get(&group.id).filter(|status| status.scale_up.status == "InProgress");
        let Some((status, size)) = status.zip(group.size) else { return false };
        let is_starting = |node: &Node| {
            let is_young = node.metadata.creation_timestamp.is_some_and(|at| now.duration_since(at) < STARTUP_TIME);
            is_young && eligibility::is_unready(node, settings)
        };
        let started = group.nodes.iter().filter_map(|name| cluster.nodes.named(name)).filter(|node| !is_starting(node));
        size.target as usize > started.count() + status.health.node_counts.long_unregistered as usize
    }

    /// What is sure to stop the group comes before what may.
    pub fn obstacle(&self, group: &NodeGroup, template: Option<&NodeTemplate>) -> Option<ScaleUpObstacle> {
        match group.scaler {
            Scaler::Assumed if !self.autoscaler.install.is_found() => Some(ScaleUpObstacle::NoAutoscalerFound),
            Scaler::OneOfSeveral => Some(ScaleUpObstacle::MissingEvidence(eligibility::unknown_owner(self.autoscaler))),
            _ => self.stop(group, template).or_else(|| self.doubt(group, template)),
        }
    }

    fn stop(&self, group: &NodeGroup, template: Option<&NodeTemplate>) -> Option<ScaleUpObstacle> {
        let ClusterAutoscaler { install, settings, is_halted, .. } = self.autoscaler;
        let (status, unreported) = (self.statuses.get(&group.id), Scope::default());
        let Scope { health, scale_up, .. } = status.unwrap_or(&unreported);
        // A node that is not known adds to no total but that of nodes.
        let unknown = Node::default();
        let node = template.map_or(&unknown, |template| &self.nodes[template.as_simulated]);
        let passed = self.left.iter().find(|(total, left)| total.of(node, settings) > *left.max(&0));
        Some(if matches!(install, Install::Workload { scaled_to_zero: true, .. }) {
            ScaleUpObstacle::AutoscalerStopped
        } else if is_halted {
            ScaleUpObstacle::ClusterUnhealthy
        } else if scale_up.status == "Backoff" {
            let reported = Some(scale_up.backoff_info.error()).filter(|error| !error.is_empty());
            let of_event = || self.failures.get(group.id.as_str()).map(|message| (*message).into());
            ScaleUpObstacle::BackedOff(reported.or_else(of_event).unwrap_or_default())
        } else if health.status == "Unhealthy" {
            ScaleUpObstacle::GroupUnhealthy
        } else if group.size.is_some_and(|size| size.target >= size.max) {
            ScaleUpObstacle::MaxSizeReached
        } else if let Some((total, _)) = passed {
            ScaleUpObstacle::LimitReached(settings.cite(total.flag()))
        } else {
            let never_registered = Some(health.node_counts.long_unregistered).filter(|count| *count > 0);
            ScaleUpObstacle::NodesNeverRegister(never_registered?)
        })
    }

    fn doubt(&self, group: &NodeGroup, template: Option<&NodeTemplate>) -> Option<ScaleUpObstacle> {
        let ClusterAutoscaler { cluster, settings, .. } = self.autoscaler;
        let unmirrored = settings.unmirrored.iter().find(|flag| {
            matches!(flag.influence, Influence::Anything | Influence::Placement)
                || flag.name == "capacity-quotas-enabled"
        });
        // Only the status shows a back-off, and every node counts towards the totals.
        let status = cluster.coverage(Kind::ConfigMap);
        let lacking =
            [(Kind::ConfigMap, !status.is_listed() || status.is_stale()), (Kind::Node, !cluster.has_all(Kind::Node))];
        // A cloud's provider can build a template by itself.
        let sample = template.filter(|_| group.object.is_some()).and_then(|one| cluster.nodes.named(&one.sample));
        Some(if group.size.is_none() {
            ScaleUpObstacle::NotKnownToBeAutoscaled
        } else if let Some(flag) = unmirrored {
            ScaleUpObstacle::UnmirroredFlag(flag.name.clone())
        } else if let Some((kind, _)) = lacking.into_iter().find(|(_, is_lacking)| *is_lacking) {
            ScaleUpObstacle::MissingEvidence(missing_kind(cluster, kind))
        } else {
            sample.filter(|node| node.spec.unschedulable).map(|_| ScaleUpObstacle::OnlyCordonedNodes)?
        })
    }
}
