//! Measures JSON before it is parsed, and what is kept of it afterwards. Three bytes of text, `{},`, can become a struct
//! of several hundred, so a limit on the text alone does not bound memory.

use std::hash::{Hash, Hasher};

use serde_json::Value;

/// The limit on one API object. The largest real ones, such as a ResourceSlice, have about a tenth of this.
pub const MAX_OBJECT: Counts = Counts { collections: 100_000, values: 1_000_000 };
/// What is kept of an object may be this many times as large as its text. Real objects stay below three.
pub const MAX_GROWTH: usize = 32;
/// Up to this size, the growth is not checked.
pub(crate) const UNCHECKED_GROWTH_BYTES: usize = 16 << 10;

/// What a `BTreeMap` allocates for its first entry.
const MAP_NODE_BYTES: usize = 640;

/// How much a JSON text holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Maps and lists.
    pub collections: usize,
    /// The fields of maps and the entries of lists. An empty map or list counts as holding one.
    pub values: usize,
}

impl Counts {
    /// The text need not be valid.
    pub fn of(json: &[u8]) -> Self {
        let (mut counts, mut in_string, mut is_escaped) = (Self::default(), false, false);
        for byte in json {
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = true,
                b'"' => in_string = !in_string,
                b'{' | b'[' if !in_string => counts.collections += 1,
                b',' if !in_string => counts.values += 1,
                _ => {}
            }
        }
        Self { values: counts.values + counts.collections, ..counts }
    }

    /// Takes these counts as a limit, and says which of them a text passes.
    pub fn check(self, json: &[u8]) -> Result<(), TooMany> {
        if json.len() <= self.collections {
            return Ok(());
        }
        match Self::of(json) {
            found if found.collections > self.collections => Err(TooMany::Collections(self.collections)),
            found if found.values > self.values => Err(TooMany::Values(self.values)),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooMany {
    #[error("it has more than the limit of {0} maps and lists")]
    Collections(usize),
    #[error("it has more than the limit of {0} values")]
    Values(usize),
}

/// About how many bytes a part of the model takes, with all that it points to.
pub(crate) fn approximate(part: &(impl Hash + ?Sized)) -> usize {
    let mut sum = FieldSum(0);
    part.hash(&mut sum);
    sum.0
}

/// About how many bytes a parsed document takes.
pub fn of_value(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(of_value).sum(),
            Value::Object(fields) if !fields.is_empty() => {
                let of_field = |(key, value): (&String, _)| size_of::<String>() + key.len() + of_value(value);
                MAP_NODE_BYTES + fields.iter().map(of_field).sum::<usize>()
            }
            _ => 0,
        }
}

/// Adds up the fields that a derived `Hash` visits, so that a new field is counted without being listed anywhere.
struct FieldSum(usize);

impl Hasher for FieldSum {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }

    /// A string ends with this byte. Any other is a boolean.
    fn write_u8(&mut self, byte: u8) {
        self.0 += if byte == u8::MAX { size_of::<String>() + 4 } else { 1 };
    }

    /// The length of a list.
    fn write_usize(&mut self, _: usize) {
        self.0 += size_of::<Vec<u8>>();
    }

    /// The variant of an `Option` or another enum.
    fn write_isize(&mut self, _: isize) {
        self.0 += 2 * size_of::<usize>();
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::*;

    #[test]
    fn an_empty_entry_of_any_list_is_counted_at_about_its_size() {
        fn percent<T: Default + Hash>() -> usize {
            100 * approximate(&T::default()) / size_of::<T>()
        }
        let all = [
            percent::<Container>(),
            percent::<ContainerStatus>(),
            percent::<Volume>(),
            percent::<Toleration>(),
            percent::<PreferredPodTerm>(),
            percent::<SpreadConstraint>(),
            percent::<PersistentVolumeClaim>(),
            percent::<Condition>(),
            percent::<Device>(),
            percent::<String>(),
        ];
        assert!(all.iter().all(|percent| (50..150).contains(percent)), "{all:?}");
    }

    #[test]
    fn brackets_and_commas_in_strings_are_not_counted() {
        assert_eq!(Counts::of(br#"{"a": ["[,\"{", {}], "\\": 1}"#), Counts { collections: 3, values: 5 });
    }

    #[test]
    fn an_object_past_a_limit_is_named_with_the_limit() {
        let refusal = |field: &str, entry: &str, count| {
            let entries = vec![entry; count].join(",");
            let json =
                format!(r#"{{"spec": {{"{field}": [{entries}]}}, "metadata": {{"name": "a", "namespace": "b"}}}}"#);
            let invalid = Object::from_json(Kind::Pod, json.as_bytes()).err()?;
            assert_eq!(invalid.key(), ("b", "a"));
            Some(invalid.reason)
        };
        for (field, entry, count, limit) in [
            ("containers", "{}", 100_000, "100000 maps and lists"),
            ("containers", "[]", 100_000, "100000 maps and lists"),
            ("unread", "0", 1_000_000, "1000000 values"),
            ("containers", "{}", 1000, "32 times"),
            ("volumes", "{}", 1000, "32 times"),
        ] {
            assert!(refusal(field, entry, count).is_some_and(|reason| reason.contains(limit)), "{field} {limit}");
        }
        assert_eq!(refusal("containers", &json!({"name": "a"}).to_string(), 1000), None);
    }
}
