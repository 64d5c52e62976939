//! Prints replies as tables, JSON, YAML or CSV, for the command line and for `nodewise-agent inspect`.
//!
//! Names and messages come from a cluster, so no control character in them ever reaches the terminal.

mod basis;
mod check;
mod cost;
mod decisions;
mod drain;
mod evictions;
mod findings;
mod history;
mod inspection;
mod node;
mod output;
mod pending;
mod prepared;
mod ranked_fixes;
mod rules;
mod scale_down;
mod screen;
mod sheet;
mod shutdown;
mod storage;
mod summary;
mod zones;

pub use check::Repository;
pub use nodewise_wording::{Span, Tone};
pub use output::{Format, Output};
pub use screen::{Render, Screen};
pub use sheet::Sheet;
