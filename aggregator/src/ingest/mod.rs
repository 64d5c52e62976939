//! `IngestService`: takes each node's reports and shutdown records, and tells it about its pods.
//!
//! A stream's messages are read only while hyper polls for its next reply. There is no other task and no queue, so an
//! agent that stops reading is no longer read either, and costs nothing more until its connection is closed.

mod authorization;
mod changes;
mod framing;
#[cfg(test)]
mod fuzz;
mod reports;
mod session;
mod state;
mod streams;

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Router,
    extract::{Request, State},
    response::Response,
    routing::post,
};
use nodewise_proto::v1::{Hello, agent_message::Body, ingest_service_server::SERVICE_NAME};
use tokio::time::timeout;
use tracing::debug;

pub use self::state::Ingest;
use self::{authorization::Authorization, framing::Messages, session::Session};
use crate::{identity::Token, listener::Peer, refusal::Refusal};

const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// A hello is decoded before the node's rate limit applies.
const MAX_HELLO_BYTES: usize = 4 << 10;

/// Starts following the cluster, and returns the service.
pub fn start(ingest: Ingest) -> Router {
    let ingest = Arc::new(ingest);
    let shared = Arc::clone(&ingest);
    tokio::spawn(ingest.metrics.supervise("node-contexts", move || changes::follow(Arc::clone(&shared))));
    Router::new().route(&format!("/{SERVICE_NAME}/Attach"), post(attach)).with_state(ingest)
}

/// The token is checked before any message is read, so nothing from an unauthenticated caller is ever decoded.
async fn admit(ingest: Arc<Ingest>, request: Request, peer: Peer) -> Result<Session, Refusal> {
    let authorization = match &ingest.agents {
        Some(agents) => {
            let token = Token::from_headers(request.headers())?;
            Some(Authorization::new(Arc::clone(agents), token, peer.address).await?)
        }
        None => None,
    };
    let mut messages = Messages::new(request.into_body());
    let hello = read_hello(&mut messages).await?;
    if authorization.as_ref().is_some_and(|authorization| authorization.node != hello.node) {
        return Err(Refusal::WrongNode);
    }
    let handle = ingest.streams.register(&hello.node).ok_or(Refusal::Flooding)?;
    debug!(node = hello.node, version = hello.agent_version, "an agent attached");
    Ok(Session::new(ingest, hello.node, peer, handle, authorization, messages))
}

async fn attach(State(ingest): State<Arc<Ingest>>, Extension(peer): Extension<Peer>, request: Request) -> Response {
    let address = peer.address;
    match admit(Arc::clone(&ingest), request, peer).await {
        Ok(session) => framing::respond(session.replies()),
        Err(refusal) => ingest.refusals.refuse(address, &refusal).into_http(),
    }
}

async fn read_hello(messages: &mut Messages) -> Result<Hello, Refusal> {
    let first = timeout(HELLO_TIMEOUT, messages.next()).await.unwrap_or(Ok(None))?;
    match first.filter(|first| first.size() <= MAX_HELLO_BYTES).ok_or(Refusal::Malformed)?.decode()? {
        Some(Body::Hello(hello)) if !hello.node.is_empty() => Ok(hello),
        _ => Err(Refusal::Malformed),
    }
}
