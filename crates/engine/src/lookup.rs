//! Errors for a question about something that is not there. An empty reply in their place would read as "all clear".

use nodewise_model::{Cluster, Coverage, Kind};
use tonic::Status;

/// `FAILED_PRECONDITION`, unless a kind that the whole answer rests on was listed.
pub(crate) fn require(cluster: &Cluster, kind: Kind) -> Result<(), Status> {
    let plural = kind.plural();
    let reason = match cluster.coverage(kind) {
        Coverage::Absent => format!("the dump has no {plural}: add `kubectl get {plural} -A -o json`"),
        Coverage::Unavailable(problem) => problem.to_string(),
        _ => return Ok(()),
    };
    Err(Status::failed_precondition(reason))
}

/// `NOT_FOUND`, with the nearest of the names that do exist if one is near.
pub(crate) fn not_found<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Status {
    let hint = nearest(name, known).map(|other| format!("; did you mean {other:?}?")).unwrap_or_default();
    Status::not_found(format!("there is no {what} named {name:?}{hint}"))
}

/// The known name that is most like this one, if any is much like it.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |other: &str| strsim::normalized_damerau_levenshtein(name, other) + f64::from(other.contains(name));
    let candidates = known.map(|other| (likeness(other), other)).filter(|(likeness, _)| *likeness >= 0.5);
    candidates.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, other)| other)
}
