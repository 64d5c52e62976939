//! What the query ports serve: `QueryService`, gRPC health and reflection, and the web pages.

use axum::Router;
use nodewise_engine::Queries;
use nodewise_proto::v1::query_service_server::SERVICE_NAME;
use tonic::service::Routes;
use tonic_health::ServingStatus;

pub async fn router(queries: Queries, host_names: Vec<String>) -> anyhow::Result<Router> {
    let pages = nodewise_pages::router(queries.in_process(), host_names);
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
    Ok(routes.prepare().into_axum_router().merge(pages))
}
