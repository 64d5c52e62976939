//! Reads the end of a boot: backwards to find where its shutdown began, and then forwards from there.

use jiff::Timestamp;
use nodewise_proto::{
    UnitOutcome,
    time::{ProtoTime, to_proto},
    v1::{JournalPod, ShutdownJournal},
};

use super::{
    entries::{Entries, Entry, Event},
    file::Stamp,
    kubelet_line::KubeletLine,
    units::Units,
};

/// journald has stored a line this long after it was logged, in microseconds.
const MAX_LAG: u64 = 2_000_000;
/// A shutdown is taken to have no silence longer than this, in microseconds, between two of the kubelet's steps.
const MAX_SILENCE: u64 = 30 * 60 * 1_000_000;
const MAX_PODS: usize = 1000;

/// What a scan found, and the earliest time at which this shutdown can have begun.
pub fn shutdown(entries: &mut Entries, last: u64, end: Stamp) -> (ShutdownJournal, Timestamp) {
    let mut journal = ShutdownJournal::default();
    let Beginning { index, stamp, not_before } = find_beginning(entries, last, end, &mut journal);
    // Counting on the monotonic clock keeps the spans right when the node's clock is set meanwhile.
    let time = |monotonic: u64| timestamp(stamp.realtime.saturating_add(monotonic).saturating_sub(stamp.monotonic));
    let mut units = Units::default();
    for index in index..=last {
        match entries.get(index) {
            Some(entry) => add(&mut journal, &mut units, entry.event, to_proto(time(entry.stamp.monotonic))),
            None => journal.incomplete = true,
        }
    }
    let end = to_proto(time(end.monotonic));
    journal.incomplete |= units.overflowed;
    (journal.units, journal.more_units) = units.finish(end, journal.host_finished);
    (ShutdownJournal { end_time: Some(end), ..journal }, time(not_before))
}

/// A shutdown's first entry, or the boot's last if it had none.
struct Beginning {
    index: u64,
    stamp: Stamp,
    /// On the monotonic clock.
    not_before: u64,
}

fn find_beginning(entries: &mut Entries, last: u64, end: Stamp, journal: &mut ShutdownJournal) -> Beginning {
    let (mut first, mut oldest) = (None, end.monotonic);
    let beginning = |first: Option<(u64, Stamp)>, not_before: u64| {
        let (index, stamp) = first.unwrap_or((last, end));
        Beginning { index, stamp, not_before: not_before.max(stamp.monotonic.saturating_sub(MAX_SILENCE)) }
    };
    for index in (last.saturating_sub(entries.limit())..=last).rev() {
        let Some(Entry { stamp, event, shows_kubelet }) = entries.get(index) else {
            journal.incomplete = true;
            continue;
        };
        journal.kubelet_ran |= shows_kubelet;
        oldest = stamp.monotonic;
        match event {
            _ if first.is_some_and(|(_, first): (u64, Stamp)| first.monotonic.abs_diff(oldest) > MAX_SILENCE) => {
                return beginning(first, 0);
            }
            Event::Startup | Event::Kubelet(KubeletLine::CalledOff) => return beginning(first, oldest),
            Event::Kubelet(KubeletLine::Began) => {
                return beginning(Some((index, stamp)), oldest.saturating_sub(MAX_LAG));
            }
            Event::Kubelet(_) | Event::LogindActed(_) | Event::HostStopping => first = Some((index, stamp)),
            Event::HostFinished => journal.host_finished = true,
            _ => {}
        }
    }
    // A busy node reaches the limit before half an hour has been read. That is no loss if no step was just seen.
    let silence = first.map_or(end, |(_, first)| first).monotonic.saturating_sub(oldest);
    let is_amid_host_stop = journal.host_finished && first.is_none();
    let is_enough = !is_amid_host_stop && silence > if last > entries.limit() { MAX_LAG } else { MAX_SILENCE };
    journal.incomplete |= !is_enough;
    beginning(first, if is_enough { 0 } else { oldest })
}

fn add(journal: &mut ShutdownJournal, units: &mut Units, event: Event, time: ProtoTime) {
    match event {
        Event::Kubelet(line) => add_kubelet_line(journal, line, time),
        Event::LogindActed(action) => {
            journal.action = if action.is_empty() { "shutdown".into() } else { action };
            journal.host_stop_time.get_or_insert(time);
        }
        Event::HostStopping => drop(journal.host_stop_time.get_or_insert(time)),
        Event::HostFinished => journal.host_finished = true,
        Event::Loss => journal.incomplete = true,
        Event::Startup | Event::Other => {}
        // Until then, systemd stops only what the kubelet or an operator tells it to.
        _ if journal.host_stop_time.is_none() => {}
        Event::StopBegun(unit) => units.begin(unit, time),
        Event::StopEnded { unit, is_done: true } => units.end(unit, UnitOutcome::Stopped, time),
        Event::StopEnded { unit, is_done: false } => units.end(unit, UnitOutcome::Failed, time),
        Event::TimedOut(unit) => units.end(unit, UnitOutcome::TimedOut, time),
    }
}

fn add_kubelet_line(journal: &mut ShutdownJournal, line: KubeletLine, time: ProtoTime) {
    match line {
        KubeletLine::Began => journal.kubelet_start_time = Some(time),
        KubeletLine::Finished => journal.kubelet_end_time = Some(time),
        KubeletLine::Stopping { .. } if journal.pods.len() == MAX_PODS => journal.incomplete = true,
        KubeletLine::Stopping { namespace, name, grace_seconds } => {
            journal.pods.push(JournalPod { namespace, name, grace_seconds, stop_time: Some(time), stopped_time: None });
        }
        KubeletLine::Stopped { namespace, name } => {
            if let Some(pod) = journal.pods.iter_mut().find(|pod| pod.namespace == namespace && pod.name == name) {
                pod.stopped_time = Some(time);
            }
        }
        KubeletLine::StageTimedOut if journal.stage_timeout_times.len() < journal.pods.len() => {
            journal.stage_timeout_times.push(time);
        }
        KubeletLine::StageTimedOut | KubeletLine::CalledOff => {}
    }
}

/// The time for a number of microseconds since 1970. Only a damaged entry has one that is out of range.
pub fn timestamp(microseconds: u64) -> Timestamp {
    microseconds.try_into().ok().and_then(|count| Timestamp::from_microsecond(count).ok()).unwrap_or_default()
}
