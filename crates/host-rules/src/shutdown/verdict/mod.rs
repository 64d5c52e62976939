//! Judging a shutdown's record against the plan inside it.
//!
//! Order, deadlines, unmounts, completion and the host's own stop are judged apart. A violation that was seen makes a
//! check `failed`, and a gap in what was seen makes it `unknown`. Only a check with neither has `passed`.

mod check_result;
mod completion;
mod deadlines;
mod host;
mod journal;
#[cfg(test)]
mod journal_tests;
mod order;
#[cfg(test)]
mod tests;
mod timeline;
mod unmounts;
mod verification;

pub use check_result::{Fault, Violation};
pub use verification::judge;
