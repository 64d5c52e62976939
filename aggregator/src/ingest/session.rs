//! One admitted stream.

use std::{
    future::pending,
    hash::{DefaultHasher, Hasher},
    sync::Arc,
    time::Duration,
};

use futures::Stream;
use nodewise_model::Kind;
use nodewise_proto::v1::{
    Acknowledgement, AggregatorMessage, Heartbeat, HeartbeatReply, NodeContext, ShutdownRecord, agent_message::Body,
    aggregator_message::Body as Reply,
};
use nodewise_rules::{NodeReport, World};
use prost::Message;
use tokio::time::{Instant, sleep_until, timeout};
use tonic::Status;
use tracing::debug;

use super::{
    authorization::Authorization,
    framing::{Encoded, Messages},
    reports,
    state::Ingest,
    streams::StreamHandle,
};
use crate::{identity::Token, listener::Peer, metrics::OpenStream, refusal::Refusal};

/// A stream reads nothing while a record is being stored, so it waits only this long for a store that is down.
const SAVE_TIMEOUT: Duration = Duration::from_secs(10);
/// A stream is woken when its context's main inputs change. A heartbeat finds any other change, such as a pod's new owner.
const REBUILD_CONTEXT_AFTER: Duration = Duration::from_secs(110);

pub struct Session {
    ingest: Arc<Ingest>,
    node: String,
    peer: Peer,
    handle: Arc<StreamHandle>,
    authorization: Option<Authorization>,
    messages: Messages,
    /// The latest report, shared with the world. An agent sends each only once, and its Node may appear after that.
    latest: Option<Arc<NodeReport>>,
    /// A hash of the last context that was sent, since 5,000 copies would be a second copy of the cluster's pods.
    sent_context: Option<u64>,
    /// When a heartbeat next has the context built again.
    rebuild_at: Instant,
    _counted: OpenStream,
}

impl Session {
    pub fn new(
        ingest: Arc<Ingest>,
        node: String,
        peer: Peer,
        handle: Arc<StreamHandle>,
        authorization: Option<Authorization>,
        messages: Messages,
    ) -> Self {
        peer.admit();
        let _counted = ingest.metrics.stream_opened();
        let (latest, sent_context, rebuild_at) = (None, None, Instant::now());
        Self { ingest, node, peer, handle, authorization, messages, latest, sent_context, rebuild_at, _counted }
    }

    /// What to tell the agent, and last the status that the stream ended with.
    pub fn replies(self) -> impl Stream<Item = Result<AggregatorMessage, Status>> {
        futures::stream::unfold(Some(Box::new(self)), async |session| {
            let mut session = session?;
            let reply = session.next_reply().await.map(AggregatorMessage::from);
            let session = reply.is_ok().then_some(session);
            Some((reply, session))
        })
    }

    /// Takes the agent's messages until there is something to tell it.
    async fn next_reply(&mut self) -> Result<Reply, Status> {
        while !self.handle.is_superseded() {
            // The large futures are boxed, so that 5,000 idle streams do not each hold room for them.
            let reply = tokio::select! {
                biased;
                authorization = due(&mut self.authorization) => Box::pin(authorization.review()).await.map(|()| None),
                () = self.handle.woken() => Ok(self.refresh()),
                message = self.messages.next() => match message {
                    Ok(Some(message)) => Box::pin(self.take(message)).await,
                    Ok(None) => return Err(Status::ok("")),
                    Err(refusal) => Err(refusal),
                },
            };
            if let Some(reply) = reply.map_err(|refusal| self.ingest.refusals.refuse(self.peer.address, &refusal))? {
                return Ok(reply);
            }
        }
        Err(Status::aborted("a newer stream speaks for this node: check that only one agent runs on it"))
    }

