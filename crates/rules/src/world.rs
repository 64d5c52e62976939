//! Everything that the engine's rules may look at.

use std::{
    any::Any,
    sync::{Arc, OnceLock},
};

use jiff::{SignedDuration, Timestamp};
use nodewise_autoscalers::{
    Autoscalers, Autoscaling, NodeGroups, RemovalSimulator, cluster_autoscaler::ClusterAutoscaler, karpenter::Karpenter,
};
use nodewise_findings::Gap;
use nodewise_host_rules::{Host, why_no_kubelet};
use nodewise_model::{Cluster, InstanceTypes, Node, Table, node_context, node_layout::LABELS_WITHOUT_AGENT};
use nodewise_placement::Scheduler;
use nodewise_proto::{
    AgentTask,
    v1::{
        DaemonSetRequests, Decision, NodeBoots, NodeContext, NodeStorage, NodeUsage, Observation, Report,
        ShutdownRecord,
    },
};

use crate::{
    HistoryLimits, Memos, NodeReport, Silence,
    evictions::{EvictedPod, Evictions},
    node_data::LocalVolumes,
};

/// A cluster, its nodes' reports and its past, at one moment. A clone costs a few pointer copies.
#[derive(Clone, Debug, Default)]
pub struct World {
    pub cluster: Cluster,
    /// By node, under the empty namespace.
    pub reports: Table<NodeReport>,
    /// When each node's agent was last heard from, by the aggregator's clock. Apart from the reports, so that a
    /// heartbeat makes no rule run again.
    pub heard: Table<Timestamp>,
    /// How each node's emptyDirs, writable layers and logs have filled.
    pub usage: Table<NodeUsage>,
    /// Pods that a watch saw being evicted in the last minutes, by namespace and UID. Such a pod can
    /// leave the cluster between two views.
    pub evicted_pods: Table<EvictedPod>,
    pub agents: Agents,
    pub past: Past,
    pub options: Arc<WorldOptions>,
    pub now: Timestamp,
    /// Whether a pod that would hold an idle node is reported on a busy one too. A manifest is judged so, since it
    /// outlasts today's load.
    pub judges_busy_nodes: bool,
    derived: Derived,
}

/// What is worked out from a world when it is first needed.
#[derive(Clone, Debug, Default)]
struct Derived {
    autoscaling: OnceLock<Arc<Autoscaling>>,
    others: Memos,
}

/// Where reports come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Agents {
    /// From a dump's `hosts/` folder, if it has one.
    #[default]
    Copied,
    /// Nowhere: the API is read directly.
    Absent,
    /// Nowhere: the aggregator was installed without agents.
    Disabled,
    /// From agents, which have been able to connect since this time.
    Expected { since: Timestamp },
}

/// What the aggregator remembers. A dump has no past unless it is a snapshot.
#[derive(Clone, Debug, Default)]
pub struct Past {
    pub since: Option<Timestamp>,
    pub limits: Arc<HistoryLimits>,
    /// Oldest first.
    pub decisions: Arc<Vec<Decision>>,
    /// Oldest first: one for each change.
    pub daemon_set_requests: Arc<Vec<DaemonSetRequests>>,
    /// By node, under the empty namespace; oldest first. They outlive the Node.
    pub shutdowns: Table<Vec<ShutdownRecord>>,
    /// By node, under the empty namespace. They outlive the Node too.
    pub boots: Table<NodeBoots>,
    pub evictions: Evictions,
}

impl Past {
    /// How many of each node's records `shutdowns` holds.
    pub const MAX_SHUTDOWNS_PER_NODE: usize = 5;
}

/// What the operator told nodewise.
#[derive(Clone, Debug, Default)]
pub struct WorldOptions {
    /// Autoscaler flags without their dashes, which override those read or assumed.
    pub autoscaler_flags: Vec<(String, String)>,
    /// An earlier dump of the same cluster.
    pub baseline: Option<Cluster>,
    pub silences: Vec<Silence>,
    /// The cloud's machine types and prices. Empty if none were given.
    pub instance_types: Arc<InstanceTypes>,
    /// Why the aggregator could not read the instance types again, as a sentence for every answer.
    pub instance_types_problem: Option<String>,
}

impl World {
    /// After this long without a word from its agent, a node's report no longer counts.
    pub const SILENT_AFTER: SignedDuration = SignedDuration::from_secs(90);

    /// A cluster with no reports and no past.
    pub fn new(cluster: Cluster, now: Timestamp) -> Self {
        Self { cluster, now, ..Self::default() }
    }

    /// The autoscalers, their settings and the node groups. Worked out once, so edit only a [`World::fork`].
    pub fn autoscaling(&self) -> &Autoscaling {
        let discover = || Arc::new(Autoscaling::discover(&self.cluster, &self.options.autoscaler_flags, self.now));
        self.derived.autoscaling.get_or_init(discover)
    }

