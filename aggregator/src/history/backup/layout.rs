//! Knows what each Secret holds, and works out which of them a save must write. Every function here blocks.
//!
//! The log fills one segment after another. When none is free, the oldest is used again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::{Context, ensure};
use nodewise_proto::v1::{HistoryEntry, NodeBoots};
use nodewise_rules::shutdown::boots;
use prost::Message;
use rusqlite::Connection;
use sha2::{Digest, Sha256};

use super::{
    format::{self, Contents, Entry, Header, MAX_UNPACKED_BYTES, Packer, Range, microseconds},
    part::{LOG_SEGMENTS, Part},
    rows,
    saved::Segment,
};
use crate::history::store::Store;

/// The store is locked while this much is read, and free while it is compressed.
const MAX_BYTES_PER_READ: usize = 256 << 10;

/// What to put in one Secret. `None` empties it.
pub type Write = (Part, Option<Vec<u8>>);

#[derive(Debug)]
pub struct Layout {
    capacity: usize,
    /// The generation of the store that this was worked out for.
    generation: u64,
    /// Oldest first.
    segments: VecDeque<(Part, Range)>,
    /// The Secrets of the log that hold something that is no longer wanted.
    obsolete: BTreeSet<Part>,
    /// The rows that were last saved, so that they are not written again.
    digests: BTreeMap<Part, Vec<u8>>,
}

impl Layout {
    /// `filled` are the Secrets that hold anything, and `segments` those among them that can stay as they are.
    pub fn new(capacity: usize, generation: u64, filled: impl Iterator<Item = Part>, segments: &[Segment]) -> Self {
        let is_obsolete = |part: &Part| matches!(part, Part::Log(_)) && segments.iter().all(|kept| kept.part != *part);
        Self {
            capacity,
            generation,
            segments: segments.iter().map(|segment| (segment.part, segment.range)).collect(),
            obsolete: filled.filter(is_obsolete).collect(),
            digests: BTreeMap::new(),
        }
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The writes that bring the Secrets up to date, in order. The layout then assumes that all of them are made.
    ///
    /// `this_save` gives the header's `saved_at` and `writer_started_at`, and `stopped` if it is the last.
    pub fn plan(&mut self, store: &Store, this_save: Header) -> anyhow::Result<Vec<Write>> {
        let (mut header, state) =
            self.read(store, |connection| Ok((rows::header(connection)?, rows::state(connection)?)))?;
        let mut packed = self.pack_log(store, &header)?;
        if let Some((_, oldest)) = self.segments.front().filter(|(_, oldest)| oldest.after > header.pruned) {
            header.pruned = oldest.after;
            let last_dropped = self.read(store, |connection| rows::time_of_entry(connection, oldest.after))?;
            header.since = header.since.max(last_dropped.unwrap_or_default());
        }
        let decisions = self.read(store, |connection| rows::decisions(connection, MAX_UNPACKED_BYTES))?;
        if self.has_changed(Part::Decisions, &decisions) {
            packed.push((Part::Decisions, self.pack_decisions(decisions)?));
        }
        let shutdowns = self.read(store, |connection| rows::shutdowns(connection, MAX_UNPACKED_BYTES))?;
        let Contents { boots, boots_removed_until, .. } =
            self.read(store, |connection| rows::boots(connection, MAX_UNPACKED_BYTES))?;
        let shutdowns = Contents { boots, boots_removed_until, ..shutdowns };
        if self.has_changed(Part::Shutdowns, &shutdowns) {
            packed.push((Part::Shutdowns, self.pack_shutdowns(shutdowns)?));
        }
        let evictions = self.read(store, |connection| rows::evictions(connection, MAX_UNPACKED_BYTES))?;
        if self.has_changed(Part::Evictions, &evictions) {
            packed.push((Part::Evictions, self.pack_evictions(evictions)?));
        }
        packed.push((Part::State, self.pack_state(state)?));

        let mut writes = Vec::new();
        for (part, rows) in packed {
            let stopped = this_save.stopped && header.stopped && part == Part::State;
            let header = Header {
                stopped,
                saved_at: this_save.saved_at,
                writer_started_at: this_save.writer_started_at,
                ..header
            };
            writes.push((part, Some(format::with_header(header, &rows)?)));
        }
        writes.extend(std::mem::take(&mut self.obsolete).into_iter().map(|part| (part, None)));
        Ok(writes)
    }

    fn pack_log(&mut self, store: &Store, header: &Header) -> anyhow::Result<Vec<(Part, Vec<u8>)>> {
        while let Some((expired, _)) = self.segments.pop_front_if(|(_, range)| range.through <= header.pruned) {
            self.obsolete.insert(expired);
        }
        let mut packed: Vec<(Part, Vec<u8>)> = Vec::new();
        // The newest segment is packed again with the new entries, so that it fills up before the next is begun.
        if let Some((part, range)) = self.segments.back().copied().filter(|(_, range)| range.through < header.latest) {
            let (longer, bytes) = self.pack_segment(store, range.after, header.latest)?;
            if longer.through > range.through {
                self.segments.pop_back();
                self.segments.push_back((part, longer));
                packed.push((part, bytes));
            }
        }
        loop {
            let after = self.segments.back().map_or(header.pruned, |(_, range)| range.through);
            if after >= header.latest {
                return Ok(packed);
            }
            let (range, bytes) = self.pack_segment(store, after, header.latest)?;
            ensure!(range.through > after, "the entry after {after} does not fit in a Secret");
            let free = (0..LOG_SEGMENTS).map(Part::Log).find(|part| self.segments.iter().all(|(used, _)| used != part));
            let part = free.or_else(|| Some(self.segments.pop_front()?.0)).context("the log has no segments")?;
            self.obsolete.remove(&part);
            self.segments.push_back((part, range));
            packed.retain(|(overwritten, _)| *overwritten != part);
            packed.push((part, bytes));
        }
    }

    fn pack_segment(&self, store: &Store, after: i64, latest: i64) -> anyhow::Result<(Range, Vec<u8>)> {
        let (mut packer, mut range) = (Packer::new(self.capacity), Range { after, through: after });
        'filling: while range.through < latest {
            let entries =
                self.read(store, |connection| rows::entries(connection, range.through, latest, MAX_BYTES_PER_READ))?;
            if entries.is_empty() {
                range.through = latest;
            }
            for entry in entries {
                let sequence = entry.sequence();
                if !packer.add(&Contents { entries: vec![self.shortened(entry)], ..Contents::default() })? {
                    break 'filling;
                }
                range.through = sequence;
            }
        }
        Ok((range, packer.finish(&Contents { range: Some(range), ..Contents::default() })?))
    }

