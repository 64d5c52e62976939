//! The file that carries shutdown records across a boot.
//!
//! Format 1 is [`HEADER`] and then frames: a length and a CRC-32, both 32-bit little-endian, and that many bytes of a
//! `ShutdownRecord`. A later frame replaces an earlier one of the same boot. Revision 0 is the note of a boot that has
//! not ended, of which only the last counts. Frames are only appended, and the file is only replaced whole, so
//! whatever cuts a write short costs that frame alone.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, BufReader, Read},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use nodewise_proto::v1::ShutdownRecord;
use prost::Message;
use rustix::fs::{FallocateFlags, fallocate};

/// Each format has a file of its own, so that going back a release destroys nothing.
const FILE: &str = "shutdowns.v1.spool";
const HEADER: &[u8] = b"nodewise shutdown spool 1\n";
/// This much is reserved. The file is compacted at half of it, which leaves room for a shutdown on a full disk.
const CAPACITY: u64 = 2 << 20;
const MOST_RECORDS: usize = 5;

/// What a spool holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    pub note: Option<ShutdownRecord>,
    /// Oldest first.
    pub records: Vec<ShutdownRecord>,
}

impl Contents {
    pub fn put(&mut self, record: ShutdownRecord) {
        if record.revision == 0 {
            return self.note = Some(record);
        }
        self.records.retain(|other| other.boot_id != record.boot_id);
        self.records.push(record);
        self.records.drain(..self.records.len().saturating_sub(MOST_RECORDS));
    }
}

#[derive(Debug)]
pub struct Spool {
    path: PathBuf,
    contents: Contents,
    /// Where the last sound frame ends. Zero if there is no usable file.
    length: u64,
    /// A write has failed, so the file lacks something.
    is_behind: bool,
}

impl Spool {
    /// Reads all that is sound. A file that is missing or damaged is replaced at the next save.
    pub fn open(folder: &Path) -> Self {
        let mut spool = Self { path: folder.join(FILE), contents: Contents::default(), length: 0, is_behind: false };
        if let Err(error) = spool.read()
            && !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof)
        {
            tracing::warn!(path = %spool.path.display(), %error, "the shutdown spool cannot be read in full");
        }
        spool
    }

    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    fn read(&mut self) -> io::Result<()> {
        let mut file = BufReader::new(File::open(&self.path)?.take(CAPACITY));
        if read_array::<{ HEADER.len() }>(&mut file)? != HEADER {
            return Err(io::Error::other("it does not begin as a spool does"));
        }
        self.length = HEADER.len() as u64;
        let mut position = self.length;
        loop {
            let length = u32::from_le_bytes(read_array(&mut file)?).into();
            let checksum = u32::from_le_bytes(read_array(&mut file)?);
            let mut bytes = Vec::new();
            position += 8 + file.by_ref().take(length).read_to_end(&mut bytes)? as u64;
            // A crash can leave zeros, which would pass as an empty frame.
            let is_sound = length > 0 && crc32fast::hash(&bytes) == checksum;
            if let Some(record) = is_sound.then(|| ShutdownRecord::decode(bytes.as_slice()).ok()).flatten() {
                self.contents.put(record);
                self.length = position;
            }
        }
    }

    /// Returns once the record is on the disk. After a failure it goes there with the next save that succeeds.
    pub fn save(&mut self, record: ShutdownRecord) -> io::Result<()> {
        let frame = frame(&record);
        self.contents.put(record);
        let end = self.length + frame.len() as u64;
        let result = if self.length == 0 || self.is_behind || end > CAPACITY / 2 {
            let has_room = self.length > 0 && end <= CAPACITY;
            self.compact().or_else(|error| if has_room { self.append(&frame) } else { Err(error) })
        } else {
            self.append(&frame)
        };
        self.is_behind |= result.is_err();
        result
    }

    fn append(&mut self, frame: &[u8]) -> io::Result<()> {
        let file = OpenOptions::new().write(true).open(&self.path)?;
        if file.metadata()?.len() > self.length {
            file.set_len(self.length)?;
            reserve(&file);
        }
        file.write_all_at(frame, self.length)?;
        self.length += frame.len() as u64;
        file.sync_data()
    }

    fn compact(&mut self) -> io::Result<()> {
        let mut frames: Vec<Vec<u8>> = self.contents.records.iter().chain(&self.contents.note).map(frame).collect();
        while frames.len() > 2 && frames.iter().map(Vec::len).sum::<usize>() as u64 > CAPACITY / 2 {
            frames.remove(0);
        }
        let bytes = [HEADER, &frames.concat()].concat();
        let draft = self.path.with_extension("draft");
        let file = File::create(&draft)?;
        file.write_all_at(&bytes, 0)?;
        reserve(&file);
        file.sync_all()?;
        fs::rename(draft, &self.path)?;
        (self.length, self.is_behind) = (bytes.len() as u64, false);
        File::open(self.path.with_file_name("."))?.sync_all()
    }
}

/// Not every file system can, and the spool works without it for as long as the disk has room.
fn reserve(file: &File) {
    let _ = fallocate(file, FallocateFlags::KEEP_SIZE, 0, CAPACITY);
}

fn frame(record: &ShutdownRecord) -> Vec<u8> {
    let bytes = record.encode_to_vec();
    [&(bytes.len() as u32).to_le_bytes()[..], &crc32fast::hash(&bytes).to_le_bytes(), &bytes].concat()
}

fn read_array<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

#[cfg(test)]
mod tests;
