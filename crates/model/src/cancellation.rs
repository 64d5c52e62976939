//! Stops a long computation that nobody waits for any more.
//!
//! The computation only calls [`check`] in its long loops. It passes no flag down and returns no partial result, because
//! a cancelled one unwinds to [`Cancellation::run`]. A `OnceLock` that it was filling stays empty for the next caller.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

thread_local! {
    static CURRENT: RefCell<Option<Cancellation>> = const { RefCell::new(None) };
}

/// Clones cancel the same work.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

/// What cancelled work unwinds with.
struct Cancelled;

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Does the work on this thread. `None` if it was cancelled. A panic is passed on.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let outer = CURRENT.replace(Some(self.clone()));
        let result = catch_unwind(AssertUnwindSafe(|| {
            check();
            work()
        }));
        CURRENT.set(outer);
        match result {
            Ok(done) => Some(done),
            Err(cause) if cause.is::<Cancelled>() => None,
            Err(panic) => resume_unwind(panic),
        }
    }
}

/// Does not return if this thread's work has been cancelled. It costs two loads, so a loop may call it at each step.
///
/// Code that catches panics must call it again afterwards, or it would take a cancellation for a fault.
#[inline]
pub fn check() {
    if CURRENT.with_borrow(|current| current.as_ref().is_some_and(|current| current.0.load(Ordering::Relaxed))) {
        // Unlike `panic!`, this runs no hook, so nothing is logged.
        resume_unwind(Box::new(Cancelled));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cancelled_work_stops_at_its_next_check_and_leaves_the_thread_usable() {
        let (cancellation, mut steps) = (Cancellation::default(), 0);
        let ended = cancellation.run(|| {
            for _ in 0..10 {
                check();
                steps += 1;
                if steps == 3 {
                    cancellation.cancel();
                }
            }
        });
        assert_eq!((ended, steps), (None, 3));
        check();
        assert_eq!(Cancellation::default().run(|| 1), Some(1));
    }

    #[test]
    fn a_panic_is_not_taken_for_a_cancellation() {
        assert!(catch_unwind(|| Cancellation::default().run(|| panic!("on purpose"))).is_err());
    }
}
