//! Replies, prepared for people: verdicts with their tone, facts, tables and notes.
//!
//! The terminal and the pages both show what is prepared here, and add only layout, charts and ways to learn more. So
//! a sentence that says what a reply means belongs here. Nothing is escaped yet: each view does that in its own way.

pub mod basis;
pub mod cost;
pub mod decisions;
pub mod disks;
pub mod drain;
pub mod evictions;
pub mod findings;
pub mod kubelet;
pub mod node;
pub mod older;
mod parts;
pub mod pending;
pub mod scale_down;
pub mod shutdown;
pub mod storage;

pub use parts::{Detail, Facts, Note, Section, Span, Table, Tone, time};
