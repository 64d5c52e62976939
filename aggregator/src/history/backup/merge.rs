//! Joins the backup with what the store holds, losing nothing of either.
//!
//! The store is usually new and empty. It has entries of its own if the Secrets could not be read when it began.

use std::collections::{BTreeMap, HashMap, HashSet};

use nodewise_proto::{
    time::to_proto,
    v1::{DaemonSetRequests, Decision, Eviction, HistoryEntry, NodeBoots},
};
use nodewise_rules::{Gap, evictions::Evictions, shutdown};
use prost::Message;
use rusqlite::Connection;
use sha2::{Digest, Sha256};

use super::{
    format::{Contents, Entry, Header, OpenFinding, Shutdown, microseconds},
    rows,
    saved::{self, SavedHistory},
};
use crate::history::{database::time, entry::EntryKind, gaps};

pub fn restore(connection: &Connection, saved: SavedHistory) -> rusqlite::Result<()> {
    let stored = rows::everything(connection)?;
    let store = stored.header.unwrap_or_default();
    let SavedHistory { mut contents, mut losses, .. } = saved;
    if contents.header.is_none() {
        // Every Secret is damaged, so all that is known is that there was history before this store's.
        contents.header =
            Some(Header { since: store.since, recorded_until: store.since, stopped: true, ..Header::default() });
        losses.push(saved::loss(store.since, store.since));
    }
    losses.retain(|loss| loss.start <= time(store.since) || loss.end > Some(time(store.recorded_until)));
    let mut both = [contents, stored];
    both.sort_by_key(|contents| contents.header.map(|header| header.recorded_until));
    let [earlier, later] = both;
    rows::replace_everything(connection, join(earlier, later, losses))
}

fn join(earlier: Contents, mut later: Contents, mut gaps: Vec<Gap>) -> Contents {
    let [first, second] = [&earlier, &later].map(|contents| contents.header.unwrap_or_default());
    // An aggregator that was killed may have recorded more than it saved, whatever the clocks say.
    if second.since > first.recorded_until || (!first.stopped && second.since > first.since) {
        gaps.extend(gaps::between(time(first.recorded_until), time(second.since), gaps::ending(first.stopped)));
    }
    let open_findings = open_findings(&earlier, &later);
    drop_repeats(&earlier, &mut later.entries);

    let mut entries = interleave(earlier.entries, later.entries);
    for gap in gaps {
        let noticed = gap.end.unwrap_or(gap.start).max(time(second.since));
        let body = HistoryEntry { time: Some(to_proto(noticed)), ..gaps::new_entry(gap).entry };
        let place =
            entries.iter().rposition(|entry| entry.time() <= noticed.as_microsecond()).map_or(0, |last| last + 1);
        entries.insert(place, Entry { body, ..Entry::default() });
    }
    // Entries keep their sequences where they can, and new ones never reuse the sequence of one that was lost.
    let oldest = if first.since <= second.since { first } else { second };
    let mut latest = oldest.pruned;
    for entry in &mut entries {
        let least = if entry.time() > first.recorded_until && entry.sequence() == 0 { first.latest } else { 0 };
        latest = entry.sequence().max(latest.max(least) + 1);
        entry.body.sequence = latest as u64;
    }
    let latest = latest.max(first.latest).max(second.latest);
    Contents {
        header: Some(Header { since: oldest.since, pruned: oldest.pruned, latest, ..second }),
        entries,
        range: None,
        open_findings,
        requests: requests([earlier.requests, later.requests].concat()),
        decisions: decisions(earlier.decisions, later.decisions),
        decisions_removed_until: earlier.decisions_removed_until.max(later.decisions_removed_until),
        shutdowns: shutdowns([earlier.shutdowns, later.shutdowns].concat()),
        shutdowns_removed_until: earlier.shutdowns_removed_until.max(later.shutdowns_removed_until),
        boots: boots([earlier.boots, later.boots].concat()),
        boots_removed_until: earlier.boots_removed_until.max(later.boots_removed_until),
        evictions: evictions([earlier.evictions, later.evictions].concat()),
        evictions_removed_until: earlier.evictions_removed_until.max(later.evictions_removed_until),
    }
}

