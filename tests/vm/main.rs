//! Runs nodewise, with the chart's defaults, on a node that has its own kernel: cgroup v2, AppArmor, NFS and real reboots.
//! Every test is ignored, since it needs root and QEMU: `tests/vm/run` runs them.
// Clippy allows these in test functions, but not in their helpers.
#![allow(clippy::unwrap_used)]

mod guest;
mod reboots;
mod storage;
