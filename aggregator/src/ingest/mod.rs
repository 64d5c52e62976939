//! `IngestService`: takes each node's reports and shutdown records, and tells it about its pods.
//!
//! A stream is driven by the sending of its replies. It has no task and no queue, so an agent that stops reading
//! stops being read, and costs nothing more until its connection is closed.

mod changes;
mod lease;
mod reports;
mod session;
mod streams;

use std::{sync::Arc, time::Duration};

use axum::Router;
use futures::{StreamExt, stream::BoxStream};
use nodewise_engine::Engine;
use nodewise_proto::{
    ingest::MOST_MESSAGE_BYTES,
    v1::{
        AgentMessage, AggregatorMessage,
        agent_message::Body,
        ingest_service_server::{IngestService, IngestServiceServer},
    },
};
use tokio::time::timeout;
use tonic::{Request, Response, Status, Streaming, service::Routes};
use tracing::debug;

use self::{lease::Lease, session::Session, streams::Streams};
use crate::{
    history::Store,
    identity::{Agents, Token},
    listener::Peer,
    metrics::Metrics,
    refusal::{Refusal, Refusals},
};

const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// As Kubernetes limits it.
const LONGEST_NODE_NAME: usize = 253;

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
        let service = IngestServiceServer::new(Service(ingest)).max_decoding_message_size(MOST_MESSAGE_BYTES);
        Routes::new(service).prepare().into_axum_router()
    }

    /// The token is checked before any message is read, so a stranger's bytes are never decoded.
    async fn admit(self: Arc<Self>, request: Request<Streaming<AgentMessage>>, peer: Peer) -> Result<Session, Refusal> {
        let (metadata, _, mut messages) = request.into_parts();
        let lease = match &self.agents {
            Some(agents) => {
                let token = Token::from_headers(&metadata.into_headers())?;
                Some(Lease::take(Arc::clone(agents), token, peer.address).await?)
            }
            None => None,
        };
        let Ok(Ok(Some(AgentMessage { body: Some(Body::Hello(hello)) }))) =
            timeout(HELLO_TIMEOUT, messages.message()).await
        else {
            return Err(Refusal::Malformed);
        };
        if !(1..=LONGEST_NODE_NAME).contains(&hello.node.len()) {
            return Err(Refusal::Malformed);
        }
        if lease.as_ref().is_some_and(|lease| lease.node != hello.node) {
            return Err(Refusal::WrongNode);
        }
        let seat = self.streams.seat(&hello.node).ok_or(Refusal::Flooding)?;
        debug!(node = hello.node, version = hello.agent_version, "an agent attached");
        Ok(Session::new(self, hello.node, peer, seat, lease, messages))
    }
}

struct Service(Arc<Ingest>);

#[tonic::async_trait]
impl IngestService for Service {
    type AttachStream = BoxStream<'static, Result<AggregatorMessage, Status>>;

    async fn attach(&self, request: Request<Streaming<AgentMessage>>) -> Result<Response<Self::AttachStream>, Status> {
        let peer: Peer = request.extensions().get().cloned().ok_or_else(|| Status::internal("the peer is unknown"))?;
        let address = peer.address;
        let admitted = Arc::clone(&self.0).admit(request, peer).await;
        let session = Box::new(admitted.map_err(|refusal| self.0.refusals.refuse(address, &refusal))?);
        let replies = futures::stream::try_unfold(session, async |mut session| {
            Ok(session.next_reply().await?.map(|reply| (reply.into(), session)))
        });
        Ok(Response::new(replies.boxed()))
    }
}
