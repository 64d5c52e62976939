//! Prints replies as tables, JSON, YAML or CSV, for the command line and for `nodewise-agent inspect`.
//!
//! Names and messages come from a cluster, so no control character in them ever reaches the terminal.

mod basis;
mod cost;
mod decisions;
mod disks;
mod drain;
mod evictions;
mod findings;
mod history;
mod inspection;
mod kubelet;
mod node;
mod output;
mod pending;
mod ranked_fixes;
mod rules;
mod scale_down;
mod screen;
mod sheet;
mod shutdown;
mod storage;
mod summary;
mod zones;

pub use output::{Format, Output};
pub use screen::{Render, Screen, Span, Tone};
pub use sheet::Sheet;
