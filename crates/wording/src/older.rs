//! Answers from an aggregator that is older than the program which shows them.
//!
//! gRPC drops a request's field that the server does not know, so such an aggregator answers a wider question than was
//! asked, and reports no error. Whoever sends a filter that 0.1.0 lacks must check the reply here.

use std::{error::Error, fmt};

use nodewise_proto::v1::Basis;

/// What to say beside an answer, if its aggregator is older.
pub fn note(basis: &Basis) -> Option<&'static str> {
    is_older(basis).then_some(
        "The aggregator is older than this `nodewise`, so its answers lack the newer checks and details, and do not say \
         which evidence is missing. Upgrade it.",
    )
}

/// A filter that the aggregator passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IgnoredFilter {
    Namespace,
    NodeSelector,
}

impl IgnoredFilter {
    /// Refuses the reply with this basis, if its request gave the filter a value that was not applied.
    pub fn refuse(self, value: &str, basis: &Option<Basis>) -> Result<(), Self> {
        if !value.is_empty() && basis.as_ref().is_some_and(is_older) { Err(self) } else { Ok(()) }
    }
}

impl fmt::Display for IgnoredFilter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let filter = match self {
            Self::Namespace => "a namespace",
            Self::NodeSelector => "nodes with given labels",
        };
        write!(formatter, "the aggregator is too old to narrow this answer to {filter}")
    }
}

impl Error for IgnoredFilter {}

/// Every later aggregator lists the coverage of each kind, even of one that it cannot read.
fn is_older(basis: &Basis) -> bool {
    basis.source == "aggregator" && basis.coverage.is_empty()
}
