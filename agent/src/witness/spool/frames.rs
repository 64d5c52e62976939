//! The bytes of a spool.
//!
//! Format 1 is [`HEADER`] and then frames: a length and a CRC-32, both 32-bit little-endian, and that many bytes of a
//! `ShutdownRecord`. A length can be damaged like any other byte, so after a bad frame the next one is searched for
//! byte by byte, and recognized by its checksum.

use nodewise_proto::v1::ShutdownRecord;
use prost::Message;

pub const HEADER: &[u8] = b"nodewise shutdown spool 1\n";
/// The length and the checksum.
const PREFIX_BYTES: usize = 8;
/// Any four bytes may pass for a length, so a search through damage could checksum the whole file at every byte. Once
/// it has checksummed this much in vain, the rest of the file counts as damaged.
pub(super) const MAX_SEARCHED_BYTES: usize = 256 << 20;

/// What was found in a spool's bytes besides its records.
#[derive(Debug)]
pub struct Scan {
    /// Where the last sound frame ends.
    pub end: usize,
    /// Whether bytes that were once written whole have changed. A last write that was cut short does not count.
    pub is_damaged: bool,
}

pub fn frame(record: &ShutdownRecord) -> Vec<u8> {
    let bytes = record.encode_to_vec();
    [&(bytes.len() as u32).to_le_bytes()[..], &crc32fast::hash(&bytes).to_le_bytes(), &bytes].concat()
}

/// Passes on the record of every sound frame, in order.
pub fn scan(bytes: &[u8], mut found: impl FnMut(ShutdownRecord)) -> Scan {
    let mut end = if bytes.starts_with(HEADER) { HEADER.len() } else { 0 };
    let (mut position, mut is_damaged) = (end, end == 0);
    let mut searched = 0;
    while position < bytes.len() {
        let Some((record, length)) = sound_frame(&bytes[position..]) else {
            searched += split_frame(&bytes[position..]).map_or(0, |(_, body)| body.len());
            if searched > MAX_SEARCHED_BYTES {
                return Scan { end, is_damaged: true };
            }
            position += 1;
            continue;
        };
        found(record);
        is_damaged |= position != end;
        position += length;
        end = position;
    }
    Scan { end, is_damaged: is_damaged || !is_cut_short(&bytes[end..]) }
}

/// The length and the checksum that some bytes begin with, and the bytes after those.
fn split_prefix(bytes: &[u8]) -> Option<(usize, u32, &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    Some((u32::from_le_bytes(*length) as usize, u32::from_le_bytes(*checksum), rest))
}

/// The checksum and the body of the frame that these bytes begin with, if they are long enough to hold it.
fn split_frame(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let (length, checksum, rest) = split_prefix(bytes)?;
    Some((checksum, rest.get(..length)?))
}

/// The record that these bytes begin with, and the size of its frame.
fn sound_frame(bytes: &[u8]) -> Option<(ShutdownRecord, usize)> {
    // A crash can leave zeros, which would pass as an empty frame.
    let (_, body) =
        split_frame(bytes).filter(|(checksum, body)| !body.is_empty() && crc32fast::hash(body) == *checksum)?;
    Some((ShutdownRecord::decode(body).ok()?, PREFIX_BYTES + body.len()))
}

/// Whether the bytes after the last sound frame are what a power cut leaves: the start of a frame, then perhaps zeros.
fn is_cut_short(tail: &[u8]) -> bool {
    let Some((length, checksum, rest)) = split_prefix(tail) else { return true };
    // No record ends in this many zeros, and a frame that is whole but for its length still has its checksum.
    tail.ends_with(&[0; PREFIX_BYTES]) || (rest.len() < length && crc32fast::hash(rest) != checksum)
}