    /// Replaces an entry that would take most of a Secret with a note that keeps its sequence, time and kind.
    fn shortened(&self, entry: Entry) -> Entry {
        if entry.encoded_len() <= self.capacity / 4 * 3 {
            return entry;
        }
        let HistoryEntry { sequence, time, kind, .. } = entry.body;
        let message = "This entry was too large for the backup, so its details are lost.".into();
        Entry { body: HistoryEntry { sequence, time, kind, message, ..HistoryEntry::default() }, ..Entry::default() }
    }

    fn pack_decisions(&self, all: Contents) -> anyhow::Result<Vec<u8>> {
        let (mut packer, mut removed_until) = (Packer::new(self.capacity), all.decisions_removed_until);
        for decision in all.decisions {
            let time = microseconds(decision.time);
            if !packer.add(&Contents { decisions: vec![decision], ..Contents::default() })? {
                removed_until = removed_until.max(time);
                break;
            }
        }
        Ok(packer.finish(&Contents { decisions_removed_until: removed_until, ..Contents::default() })?)
    }

    /// The boots share the shutdown records' Secret, and take up to half of it.
    fn pack_boots(&self, all: Vec<NodeBoots>, mut removed_until: i64) -> anyhow::Result<Vec<u8>> {
        let mut packer = Packer::new(self.capacity / 2).unpacking_to(MAX_UNPACKED_BYTES / 2);
        for known in all {
            let time = boots::last_change(&known).as_microsecond();
            if !packer.add(&Contents { boots: vec![known], ..Contents::default() })? {
                removed_until = removed_until.max(time);
            }
        }
        Ok(packer.finish(&Contents { boots_removed_until: removed_until, ..Contents::default() })?)
    }

    /// A record with no next boot comes first: its node has not come back, so no agent will send it again.
    fn pack_shutdowns(&self, mut all: Contents) -> anyhow::Result<Vec<u8>> {
        let boots = self.pack_boots(all.boots, all.boots_removed_until)?;
        let mut packer = Packer::new(self.capacity.saturating_sub(boots.len()));
        let mut removed_until = all.shutdowns_removed_until;
        all.shutdowns.sort_by_key(|shutdown| !shutdown.body.next_boot_id.is_empty());
        for shutdown in all.shutdowns {
            let received = shutdown.received;
            if !packer.add(&Contents { shutdowns: vec![shutdown], ..Contents::default() })? {
                removed_until = removed_until.max(received);
            }
        }
        Ok([boots, packer.finish(&Contents { shutdowns_removed_until: removed_until, ..Contents::default() })?]
            .concat())
    }

    fn pack_evictions(&self, all: Contents) -> anyhow::Result<Vec<u8>> {
        let (mut packer, mut removed_until) = (Packer::new(self.capacity), all.evictions_removed_until);
        for eviction in all.evictions {
            let time = microseconds(eviction.time);
            if !packer.add(&Contents { evictions: vec![eviction], ..Contents::default() })? {
                removed_until = removed_until.max(time);
            }
        }
        Ok(packer.finish(&Contents { evictions_removed_until: removed_until, ..Contents::default() })?)
    }

    /// Findings come last because leaving one out loses nothing: after a restore it is recorded as opened again.
    fn pack_state(&self, state: Contents) -> anyhow::Result<Vec<u8>> {
        let mut packer = Packer::new(self.capacity);
        let requests =
            state.requests.into_iter().rev().map(|row| Contents { requests: vec![row], ..Contents::default() });
        let findings =
            state.open_findings.into_iter().map(|row| Contents { open_findings: vec![row], ..Contents::default() });
        for row in requests.chain(findings) {
            packer.add(&row)?;
        }
        Ok(packer.finish(&Contents::default())?)
    }

    fn has_changed(&mut self, part: Part, rows: &Contents) -> bool {
        let digest = Sha256::digest(rows.encode_to_vec()).to_vec();
        self.digests.insert(part, digest.clone()) != Some(digest)
    }

    fn read<T>(&self, store: &Store, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> anyhow::Result<T> {
        let mut database = store.database().blocking_lock();
        // A store that has just taken the place of a corrupt one is empty, and must not be saved over the backup.
        ensure!(database.generation() == self.generation, "the store was replaced during the save");
        Ok(database.with(|connection| work(connection))?)
    }
}
