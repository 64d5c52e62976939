//! A drain, an upgrade or an outage of the chosen nodes, rehearsed and shown on the map.

mod question;
mod tiles;

use std::collections::BTreeSet;

use askama::Template;
use nodewise_model::local_data;
use nodewise_proto::v1::{Basis, DrainRehearsal, NodeScaleDown};
use nodewise_wording::{Detail, drain};

use crate::{
    form::Form,
    grid::{self, Colour, Grid, NONE, Part},
    nodes,
    page::{Page, render},
    show,
    visit::Visit,
};

/// Each list shows so many entries, and folds the rest away.
const MAX_UNFOLDED: usize = 6;

#[derive(Template)]
#[template(path = "drain.html")]
struct DrainPage<'a> {
    visit: &'a Visit,
    form: &'a Form,
    /// Absent until some node is chosen.
    answer: Option<&'a DrainRehearsal>,
    basis: Option<&'a Basis>,
    totals: Vec<(Colour, usize)>,
    grid: Grid<'a>,
}

pub(crate) async fn drain(visit: Visit) -> Page {
    // A drain moves every namespace's pods, so its map has all the nodes.
    let cluster = nodes::verdicts(&visit, String::new()).await?;
    let named = |field: fn(&NodeScaleDown) -> &str| -> BTreeSet<&str> {
        cluster.nodes.iter().map(field).filter(|name| !name.is_empty()).collect()
    };
    let form = question::form(&visit, named(|node| &node.node_group), named(|node| &node.zone));
    let page = async {
        let answer = match question::request(&visit)? {
            Some(request) => Some(visit.queries().rehearse_drain(request).await?.into_inner()),
            None => None,
        };
        let tiles = tiles::of(&visit, &cluster.nodes, answer.as_ref());
        let choose = |Part { group, zone, class }: Part| {
            let is_choice = class.is_empty() && group != NONE && zone != NONE;
            is_choice.then(|| question::link_choosing(&visit, &[("group", group), ("zone", zone)]))
        };
        render(DrainPage {
            visit: &visit,
            form: &form,
            answer: answer.as_ref(),
            basis: answer.as_ref().map_or(&cluster.basis, |answer| &answer.basis).as_ref(),
            totals: grid::count(&tiles),
            grid: Grid::new(tiles, choose),
        })
    };
    form.keep(page).await
}
