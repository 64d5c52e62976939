//! What one Event, condition or taint means. Karpenter's fixed messages are parsed here and nowhere else.

use nodewise_model::Timestamp;
use nodewise_proto::{time::from_proto, v1::Decision};

#[derive(Clone, Copy, Debug)]
pub(super) struct Step<'a> {
    pub decision: &'a Decision,
    pub meaning: Meaning<'a>,
    pub time: Timestamp,
    /// The NodeClaim and the node that it is about. Either may be empty.
    pub claim: &'a str,
    pub node: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning<'a> {
    Created,
    /// The machine was bought, or its node has registered.
    Starting,
    /// It cannot be disrupted yet. That is news only if it lasts beyond the launch.
    Uninitialized,
    /// The node is launched to replace another, which is disrupted for this reason.
    Replacing {
        reason: &'a str,
    },
    Initialized,
    LaunchFailed,
    /// A pod is expected to run there.
    Nominated,

    Drifted {
        cause: &'a str,
    },
    /// It was picked for consolidation, which is checked again before anything is done.
    Candidate {
        needs_replacement: bool,
        hourly_saving: &'a str,
    },
    Rejected,
    /// A disruption began.
    Marked {
        reason: &'a str,
    },
    /// Its NodeClaim was deleted. The reason may be empty.
    Deleting {
        reason: &'a str,
    },
    /// The drain waits for something.
    Waiting,
    /// The drain will be forced at this time.
    Deadline {
        time: &'a str,
    },
    Drained,
    /// It says only that a removal is under way, and is no proof that Karpenter is behind it.
    Leaving,
    Evicted {
        reason: &'a str,
    },
    /// A pod was deleted in spite of its budget or annotation.
    Forced,

    /// Something that Karpenter says again for as long as it holds, such as why a node stays.
    Notice,
    /// Bookkeeping, which is left out.
    Routine,
    /// Another autoscaler's decision, or a kind that this release does not know.
    Other,
}

/// Whether a decision is bookkeeping that no entry shows.
pub(in crate::karpenter) fn is_routine(decision: &Decision) -> bool {
    meaning(decision) == Meaning::Routine
}

impl<'a> Step<'a> {
    pub fn of(decision: &'a Decision) -> Self {
        let meaning = meaning(decision);
        let (claim, node) = match (&decision.subject, meaning) {
            (_, Meaning::Other) => ("", ""),
            (_, Meaning::Nominated) => {
                let named = |prefix| decision.message.split([' ', ',']).find_map(|word| word.strip_prefix(prefix));
                (named("nodeclaim/").unwrap_or_default(), named("node/").unwrap_or_default())
            }
            (Some(subject), _) if subject.kind == "NodeClaim" => (subject.name.as_str(), decision.node.as_str()),
            _ => ("", decision.node.as_str()),
        };
        Self { decision, meaning, time: from_proto(decision.time).unwrap_or_default(), claim, node }
    }

    /// When a step that was repeated first happened.
    pub fn first_time(&self) -> Timestamp {
        from_proto(self.decision.first_time).unwrap_or(self.time)
    }

    pub fn is_about(&self, kind: &str) -> bool {
        self.decision.subject.as_ref().is_some_and(|subject| subject.kind == kind)
    }

    /// `namespace/name`, for a step that is about a pod.
    pub fn pod(&self) -> Option<String> {
        let subject = self.decision.subject.as_ref().filter(|_| self.is_about("Pod"))?;
        Some(format!("{}/{}", subject.namespace, subject.name))
    }

    /// Karpenter publishes most Events twice, on the Node and on its NodeClaim. This is the same for both.
    pub fn twin_key(&self) -> (&'a str, &'a str) {
        let text = match self.meaning {
            Meaning::Deleting { reason } => reason,
            _ => &self.decision.message,
        };
        (&self.decision.kind, text)
    }
}

fn meaning(decision: &Decision) -> Meaning<'_> {
    let message = decision.message.as_str();
    let after = |marker: &str| message.rsplit_once(marker).map_or("", |(_, rest)| rest);
    // Releases before 1.1 add the method, as in `Underutilized/Replace`.
    let stated_reason = after(": ").split('/').next().unwrap_or_default();
    let is_about_pool = decision.subject.as_ref().is_some_and(|subject| subject.kind == "NodePool");
    match decision.kind.as_str() {
        "NodeClaimCreated" => Meaning::Created,
        "NodeClaimLaunched" | "Launched" | "Registered" | "DisruptionWaitingReadiness" => Meaning::Starting,
        "DisruptionLaunching" => Meaning::Replacing { reason: stated_reason },
        "NodeClaimInitialized" | "Initialized" => Meaning::Initialized,
        "NodeClaimLaunchFailed" | "InsufficientCapacityError" | "NodeClassNotReady" => Meaning::LaunchFailed,
        "Nominated" => Meaning::Nominated,

        "NodeClaimDrifted" => Meaning::Drifted { cause: &decision.reason },
        "ConsolidationCandidate" => Meaning::Candidate {
            needs_replacement: message.contains("replace: "),
            hourly_saving: after("(savings: ").trim_end_matches(')'),
        },
        "ConsolidationRejected" => Meaning::Rejected,
        "NodeClaimDisruptionReason" => Meaning::Marked { reason: &decision.reason },
        "DisruptionTerminating" => Meaning::Deleting { reason: stated_reason },
        "NodeClaimDeleting" => Meaning::Deleting { reason: &decision.reason },
        "TerminatingOnInterruption" => Meaning::Deleting { reason: "Interrupted" },
        "FailedDraining" | "AwaitingVolumeDetachment" => Meaning::Waiting,
        "TerminationGracePeriodExpiring" => Meaning::Deadline { time: after(" by ") },
        "NodeClaimDrained" | "NodeClaimInstanceTerminating" | "Drained" | "VolumesDetached" => Meaning::Drained,
        "MarkedForDeletion" => Meaning::Leaving,
        "Evicted" => Meaning::Evicted { reason: stated_reason },
        "Disrupted" => Meaning::Forced,

        "DisruptionBlocked" if message.contains("isn't initialized") => Meaning::Uninitialized,
        "DisruptionBlocked" if message.contains("marked for deletion") => Meaning::Leaving,
        "DisruptionBlocked"
        | "Unconsolidatable"
        | "FailedScheduling"
        | "NoCompatibleInstanceTypes"
        | "NodeRepairBlocked" => Meaning::Notice,
        "NodeClaimConsolidatable" | "Finalized" => Meaning::Routine,
        _ if message.starts_with("Status condition transitioned") => {
            match is_about_pool && message.contains("-> False") {
                true => Meaning::Notice,
                false => Meaning::Routine,
            }
        }
        _ => Meaning::Other,
    }
}
