//! One journal file, in the format that <https://systemd.io/JOURNAL_FILE_FORMAT> documents.
//!
//! Every offset and count in a file may be wrong, so no read is larger than a fixed buffer, and each is charged to a
//! budget that ends any loop. What cannot be read is `None`.

use std::{
    cell::Cell,
    fs::File,
    io,
    os::unix::fs::FileExt,
    path::Path,
    time::{Duration, Instant},
};

const SIGNATURE: &[u8] = b"LPKSHHRH";
/// The incompatible flags of systemd 257: three kinds of compression, keyed hashes and the compact layout.
const KNOWN_FLAGS: u64 = 0b11111;
const COMPACT_FLAG: u64 = 0b10000;
const ONLINE: u8 = 1;
/// The header grew to this size in systemd 254, which also brought soft reboots.
const HEADER_BYTES_OF_254: u64 = 272;

const DATA: u8 = 1;
const FIELD: u8 = 2;
const ENTRY: u8 = 3;
const ENTRY_ARRAY: u8 = 6;

/// An object is read only this far. That covers 60 fields of an entry, or 240 in a compact file.
const OBJECT_BYTES: usize = 1024;
/// Each array of a chain is twice as long as the one before, so no real chain comes near this.
const MAX_ARRAYS: usize = 64;
/// journald gives the table of field names 333 buckets, and a file has about a hundred names.
const MAX_FIELD_READS: usize = 2000;

/// What one look at a journal may spend.
#[derive(Debug)]
pub struct Budget {
    /// How far a scan goes from a boot's end.
    pub entries: u64,
    reads_left: Cell<u32>,
    deadline: Instant,
}

impl Budget {
    pub fn new(entries: u64, reads: u32, time: Duration) -> Self {
        Self { entries, reads_left: Cell::new(reads), deadline: Instant::now() + time }
    }

    pub fn is_spent(&self) -> bool {
        self.reads_left.get() == 0
    }

    fn spend(&self) -> Option<()> {
        let left = self.reads_left.get().checked_sub(1)?;
        self.reads_left.set(if Instant::now() < self.deadline { left } else { 0 });
        Some(())
    }
}

/// When an entry was written, in microseconds, and in which boot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub boot: u128,
    pub realtime: u64,
    pub monotonic: u64,
}

#[derive(Debug)]
pub struct JournalFile<'a> {
    file: File,
    budget: &'a Budget,
    header: Vec<u8>,
    /// Where the items of each entry array begin, and how many it holds.
    arrays: Vec<(u64, u64)>,
}

impl<'a> JournalFile<'a> {
    pub fn open(path: &Path, budget: &'a Budget) -> io::Result<Self> {
        // Opening a FIFO would block.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let (file, mut header) = (File::open(path)?, vec![0; 184]);
        if file.read_at(&mut header, 0)? < header.len() || !header.starts_with(SIGNATURE) {
            return Err(io::Error::other("it has no journal's header"));
        }
        if number(&header, 12, 4) & !KNOWN_FLAGS != 0 {
            return Err(io::Error::other("its format is newer than this program"));
        }
        let mut file = Self { file, budget, header, arrays: Vec::new() };
        file.arrays = file.chain(number(&file.header, 176, 8));
        Ok(file)
    }

    /// Whether journald had the file open when it was last written.
    pub fn is_online(&self) -> bool {
        self.header[16] == ONLINE
    }

    /// The series that the file's entries are numbered in, and its first entry's number.
    pub fn sequence(&self) -> ([u64; 2], u64) {
        ([number(&self.header, 72, 8), number(&self.header, 80, 8)], number(&self.header, 168, 8))
    }

    /// How many entries the header claims. After a power cut, the last ones may never have reached the disk.
    pub fn claimed_entries(&self) -> u64 {
        number(&self.header, 152, 8)
    }

    pub fn stamp(&self, index: u64) -> Option<Stamp> {
        stamp_of(&self.object(self.item(&self.arrays, index)?, ENTRY)?)
    }

    /// An entry's stamp, and the offsets of its fields.
    pub fn entry(&self, index: u64) -> Option<(Stamp, Vec<u64>)> {
        let entry = self.object(self.item(&self.arrays, index)?, ENTRY)?;
        let items = entry.get(64..)?.chunks_exact(if self.is_compact() { 4 } else { 16 });
        Some((stamp_of(&entry)?, items.map(|item| number(item, 0, self.offset_bytes())).collect()))
    }

    /// A field, as `NAME=value`. It is empty if it is compressed, which journald does from 512 bytes on.
    pub fn field(&self, offset: u64) -> Option<Vec<u8>> {
        Some(self.payload(&self.object(offset, DATA)?)?.to_vec())
    }

