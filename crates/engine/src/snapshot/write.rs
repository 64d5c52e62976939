//! Writes a view as a snapshot.

use std::{collections::BTreeMap, sync::Arc};

use nodewise_dump::{LATER_SNAPSHOT_API_VERSION, SNAPSHOT_API_VERSION};
use nodewise_model::{Coverage, Kind, redact::redacted};
use nodewise_proto::json::Json;
use nodewise_rules::{Agents, World, evictions};
use serde::Serialize;
use serde_json::Value;

use super::format::{FORMAT_VERSION, Header, Part, Stale};
use crate::{View, kind_coverage};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    api_version: &'static str,
    #[serde(flatten)]
    part: Part,
}

/// The lines of a view's snapshot, without their line ends.
pub(crate) fn lines(view: &View) -> impl Iterator<Item = serde_json::Result<Vec<u8>>> {
    let World { cluster, reports, heard, past, .. } = &view.world;
    let line = |part: serde_json::Result<Part>| {
        let is_later = matches!(part, Ok(Part::Eviction { .. } | Part::NodeBoots { .. }));
        let api_version = if is_later { LATER_SNAPSHOT_API_VERSION } else { SNAPSHOT_API_VERSION };
        serde_json::to_vec(&Line { api_version, part: part? })
    };
    let reports = reports.iter().map(|latest| {
        let heard = heard.named(&latest.report.node).copied();
        Ok(Part::Report { received: latest.received, heard, message: value(&latest.whole())? })
    });
    let decisions = past.decisions.iter().map(|decision| Ok(Part::Decision { message: value(decision)? }));
    let requests =
        past.daemon_set_requests.iter().map(|requests| Ok(Part::DaemonSetRequests { message: value(requests)? }));
    let shutdowns = past.shutdowns.iter().flatten().map(|record| Ok(Part::ShutdownRecord { message: value(record)? }));
    let boots = past.boots.iter().map(|boots| Ok(Part::NodeBoots { message: value(boots)? }));
    let usage = view.world.usage.iter().map(|usage| Ok(Part::NodeUsage { message: value(usage)? }));
    let evictions: Vec<_> = evictions::all(&view.world).iter().cloned().collect();
    let evictions = evictions.into_iter().map(|eviction| Ok(Part::Eviction { message: value(&eviction)? }));
    let others = reports.chain(decisions).chain(requests).chain(shutdowns).chain(boots).chain(usage).chain(evictions);
    [line(header(view).map(Box::new).map(Part::Snapshot))]
        .into_iter()
        .chain(Kind::ALL.iter().flat_map(|kind| cluster.objects(*kind)).map(|object| object.to_json()))
        .chain(others.chain([Ok(Part::End)]).map(line))
}

fn header(View { world, provenance, .. }: &View) -> serde_json::Result<Header> {
    let cluster = &world.cluster;
    let coverage = Kind::ALL.iter().map(|kind| value(&kind_coverage::to_proto(cluster, *kind, usize::MAX)));
    // The command line of 0.1.0 reads the coverage from these two, also when it asks a newer aggregator.
    let (mut kinds, mut stale) = (BTreeMap::new(), BTreeMap::new());
    for kind in Kind::ALL {
        let reason = match cluster.coverage(*kind) {
            Coverage::Absent => continue,
            Coverage::Unavailable(problem) => problem.to_string(),
            Coverage::Stale { since, problem } => {
                stale.insert(kind.to_string(), Stale { since: *since, reason: problem.to_string() });
                String::new()
            }
            Coverage::Whole | Coverage::Partial(_) | Coverage::NotServed => String::new(),
        };
        kinds.insert(kind.to_string(), reason);
    }
    let flags = world.options.autoscaler_flags.iter();
    Ok(Header {
        format_version: FORMAT_VERSION,
        now: world.now,
        history_since: world.past.since,
        history_limits: Arc::clone(&world.past.limits),
        agents_expected_since: if let Agents::Expected { since } = world.agents { Some(since) } else { None },
        coverage: coverage.collect::<Result<_, _>>()?,
        kinds,
        absent_namespaces: cluster.absent_namespaces().iter().cloned().collect(),
        caveats: provenance.unreadable().map(|problem| (problem.clone(), problem.clone())).collect(),
        autoscaler_flags: flags.map(|(name, value)| (name.clone(), redacted(value))).collect(),
        stale,
        silences: world.options.silences.clone(),
        instance_types: Arc::clone(&world.options.instance_types),
        instance_types_problem: world.options.instance_types_problem.clone(),
    })
}

fn value<M: prost::Name>(message: &M) -> serde_json::Result<Value> {
    serde_json::to_value(Json(message))
}
