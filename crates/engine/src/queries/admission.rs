//! Bounds how many queries run at once, for how long, and how much of their replies may wait for readers.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};
use tonic::Status;

use super::QueryClass;

/// Further callers are refused at once.
const MAX_WAITING: usize = 256;
/// A larger reply takes all of it.
const REPLY_BYTES_PER_CLASS: u32 = 16 << 20;

#[derive(Clone, Copy, Debug)]
pub struct QueryLimits {
    /// How many simulations run at once. Cheaper classes have a multiple of it.
    pub concurrency: u16,
    /// How long a query waits for its turn.
    pub wait: Duration,
    /// How long it may then take.
    pub timeout: Duration,
}

/// Clones share their turns.
#[derive(Clone, Debug)]
pub struct Admission([Arc<Queue>; QueryClass::ALL.len()]);

/// The queries of one class. Turns are given in the order in which they were asked for.
#[derive(Debug)]
struct Queue {
    class: QueryClass,
    limits: QueryLimits,
    turn_count: usize,
    turns: Arc<Semaphore>,
    waiting_places: Semaphore,
    reply_bytes: Arc<Semaphore>,
    refused: AtomicU64,
    timed_out: AtomicU64,
}

/// One class's queries now, and how many have been refused or stopped since the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueryCounts {
    pub running: usize,
    pub waiting: usize,
    pub refused: u64,
    pub timed_out: u64,
}

/// The right to run. It ends with its last clone: the computation has one, and so has the reply, as an extension.
#[derive(Clone, Debug)]
pub struct Turn {
    queue: Arc<Queue>,
    _permit: Arc<OwnedSemaphorePermit>,
}

impl Admission {
    pub fn new(limits: QueryLimits) -> Self {
        Self(QueryClass::ALL.map(|class| {
            let multiple = match class {
                QueryClass::OneNode => 8,
                QueryClass::List | QueryClass::Page => 2,
                QueryClass::Simulation | QueryClass::Snapshot => 1,
            };
            let turn_count = multiple * usize::from(limits.concurrency);
            Arc::new(Queue {
                class,
                limits,
                turn_count,
                turns: Arc::new(Semaphore::new(turn_count)),
                waiting_places: Semaphore::new(MAX_WAITING),
                reply_bytes: Arc::new(Semaphore::new(REPLY_BYTES_PER_CLASS as usize)),
                refused: AtomicU64::new(0),
                timed_out: AtomicU64::new(0),
            })
        }))
    }

    /// Waits briefly for a turn, or fails with `RESOURCE_EXHAUSTED`.
    pub async fn admit(&self, class: QueryClass) -> Result<Turn, Status> {
        let queue = &self.0[class as usize];
        let permit = async {
            let _place = queue.waiting_places.try_acquire().ok()?;
            timeout(queue.limits.wait, Arc::clone(&queue.turns).acquire_owned()).await.ok()?.ok()
        };
        let Some(permit) = permit.await else {
            queue.refused.fetch_add(1, Ordering::Relaxed);
            return Err(Status::resource_exhausted(format!(
                "the aggregator is busy with other queries like this one, of which it runs {} at a time: try again in \
                 a moment, or raise its --query-concurrency",
                queue.turn_count
            )));
        };
        Ok(Turn { queue: Arc::clone(queue), _permit: Arc::new(permit) })
    }

    pub fn limits(&self) -> QueryLimits {
        self.0[0].limits
    }

    pub fn counts(&self, class: QueryClass) -> QueryCounts {
        let queue = &self.0[class as usize];
        QueryCounts {
            running: queue.turn_count - queue.turns.available_permits(),
            waiting: MAX_WAITING - queue.waiting_places.available_permits(),
            refused: queue.refused.load(Ordering::Relaxed),
            timed_out: queue.timed_out.load(Ordering::Relaxed),
        }
    }
}

impl Turn {
    pub fn class(&self) -> QueryClass {
        self.queue.class
    }

    pub fn limits(&self) -> QueryLimits {
        self.queue.limits
    }

    /// Drops the work at the deadline, and fails with `DEADLINE_EXCEEDED`.
    pub(super) async fn in_time<T>(&self, work: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
        let limit = self.queue.limits.timeout;
        timeout(limit, work).await.map_err(|_| {
            self.queue.timed_out.fetch_add(1, Ordering::Relaxed);
            Status::deadline_exceeded(format!(
                "the aggregator stopped this query after {limit:?}: ask about fewer nodes, or save a `nodewise \
                 snapshot` and ask that with --from, or raise the aggregator's --query-timeout"
            ))
        })?
    }

    /// Ends the turn once there is room for a reply of this size to wait for its reader. The room lasts until the
    /// result is dropped. So when slow readers have filled it, no further query of this class is computed.
    pub async fn exchange_for_room(self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        let bytes = u32::try_from(bytes).unwrap_or(u32::MAX).min(REPLY_BYTES_PER_CLASS);
        Arc::clone(&self.queue.reply_bytes).acquire_many_owned(bytes).await.ok()
    }
}

#[cfg(test)]
mod tests {
    use futures::{FutureExt, future::join_all};
    use tokio::time::{Instant, sleep};
    use tonic::Code;

    use super::{QueryClass::*, *};

    const WAIT: Duration = Duration::from_secs(10);

    fn admission() -> Admission {
        Admission::new(QueryLimits { concurrency: 2, wait: WAIT, timeout: Duration::from_secs(60) })
    }

    #[tokio::test(start_paused = true)]
    async fn of_fifty_at_once_those_that_get_a_turn_in_time_run_and_the_rest_are_refused() {
        let admission = admission();
        let query = async || {
            let _turn = admission.admit(Simulation).await.map_err(|status| status.code())?;
            assert!(admission.admit(OneNode).now_or_never().is_some_and(|turn| turn.is_ok()));
            sleep(Duration::from_secs(3)).await;
            Ok(())
        };
        let outcomes = join_all((0..50).map(|_| tokio::task::unconstrained(query()))).await;
        assert_eq!(outcomes, [vec![Ok(()); 8], vec![Err(Code::ResourceExhausted); 42]].concat());
        assert_eq!(admission.counts(Simulation), QueryCounts { refused: 42, ..QueryCounts::default() });
    }

    #[tokio::test(start_paused = true)]
    async fn a_caller_past_the_longest_queue_is_refused_without_waiting() {
        let (admission, start) = (admission(), Instant::now());
        let _turns = (admission.admit(Snapshot).await, admission.admit(Snapshot).await);
        let refused_after = async || admission.admit(Snapshot).await.map(drop).map_err(|_| start.elapsed());
        let outcomes = join_all((0..=MAX_WAITING).map(|_| refused_after())).await;
        assert_eq!(outcomes, [vec![Err(WAIT); MAX_WAITING], vec![Err(Duration::ZERO)]].concat());
    }
}
