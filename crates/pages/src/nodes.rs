//! The list of nodes, which the search and each part of the map lead to.

use std::collections::BTreeSet;

use askama::Template;
use nodewise_proto::{
    all_pages,
    status::{Suggestion, not_found},
    v1::{ExplainScaleDownRequest, ExplainScaleDownResponse, NodeScaleDown},
};
use nodewise_wording::scale_down;
use tonic::Status;

use crate::{
    form::{Field, Form},
    grid::or_none,
    limits::require_narrowed,
    page::{Page, render},
    paging::Paged,
    show::{self, Category, category},
    visit::Visit,
};

const NODES_IN_A_PAGE: usize = 100;

#[derive(Template)]
#[template(path = "nodes.html")]
struct List<'a> {
    visit: &'a Visit,
    form: &'a Form,
    reply: &'a ExplainScaleDownResponse,
    nodes: Paged<&'a NodeScaleDown>,
    /// Where a search finds nothing, the name that is most like it.
    nearest: Option<String>,
}

pub(crate) async fn list(visit: Visit) -> Page {
    let reply = verdicts(&visit, visit.namespace()).await?;
    let groups: BTreeSet<&str> = reply.nodes.iter().map(|node| or_none(&node.node_group)).collect();
    let zones: BTreeSet<&str> = reply.nodes.iter().map(|node| or_none(&node.zone)).collect();
    let categories = Category::ALL.map(Category::colour).map(|colour| (colour.class, colour.label));
    let fields = [
        Field::text(&visit, "name", "Name has"),
        Field::text(&visit, "group", "Group").among("any", &groups),
        Field::text(&visit, "zone", "Zone").among("any", &zones),
        Field::text(&visit, "verdict", "Verdict").labelled([("", "any")].into_iter().chain(categories)),
    ];
    let form = Form::new(&visit, "Nodes", fields);
    let page = async {
        let group = one_of("node group", visit.get("group"), &groups)?;
        let zone = one_of("zone", visit.get("zone"), &zones)?;
        let verdict = one_of("verdict", visit.get("verdict"), &categories.map(|(class, _)| class).into())?;
        let part = visit.get("name").to_lowercase();
        let has_part = |node: &NodeScaleDown| node.name.to_lowercase().contains(&part);
        let nodes = reply.nodes.iter().filter(|node| {
            let filters = [(group, or_none(&node.node_group)), (zone, or_none(&node.zone))];
            let mut filters = filters.into_iter().chain([(verdict, category(node).name())]);
            has_part(node) && filters.all(|(wanted, actual)| wanted.is_empty() || wanted == actual)
        });
        let nodes = Paged::new(&visit, nodes.collect(), NODES_IN_A_PAGE, "node")?;
        let names = reply.nodes.iter().map(|node| node.name.as_str());
        let missing = (!reply.nodes.iter().any(has_part)).then(|| not_found("node", &part, names));
        let nearest = missing.as_ref().and_then(Suggestion::of).map(|suggestion| suggestion.nearest);
        render(List { visit: &visit, form: &form, reply: &reply, nodes, nearest })
    };
    form.keep(page).await
}

/// Refuses a filter's value that is neither empty nor known.
fn one_of<'a>(what: &str, given: &'a str, known: &BTreeSet<&str>) -> Result<&'a str, Status> {
    if given.is_empty() || known.contains(given) {
        Ok(given)
    } else {
        Err(not_found(what, given, known.iter().copied()))
    }
}

/// The verdict on every node in the visit's scope that runs a pod of `namespace`, or on all of them if that is empty.
pub(crate) async fn verdicts(visit: &Visit, namespace: String) -> Result<ExplainScaleDownResponse, Status> {
    let mut queries = visit.queries();
    let node_selector = visit.node_selector();
    let request = ExplainScaleDownRequest { namespace: namespace.clone(), node_selector, ..Default::default() };
    let reply = all_pages(
        async move |page_token| {
            queries.explain_scale_down(ExplainScaleDownRequest { page_token, ..request.clone() }).await
        },
        |reply| &mut reply.next_page_token,
        |whole, page| whole.nodes.extend(page.nodes),
    )
    .await?;
    require_narrowed(&namespace, &reply.basis)?;
    Ok(reply)
}
