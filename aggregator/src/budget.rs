//! A rate limit that allows bursts.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use tokio::time::{Instant, sleep};

/// A token bucket, kept as the time at which it will be full again.
#[derive(Debug)]
pub struct Budget {
    refill: Duration,
    burst: u32,
    full_at: Mutex<Instant>,
}

impl Budget {
    pub fn new(per_second: u32, burst: u32) -> Self {
        Self { refill: Duration::from_secs(1) / per_second, burst, full_at: Mutex::new(Instant::now()) }
    }

    /// Whether there was enough. If not, nothing is spent.
    pub fn spend(&self, cost: u32) -> bool {
        self.reserve(cost, Duration::ZERO).is_some()
    }

    /// Spends one, first come first served, unless that would take longer than `patience`.
    pub async fn wait(&self, patience: Duration) -> Option<()> {
        let wait = self.reserve(1, patience)?;
        if !wait.is_zero() {
            sleep(wait).await;
        }
        Some(())
    }

    fn reserve(&self, cost: u32, patience: Duration) -> Option<Duration> {
        let now = Instant::now();
        let mut full_at = self.full_at.lock().unwrap_or_else(PoisonError::into_inner);
        let debt = full_at.saturating_duration_since(now) + self.refill * cost;
        let wait = debt.saturating_sub(self.refill * self.burst);
        (wait <= patience).then(|| {
            *full_at = now + debt;
            wait
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_the_rest_queue_until_their_patience_ends() {
        let budget = Budget::new(1, 3);
        assert!(!budget.spend(4));
        assert!(budget.spend(3));
        assert!(!budget.spend(1));
        let patience = Duration::from_secs(2);
        let waits = [(); 3].map(|()| budget.reserve(1, patience).map(|wait| wait.as_secs_f32().ceil()));
        assert_eq!(waits, [Some(1.0), Some(2.0), None]);
    }
}
