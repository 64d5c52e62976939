//! How costly a query can be, as far as its request shows.

use nodewise_proto::v1::*;

const BY_HOSTNAME: &str = "kubernetes.io/hostname=";

/// Each class has its own limits, so a query never waits behind those of a costlier class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryClass {
    /// About one node, or about no cluster at all.
    OneNode,
    /// Reads what is already known about many nodes.
    List,
    /// Places pods or runs rules over the whole cluster.
    Simulation,
    Snapshot,
    /// A web page about the whole cluster, which holds several replies at once.
    Page,
}

impl QueryClass {
    pub const ALL: [Self; 5] = [Self::OneNode, Self::List, Self::Simulation, Self::Snapshot, Self::Page];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::OneNode => "one_node",
            Self::List => "list",
            Self::Simulation => "simulation",
            Self::Snapshot => "snapshot",
            Self::Page => "page",
        }
    }

    /// A what-if builds a whole changed cluster, however little of it is asked about.
    fn of(what_if: &Option<WhatIf>, is_about_one_node: bool, otherwise: Self) -> Self {
        match what_if.as_ref().filter(|what_if| **what_if != WhatIf::default()) {
            Some(_) => Self::Simulation,
            None if is_about_one_node => Self::OneNode,
            None => otherwise,
        }
    }
}

pub(super) trait Classified {
    fn class(&self) -> QueryClass;
}

macro_rules! always {
    ($class:ident: $($request:ty),+) => {
        $(impl Classified for $request {
            fn class(&self) -> QueryClass {
                QueryClass::$class
            }
        })+
    };
}

always!(OneNode: GetNodeRequest, ExplainRulesRequest, PlanShutdownRequest, VerifyShutdownRequest);
always!(List: GetSummaryRequest, ListZonesRequest, ListEvictionsRequest, ListDecisionsRequest);
always!(List: GetShutdownStatusRequest, ListShutdownsRequest);
always!(Simulation: RankFixesRequest);
// These index the whole cluster afresh, even for one node or one pod.
always!(Simulation: RehearseDrainRequest, CheckManifestsRequest, ExplainPendingRequest);

impl Classified for GetStorageRequest {
    fn class(&self) -> QueryClass {
        QueryClass::of(&None, !self.node.is_empty(), QueryClass::List)
    }
}

impl Classified for ListFindingsRequest {
    fn class(&self) -> QueryClass {
        QueryClass::of(&self.what_if, !self.node.is_empty(), QueryClass::List)
    }
}

impl Classified for ExplainScaleDownRequest {
    fn class(&self) -> QueryClass {
        QueryClass::of(&self.what_if, !self.node.is_empty(), QueryClass::Simulation)
    }
}

/// A node's page asks for its cost by its hostname.
impl Classified for RankOwnersRequest {
    fn class(&self) -> QueryClass {
        QueryClass::of(&self.what_if, self.node_selector.starts_with(BY_HOSTNAME), QueryClass::Simulation)
    }
}
