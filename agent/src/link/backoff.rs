//! How long to wait before connecting again.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(500);
/// Every agent is back this soon after the aggregator is. The jitter spreads 5,000 of them over that time.
const LONGEST: Duration = Duration::from_secs(15);

#[derive(Debug)]
pub struct Backoff {
    ceiling: Duration,
}

impl Default for Backoff {
    fn default() -> Self {
        Self { ceiling: FIRST }
    }
}

impl Backoff {
    pub fn next_wait(&mut self) -> Duration {
        let wait = self.ceiling.mul_f64(0.25 + 0.75 * fastrand::f64());
        self.ceiling = (self.ceiling * 2).min(LONGEST);
        wait
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn waits_grow_to_a_cap_and_differ() {
        fastrand::seed(1);
        let mut backoff = Backoff::default();
        let waits: Vec<_> = (0..100).map(|_| backoff.next_wait()).collect();
        assert!(waits[0] <= FIRST);
        assert!(waits[5..].iter().all(|wait| (LONGEST / 4..=LONGEST).contains(wait)));
        assert_eq!(waits.iter().collect::<BTreeSet<_>>().len(), waits.len());
    }
}
