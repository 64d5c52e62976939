//! One module for each question. Each turns a view and a request into a reply.

pub mod check;
pub mod decisions;
pub mod drain;
pub mod evictions;
pub mod findings;
pub mod fleet;
pub mod node;
pub mod pending;
pub mod rules;
pub mod scale_down;
pub mod shutdown;
pub mod storage;
pub mod summary;
pub mod zones;

mod kept_what_if;
mod what_if;

pub use kept_what_if::KeptWhatIf;
