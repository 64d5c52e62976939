//! The cluster of a kube context, and its aggregator by port-forward.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, anyhow, bail};
use hyper_util::rt::TokioIo;
use k8s_openapi::api::core::v1::Pod;
use kube::{Api, Client, ResourceExt, api::ListParams};
use nodewise_api_client::{ApiServer, NoKubeconfig, Selection};
use nodewise_proto::{Bearer, QueryClient, query_client};
use tokio::{io::DuplexStream, time::timeout};
use tonic::transport::Endpoint;

use super::server::with_timeouts;
use crate::stderr::{describe, warn};

const AGGREGATOR_LABEL: &str = "app.kubernetes.io/name=nodewise-aggregator";
const FIRST_CALL_LIMIT: Duration = Duration::from_secs(15);

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Options {
    /// The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context [default: the current one]
    #[arg(long, global = true, value_name = "NAME")]
    context: Option<String>,
    /// The namespace in which nodewise is installed
    #[arg(long, global = true, env = "NODEWISE_NAMESPACE", default_value = "nodewise", value_name = "NAME")]
    aggregator_namespace: String,
}

impl Options {
    pub fn is_named(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some()
    }

    pub async fn api_server(&self) -> anyhow::Result<ApiServer> {
        let selection = Selection { kubeconfig: self.kubeconfig.clone(), context: self.context.clone() };
        let advice =
            "there is no cluster to ask: set KUBECONFIG, --kubeconfig or --context, or read a dump with --from";
        ApiServer::load(&selection)
            .await
            .map_err(|error| if error.is::<NoKubeconfig>() { error.context(advice) } else { error })
    }

    /// `None` if the cluster has no aggregator that this user can reach.
    pub async fn aggregator(&self, server: &ApiServer, client: &Client) -> anyhow::Result<Option<QueryClient>> {
        let pods = Api::<Pod>::namespaced(client.clone(), &self.aggregator_namespace);
        let unreachable = || {
            format!(
                "cannot reach the cluster's API server at {}: check the context with `kubectl cluster-info`",
                server.route()
            )
        };
        match timeout(FIRST_CALL_LIMIT, aggregator_pods(&pods)).await.with_context(unreachable)? {
            Ok(found) if found.is_empty() => return Ok(None),
            Err(kube::Error::Api(status)) if status.code == 401 => {
                bail!("the API server rejects the context's credentials: {}", server.advice_on_rejection().await)
            }
            Ok(_) | Err(kube::Error::Api(_)) => {}
            Err(error) => return Err(error).with_context(unreachable),
        }
        // The pod is looked up for each connection, so a client outlives a restart of the aggregator.
        let connector = tower::service_fn(move |_| {
            let pods = pods.clone();
            async move { forward(&pods).await.map(TokioIo::new) }
        });
        match with_timeouts(Endpoint::from_static("http://localhost")).connect_with_connector(connector).await {
            Ok(channel) => Ok(Some(query_client(channel, Bearer::default()))),
            Err(error) => {
                let note = "the aggregator cannot be reached by port-forward, so the API is read directly, without node checks";
                warn(&describe(&anyhow::Error::new(error).context(note)));
                Ok(None)
            }
        }
    }
}

async fn aggregator_pods(pods: &Api<Pod>) -> kube::Result<Vec<Pod>> {
    Ok(pods.list(&ListParams::default().labels(AGGREGATOR_LABEL)).await?.items)
}

async fn forward(pods: &Api<Pod>) -> anyhow::Result<DuplexStream> {
    let is_running = |pod: &Pod| {
        let statuses = pod.status.iter().flat_map(|status| status.container_statuses.iter().flatten());
        let mut states = statuses.filter_map(|status| status.state.as_ref());
        pod.metadata.deletion_timestamp.is_none() && states.any(|state| state.running.is_some())
    };
    let pod = aggregator_pods(pods).await?.into_iter().find(is_running).context("its pod is not running")?;
    let containers = pod.spec.iter().flat_map(|spec| &spec.containers);
    let mut ports = containers.flat_map(|container| container.ports.iter().flatten());
    let port = ports.find(|port| port.name.as_deref() == Some("query")).context("its pod has no port named query")?;
    let port = u16::try_from(port.container_port)?;
    let mut forwarder = pods.portforward(&pod.name_any(), &[port]).await?;
    let stream = forwarder.take_stream(port).ok_or_else(|| anyhow!("port {port} was not forwarded"))?;
    tokio::spawn(forwarder.join());
    Ok(stream)
}
