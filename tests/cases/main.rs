//! Runs the command line on files: no cluster and no root.
// Clippy allows these in test functions, but not in their helpers.
#![allow(clippy::unwrap_used)]

mod architecture;
mod check;
mod command_line;
mod cost;
mod drain_command;
mod dumps;
mod example;
mod expected;
mod fixes;
mod fleet;
mod gate_scope;
mod journals;
mod karpenter;
mod karpenter_decisions;
mod manifests;
mod manual;
mod no_evidence;
mod random_drains;
mod recorded;
mod released;
mod scale_down;
mod silences;
mod snapshot_file;
mod storage;
