//! Makes a new input from a sample.

use std::ops::Range;

use fastrand::Rng;

/// How far one repetition may lengthen an input. That is enough for what is quadratic to pass a limit.
const MAX_REPEATED_BYTES: usize = 128 << 10;

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "-1", "2", "100", "101", "255", "65536", "2147483647", "-2147483648", "4294967295", "4294967296",
    "9223372036854775807", "-9223372036854775808", "18446744073709551615", "0.000000001", "1e308", "1e999",
    "340282366920938463463374607431768211455",
];
/// The ends of what Go and jiff can hold.
const TIMES: &[&str] =
    &["0001-01-01T00:00:00Z", "1969-12-31T23:59:59Z", "9999-12-30T21:59:59Z", "-009999-01-02T02:00:00Z"];
#[rustfmt::skip]
const CHARACTERS: &[&str] =
    &["\0", "\t", "\n", "\r", "\r\n", " ", "\"", "'", "\\", "é", "İ", "€", "𝄞", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}"];

/// Decides which changes are made.
#[derive(Clone, Copy)]
pub enum Format {
    Text,
    /// JSON with one document on each line. Its syntax is kept, so that its values reach the code behind the parser.
    JsonLines,
    /// Most changes move no byte, so that lengths and offsets stay right.
    Binary,
}

#[derive(Clone, Copy)]
enum Change {
    FlipBit,
    OverwriteInteger,
    OverwriteWithToken,
    InsertBytes,
    InsertToken,
    ReplaceWord,
    ReplaceString,
    ReplaceNumber,
    ReplaceTime,
    Delete,
    DeleteLine,
    CopyLine,
    Indent,
    Splice,
    Repeat,
    Truncate,
}

impl Format {
    /// A change is listed as often as its weight.
    fn changes(self) -> &'static [Change] {
        use Change::*;
        #[rustfmt::skip]
        let changes: &[Change] = match self {
            Self::Text => &[
                FlipBit, InsertToken, InsertToken, InsertToken, ReplaceWord, ReplaceWord, ReplaceWord, ReplaceString,
                ReplaceNumber, ReplaceNumber, ReplaceTime, Delete, DeleteLine, CopyLine, Indent, Splice, Repeat, Truncate,
            ],
            Self::JsonLines => &[ReplaceString, ReplaceString, ReplaceNumber, ReplaceNumber, ReplaceTime, DeleteLine, CopyLine],
            Self::Binary => &[
                FlipBit, FlipBit, FlipBit, OverwriteInteger, OverwriteInteger, OverwriteWithToken, OverwriteWithToken,
                InsertBytes, Delete, Splice, Repeat, Truncate,
            ],
        };
        changes
    }
}

pub(crate) struct Mutator<'a> {
    pub random: Rng,
    pub format: Format,
    pub tokens: &'a [&'a str],
    pub samples: &'a [Vec<u8>],
}

impl<'a> Mutator<'a> {
    pub fn mutate(&mut self, parent: &[u8]) -> Vec<u8> {
        let mut input = parent.to_vec();
        let most = 1 << self.random.u32(..if let Format::JsonLines = self.format { 6 } else { 4 });
        for _ in 0..self.random.u32(1..=most) {
            let change = *self.one_of(self.format.changes());
            if let Some((range, bytes)) = self.edit(change, &input) {
                input = [&input[..range.start], &bytes, &input[range.end..]].concat();
            }
        }
        input
    }

