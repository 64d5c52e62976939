//! What happened when: a lane for each kind of event, on one axis of time.

use std::collections::BTreeMap;

use askama::Template;
use nodewise_model::units;
use nodewise_proto::{
    time::{ProtoTime, from_proto},
    v1::{Basis, HistoryCoverage},
};
use nodewise_wording::{Span, Tone};

use crate::visit::Visit;

/// Events that are closer than a lane's width divided by this share one mark.
const SLOTS: f64 = 80.0;
/// As many labels as fit across a phone.
const MAX_TICKS: i64 = 5;
const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const STEPS: [i64; 12] = [
    MINUTE,
    2 * MINUTE,
    5 * MINUTE,
    10 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    2 * HOUR,
    3 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
];

/// One entry of the list below the axis.
pub(crate) struct Event {
    pub lane: Span,
    pub time: Option<ProtoTime>,
}

#[derive(Default, Template)]
#[template(path = "time_axis.html")]
pub(crate) struct TimeAxis {
    lanes: Vec<Lane>,
    /// Each one's label, and its place in percent.
    ticks: Vec<(String, f64)>,
    /// The start and the end of each gap in history, in percent.
    gaps: Vec<(f64, f64)>,
    caption: String,
}

struct Lane {
    name: String,
    tone: Tone,
    total: usize,
    marks: BTreeMap<u32, Mark>,
}

struct Mark {
    place: f64,
    count: usize,
    /// These two are of the newest of its events.
    time: String,
    link: String,
}

impl TimeAxis {
    /// `events` are those of a list with `page_size` entries in a page, in its order: newest first. Each mark links to
    /// its entry, whose `id` must be `entry-` and its index.
    pub fn new(
        visit: &Visit,
        events: impl Iterator<Item = Event>,
        page_size: usize,
        basis: Option<&Basis>,
        coverage: Option<&HistoryCoverage>,
    ) -> Self {
        let dated = events
            .enumerate()
            .filter_map(|(index, event)| Some((index, event.lane, from_proto(event.time)?.as_second())));
        let dated: Vec<(usize, Span, i64)> = dated.collect();
        let times = || dated.iter().map(|(.., time)| *time);
        let Some((first, last)) = times().min().zip(times().max()) else { return Self::default() };
        let scale = Scale::new(first, last, basis.and_then(|basis| basis.now).map_or(last, |now| now.seconds));

        let mut lanes: BTreeMap<&str, Lane> = BTreeMap::new();
        for (index, Span { text, tone }, time) in &dated {
            let new_lane = || Lane { name: text.clone(), tone: *tone, total: 0, marks: BTreeMap::new() };
            let (lane, place) = (lanes.entry(text).or_insert_with(new_lane), scale.place(*time));
            let new_mark = || {
                let page = Some(index / page_size + 1).filter(|page| *page > 1).map(|page| page.to_string());
                let link = format!("{}#entry-{index}", visit.link_with("page", page.as_deref()));
                Mark { place, count: 0, time: format_time(*time, "%Y-%m-%d %H:%M:%S"), link }
            };
            lane.marks.entry((place / 100.0 * SLOTS) as u32).or_insert_with(new_mark).count += 1;
            lane.total += 1;
            // One kind can be both, as an action that succeeds once and fails once is.
            if *tone == Tone::Warn {
                lane.tone = Tone::Warn;
            }
        }
        let gaps = coverage.iter().flat_map(|coverage| &coverage.gaps);
        let gaps = gaps.filter_map(|gap| {
            Some((scale.place(gap.start?.seconds), gap.end.map_or(100.0, |end| scale.place(end.seconds))))
        });
        let [from, until] = [first, last].map(|time| format_time(time, "%Y-%m-%d %H:%M"));
        Self {
            lanes: lanes.into_values().collect(),
            ticks: scale.ticks(),
            gaps: gaps.filter(|(start, end)| start < end).collect(),
            caption: if from == until { format!("At {from} UTC.") } else { format!("From {from} to {until} UTC.") },
        }
    }
}

impl Mark {
    /// In pixels. It grows slowly, so that a hundred events do not hide their neighbours.
    fn size(&self) -> u32 {
        10 + 2 * self.count.max(1).ilog2().min(5)
    }

    fn title(&self) -> String {
        match self.count {
            1 => self.time.clone(),
            count => format!("{}, the last at {}", units::count(count, "time"), self.time),
        }
    }
}

/// In Unix seconds.
struct Scale {
    start: i64,
    end: i64,
}

impl Scale {
    /// It goes on towards now, to show that nothing has happened since, but leaves half of its length to the events.
    fn new(first: i64, last: i64, now: i64) -> Self {
        let length = (last - first).max(2 * MINUTE);
        let margin = length / 20;
        Self { start: last - length - margin, end: now.clamp(last, last + length) + margin }
    }

    fn place(&self, time: i64) -> f64 {
        let share = (time.clamp(self.start, self.end) - self.start) as f64 / (self.end - self.start) as f64;
        (share * 10_000.0).round() / 100.0
    }

    /// At round times.
    fn ticks(&self) -> Vec<(String, f64)> {
        let least = (self.end - self.start) / MAX_TICKS + 1;
        let step = STEPS.into_iter().find(|step| *step >= least).unwrap_or((least / DAY + 1) * DAY);
        let times = (self.start.div_euclid(step) + 1..=self.end.div_euclid(step)).map(|count| count * step);
        times
            .map(|time| (format_time(time, if time % DAY == 0 { "%b %-d" } else { "%H:%M" }), self.place(time)))
            .collect()
    }
}

pub(crate) fn format_time(seconds: i64, format: &str) -> String {
    from_proto(Some(ProtoTime { seconds, nanos: 0 })).map(|time| time.strftime(format).to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(first: i64, last: i64, now: i64) -> Vec<String> {
        Scale::new(first, last, now).ticks().into_iter().map(|(label, _)| label).collect()
    }

    #[test]
    fn ticks_are_at_round_times_and_name_the_day_at_midnight() {
        assert_eq!(labels(DAY - HOUR, DAY + HOUR, DAY + HOUR), ["23:00", "23:30", "Jan 2", "00:30", "01:00"]);
        assert_eq!(labels(DAY, 30 * DAY, 0), ["Jan 1", "Jan 8", "Jan 15", "Jan 22", "Jan 29"]);
    }

    #[test]
    fn any_span_has_a_few_ticks_and_its_events_keep_half_of_the_axis() {
        for length in [0, 1, 59, HOUR, 7 * DAY, 9000 * 365 * DAY] {
            let scale = Scale::new(HOUR, HOUR + length, i64::MAX);
            assert!((1..=MAX_TICKS as usize).contains(&scale.ticks().len()), "{length}");
            assert!((49.0..51.0).contains(&scale.place(HOUR + length)), "{length}");
        }
    }
}
