//! Bounds what the `tar` and `zip` crates read about their entries. Both hold that in memory, whatever its size.

use std::{
    cell::Cell,
    io::{self, Read, Seek, SeekFrom},
};

use crate::{
    Limit, Problem,
    limits::{MAX_DIRECTORY_BYTES, MAX_FILES},
};

/// The start of the record that gives the number of entries in a large zip file.
const ZIP64_END: &[u8] = b"PK\x06\x06";

#[derive(Default)]
pub(crate) struct HeaderLimit {
    /// While headers are being read: the bytes that are left, and the limit that they stand for.
    left: Cell<Option<(u64, Limit)>>,
    passed: Cell<Option<Limit>>,
}

impl HeaderLimit {
    pub fn watch<R>(&self, reader: R) -> Watched<'_, R> {
        Watched { reader, limit: self }
    }

    /// Runs a step that reads only headers. The step's own error would hide the limit, since `zip` goes on to look for
    /// another directory.
    pub fn within<T>(&self, bytes: u64, limit: Limit, step: impl FnOnce() -> T) -> Result<T, Problem> {
        self.left.set(Some((bytes, limit)));
        let result = step();
        self.left.set(None);
        self.passed.get().map_or(Ok(result), |limit| Err(limit.into()))
    }

    fn count(&self, read: &[u8]) -> Result<(), Limit> {
        let Some((left, limit)) = self.left.get() else { return Ok(()) };
        if limit == Limit::Directory {
            check_zip64_end(read)?;
        }
        self.left.set(Some((left.checked_sub(read.len() as u64).ok_or(limit)?, limit)));
        Ok(())
    }
}

/// `zip` reads this record in one call, and reserves memory for the sizes that it states before reading any more.
fn check_zip64_end(read: &[u8]) -> Result<(), Limit> {
    let record = read.starts_with(ZIP64_END).then_some(read);
    let number_at = |offset: usize| Some(u64::from_le_bytes(*record?.get(offset..)?.first_chunk()?));
    match (number_at(4), number_at(24).max(number_at(32))) {
        (Some(size), _) if size > MAX_DIRECTORY_BYTES => Err(Limit::Directory),
        (_, Some(entries)) if entries > MAX_FILES as u64 => Err(Limit::Files),
        _ => Ok(()),
    }
}

pub(crate) struct Watched<'a, R> {
    reader: R,
    limit: &'a HeaderLimit,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.reader.read(buffer)?;
        self.limit.passed.update(|passed| passed.or_else(|| self.limit.count(&buffer[..bytes]).err()));
        self.limit.passed.get().map_or(Ok(bytes), |limit| Err(io::Error::other(limit)))
    }
}

impl<R: Seek> Seek for Watched<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}

/// Lets `tar` pass over an entry's contents by seeking, so that those bytes are not counted as headers.
pub(crate) struct Skipping<R> {
    reader: R,
    position: u64,
}

impl<R> Skipping<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, position: 0 }
    }
}

impl<R: Read> Read for Skipping<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).inspect(|bytes| self.position += *bytes as u64)
    }
}

impl<R: Read> Seek for Skipping<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Current(distance @ 0..) = to else { return Err(io::ErrorKind::NotSeekable.into()) };
        if io::copy(&mut self.by_ref().take(distance.unsigned_abs()), &mut io::sink())? < distance.unsigned_abs() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(self.position)
    }
}
