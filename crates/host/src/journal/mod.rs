//! Reads how a boot ended from the systemd journal's own files.
//!
//! The reader holds one file open at a time and maps none, and reads only headers and the end of one boot.

mod boots;
mod entries;
mod file;
mod kubelet_line;
mod scan;
#[cfg(test)]
mod tests;
mod units;

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use nodewise_proto::{
    time::{from_proto, to_proto},
    v1::{Kubelet, KubeletShutdownState, ShutdownJournal, ShutdownRecord},
};

use self::{
    boots::{Boots, Segment, format_id, parse_id},
    entries::{Entries, Event},
    file::{Budget, JournalFile, Stamp, partition_point},
};
use crate::{
    HostRoot,
    shutdown::{kubelet_state_path, read_kubelet_state},
};

const MAX_ENTRIES: u64 = 50_000;
const MAX_READS: u32 = 2_000_000;
const MAX_TIME: Duration = Duration::from_secs(20);
/// A soft reboot is looked for in this many of a boot's newest files.
const SOFT_REBOOT_FILES: usize = 8;
/// journald syncs its files every five minutes, so a power cut can lose that much.
const MAX_LOST: SignedDuration = SignedDuration::from_mins(5);

/// Why the journal says nothing about a shutdown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("the node keeps no journal across boots in /var/log/journal")]
    NotKept,
    #[error("the journal does not reach back to an earlier boot")]
    NoEarlierBoot,
    #[error("the journal shows no kubelet at the end of the boot before")]
    NoKubelet,
    #[error("the journal's {path} cannot be read: {reason}")]
    Unreadable { path: String, reason: String },
    #[error("the journal has more than the limit of {} files", boots::MAX_FILES)]
    TooManyFiles,
    #[error("the journal could not be read within the limit of {MAX_READS} reads and {} seconds", MAX_TIME.as_secs())]
    OverBudget,
}

#[derive(Debug)]
pub struct Journal<'a> {
    root: &'a HostRoot,
    boots: Boots,
    budget: Budget,
}

/// The place in the journal at which the node went down.
#[derive(Debug)]
pub struct Ending {
    pub boot_id: String,
    pub is_soft_reboot: bool,
    /// Empty where the node has not booted since, or that is not known.
    next_boot_id: String,
    next_boot_time: Option<Timestamp>,
    segments: Vec<Segment>,
    /// The index of the last entry among the boot's, and its stamp.
    last: (u64, Stamp),
}

/// The record of a node's last shutdown, made from its files alone.
pub fn last_shutdown(root: &HostRoot, node: &str, kubelet: Option<&Kubelet>) -> Result<ShutdownRecord, Problem> {
    let journal = Journal::open(root)?;
    journal.record(&journal.last_ending()?, node, kubelet)
}

impl<'a> Journal<'a> {
    pub fn open(root: &'a HostRoot) -> Result<Self, Problem> {
        Self::with_budget(root, Budget::new(MAX_ENTRIES, MAX_READS, MAX_TIME))
    }

    fn with_budget(root: &'a HostRoot, budget: Budget) -> Result<Self, Problem> {
        let journal = Self { boots: Boots::find(root, &budget)?, root, budget };
        journal.check_budget().map(|()| journal)
    }

    /// The node's last shutdown: a soft reboot in this boot, or else the end of the boot before.
    pub fn last_ending(&self) -> Result<Ending, Problem> {
        let read = |path| self.root.read_text(path, 64).unwrap_or_default();
        let known = parse_id(read("/proc/sys/kernel/random/boot_id").trim());
        let current = known.map_or_else(|| self.boots.newest(read("/etc/machine-id").trim()), Ok)?;
        // A copy with no boot ID may be the disk of a node that is off.
        if let Some(ending) = self.hard_ending(current).filter(|_| known.is_none())
            && self.read(&ending)?.host_stop_time.is_some()
        {
            return Ok(ending);
        }
        let ending = match self.soft_ending(current) {
            Some(ending) => ending,
            None => Ending {
                next_boot_time: self.boots.of(current).first().map(|segment| scan::timestamp(segment.first.realtime)),
                ..self.hard_ending(self.boots.before(current)?).ok_or(Problem::NoEarlierBoot)?
            },
        };
        Ok(Ending { next_boot_id: format_id(current), ..ending })
    }

    /// The end of one boot.
    pub fn ending_of(&self, boot_id: &str) -> Result<Ending, Problem> {
        parse_id(boot_id).and_then(|boot| self.hard_ending(boot)).ok_or_else(|| self.boots.why_missing())
    }

