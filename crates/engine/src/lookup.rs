//! Errors for a question about something that is not there. An empty reply in their place would read as "all clear".

use std::collections::BTreeSet;

use nodewise_model::{Cluster, Coverage, Kind, LabelSelector};
pub(crate) use nodewise_proto::status::{not_found, with_nearest};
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

/// Reads a selector of nodes, and refuses one that matches none of the nodes that were listed.
pub(crate) fn node_selector(cluster: &Cluster, text: &str) -> Result<LabelSelector, Status> {
    let selector = LabelSelector::parse(text).map_err(Status::invalid_argument)?;
    let labels = || cluster.nodes.iter().map(|node| &node.metadata.labels);
    if selector.is_empty() || !cluster.knows(Kind::Node) || labels().any(|labels| selector.matches(labels)) {
        return Ok(selector);
    }
    let pairs = labels().flat_map(|labels| labels.iter());
    let pairs: BTreeSet<String> = pairs.map(|(key, value)| format!("{key}={value}")).collect();
    let message = format!("no node matches {text:?}");
    Err(with_nearest(&message, text, pairs.iter().map(String::as_str)).unwrap_or_else(|| {
        Status::not_found(format!("{message}; `kubectl get nodes --show-labels` lists their labels"))
    }))
}
