//! Findings.

use nodewise_model::units;
use nodewise_proto::v1::FindingCounts;

use crate::{Span, Tone};

/// `3 findings: 1 critical, 2 warning.` If a rule was not checked, it never says that all is clear.
pub fn tally(counts: FindingCounts, has_gaps: bool) -> Span {
    let FindingCounts { critical, warning, info, silenced } = counts;
    let parts =
        [(critical, "critical"), (warning, "warning"), (info, "info")].into_iter().filter(|(count, _)| *count > 0);
    let parts: Vec<_> = parts.map(|(count, name)| format!("{count} {name}")).collect();
    let silenced = if silenced > 0 { format!(" {silenced} silenced.") } else { String::new() };
    match (critical + warning + info) as usize {
        0 if has_gaps => format!("No findings in what could be checked.{silenced}").into(),
        0 => Tone::Good.on(format!("No findings.{silenced}")),
        total => Tone::Strong.on(format!("{}: {}.{silenced}", units::count(total, "finding"), parts.join(", "))),
    }
}
