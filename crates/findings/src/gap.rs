//! Why something was not checked.

use std::{collections::BTreeSet, fmt, sync::Arc};

use nodewise_model::{ApiProblem, Coverage, Kind, Omissions, units};
use nodewise_proto::AgentTask;

/// The evidence that was lacking. It names no node, so that equal gaps on many nodes become one.
///
/// It is displayed as a sentence that gives the cause and the next step. Logic reads the value, never that sentence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    // The cluster's objects.
    Api(ApiProblem),
    /// The rule ran as if there were no objects of a kind that the dump lacks.
    KindAssumedEmpty(Kind),
    /// A verdict needs a kind that was not listed. Without a problem, a dump lacks it.
    KindNeeded(Kind, Option<ApiProblem>),
    KindPartial(Kind, Arc<Omissions>),
    /// A verdict needs a kind as it is now, and its watch has failed.
    KindStale(Kind, ApiProblem),
    /// A dump lacks some of the kinds of admission webhooks and policies.
    AdmissionAbsent,
    NodesAbsent,
    CsiNodesAbsent,
    NamespacesAbsent {
        names: BTreeSet<String>,
        max_named: usize,
    },
    /// Manifests are judged alone.
    NoCluster,
    NoNodes,
    NoNodeSelected,
    NoZoneLabels,
    NoEarlierRequests,
    /// Nothing shows whether a node's group belongs to the chosen autoscaler or to one of the others.
    SeveralAutoscalers {
        chosen: String,
        others: Vec<String>,
    },
    /// The rule rests on a scale-down verdict that is absent. These are the cause and the message of its caveat.
    NoVerdict {
        cause: String,
        reason: String,
    },

    // The node's agent, or the copy of its files.
    NodeFilesAbsent,
    NoAgents,
    AgentsDisabled,
    NodeRunsNoAgent,
    AgentNotReported,
    AgentSilent,
    AgentTaskDown(AgentTask),
    AgentLacksRule,
    AgentLacksObservation,
    /// A gap as an agent worded it. The agent may be of another release, with causes that this one does not know.
    Reported {
        cause: String,
        reason: String,
    },

    // What the node shows. A `problem` is the reader's own account of what it could not read.
    NoKubelet {
        problem: String,
    },
    Unreadable {
        problem: String,
    },
    UnreadableManifest {
        path: String,
        problem: String,
    },
    /// Only some versions of the kubelet refuse the setting, and the node's is not known to be among them.
    KubeletMayRefuse {
        setting: String,
    },
    KubeletWouldNotStart,
    KubeletSettingsUnseen,
    ManifestsNotScanned,
    StorageNotScanned,
    NeedsLiveNode,
    StaticPodUrl,
    OnlyMirrorPods,
    PodsUnknown,
    PodsKnownInPart,
    OnlyStaticPods,
    PodListOutdated,
    PriorityClassesUnknown {
        manifest: String,
    },
    DeletedFilesOff,
    MountProbesOff,
    MountsNotProbed,
    /// A walk of what a limit applies to did not count everything.
    CountedInPart {
        what: String,
        problem: String,
    },

    // Shutdowns.
    CsiDriverPodUnknown {
        driver: String,
    },
    KubeletLockUnseen,
    LogindLimitNotYetRaised,
    /// `bus_problem` says why logind could not be asked either, if that was tried.
    NoLogindFiles {
        bus_problem: Option<String>,
    },
    NoShutdownHistory,
    ShutdownRecordAwaited,
    ShutdownSeenInPart,

    // nodewise itself.
    RuleNotRunYet,
    RulePanicked,
}

impl Gap {
    /// The gap that a kind leaves when its coverage is not complete.
    pub fn of_kind(kind: Kind, coverage: &Coverage) -> Self {
        match coverage {
            Coverage::Partial(omissions) => Self::KindPartial(kind, Arc::clone(omissions)),
            Coverage::Stale { problem, .. } => Self::KindStale(kind, problem.clone()),
            _ => Self::KindNeeded(kind, coverage.problem().cloned()),
        }
    }

