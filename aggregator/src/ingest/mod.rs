//! `IngestService`: takes each node's reports and shutdown records, and tells it about its pods.
//!
//! A stream is driven by the sending of its replies. It has no task and no queue, so an agent that stops reading
//! stops being read, and costs nothing more until its connection is closed.

mod changes;
mod framing;
mod lease;
mod reports;
mod session;
mod streams;

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Router,
    extract::{Request, State},
    response::Response,
    routing::post,
};
use nodewise_engine::Engine;
use nodewise_proto::v1::{Hello, agent_message::Body, ingest_service_server::SERVICE_NAME};
use tokio::time::timeout;
use tracing::debug;

use self::{framing::Messages, lease::Lease, session::Session, streams::Streams};
use crate::{
    history::Store,
    identity::{Agents, Token},
    listener::Peer,
    metrics::Metrics,
    refusal::{Refusal, Refusals},
};

const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// A hello is decoded before the node's rate limit applies.
const MOST_HELLO_BYTES: usize = 4 << 10;

pub struct Ingest {
    engine: Engine,
    store: Store,
    metrics: Metrics,
    refusals: Arc<Refusals>,
    /// `None` in development, where a stream is believed.
    agents: Option<Arc<Agents>>,
    streams: Streams,
}

impl Ingest {
    pub fn new(
        engine: Engine,
        store: Store,
        metrics: Metrics,
        refusals: Arc<Refusals>,
        agents: Option<Agents>,
    ) -> Self {
        Self { engine, store, metrics, refusals, agents: agents.map(Arc::new), streams: Streams::default() }
    }

    /// Starts following the cluster, and returns the service.
    pub fn start(self) -> Router {
        let ingest = Arc::new(self);
        tokio::spawn(changes::follow(Arc::clone(&ingest)));
        Router::new().route(&format!("/{SERVICE_NAME}/Attach"), post(attach)).with_state(ingest)
    }

    /// The token is checked before any message is read, so a stranger's bytes are never decoded.
    async fn admit(self: Arc<Self>, request: Request, peer: Peer) -> Result<Session, Refusal> {
        let lease = match &self.agents {
            Some(agents) => {
                let token = Token::from_headers(request.headers())?;
                Some(Lease::take(Arc::clone(agents), token, peer.address).await?)
            }
            None => None,
        };
        let mut messages = Messages::new(request.into_body());
        let hello = read_hello(&mut messages).await?;
        if lease.as_ref().is_some_and(|lease| lease.node != hello.node) {
            return Err(Refusal::WrongNode);
        }
        let seat = self.streams.seat(&hello.node).ok_or(Refusal::Flooding)?;
        debug!(node = hello.node, version = hello.agent_version, "an agent attached");
        Ok(Session::new(self, hello.node, peer, seat, lease, messages))
    }
}

async fn attach(State(ingest): State<Arc<Ingest>>, Extension(peer): Extension<Peer>, request: Request) -> Response {
    let address = peer.address;
    match Arc::clone(&ingest).admit(request, peer).await {
        Ok(session) => framing::respond(session.replies()),
        Err(refusal) => ingest.refusals.refuse(address, &refusal).into_http(),
    }
}

async fn read_hello(messages: &mut Messages) -> Result<Hello, Refusal> {
    let first = timeout(HELLO_TIMEOUT, messages.next()).await.unwrap_or(Ok(None))?;
    match first.filter(|first| first.size() <= MOST_HELLO_BYTES).ok_or(Refusal::Malformed)?.decode()? {
        Some(Body::Hello(hello)) if !hello.node.is_empty() => Ok(hello),
        _ => Err(Refusal::Malformed),
    }
}
