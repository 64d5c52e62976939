//! What one check of a shutdown found: violations, and gaps in what the agent saw.

use nodewise_proto::{
    Verdict,
    v1::{ShutdownCheck, Subject},
};

/// What went wrong, without the particulars of one shutdown.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// A pod of this workload exited before a pod that needed it.
    TooEarly(Subject),
    /// A pod of this workload lasted until its deadline.
    Killed(Subject),
    /// With the volume's CSI driver, if it has one.
    LeftMounted(String),
    /// The node went down before the kubelet had finished its stages.
    CutShort,
    /// There was no graceful shutdown, since it was turned off.
    NotConfigured,
    /// There was no graceful shutdown, although it was turned on.
    NotGraceful,
    /// There was no graceful shutdown, and it is not known whether it was turned on.
    NoStagesRun,
    /// By the kubelet's log, a pod of this workload had not stopped at its deadline.
    Overran(Subject),
    /// systemd could not unmount something, or hung on it.
    UnmountFailed,
    /// systemd killed a unit of this name at its timeout. All containers share one name.
    UnitTimedOut(String),
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub fault: Fault,
    /// What was seen in this shutdown, for a person to read.
    pub evidence: String,
}

/// Why a check can neither pass nor fail. Pods are named `namespace/name`.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RecordGap {
    #[error("the shutdown was called off")]
    Cancelled,
    #[error("the kubelet ran no stages")]
    NoStages,
    #[error("the agent saw no shutdown: it was not running, or could not reach logind")]
    NotWatched,
    #[error("there is no agent's record, and the journal alone does not show that all was well")]
    NoAgent,
    #[error("the journal does not show whether the kubelet ran its stages: they were off, or it logs below -v=1")]
    NoKubeletLines,
    #[error("the journal does not show how the boot ended")]
    NoEndInJournal,
    #[error("the journal lacks part of the shutdown")]
    JournalIncomplete,
    #[error("the journal ends while {subject} is being stopped")]
    StillStopping { subject: String },
    #[error("the journal does not show whether {pod} was killed, or its sandbox took all of its short grace to stop")]
    KilledOrSlow { pod: String },
    #[error("the kubelet's configuration was not known, so there was no plan")]
    NoPlan,
    #[error("whether the kubelet finished is known only once the node has booted again")]
    NotBootedAgain,
    #[error("the kubelet keeps no record with GracefulNodeShutdownBasedOnPodPriority off")]
    NoKubeletStateFile,
    /// With the agent's account of what it could not read.
    #[error("{0}")]
    Unreadable(String),
    #[error("{pod} was not in the plan, so its deadline is not known")]
    NotInPlan { pod: String },
    #[error("{pod} had gone when the watch began, which was after its deadline")]
    GoneBeforeWatch { pod: String },
    #[error("{pod} was still running when the watch ended, at {offset}")]
    StillRunning { pod: String, offset: String },
    #[error("it was not seen whether {provider} outlasted {users}")]
    OrderNotSeen { provider: String, users: String },
    #[error("{volume} was still mounted when the watch ended")]
    StillMounted { volume: String },
}

#[derive(Debug, Default)]
pub struct CheckResult {
    pub violations: Vec<Violation>,
    pub gaps: Vec<RecordGap>,
}

impl CheckResult {
    pub fn gap(gap: RecordGap) -> Self {
        Self { gaps: vec![gap], ..Self::default() }
    }

    pub fn violation(fault: Fault, evidence: impl Into<String>) -> Self {
        Self { violations: vec![Violation { fault, evidence: evidence.into() }], ..Self::default() }
    }

    pub fn verdict(&self) -> Verdict {
        match (self.violations.is_empty(), self.gaps.is_empty()) {
            (false, _) => Verdict::Failed,
            (true, false) => Verdict::Unknown,
            (true, true) => Verdict::Passed,
        }
    }

    pub fn to_proto(&self, name: &str) -> ShutdownCheck {
        ShutdownCheck {
            name: name.into(),
            verdict: self.verdict().as_str().into(),
            violations: self.violations.iter().map(|violation| violation.evidence.clone()).collect(),
            gaps: self.gaps.iter().map(ToString::to_string).collect(),
        }
    }
}
