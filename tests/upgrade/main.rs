//! Installs the last release on a real cluster, and upgrades it as the changelog and the manual say.
//! Every test is ignored, since it needs root and the release's programs: `tests/upgrade/run` runs them.
// Clippy allows these in test functions, but not in their helpers.
#![allow(clippy::unwrap_used)]

mod command_lines;
mod namespace;
mod past;
mod release;
mod with_claim;
mod without_claim;