    /// The last entry in which logind announced a soft reboot.
    ///
    /// The file lists the values of each field name and the entries of each value, so no entry has to be scanned.
    pub fn last_soft_reboot(&self) -> Option<Stamp> {
        if number(&self.header, 88, 8) < HEADER_BYTES_OF_254 {
            return None;
        }
        let first = self.object(number(&self.field_named(b"SHUTDOWN")?, 32, 8), DATA);
        let mut values = std::iter::successors(first, |data| self.object(number(data, 32, 8), DATA)).take(16);
        let data = values.find(|data| self.payload(data) == Some(b"SHUTDOWN=soft-reboot"))?;
        // A value's first entry is kept in the value itself, and the others in its arrays.
        let offset = match number(&data, 56, 8).checked_sub(2) {
            Some(last) => self.item(&self.chain(number(&data, 48, 8)), last)?,
            None => number(&data, 40, 8),
        };
        stamp_of(&self.object(offset, ENTRY)?)
    }

    /// Looks through every bucket of the table of names, which is small, so that no hash function is needed.
    fn field_named(&self, name: &[u8]) -> Option<Vec<u8>> {
        let table = self.read(number(&self.header, 120, 8), number(&self.header, 128, 8).min(8192) as usize)?;
        let buckets = table.chunks_exact(16).map(|bucket| self.object(number(bucket, 0, 8), FIELD));
        let fields =
            buckets.flat_map(|first| std::iter::successors(first, |field| self.object(number(field, 24, 8), FIELD)));
        fields.take(MAX_FIELD_READS).find(|field| field.get(40..) == Some(name))
    }

    fn payload<'b>(&self, data: &'b [u8]) -> Option<&'b [u8]> {
        let is_compressed = *data.get(1)? != 0;
        if is_compressed { Some(&[]) } else { data.get(if self.is_compact() { 72 } else { 64 }..) }
    }

    fn chain(&self, mut offset: u64) -> Vec<(u64, u64)> {
        let mut arrays = Vec::new();
        while let Some(array) = self.object(offset, ENTRY_ARRAY).filter(|_| arrays.len() < MAX_ARRAYS) {
            arrays.push((offset + 24, number(&array, 8, 8).saturating_sub(24) / self.offset_bytes() as u64));
            offset = number(&array, 16, 8);
        }
        arrays
    }

    fn item(&self, arrays: &[(u64, u64)], mut index: u64) -> Option<u64> {
        let width = self.offset_bytes();
        for &(start, count) in arrays {
            if index < count {
                return Some(number(&self.read(start.checked_add(index * width as u64)?, width)?, 0, width));
            }
            index -= count;
        }
        None
    }

    fn object(&self, offset: u64, kind: u8) -> Option<Vec<u8>> {
        if offset == 0 {
            return None;
        }
        let mut object = self.read(offset, OBJECT_BYTES).filter(|object| object.first() == Some(&kind))?;
        let size = number(&object, 8, 8).min(OBJECT_BYTES as u64) as usize;
        let is_whole = size <= object.len();
        object.truncate(size);
        is_whole.then_some(object)
    }

    fn read(&self, offset: u64, length: usize) -> Option<Vec<u8>> {
        self.budget.spend()?;
        let mut bytes = vec![0; length];
        let read = self.file.read_at(&mut bytes, offset).ok()?;
        bytes.truncate(read);
        Some(bytes)
    }

    fn is_compact(&self) -> bool {
        number(&self.header, 12, 4) & COMPACT_FLAG != 0
    }

    fn offset_bytes(&self) -> usize {
        if self.is_compact() { 4 } else { 8 }
    }
}

fn stamp_of(entry: &[u8]) -> Option<Stamp> {
    let boot = u128::from_be_bytes(*entry.get(40..)?.first_chunk()?);
    (boot != 0).then(|| Stamp { boot, realtime: number(entry, 24, 8), monotonic: number(entry, 32, 8) })
}

/// A little-endian number. It is zero, which is no valid offset or size, if the bytes end before it does.
fn number(bytes: &[u8], start: usize, width: usize) -> u64 {
    let bytes = bytes.get(start..start + width).unwrap_or_default();
    bytes.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// The first index in `0..length` for which `is_before` is false, where all that it holds for come first.
pub fn partition_point(length: u64, mut is_before: impl FnMut(u64) -> bool) -> u64 {
    let (mut low, mut high) = (0, length);
    while low < high {
        let middle = low + (high - low) / 2;
        if is_before(middle) { low = middle + 1 } else { high = middle }
    }
    low
}
