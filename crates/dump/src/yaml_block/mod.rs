//! Turns the block style that kubectl writes into JSON, many times faster than the full parser.
//!
//! It knows maps and lists by their indentation, and the scalars that fit on a line and cannot be misread. The full
//! parser reads each other scalar. On anything else, such as an anchor, a comment or a mistake, it gives up, and the full
//! parser reads the whole object. So it never reports a problem itself.

mod scalar;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::collector::TypeMeta;

/// Well below the limit on nesting, which is left to the full parser.
const MAX_DEPTH: usize = 32;
/// With more scalars than this for the full parser, it is faster to give it the whole object.
const MAX_HARD_SCALARS: usize = 100;

pub(crate) struct Object {
    pub json: Vec<u8>,
    api_version: Range<usize>,
    kind: Range<usize>,
}

impl Object {
    pub fn type_meta(&self) -> TypeMeta<'_> {
        let text = |range: &Range<usize>| {
            let inside = self.json[range.clone()].strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\""));
            str::from_utf8(inside.unwrap_or_default()).unwrap_or_default()
        };
        TypeMeta { api_version: text(&self.api_version), kind: text(&self.kind) }
    }
}

/// Converts a text that is one map.
pub(crate) fn document(text: &[u8]) -> Option<Object> {
    Reader::new(text)?.object()
}

/// Converts a text that is a list of one map.
pub(crate) fn item(text: &[u8]) -> Option<Object> {
    let mut reader = Reader::new(text)?;
    reader.enter_item()?;
    reader.object()
}

struct Reader<'a> {
    text: &'a [u8],
    /// What is left of the current line, without its end. It is empty only at the end of the text.
    rest: &'a [u8],
    /// The column at which `rest` starts.
    column: usize,
    line_start: usize,
    next_line_start: usize,
    hard_scalars: usize,
    object: Object,
}

impl<'a> Reader<'a> {
    fn new(text: &'a [u8]) -> Option<Self> {
        let object = Object { json: Vec::with_capacity(text.len()), api_version: 0..0, kind: 0..0 };
        let mut reader =
            Self { text, rest: &[], column: 0, line_start: 0, next_line_start: 0, hard_scalars: 0, object };
        reader.next_line();
        // The object's line is taken to be the text's first, and a text without a last line end may be cut off.
        (reader.line_start == 0 && text.ends_with(b"\n")).then_some(reader)
    }

    fn object(mut self) -> Option<Object> {
        self.map(0)?;
        self.rest.is_empty().then_some(self.object)
    }

    /// Moves to the next line that is not blank.
    fn next_line(&mut self) {
        loop {
            self.line_start = self.next_line_start;
            let text = &self.text[self.line_start..];
            let Some(length) = memchr::memchr(b'\n', text) else {
                (self.rest, self.column) = (&[], 0);
                return;
            };
            self.next_line_start += length + 1;
            (self.rest, self.column) = (text[..length].strip_suffix(b"\r").unwrap_or(&text[..length]), 0);
            self.skip(0);
            if !self.rest.is_empty() {
                return;
            }
        }
    }

    /// Moves past some bytes of the line, and the spaces after them.
    fn skip(&mut self, bytes: usize) {
        let bytes = bytes + self.rest[bytes..].iter().take_while(|byte| **byte == b' ').count();
        (self.rest, self.column) = (&self.rest[bytes..], self.column + bytes);
    }

    fn is_at_item(&self) -> bool {
        self.rest.starts_with(b"- ")
    }

    fn enter_item(&mut self) -> Option<()> {
        self.is_at_item().then(|| self.skip(1)).filter(|()| !self.rest.is_empty())
    }

    fn collection(&mut self, depth: usize) -> Option<()> {
        match self.is_at_item() {
            _ if depth > MAX_DEPTH => None,
            true => self.list(depth),
            false => self.map(depth),
        }
    }

    fn map(&mut self, depth: usize) -> Option<()> {
        let column = self.column;
        self.object.json.push(b'{');
        loop {
            let key = scalar::write_key(self.rest, &mut self.object.json)?;
            self.skip(key.len() + 1);
            let start = self.object.json.len();
            if self.rest.is_empty() {
                self.next_line();
                if self.column > column || (self.column == column && self.is_at_item()) {
                    self.collection(depth + 1)?;
                } else {
                    self.object.json.extend(b"null");
                }
            } else {
                self.scalar(column)?;
            }
            match (depth, key) {
                (0, b"apiVersion") => self.object.api_version = start..self.object.json.len(),
                (0, b"kind") => self.object.kind = start..self.object.json.len(),
                // The items of a list within a list need their lines.
                (0, b"items") => return None,
                _ => {}
            }
            if self.rest.is_empty() || self.column != column {
                self.object.json.push(b'}');
                return (self.column <= column).then_some(());
            }
            self.object.json.push(b',');
        }
    }

    fn list(&mut self, depth: usize) -> Option<()> {
        let column = self.column;
        self.object.json.push(b'[');
        loop {
            self.enter_item()?;
            if self.is_at_item() || scalar::has_key(self.rest) {
                self.collection(depth + 1)?;
            } else {
                self.scalar(column)?;
            }
            if self.column != column || !self.is_at_item() {
                self.object.json.push(b']');
                return (self.column <= column).then_some(());
            }
            self.object.json.push(b',');
        }
    }

    /// Reads the rest of the line, and the lines that continue it, as a value of the map or list in this column.
    fn scalar(&mut self, column: usize) -> Option<()> {
        let (first_line, start) = (self.rest, self.line_start + self.column);
        self.next_line();
        if self.column <= column && scalar::write_simple(first_line, &mut self.object.json).is_some() {
            return Some(());
        }
        while self.column > column {
            self.next_line();
        }
        self.hard_scalars += 1;
        if self.hard_scalars > MAX_HARD_SCALARS {
            return None;
        }
        scalar::write_parsed(&self.text[start..self.line_start], column, &mut self.object.json)
    }
}
