//! Carries YAML anchors from one item of a list to the next, so that each item can be parsed alone.

use std::collections::{BTreeSet, HashMap};

use nodewise_model::yaml;
use serde_json::Value;
use serde_saphyr::granit_parser::TokenType;

use crate::{limits::MAX_OBJECT_BYTES, yaml_parser::YamlParser};

/// The value of each anchor in the items so far, as JSON.
#[derive(Default)]
pub(crate) struct Anchors {
    values: HashMap<String, String>,
    bytes: usize,
}

impl Anchors {
    /// Remembers the anchors that an item defines. If it refers to earlier ones, this returns a line to put before it,
    /// which defines them in an item that is no object.
    pub fn link(&mut self, item: &str, indent: usize, parser: &mut YamlParser) -> Option<String> {
        if !(may_have(item, b'&') || (!self.values.is_empty() && may_have(item, b'*'))) {
            return None;
        }
        let (mut defined, mut used) = (BTreeSet::new(), BTreeSet::new());
        for (_, token) in yaml::tokens(item) {
            match token {
                TokenType::Anchor(name) => defined.insert(name),
                TokenType::Alias(name) => used.insert(name),
                _ => false,
            };
        }
        let line_of = |values: Vec<String>| format!("{:indent$}- [{}]\n", "", values.join(", "));
        let definitions = used.iter().filter_map(|name| Some(format!("&{name} {}", self.values.get(&**name)?)));
        let before = Some(definitions.collect::<Vec<_>>()).filter(|all| !all.is_empty()).map(line_of);
        if !defined.is_empty() {
            let after = line_of(defined.iter().map(|name| format!("*{name} ")).collect());
            let text = [before.as_deref().unwrap_or_default(), item, &after].concat();
            let values = parser.parse::<Vec<Value>>(&text).ok().and_then(|mut items| items.pop());
            for (index, name) in defined.iter().enumerate() {
                self.define(name, values.as_ref().map(|values| values[index].to_string()));
            }
        }
        before
    }

    /// An anchor that cannot be read or kept is forgotten, so an item that refers to it is reported.
    fn define(&mut self, name: &str, value: Option<String>) {
        self.bytes -= self.values.remove(name).map_or(0, |old| name.len() + old.len());
        if let Some(value) = value.filter(|value| self.bytes + name.len() + value.len() <= MAX_OBJECT_BYTES) {
            self.bytes += name.len() + value.len();
            self.values.insert(name.into(), value);
        }
    }
}

/// A quick test that spares most items the scanner, which alone can tell an anchor from the same text in a string.
fn may_have(item: &str, mark: u8) -> bool {
    let text = item.as_bytes();
    memchr::memchr_iter(mark, text).any(|at| {
        text[..at].last().is_some_and(|before| b" \t[{,".contains(before))
            && text.get(at + 1).is_some_and(|after| !after.is_ascii_whitespace() && *after != mark)
    })
}
