//! Counts bytes before and after decompression, and stops a read that passes a limit.

use std::{
    cell::Cell,
    io::{self, Read},
};

use crate::{error::Limit, limits::*};

/// For one file on disk, with all that is packed inside it.
pub(crate) struct Meter<'a> {
    stored: Cell<u64>,
    expanded: Cell<u64>,
    progress: &'a dyn Fn(u64),
}

impl<'a> Meter<'a> {
    pub fn new(progress: &'a dyn Fn(u64)) -> Self {
        Self { stored: Cell::new(0), expanded: Cell::new(0), progress }
    }

    /// Reads the file as it is stored.
    pub fn stored(&self, reader: impl Read) -> impl Read {
        Counted(reader, |bytes| {
            (self.progress)(bytes);
            self.stored.update(|total| total + bytes);
            if self.stored.get() > MOST_BYTES { Err(Limit::Size) } else { Ok(()) }
        })
    }

    /// Reads what comes out of a decompressor.
    pub fn expanded(&self, reader: impl Read) -> impl Read {
        Counted(reader, |bytes| self.expand(bytes))
    }

    pub fn expand(&self, bytes: u64) -> Result<(), Limit> {
        self.expanded.update(|total| total.saturating_add(bytes));
        match self.expanded.get() {
            total if total > MOST_BYTES => Err(Limit::Size),
            total if total > FREE_EXPANSION_BYTES.max(self.stored.get() * MOST_EXPANSION) => Err(Limit::Expansion),
            _ => Ok(()),
        }
    }
}

struct Counted<R, F>(R, F);

impl<R: Read, F: Fn(u64) -> Result<(), Limit>> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.read(buffer)?;
        (self.1)(bytes as u64).map_err(io::Error::other)?;
        Ok(bytes)
    }
}
