//! The cluster as zones by node groups, and the list behind each cell.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use nodewise_proto::{
    all_pages,
    v1::{Basis, ExplainScaleDownRequest, ExplainScaleDownResponse, GetSummaryRequest, NodeScaleDown, Summary},
};
use tonic::Status;

use crate::{
    page::{Page, render},
    paging::Paged,
    show::{self, Category, category},
    visit::Visit,
};

/// With more nodes than this, each is a thin bar without its name.
const MAX_NAMED_NODES: usize = 60;
const NODES_IN_A_PAGE: usize = 100;

#[derive(Template)]
#[template(path = "map.html")]
struct Map<'a> {
    visit: &'a Visit,
    summary: Summary,
    autoscalers: &'a str,
    zones: BTreeSet<&'a str>,
    /// For each group, a cell for each zone.
    rows: Vec<(&'a str, Vec<Cell<'a>>)>,
    totals: Vec<(Category, usize)>,
    is_dense: bool,
}

struct Cell<'a> {
    zone: &'a str,
    nodes: Vec<&'a NodeScaleDown>,
    counts: Vec<(Category, usize)>,
}

pub(crate) async fn map(visit: Visit) -> Page {
    let request = GetSummaryRequest { namespace: visit.namespace(), node_selector: visit.node_selector() };
    let summary = visit.queries().get_summary(request).await?.into_inner();
    let all = all_nodes(&visit).await?;
    let zones: BTreeSet<&str> = all.nodes.iter().map(|node| node.zone.as_str()).collect();
    let mut groups: BTreeMap<&str, BTreeMap<&str, Vec<&NodeScaleDown>>> = BTreeMap::new();
    for node in &all.nodes {
        groups.entry(&node.node_group).or_default().entry(&node.zone).or_default().push(node);
    }
    let rows = groups.into_iter().map(|(group, mut by_zone)| {
        (group, zones.iter().map(|zone| Cell::new(zone, by_zone.remove(zone).unwrap_or_default())).collect())
    });
    render(Map {
        visit: &visit,
        summary,
        autoscalers: all.autoscalers.as_ref().map_or("", |found| &found.summary),
        rows: rows.collect(),
        zones,
        totals: count(all.nodes.iter()),
        is_dense: all.nodes.len() > MAX_NAMED_NODES,
    })
}

impl<'a> Cell<'a> {
    fn new(zone: &'a str, mut nodes: Vec<&'a NodeScaleDown>) -> Self {
        nodes.sort_by(|one, other| {
            category(one).cmp(&category(other)).then(one.utilization.total_cmp(&other.utilization))
        });
        let counts = count(nodes.iter().copied()).into_iter().filter(|(_, count)| *count > 0).collect();
        Self { zone, nodes, counts }
    }
}

fn count<'a>(nodes: impl Iterator<Item = &'a NodeScaleDown> + Clone) -> Vec<(Category, usize)> {
    Category::ALL.map(|wanted| (wanted, nodes.clone().filter(|node| category(node) == wanted).count())).into()
}

#[derive(Template)]
#[template(path = "nodes.html")]
struct List<'a> {
    visit: &'a Visit,
    nodes: Paged<NodeScaleDown>,
    basis: Option<Basis>,
}

pub(crate) async fn list(visit: Visit) -> Page {
    let ExplainScaleDownResponse { mut nodes, basis, .. } = all_nodes(&visit).await?;
    let part = visit.get("name").to_lowercase();
    let allows = |filter: &str, value: &str| visit.all(filter).iter().all(|wanted| *wanted == value);
    nodes.retain(|node| {
        node.name.to_lowercase().contains(&part)
            && allows("zone", &node.zone)
            && allows("group", &node.node_group)
            && allows("verdict", category(node).name())
    });
    render(List { visit: &visit, nodes: Paged::new(&visit, nodes, NODES_IN_A_PAGE, "node")?, basis })
}

async fn all_nodes(visit: &Visit) -> Result<ExplainScaleDownResponse, Status> {
    let (mut queries, namespace, node_selector) = (visit.queries(), visit.namespace(), visit.node_selector());
    let request = ExplainScaleDownRequest { namespace, node_selector, ..Default::default() };
    all_pages(
        async move |page_token| {
            queries.explain_scale_down(ExplainScaleDownRequest { page_token, ..request.clone() }).await
        },
        |reply| &mut reply.next_page_token,
        |whole, page| whole.nodes.extend(page.nodes),
    )
    .await
}
