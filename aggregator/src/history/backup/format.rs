//! What one Secret of the backup holds: a [`Contents`] message, compressed with gzip, whose checksum shows any damage.
//!
//! Protobuf messages that are written one after another decode as one, and so do gzip members. A [`Packer`] can
//! therefore add rows until the Secret is full, and the header can be put in front afterwards.
//!
//! Released versions have stored this, so fields may be added and never changed. Times are microseconds since 1970.

use std::io::{self, Read, Write};

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use nodewise_proto::v1::{DaemonSetRequests, Decision, Eviction, Finding, HistoryEntry, NodeBoots, ShutdownRecord};
use prost::Message;

/// A Secret holds 1 MiB. The rest is room for the header and for gzip's own bytes.
pub const SECRET_BYTES: usize = 1000 << 10;
/// This bounds the memory and the time that one Secret takes, however well its rows compress.
pub const MAX_UNPACKED_BYTES: usize = 16 << 20;

/// Some or all of a store's rows.
#[derive(Clone, PartialEq, Message)]
pub struct Contents {
    #[prost(message, optional, tag = "1")]
    pub header: Option<Header>,
    #[prost(message, repeated, tag = "2")]
    pub entries: Vec<Entry>,
    /// In a segment of the log, the sequences that it covers.
    #[prost(message, optional, tag = "3")]
    pub range: Option<Range>,
    #[prost(message, repeated, tag = "4")]
    pub open_findings: Vec<OpenFinding>,
    #[prost(message, repeated, tag = "5")]
    pub requests: Vec<DaemonSetRequests>,
    #[prost(message, repeated, tag = "6")]
    pub decisions: Vec<Decision>,
    #[prost(int64, tag = "7")]
    pub decisions_removed_until: i64,
    #[prost(message, repeated, tag = "8")]
    pub shutdowns: Vec<Shutdown>,
    #[prost(int64, tag = "9")]
    pub shutdowns_removed_until: i64,
    #[prost(message, repeated, tag = "10")]
    pub evictions: Vec<Eviction>,
    #[prost(int64, tag = "11")]
    pub evictions_removed_until: i64,
    #[prost(message, repeated, tag = "12")]
    pub boots: Vec<NodeBoots>,
    #[prost(int64, tag = "13")]
    pub boots_removed_until: i64,
}

/// What the whole backup covered when a Secret was written. Each has one, so that any of them can be lost.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Header {
    #[prost(int64, tag = "1")]
    pub since: i64,
    #[prost(int64, tag = "2")]
    pub recorded_until: i64,
    /// The log holds the sequences after `pruned`, up to `latest`.
    #[prost(int64, tag = "3")]
    pub pruned: i64,
    #[prost(int64, tag = "4")]
    pub latest: i64,
    /// Whether this was the last save of an aggregator that stopped in good order.
    #[prost(bool, tag = "5")]
    pub stopped: bool,
    #[prost(int64, tag = "6")]
    pub saved_at: i64,
    /// When the aggregator that saved it had started. Of two that run at once, the later one saves.
    #[prost(int64, tag = "7")]
    pub writer_started_at: i64,
    /// Whether that aggregator recorded evictions. An earlier one did not, so its backup is whole without their Secret.
    #[prost(bool, tag = "8")]
    pub has_evictions: bool,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Range {
    #[prost(int64, tag = "1")]
    pub after: i64,
    #[prost(int64, tag = "2")]
    pub through: i64,
}

/// An entry, with the columns that filters find it by.
#[derive(Clone, PartialEq, Message)]
pub struct Entry {
    #[prost(message, required, tag = "1")]
    pub body: HistoryEntry,
    #[prost(string, tag = "2")]
    pub namespace: String,
    #[prost(string, repeated, tag = "3")]
    pub zones: Vec<String>,
    #[prost(string, repeated, tag = "4")]
    pub nodes: Vec<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct OpenFinding {
    #[prost(message, required, tag = "1")]
    pub body: Finding,
    #[prost(int64, tag = "2")]
    pub opened: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct Shutdown {
    #[prost(message, required, tag = "1")]
    pub body: ShutdownRecord,
    #[prost(int64, tag = "2")]
    pub received: i64,
}

impl Entry {
    pub fn sequence(&self) -> i64 {
        self.body.sequence as i64
    }

    pub fn time(&self) -> i64 {
        microseconds(self.body.time)
    }
}

pub fn microseconds(time: Option<nodewise_proto::time::ProtoTime>) -> i64 {
    nodewise_proto::time::from_proto(time).unwrap_or_default().as_microsecond()
}

/// Compresses rows for as long as they are sure to fit.
pub struct Packer {
    encoder: GzEncoder<Vec<u8>>,
    capacity: usize,
    /// The output's size at the last flush, plus all input since: the most that the output can come to.
    max_packed: usize,
    has_unflushed_input: bool,
    unpacked: usize,
    max_unpacked: usize,
}

impl Packer {
    pub fn new(capacity: usize) -> Self {
        Self {
            encoder: GzEncoder::new(Vec::new(), Compression::default()),
            capacity,
            max_packed: 0,
            has_unflushed_input: false,
            unpacked: 0,
            max_unpacked: MAX_UNPACKED_BYTES,
        }
    }

    /// For rows that share their Secret with others.
    pub fn unpacking_to(self, max_unpacked: usize) -> Self {
        Self { max_unpacked, ..self }
    }

    /// Returns whether there was room.
    pub fn add(&mut self, rows: &Contents) -> io::Result<bool> {
        let bytes = rows.encode_to_vec();
        if self.max_packed + bytes.len() > self.capacity && self.has_unflushed_input {
            self.encoder.flush()?;
            (self.max_packed, self.has_unflushed_input) = (self.encoder.get_ref().len(), false);
        }
        if self.max_packed + bytes.len() > self.capacity || self.unpacked + bytes.len() > self.max_unpacked {
            return Ok(false);
        }
        self.max_packed += bytes.len();
        self.has_unflushed_input = true;
        self.unpacked += bytes.len();
        self.encoder.write_all(&bytes).map(|()| true)
    }

    /// Ends with a few small fields, which the capacity leaves room for.
    pub fn finish(mut self, trailer: &Contents) -> io::Result<Vec<u8>> {
        self.encoder.write_all(&trailer.encode_to_vec())?;
        self.encoder.finish()
    }
}

pub fn with_header(header: Header, packed: &[u8]) -> io::Result<Vec<u8>> {
    let header = Packer::new(0).finish(&Contents { header: Some(header), ..Contents::default() })?;
    Ok([&header, packed].concat())
}

/// `None` if the bytes are damaged.
pub fn unpack(packed: &[u8]) -> Option<Contents> {
    let (mut bytes, limit) = (Vec::new(), 2 * MAX_UNPACKED_BYTES);
    MultiGzDecoder::new(packed).take(limit as u64).read_to_end(&mut bytes).ok().filter(|size| *size < limit)?;
    Contents::decode(bytes.as_slice()).ok().filter(|contents| contents.header.is_some())
}
