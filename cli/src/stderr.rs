//! Warnings and errors, which go to standard error.

use std::io::{self, Write};

use nodewise_model::text::printable;
use nodewise_proto::status::is_connection_lost;
use nodewise_wording::older::IgnoredFilter;
use tonic::{Code, Status};

/// A snapshot is judged by this program, so it answers what its aggregator cannot.
pub const UPGRADE_ADVICE: &str =
    "Upgrade the aggregator. Until then, run `nodewise snapshot FILE`, and ask again with `--from FILE`.";

/// Unlike `eprintln!`, this does not panic if standard error is closed.
pub fn warn(message: &str) {
    let lines: Vec<String> = message.lines().map(printable).collect();
    let _ = writeln!(io::stderr(), "nodewise: {}", lines.join("\n  "));
}

/// The error and its root cause, without gRPC's wrapping or the layers between.
pub fn describe(error: &anyhow::Error) -> String {
    let headline = match error.chain().next().and_then(|first| first.downcast_ref::<Status>()) {
        Some(status) if status.code() == Code::Unimplemented => {
            format!("the aggregator is too old for this question, or the server is no aggregator\n{UPGRADE_ADVICE}")
        }
        Some(status) if is_connection_lost(status) => {
            "the aggregator does not answer: check that it runs and can be reached, and try again".into()
        }
        Some(status) => status.message().into(),
        None if error.is::<IgnoredFilter>() => format!("{error}\n{UPGRADE_ADVICE}"),
        None => error.to_string(),
    };
    let root = error.root_cause();
    let cause = root.downcast_ref::<Status>().map_or_else(|| root.to_string(), |status| status.message().into());
    if cause.is_empty() || headline.contains(&cause) { headline } else { format!("{headline}\ncause: {cause}") }
}
