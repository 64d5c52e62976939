//! Which stream speaks for each node.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use tokio::sync::Notify;

use crate::budget::Budget;

/// A node's rate limit. An agent sends at most 4 reports and 10 revisions of a record in a second.
const PER_SECOND: u32 = 50;
const BURST: u32 = 200;
/// A message costs one, and one more for each of these that it fills.
const BYTES_PER_UNIT: usize = 32 << 10;
/// A new stream has its context built and sent.
const COST_OF_A_STREAM: u32 = 10;

#[derive(Debug, Default)]
pub struct Streams(Mutex<HashMap<String, Arc<Seat>>>);

/// One stream's place as its node's speaker.
#[derive(Debug)]
pub struct Seat {
    /// Handed from each stream to the next, so that reconnecting does not refill it.
    budget: Arc<Budget>,
    woken: Notify,
    superseded: AtomicBool,
}

impl Streams {
    /// Takes the place of the node's stream before. `None` if the node is over its rate limit.
    pub fn seat(&self, node: &str) -> Option<Arc<Seat>> {
        let mut seats = self.seats();
        let budget =
            seats.get(node).map_or_else(|| Budget::new(PER_SECOND, BURST).into(), |old| Arc::clone(&old.budget));
        if !budget.spend(COST_OF_A_STREAM) {
            return None;
        }
        let seat = Arc::new(Seat { budget, woken: Notify::new(), superseded: AtomicBool::new(false) });
        seat.woken.notify_one();
        if let Some(old) = seats.insert(node.into(), Arc::clone(&seat)) {
            old.superseded.store(true, Ordering::SeqCst);
            old.woken.notify_one();
        }
        Some(seat)
    }

    /// Has these nodes' streams look at the cluster again.
    pub fn wake<'a>(&self, nodes: impl IntoIterator<Item = &'a str>) {
        let seats = self.seats();
        nodes.into_iter().filter_map(|node| seats.get(node)).for_each(|seat| seat.woken.notify_one());
    }

    pub fn nodes(&self) -> Vec<String> {
        self.seats().keys().cloned().collect()
    }

    /// Forgets the nodes whose stream has ended.
    pub fn forget_detached(&self) {
        self.seats().retain(|_, seat| Arc::strong_count(seat) > 1);
    }

    fn seats(&self) -> MutexGuard<'_, HashMap<String, Arc<Seat>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Seat {
    /// Whether a message of this size is within the node's rate limit.
    pub fn affords(&self, bytes: usize) -> bool {
        u32::try_from(1 + bytes / BYTES_PER_UNIT).is_ok_and(|cost| self.budget.spend(cost))
    }

    pub async fn woken(&self) {
        self.woken.notified().await;
    }

    pub fn is_superseded(&self) -> bool {
        self.superseded.load(Ordering::SeqCst)
    }
}
