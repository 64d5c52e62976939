//! The smallest CSI node driver that a kubelet accepts: each volume is a tmpfs. It registers itself, and exits on SIGTERM.
//!
//! usage: test-csi-driver NAME [KEY=VALUE], with the kubelet's folder mounted at its own path. The pair is the node's
//! topology, which the kubelet makes a label. With `STAGE` set in its environment, it stages volumes too.

mod registration;

use std::{collections::HashMap, env, error::Error, fs, future, io};

use axum::{Router, extract::Request, routing::post};
use nix::mount::{MsFlags, mount, umount};
use tokio::{
    net::UnixListener,
    signal::unix::{SignalKind, signal},
};
use tonic::{Response, Status, server::Grpc};
use tonic_prost::ProstCodec;

#[derive(Clone, PartialEq, prost::Message)]
struct NodeInfo {
    #[prost(string, tag = "1")]
    node_id: String,
    #[prost(message, tag = "3")]
    accessible_topology: Option<Topology>,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Topology {
    #[prost(map = "string, string", tag = "1")]
    segments: HashMap<String, String>,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Capabilities {
    #[prost(message, repeated, tag = "1")]
    capabilities: Vec<Capability>,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Capability {
    #[prost(message, tag = "1")]
    rpc: Option<Rpc>,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Rpc {
    #[prost(int32, tag = "1")]
    r#type: i32,
}

const STAGE_UNSTAGE_VOLUME: Capability = Capability { rpc: Some(Rpc { r#type: 1 }) };

#[derive(Clone, PartialEq, prost::Message)]
struct Stage {
    #[prost(string, tag = "3")]
    staging_target_path: String,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Publish {
    #[prost(string, tag = "4")]
    target_path: String,
}

/// The request to unstage has its path in the same field.
#[derive(Clone, PartialEq, prost::Message)]
struct Unpublish {
    #[prost(string, tag = "2")]
    target_path: String,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let name = env::args().nth(1).ok_or("usage: test-csi-driver NAME [KEY=VALUE]")?;
    let segment =
        env::args().nth(2).and_then(|pair| pair.split_once('=').map(|(key, value)| (key.into(), value.into())));
    let topology = segment.map(|segment| Topology { segments: [segment].into() });
    let node = NodeInfo { node_id: "node".into(), accessible_topology: topology };
    let endpoint = format!("/var/lib/kubelet/plugins/{name}/csi.sock");
    let registry_socket = format!("/var/lib/kubelet/plugins_registry/{name}-reg.sock");
    let capabilities =
        Capabilities { capabilities: env::var_os("STAGE").map(|_| STAGE_UNSTAGE_VOLUME).into_iter().collect() };
    let routes = [
        method("/csi.v1.Node/NodeGetInfo", move |()| Ok(node.clone())),
        method("/csi.v1.Node/NodeGetCapabilities", move |()| Ok(capabilities.clone())),
        method("/csi.v1.Node/NodeStageVolume", |stage: Stage| {
            publish(Publish { target_path: stage.staging_target_path })
        }),
        method("/csi.v1.Node/NodeUnstageVolume", unpublish),
        method("/csi.v1.Node/NodePublishVolume", publish),
        method("/csi.v1.Node/NodeUnpublishVolume", unpublish),
    ];
    let routes = routes.into_iter().fold(Router::new(), Router::merge);
    tokio::spawn(axum::serve(bind(&endpoint)?, routes).into_future());
    tokio::spawn(registration::serve(bind(&registry_socket)?, name, endpoint));
    signal(SignalKind::terminate())?.recv().await;
    Ok(())
}

fn bind(socket: &str) -> io::Result<UnixListener> {
    // An earlier run may have left it.
    let _ = fs::remove_file(socket);
    UnixListener::bind(socket)
}

fn publish(Publish { target_path }: Publish) -> io::Result<()> {
    fs::create_dir_all(&target_path)?;
    Ok(mount(Some("test-csi-driver"), target_path.as_str(), Some("tmpfs"), MsFlags::empty(), None::<&str>)?)
}

fn unpublish(Unpublish { target_path }: Unpublish) -> io::Result<()> {
    // After a boot it is no longer mounted.
    let _ = umount(target_path.as_str());
    fs::remove_dir(target_path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn method<In, Out>(path: &str, answer: impl Fn(In) -> io::Result<Out> + Clone + Send + Sync + 'static) -> Router
where
    In: prost::Message + Default + 'static,
    Out: prost::Message + 'static,
{
    let service = tower::service_fn(move |request: tonic::Request<In>| {
        future::ready(answer(request.into_inner()).map(Response::new).map_err(Status::from))
    });
    let handler = move |request: Request| async move { Grpc::new(ProstCodec::default()).unary(service, request).await };
    Router::new().route(path, post(handler))
}
