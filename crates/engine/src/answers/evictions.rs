use jiff::{SignedDuration, Timestamp};
use nodewise_model::Kind;
use nodewise_proto::{
    EvictionCause,
    v1::{Eviction, ListEvictionsRequest, ListEvictionsResponse},
};
use nodewise_rules::{
    World,
    evictions::{self, Evictions},
};
use tonic::Status;

use crate::{
    View,
    caveat::{self, Caveat},
    history_coverage::HistoryCoverage,
    lookup::{node_selector, not_found, require},
    paging::Cursor,
};

pub fn list(view: &View, request: ListEvictionsRequest) -> Result<ListEvictionsResponse, Status> {
    let world = &view.world;
    let cursor = Cursor::new("ListEvictions", &request.page_token)?;
    let selector = node_selector(&world.cluster, &request.node_selector)?;
    if world.past.since.is_none() && !world.cluster.knows(Kind::Event) {
        require(&world.cluster, Kind::Pod)?;
    }
    let all = evictions::all(world);
    require_names(view, &request, &all)?;

    let ago = |seconds| world.now.checked_sub(SignedDuration::from_secs(seconds)).unwrap_or(Timestamp::MIN);
    let since = request.since_seconds.map(ago);
    let is_on_selected_node = |eviction: &Eviction| {
        let node = world.cluster.nodes.named(&eviction.node);
        selector.is_empty() || node.is_some_and(|node| selector.matches(&node.metadata.labels))
    };
    let wanted = all.iter().filter(|eviction| matches(&request, since, eviction) && is_on_selected_node(eviction));
    let mut wanted: Vec<&Eviction> = wanted.collect();
    wanted.sort_by_cached_key(|eviction| sort_key(eviction));
    let (page, next_page_token) = cursor.page(wanted, |eviction| sort_key(eviction));

    let (coverage, mut basis) = (HistoryCoverage::of_evictions(&world.past, since), view.basis());
    caveat::append(&mut basis, caveats(world).chain(coverage.start_caveat()).chain(coverage.gap_caveats()));
    Ok(ListEvictionsResponse {
        evictions: page.into_iter().map(evictions::explained).collect(),
        basis: Some(basis),
        next_page_token,
        coverage: Some(coverage.to_proto()),
    })
}

fn sort_key(eviction: &Eviction) -> String {
    format!("{:012} {} {} {}", eviction.unix_seconds(), eviction.namespace, eviction.name, eviction.id)
}

/// Refuses a name that nothing has or had, since an empty answer would read as "it was not evicted".
fn require_names(view: &View, request: &ListEvictionsRequest, all: &Evictions) -> Result<(), Status> {
    let ListEvictionsRequest { namespace, name, node, zone, causes, .. } = request;
    let known_causes = EvictionCause::ALL.map(EvictionCause::as_str);
    if let Some(cause) = causes.iter().find(|cause| !known_causes.contains(&cause.as_str())) {
        return Err(Status::invalid_argument(format!("{cause:?} is no cause: use {}", known_causes.join(", "))));
    }
    if all.namespaces().all(|known| known != namespace) {
        view.require_namespace(namespace)?;
    }
    if !node.is_empty() && all.iter().all(|eviction| eviction.node != *node) {
        view.node(node)?;
    }
    let cluster = &view.world.cluster;
    let zones =
        || cluster.nodes.iter().filter_map(|node| node.zone()).chain(all.iter().map(|eviction| &*eviction.zone));
    if !zone.is_empty() && zones().all(|known| known != zone) {
        return Err(not_found("zone", zone, zones()));
    }
    let is_asked = |other: &str| namespace.is_empty() || namespace == other;
    let names = || {
        let workloads =
            Kind::WORKLOADS.iter().filter_map(|kind| cluster.workloads(*kind)).flat_map(|table| table.iter());
        let objects = cluster.pods.iter().map(|pod| &pod.metadata).chain(workloads.map(|workload| &workload.metadata));
        let evicted = all.iter().filter(|eviction| is_asked(&eviction.namespace)).flat_map(names_of);
        evicted.chain(objects.filter(|metadata| is_asked(&metadata.namespace)).map(|metadata| &*metadata.name))
    };
    if !name.is_empty() && names().all(|known| known != name) {
        return Err(not_found("pod, workload or recorded eviction", name, names()));
    }
    Ok(())
}

/// The pod's name and its workload's.
fn names_of(eviction: &Eviction) -> impl Iterator<Item = &str> {
    [&eviction.name].into_iter().chain(eviction.workload.iter().map(|workload| &workload.name)).map(String::as_str)
}

fn matches(request: &ListEvictionsRequest, since: Option<Timestamp>, eviction: &Eviction) -> bool {
    let places =
        [(&request.namespace, &eviction.namespace), (&request.node, &eviction.node), (&request.zone, &eviction.zone)];
    places.iter().all(|(wanted, actual)| wanted.is_empty() || wanted == actual)
        && (request.name.is_empty() || names_of(eviction).any(|name| name == request.name))
        && (request.causes.is_empty() || request.causes.contains(&eviction.cause))
        && since.is_none_or(|since| eviction.unix_seconds() >= since.as_second())
}

/// Why evictions may be missing.
fn caveats(world: &World) -> impl Iterator<Item = Caveat> {
    let unread = [Kind::Pod, Kind::Event].into_iter().filter(|kind| !world.cluster.knows(*kind));
    unread.map(Caveat::EvictionsWithout).chain(world.past.since.is_none().then_some(Caveat::NoEvictionHistory))
}
