//! One node. One that is gone keeps a page for as long as history knows of it.

use askama::Template;
use nodewise_model::units;
use nodewise_proto::{
    older::HasFix,
    v1::{
        GetNodeRequest, GetStorageRequest, GetStorageResponse, ListDecisionsRequest, ListDecisionsResponse,
        ListEvictionsRequest, NodeDetails, NodeScaleDown, RankOwnersRequest, RankOwnersResponse, ShutdownFilter,
        ShutdownSummary,
    },
};
use nodewise_wording::{
    Detail, Facts, Section, Span, Table, Tone, cost, decisions, disks, kubelet, scale_down, storage,
};
use tonic::{Code, Status};

use crate::{
    decisions::{DecisionList, newest_first},
    limits::{Limits, answer_or_reason, require_narrowed},
    page::{Page, render},
    show,
    shutdown::fleet::{self, ShutdownList},
    usage::Sparkline,
    visit::Visit,
};

/// The Decisions page has the rest.
const MAX_DECISIONS: usize = 10;
/// Requests select nodes by label, and this is the one that no two share.
const HOSTNAME: &str = "kubernetes.io/hostname";

#[derive(Template)]
#[template(path = "node.html")]
struct NodePage<'a> {
    visit: &'a Visit,
    node: &'a NodeDetails,
    storage: Option<Storage>,
    /// Absent if nothing holds the node.
    cost: Option<Result<RankOwnersResponse, String>>,
    past: Past,
    limits: Limits,
}

#[derive(Template)]
#[template(path = "gone_node.html")]
struct GoneNodePage<'a> {
    visit: &'a Visit,
    past: Past,
    has_evictions: bool,
    limits: Limits,
}

pub(crate) async fn node(visit: Visit) -> Page {
    let (name, namespace) = (visit.required("name")?, visit.namespace());
    let (mut queries, mut limits) = (visit.queries(), Limits::default());
    let request = GetNodeRequest { name: name.clone(), namespace: namespace.clone(), ..GetNodeRequest::default() };
    let node = match queries.get_node(request).await {
        Ok(node) => node.into_inner(),
        Err(status) if status.code() == Code::NotFound => return gone(&visit, name, status).await,
        Err(status) => return Err(status.into()),
    };
    require_narrowed(&namespace, &node.basis)?;
    limits.add(&node.not_checked, &node.basis);
    let request = GetStorageRequest { node: name.clone(), namespace, ..GetStorageRequest::default() };
    let storage = queries.get_storage(request).await?.into_inner();
    limits.add(&storage.not_checked, &storage.basis);
    let cost = cost(&visit, &node).await;
    cost.iter().flatten().for_each(|reply| limits.add(&reply.not_checked, &reply.basis));
    let past = Past::of(&visit, name, &mut limits).await?;
    render(NodePage { visit: &visit, node: &node, storage: Storage::new(&node, &storage), cost, past, limits })
}

/// `not_found` is the answer if history does not know the name either.
async fn gone(visit: &Visit, name: String, not_found: Status) -> Page {
    let mut limits = Limits::default();
    let past = Past::of(visit, name.clone(), &mut limits).await?;
    let evictions = ListEvictionsRequest { node: name, namespace: visit.namespace(), ..Default::default() };
    let has_evictions = answer_or_reason(visit.queries().list_evictions(evictions).await)?.is_ok();
    if past.decisions.is_err() && past.shutdowns.is_err() && !has_evictions {
        return Err(not_found.into());
    }
    render(GoneNodePage { visit, past, has_evictions, limits })
}

async fn cost(visit: &Visit, node: &NodeDetails) -> Option<Result<RankOwnersResponse, String>> {
    let is_needed = |judged| matches!(show::category(judged), show::Category::Busy | show::Category::Other);
    node.scale_down.as_ref().filter(|judged| !judged.blockers.is_empty() && !is_needed(*judged))?;
    let Some(hostname) = node.labels.get(HOSTNAME) else {
        return Some(Err(format!("It has no label {HOSTNAME}, by which its cost is asked for.")));
    };
    let (node_selector, namespace) = (format!("{HOSTNAME}={hostname}"), visit.namespace());
    let reply = visit.queries().rank_owners(RankOwnersRequest { node_selector, namespace, ..Default::default() }).await;
    Some(reply.map(|reply| reply.into_inner()).map_err(|status| match status.code() {
        Code::Unimplemented => "It is not known: the aggregator is too old to be asked.".into(),
        _ => format!("It is not known: {}", status.message()),
    }))
}

