//! Which boots a node's journal files hold, and which came before which.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::{
    Problem,
    file::{Budget, JournalFile, Stamp, partition_point},
};
use crate::HostRoot;

const PERSISTENT: &str = "/var/log/journal";
/// This one outlasts only a soft reboot.
const VOLATILE: &str = "/run/log/journal";
/// journald keeps 100 files by default.
pub const MAX_FILES: usize = 1000;
const MAX_BOOTS_PER_FILE: usize = 8;
/// journald's files end at 4 GiB, and an entry takes more than 64 bytes.
const MAX_ENTRIES_PER_FILE: u64 = 1 << 26;

/// The entries that one file has of one boot.
#[derive(Clone, Debug)]
pub struct Segment {
    pub path: PathBuf,
    /// The index of its first entry in the file.
    pub start: u64,
    pub length: u64,
    pub first: Stamp,
    pub last: Stamp,
    /// It ends a file that journald had not closed.
    pub is_left_open: bool,
    is_persistent: bool,
    sequence: ([u64; 2], u64),
}

#[derive(Debug, Default)]
pub struct Boots {
    segments: Vec<Segment>,
    /// A file or folder that could not be read, and so may hold any boot.
    unreadable: Option<Problem>,
}

impl Boots {
    pub fn find(root: &HostRoot, budget: &Budget) -> Result<Self, Problem> {
        let (mut boots, mut files) = (Self::default(), Vec::new());
        for top in [PERSISTENT, VOLATILE] {
            // Other folders hold the journals of other machines, or of namespaces.
            for folder in boots.list(root, Path::new(top), |name| name.len() == 32 && parse_id(name).is_some()) {
                files.extend(boots.list(root, &folder, is_system_journal));
            }
        }
        if files.len() > MAX_FILES {
            return Err(Problem::TooManyFiles);
        }
        for file in files {
            let is_persistent = file.starts_with(PERSISTENT);
            if let Err(error) = root.resolve(&file).and_then(|path| boots.add_file(&path, is_persistent, budget)) {
                boots.note_unreadable(&file, &error);
            }
        }
        Ok(boots)
    }

    fn list(&mut self, root: &HostRoot, folder: &Path, is_wanted: fn(&str) -> bool) -> Vec<PathBuf> {
        let names = root.list(folder).inspect_err(|error| self.note_unreadable(folder, error)).unwrap_or_default();
        names.iter().filter(|name| name.to_str().is_some_and(is_wanted)).map(|name| folder.join(name)).collect()
    }

    fn note_unreadable(&mut self, path: &Path, error: &io::Error) {
        if error.kind() != io::ErrorKind::NotFound {
            self.unreadable = Some(Problem::Unreadable { path: path.display().to_string(), reason: error.to_string() });
        }
    }

    fn add_file(&mut self, path: &Path, is_persistent: bool, budget: &Budget) -> io::Result<()> {
        let file = JournalFile::open(path, budget)?;
        let claimed = file.claimed_entries().min(MAX_ENTRIES_PER_FILE);
        let entries = match claimed.checked_sub(1).map(|last| file.stamp(last)) {
            Some(None) => partition_point(claimed, |index| file.stamp(index).is_some()),
            _ => claimed,
        };
        if entries == 0 && claimed > 0 {
            return Err(io::Error::other("its entries are damaged"));
        }
        let mut end = entries;
        for _ in 0..MAX_BOOTS_PER_FILE {
            let Some(last) = end.checked_sub(1).and_then(|index| file.stamp(index)) else { break };
            let is_earlier = |index| file.stamp(index).is_some_and(|stamp| stamp.boot != last.boot);
            let is_only_boot = file.stamp(0).is_some_and(|stamp| stamp.boot == last.boot);
            let start = if is_only_boot { 0 } else { partition_point(end - 1, is_earlier) };
            self.segments.push(Segment {
                path: path.into(),
                start,
                length: end - start,
                first: file.stamp(start).unwrap_or(last),
                last,
                is_left_open: end == entries && file.is_online(),
                is_persistent,
                sequence: file.sequence(),
            });
            end = start;
        }
        Ok(())
    }

    /// A boot's segments, oldest first.
    pub fn of(&self, boot: u128) -> Vec<Segment> {
        let mut segments: Vec<Segment> = Vec::new();
        for segment in self.segments.iter().filter(|segment| segment.last.boot == boot) {
            let place = segments.partition_point(|other| other.last.monotonic <= segment.last.monotonic);
            segments.insert(place, segment.clone());
        }
        segments
    }

    /// The boot that a copy was taken in or after. journald writes to `system.journal` whatever the clock says.
    pub fn newest(&self, machine_id: &str) -> Result<u128, Problem> {
        let newest = self.segments.iter().max_by_key(|segment| {
            let is_of_machine = segment.path.parent().is_some_and(|folder| folder.ends_with(machine_id));
            let is_active = segment.path.ends_with("system.journal");
            let is_last = !self.segments.iter().any(|other| other.path == segment.path && other.start > segment.start);
            (is_of_machine, is_last, is_active, segment.last.realtime)
        });
        newest.map(|segment| segment.last.boot).ok_or_else(|| self.why_missing())
    }

    /// The boot before one that is in the journal.
    ///
    /// Only the same machine's folder counts, since a node's image may hold the journal of the machine that built it.
    pub fn before(&self, boot: u128) -> Result<u128, Problem> {
        let Some(first) = self.of(boot).into_iter().find(|segment| segment.is_persistent) else {
            // Whatever the folder holds was written before the journal stopped being kept.
            return Err(self.unreadable.clone().unwrap_or(Problem::NotKept));
        };
        let folder = first.path.parent();
        let others = self.segments.iter().filter(|other| other.last.boot != boot && other.path.parent() == folder);
        // journald numbers entries in one series for as long as it can. Only between series does the clock decide,
        // which is more often right at the end of a boot than at its start.
        let (series, number) = first.sequence;
        let in_series =
            others.clone().filter(|it| it.sequence.0 == series && (it.sequence.1, it.start) < (number, first.start));
        let by_clock = others.filter(|other| other.sequence.0 != series).max_by_key(|other| other.last.realtime);
        let before = in_series.max_by_key(|other| (other.sequence.1, other.start)).or(by_clock);
        let before = before.filter(|before| before.path == first.path || self.unreadable.is_none());
        before.map(|segment| segment.last.boot).ok_or_else(|| self.why_missing())
    }

    /// Why a boot is not in the journal.
    pub fn why_missing(&self) -> Problem {
        let is_kept = self.segments.iter().any(|segment| segment.is_persistent);
        self.unreadable.clone().unwrap_or(if is_kept { Problem::NoEarlierBoot } else { Problem::NotKept })
    }
}

/// journald gives a file that it archives an `@`, and adds a `~` to one that it found open or damaged.
fn is_system_journal(name: &str) -> bool {
    name == "system.journal" || (name.starts_with("system@") && name.trim_end_matches('~').ends_with(".journal"))
}

/// Reads a boot ID or a machine ID, with or without dashes.
pub fn parse_id(text: &str) -> Option<u128> {
    u128::from_str_radix(&text.replace('-', ""), 16).ok()
}

/// A boot ID as the kernel and a Node's status spell it.
pub fn format_id(id: u128) -> String {
    let mut text = format!("{id:032x}");
    for place in [20, 16, 12, 8] {
        text.insert(place, '-');
    }
    text
}
