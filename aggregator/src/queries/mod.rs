//! What the query ports serve: `QueryService`, gRPC health and reflection, and the web pages.

mod options;
mod replies;
mod requests;

use std::sync::Arc;

use axum::{
    Extension, Router,
    body::Body,
    extract::{Request, State},
    middleware::{self, Next},
    response::Response,
    routing::post,
};
use nodewise_engine::{Admission, Queries, QueryClass};
use nodewise_pages::{ANY_OTHER_PATH, Refused, Scope};
use nodewise_proto::v1::query_service_server::SERVICE_NAME;
use tonic::{Status, service::Routes};
use tonic_health::ServingStatus;

pub use self::options::Options;
use self::requests::LargeRequests;
use crate::{
    listener::Peer,
    refusal::{Refusal, Refusals},
};

pub async fn router(queries: Queries, admission: Admission, host_names: Vec<String>) -> anyhow::Result<Router> {
    let (queries, large_requests) =
        (queries.limited_by(admission.clone()), LargeRequests::new(admission.limits().timeout));
    let pages = nodewise_pages::router(queries.in_process(), Scope::default(), host_names)
        .route_layer(middleware::from_fn_with_state(admission, admit_page));
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_service_status(SERVICE_NAME, ServingStatus::Serving).await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(nodewise_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .with_service_name(SERVICE_NAME)
            .with_service_name("grpc.health.v1.Health")
    };
    // Reflection is left out of this, since its requests are a stream.
    let service = Routes::new(queries.into_server()).into_axum_router();
    let routes = Routes::from(service.route_layer(middleware::from_fn_with_state(large_requests, requests::receive)))
        .add_service(health)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);
    // A browser gets a page for an unknown path, and a gRPC client, which always posts, the status that it expects.
    let unknown_call = post(async || Status::unimplemented("").into_http::<Body>());
    let all = routes.prepare().into_axum_router().merge(pages).route(ANY_OTHER_PATH, unknown_call);
    Ok(all.layer(middleware::map_response(replies::deliver)))
}

/// Refuses every request whose `Host` is not loopback or one of these names, gRPC calls as well as pages.
pub fn only_for_own_hosts(router: Router, names: Vec<String>, refusals: Arc<Refusals>) -> Router {
    router.layer(middleware::from_fn_with_state((Arc::from(names), refusals), check_host))
}

async fn check_host(
    State((names, refusals)): State<(Arc<[String]>, Arc<Refusals>)>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Response {
    match nodewise_pages::is_for_own_host(&request, &names) {
        true => next.run(request).await,
        false => refusals.respond(&request, peer.address, &Refusal::WrongHost),
    }
}

/// A page's calls are made one after another and belong to other classes, so it never waits for a turn that it holds.
async fn admit_page(State(admission): State<Admission>, mut request: Request, next: Next) -> Response {
    if !nodewise_pages::is_about_whole_cluster(request.uri().path()) {
        return next.run(request).await;
    }
    match admission.admit(QueryClass::Page).await {
        Ok(turn) => {
            let mut response = next.run(request).await;
            response.extensions_mut().insert(turn);
            response
        }
        Err(status) => {
            request.extensions_mut().insert(Refused(status));
            next.run(request).await
        }
    }
}