    fn hard_ending(&self, boot: u128) -> Option<Ending> {
        let segments = self.boots.of(boot);
        let last = (Entries::new(&segments, &self.budget).count().checked_sub(1)?, segments.last()?.last);
        let boot_id = format_id(boot);
        Some(Ending { boot_id, is_soft_reboot: false, next_boot_id: "".into(), next_boot_time: None, segments, last })
    }

    /// A soft reboot lasts from logind's entry until systemd has finished, or until it is seen to start again.
    fn soft_ending(&self, boot: u128) -> Option<Ending> {
        let whole = self.hard_ending(boot)?;
        let announced = whole.segments.iter().rev().take(SOFT_REBOOT_FILES).find_map(|segment| {
            JournalFile::open(&segment.path, &self.budget).ok()?.last_soft_reboot().filter(|stamp| stamp.boot == boot)
        })?;
        let mut entries = Entries::new(&whole.segments, &self.budget);
        let is_earlier = |index| entries.get(index).is_some_and(|entry| entry.stamp.monotonic < announced.monotonic);
        let first = partition_point(whole.last.0, is_earlier);
        let mut last = (first, announced);
        for index in first..=whole.last.0.min(first + entries.limit()) {
            let Some(entry) = entries.get(index) else { continue };
            if matches!(entry.event, Event::StopBegun(_) | Event::StopEnded { .. } | Event::HostFinished) {
                last = (index, entry.stamp);
            }
            if matches!(entry.event, Event::HostFinished | Event::Startup) {
                return Some(Ending { is_soft_reboot: true, last, ..whole });
            }
        }
        None
    }

    /// What the journal shows of a shutdown.
    pub fn read(&self, ending: &Ending) -> Result<ShutdownJournal, Problem> {
        Ok(self.scan(ending)?.0)
    }

    fn scan(&self, ending: &Ending) -> Result<(ShutdownJournal, Timestamp), Problem> {
        let (last, end) = ending.last;
        let (journal, not_before) = scan::shutdown(&mut Entries::new(&ending.segments, &self.budget), last, end);
        self.check_budget()?;
        let left_open = !ending.is_soft_reboot && ending.segments.last().is_some_and(|segment| segment.is_left_open);
        Ok((ShutdownJournal { left_open, next_boot_time: ending.next_boot_time.map(to_proto), ..journal }, not_before))
    }

    /// The record of a shutdown that no agent saw. A boot in which the machine was not yet a node has none.
    pub fn record(&self, ending: &Ending, node: &str, kubelet: Option<&Kubelet>) -> Result<ShutdownRecord, Problem> {
        let (journal, not_before) = self.scan(ending)?;
        if !journal.kubelet_ran {
            return Err(Problem::NoKubelet);
        }
        let end = from_proto(journal.end_time).unwrap_or_default().max(scan::timestamp(ending.last.1.realtime));
        let mut state =
            KubeletShutdownState { path: kubelet_state_path(kubelet).unwrap_or_default(), ..Default::default() };
        // The kubelet never clears its file, so only the times in it tell which shutdown it is about.
        match if state.path.is_empty() { Ok(None) } else { read_kubelet_state(self.root, &state.path) } {
            Ok(None) => {}
            Ok(Some(its)) if its.end_time.unwrap_or(its.start_time) < not_before => {
                state.earlier_start_time = Some(to_proto(its.start_time));
            }
            Ok(Some(its))
                if its.start_time.duration_since(end)
                    > if journal.left_open { MAX_LOST } else { SignedDuration::ZERO } =>
            {
                state.problem = format!("{} tells of a later shutdown", state.path);
            }
            Ok(Some(its)) => {
                (state.start_time, state.end_time) = (Some(to_proto(its.start_time)), its.end_time.map(to_proto))
            }
            Err(error) => state.problem = format!("{} cannot be read: {error}", state.path),
        }
        Ok(ShutdownRecord {
            node: node.into(),
            boot_id: ending.boot_id.clone(),
            // Any record that an agent made at the time has a higher revision.
            revision: 1,
            start_time: journal.kubelet_start_time.or(state.start_time).or(journal.host_stop_time).or(journal.end_time),
            next_boot_id: ending.next_boot_id.clone(),
            kubelet: Some(state),
            journal: Some(journal),
            from_journal: true,
            soft_reboot: ending.is_soft_reboot,
            ..ShutdownRecord::default()
        })
    }

    fn check_budget(&self) -> Result<(), Problem> {
        if self.budget.is_spent() { Err(Problem::OverBudget) } else { Ok(()) }
    }
}
