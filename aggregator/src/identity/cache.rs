//! Remembers verdicts on tokens, by their digests.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use jiff::Timestamp;
use tokio::time::Instant;

use super::Token;
use crate::refusal::Refusal;

/// Also how long access can outlast the pod or the binding that gave it.
const ADMITTED_FOR: Duration = Duration::from_secs(60);
const REFUSED_FOR: Duration = Duration::from_secs(10);
/// More than the rate of reviews can bring in while they are remembered.
const MOST_ENTRIES: usize = 16_000;

type Entries<T> = HashMap<[u8; 32], (Instant, Result<T, Refusal>)>;

#[derive(Debug)]
pub struct Cache<T>(Mutex<Entries<T>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Cache<T> {
    /// The remembered verdict, or else that of `review`. A review that could not be made is not remembered.
    pub async fn verdict(&self, token: &Token, review: impl Future<Output = Result<T, Refusal>>) -> Result<T, Refusal> {
        let digest = token.digest();
        if let Some((_, verdict)) = self.entries().get(&digest).filter(|(until, _)| *until > Instant::now()) {
            return verdict.clone();
        }
        let verdict = review.await;
        let lifetime = match &verdict {
            Err(Refusal::ReviewUnavailable(_) | Refusal::Overloaded) => return verdict,
            Err(_) => REFUSED_FOR,
            Ok(_) => token.expires.map_or(ADMITTED_FOR, |expires| {
                Duration::try_from(Timestamp::now().duration_until(expires)).unwrap_or_default().min(ADMITTED_FOR)
            }),
        };
        let now = Instant::now();
        let mut entries = self.entries();
        if entries.len() >= entries.capacity().min(MOST_ENTRIES) {
            entries.retain(|_, (until, _)| *until > now);
        }
        if entries.len() < MOST_ENTRIES {
            entries.insert(digest, (now + lifetime, verdict.clone()));
        }
        verdict
    }

    fn entries(&self) -> MutexGuard<'_, Entries<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
