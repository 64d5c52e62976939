//! What the query ports serve: `QueryService`, gRPC health and reflection, and the web pages.

use axum::{Router, body::Body, routing::post};
use nodewise_engine::Queries;
use nodewise_pages::{ANY_OTHER_PATH, Scope};
use nodewise_proto::v1::query_service_server::SERVICE_NAME;
use tonic::{Status, service::Routes};
use tonic_health::ServingStatus;

pub async fn router(queries: Queries, host_names: Vec<String>) -> anyhow::Result<Router> {
    let pages = nodewise_pages::router(queries.in_process(), Scope::default(), host_names);
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_service_status(SERVICE_NAME, ServingStatus::Serving).await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(nodewise_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .with_service_name(SERVICE_NAME)
            .with_service_name("grpc.health.v1.Health")
    };
    let routes = Routes::new(queries.into_server())
        .add_service(health)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);
    // A browser gets a page for an unknown path, and a gRPC client, which always posts, the status that it expects.
    let unknown_call = post(async || Status::unimplemented("").into_http::<Body>());
    Ok(routes.prepare().into_axum_router().merge(pages).route(ANY_OTHER_PATH, unknown_call))
}
