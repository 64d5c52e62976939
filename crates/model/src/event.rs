//! Events and the status ConfigMap, which autoscalers and the scheduler publish.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Meta, ObjectReference, RefusedBy,
    redact::{redact, redact_document, redacted},
};

const RELEVANT_REASONS: &[&str] = &[
    "FailedAttachVolume",
    "FailedCreatePodSandBox",
    "FailedMapVolume",
    "FailedMount",
    "FailedScheduling",
    "NetworkNotReady",
    "ProvisioningFailed",
    "Shutdown",
    "VolumeMismatch",
];

/// An Event of either API group.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Event {
    pub metadata: Meta,
    #[serde(alias = "regarding")]
    pub involved_object: ObjectReference,
    /// The second object, such as the pod that preempted the first.
    pub related: Option<Box<ObjectReference>>,
    pub r#type: String,
    pub reason: String,
    #[serde(alias = "note")]
    pub message: String,
    #[serde(alias = "deprecatedSource")]
    pub source: EventSource,
    #[serde(alias = "reportingController")]
    pub reporting_component: String,
    #[serde(alias = "deprecatedCount")]
    pub count: i32,
    #[serde(alias = "deprecatedFirstTimestamp")]
    pub first_timestamp: Option<Timestamp>,
    #[serde(alias = "deprecatedLastTimestamp")]
    pub last_timestamp: Option<Timestamp>,
    pub event_time: Option<Timestamp>,
    pub series: EventSeries,
}

impl Event {
    /// The component that reported the Event.
    pub fn component(&self) -> &str {
        if self.source.component.is_empty() { &self.reporting_component } else { &self.source.component }
    }

    pub fn first_time(&self) -> Option<Timestamp> {
        self.first_timestamp.or(self.event_time).or(self.metadata.creation_timestamp)
    }

    pub fn last_time(&self) -> Option<Timestamp> {
        self.series.last_observed_time.or(self.last_timestamp).or_else(|| self.first_time())
    }

    /// The webhook or policy that refused an eviction, if the Event says so. The API server records nothing itself, but
    /// autoscalers and upgraders quote its answer, each with a reason of its own.
    pub fn eviction_refused_by(&self) -> Option<RefusedBy<'_>> {
        let refuser = RefusedBy::find_in(&self.message)?;
        // What follows the name is the webhook's own text, which may speak of evictions when it refuses anything else.
        let (context, _) = self.message.split_once(refuser.name())?;
        let said = format!("{} {context}", self.reason).to_ascii_lowercase();
        (self.reason != "FailedCreate" && (said.contains("evict") || said.contains("drain"))).then_some(refuser)
    }

    /// Redacts the text of an Event that rules read. Other Events are never stored, so they skip this cost.
    pub(crate) fn prune(&mut self) {
        if self.is_relevant() {
            redact(&mut self.reason);
            redact(&mut self.message);
        } else {
            self.message.clear();
        }
    }

    /// Whether the reason or the reporter is one that tells of a pod's eviction.
    pub fn may_tell_of_eviction(&self) -> bool {
        const REASONS: &[&str] = &["Evicted", "EvictedByVPA", "Preempted", "Preempting", "TaintManagerEviction"];
        self.involved_object.kind == "Pod"
            && (REASONS.contains(&self.reason.as_str()) || self.component().contains("descheduler"))
    }

    pub(crate) fn is_relevant(&self) -> bool {
        ["cluster-autoscaler", "karpenter"].iter().any(|name| self.component().contains(name))
            || self.eviction_refused_by().is_some()
            || self.may_tell_of_eviction()
            || RELEVANT_REASONS.contains(&self.reason.as_str())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EventSource {
    pub component: String,
    /// The node, in a kubelet's Event.
    pub host: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EventSeries {
    pub count: i32,
    pub last_observed_time: Option<Timestamp>,
}

/// Cluster Autoscaler's status. No other ConfigMap is kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigMap {
    pub metadata: Meta,
    pub data: StatusData,
}

impl ConfigMap {
    pub(crate) fn is_relevant(&self) -> bool {
        self.metadata.name == "cluster-autoscaler-status"
            || self.metadata.annotation("cluster-autoscaler.kubernetes.io/last-updated").is_some()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StatusData {
    pub status: String,
}

impl StatusData {
    /// A cloud's error in the status may quote a credential. YAML is redacted value by value, so that it still parses.
    pub(crate) fn redact(&mut self) {
        let as_text = redacted(&self.status);
        if as_text == self.status {
            return;
        }
        // The autoscaler writes no aliases, and with them a few bytes in each of many ConfigMaps could take minutes.
        let options = serde_saphyr::options! { budget: serde_saphyr::budget! { max_aliases: 0 } };
        self.status = match crate::yaml::parse(&self.status, options) {
            Ok(mut document @ Value::Object(_)) if !self.status.trim_start().starts_with("Cluster-autoscaler") => {
                redact_document(&mut document);
                document.to_string()
            }
            _ => as_text,
        };
    }
}
