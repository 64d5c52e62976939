//! The conditions in an object's status.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Rare, redact::redact};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    pub r#type: String,
    /// `True`, `False` or `Unknown`.
    pub status: String,
    pub reason: String,
    /// Empty, except where a pod is not scheduled or is disrupted, or a budget could not be worked out.
    pub message: String,
    pub last_transition_time: Option<Timestamp>,
    /// Used only to work out when a dump was taken. A [`Cluster`](crate::Cluster) clears it, so that a node's heartbeat
    /// does not make rules run again.
    pub(crate) last_heartbeat_time: Option<Timestamp>,
}

impl Condition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }

    pub(crate) fn latest_time(&self) -> Option<Timestamp> {
        self.last_heartbeat_time.max(self.last_transition_time)
    }

    pub(crate) fn prune(&mut self) {
        if self.reason.contains(|character: char| !character.is_ascii_alphanumeric()) {
            redact(&mut self.reason);
        }
        if matches!(&*self.r#type, "PodScheduled" | "DisruptionTarget") || self.reason == "SyncFailed" {
            redact(&mut self.message);
        } else {
            self.message = String::new();
        }
    }

    /// The condition of this type in a status.
    pub fn find<'a>(conditions: &'a [Self], r#type: &str) -> Option<&'a Self> {
        conditions.iter().find(|condition| condition.r#type == r#type)
    }
}

/// The conditions of a pod that rules read.
///
/// Nearly every pod has `Ready` and none of the others. So `Ready` is stored inline, and such a pod needs no allocation
/// for its conditions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Vec<ListedCondition<'de>>", into = "Vec<Condition>")]
pub struct PodConditions {
    /// Whether the `Ready` condition is true.
    pub is_ready: bool,
    /// Whether it is false. A pod that has not started has no such condition, and is neither ready nor unready.
    pub is_unready: bool,
    /// When the pod last became ready or unready. `None` means unknown: the aggregator of an earlier release dropped
    /// this time from ready pods, so its snapshots lack it.
    pub ready_transition_time: Option<Timestamp>,
    others: Rare<[Condition]>,
}

impl PodConditions {
    const OTHER_TYPES: [&str; 4] =
        ["DisruptionTarget", "PodReadyToStartContainers", "PodResizePending", "PodScheduled"];

    /// Finds `DisruptionTarget`, `PodResizePending`, a `PodScheduled` that is not true, or the
    /// `PodReadyToStartContainers` of a pod that is not ready.
    pub fn find(&self, r#type: &str) -> Option<&Condition> {
        debug_assert!(Self::OTHER_TYPES.contains(&r#type), "{type} is not among a pod's stored conditions");
        Condition::find(&self.others, r#type)
    }

    pub(crate) fn latest_time(&self) -> Option<Timestamp> {
        self.others.iter().map(Condition::latest_time).fold(self.ready_transition_time, Ord::max)
    }
}

/// A pod's condition as it stands in the text. Few are kept, so only those are copied and have their times parsed.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "struct Condition")]
struct ListedCondition<'a> {
    #[serde(borrow)]
    r#type: Cow<'a, str>,
    #[serde(borrow)]
    status: Cow<'a, str>,
    #[serde(borrow)]
    reason: Cow<'a, str>,
    #[serde(borrow)]
    message: Cow<'a, str>,
    #[serde(borrow)]
    last_transition_time: Option<Text<'a>>,
    last_heartbeat_time: Option<Timestamp>,
}

/// serde borrows a `Cow` only where it is a field's whole type.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl ListedCondition<'_> {
    fn transition_time(&self) -> Result<Option<Timestamp>, jiff::Error> {
        self.last_transition_time.as_ref().map(|Text(time)| time.parse()).transpose()
    }

    fn pruned(&self) -> Result<Condition, jiff::Error> {
        let [r#type, status, reason, message] =
            [&self.r#type, &self.status, &self.reason, &self.message].map(|text| text.to_string());
        let (last_transition_time, last_heartbeat_time) = (self.transition_time()?, self.last_heartbeat_time);
        let mut condition = Condition { r#type, status, reason, message, last_transition_time, last_heartbeat_time };
        condition.prune();
        Ok(condition)
    }
}

impl TryFrom<Vec<ListedCondition<'_>>> for PodConditions {
    type Error = jiff::Error;

    fn try_from(all: Vec<ListedCondition>) -> Result<Self, jiff::Error> {
        let ready = all.iter().find(|condition| condition.r#type == "Ready");
        let is_ready = ready.is_some_and(|ready| ready.status == "True");
        let is_read = |condition: &&ListedCondition| {
            Self::OTHER_TYPES.contains(&&*condition.r#type)
                && !(condition.r#type == "PodScheduled" && condition.status == "True")
                && !(condition.r#type == "PodReadyToStartContainers" && is_ready)
        };
        let others: Box<[Condition]> =
            all.iter().filter(is_read).map(ListedCondition::pruned).collect::<Result<_, _>>()?;
        Ok(Self {
            is_ready,
            is_unready: ready.is_some_and(|ready| ready.status == "False"),
            ready_transition_time: ready.map_or(Ok(None), ListedCondition::transition_time)?,
            others: others.into(),
        })
    }
}

impl From<PodConditions> for Vec<Condition> {
    fn from(PodConditions { is_ready, is_unready, ready_transition_time, others }: PodConditions) -> Self {
        let ready = (is_ready || is_unready || ready_transition_time.is_some()).then(|| Condition {
            r#type: "Ready".into(),
            status: if is_ready {
                "True"
            } else if is_unready {
                "False"
            } else {
                "Unknown"
            }
            .into(),
            last_transition_time: ready_transition_time,
            ..Condition::default()
        });
        others.iter().cloned().chain(ready).collect()
    }
}
