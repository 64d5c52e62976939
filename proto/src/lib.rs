//! The `nodewise.v1` API: its messages, clients and servers, and their JSON form.
//!
//! Observations and answers cross the wire, the spool, the store and snapshots, so these messages are their only
//! definition. Fields are added and never renumbered, which keeps all four readable by later releases.

pub mod json;
mod severity;
mod subject;
pub mod time;

pub use severity::Severity;

/// The generated messages and services.
#[allow(clippy::large_enum_variant)]
pub mod v1 {
    tonic::include_proto!("nodewise.v1");
}

/// The encoded `FileDescriptorSet`, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// A client of whichever source answers: an aggregator, or an engine in this process.
pub type QueryClient = v1::query_service_client::QueryServiceClient<tonic::transport::Channel>;

/// A query client that accepts the largest replies. A full page of findings can pass gRPC's default 4 MiB.
pub fn query_client(channel: tonic::transport::Channel) -> QueryClient {
    QueryClient::new(channel).max_decoding_message_size(256 << 20)
}
