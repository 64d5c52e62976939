//! A folder's usage as the kubelet counts it (`pkg/volume/util/fs`), within a budget.
//!
//! Every entry on the folder's own device counts its allocated blocks and one inode, the folder included. A file with
//! several names counts once, symlinks are not followed, and what vanishes meanwhile is ignored.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;
#[cfg(test)]
mod tests;

use std::{
    collections::HashMap,
    io,
    path::Path,
    time::{Duration, Instant},
};

#[cfg(target_os = "linux")]
use linux::count;
#[cfg(not(target_os = "linux"))]
use portable::count;

use crate::mounts::Device;

/// Each open folder costs a descriptor.
const MOST_OPEN_FOLDERS: usize = 256;
/// Runs of 64 inode numbers that are remembered for files with several names: about 2 MiB.
const MOST_LINK_RUNS: usize = 100_000;
/// About a millisecond's worth.
const ENTRIES_BETWEEN_CHECKS: u64 = 512;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub entries: u64,
    pub time: Duration,
}

impl Budget {
    pub const VOLUME: Self = Self { entries: 2_000_000, time: Duration::from_secs(60) };
}

/// A mount below the folder, by its path from there. One of another device is skipped without being touched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NestedMount {
    pub path: Vec<u8>,
    pub device: Device,
}

#[derive(Debug, Default)]
pub struct Usage {
    pub bytes: u64,
    pub inodes: u64,
    /// Why the figures are lower bounds.
    pub gap: Option<Gap>,
}

#[derive(Debug, thiserror::Error)]
pub enum Gap {
    #[error("it has more than {0} entries")]
    TooLarge(u64),
    #[error("counting took more than {} s", .0.as_secs())]
    TooSlow(Duration),
    #[error("it has folders more than {MOST_OPEN_FOLDERS} levels deep")]
    TooDeep,
    #[error("it has too many hard links to tell apart")]
    TooManyLinks,
    #[error("part of it cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("a {0} file system is mounted over it, which could hang")]
    Covered(String),
}

/// `None` if the folder is not there, or `stop` said to give up.
pub fn walk(folder: &Path, nested: &[NestedMount], budget: Budget, stop: &dyn Fn() -> bool) -> Option<Usage> {
    let mut tally = Tally::new(budget, stop);
    let end = count(folder, nested, &mut tally);
    tally.finish(end)
}

/// Why a walk ended early.
enum Halt {
    Abandoned,
    Spent(Gap),
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        if has_vanished(&error) { Self::Abandoned } else { Self::Spent(Gap::Unreadable(error)) }
    }
}

/// Gone, or no longer a folder.
fn has_vanished(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

struct Tally<'a> {
    usage: Usage,
    entries: u64,
    /// A bit for each inode seen, by its number divided by 64.
    linked: HashMap<u64, u64>,
    budget: Budget,
    started: Instant,
    stop: &'a dyn Fn() -> bool,
}

impl<'a> Tally<'a> {
    fn new(budget: Budget, stop: &'a dyn Fn() -> bool) -> Self {
        Self { usage: Usage::default(), entries: 0, linked: HashMap::new(), budget, started: Instant::now(), stop }
    }

    /// Counts one entry. `shared_inode` is the number of a file that has other names.
    fn add(&mut self, bytes: u64, shared_inode: Option<u64>) -> Result<(), Halt> {
        self.spend()?;
        if let Some(inode) = shared_inode {
            if self.linked.len() == MOST_LINK_RUNS {
                return Err(Halt::Spent(Gap::TooManyLinks));
            }
            let (seen, bit) = (self.linked.entry(inode / 64).or_default(), 1 << (inode % 64));
            if *seen & bit != 0 {
                return Ok(());
            }
            *seen |= bit;
        }
        self.usage.bytes = self.usage.bytes.saturating_add(bytes);
        self.usage.inodes += 1;
        Ok(())
    }

    fn spend(&mut self) -> Result<(), Halt> {
        if self.entries == self.budget.entries {
            return Err(Halt::Spent(Gap::TooLarge(self.entries)));
        }
        self.entries += 1;
        if !self.entries.is_multiple_of(ENTRIES_BETWEEN_CHECKS) {
            Ok(())
        } else if (self.stop)() {
            Err(Halt::Abandoned)
        } else if self.started.elapsed() > self.budget.time {
            Err(Halt::Spent(Gap::TooSlow(self.budget.time)))
        } else {
            Ok(())
        }
    }

    /// Lets the walk go on past an entry that cannot be read.
    fn tolerate<T>(&mut self, result: Result<T, impl Into<io::Error>>) -> Option<T> {
        match result.map_err(Into::into) {
            Ok(value) => return Some(value),
            Err(error) if has_vanished(&error) => {}
            Err(error) => self.usage.gap = Some(Gap::Unreadable(error)),
        }
        None
    }

    fn finish(self, end: Result<(), Halt>) -> Option<Usage> {
        match end {
            Ok(()) => Some(self.usage),
            Err(Halt::Spent(gap)) => Some(Usage { gap: Some(gap), ..self.usage }),
            Err(Halt::Abandoned) => None,
        }
    }
}
