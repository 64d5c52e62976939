//! `QueryService`. Each call takes the current view and works on it off the runtime's threads.

use std::{io, panic::AssertUnwindSafe, sync::Arc};

use futures::{FutureExt, StreamExt, stream::BoxStream};
use hyper_util::rt::TokioIo;
use nodewise_proto::{
    Bearer, QueryClient, query_client,
    time::from_proto,
    v1::{
        query_service_server::{QueryService, QueryServiceServer},
        *,
    },
};
use nodewise_tasks::blocking;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{
    Request, Response, Status,
    transport::{Endpoint, Server},
};

use crate::{
    Engine, View, answers,
    caveat::{self, Caveat},
    history_coverage::HistoryCoverage,
    snapshot,
};

const SNAPSHOT_CHUNK_BYTES: usize = 256 << 10;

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
}

type Reply<T> = Result<Response<T>, Status>;

impl Queries {
    pub fn new(engine: Engine, history: Option<Arc<dyn History>>) -> Self {
        Self { engine, history }
    }

    pub fn into_server(self) -> QueryServiceServer<Self> {
        // A what-if carries changed objects, which can be a whole rendered chart.
        QueryServiceServer::new(self).max_decoding_message_size(32 << 20)
    }

    /// A client that reaches this service through memory, so that local and remote answers take the same path.
    pub fn in_process(&self) -> QueryClient {
        let queries = self.clone();
        let connect = tower::service_fn(move |_| {
            let (client, server) = tokio::io::duplex(1 << 20);
            let connections = futures::stream::iter([io::Result::Ok(server)]).chain(futures::stream::pending());
            tokio::spawn(Server::builder().serve_with_incoming(queries.clone().into_server(), connections));
            async { io::Result::Ok(TokioIo::new(client)) }
        });
        query_client(Endpoint::from_static("http://localhost").connect_with_connector_lazy(connect), Bearer::default())
    }

    async fn answer<Q, A>(&self, request: Request<Q>, answer: fn(&View, Q) -> Result<A, Status>) -> Reply<A>
    where
        Q: Send + 'static,
        A: Send + 'static,
    {
        let view = self.engine.view();
        isolated(blocking(move || answer(&view, request.into_inner()))).await.map(Response::new)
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
        self.answer(request, answers::findings::list).await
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
        self.answer(request, answers::scale_down::explain).await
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
        let page = isolated(self.history()?.list(request.into_inner())).await?;
        let view = self.engine.view();
        let (coverage, mut basis) = (HistoryCoverage::of_entries(&view.world.past, asked_since), view.basis());
        // The basis says since when there is history, which is enough for a question that names no start.
        caveat::append(&mut basis, asked_since.and(coverage.start_caveat()).into_iter().chain(coverage.gap_caveats()));
        let mut reply = ListHistoryResponse { basis: Some(basis), coverage: Some(coverage.to_proto()), ..page };
        self.add_history_problems(&mut reply.basis).await;
        Ok(Response::new(reply))
    }

    async fn watch(&self, request: Request<WatchRequest>) -> Reply<HistoryStream> {
        isolated(self.history()?.watch(request.into_inner())).await.map(Response::new)
    }

    async fn take_snapshot(&self, _: Request<TakeSnapshotRequest>) -> Reply<Self::TakeSnapshotStream> {
        let (view, (chunks, stream)) = (self.engine.view(), mpsc::channel(2));
        let on_failure = chunks.clone();
        let writing = blocking(move || {
            let mut lines = snapshot::lines(&view).peekable();
            while lines.peek().is_some() && chunks.blocking_send(next_chunk(&mut lines)).is_ok() {}
            Ok(())
        });
        // A stream that merely ended after a panic would pass for a whole snapshot.
        tokio::spawn(async move {
            if let Err(status) = isolated(writing).await {
                on_failure.send(Err(status)).await.ok();
            }
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }
}

/// Turns a panic into the failure of this one call. The panic's message is left out, since it can quote the cluster.
async fn isolated<T>(call: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
    let failed = |_| Status::internal("the query failed, which is a bug in nodewise: please report it, with the log");
    AssertUnwindSafe(call).catch_unwind().await.map_err(failed)?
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

#[cfg(test)]
mod tests {
    use nodewise_rules::World;
    use tonic::Code;

    use super::*;

    struct BrokenHistory;

    #[tonic::async_trait]
    impl History for BrokenHistory {
        async fn list(&self, _: ListHistoryRequest) -> Result<ListHistoryResponse, Status> {
            panic!("on purpose")
        }

        async fn watch(&self, _: WatchRequest) -> Result<HistoryStream, Status> {
            panic!("on purpose")
        }

        async fn problems(&self) -> Vec<String> {
            Vec::new()
        }
    }

    #[tokio::test]
    async fn a_panic_fails_only_its_own_call() {
        let queries = Queries::new(Engine::new(World::default()), Some(Arc::new(BrokenHistory)));
        let mut client = queries.in_process();
        let in_an_answer = queries.answer::<_, ()>(Request::new(()), |_, ()| panic!("on purpose")).await;
        let in_history = client.list_history(ListHistoryRequest::default()).await;
        for status in [in_an_answer.unwrap_err(), in_history.unwrap_err()] {
            assert!(status.code() == Code::Internal && !status.message().contains("on purpose"), "{status}");
        }
        client.get_summary(GetSummaryRequest::default()).await.unwrap();
    }
}