    /// The value of `NotChecked.cause`. These are part of the API, and docs/api.md lists them.
    pub fn cause(&self) -> &str {
        match self {
            Self::Api(problem) | Self::KindNeeded(_, Some(problem)) | Self::KindStale(_, problem) => {
                Self::cause_of(problem)
            }
            Self::KindPartial(..) | Self::PodsKnownInPart => "kind-partial",
            Self::KindAssumedEmpty(_)
            | Self::KindNeeded(_, None)
            | Self::AdmissionAbsent
            | Self::NodesAbsent
            | Self::CsiNodesAbsent => "kind-absent",
            Self::NamespacesAbsent { .. } => "namespace-absent",
            Self::NoCluster => "needs-cluster",
            Self::NoNodes | Self::NoNodeSelected => "no-nodes",
            Self::NodeFilesAbsent | Self::NoAgents | Self::AgentsDisabled | Self::NodeRunsNoAgent => "no-agent",
            Self::AgentNotReported | Self::AgentSilent => "agent-silent",
            Self::AgentTaskDown(_) => "agent-degraded",
            Self::AgentLacksRule | Self::AgentLacksObservation => "agent-too-old",
            Self::Reported { cause, .. } | Self::NoVerdict { cause, .. } => cause,
            Self::NoKubelet { .. } => "no-kubelet",
            Self::KubeletMayRefuse { .. } | Self::KubeletSettingsUnseen => "ambiguous",
            Self::KubeletWouldNotStart => "unreadable",
            Self::Unreadable { .. }
            | Self::UnreadableManifest { .. }
            | Self::StaticPodUrl
            | Self::OnlyMirrorPods
            | Self::NoLogindFiles { .. } => "unreadable",
            Self::NeedsLiveNode | Self::KubeletLockUnseen | Self::LogindLimitNotYetRaised => "needs-live-node",
            Self::PodsUnknown | Self::OnlyStaticPods | Self::PodListOutdated | Self::PriorityClassesUnknown { .. } => {
                "needs-cluster"
            }
            Self::NoEarlierRequests | Self::NoShutdownHistory => "needs-history",
            Self::DeletedFilesOff | Self::MountProbesOff => "opt-in",
            Self::MountsNotProbed | Self::CountedInPart { .. } | Self::ShutdownSeenInPart => "seen-in-part",
            Self::NoZoneLabels | Self::SeveralAutoscalers { .. } | Self::CsiDriverPodUnknown { .. } => "ambiguous",
            Self::ManifestsNotScanned | Self::StorageNotScanned | Self::ShutdownRecordAwaited | Self::RuleNotRunYet => {
                "not-yet"
            }
            Self::RulePanicked => "rule-failed",
        }
    }

