//! Runs nodewise on a real cluster. Every test is ignored, since it needs root: `tests/cluster/run` runs them.
// Clippy allows these in test functions, but not in their helpers.
#![allow(clippy::unwrap_used)]

mod api;
mod chart;
mod crashes;
mod drain;
mod drain_fixes;
mod end_to_end;
mod evictions;
mod fixes;
mod history;
mod history_backup;
mod publish;
mod scale_down;
mod scheduling;
mod security;
mod shutdown;
mod static_pods;
mod storage;
mod volumes;
