//! Judges manifests as if they were applied: what they add to a cluster's findings, what they cure, and the YAML that
//! mends them. Nothing here does I/O, reads a clock or waits.
//!
//! ```text
//! the cluster's own copies of the objects ─> apply ─> rules ─┐
//!                                                            ├─> difference ─> fixes
//! the manifests ───────────────────────────> apply ─> rules ─┘
//! ```
//!
//! Both sides go through the same simulation, so what it gets wrong cancels out, and applying an object unchanged
//! shows nothing.

mod apply;
mod difference;
mod effects;
mod fixes;
mod manifest;
mod node_files;
mod report;
mod rules;

use nodewise_model::InvalidObject;

pub use self::report::{Judgement, judge};

/// A request that cannot be judged.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("an object is not JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Object(#[from] InvalidObject),
    #[error("{0}: the replicas of the manifests add up to more than the limit of {max} new pods", max = apply::MAX_NEW_PODS)]
    TooManyPods(String),
}
