//! Prints replies as tables, JSON or YAML, for the command line and for `nodewise-agent inspect`.
//!
//! Names and messages come from a cluster, so no control character in them ever reaches the terminal.

mod basis;
mod decisions;
mod drain;
mod evictions;
mod findings;
mod history;
mod inspection;
mod kubelet;
mod node;
mod output;
mod pending;
mod rules;
mod scale_down;
mod screen;
mod shutdown;
mod storage;
mod summary;
mod zones;

pub use output::{Format, Output};
pub use screen::{Render, Screen, Span, Tone};
