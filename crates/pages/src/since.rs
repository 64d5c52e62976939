//! The filter that keeps a list to the last while.

use nodewise_model::parse_duration;

use crate::{failure::Failure, form::Field, visit::Visit};

const SPANS: [(&str, &str); 6] = [
    ("", "all that is known"),
    ("1h", "the last hour"),
    ("6h", "the last 6 hours"),
    ("24h", "the last day"),
    ("7d", "the last week"),
    ("30d", "the last 30 days"),
];

pub(crate) fn field(visit: &Visit) -> Field {
    Field::text(visit, "since", "Time").labelled(SPANS)
}

/// The address may have any span that `--since` takes.
pub(crate) fn seconds(visit: &Visit) -> Result<Option<i64>, Failure> {
    let text = Some(visit.get("since")).filter(|text| !text.is_empty());
    let span = text.map(parse_duration).transpose().map_err(|error| Failure::bad_query(error.to_string()))?;
    Ok(span.map(|span| span.as_secs().saturating_abs()))
}
