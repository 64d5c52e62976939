//! Evictions, kept with their samples after the pods and the Events that told of them are gone.

use jiff::Timestamp;
use nodewise_model::{ApiProblem, Kind};
use nodewise_proto::{time::from_proto, v1::Eviction};
use nodewise_rules::{
    World,
    evictions::{self, Evictions},
};
use prost::Message;
use rusqlite::{Connection, params};

use super::database;

pub fn load(connection: &Connection) -> rusqlite::Result<Evictions> {
    let all: Vec<Eviction> = database::bodies(connection, "SELECT body FROM evictions ORDER BY time, id", [])?;
    Ok(all.into_iter().collect())
}

/// Adds to `recorded` what a world shows that `before` did not, and returns the records that this made or changed.
pub fn changes(recorded: &mut Evictions, world: &World, before: Option<&World>, cutoff: Timestamp) -> Vec<Eviction> {
    // Until everything is listed, a pod or its workload would be taken for gone. Then all that was put off is looked at.
    if Kind::ALL.iter().any(|kind| world.cluster.coverage(*kind).problem() == Some(&ApiProblem::Syncing)) {
        return Vec::new();
    }
    let before = before.filter(|before| before.cluster.has_coverage_of(&world.cluster));
    let seen = evictions::seen(world, before).into_iter();
    let kept = seen.filter(|eviction| from_proto(eviction.time) >= Some(cutoff));
    kept.filter_map(|eviction| recorded.add(eviction)).collect()
}

pub fn insert(connection: &Connection, eviction: &Eviction) -> rusqlite::Result<()> {
    let time = from_proto(eviction.time).unwrap_or_default().as_microsecond();
    // Pods without a controller count as one workload in each namespace, or a flood of them would escape their share.
    let workload = eviction.workload.as_ref().filter(|workload| workload.kind != "Pod");
    let workload = workload.map_or_else(|| eviction.namespace.clone(), ToString::to_string);
    let row = params![eviction.id, time, workload, eviction.encode_to_vec()];
    connection.prepare_cached("REPLACE INTO evictions VALUES (?, ?, ?, ?)")?.execute(row).map(drop)
}
