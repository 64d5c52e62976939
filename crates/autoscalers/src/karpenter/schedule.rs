//! When a NodePool's disruption budget applies. This mirrors `Budget.IsActive`.

use croner::{Cron, parser::CronParser};
use jiff::{civil::DateTime, tz::TimeZone};
use nodewise_model::{DisruptionBudget, SignedDuration, Timestamp, parse_go_duration};

/// A schedule repeats within this time.
const YEAR: SignedDuration = SignedDuration::from_hours(366 * 24);
/// This many windows cover over a week even if each lasts a minute, the shortest that Karpenter accepts.
const MAX_WINDOWS: usize = 11_000;

#[derive(Debug)]
pub(super) enum Schedule {
    Always,
    Windows(Box<Cron>, SignedDuration),
}

impl Schedule {
    /// `None` if Karpenter cannot read it.
    pub fn of(budget: &DisruptionBudget) -> Option<Self> {
        let duration = budget.duration.as_deref().map_or(Ok(SignedDuration::ZERO), parse_go_duration).ok()?;
        let Some(text) = &budget.schedule else { return budget.duration.is_none().then_some(Self::Always) };
        let text = text.replace("@midnight", "@daily");
        // Karpenter's parser has no seconds, no Sunday as 7, and none of `L`, `W` and `#`.
        let is_extension = |part: &str| part.contains('#') || part.to_ascii_uppercase().ends_with(['L', 'W']);
        let is_standard = match text.split_whitespace().collect::<Vec<_>>()[..] {
            [name] => name.starts_with('@'),
            [_, _, days, _, weekdays] => {
                let has_seven =
                    weekdays.split(',').any(|part| part.split('/').next().is_some_and(|days| days.contains('7')));
                !has_seven && !days.split(',').chain(weekdays.split(',')).any(is_extension)
            }
            _ => false,
        };
        let cron = CronParser::builder().sloppy_ranges(true).build().parse(&text).ok().filter(|_| is_standard)?;
        Some(Self::Windows(cron.into(), duration))
    }

    pub fn is_active(&self, now: Timestamp) -> bool {
        self.end_of_window(TimeZone::UTC.to_datetime(now)).is_some()
    }

    /// `None` outside the windows.
    fn end_of_window(&self, time: DateTime) -> Option<DateTime> {
        let Self::Windows(cron, duration) = self else { return Some(DateTime::MAX) };
        // For a day that never comes, Karpenter's parser gives the zero time, and that is always in the past.
        let end =
            cron.find_previous_occurrence(&time, true).map_or(DateTime::MAX, |start| start.saturating_add(*duration));
        (end > time).then_some(end)
    }
}

/// The first time from `now` on at which none of the schedules is active. `None` if their windows leave no gap.
pub(super) fn first_gap(schedules: &[&Schedule], now: Timestamp) -> Option<Timestamp> {
    let now = TimeZone::UTC.to_datetime(now);
    let mut covered_until = now;
    for _ in 0..MAX_WINDOWS {
        match schedules.iter().filter_map(|schedule| schedule.end_of_window(covered_until)).max() {
            None => return TimeZone::UTC.to_timestamp(covered_until).ok(),
            Some(end) if end.duration_since(now) > YEAR => break,
            Some(end) => covered_until = end,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use nodewise_testing::NOW;

    use super::*;

    fn schedule(text: &str, duration: &str) -> Option<Schedule> {
        Schedule::of(&DisruptionBudget {
            schedule: Some(text.into()),
            duration: Some(duration.into()),
            ..Default::default()
        })
    }

    #[test]
    fn windows_join_until_they_leave_a_gap() {
        // NOW is midnight on Monday, the first of June.
        let cases: [(&[&str], _, _); 10] = [
            (&["@daily"], "24h", None),
            (&["@midnight"], "23h59m", Some(23 * 60 + 59)),
            (&["* * * * *"], "1m", None),
            (&["0/10 * * * *"], "15m", None),
            (&["0 9 * * mon-fri"], "24h", Some(0)),
            (&["0 9 * * mon-fri"], "72h", None),
            (&["0 0 * * 0-6"], "24h", None),
            (&["0 0 25 5 *"], "720h", Some(23 * 24 * 60)),
            (&["0 0 * * *", "0 12 * * *"], "12h", None),
            (&["0 0 * * *", "0 8 * * *"], "8h", Some(16 * 60)),
        ];
        for (texts, duration, minutes) in cases {
            let schedules: Vec<_> = texts.iter().map(|text| schedule(text, duration).unwrap()).collect();
            let gap = first_gap(&schedules.iter().collect::<Vec<_>>(), NOW);
            assert_eq!(gap.map(|gap| gap.duration_since(NOW).as_mins()), minutes, "{texts:?} for {duration}");
        }
    }

    #[test]
    fn what_karpenters_parser_refuses_is_refused() {
        for text in ["not a schedule", "0 25 * * *", "0 0 * * 1-7", "0 0 L * *", "0 0 * * 1#2", "0 0 0 * * *"] {
            assert!(schedule(text, "1h").is_none(), "{text}");
        }
    }
}
