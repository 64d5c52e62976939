//! The documents of a snapshot that are not Kubernetes objects.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use nodewise_model::InstanceTypes;
use nodewise_rules::{HistoryLimits, Silence};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(super) const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all_fields = "camelCase")]
pub(super) enum Part {
    Snapshot(Box<Header>),
    Report { received: Timestamp, heard: Option<Timestamp>, message: Value },
    Decision { message: Value },
    DaemonSetRequests { message: Value },
    ShutdownRecord { message: Value },
    NodeBoots { message: Value },
    NodeUsage { message: Value },
    Eviction { message: Value },
    End,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Header {
    pub format_version: u64,
    pub now: Timestamp,
    pub history_since: Option<Timestamp>,
    pub history_limits: Arc<HistoryLimits>,
    pub agents_expected_since: Option<Timestamp>,
    /// A `KindCoverage` for each kind, as protobuf JSON. Release 0.1.0 has only `kinds` and `stale`.
    pub coverage: Vec<Value>,
    /// For each kind that was not absent: empty if it was listed, and otherwise the sentence that says why not.
    pub kinds: BTreeMap<String, String>,
    pub absent_namespaces: Vec<String>,
    /// The values say what could not be read. The keys only tell them apart.
    pub caveats: BTreeMap<String, String>,
    /// Keyed by kind.
    pub stale: BTreeMap<String, Stale>,
    pub autoscaler_flags: Vec<(String, String)>,
    pub silences: Vec<Silence>,
    pub instance_types: Arc<InstanceTypes>,
    pub instance_types_problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stale {
    /// When the objects were last known to be current.
    pub since: Timestamp,
    pub reason: String,
}
