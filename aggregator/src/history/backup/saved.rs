//! Puts the backup together from those of its Secrets that can be read, and works out what is missing.

use std::collections::BTreeMap;

use nodewise_rules::{Gap, GapCause};
use rusqlite::Connection;

use super::{
    format::{self, Contents, Entry, Header, Range},
    part::Part,
    rows,
};
use crate::history::database::time;

#[derive(Debug, Default)]
pub struct SavedHistory {
    /// It has no header if nothing could be read.
    pub contents: Contents,
    /// The log's segments, oldest first.
    pub segments: Vec<Segment>,
    /// The parts whose Secret holds bytes that cannot be read.
    pub damaged: Vec<Part>,
    /// The times for which something that was saved is gone.
    pub losses: Vec<Gap>,
}

#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub part: Part,
    pub range: Range,
    /// The sequence and the time of its last entry, by which a store can tell that it has the same one.
    last_entry: Option<(i64, i64)>,
}

impl SavedHistory {
    /// Takes the bytes of each Secret that has any.
    pub fn assemble(secrets: &BTreeMap<Part, Vec<u8>>) -> Self {
        let mut saved = Self::default();
        let mut headers = BTreeMap::new();
        for (&part, bytes) in secrets {
            match format::unpack(bytes) {
                Some(contents) => {
                    headers.extend(contents.header.map(|header| (part, header)));
                    saved.add(part, contents);
                }
                None => saved.damaged.push(part),
            }
        }
        let newest = headers.values().max_by_key(|header| header.saved_at);
        let Some(mut header) = headers.get(&Part::State).or(newest).copied() else { return saved };

        saved.segments.sort_by_key(|segment| segment.range.after);
        let entries = &mut saved.contents.entries;
        entries.retain(|entry| entry.sequence() > header.pruned);
        entries.sort_by_key(Entry::sequence);
        entries.dedup_by_key(|entry| entry.sequence());
        // A save that was cut short can have written entries that its header does not count yet.
        header.latest = header.latest.max(entries.last().map_or(0, Entry::sequence));
        saved.contents.header = Some(header);

        let mut tables = vec![Part::Decisions, Part::Shutdowns, Part::State];
        match header.has_evictions {
            true => tables.push(Part::Evictions),
            false => saved.contents.evictions_removed_until = header.recorded_until,
        }
        let has_every_table = tables.iter().all(|part| headers.contains_key(part));
        saved.losses = match has_every_table {
            true => saved.holes_in_log(&header),
            false => vec![loss(header.since, header.recorded_until)],
        };
        saved
    }

    /// Whether a store has all this history already, as it does when only the container was restarted.
    pub fn is_in_store(&self, connection: &Connection) -> rusqlite::Result<bool> {
        let store = rows::header(connection)?;
        let Some(header) = self.contents.header else { return Ok(self.damaged.is_empty() || store.latest > 0) };
        let began_in_time = store.since <= header.since || (store.pruned > 0 && store.since <= header.recorded_until);
        let has_log = began_in_time && store.latest >= header.latest && match_store(&self.segments, connection)?;
        // Evictions make no entries, so the log says nothing about them.
        Ok(has_log && rows::has_evictions(connection, &self.contents.evictions)?)
    }

    fn add(&mut self, part: Part, contents: Contents) {
        let last_entry = contents.entries.last().map(|entry| (entry.sequence(), entry.time()));
        self.segments.extend(contents.range.map(|range| Segment { part, range, last_entry }));
        let all = &mut self.contents;
        all.entries.extend(contents.entries);
        all.open_findings.extend(contents.open_findings);
        all.requests.extend(contents.requests);
        all.decisions.extend(contents.decisions);
        all.shutdowns.extend(contents.shutdowns);
        all.boots.extend(contents.boots);
        all.boots_removed_until = all.boots_removed_until.max(contents.boots_removed_until);
        all.evictions.extend(contents.evictions);
        all.evictions_removed_until = all.evictions_removed_until.max(contents.evictions_removed_until);
        all.decisions_removed_until = all.decisions_removed_until.max(contents.decisions_removed_until);
        all.shutdowns_removed_until = all.shutdowns_removed_until.max(contents.shutdowns_removed_until);
    }

    /// The sequences that no segment covers, each dated by the entries on both sides of it.
    fn holes_in_log(&self, header: &Header) -> Vec<Gap> {
        let entries = &self.contents.entries;
        let end_of_log = Range { after: header.latest, through: header.latest };
        let (mut holes, mut covered) = (Vec::new(), header.pruned);
        for range in self.segments.iter().map(|segment| segment.range).chain([end_of_log]) {
            if range.after > covered {
                let (before, after) = entries.split_at(entries.partition_point(|entry| entry.sequence() <= covered));
                let start = before.last().map_or(header.since, Entry::time);
                holes.push(loss(start, after.first().map_or(header.recorded_until, Entry::time)));
            }
            covered = covered.max(range.through);
        }
        holes
    }
}

/// Whether a store numbers its entries as these segments do.
pub fn match_store(segments: &[Segment], connection: &Connection) -> rusqlite::Result<bool> {
    let pruned = rows::header(connection)?.pruned;
    for (sequence, time) in segments.iter().filter_map(|segment| segment.last_entry) {
        if sequence > pruned && rows::time_of_entry(connection, sequence)? != Some(time) {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn loss(start: i64, end: i64) -> Gap {
    Gap { start: time(start), end: Some(time(end.max(start))), cause: GapCause::BackupDamaged }
}