    /// A range and what to put in its place. `None` if the input has no place for this change.
    fn edit(&mut self, change: Change, input: &[u8]) -> Option<(Range<usize>, Vec<u8>)> {
        let at = self.random.usize(..=input.len());
        let from_here = |length: usize| at..input.len().min(at + length);
        let (other, short) = (self.one_of(self.samples), 1 << self.random.u32(..6));
        let other_at = self.random.usize(..=other.len());
        Some(match change {
            Change::FlipBit => (at..at + 1, vec![input.get(at)? ^ (1 << self.random.u32(..8))]),
            Change::OverwriteInteger => {
                let edge = (1_u64 << self.random.u32(..64)).wrapping_sub(self.random.u64(..3));
                let width = *self.one_of(&[1, 2, 4, 8]);
                let mut bytes = edge.to_le_bytes()[..width].to_vec();
                if self.random.bool() {
                    bytes.reverse();
                }
                (from_here(width), bytes)
            }
            Change::OverwriteWithToken => {
                let token = self.token();
                (from_here(token.len()), token.into())
            }
            Change::InsertBytes => (at..at, (0..short).map(|_| self.random.u8(..)).collect()),
            Change::InsertToken => {
                let (word, line) = (run_from(input, at, is_in_word).unwrap_or(at..at), line_at(input, at));
                let at = *self.one_of(&[at, word.start, word.end, line.start]);
                (at..at, self.token().into())
            }
            Change::ReplaceWord => {
                let word =
                    if self.random.bool() { self.token() } else { &other[run_from(other, other_at, is_in_word)?] };
                (run_from(input, at, is_in_word)?, word.into())
            }
            Change::ReplaceString => {
                let text = if self.random.bool() { self.own_token() } else { &other[string_from(other, other_at)?] };
                (string_from(input, at)?, text.into())
            }
            Change::ReplaceNumber => (number_from(input, at)?, self.one_of(NUMBERS).as_bytes().into()),
            Change::ReplaceTime => {
                let is_time = |text: &[u8]| matches!(text, [b'2', b'0', _, _, b'-', _, _, b'-', _, _, b'T' | b' ']);
                let start = at + input[at..].windows(11).position(is_time)?;
                let length = input[start..].iter().position(|byte| b"\"'\n".contains(byte))?;
                (start..start + length, self.one_of(TIMES).as_bytes().into())
            }
            Change::Delete => (from_here(short), Vec::new()),
            Change::DeleteLine => (line_at(input, at), Vec::new()),
            Change::CopyLine => {
                let start = line_at(input, at).start;
                (start..start, other[line_at(other, other_at)].into())
            }
            Change::Indent => {
                let start = line_at(input, at).start;
                let indent = input[start..].iter().take_while(|byte| **byte == b' ').count();
                (start..start + indent, vec![b' '; self.random.usize(..indent + 4)])
            }
            Change::Splice => (at..input.len(), other[other_at..].into()),
            Change::Repeat => {
                let line = line_at(input, at);
                let (at, piece) = match self.random.u8(..3) {
                    0 => (at, self.token()),
                    1 => (line.start, &input[line]),
                    _ => (at, &input[from_here(short)]),
                };
                // Long inputs are slow, so they are rare.
                let bytes = if self.random.u8(..32) == 0 { MAX_REPEATED_BYTES } else { 256 };
                (at..at, piece.repeat(self.random.usize(..=bytes / piece.len().max(1)) + 1))
            }
            Change::Truncate => (at..input.len(), Vec::new()),
        })
    }

    fn token(&mut self) -> &'a [u8] {
        if self.random.u8(..4) == 0 { self.one_of(CHARACTERS).as_bytes() } else { self.own_token() }
    }

    fn own_token(&mut self) -> &'a [u8] {
        self.one_of(if self.tokens.is_empty() { NUMBERS } else { self.tokens }).as_bytes()
    }

    fn one_of<'b, T>(&mut self, all: &'b [T]) -> &'b T {
        &all[self.random.usize(..all.len())]
    }
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_./".contains(byte)
}

/// The whole run of such bytes that holds this position, or else the next one.
fn run_from(input: &[u8], at: usize, belongs: fn(&u8) -> bool) -> Option<Range<usize>> {
    let inside = at + input[at..].iter().position(belongs)?;
    let before = input[..inside].iter().rev().take_while(|byte| belongs(byte)).count();
    Some(inside - before..inside + input[inside..].iter().take_while(|byte| belongs(byte)).count())
}

/// The next digits that begin a word and are no part of a date, a time or an ID.
fn number_from(input: &[u8], mut at: usize) -> Option<Range<usize>> {
    loop {
        let digits = run_from(input, at, u8::is_ascii_digit)?;
        let word = run_from(input, digits.start, is_in_word)?;
        let unit = &input[digits.end..word.end];
        let is_in_time = input.get(word.end) == Some(&b':') || unit.ends_with(b"Z");
        if word.start == digits.start && unit.len() <= 2 && !is_in_time {
            return Some(digits);
        }
        at = word.end;
    }
}

/// What is between the quotes of the next JSON field whose value is a string.
fn string_from(input: &[u8], at: usize) -> Option<Range<usize>> {
    let is_start = |start: &usize| input[..*start].ends_with(b"\":\"") || input[..*start].ends_with(b": \"");
    let start = (at..input.len()).find(is_start)?;
    let end = (start..input.len()).find(|end| input[*end] == b'"' && input[end - 1] != b'\\')?;
    Some(start..end)
}

/// The line that holds this position, with its end.
fn line_at(input: &[u8], at: usize) -> Range<usize> {
    let start = input[..at].iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
    start..input[at..].iter().position(|byte| *byte == b'\n').map_or(input.len(), |end| at + end + 1)
}
