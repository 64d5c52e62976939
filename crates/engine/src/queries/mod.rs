//! `QueryService`. Each call waits for its turn, takes the current view and works on it off the runtime's threads.

mod admission;
mod class;
mod computation;
#[cfg(test)]
mod tests;

use std::{io, sync::Arc};

use futures::{StreamExt, stream::BoxStream};
use hyper_util::rt::TokioIo;
use nodewise_proto::{
    Bearer, QueryClient, query_client,
    time::from_proto,
    v1::{
        query_service_server::{QueryService, QueryServiceServer},
        *,
    },
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{
    Request, Response, Status,
    transport::{Endpoint, Server},
};

pub use self::{
    admission::{Admission, QueryCounts, QueryLimits, Turn},
    class::QueryClass,
};
use self::{
    class::Classified,
    computation::{compute, isolated},
};
use crate::{
    Engine, View,
    answers::{self, KeptWhatIf},
    caveat::{self, Caveat},
    history_coverage::HistoryCoverage,
    snapshot,
};

/// A few chunks stay in the connection of a reader that has been given up.
const SNAPSHOT_CHUNK_BYTES: usize = 64 << 10;

pub type HistoryStream = BoxStream<'static, Result<HistoryEntry, Status>>;

/// The aggregator's store, as queries see it.
#[tonic::async_trait]
pub trait History: Send + Sync {
    /// The reply's `basis` and `coverage` are filled in by the caller.
    async fn list(&self, request: ListHistoryRequest) -> Result<ListHistoryResponse, Status>;

    async fn watch(&self, request: WatchRequest) -> Result<HistoryStream, Status>;

    /// What is wrong with the store or its backup now, as sentences for every answer about the past.
    async fn problems(&self) -> Vec<String>;
}

#[derive(Clone)]
pub struct Queries {
    engine: Engine,
    history: Option<Arc<dyn History>>,
    admission: Option<Admission>,
    kept_what_if: KeptWhatIf,
}

type Reply<T> = Result<Response<T>, Status>;

impl Queries {
    /// A what-if carries changed objects, which can be a whole rendered chart.
    pub const MAX_REQUEST_BYTES: usize = 32 << 20;

    /// A service for one user, which refuses no query and gives none a deadline.
    pub fn new(engine: Engine, history: Option<Arc<dyn History>>) -> Self {
        Self { engine, history, admission: None, kept_what_if: KeptWhatIf::default() }
    }

    pub fn limited_by(self, admission: Admission) -> Self {
        Self { admission: Some(admission), ..self }
    }

    pub fn into_server(self) -> QueryServiceServer<Self> {
        QueryServiceServer::new(self).max_decoding_message_size(Self::MAX_REQUEST_BYTES)
    }

    /// A client that reaches this service through memory, so that local and remote answers take the same path.
    pub fn in_process(&self) -> QueryClient {
        let queries = self.clone();
        let connect = tower::service_fn(move |_| {
            let (client, server) = tokio::io::duplex(64 << 10);
            let connections = futures::stream::iter([io::Result::Ok(server)]).chain(futures::stream::pending());
            tokio::spawn(Server::builder().serve_with_incoming(queries.clone().into_server(), connections));
            async { io::Result::Ok(TokioIo::new(client)) }
        });
        query_client(Endpoint::from_static("http://localhost").connect_with_connector_lazy(connect), Bearer::default())
    }

    async fn answer<Q: Classified + Send + 'static, A: Send + 'static>(
        &self,
        request: Request<Q>,
        answer: impl FnOnce(&View, Q) -> Result<A, Status> + Send + 'static,
    ) -> Reply<A> {
        let turn = self.admit(request.get_ref().class()).await?;
        // The view is taken only now, so that no query keeps an old one alive while it waits.
        let view = self.engine.view();
        reply_in_time(turn.clone(), compute(turn, move || answer(&view, request.into_inner()))).await
    }

    async fn admit(&self, class: QueryClass) -> Result<Option<Turn>, Status> {
        match &self.admission {
            Some(admission) => admission.admit(class).await.map(Some),
            None => Ok(None),
        }
    }

    async fn add_history_problems(&self, basis: &mut Option<Basis>) {
        if let (Some(history), Some(basis)) = (&self.history, basis) {
            caveat::prepend(basis, history.problems().await.into_iter().map(Caveat::HistoryStore));
        }
    }

    fn history(&self) -> Result<&dyn History, Status> {
        self.history.as_deref().ok_or_else(|| {
            Status::failed_precondition("only an aggregator keeps history: install nodewise on the cluster and ask it")
        })
    }
}

#[tonic::async_trait]
impl QueryService for Queries {
    type TakeSnapshotStream = ReceiverStream<Result<SnapshotChunk, Status>>;
    type WatchStream = HistoryStream;

    async fn get_summary(&self, request: Request<GetSummaryRequest>) -> Reply<Summary> {
        self.answer(request, answers::summary::get).await
    }

    async fn list_findings(&self, request: Request<ListFindingsRequest>) -> Reply<ListFindingsResponse> {
        let kept = self.kept_what_if.clone();
        self.answer(request, move |view, request| answers::findings::list(view, request, &kept)).await
    }

    async fn get_node(&self, request: Request<GetNodeRequest>) -> Reply<NodeDetails> {
        self.answer(request, answers::node::get).await
    }

    async fn get_storage(&self, request: Request<GetStorageRequest>) -> Reply<GetStorageResponse> {
        self.answer(request, answers::storage::get).await
    }

    async fn list_evictions(&self, request: Request<ListEvictionsRequest>) -> Reply<ListEvictionsResponse> {
        let mut reply = self.answer(request, answers::evictions::list).await?;
        self.add_history_problems(&mut reply.get_mut().basis).await;
        Ok(reply)
    }

    async fn explain_rules(&self, request: Request<ExplainRulesRequest>) -> Reply<ExplainRulesResponse> {
        self.answer(request, answers::rules::explain).await
    }

    async fn explain_scale_down(&self, request: Request<ExplainScaleDownRequest>) -> Reply<ExplainScaleDownResponse> {
        let kept = self.kept_what_if.clone();
        self.answer(request, move |view, request| answers::scale_down::explain(view, request, &kept)).await
    }

    async fn rank_fixes(&self, request: Request<RankFixesRequest>) -> Reply<RankFixesResponse> {
        self.answer(request, answers::scale_down::rank_fixes).await
    }

    async fn rank_owners(&self, request: Request<RankOwnersRequest>) -> Reply<RankOwnersResponse> {
        self.answer(request, answers::scale_down::rank_owners).await
    }

    async fn list_decisions(&self, request: Request<ListDecisionsRequest>) -> Reply<ListDecisionsResponse> {
        let mut reply = self.answer(request, answers::decisions::list).await?;
        self.add_history_problems(&mut reply.get_mut().basis).await;
        Ok(reply)
    }

    async fn rehearse_drain(&self, request: Request<RehearseDrainRequest>) -> Reply<DrainRehearsal> {
        self.answer(request, answers::drain::rehearse).await
    }

    async fn check_manifests(&self, request: Request<CheckManifestsRequest>) -> Reply<CheckManifestsResponse> {
        self.answer(request, answers::check::manifests).await
    }

    async fn explain_pending(&self, request: Request<ExplainPendingRequest>) -> Reply<ExplainPendingResponse> {
        self.answer(request, answers::pending::explain).await
    }

    async fn list_zones(&self, request: Request<ListZonesRequest>) -> Reply<ListZonesResponse> {
        self.answer(request, answers::zones::list).await
    }

    async fn plan_shutdown(&self, request: Request<PlanShutdownRequest>) -> Reply<ShutdownPlan> {
        self.answer(request, answers::shutdown::plan).await
    }

    async fn verify_shutdown(&self, request: Request<VerifyShutdownRequest>) -> Reply<ShutdownVerification> {
        let mut reply = self.answer(request, answers::shutdown::verify).await?;
        self.add_history_problems(&mut reply.get_mut().basis).await;
        Ok(reply)
    }

    async fn get_shutdown_status(&self, request: Request<GetShutdownStatusRequest>) -> Reply<ShutdownStatus> {
        let mut reply = self.answer(request, answers::fleet::status).await?;
        self.add_history_problems(&mut reply.get_mut().basis).await;
        Ok(reply)
    }

    async fn list_shutdowns(&self, request: Request<ListShutdownsRequest>) -> Reply<ListShutdownsResponse> {
        let mut reply = self.answer(request, answers::fleet::list).await?;
        self.add_history_problems(&mut reply.get_mut().basis).await;
        Ok(reply)
    }

    async fn list_history(&self, request: Request<ListHistoryRequest>) -> Reply<ListHistoryResponse> {
        let asked_since = from_proto(request.get_ref().since);
        let (history, turn) = (self.history()?, self.admit(QueryClass::List).await?);
        let mut reply = reply_in_time(turn, isolated(history.list(request.into_inner()))).await?;
        let view = self.engine.view();
        let (coverage, mut basis) = (HistoryCoverage::of_entries(&view.world.past, asked_since), view.basis());
        // The basis says since when there is history, which is enough for a question that names no start.
        caveat::append(&mut basis, asked_since.and(coverage.start_caveat()).into_iter().chain(coverage.gap_caveats()));
        let page = reply.get_mut();
        (page.basis, page.coverage) = (Some(basis), Some(coverage.to_proto()));
        self.add_history_problems(&mut page.basis).await;
        Ok(reply)
    }

    async fn watch(&self, request: Request<WatchRequest>) -> Reply<HistoryStream> {
        isolated(self.history()?.watch(request.into_inner())).await.map(Response::new)
    }

    async fn take_snapshot(&self, _: Request<TakeSnapshotRequest>) -> Reply<Self::TakeSnapshotStream> {
        let turn = self.admit(QueryClass::Snapshot).await?;
        let (view, (chunks, stream)) = (self.engine.view(), mpsc::channel(2));
        let on_failure = chunks.clone();
        let writing = compute(turn.clone(), move || {
            let mut lines = snapshot::lines(&view).peekable();
            while lines.peek().is_some() && chunks.blocking_send(next_chunk(&mut lines)).is_ok() {}
            Ok(())
        });
        // A stream that merely ended after a panic would pass for a whole snapshot.
        tokio::spawn(async move {
            if let Err(status) = writing.await {
                on_failure.send(Err(status)).await.ok();
            }
        });
        Ok(reply_with(turn, ReceiverStream::new(stream)))
    }
}

async fn reply_in_time<A>(turn: Option<Turn>, work: impl Future<Output = Result<A, Status>>) -> Reply<A> {
    let answer = match &turn {
        Some(turn) => turn.in_time(work).await?,
        None => work.await?,
    };
    Ok(reply_with(turn, answer))
}

/// The turn goes with the reply, so that the server can hold it until the reply has room to wait for its reader.
fn reply_with<A>(turn: Option<Turn>, answer: A) -> Response<A> {
    let mut reply = Response::new(answer);
    if let Some(turn) = turn {
        reply.extensions_mut().insert(turn);
    }
    reply
}

fn next_chunk(lines: impl Iterator<Item = serde_json::Result<Vec<u8>>>) -> Result<SnapshotChunk, Status> {
    let mut data = Vec::new();
    for line in lines {
        data.extend(line.map_err(|error| Status::internal(error.to_string()))?);
        data.push(b'\n');
        if data.len() >= SNAPSHOT_CHUNK_BYTES {
            break;
        }
    }
    Ok(SnapshotChunk { data })
}