    /// The cause for a kind that cannot be listed, which is also that kind's state in `Basis.coverage`.
    pub fn cause_of(problem: &ApiProblem) -> &'static str {
        match problem {
            ApiProblem::Syncing => "syncing",
            _ if problem.is_refusal() => "denied",
            _ => "failing",
        }
    }

    /// The one kind that the gap is about, if there is one.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Api(ApiProblem::Denied(kind))
            | Self::KindAssumedEmpty(kind)
            | Self::KindNeeded(kind, _)
            | Self::KindPartial(kind, _)
            | Self::KindStale(kind, _) => Some(*kind),
            Self::NodesAbsent => Some(Kind::Node),
            Self::CsiNodesAbsent => Some(Kind::CSINode),
            _ => None,
        }
    }

    pub fn unreadable(problem: &str) -> Self {
        Self::Unreadable { problem: problem.into() }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sentence: &str = match self {
            Self::Api(problem) => &problem.to_string(),
            Self::KindAssumedEmpty(kind) => &format!("the dump has no {kind} objects, so none are assumed"),
            Self::KindNeeded(kind, Some(problem)) => &format!("no {kind} could be read: {problem}"),
            Self::KindNeeded(kind, None) => &format!(
                "the dump has no {kind}; add the output of `kubectl get --raw {}`, or give --assume-empty {} if there \
                 are none",
                kind.list_path(),
                kind.plural()
            ),
            Self::KindPartial(kind, omissions) => &describe_partial(*kind, omissions),
            Self::KindStale(kind, problem) => &format!("the {} are out of date, because {problem}", kind.plural()),
            Self::AdmissionAbsent => &format!(
                "admission webhooks and policies were not collected; add the output of `kubectl get --raw \
                 /apis/admissionregistration.k8s.io/v1/KIND` for each of {}",
                units::list(Kind::ADMISSION.iter().map(|kind| kind.plural()), usize::MAX)
            ),
            Self::NodesAbsent => "the dump has no Node objects",
            Self::CsiNodesAbsent => {
                "no CSINode says whether in-tree volumes are translated: add `kubectl get csinodes`"
            }
            Self::NamespacesAbsent { names, max_named } => {
                &format!("the dump has nothing from namespace {}", units::list(names, *max_named))
            }
            Self::NoCluster => "it needs a cluster's nodes: give a kube context, --server or --from",
            Self::NoNodes => "there is no node to look at",
            Self::NoNodeSelected => "there is no such node: check the selector, or that the dump has nodes",
            Self::NoZoneLabels => "a class names zones, and no node has a zone label: set topology.kubernetes.io/zone",
            Self::NoEarlierRequests => {
                "nothing shows earlier requests: dump controllerrevisions too, or give --baseline DUMP"
            }
            Self::SeveralAutoscalers { chosen, others } => &format!(
                "{} runs Cluster Autoscaler too, and nothing shows that the group belongs to {chosen}; choose one with \
                 --autoscaler-flag workload=NAMESPACE/NAME, and name any group that it discovers with \
                 --autoscaler-flag nodes=MIN:MAX:GROUP",
                units::list(others, 3)
            ),

            Self::NodeFilesAbsent => {
                "the dump has no files from the node: copy them to hosts/NODE/, or use `nodewise snapshot`"
            }
            Self::NoAgents => {
                "no agent looks at the node, or its aggregator is out of reach: install nodewise, or allow port-forward"
            }
            Self::AgentsDisabled => "nodewise is installed without agents: the chart value agent.enabled adds them",
            Self::NodeRunsNoAgent => "Fargate, virtual and Windows nodes run no agent",
            Self::AgentNotReported => {
                "the node's agent has not reported: check its pod with `kubectl -n nodewise get pods -o wide`"
            }
            Self::AgentSilent => {
                "the node's agent has stopped reporting: check its pod with `kubectl -n nodewise get pods -o wide`"
            }
            Self::AgentTaskDown(task) => &format!(
                "the agent's {} task is not working: see `nodewise findings --rule agent-degraded`",
                task.name()
            ),
            Self::AgentLacksRule => "the node's agent is older than this rule: upgrade it",
            Self::AgentLacksObservation => "the node's report holds no observation: upgrade its agent",
            Self::Reported { reason, .. } | Self::NoVerdict { reason, .. } => reason,

            Self::NoKubelet { problem } | Self::Unreadable { problem } => problem,
            Self::UnreadableManifest { path, problem } => &format!("cannot check {path}: {problem}"),
            Self::KubeletMayRefuse { setting } => &format!(
                "some kubelets refuse {setting} as it is given, and this one's version is unknown or newer than those \
                 that nodewise knows: compare it with that version's reference"
            ),
            Self::KubeletWouldNotStart => {
                "the kubelet would refuse what is on disk: see `nodewise findings --rule kubelet-config-invalid`"
            }
            Self::KubeletSettingsUnseen => {
                "the kubelet's files were written after it started and before nodewise first read them: compare them \
                 with `kubectl get --raw /api/v1/nodes/NODE/proxy/configz`"
            }
            Self::ManifestsNotScanned => "the static pod manifests have not been read yet",
            Self::StorageNotScanned => {
                "the agent has not finished its first look at the node's storage: ask again in a moment"
            }
            Self::NeedsLiveNode => "a copy does not show this: run the agent on the node",
            Self::StaticPodUrl => {
                "the kubelet also takes static pods from a URL, which is not read: check their source"
            }
            Self::OnlyMirrorPods => {
                "some static pods are known only by their mirror pods, whose priority the kubelet may not use"
            }
            Self::PodsUnknown => {
                "the node's pods are not known: connect the agent to its aggregator, or add them to the dump"
            }
            Self::PodsKnownInPart => {
                "some of the node's pods may be missing: the answer's notes say which, and how to collect them"
            }
            Self::OnlyStaticPods => {
                "only static pods are known, since no list of the node's pods was had from the cluster"
            }
            Self::PodListOutdated => {
                "a pod's folder is newer than the last pod list: connect the agent to its aggregator"
            }
            Self::PriorityClassesUnknown { manifest } => &format!(
                "the priority in {manifest} depends on the cluster's PriorityClasses, which are not known: compare it \
                 with `kubectl get priorityclasses`"
            ),
            Self::DeletedFilesOff => {
                "it is opt-in: run the agent with --deleted-files (chart value agent.deletedFiles), which needs \
                 SYS_PTRACE"
            }
            Self::MountProbesOff => {
                "a network or FUSE mount that nothing uses can hang unseen: run the agent with --probe-mounts (chart \
                 value agent.probeMounts)"
            }
            Self::MountsNotProbed => {
                "some mounts are not probed yet, or cannot be: FUSE without allow_other answers only its owner, and a \
                 probe that is stuck holds up the rest"
            }
            Self::CountedInPart { what, problem } => &format!("{what} is counted in part: {problem}"),

            Self::CsiDriverPodUnknown { driver } => {
                &format!("no pod on the node was recognised as the CSI driver {driver}: check that it stops last")
            }
            Self::KubeletLockUnseen => {
                "the kubelet's lock was not checked: `systemd-inhibit --list` on the node shows it, and so does a \
                 running agent"
            }
            Self::LogindLimitNotYetRaised => {
                "logind's files allow too little time, but no running kubelet was seen, and one raises the limit when \
                 it starts: run `nodewise-agent inspect` on the node"
            }
            Self::NoLogindFiles { bus_problem: None } => {
                "logind's files were not found: copy etc/systemd and usr/lib/systemd/logind.conf.d from the node"
            }
            Self::NoLogindFiles { bus_problem: Some(problem) } => {
                &format!("logind has no files on the node, and {problem}")
            }
            Self::NoShutdownHistory => "only the aggregator has shutdown records: ask it, or use `nodewise snapshot`",
            Self::ShutdownRecordAwaited => "the node has booted, and its agent has not yet sent the record",
            Self::ShutdownSeenInPart => {
                "the last shutdown was not seen in full: `nodewise shutdown verify NODE` lists the gaps"
            }

            Self::RuleNotRunYet => "it has not run yet: ask again in a moment",
            Self::RulePanicked => "the rule failed, which is a bug in nodewise: please report it, with the log",
        };
        formatter.write_str(sentence)
    }
}

fn describe_partial(kind: Kind, omissions: &Omissions) -> String {
    let Omissions { namespaces, unnamed_namespaces, objects, unnamed_objects } = omissions;
    let plural = kind.plural();
    let mut parts = Vec::new();
    if *unnamed_namespaces {
        parts.push(format!("the dump has the {plural} of only some namespaces"));
    } else if !namespaces.is_empty() {
        parts.push(format!("the dump lacks the {plural} of namespace {}", units::list(namespaces, 3)));
    }
    if !objects.is_empty() {
        parts.push(format!("{kind} {} is missing or cannot be read", units::list(omissions.object_names(), 3)));
    } else if *unnamed_objects {
        parts.push(format!("some {plural} cannot be read"));
    }
    format!("{}; collect them all with `kubectl get --raw {}`", parts.join(", and "), kind.list_path())
}
