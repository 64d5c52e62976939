//! What the aggregator remembers, in one SQLite file.
//!
//! The file holds a log of entries, which `ListHistory` and `Watch` read, and beside it the state that the next entries
//! are worked out from. The recorder changes both in one transaction and acknowledges nothing until that is on disk. So
//! a crash loses nothing acknowledged, and a write that failed is simply worked out again. The [`Backup`] keeps a copy
//! in Secrets, from which a new pod fills its file.

mod backup;
mod boots;
mod database;
mod decisions;
mod entry;
mod error;
mod evictions;
mod gaps;
mod log;
mod open_findings;
mod options;
mod recorder;
mod requests;
mod retention;
mod shutdowns;
mod store;
#[cfg(test)]
mod tests;
mod usage;
mod writer;

pub use self::{backup::task::Backup, entry::EntryKind, options::Options, recorder::open, store::Store};
