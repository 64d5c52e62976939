//! Holding back what is normal for a moment, while a pod starts or is torn down.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

const SETTLED_AFTER: Duration = Duration::from_secs(20);

/// Since when each suspect has been seen at every look.
#[derive(Debug, Default)]
pub struct Settling {
    since: BTreeMap<String, Instant>,
    is_pending: bool,
}

impl Settling {
    /// Keeps the suspects that have lasted.
    pub fn retain<T>(&mut self, suspects: &mut Vec<T>, now: Instant, key: impl Fn(&T) -> String) {
        let since = |key: String| (self.since.get(&key).copied().unwrap_or(now), key);
        self.since = suspects.iter().map(&key).map(since).map(|(since, key)| (key, since)).collect();
        let seen = suspects.len();
        suspects.retain(|suspect| now - self.since[&key(suspect)] >= SETTLED_AFTER);
        self.is_pending = suspects.len() < seen;
    }

    /// Whether one was held back, so that another look is needed.
    pub fn is_pending(&self) -> bool {
        self.is_pending
    }
}
