//! Writes YAML's keys and scalars as JSON. A function that returns `None` has written nothing.

use std::collections::BTreeMap;

use nodewise_model::yaml;
use serde_json::Value;

/// YAML allows a key of 1,024 characters.
const MAX_KEY_BYTES: usize = 1000;
/// In some spelling, YAML 1.1 reads each of these as a boolean or as null.
const KEYWORDS: [&[u8]; 9] = [b"y", b"n", b"no", b"on", b"yes", b"off", b"true", b"null", b"false"];

const NOT_PRINTABLE_ASCII: u8 = 1;
const NEEDS_ESCAPE: u8 = 2;
const SPACE: u8 = 4;
const APOSTROPHE: u8 = 8;
static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([NOT_PRINTABLE_ASCII; 256], b' ');
    while byte <= b'~' {
        classes[byte as usize] = match byte {
            b'"' | b'\\' => NEEDS_ESCAPE,
            b' ' => SPACE,
            b'\'' => APOSTROPHE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Whether an entry of a list starts with a key that has no quotes.
pub(super) fn has_key(line: &[u8]) -> bool {
    !matches!(line, [b'"' | b'\'', ..]) && key_of(line).is_some()
}

/// Writes the key with which a line starts, and its colon. Returns the key.
pub(super) fn write_key<'a>(line: &'a [u8], json: &mut Vec<u8>) -> Option<&'a [u8]> {
    let key = key_of(line).filter(|key| key.len() <= MAX_KEY_BYTES)?;
    write_plain_string(key, json)?;
    json.push(b':');
    Some(key)
}

/// Writes a scalar that takes one line, if it is of a form that has only one reading.
pub(super) fn write_simple(text: &[u8], json: &mut Vec<u8>) -> Option<()> {
    match text {
        b"{}" | b"[]" | b"true" | b"false" | b"null" | b"0" => json.extend(text),
        [b'1'..=b'9', digits @ ..] if digits.len() < 18 && digits.iter().all(u8::is_ascii_digit) => json.extend(text),
        [b'"', inside @ .., b'"'] if classes_of(inside) & (NOT_PRINTABLE_ASCII | NEEDS_ESCAPE) == 0 => {
            json.extend(text)
        }
        [b'\'', inside @ .., b'\''] if classes_of(inside) & (NOT_PRINTABLE_ASCII | APOSTROPHE) == 0 => {
            write_string(inside, classes_of(inside), json);
        }
        _ => write_plain_string(text, json)?,
    }
    Some(())
}

/// Writes any scalar, as the full parser reads it. `lines` are a value of the map or list in this column.
pub(super) fn write_parsed(lines: &[u8], column: usize, json: &mut Vec<u8>) -> Option<()> {
    let lines = str::from_utf8(lines).ok()?;
    // The first would start something other than a scalar, and the second would end a line or the text for the parser.
    let is_odd = |line: &str| line.contains(|one: char| (one.is_control() && one != '\t') || one == '\u{feff}');
    if lines.starts_with(['&', '*', '!', '#', '[', '{', '?', '\t']) || lines.lines().any(is_odd) {
        return None;
    }
    let entry = format!("{}key: {lines}", " ".repeat(column));
    let map: BTreeMap<String, Value> = yaml::parse(&entry, Default::default()).ok()?;
    serde_json::to_writer(json, map.get("key")?).ok()
}

fn key_of(line: &[u8]) -> Option<&[u8]> {
    let ends_key = |at: &usize| line[*at] == b':' && line.get(at + 1).is_none_or(|next| *next == b' ');
    (0..line.len()).find(ends_key).map(|end| &line[..end])
}

fn write_plain_string(text: &[u8], json: &mut Vec<u8>) -> Option<()> {
    let classes = classes_of(text);
    let starts_as_string = match text {
        [b'a'..=b'z' | b'A'..=b'Z', ..] => {
            text.len() > 5 || !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
        }
        [b'/' | b'$' | b'(', ..] => true,
        [b'-'] | [b'-', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => false,
        [b'0'..=b'9' | b'-' | b'.' | b'_', ..] => !may_be_number(text),
        _ => false,
    };
    let ends_early = || text.ends_with(b" ") || text.windows(2).any(|pair| matches!(pair, b": " | b" #"));
    let is_whole =
        classes & NOT_PRINTABLE_ASCII == 0 && !text.ends_with(b":") && !(classes & SPACE != 0 && ends_early());
    (starts_as_string && is_whole).then(|| write_string(text, classes, json))
}

/// Errs towards yes, but not for a UID, a hash, an address or a quantity.
fn may_be_number(text: &[u8]) -> bool {
    match text.strip_prefix(b"-").unwrap_or(text) {
        [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', rest @ ..] => !rest.contains(&b'-'),
        [b'.', b'i' | b'I' | b'n' | b'N', _, _] => true,
        b"." => false,
        digits => {
            digits.iter().all(|byte| byte.is_ascii_digit() || b"_.eE+-".contains(byte))
                && digits.iter().filter(|byte| **byte == b'.').count() < 2
        }
    }
}

fn classes_of(text: &[u8]) -> u8 {
    text.iter().fold(0, |classes, byte| classes | CLASSES[usize::from(*byte)])
}

fn write_string(text: &[u8], classes: u8, json: &mut Vec<u8>) {
    json.push(b'"');
    if classes & NEEDS_ESCAPE == 0 {
        json.extend(text);
    } else {
        for byte in text {
            json.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            json.push(*byte);
        }
    }
    json.push(b'"');
}
