//! The file that carries shutdown records across a boot.
//!
//! A later frame replaces an earlier one of the same boot. Revision 0 is the note of a boot that has not ended, of
//! which only the last counts. Frames are only appended, and the file is only replaced whole, so whatever cuts a write
//! short costs that frame alone. So does a damaged byte, and the file as it was found is then kept beside the spool.

mod frames;
#[cfg(test)]
mod fuzz;

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Read},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use nix::fcntl::{FallocateFlags, fallocate};
use nodewise_proto::v1::ShutdownRecord;

use self::frames::{HEADER, frame};

/// Each format has a file of its own, so that going back a release destroys nothing.
const FILE: &str = "shutdowns.v1.spool";
/// The copy of a damaged spool has this name, followed by the ID of the boot in which the damage was found.
const DAMAGED_COPY: &str = "shutdowns.v1.damaged-";
/// This much is reserved. The file is compacted at half of it, which leaves room for a shutdown on a full disk.
const CAPACITY: u64 = 2 << 20;
const MAX_RECORDS: usize = 5;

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
        self.records.drain(..self.records.len().saturating_sub(MAX_RECORDS));
    }
}

#[derive(Debug)]
pub struct Spool {
    path: PathBuf,
    contents: Contents,
    /// Where the next frame goes. Zero if there is no usable file.
    length: u64,
    /// The file is damaged, or lacks something because a write failed.
    needs_rewrite: bool,
    was_damaged: bool,
}

impl Spool {
    /// Reads all that is sound. A file that is missing or damaged is replaced at the next save.
    pub fn open(folder: &Path, boot_id: &str) -> Self {
        let (path, copy) = (folder.join(FILE), folder.join(format!("{DAMAGED_COPY}{boot_id}")));
        let (mut bytes, mut contents) = (Vec::new(), Contents::default());
        let read = File::open(&path).and_then(|file| file.take(CAPACITY).read_to_end(&mut bytes));
        let scan = frames::scan(&bytes, |record| contents.put(record));
        let (length, is_damaged) = match read {
            Err(error) if error.kind() == io::ErrorKind::NotFound => (0, false),
            Err(error) => {
                tracing::warn!(path = %path.display(), %error, "the shutdown spool cannot be read in full");
                keep_damaged(folder, || fs::rename(&path, &copy));
                (0, true)
            }
            Ok(length) if scan.is_damaged => {
                keep_damaged(folder, || fs::write(&copy, &bytes));
                (length, true)
            }
            Ok(length) => {
                if scan.end < length {
                    tracing::warn!(path = %path.display(), "the last write to the shutdown spool was cut short");
                }
                (scan.end, false)
            }
        };
        // An earlier run of the agent may have mended the spool before anyone heard of the damage.
        let was_damaged = is_damaged || copy.exists();
        Self { path, contents, length: length as u64, needs_rewrite: is_damaged, was_damaged }
    }

    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// What to tell the operator, if damage was found during this boot.
    pub fn problem(&self) -> Option<String> {
        self.was_damaged.then(|| {
            format!(
                "the shutdown spool was damaged, so a record may be missing or out of date: check the node's disk, then \
                 remove {DAMAGED_COPY}* from the agent's state folder and restart the agent"
            )
        })
    }

    /// Returns once the record is on the disk. After a failure it goes there with the next save that succeeds.
    pub fn save(&mut self, record: ShutdownRecord) -> io::Result<()> {
        let frame = frame(&record);
        self.contents.put(record);
        let end = self.length + frame.len() as u64;
        let result = if self.length == 0 || self.needs_rewrite || end > CAPACITY / 2 {
            let has_room = self.length > 0 && end <= CAPACITY;
            self.compact().or_else(|error| if has_room { self.append(&frame) } else { Err(error) })
        } else {
            self.append(&frame)
        };
        self.needs_rewrite |= result.is_err();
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
        (self.length, self.needs_rewrite) = (bytes.len() as u64, false);
        File::open(self.path.with_file_name("."))?.sync_all()
    }
}

/// The records in a spool, oldest first. Unlike [`Spool::open`], this changes nothing.
pub fn saved_records(folder: &Path) -> Vec<ShutdownRecord> {
    let (mut bytes, mut contents) = (Vec::new(), Contents::default());
    let _ = File::open(folder.join(FILE)).and_then(|file| file.take(CAPACITY).read_to_end(&mut bytes));
    frames::scan(&bytes, |record| contents.put(record));
    contents.records
}

/// Not every file system can reserve space. Without it the spool works for as long as the disk has room.
fn reserve(file: &File) {
    let _ = fallocate(file, FallocateFlags::FALLOC_FL_KEEP_SIZE, 0, CAPACITY as _);
}

/// Only the latest damaged file is kept, so that a failing disk does not fill up with them.
fn keep_damaged(folder: &Path, keep: impl FnOnce() -> io::Result<()>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(DAMAGED_COPY) {
            let _ = fs::remove_file(entry.path());
        }
    }
    if let Err(error) = keep() {
        tracing::warn!(%error, "no copy of the damaged shutdown spool can be kept");
    }
}

#[cfg(test)]
mod tests;
