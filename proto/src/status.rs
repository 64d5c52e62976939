//! What a failed call says beside its message, so that no client has to read the sentence.

use std::error::Error;

use tonic::{Status, metadata::MetadataValue};

const GIVEN_KEY: &str = "nodewise-given-bin";
const NEAREST_KEY: &str = "nodewise-nearest-bin";

/// A name in a request that nothing has, and the nearest one that something does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    pub given: String,
    pub nearest: String,
}

impl Suggestion {
    fn attach_to(&self, mut status: Status) -> Status {
        for (key, name) in [(GIVEN_KEY, &self.given), (NEAREST_KEY, &self.nearest)] {
            status.metadata_mut().insert_bin(key, MetadataValue::from_bytes(name.as_bytes()));
        }
        status
    }

    pub fn of(status: &Status) -> Option<Self> {
        let name = |key| String::from_utf8(status.metadata().get_bin(key)?.to_bytes().ok()?.into()).ok();
        Some(Self { given: name(GIVEN_KEY)?, nearest: name(NEAREST_KEY)? })
    }
}

/// `NOT_FOUND`, with the nearest of the names that do exist if one is near.
pub fn not_found<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Status {
    let message = format!("there is no {what} named {name:?}");
    with_nearest(&message, name, known).unwrap_or_else(|| Status::not_found(message))
}

/// `NOT_FOUND` that suggests the known name most like the given one. `None` if none is much like it.
pub fn with_nearest<'a>(message: &str, given: &str, known: impl Iterator<Item = &'a str>) -> Option<Status> {
    let name = given.trim().to_lowercase();
    let likeness =
        |other: &str| strsim::normalized_damerau_levenshtein(&name, other) + f64::from(other.contains(&name));
    let candidates = known.map(|other| (likeness(&other.to_lowercase()), other));
    let candidates = candidates.filter(|(likeness, other)| *likeness >= 0.5 && !name.is_empty() && !other.is_empty());
    let (_, nearest) = candidates.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    let status = Status::not_found(format!("{message}; did you mean {nearest:?}?"));
    Some(Suggestion { given: given.into(), nearest: nearest.into() }.attach_to(status))
}

/// Whether the connection failed. Only a status that the client made itself has a source: one from a server has none.
pub fn is_connection_lost(status: &Status) -> bool {
    status.source().is_some()
}
