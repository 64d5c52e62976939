//! When a NodePool's disruption budget applies. This mirrors `Budget.IsActive`.

use croner::Cron;
use jiff::tz::TimeZone;
use nodewise_model::{DisruptionBudget, SignedDuration, Timestamp, parse_go_duration};

/// A schedule repeats within this time.
const YEAR: SignedDuration = SignedDuration::from_hours(366 * 24);
/// This many windows cover over a week even if each lasts a minute, the shortest that Karpenter accepts.
const MAX_WINDOWS: usize = 11_000;

/// Whether a budget allows no node, now and from now on. One whose window ends is a timer like any other.
pub(super) fn is_always_closed(budget: &DisruptionBudget, now: Timestamp) -> bool {
    let allows_none = budget.nodes.as_ref().is_some_and(|nodes| matches!(&*nodes.to_string(), "0" | "0%"));
    allows_none
        && budget
            .schedule
            .as_ref()
            .is_none_or(|schedule| has_no_gap(schedule, budget.duration.as_deref().unwrap_or_default(), now).is_some())
}

/// `Some` if each window of the schedule starts before the last one has ended.
fn has_no_gap(schedule: &str, duration: &str, now: Timestamp) -> Option<()> {
    let (schedule, duration) = (schedule.parse::<Cron>().ok()?, parse_go_duration(duration).ok()?);
    let now = TimeZone::UTC.to_datetime(now);
    let mut covered_until = now;
    for _ in 0..MAX_WINDOWS {
        let start = schedule.find_previous_occurrence(&covered_until, true).ok()?;
        covered_until = Some(start.saturating_add(duration)).filter(|end| *end > covered_until)?;
        if covered_until.duration_since(now) > YEAR {
            break;
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use nodewise_model::CountOrPercent;

    use super::*;

    #[test]
    fn a_budget_is_always_closed_only_if_its_windows_leave_no_gap() {
        let cases = [
            ("@daily", "24h", true),
            ("@daily", "23h59m", false),
            ("* * * * *", "1m", true),
            ("0 */2 * * *", "2h", true),
            ("0 9 * * mon-fri", "24h", false),
            ("0 9 * * mon-fri", "72h", true),
            ("* * * 6 *", "1h", false),
            ("0 0 25 5 *", "720h", false),
            ("not a schedule", "24h", false),
        ];
        for (schedule, duration, expected) in cases {
            let budget = DisruptionBudget {
                nodes: Some(CountOrPercent::Count(0)),
                schedule: Some(schedule.into()),
                duration: Some(duration.into()),
                reasons: None,
            };
            assert_eq!(is_always_closed(&budget, nodewise_testing::NOW), expected, "{schedule} for {duration}");
        }
    }
}
