//! Explains why an object could not be read, without quoting its values, which may be secret.

use serde::Deserialize;
use serde_json::Value;

use crate::{Kind, drop_nulls};

/// An object that could not be read. It is reported and skipped.
#[derive(Debug, thiserror::Error)]
#[error("{kind} {name} could not be read: {reason}")]
pub struct InvalidObject {
    pub kind: Kind,
    /// `namespace/name`, as far as it could be read.
    pub name: String,
    pub reason: String,
}

impl InvalidObject {
    /// Stands in `name` for an object that has none.
    pub(crate) const UNNAMED: &str = "(unnamed)";

    /// The namespace and the name. Both are empty unless both could be read.
    pub fn key(&self) -> (&str, &str) {
        match self.name.split_once('/') {
            Some(key) if self.kind.is_namespaced() => key,
            None if !self.kind.is_namespaced() && self.name != Self::UNNAMED => ("", &self.name),
            _ => ("", ""),
        }
    }

    /// Reads no more than the name, since the rest is too large to hold.
    pub(crate) fn past_limit(kind: Kind, json: &[u8], reason: String) -> Self {
        let Identity { namespace, name } = Identity::of(json);
        Self { kind, name: namespace.into_iter().chain(name).collect::<Vec<_>>().join("/"), reason }
    }

    /// If `json` is valid JSON, the position in `error` refers to a compact copy of it without nulls.
    pub(crate) fn new(kind: Kind, json: &[u8], error: &serde_json::Error) -> Self {
        let message = error.to_string();
        // That position does not match the user's file, so it is cut from the message.
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let Ok(mut tree) = serde_json::from_slice::<Value>(json) else {
            return Self { kind, name: String::new(), reason: message.into() };
        };
        drop_nulls(&mut tree);
        let parts: Vec<&str> = ["namespace", "name"].iter().filter_map(|key| tree["metadata"][key].as_str()).collect();
        let fault = match message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid ")) {
            Some((_, expected)) => format!("a value is not of the expected type, {expected}"),
            None => "a value is malformed".into(),
        };
        let place = last_field(&tree.to_string(), error.column()).map(|field| format!(", at or near {field}"));
        Self { kind, name: parts.join("/"), reason: fault + &place.unwrap_or_default() }
    }
}

/// The namespace and name that an object's text gives.
#[derive(Debug, Default, Deserialize)]
pub struct Identity {
    pub namespace: Option<String>,
    pub name: Option<String>,
}

impl Identity {
    /// Both are absent if either cannot be read.
    pub fn of(json: &[u8]) -> Self {
        #[derive(Deserialize)]
        struct Head {
            metadata: Identity,
        }
        serde_json::from_slice(json).map(|Head { metadata }| metadata).unwrap_or_default()
    }
}

/// The name of the last field that begins before a position in compact JSON.
fn last_field(json: &str, position: usize) -> Option<&str> {
    let (before, _) = json.get(..position)?.rsplit_once("\":")?;
    // A `":` inside a string value has a backslash before it, so this test rejects it.
    before.rsplit('"').next().filter(|name| !name.is_empty() && name.chars().all(|one| one.is_ascii_alphanumeric()))
}
