//! The `nodewise.v1` API: its messages, clients and servers, and their JSON form.
//!
//! Observations and answers cross the wire, the spool, the store and snapshots, so these messages are their only
//! definition. Fields are added and never renumbered, which keeps all four readable by later releases.

mod agent_health;
mod client;
mod disk;
mod eviction;
pub mod ingest;
pub mod json;
pub mod older;
mod severity;
pub mod status;
mod subject;
pub mod time;
mod unit_outcome;
mod verdict;

pub use agent_health::{AgentTask, FaultKind};
pub use client::{Bearer, QueryClient, all_pages, query_client};
pub use eviction::EvictionCause;
pub use severity::Severity;
pub use unit_outcome::UnitOutcome;
pub use verdict::Verdict;

/// The generated messages and services.
#[allow(clippy::large_enum_variant)]
pub mod v1 {
    tonic::include_proto!("nodewise.v1");
}

/// The encoded `FileDescriptorSet`, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
