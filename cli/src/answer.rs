//! The replies that commands print.

use nodewise_proto::v1::*;
use nodewise_terminal::Render;

pub trait Answer: Render + prost::Name {
    /// What it rests on, if it is about a cluster.
    fn basis(&self) -> Option<&Basis>;
}

macro_rules! answers {
    ($($reply:ty),*) => {$(
        impl Answer for $reply {
            fn basis(&self) -> Option<&Basis> {
                self.basis.as_ref()
            }
        }
    )*};
}

answers!(
    DrainRehearsal,
    ExplainPendingResponse,
    ExplainScaleDownResponse,
    GetStorageResponse,
    ListDecisionsResponse,
    ListEvictionsResponse,
    ListFindingsResponse,
    ListHistoryResponse,
    ListShutdownsResponse,
    ListZonesResponse,
    NodeDetails,
    RankFixesResponse,
    RankOwnersResponse,
    ShutdownPlan,
    ShutdownStatus,
    ShutdownVerification,
    Summary
);

impl Answer for ExplainRulesResponse {
    fn basis(&self) -> Option<&Basis> {
        None
    }
}
