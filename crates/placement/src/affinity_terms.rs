//! What the affinity terms of different workloads have in common, so that the pods they match are counted only once.

use std::{borrow::Cow, slice};

use nodewise_model::{PodAffinityTerm, Requirement};

pub type Terms<'a> = Cow<'a, [PodAffinityTerm]>;

/// A term as all that it would match without its first `NotIn`, less the exceptions that this makes.
///
/// Where each tenant avoids `tenant NotIn [its own]`, every term is different and matches nearly every pod. Split in
/// this way, they share the one broad term, and each has few exceptions.
pub struct SplitTerm<'a> {
    /// A list of one.
    pub broad: Terms<'a>,
    pub exceptions: Option<&'a Requirement>,
}

impl<'a> SplitTerm<'a> {
    pub fn of(term: &'a PodAffinityTerm) -> Self {
        let mut requirements = term.label_selector.iter().flat_map(|selector| &selector.match_expressions).enumerate();
        let found = requirements.find(|(_, one)| one.operator == "NotIn" && !one.values.is_empty());
        let mut broad = Cow::Borrowed(slice::from_ref(term));
        if let Some((position, _)) = found
            && let Some(selector) = &mut broad.to_mut()[0].label_selector
        {
            selector.match_expressions.remove(position);
        }
        Self { broad, exceptions: found.map(|(_, requirement)| requirement) }
    }

    /// The term for the pods that only the broad term matches.
    pub fn for_exceptions(&self) -> Option<Terms<'a>> {
        let (exceptions, mut terms) = (self.exceptions?, self.broad.to_vec());
        terms[0]
            .label_selector
            .as_mut()?
            .match_expressions
            .push(Requirement::among(&exceptions.key, &exceptions.values));
        Some(terms.into())
    }
}

pub(crate) fn is_in_own_namespace(term: &PodAffinityTerm) -> bool {
    term.namespaces.is_empty() && term.namespace_selector.is_none()
}

/// The namespace of the pod that has these terms, or nothing if they mean the same in every namespace.
pub(crate) fn scope<'a>(terms: &[PodAffinityTerm], namespace: &'a str) -> &'a str {
    if terms.iter().any(is_in_own_namespace) { namespace } else { "" }
}
