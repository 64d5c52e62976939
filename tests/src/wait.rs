//! Waits for a state instead of sleeping for a time.

use std::{
    fmt::Display,
    thread,
    time::{Duration, Instant},
};

/// Long enough for anything that takes a few seconds on an idle machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// One look at something awaited: `bool`, `Option`, or a `Result` whose error says what was seen instead.
pub trait Attempt {
    type Value;

    fn into_result(self) -> Result<Self::Value, String>;
}

impl Attempt for bool {
    type Value = ();

    fn into_result(self) -> Result<(), String> {
        self.then_some(()).into_result()
    }
}

impl<T> Attempt for Option<T> {
    type Value = T;

    fn into_result(self) -> Result<T, String> {
        self.ok_or_else(String::new)
    }
}

impl<T, E: Display> Attempt for Result<T, E> {
    type Value = T;

    fn into_result(self) -> Result<T, String> {
        self.map_err(|seen| seen.to_string())
    }
}

/// Tries until an attempt succeeds, and returns its value. Panics after `timeout`, with what was last seen.
#[track_caller]
pub fn eventually<A: Attempt>(timeout: Duration, what: &str, mut attempt: impl FnMut() -> A) -> A::Value {
    let start = Instant::now();
    let mut pause = Duration::from_millis(10);
    loop {
        match attempt().into_result() {
            Ok(value) => return value,
            Err(seen) => assert!(start.elapsed() < timeout, "waited {timeout:?} for {what}\n{seen}"),
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(500));
    }
}