    pub fn autoscalers(&self) -> Autoscalers<'_> {
        Autoscalers::new(self.autoscaling(), &self.cluster, self.now).with_instance_types(&self.options.instance_types)
    }

    pub fn cluster_autoscaler(&self) -> ClusterAutoscaler<'_> {
        self.autoscalers().cluster_autoscaler
    }

    pub fn karpenter(&self) -> Karpenter<'_> {
        self.autoscalers().karpenter
    }

    pub fn node_groups(&self) -> &NodeGroups {
        &self.autoscaling().groups
    }

    /// The cluster, indexed for placing pods as Cluster Autoscaler does.
    pub fn scheduler(&self) -> Arc<Scheduler> {
        self.memo(|| self.cluster_autoscaler().scheduler())
    }

    /// Cluster Autoscaler's simulation, with the pending pods placed. `scheduler` must be its own for this world.
    pub(crate) fn removal_simulator<'a>(&'a self, scheduler: &'a Scheduler) -> RemovalSimulator<'a> {
        let autoscaler = self.cluster_autoscaler();
        autoscaler.removal_simulator(scheduler, &self.memo(|| autoscaler.place_pending_pods(scheduler)))
    }

    /// Works a value out once for this world. The value's type is the key.
    pub(crate) fn memo<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        self.derived.others.get(make)
    }

    /// A copy to edit, with nothing worked out yet.
    pub fn fork(&self) -> Self {
        Self { derived: Derived::default(), ..self.clone() }
    }

    /// Takes what was worked out for an earlier world, where nothing that it rests on has changed since.
    pub fn inherit_from(&self, earlier: &Self) {
        let still_holds = |known: &&Arc<Autoscaling>| {
            Arc::ptr_eq(&self.options, &earlier.options)
                && known.still_holds((&earlier.cluster, earlier.now), (&self.cluster, self.now))
        };
        if let Some(known) = earlier.derived.autoscaling.get().filter(still_holds) {
            self.derived.autoscaling.get_or_init(|| Arc::clone(known));
        }
        if self.cluster.volumes.is_same(&earlier.cluster.volumes) {
            self.derived.others.inherit::<LocalVolumes>(&earlier.derived.others);
        }
    }

    /// Unlike a clone, this copy also shares what is worked out later.
    pub fn shared(&self) -> Self {
        self.autoscaling();
        self.with_reports_of(self)
    }

    /// This world with the reports and samples of another. All that is worked out for either copy serves both.
    ///
    /// Most reports are replaced within a minute, so a world that is kept for long takes those of an empty world.
    pub fn with_reports_of(&self, other: &Self) -> Self {
        let derived = Derived { autoscaling: self.derived.autoscaling.clone(), others: self.derived.others.shared() };
        Self {
            reports: other.reports.clone(),
            heard: other.heard.clone(),
            usage: other.usage.clone(),
            derived,
            ..self.clone()
        }
    }

    /// Whether agents report to this source, and this node can run one.
    pub fn expects_report(&self, node: &Node) -> bool {
        matches!(self.agents, Agents::Expected { .. }) && can_run_agent(node)
    }

    /// Whether a node's agent did report, and has stopped.
    pub fn is_silent(&self, node: &str) -> bool {
        self.heard.named(node).is_some_and(|heard| self.is_long_ago(heard))
    }

    /// The nodes whose agent is silent, in name order.
    pub fn silent_nodes(&self) -> impl Iterator<Item = &str> {
        self.heard.with_names("").filter(|(_, heard)| self.is_long_ago(heard)).map(|(node, _)| node)
    }

    /// Whether it is over [`Self::SILENT_AFTER`] ago in whole seconds, so that the engine need look only once in each.
    pub(crate) fn is_long_ago(&self, heard: &Timestamp) -> bool {
        self.now.as_second() - heard.as_second() > Self::SILENT_AFTER.as_secs()
    }

    /// A node's current report, or why there is none. For what its pods hold on disk, use [`Self::with_host`].
    pub fn report(&self, node: &str) -> Result<&Report, Gap> {
        match (self.reports.named(node), self.agents) {
            (Some(_), _) if self.is_silent(node) => Err(Gap::AgentSilent),
            (Some(latest), _) => Ok(&latest.report),
            (None, _) if self.cluster.nodes.named(node).is_some_and(|node| !can_run_agent(node)) => {
                Err(Gap::NodeRunsNoAgent)
            }
            (None, Agents::Disabled) => Err(Gap::AgentsDisabled),
            (None, Agents::Copied) => Err(Gap::NodeFilesAbsent),
            (None, Agents::Absent) => Err(Gap::NoAgents),
            (None, Agents::Expected { .. }) => Err(Gap::AgentNotReported),
        }
    }

    /// What a node's current report observed, where it found a kubelet; else why not.
    pub fn observation(&self, node: &str) -> Result<&Observation, Gap> {
        match &self.report(node)?.observation {
            Some(observation) if observation.kubelet.is_some() => Ok(observation),
            Some(observation) => Err(why_no_kubelet(observation)),
            None => Err(Gap::AgentLacksObservation),
        }
    }

    /// The storage in a node's current report, or why there is none.
    pub fn storage(&self, node: &str) -> Result<&NodeStorage, Gap> {
        match self.observation(node)? {
            seen if seen.is_outdated(AgentTask::StorageScan) => Err(Gap::AgentTaskDown(AgentTask::StorageScan)),
            seen => seen.storage.as_ref().ok_or(Gap::StorageNotScanned),
        }
    }

    /// What the node's agent is told. `None` while the pods are not known.
    pub fn node_context(&self, node: &str) -> Option<NodeContext> {
        let observed = self.reports.named(node).and_then(|latest| latest.report.observation.as_ref());
        node_context::build(&self.cluster, node, observed, self.now)
    }

    /// Calls `judge` with what the node's agent sees, but with the cluster's pods as they are now.
    pub fn with_host<T>(&self, node: &str, judge: impl FnOnce(&Host) -> T) -> Result<T, Gap> {
        self.observation(node)?;
        let observation = &self.reports.named(node).and_then(NodeReport::whole_observation).unwrap_or_default();
        let context = self.node_context(node);
        let host = Host::new(node, observation, context.as_ref(), self.now);
        host.map(|host| judge(&host)).ok_or_else(|| why_no_kubelet(observation))
    }
}

/// Every virtual-kubelet provider taints its node, whatever labels it gives it.
fn can_run_agent(node: &Node) -> bool {
    LABELS_WITHOUT_AGENT.iter().all(|(key, value)| node.metadata.label(key) != Some(value))
        && node.taint("virtual-kubelet.io/provider").is_none()
}
