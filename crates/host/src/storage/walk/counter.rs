//! Adds up the entries of a walk, and ends the walk when its budget is used.

use std::{
    collections::HashMap,
    io,
    time::{Duration, Instant},
};

use crate::mounts::Device;

/// Each open folder costs a descriptor.
pub(super) const MAX_OPEN_FOLDERS: usize = 256;
/// Hard links are remembered in bitmaps of 64 inode numbers each. This many take about 2 MiB.
const MAX_INODE_BITMAPS: usize = 100_000;
/// Counting this many entries takes about a millisecond.
pub(super) const ENTRIES_BETWEEN_CHECKS: u64 = 512;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub entries: u64,
    pub time: Duration,
}

impl Budget {
    pub const VOLUME: Self = Self { entries: 2_000_000, time: Duration::from_secs(60) };
}

/// A mount or a folder below the one that is walked, by its path from there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nested {
    pub path: Vec<u8>,
    /// Unless this is the walked folder's own device, the path is skipped without being touched.
    pub device: Option<Device>,
}

#[derive(Debug, Default)]
pub struct Usage {
    pub bytes: u64,
    pub inodes: u64,
    /// The share of `bytes` that the folder's own entry takes.
    pub top_bytes: u64,
    /// Why the figures are lower bounds.
    pub gap: Option<Gap>,
}

#[derive(Debug, thiserror::Error)]
pub enum Gap {
    #[error("it has more than {0} entries")]
    TooLarge(u64),
    #[error("counting took more than {} s", .0.as_secs())]
    TooSlow(Duration),
    #[error("it has folders more than {MAX_OPEN_FOLDERS} levels deep")]
    TooDeep,
    #[error("it has too many hard links to tell apart")]
    TooManyLinks,
    #[error("part of it cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("a {0} file system is mounted over it, which could hang")]
    Covered(String),
}

/// Why a walk ended early.
pub(super) enum EarlyEnd {
    Abandoned,
    Incomplete(Gap),
}

impl From<io::Error> for EarlyEnd {
    fn from(error: io::Error) -> Self {
        if has_vanished(&error) { Self::Abandoned } else { Self::Incomplete(Gap::Unreadable(error)) }
    }
}

/// Whether the entry was deleted during the walk, or is no longer a folder.
fn has_vanished(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

pub(super) struct UsageCounter<'a> {
    pub usage: Usage,
    entries: u64,
    /// A bit for each inode seen, by its number divided by 64.
    linked: HashMap<u64, u64>,
    budget: Budget,
    started: Instant,
    stop: &'a dyn Fn() -> bool,
}

impl<'a> UsageCounter<'a> {
    pub fn new(budget: Budget, stop: &'a dyn Fn() -> bool) -> Self {
        Self { usage: Usage::default(), entries: 0, linked: HashMap::new(), budget, started: Instant::now(), stop }
    }

    /// Counts one entry. `shared_inode` is the number of a file that has other names.
    pub fn add(&mut self, bytes: u64, shared_inode: Option<u64>) -> Result<(), EarlyEnd> {
        self.check_budget()?;
        if let Some(inode) = shared_inode {
            if self.linked.len() == MAX_INODE_BITMAPS {
                return Err(EarlyEnd::Incomplete(Gap::TooManyLinks));
            }
            let (seen, bit) = (self.linked.entry(inode / 64).or_default(), 1 << (inode % 64));
            if *seen & bit != 0 {
                return Ok(());
            }
            *seen |= bit;
        }
        self.usage.bytes = self.usage.bytes.saturating_add(bytes);
        if self.usage.inodes == 0 {
            self.usage.top_bytes = bytes;
        }
        self.usage.inodes += 1;
        Ok(())
    }

    fn check_budget(&mut self) -> Result<(), EarlyEnd> {
        if self.entries == self.budget.entries {
            return Err(EarlyEnd::Incomplete(Gap::TooLarge(self.entries)));
        }
        self.entries += 1;
        if !self.entries.is_multiple_of(ENTRIES_BETWEEN_CHECKS) {
            Ok(())
        } else if (self.stop)() {
            Err(EarlyEnd::Abandoned)
        } else if self.started.elapsed() > self.budget.time {
            Err(EarlyEnd::Incomplete(Gap::TooSlow(self.budget.time)))
        } else {
            Ok(())
        }
    }

    /// Turns an error into `None`, so that the walk goes on. Unless the entry has vanished, the usage is marked as
    /// partial.
    pub fn ok_or_note<T>(&mut self, result: Result<T, impl Into<io::Error>>) -> Option<T> {
        match result.map_err(Into::into) {
            Ok(value) => return Some(value),
            Err(error) if has_vanished(&error) => {}
            Err(error) => self.usage.gap = Some(Gap::Unreadable(error)),
        }
        None
    }

    pub fn finish(self, end: Result<(), EarlyEnd>) -> Option<Usage> {
        match end {
            Ok(()) => Some(self.usage),
            Err(EarlyEnd::Incomplete(gap)) => Some(Usage { gap: Some(gap), ..self.usage }),
            Err(EarlyEnd::Abandoned) => None,
        }
    }
}
