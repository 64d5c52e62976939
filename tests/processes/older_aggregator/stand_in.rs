//! An aggregator with the released API only: today's, behind a server that drops the fields and calls added since.

use std::{
    fs,
    sync::{Arc, LazyLock, Mutex},
};

use nodewise_proto::{
    QueryClient,
    v1::{
        query_service_server::{QueryService, QueryServiceServer},
        *,
    },
};
use nodewise_tests::{Aggregator, FakeApi, Outcome, nodewise, repository, runtime};
use prost::Name;
use prost_reflect::{DescriptorPool, DynamicMessage};
use tokio::{net::TcpListener, task::JoinHandle};
use tokio_stream::wrappers::TcpListenerStream;
use tonic::{Request, Response, Status, Streaming, transport::Server};

pub static RELEASED_API: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let pinned = fs::read(repository().join("tests/cases/released/pins/descriptors.binpb")).unwrap();
    // The global pool has protobuf's own types.
    let mut pool = DescriptorPool::global();
    pool.decode_file_descriptor_set(pinned.as_slice()).unwrap();
    pool
});

pub struct OlderAggregator {
    pub current: Aggregator,
    /// `--server=URL`
    pub server_flag: String,
    pub calls: Arc<Mutex<Vec<&'static str>>>,
    server: JoinHandle<()>,
}

impl OlderAggregator {
    pub fn start(api: &FakeApi) -> Self {
        let (current, calls) = (Aggregator::start(api, &[]), Arc::default());
        let service =
            QueryServiceServer::new(ReleasedService { current: current.queries(), calls: Arc::clone(&calls) });
        let listener = runtime().block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let server_flag = format!("--server=http://{}", listener.local_addr().unwrap());
        let serve =
            async { Server::builder().serve_with_incoming(service, TcpListenerStream::new(listener)).await.unwrap() };
        Self { current, server_flag, calls, server: runtime().spawn(serve) }
    }

    pub fn ask(&self, command: &str) -> Outcome {
        nodewise(&Vec::from_iter(command.split(' ').chain([self.server_flag.as_str()])))
    }
}

impl Drop for OlderAggregator {
    fn drop(&mut self) {
        self.server.abort();
    }
}

struct ReleasedService {
    current: QueryClient,
    calls: Arc<Mutex<Vec<&'static str>>>,
}

/// Protobuf keeps the fields that it does not know, and JSON does not.
fn as_released<M: Name + Default>(message: M) -> M {
    let descriptor = RELEASED_API.get_message_by_name(&M::full_name()).unwrap();
    let known = DynamicMessage::decode(descriptor.clone(), message.encode_to_vec().as_slice()).unwrap();
    DynamicMessage::deserialize(descriptor, serde_json::to_value(known).unwrap()).unwrap().transcode_to().unwrap()
}

macro_rules! released_service {
    (
        answers { $($call:ident($request:ty) -> $reply:ty;)* }
        lacks { $($later_call:ident($later_request:ty) -> $later_reply:ty;)* }
    ) => {
        #[tonic::async_trait]
        impl QueryService for ReleasedService {
            type TakeSnapshotStream = Streaming<SnapshotChunk>;
            type WatchStream = Streaming<HistoryEntry>;

            $(async fn $call(&self, request: Request<$request>) -> Result<Response<$reply>, Status> {
                self.calls.lock().unwrap().push(stringify!($call));
                let reply = self.current.clone().$call(as_released(request.into_inner())).await?;
                Ok(Response::new(as_released(reply.into_inner())))
            })*

            $(async fn $later_call(&self, _: Request<$later_request>) -> Result<Response<$later_reply>, Status> {
                Err(Status::unimplemented(""))
            })*

            async fn watch(&self, request: Request<WatchRequest>) -> Result<Response<Self::WatchStream>, Status> {
                self.current.clone().watch(request.into_inner()).await
            }

            async fn take_snapshot(
                &self,
                request: Request<TakeSnapshotRequest>,
            ) -> Result<Response<Self::TakeSnapshotStream>, Status> {
                self.current.clone().take_snapshot(request.into_inner()).await
            }
        }
    };
}

released_service! {
    answers {
        explain_pending(ExplainPendingRequest) -> ExplainPendingResponse;
        explain_rules(ExplainRulesRequest) -> ExplainRulesResponse;
        explain_scale_down(ExplainScaleDownRequest) -> ExplainScaleDownResponse;
        get_node(GetNodeRequest) -> NodeDetails;
        get_storage(GetStorageRequest) -> GetStorageResponse;
        get_summary(GetSummaryRequest) -> Summary;
        list_decisions(ListDecisionsRequest) -> ListDecisionsResponse;
        list_findings(ListFindingsRequest) -> ListFindingsResponse;
        list_history(ListHistoryRequest) -> ListHistoryResponse;
        list_zones(ListZonesRequest) -> ListZonesResponse;
        plan_shutdown(PlanShutdownRequest) -> ShutdownPlan;
        rank_fixes(RankFixesRequest) -> RankFixesResponse;
        verify_shutdown(VerifyShutdownRequest) -> ShutdownVerification;
    }
    lacks {
        check_manifests(CheckManifestsRequest) -> CheckManifestsResponse;
        get_shutdown_status(GetShutdownStatusRequest) -> ShutdownStatus;
        list_evictions(ListEvictionsRequest) -> ListEvictionsResponse;
        list_shutdowns(ListShutdownsRequest) -> ListShutdownsResponse;
        rank_owners(RankOwnersRequest) -> RankOwnersResponse;
        rehearse_drain(RehearseDrainRequest) -> DrainRehearsal;
    }
}
