//! Zones and selectors, as the volume rules and answers write them.

use nodewise_model::{NodeSelectorTerm, PodSpec, units};

/// How many names one sentence lists.
pub(super) const MAX_NAMED: usize = 5;

/// A list of zones. A name is quoted if it is empty, or has a space at either end that would not be seen.
pub(super) fn zone_names(zones: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let name = |zone: &str| match zone {
        "" => "\"\" (non-zonal)".into(),
        zone if zone.trim() != zone => format!("{zone:?}"),
        zone => zone.to_owned(),
    };
    units::list(zones.into_iter().map(|zone| name(zone.as_ref())), 2 * MAX_NAMED)
}

/// Node selector terms in one line.
pub(super) fn terms(terms: &[NodeSelectorTerm]) -> String {
    let term = |term: &NodeSelectorTerm| {
        let requirements = term.match_expressions.iter().chain(&term.match_fields);
        requirements.map(ToString::to_string).collect::<Vec<_>>().join(" and ")
    };
    terms.iter().map(term).collect::<Vec<_>>().join(", or ")
}

/// The pod's node selector and required node affinity, in one line.
pub(super) fn selectors(spec: &PodSpec) -> String {
    let pairs = spec.node_selector.iter().map(|(key, value)| format!("{key}={value}"));
    let affinity = spec.affinity.node_affinity.required.iter().map(|all| terms(&all.node_selector_terms));
    pairs.chain(affinity).collect::<Vec<_>>().join(" and ")
}

/// A clause with a capital letter and a full stop.
pub(super) fn sentence(mut clause: String) -> String {
    clause.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    clause + "."
}
