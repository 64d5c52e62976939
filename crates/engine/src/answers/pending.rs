use nodewise_autoscalers::NodeTemplates;
use nodewise_model::{Cluster, Kind, LabelSelector, Pod};
use nodewise_proto::v1::{ExplainPendingRequest, ExplainPendingResponse};
use nodewise_rules::volumes::pending::Explainer;
use tonic::Status;

use crate::{
    View,
    caveat::{self, Caveat},
    lookup::{not_found, require},
    paging::Cursor,
};

pub fn explain(view: &View, request: ExplainPendingRequest) -> Result<ExplainPendingResponse, Status> {
    let cursor = Cursor::new("ExplainPending", &request.page_token)?;
    let cluster = &view.world.cluster;
    require(cluster, Kind::Pod)?;
    require(cluster, Kind::Node)?;
    view.require_namespace(&request.namespace)?;
    let selector = LabelSelector::parse(&request.pod_selector).map_err(Status::invalid_argument)?;
    let is_asked = |pod: &&Pod| {
        (request.namespace.is_empty() || pod.metadata.namespace == request.namespace)
            && (request.name.is_empty() || pod.metadata.name == request.name)
    };
    let mut pods: Vec<&Pod> = not_started(cluster).filter(is_asked).collect();
    if pods.is_empty() && !request.name.is_empty() {
        refuse_unknown(cluster, &request, cluster.pods.iter().find(is_asked))?;
    }
    pods.retain(|pod| selector.matches(&pod.metadata.labels));
    let mut basis = view.basis();
    // This is no error, since a workload may have been scaled to zero.
    let is_selected = |pod: &Pod| selector.matches(&pod.metadata.labels);
    if !request.pod_selector.is_empty() && !cluster.pods.iter().filter(is_asked).any(is_selected) {
        caveat::prepend(&mut basis, [Caveat::NoPodSelected]);
    }
    // A space sorts before every character of a name, as the end of a namespace does.
    let key = |pod: &&Pod| format!("{} {}", pod.metadata.namespace, pod.metadata.name);
    let (pods, next_page_token) = cursor.page(pods, key);

    let templates = view.memo(|| NodeTemplates::of(view.world.autoscalers()));
    let mut explainer = Explainer::new(&view.world, &templates);
    if request.uncapped {
        explainer.uncap();
    }
    let (starting, pods): (Vec<_>, Vec<_>) = pods.into_iter().partition(|pod| pod.is_starting());
    Ok(ExplainPendingResponse {
        pods: pods.into_iter().map(|pod| explainer.explain(pod)).collect(),
        scheduler_version: explainer.version().to_string(),
        basis: Some(basis),
        next_page_token,
        starting_pods: starting.into_iter().map(|pod| explainer.explain_starting(pod)).collect(),
    })
}

/// By namespace and name.
fn not_started(cluster: &Cluster) -> impl Iterator<Item = &Pod> {
    cluster.pods.iter().filter(|pod| pod.is_starting() || (pod.node_name.is_empty() && !pod.is_finished()))
}

/// Refuses a misspelt name, for which an empty list would read as "all clear".
///
/// `other` is a pod that was asked for and is not pending.
fn refuse_unknown(cluster: &Cluster, request: &ExplainPendingRequest, other: Option<&Pod>) -> Result<(), Status> {
    let ExplainPendingRequest { namespace, name, .. } = request;
    match other {
        Some(pod) => {
            let state = if pod.node_name.is_empty() {
                "has ended".into()
            } else {
                format!("is on node {} and has started", pod.node_name)
            };
            Err(Status::not_found(format!("pod {} {state}, so it waits for nothing", pod.metadata.qualified_name())))
        }
        None => {
            let pending: Vec<String> = not_started(cluster).map(|pod| pod.metadata.qualified_name()).collect();
            let asked = if namespace.is_empty() { name.clone() } else { format!("{namespace}/{name}") };
            Err(not_found("pod", &asked, pending.iter().map(String::as_str)))
        }
    }
}
