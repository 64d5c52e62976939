//! Runs the command line on files: no cluster and no root.

mod example;
mod expected;
mod manifests;
mod no_evidence;
mod recorded;
mod scale_down;
mod storage;
