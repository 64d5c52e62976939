//! Every node's readiness to shut down, the shutdowns that there were, and the verdict on a roll.

use askama::Template;
use nodewise_model::units;
use nodewise_proto::{
    all_pages,
    time::ProtoTime,
    v1::{
        GetShutdownStatusRequest, ListShutdownsRequest, ListShutdownsResponse, NodeShutdownStatus, ShutdownFilter,
        ShutdownStatus, ShutdownSummary,
    },
};
use nodewise_wording::{Tone, shutdown::fleet};
use tonic::Status;

use crate::{
    failure::Failure,
    form::{Field, Form},
    limits::{Limits, answer_or_reason},
    page::{Page, render},
    paging::Paged,
    show, since,
    time_axis::{Event, TimeAxis},
    visit::Visit,
};

const ROWS_IN_A_PAGE: usize = 50;

#[derive(Template)]
#[template(path = "fleet.html")]
struct FleetPage<'a> {
    visit: &'a Visit,
    form: &'a Form,
    status: &'a ShutdownStatus,
    list: List<'a>,
    has_estimates: bool,
    limits: Limits,
}

/// What is listed below the groups of nodes that are alike.
enum List<'a> {
    Shutdowns(TimeAxis, Paged<(usize, &'a ShutdownSummary)>),
    Nodes(Paged<&'a NodeShutdownStatus>),
    /// Why no shutdown is known, as in a source with no history.
    Missing(String),
}

/// Shutdowns, each with its index in the whole list and a link to its timeline.
#[derive(Template)]
#[template(path = "shutdown_list.html")]
pub(crate) struct ShutdownList<'a> {
    entries: Vec<(usize, &'a ShutdownSummary)>,
    names_nodes: bool,
}

pub(crate) async fn page(visit: Visit) -> Page {
    let fields = [
        since::field(&visit),
        Field::text(&visit, "list", "List").labelled([("", "each shutdown"), ("nodes", "each node")]),
        Field::text(&visit, "node", "Node"),
        Field::text(&visit, "zone", "Zone"),
        Field::namespace(&visit),
        Field::checkbox(&visit, "replaced", "Accept replaced nodes"),
    ];
    let form = Form::new(&visit, "Shutdowns", fields);
    form.keep(show_fleet(&visit, &form)).await
}

async fn show_fleet(visit: &Visit, form: &Form) -> Page {
    // The start of a roll may also be given as a time.
    let since = visit.get("since").parse::<ProtoTime>().ok();
    let filter = ShutdownFilter {
        node: visit.get("node").into(),
        zone: visit.get("zone").into(),
        node_selector: visit.node_selector(),
        namespace: visit.namespace(),
        since_seconds: if since.is_some() { None } else { since::seconds(visit)? },
        since,
    };
    let accept_replaced = visit.flag("replaced")?;
    let request = GetShutdownStatusRequest { filter: Some(filter.clone()), accept_replaced, ..Default::default() };
    let mut queries = visit.queries();
    let status = all_pages(
        async move |page_token| {
            queries.get_shutdown_status(GetShutdownStatusRequest { page_token, ..request.clone() }).await
        },
        |reply| &mut reply.next_page_token,
        |whole, page| whole.nodes.extend(page.nodes),
    )
    .await?;
    let mut limits = Limits::default();
    limits.add(&status.not_checked, &status.basis);
    let mut has_estimates = status.nodes.iter().any(|node| node.time_is_estimated);
    let shutdowns = match visit.get("list") {
        "" => Some(answer_or_reason(newest_first(visit, filter).await)?),
        "nodes" => None,
        other => return Err(Failure::bad_query(format!("`list` is {other:?}, and it must be nodes, or left out"))),
    };
    let list = match &shutdowns {
        Some(Ok(reply)) => {
            limits.add(&[], &reply.basis);
            has_estimates |= reply.shutdowns.iter().any(|shutdown| shutdown.time_is_estimated);
            let lane = |one: &ShutdownSummary| Tone::of_verdict(&one.verdict).on(&one.verdict);
            let events = reply.shutdowns.iter().map(|one| Event { lane: lane(one), time: one.time });
            let axis = TimeAxis::new(visit, events, ROWS_IN_A_PAGE, reply.basis.as_ref(), None);
            let entries = reply.shutdowns.iter().enumerate().collect();
            List::Shutdowns(axis, Paged::new(visit, entries, ROWS_IN_A_PAGE, "shutdown")?)
        }
        Some(Err(reason)) => List::Missing(reason.clone()),
        None => List::Nodes(Paged::new(visit, status.nodes.iter().collect(), ROWS_IN_A_PAGE, "node")?),
    };
    render(FleetPage { visit, form, status: &status, list, has_estimates, limits })
}

pub(crate) async fn newest_first(visit: &Visit, filter: ShutdownFilter) -> Result<ListShutdownsResponse, Status> {
    let mut queries = visit.queries();
    let mut reply = all_pages(
        async move |page_token| {
            queries.list_shutdowns(ListShutdownsRequest { page_token, filter: Some(filter.clone()) }).await
        },
        |reply| &mut reply.next_page_token,
        |whole, page| whole.shutdowns.extend(page.shutdowns),
    )
    .await?;
    reply.shutdowns.reverse();
    Ok(reply)
}

impl<'a> ShutdownList<'a> {
    pub fn of_node(shutdowns: &'a [ShutdownSummary]) -> Self {
        Self { entries: shutdowns.iter().enumerate().collect(), names_nodes: false }
    }

    fn of_fleet(entries: &[(usize, &'a ShutdownSummary)]) -> Self {
        Self { entries: entries.to_vec(), names_nodes: true }
    }

    fn has_estimates(&self) -> bool {
        self.entries.iter().any(|(_, shutdown)| shutdown.time_is_estimated)
    }
}

fn first_few(names: &[String]) -> &[String] {
    &names[..names.len().min(5)]
}
