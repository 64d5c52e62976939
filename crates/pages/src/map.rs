//! The cluster on one page: which nodes can go, and the worst findings.

use askama::Template;
use nodewise_proto::v1::{ExplainScaleDownResponse, GetSummaryRequest, Summary};
use nodewise_wording::{Detail, Note, scale_down};

use crate::{
    grid::{self, Colour, Grid, Part, Tile},
    limits::Limits,
    nodes,
    page::{Page, render},
    show::{self, category},
    visit::{Visit, link},
};

#[derive(Template)]
#[template(path = "map.html")]
struct Map<'a> {
    visit: &'a Visit,
    summary: Summary,
    verdicts: &'a ExplainScaleDownResponse,
    totals: Vec<(Colour, usize)>,
    grid: Grid<'a>,
    node_notes: Vec<Note>,
    limits: Limits,
}

pub(crate) async fn map(visit: Visit) -> Page {
    let request = GetSummaryRequest { namespace: visit.namespace(), node_selector: visit.node_selector() };
    let summary = visit.queries().get_summary(request).await?.into_inner();
    let verdicts = nodes::verdicts(&visit, visit.namespace()).await?;
    let mut limits = Limits::default();
    limits.add(&summary.not_checked, &summary.basis);
    limits.add(&verdicts.not_checked, &verdicts.basis);
    let tiles = verdicts.nodes.iter().map(|node| Tile {
        node,
        colour: category(node).colour(),
        address: link("/node", [("name", node.name.as_str())]),
        badge: scale_down::standalone_verdict(node).text,
        details: show::utilization(node),
    });
    let tiles: Vec<Tile> = tiles.collect();
    let list_of = |Part { group, zone, class }: Part| {
        Some(link("/nodes", [("group", group), ("zone", zone), ("verdict", class)]))
    };
    render(Map {
        visit: &visit,
        summary,
        verdicts: &verdicts,
        totals: grid::count(&tiles),
        grid: Grid::new(tiles, list_of),
        node_notes: scale_down::notes_of_all(&verdicts.nodes, Detail::Full),
        limits,
    })
}
