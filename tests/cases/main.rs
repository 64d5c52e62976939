//! Runs the command line on files: no cluster and no root.

mod expected;
mod manifests;
mod recorded;
