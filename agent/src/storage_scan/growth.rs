//! How fast a folder or a disk keeps growing.

use std::time::{Duration, Instant};

/// Growth counts only if it lasted for this many spans in a row, so that a single write predicts nothing.
const SPANS: usize = 3;
/// A short span follows a steady writer closely.
const SHORT_SPAN: Duration = Duration::from_secs(19);
/// A long one catches a writer that comes every few minutes, and three of them outlast an image pull.
const LONG_SPAN: Duration = Duration::from_secs(300);

/// The growth of a folder, over short spans or else long ones.
#[derive(Debug, Default)]
pub struct Growth {
    short: Samples,
    long: Samples,
}

impl Growth {
    /// Takes a measurement, and gives bytes per second.
    pub fn record(&mut self, now: Instant, bytes: u64) -> u64 {
        let (short, long) = (self.short.record(now, bytes, SHORT_SPAN, 0), self.long.record(now, bytes, LONG_SPAN, 0));
        (if short >= 1.0 { short } else { long }) as u64
    }
}

/// The growth of a whole disk, over long spans only.
#[derive(Debug, Default)]
pub struct LastingGrowth(Samples);

impl LastingGrowth {
    /// Takes a measurement, and gives the growth per second. A disk's usage always wavers, so it may dip by `slack`.
    pub fn record(&mut self, now: Instant, used: u64, slack: u64) -> f64 {
        self.0.record(now, used, LONG_SPAN, slack)
    }
}

/// The sizes at the ends of the last spans.
#[derive(Debug, Default)]
struct Samples(Vec<(Instant, u64)>);

impl Samples {
    /// Gives the rate of the slowest span.
    fn record(&mut self, now: Instant, size: u64, span: Duration, slack: u64) -> f64 {
        let samples = &mut self.0;
        // What was cleaned up says nothing about what comes next.
        if samples.last().is_some_and(|(_, before)| size.saturating_add(slack) < *before) {
            samples.clear();
        }
        if samples.last().is_none_or(|(time, _)| now - *time >= span) {
            samples.drain(..samples.len().saturating_sub(SPANS));
            samples.push((now, size));
        }
        let rate = |ends: &[(Instant, u64)]| {
            ends[1].1.saturating_sub(ends[0].1) as f64 / (ends[1].0 - ends[0].0).as_secs_f64()
        };
        samples.windows(2).map(rate).reduce(f64::min).filter(|_| samples.len() > SPANS).unwrap_or(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rates given while a volume is measured every ten seconds for half an hour.
    fn rates(size_at: impl Fn(u64) -> u64) -> Vec<u64> {
        let (mut growth, start) = (Growth::default(), Instant::now());
        (0..1800)
            .step_by(10)
            .map(|second| growth.record(start + Duration::from_secs(second), size_at(second)))
            .collect()
    }

    #[test]
    fn only_sustained_growth_has_a_rate() {
        assert_eq!(rates(|second| second * 1000)[5..8], [0, 1000, 1000]);
        assert_eq!(rates(|second| second / 100 * 100_000).last(), Some(&1000), "a write every 100 s");
        assert_eq!(rates(|second| second.min(900) * 1000).last(), Some(&0), "it has stopped");
        assert!(rates(|second| if second < 100 { 0 } else { 1 << 30 }).iter().all(|rate| *rate == 0), "one write");
    }
}