    async fn take(&mut self, message: Encoded) -> Result<Option<Reply>, Refusal> {
        let bytes = message.size();
        if !self.handle.is_within_rate_limit(bytes) {
            return Err(Refusal::Flooding);
        }
        self.peer.keep_open();
        let reply = match message.decode()? {
            Some(Body::Hello(_)) => return Err(Refusal::Malformed),
            Some(Body::Report(report)) => {
                self.latest = Some(Arc::new(reports::restrict_to_node(report, &self.node)?));
                if self.has_network_mounts() {
                    self.rebuild_at = Instant::now();
                }
                self.ingest.metrics.report_received(bytes);
                None
            }
            Some(Body::ShutdownRecord(record)) => self.save(record).await?,
            Some(Body::Heartbeat(heartbeat)) => Some(self.answer(heartbeat)),
            None => None,
        };
        self.record();
        Ok(reply)
    }

    /// The check is made under the engine's lock, so that an old stream can never overwrite its successor's report.
    fn record(&self) {
        self.ingest.engine.edit(|world| {
            if !self.handle.is_superseded() {
                reports::record(world, &self.node, self.latest.as_ref());
            }
        });
    }

    async fn save(&mut self, record: ShutdownRecord) -> Result<Option<Reply>, Refusal> {
        // A disk image can carry another node's spool, so the name is corrected and not refused.
        let record = ShutdownRecord { node: self.node.clone(), ..record };
        let saved = Acknowledgement { boot_id: record.boot_id.clone(), revision: record.revision };
        let stored = timeout(SAVE_TIMEOUT, self.ingest.store.save_shutdown(record)).await;
        let stored =
            stored.map_err(|late| late.to_string()).and_then(|stored| stored.map_err(|error| error.to_string()));
        // The agent keeps a record that is not acknowledged, and sends it again.
        let stored = stored.inspect_err(|error| debug!(node = self.node, %error, "a shutdown record was not stored"));
        Ok(stored.ok().map(|()| Reply::Acknowledgement(saved)))
    }

    fn answer(&mut self, heartbeat: Heartbeat) -> Reply {
        if let Some(authorization) = self.authorization.as_mut().filter(|_| !heartbeat.renewed_token.is_empty()) {
            authorization.token = Token::new(heartbeat.renewed_token);
        }
        let view = self.ingest.engine.view();
        let changed = (self.rebuild_at <= Instant::now()).then(|| self.changed_context(&view.world)).flatten();
        changed.unwrap_or(Reply::HeartbeatReply(HeartbeatReply { context_is_current: self.has_context(&view.world) }))
    }

    fn refresh(&mut self) -> Option<Reply> {
        let view = self.ingest.engine.view();
        if self.latest.as_ref().is_some_and(|latest| !reports::is_in_place(&view.world, latest)) {
            self.record();
        }
        self.changed_context(&view.world)
    }

    /// False for a node that the cluster lacks, and while pods are unknown or only as last seen before an outage. Any such
    /// list would make the folders of running pods look like orphans.
    fn has_context(&self, world: &World) -> bool {
        let cluster = &world.cluster;
        cluster.knows(Kind::Pod) && !cluster.coverage(Kind::Pod).is_stale() && cluster.nodes.named(&self.node).is_some()
    }

    fn has_network_mounts(&self) -> bool {
        self.latest.as_deref().is_some_and(NodeReport::has_network_mounts)
    }

    fn changed_context(&mut self, world: &World) -> Option<Reply> {
        self.rebuild_at = Instant::now();
        let mut context = self.has_context(world).then(|| world.node_context(&self.node))??;
        // The context names the pods that serve the node's network mounts, and no stream is woken for those.
        let has_network_mounts = world.reports.named(&self.node).is_some_and(NodeReport::has_network_mounts);
        if !has_network_mounts && !self.has_network_mounts() {
            self.rebuild_at += REBUILD_CONTEXT_AFTER;
        }
        let time = context.time.take();
        let mut hasher = DefaultHasher::new();
        hasher.write(&context.encode_to_vec());
        let hash = hasher.finish();
        (self.sent_context.replace(hash) != Some(hash)).then_some(Reply::Context(NodeContext { time, ..context }))
    }
}

/// The authorization, once it is time to review it.
async fn due(authorization: &mut Option<Authorization>) -> &mut Authorization {
    let Some(authorization) = authorization else { return pending().await };
    sleep_until(authorization.review_at).await;
    authorization
}
