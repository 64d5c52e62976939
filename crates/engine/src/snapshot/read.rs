//! Reads the documents of a snapshot into a world.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use nodewise_dump::limits::MAX_DOCUMENT;
use nodewise_model::{
    ApiProblem, Coverage, Kind, Omissions,
    redact::{redacted, without_quotation},
    size::TooMany,
};
use nodewise_proto::{
    json::Json,
    v1::{Decision, NodeBoots, NodeUsage, ShutdownRecord},
};
use nodewise_rules::{Agents, NodeReport, World};
use serde_json::Value;

use super::format::{FORMAT_VERSION, Header, Part, Stale};
use crate::kind_coverage;

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("this snapshot has format version {0}, and this release reads up to {FORMAT_VERSION}: upgrade nodewise")]
    TooNew(u64),
    #[error("this snapshot is cut off before its end: take or copy it again")]
    CutOff,
    #[error("this snapshot is damaged: {0}")]
    Damaged(#[from] serde_json::Error),
    #[error("a document of this snapshot is too large: {0}")]
    TooLarge(#[from] TooMany),
}

/// Takes in the parts of a snapshot that are not Kubernetes objects.
#[derive(Default)]
pub(crate) struct Reader {
    pub now: Option<Timestamp>,
    /// `None` if no snapshot was read.
    pub absent_namespaces: Option<Vec<String>>,
    /// What the snapshot's source could not read.
    pub unreadable: Vec<String>,
    awaiting_end: bool,
}

impl Reader {
    pub fn add(&mut self, json: &[u8], world: &mut World) -> Result<(), Problem> {
        MAX_DOCUMENT.check(json)?;
        let document: Value = serde_json::from_slice(json)?;
        if let Some(version) = document["formatVersion"].as_u64().filter(|version| *version > FORMAT_VERSION) {
            return Err(Problem::TooNew(version));
        }
        let past = &mut world.past;
        match serde_json::from_value(document)? {
            Part::Snapshot(header) => self.start(*header, world)?,
            Part::Report { received, heard, message: report } => {
                let latest = NodeReport::new(message(report)?, received);
                let node = latest.report.node.clone();
                world.reports.insert("", &node, Arc::new(latest));
                if let Some(heard) = heard {
                    world.heard.insert("", &node, Arc::new(heard));
                }
            }
            Part::Decision { message: decision } => {
                // Earlier releases wrote an Event's text as it was.
                let decision: Decision = message(decision)?;
                Arc::make_mut(&mut past.decisions).push(Decision { message: redacted(&decision.message), ..decision });
            }
            Part::DaemonSetRequests { message: requests } => {
                Arc::make_mut(&mut past.daemon_set_requests).push(message(requests)?);
            }
            Part::ShutdownRecord { message: record } => {
                let record: ShutdownRecord = message(record)?;
                let node = record.node.clone();
                let mut records = past.shutdowns.remove("", &node).unwrap_or_default();
                Arc::make_mut(&mut records).push(record);
                past.shutdowns.insert("", &node, records);
            }
            Part::NodeBoots { message: boots } => {
                let boots: Arc<NodeBoots> = Arc::new(message(boots)?);
                past.boots.insert("", &boots.node, Arc::clone(&boots));
            }
            Part::NodeUsage { message: usage } => {
                let usage: Arc<NodeUsage> = Arc::new(message(usage)?);
                world.usage.insert("", &usage.node, Arc::clone(&usage));
            }
            Part::Eviction { message: eviction } => drop(past.evictions.add(message(eviction)?)),
            Part::End => self.awaiting_end = false,
        }
        Ok(())
    }

    pub fn check_whole(&self) -> Result<(), Problem> {
        if self.awaiting_end { Err(Problem::CutOff) } else { Ok(()) }
    }

    /// Whether the objects that are being read are a snapshot's, whose header has said how much was collected.
    pub fn is_inside_snapshot(&self) -> bool {
        self.awaiting_end
    }

    fn start(&mut self, header: Header, world: &mut World) -> Result<(), Problem> {
        self.awaiting_end = true;
        self.now = Some(header.now);
        self.unreadable = header.caveats.values().map(|caveat| without_secrets(caveat)).collect();

        let is_of_first_release = header.coverage.is_empty();
        let mut kinds: BTreeMap<Kind, Coverage> = untyped_coverage(&header).collect();
        for coverage in header.coverage {
            kinds.extend(kind_coverage::from_proto(&message(coverage)?));
        }
        // Another dump may have brought a kind that this snapshot lacks.
        for (kind, coverage) in kinds.into_iter().filter(|(_, coverage)| *coverage != Coverage::Absent) {
            world.cluster.set_coverage(kind, coverage);
        }
        self.absent_namespaces = Some(header.absent_namespaces);

        world.past.since = header.history_since;
        world.past.limits = header.history_limits;
        if is_of_first_release && header.history_since.is_some() {
            // It kept a history, but recorded no evictions in it.
            Arc::make_mut(&mut world.past.limits).evictions_removed_until = Some(header.now);
        }
        world.agents = header.agents_expected_since.map_or(Agents::Copied, |since| Agents::Expected { since });
        let options = Arc::make_mut(&mut world.options);
        options.autoscaler_flags = header.autoscaler_flags;
        options.silences = header.silences;
        options.instance_types = header.instance_types;
        options.instance_types_problem = header.instance_types_problem;
        Ok(())
    }
}

/// The coverage as release 0.1.0 wrote it.
fn untyped_coverage(header: &Header) -> impl Iterator<Item = (Kind, Coverage)> {
    header.kinds.iter().filter_map(|(name, reason)| {
        let kind = Kind::of("", name)?;
        let coverage = match header.stale.get(name) {
            Some(Stale { since, reason }) => Coverage::Stale { since: *since, problem: untyped_problem(reason, kind) },
            None if !reason.is_empty() => Coverage::Unavailable(untyped_problem(reason, kind)),
            None if kind.is_namespaced() => Coverage::without(Omissions {
                namespaces: header.absent_namespaces.iter().cloned().collect(),
                ..Omissions::default()
            }),
            None => Coverage::Whole,
        };
        Some((kind, coverage))
    })
}

/// Release 0.1.0 stored a problem only as one of these four sentences. They are part of the format, so they stay as
/// they are here when the wording of [`ApiProblem`] changes.
fn untyped_problem(sentence: &str, kind: Kind) -> ApiProblem {
    match sentence {
        "the cluster is still being listed: ask again in a moment" => ApiProblem::Syncing,
        "the API server rejects the credentials: log in again, or check the token" => ApiProblem::Unauthenticated,
        _ if sentence.starts_with("permission to list and watch ") => ApiProblem::Denied(kind),
        _ => {
            let detail = sentence.strip_prefix("the API server cannot be read (");
            let detail = detail.and_then(|rest| rest.strip_suffix("): check it and the way to it"));
            ApiProblem::Other(detail.unwrap_or(sentence).into())
        }
    }
}

/// Release 0.1.0 let a parser quote the value that it refused.
fn without_secrets(caveat: &str) -> String {
    let is_from_parser = ["could not be read: ", "not valid YAML: "].iter().any(|words| caveat.contains(words));
    if is_from_parser { without_quotation(caveat) } else { redacted(caveat) }
}

fn message<M: prost::Name + Default>(value: Value) -> serde_json::Result<M> {
    serde_json::from_value(value).map(|Json(message)| message)
}
