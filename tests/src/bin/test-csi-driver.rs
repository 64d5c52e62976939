//! The least CSI node driver that a kubelet accepts: each volume is a tmpfs. It registers itself, and exits on SIGTERM.
//!
//! usage: test-csi-driver NAME, with the kubelet's folder mounted at its own path.

use std::{env, error::Error, fs, future, io};

use axum::{Router, extract::Request, routing::post};
use rustix::mount::{MountFlags, UnmountFlags, mount, unmount};
use tokio::{
    net::UnixListener,
    signal::unix::{SignalKind, signal},
};
use tonic::{Response, Status, server::Grpc};
use tonic_prost::ProstCodec;

#[derive(Clone, PartialEq, prost::Message)]
struct PluginInfo {
    #[prost(string, tag = "1")]
    r#type: String,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(string, tag = "3")]
    endpoint: String,
    #[prost(string, repeated, tag = "4")]
    supported_versions: Vec<String>,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Publish {
    #[prost(string, tag = "4")]
    target_path: String,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Unpublish {
    #[prost(string, tag = "2")]
    target_path: String,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let name = env::args().nth(1).ok_or("usage: test-csi-driver NAME")?;
    let endpoint = format!("/var/lib/kubelet/plugins/{name}/csi.sock");
    let registration = format!("/var/lib/kubelet/plugins_registry/{name}-reg.sock");
    let info = PluginInfo {
        r#type: "CSIPlugin".into(),
        name,
        endpoint: endpoint.clone(),
        supported_versions: vec!["1.0.0".into()],
    };
    let routes = [
        method("/pluginregistration.Registration/GetInfo", move |()| Ok(info.clone())),
        method("/pluginregistration.Registration/NotifyRegistrationStatus", |()| Ok(())),
        // A string is sent as a message with that one field, here the node's ID.
        method("/csi.v1.Node/NodeGetInfo", |()| Ok("node".to_owned())),
        method("/csi.v1.Node/NodeGetCapabilities", |()| Ok(())),
        method("/csi.v1.Node/NodePublishVolume", publish),
        method("/csi.v1.Node/NodeUnpublishVolume", unpublish),
    ];
    let routes = routes.into_iter().fold(Router::new(), Router::merge);
    for socket in [endpoint, registration] {
        let _ = fs::remove_file(&socket);
        tokio::spawn(axum::serve(UnixListener::bind(socket)?, routes.clone()).into_future());
    }
    signal(SignalKind::terminate())?.recv().await;
    Ok(())
}

fn publish(Publish { target_path }: Publish) -> io::Result<()> {
    fs::create_dir_all(&target_path)?;
    Ok(mount("test-csi-driver", target_path, "tmpfs", MountFlags::empty(), None)?)
}

fn unpublish(Unpublish { target_path }: Unpublish) -> io::Result<()> {
    // After a boot it is no longer mounted.
    let _ = unmount(&target_path, UnmountFlags::empty());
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
