//! Runs nodewise on a real cluster. Every test is ignored, since it needs root: `tests/cluster/run` runs them.

mod chart;
mod end_to_end;
mod history;
mod publish;
mod scale_down;
mod scheduling;
mod security;
mod shutdown;
mod static_pods;
mod storage;
mod volumes;
