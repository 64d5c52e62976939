//! A shutdown, judged against its plan.

use nodewise_proto::{
    time::{ProtoTime, from_proto},
    v1::{PodExit, ShutdownCheck, ShutdownRecord, ShutdownVerification},
};

use crate::{Facts, Note, Span, Tone, time};

/// A line of the timeline.
pub struct Event<'a> {
    /// Absent for what was never seen to happen.
    pub time: Option<ProtoTime>,
    pub subject: String,
    pub what: Span,
    pub planned: String,
    pub of: Of<'a>,
}

#[derive(Clone, Copy)]
pub enum Of<'a> {
    Pod(&'a PodExit),
    Volume,
    /// The kubelet, systemd, or the witness itself.
    Node,
}

pub fn facts(verification: &ShutdownVerification) -> Facts {
    let when = verification.record.as_ref().map(|record| {
        // With no sign of a shutdown, as at a power cut, the record's start is only when the node was last seen.
        let was_seen = record.watched_until.is_some()
            || record.kubelet.iter().any(|state| state.start_time.is_some())
            || !verification.journal_events.is_empty();
        format!("{}{}, ending boot {}", if was_seen { "" } else { "after " }, time(record.start_time), record.boot_id)
    });
    vec![
        ("Node", Span::from(&verification.node)),
        ("Shutdown", when.unwrap_or_default().into()),
        ("Verdict", Tone::of_verdict(&verification.verdict).on(&verification.verdict)),
    ]
}

/// What was seen to go wrong, and then what could not be seen.
pub fn details(check: &ShutdownCheck) -> Vec<Span> {
    check.violations.iter().map(Span::from).chain(check.gaps.iter().map(|gap| Tone::Dim.on(gap))).collect()
}

pub fn notes(verification: &ShutdownVerification) -> Vec<Note> {
    verification.notes.iter().map(Note::remark).collect()
}

/// Counted from the start of the shutdown.
pub fn seconds(record: &ShutdownRecord, time: Option<ProtoTime>) -> Option<f64> {
    Some(from_proto(time)?.duration_since(from_proto(record.start_time)?).as_secs_f64())
}

/// The same as text, such as `+1.5s`.
pub fn offset(record: &ShutdownRecord, time: Option<ProtoTime>) -> String {
    seconds(record, time).map(|seconds| format!("{seconds:+.1}s")).unwrap_or_default()
}

/// In the order in which they happened, and then those that were not seen to. Empty if nothing watched the shutdown.
pub fn events(verification: &ShutdownVerification) -> Vec<Event<'_>> {
    let was_watched =
        |record: &&ShutdownRecord| record.watched_until.is_some() || !verification.journal_events.is_empty();
    let Some(record) = verification.record.as_ref().filter(was_watched) else { return Vec::new() };
    let plain = |of, time, subject: &str, what| Event { time, subject: subject.into(), what, planned: "".into(), of };
    let pods = verification.exits.iter().chain(&verification.still_running);
    let mut events: Vec<Event> = pods.map(|exit| exit_event(exit, record)).collect();
    for unmount in &verification.unmounts {
        let subject = if unmount.pod.is_empty() { unmount.path.clone() } else { format!("volume {}", unmount.volume) };
        let what = match unmount.time {
            Some(_) if unmount.late => Tone::Bad.on("unmounted too late"),
            Some(_) => "unmounted".into(),
            None => (if unmount.left_mounted { Tone::Bad } else { Tone::Warn }).on("still mounted"),
        };
        events.push(plain(Of::Volume, unmount.time, &subject, what));
    }
    if record.watched_until.is_some() {
        events.push(plain(Of::Node, record.watched_until, "witness", Tone::Dim.on("last looked")));
    }
    if let Some(end) = record.kubelet.as_ref().and_then(|kubelet| kubelet.end_time) {
        events.push(plain(Of::Node, Some(end), "kubelet", Tone::Dim.on("finished")));
    }
    for event in &verification.journal_events {
        let tone = if event.failed { Tone::Bad } else { Tone::Plain };
        events.push(plain(Of::Node, event.time, &event.subject, tone.on(&event.observed)));
    }
    events.sort_by_key(|event| (event.time.is_none(), from_proto(event.time)));
    events
}

fn exit_event<'a>(exit: &'a PodExit, record: &ShutdownRecord) -> Event<'a> {
    let what = match exit {
        PodExit { time: None, killed: true, .. } => Tone::Bad.on("outlasted its deadline"),
        PodExit { time: None, .. } => Tone::Warn.on("still running"),
        PodExit { killed: true, .. } => Tone::Bad.on("killed at deadline"),
        PodExit { too_early: true, .. } => Tone::Bad.on("exited too early"),
        PodExit { already_gone: true, .. } => "already gone".into(),
        _ => "exited".into(),
    };
    let planned = match (exit.stage, offset(record, exit.deadline)) {
        (0, _) => "not in the plan".into(),
        (stage, deadline) if deadline.is_empty() => format!("stage {stage}, being deleted"),
        (stage, deadline) => format!("stage {stage}, by {deadline}"),
    };
    let subject = format!("{}/{}", exit.namespace, exit.name);
    Event { time: exit.time, subject, what, planned, of: Of::Pod(exit) }
}
