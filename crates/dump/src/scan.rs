//! Finds where a JSON value ends, and its kind, without parsing it.
//!
//! It checks only brackets and quotes, so a malformed object can be skipped and the next one read.

use std::{array, ops::Range};

use crate::{collector::TypeMeta, error::Limit, limits::MAX_NESTING};

const BLOCK_BYTES: usize = u64::BITS as usize;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    pub length: usize,
    api_version: Range<usize>,
    kind: Range<usize>,
}

impl Extent {
    pub fn of<'a>(&self, json: &'a [u8]) -> TypeMeta<'a> {
        let text = |range: &Range<usize>| str::from_utf8(&json[range.clone()]).unwrap_or_default();
        TypeMeta { api_version: text(&self.api_version), kind: text(&self.kind) }
    }
}

/// The value at the start of `json`. `None` if it goes on past the end.
pub(crate) fn value(json: &[u8]) -> Result<Option<Extent>, Limit> {
    let length = match json.first() {
        Some(b'{' | b'[') => {
            let mut extent = Extent::default();
            return Ok(container(json, &mut extent)?.map(|length| Extent { length, ..extent }));
        }
        Some(b'"') => string_end(json).map(|end| end + 1),
        _ => json.iter().position(|byte| b",]}".contains(byte)),
    };
    Ok(length.map(|length| Extent { length, ..Extent::default() }))
}

/// The type of the object at the start of `json`, as far as it is given before the text ends or is nested too deeply.
pub(crate) fn type_of(json: &[u8]) -> TypeMeta<'_> {
    let mut extent = Extent::default();
    if json.starts_with(b"{") {
        let _ = container(json, &mut extent);
    }
    extent.of(json)
}

/// Notes the type in `extent`, and returns the length. It visits only the brackets, and the quotes at the top level.
fn container(json: &[u8], extent: &mut Extent) -> Result<Option<usize>, Limit> {
    let (mut depth, mut strings) = (0, Strings::default());
    let (mut string_start, mut last_string) = (0, 0..0);
    for start in (0..json.len()).step_by(BLOCK_BYTES) {
        let block = Block::at(&json[start..]);
        let (quotes, in_string) = strings.next(&block);
        let brackets = block.find(|byte| byte | 0x20 == b'{' || byte | 0x20 == b'}') & !in_string;
        let mut ahead = u64::MAX;
        while let marks @ 1.. = ahead & if depth == 1 { brackets | quotes } else { brackets } {
            let index = marks.trailing_zeros();
            let at = start + index as usize;
            ahead = !1 << index;
            match json[at] {
                b'"' if (in_string >> index) & 1 == 1 => string_start = at,
                b'"' => {
                    let gap = json.get(last_string.end + 1..string_start);
                    let is_its_value = gap.is_some_and(|gap| gap.trim_ascii() == b":");
                    match &json[last_string] {
                        b"kind" if is_its_value => extent.kind = string_start + 1..at,
                        b"apiVersion" if is_its_value => extent.api_version = string_start + 1..at,
                        _ => {}
                    }
                    last_string = string_start + 1..at;
                }
                b'{' | b'[' if depth == MAX_NESTING => return Err(Limit::Nesting),
                b'{' | b'[' => depth += 1,
                _ if depth == 1 => return Ok(Some(at + 1)),
                _ => depth -= 1,
            }
        }
    }
    Ok(None)
}

/// The closing quote of the string with which `json` starts.
fn string_end(json: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', json.get(at..)?)?;
        if json[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// Bytes that are searched at once. A result has one bit for each, the lowest for the first.
struct Block([u8; BLOCK_BYTES]);

impl Block {
    /// The end of the text is filled up with spaces.
    fn at(text: &[u8]) -> Self {
        Self(text.first_chunk().copied().unwrap_or_else(|| array::from_fn(|at| text.get(at).copied().unwrap_or(b' '))))
    }

    /// The compiler turns the tests into vector instructions, and the multiplication gathers eight results in a byte.
    fn find(&self, test: impl Fn(u8) -> bool) -> u64 {
        let mut found = self.0;
        found.iter_mut().for_each(|byte| *byte = u8::from(test(*byte)));
        let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        found.as_chunks().0.iter().rfold(0, |bits, word| (bits << 8) | gather(word))
    }
}

/// Follows the strings from one block to the next.
#[derive(Default)]
struct Strings {
    is_open: bool,
    is_escaped: bool,
}

impl Strings {
    /// The quotes that open or close a string, and the bytes from each opening quote to before the closing one.
    fn next(&mut self, block: &Block) -> (u64, u64) {
        let mut escaped = u64::from(std::mem::take(&mut self.is_escaped));
        if block.0.iter().fold(false, |found, byte| found | (*byte == b'\\')) {
            let mut backslashes = block.find(|byte| byte == b'\\') & !escaped;
            while backslashes != 0 {
                let index = backslashes.trailing_zeros();
                escaped |= 0b10 << index;
                backslashes &= !(0b11 << index);
                self.is_escaped = index == u64::BITS - 1;
            }
        }
        let quotes = block.find(|byte| byte == b'"') & !escaped;
        // This sets each bit that has an odd number of quotes at or below it.
        let odd = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |bits, shift| bits ^ (bits << shift));
        let in_string = if self.is_open { !odd } else { odd };
        self.is_open = in_string >> (u64::BITS - 1) == 1;
        (quotes, in_string)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::{Value, json};

    use super::*;

    fn any_json() -> impl Strategy<Value = Value> {
        let awkward = || prop_oneof![Just("kind".to_owned()), r#"[\\"{}\[\]:, é]{0,9}"#];
        let leaf = prop_oneof![Just(Value::Null), any::<i32>().prop_map(Value::from), awkward().prop_map(Value::from)];
        leaf.prop_recursive(4, 32, 5, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
                prop::collection::vec((awkward(), inner), 0..5).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_a_real_parser(before in any_json(), after in any_json(), pretty: bool) {
            let object = json!({"a": before, "apiVersion": "v1", "kind": "Pod", "z": after});
            let text = if pretty { format!("{object:#}") } else { object.to_string() };
            let followed = format!("{text}, {text}");
            let extent = value(followed.as_bytes()).unwrap().unwrap();
            prop_assert_eq!(extent.length, text.len());
            prop_assert_eq!(extent.of(followed.as_bytes()), TypeMeta { api_version: "v1", kind: "Pod" });
            for cut in 0..text.len() {
                prop_assert_eq!(value(&text.as_bytes()[..cut]), Ok(None));
            }
        }
    }
}
