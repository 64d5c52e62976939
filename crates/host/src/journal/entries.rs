//! One boot's entries, across its files, and what each says about a shutdown.

use std::rc::Rc;

use super::{
    boots::Segment,
    file::{Budget, JournalFile, Stamp},
    kubelet_line::{self, KubeletLine},
};
use crate::kubelet::runs_kubelet;

// These message IDs are in systemd's catalog, and never change.
const SHUTDOWN: &str = "98268866d1d54a499c4e98921d93bc40";
const MESSAGES_DROPPED: &str = "a596d6fe7bfa4994828e72309e95d61e";
const START_JOB_DONE: &str = "39f53479d3a045ac8e11786248231fbf";
const STOP_JOB_BEGUN: &str = "de5b426a63be47a7b6ac3eaac82e2f6f";
const STOP_JOB_ENDED: &str = "9d1aaa27d60140bd96365438aad20286";
const UNIT_FAILED: &str = "d9b373ed55a64feb8242e02dbe79a49c";
const PROCESS_EXITED: &str = "98e322203f7a4ed290d09fe03c09fe15";

/// journald itself adds the fields that begin with `_`, so a process cannot pass for systemd or the kubelet.
const FIELDS: [&str; 10] = [
    "_PID",
    "_UID",
    "_SYSTEMD_UNIT",
    "MESSAGE",
    "MESSAGE_ID",
    "UNIT",
    "JOB_RESULT",
    "UNIT_RESULT",
    "EXIT_CODE",
    "SHUTDOWN",
];
/// Entries share most of their fields, so a cache of this many saves about four reads in five.
const CACHED_FIELDS: usize = 251;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The node was starting, so nothing before this belongs to its next shutdown.
    Startup,
    Kubelet(KubeletLine),
    /// logind has waited for the kubelet, and now tells systemd to do this.
    LogindActed(String),
    /// systemd began to stop the host, whether or not logind asked it to.
    HostStopping,
    HostFinished,
    StopBegun(String),
    StopEnded {
        unit: String,
        is_done: bool,
    },
    TimedOut(String),
    /// journald dropped messages, or a part of this entry is damaged.
    Loss,
    Other,
}

#[derive(Debug)]
pub struct Entry {
    pub stamp: Stamp,
    pub event: Event,
    /// It is from, or about, a unit that runs a kubelet.
    pub shows_kubelet: bool,
}

/// A field's place in [`FIELDS`] and its value. `None` for any other field.
type Field = Option<(usize, Rc<str>)>;

/// Holds one file open at a time.
pub struct Entries<'a> {
    segments: &'a [Segment],
    budget: &'a Budget,
    open: Option<(usize, JournalFile<'a>)>,
    /// By the field's offset in the open file.
    cache: Vec<Option<(u64, Field)>>,
}

impl<'a> Entries<'a> {
    pub fn new(segments: &'a [Segment], budget: &'a Budget) -> Self {
        Self { segments, budget, open: None, cache: Vec::new() }
    }

    pub fn count(&self) -> u64 {
        self.segments.iter().map(|segment| segment.length).sum()
    }

    /// How many entries a scan may go through.
    pub fn limit(&self) -> u64 {
        self.budget.entries
    }

    /// `None` if the entry is damaged.
    pub fn get(&mut self, mut index: u64) -> Option<Entry> {
        let mut place = 0;
        while let Some(rest) = index.checked_sub(self.segments.get(place)?.length) {
            (index, place) = (rest, place + 1);
        }
        let segment = &self.segments[place];
        if self.open.as_ref().is_none_or(|(open, _)| *open != place) {
            self.open = Some((place, JournalFile::open(&segment.path, self.budget).ok()?));
            self.cache = vec![None; CACHED_FIELDS];
        }
        let (_, file) = self.open.as_ref()?;
        let (stamp, offsets) = file.entry(segment.start + index).filter(|it| it.0.boot == segment.last.boot)?;
        let mut values: [Option<Rc<str>>; FIELDS.len()] = Default::default();
        for offset in offsets {
            let slot = &mut self.cache[(offset % CACHED_FIELDS as u64) as usize];
            if slot.as_ref().is_none_or(|(cached, _)| *cached != offset) {
                let Some(field) = file.field(offset) else {
                    return Some(Entry { stamp, event: Event::Loss, shows_kubelet: false });
                };
                *slot = Some((offset, wanted(&field)));
            }
            if let Some((_, Some((place, value)))) = slot {
                values[*place] = Some(Rc::clone(value));
            }
        }
        Some(interpret(stamp, values.each_ref().map(|value| value.as_deref().unwrap_or_default())))
    }
}

fn wanted(field: &[u8]) -> Field {
    let text = String::from_utf8_lossy(field);
    let (name, value) = text.split_once('=')?;
    let place = FIELDS.iter().position(|wanted| *wanted == name)?;
    (name != "MESSAGE" || value.contains(kubelet_line::PREFIX)).then(|| (place, value.into()))
}

fn interpret(stamp: Stamp, values: [&str; FIELDS.len()]) -> Entry {
    let [pid, uid, sender, message, id, unit, job_result, unit_result, exit_code, action] = values;
    let is_from_kubelet = runs_kubelet(sender);
    let event = match (id, unit) {
        _ if is_from_kubelet => KubeletLine::parse(message).map_or(Event::Other, Event::Kubelet),
        (SHUTDOWN, _) if uid == "0" => Event::LogindActed(kubelet_line::name_at(action).into()),
        (MESSAGES_DROPPED, _) if uid == "0" => Event::Loss,
        _ if pid != "1" || unit.is_empty() => Event::Other,
        (START_JOB_DONE, "sysinit.target" | "multi-user.target") => Event::Startup,
        (START_JOB_DONE, "final.target") if job_result == "done" => Event::HostFinished,
        (STOP_JOB_ENDED, "multi-user.target") => Event::HostStopping,
        (STOP_JOB_BEGUN, _) => Event::StopBegun(unit.into()),
        (STOP_JOB_ENDED, _) if job_result == "timeout" => Event::TimedOut(unit.into()),
        (STOP_JOB_ENDED, _) if !job_result.is_empty() => {
            Event::StopEnded { unit: unit.into(), is_done: job_result == "done" }
        }
        (UNIT_FAILED, _) if unit_result == "timeout" => Event::TimedOut(unit.into()),
        // A mount that outlasts its timeout stays active and so gets no result. Only its `umount` is seen to be killed.
        (PROCESS_EXITED, _) if unit.ends_with(".mount") && exit_code == "killed" => Event::TimedOut(unit.into()),
        _ => Event::Other,
    };
    Entry { stamp, event, shows_kubelet: is_from_kubelet || (pid == "1" && runs_kubelet(unit)) }
}