/// Removes from `later` the entries that both logs have, and those in which a new, empty store recorded as new a
/// finding, decision, shutdown or request that `earlier` has already.
fn drop_repeats(earlier: &Contents, later: &mut Vec<Entry>) {
    if later.is_empty() {
        return;
    }
    let digest = |entry: &Entry| Sha256::digest(HistoryEntry { sequence: 0, ..entry.body.clone() }.encode_to_vec());
    let shared: HashSet<_> = earlier.entries.iter().map(digest).collect();
    let mut open: HashSet<&str> = earlier.open_findings.iter().map(|open| open.body.id.as_str()).collect();
    // The entry of an action has an id of its own, which none of its steps has.
    let logged = earlier.entries.iter().filter_map(|stored| stored.body.decision.as_ref());
    let decided: HashSet<&str> = earlier.decisions.iter().chain(logged).map(|decision| decision.id.as_str()).collect();
    let boots: HashSet<_> = earlier.shutdowns.iter().map(|its| (&*its.body.node, &*its.body.boot_id)).collect();
    let requested: HashMap<_, _> = earlier.requests.iter().map(|its| (owner(its), amounts(its))).collect();
    let until = earlier.header.unwrap_or_default().recorded_until;
    let mut is_known = |entry: &HistoryEntry| match entry {
        HistoryEntry { finding: Some(finding), .. } => {
            open.remove(finding.id.as_str()) && EntryKind::of(&entry.kind) == Some(EntryKind::Opened)
        }
        HistoryEntry { decision: Some(decision), .. } => decided.contains(decision.id.as_str()),
        HistoryEntry { shutdown: Some(its), .. } => boots.contains(&(&*its.node, &*its.boot_id)),
        HistoryEntry { requests: Some(its), previous_requests: None, .. } => {
            requested.get(&owner(its)) == Some(&amounts(its))
        }
        _ => false,
    };
    later.retain(|entry| !(shared.contains(&digest(entry)) || (entry.time() > until && is_known(&entry.body))));
}

/// Merges two logs by time. Each keeps its own order, even where its clock was set back.
fn interleave(first: Vec<Entry>, second: Vec<Entry>) -> Vec<Entry> {
    let (mut entries, mut second) = (Vec::new(), second.into_iter().peekable());
    for entry in first {
        entries.extend(std::iter::from_fn(|| second.next_if(|other| other.time() < entry.time())));
        entries.push(entry);
    }
    entries.extend(second);
    entries
}

/// A finding that only the earlier one has stays open until it is checked, unless the later one saw it clear.
fn open_findings(earlier: &Contents, later: &Contents) -> Vec<OpenFinding> {
    let mut open: BTreeMap<_, _> = earlier.open_findings.iter().map(|open| (&open.body.id, open.clone())).collect();
    let until = earlier.header.unwrap_or_default().recorded_until;
    let is_cleared =
        |entry: &&Entry| entry.time() > until && EntryKind::of(&entry.body.kind) == Some(EntryKind::Cleared);
    for finding in later.entries.iter().filter(is_cleared).flat_map(|entry| &entry.body.finding) {
        open.remove(&finding.id);
    }
    for OpenFinding { body, opened } in &later.open_findings {
        let opened = open.get(&body.id).map_or(*opened, |before| before.opened.min(*opened));
        open.insert(&body.id, OpenFinding { body: body.clone(), opened });
    }
    open.into_values().collect()
}

/// Oldest first, and only the changes.
fn requests(mut all: Vec<DaemonSetRequests>) -> Vec<DaemonSetRequests> {
    all.sort_by_key(|requests| microseconds(requests.time));
    let mut last = HashMap::new();
    all.retain(|requests| last.insert(owner(requests), amounts(requests)) != Some(amounts(requests)));
    all
}

/// As in the store, a repeat keeps the node, the zone and the findings of the first sighting.
fn decisions(earlier: Vec<Decision>, later: Vec<Decision>) -> Vec<Decision> {
    let mut by_id: BTreeMap<_, _> = earlier.into_iter().map(|decision| (decision.id.clone(), decision)).collect();
    for decision in later {
        let Decision { id, time, count, message, .. } = decision.clone();
        let first = by_id.remove(&id).unwrap_or(decision);
        by_id.insert(id, Decision { time, count, message, ..first });
    }
    by_id.into_values().collect()
}

/// The highest revision of each record, the last to arrive first.
fn shutdowns(mut all: Vec<Shutdown>) -> Vec<Shutdown> {
    all.sort_by_key(|shutdown| std::cmp::Reverse(shutdown.body.revision));
    let mut seen = HashSet::new();
    all.retain(|shutdown| seen.insert((shutdown.body.node.clone(), shutdown.body.boot_id.clone())));
    all.sort_by_key(|shutdown| std::cmp::Reverse(shutdown.received));
    all
}

/// One row for each node. The earlier store's rows come first.
fn boots(all: Vec<NodeBoots>) -> Vec<NodeBoots> {
    let mut by_node: BTreeMap<String, NodeBoots> = BTreeMap::new();
    for later in all {
        let earlier = by_node.remove(&later.node).unwrap_or_default();
        by_node.insert(later.node.clone(), shutdown::boots::join(earlier, later));
    }
    by_node.into_values().collect()
}

/// One record for each eviction, newest first.
fn evictions(all: Vec<Eviction>) -> Vec<Eviction> {
    let mut joined: Vec<Eviction> = Evictions::from_iter(all).iter().cloned().collect();
    joined.sort_by_key(|eviction| std::cmp::Reverse(eviction.unix_seconds()));
    joined
}

fn owner(requests: &DaemonSetRequests) -> (String, String) {
    (requests.namespace.clone(), requests.name.clone())
}

fn amounts(requests: &DaemonSetRequests) -> (i64, i64) {
    (requests.cpu_millis, requests.memory_bytes)
}
