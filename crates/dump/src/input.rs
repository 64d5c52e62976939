//! A buffered reader that shows a window of the text and counts lines.

use std::io::Read;

use memchr::{memchr, memchr_iter, memmem};

use crate::{Problem, error::Limit, limits::MAX_OBJECT_BYTES};

const READ_BYTES: usize = 256 << 10;

pub(crate) struct Input<'a> {
    reader: &'a mut dyn Read,
    buffer: Vec<u8>,
    start: usize,
    line: usize,
}

impl<'a> Input<'a> {
    pub fn new(reader: &'a mut dyn Read) -> Self {
        Self { reader, buffer: Vec::new(), start: 0, line: 1 }
    }

    /// The line on which the window starts.
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn window(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    pub fn consume(&mut self, bytes: usize) {
        self.line += memchr_iter(b'\n', &self.window()[..bytes]).count();
        self.start += bytes;
    }

    /// Reads more text, and returns false at the end. The window at least doubles, so that scanning it again after each
    /// call takes linear time in all.
    pub fn extend(&mut self) -> Result<bool, Problem> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        if self.buffer.len() > MAX_OBJECT_BYTES {
            return Err(Limit::ObjectSize.into());
        }
        let wanted = self.buffer.len().max(READ_BYTES);
        Ok(self.reader.take(wanted as u64).read_to_end(&mut self.buffer)? > 0)
    }

    /// The next `bytes` bytes, or fewer at the end.
    pub fn peek(&mut self, bytes: usize) -> Result<&[u8], Problem> {
        while self.window().len() < bytes && self.extend()? {}
        Ok(&self.window()[..bytes.min(self.window().len())])
    }

    /// The rest of the line, with its end. Empty at the end of the text.
    pub fn peek_line(&mut self) -> Result<&[u8], Problem> {
        let length = loop {
            match memchr(b'\n', self.window()) {
                Some(end) => break end + 1,
                None if self.extend()? => {}
                None => break self.window().len(),
            }
        };
        Ok(&self.window()[..length])
    }

    /// The whole lines at the start of the window that are indented by more than `margin`.
    pub fn peek_indented(&self, margin: usize) -> &[u8] {
        let (window, mut length) = (self.window(), 0);
        for end in memchr_iter(b'\n', window) {
            if !window.get(length..=length + margin).is_some_and(|start| start.iter().all(|byte| *byte == b' ')) {
                break;
            }
            length = end + 1;
        }
        &window[..length]
    }

    pub fn skip_line(&mut self) -> Result<(), Problem> {
        let length = self.peek_line()?.len();
        self.consume(length);
        Ok(())
    }

    /// Moves to the next byte that is not white space, and returns it.
    pub fn skip_space(&mut self) -> Result<Option<u8>, Problem> {
        loop {
            self.consume(self.window().len() - self.window().trim_ascii_start().len());
            if !self.window().is_empty() || !self.extend()? {
                return Ok(self.window().first().copied());
            }
        }
    }

    /// Moves to the next `marker`, however far away it is. If there is none, moves to the end and returns false.
    pub fn skip_to(&mut self, marker: &[u8]) -> Result<bool, Problem> {
        loop {
            if let Some(distance) = memmem::find(self.window(), marker) {
                self.consume(distance);
                return Ok(true);
            }
            self.consume(self.window().len().saturating_sub(marker.len()));
            if !self.extend()? {
                self.consume(self.window().len());
                return Ok(false);
            }
        }
    }

    /// Returns [`Problem::CutOff`] and moves to the end of the text, so that the error names the last line.
    pub fn cut_off(&mut self) -> Problem {
        self.consume(self.window().len());
        Problem::CutOff
    }
}