impl NodePage<'_> {
    fn status(&self) -> Span {
        let status = nodewise_wording::node::status(self.node);
        (if self.node.ready && !self.node.cordoned { Tone::Good } else { Tone::Warn }).on(status)
    }

    /// Those that the heading does not have.
    fn facts(&self) -> Facts {
        let facts = nodewise_wording::node::facts(self.node).into_iter();
        facts.filter(|(name, _)| !matches!(*name, "Node" | "Status")).collect()
    }

    /// How the kubelet and logind are set up.
    fn host(&self) -> Vec<Section> {
        let Some(observation) = &self.node.observation else { return Vec::new() };
        let logind = observation.shutdown.iter().map(nodewise_wording::shutdown::logind);
        kubelet::sections(observation).into_iter().chain(logind).collect()
    }
}

/// The facts that go under the verdict.
fn beside_verdict(judged: &NodeScaleDown) -> Facts {
    scale_down::facts(judged).into_iter().filter(|(name, _)| *name != "Verdict").collect()
}

/// Without the total, since one node's is plain to see.
fn owners(reply: &RankOwnersResponse) -> Table {
    let mut table = cost::owners(reply, Detail::Full);
    table.rows.pop();
    table
}

struct Storage {
    /// Each file system's name, and how full it is.
    meters: Vec<(String, String)>,
    before_empty_dirs: Vec<Section>,
    empty_dirs: Section,
    /// For each row of `empty_dirs`.
    sparklines: Vec<Option<Sparkline>>,
    mounts: Option<Section>,
}

impl Storage {
    /// Absent if nothing looked at the node.
    fn new(node: &NodeDetails, reply: &GetStorageResponse) -> Option<Self> {
        let is_scanned = storage::is_scanned(node.observation.as_ref()?);
        let of_this_node =
            |section: Section| Section { table: section.table.without(&["Node"]).without_empty_columns(), ..section };
        let file_systems = reply.disks.iter().flat_map(|disk| disk.known_file_systems().into_owned());
        let meters = file_systems.filter_map(|file_system| {
            let disk = file_system.disk?;
            let used = disk.capacity_bytes.saturating_sub(disk.available_bytes) as f64;
            Some((file_system.roles.join(", "), units::percent(used / disk.capacity_bytes.max(1) as f64)))
        });
        let disks = disks::sections(&reply.disks).into_iter().filter(|section| !section.table.rows.is_empty());
        let rows = storage::fullest_first(&node.empty_dirs);
        Some(Self {
            meters: meters.collect(),
            before_empty_dirs: disks.chain(storage::pods(&reply.pods, Detail::Full)).map(of_this_node).collect(),
            empty_dirs: of_this_node(storage::empty_dirs(&node.empty_dirs, is_scanned, Detail::Full)),
            sparklines: rows.into_iter().map(|empty_dir| Sparkline::of(node, empty_dir)).collect(),
            mounts: storage::mounts(&reply.mounts, Detail::Full).map(of_this_node),
        })
    }

    fn has_sparklines(&self) -> bool {
        self.sparklines.iter().any(Option::is_some)
    }
}

/// What outlives a node. Each part may be the reason why nothing is known.
#[derive(Template)]
#[template(path = "node_past.html")]
struct Past {
    name: String,
    decisions: Result<ListDecisionsResponse, String>,
    shutdowns: Result<Vec<ShutdownSummary>, String>,
}

impl Past {
    async fn of(visit: &Visit, name: String, limits: &mut Limits) -> Result<Self, Status> {
        let (node, namespace) = (name.clone(), visit.namespace());
        let request = ListDecisionsRequest { node, namespace, with_steps: true, ..ListDecisionsRequest::default() };
        let decisions = answer_or_reason(newest_first(visit, request).await)?;
        let filter = ShutdownFilter { node: name.clone(), ..ShutdownFilter::default() };
        let shutdowns = answer_or_reason(fleet::newest_first(visit, filter).await)?;
        decisions.iter().for_each(|reply| limits.add(&[], &reply.basis));
        shutdowns.iter().for_each(|reply| limits.add(&[], &reply.basis));
        Ok(Self { name, decisions, shutdowns: shutdowns.map(|reply| reply.shutdowns) })
    }

    fn newest_decisions(&self) -> DecisionList<'_> {
        let all = self.decisions.iter().flat_map(|reply| &reply.decisions);
        DecisionList::new(&Vec::from_iter(all.take(MAX_DECISIONS).enumerate()))
    }
}
