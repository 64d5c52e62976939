//! Evictions, newest first, each with how the pod's storage had filled.

use askama::Template;
use nodewise_proto::{
    EvictionCause, all_pages,
    v1::{Eviction, ListEvictionsRequest, ListEvictionsResponse},
};
use nodewise_wording::{Detail, Facts, Table, Tone, evictions};

use crate::{
    form::{Field, Form},
    page::{Page, render},
    paging::Paged,
    show, since,
    time_axis::{Event, TimeAxis},
    usage::Curve,
    visit::Visit,
};

const EVICTIONS_IN_A_PAGE: usize = 25;

#[derive(Template)]
#[template(path = "evictions.html")]
struct Evictions<'a> {
    visit: &'a Visit,
    form: &'a Form,
    reply: &'a ListEvictionsResponse,
    axis: TimeAxis,
    paged: Paged<(usize, &'a Eviction)>,
}

pub(crate) async fn page(visit: Visit) -> Page {
    let fields = [
        since::field(&visit),
        Field::text(&visit, "cause", "Cause").among("any", EvictionCause::ALL.map(EvictionCause::as_str)),
        Field::namespace(&visit),
        Field::text(&visit, "name", "Pod or workload"),
        Field::text(&visit, "node", "Node"),
        Field::text(&visit, "zone", "Zone"),
    ];
    let form = Form::new(&visit, "Evictions", fields);
    form.keep(list(&visit, &form)).await
}

async fn list(visit: &Visit, form: &Form) -> Page {
    let (namespace, name) = visit.namespaced("name");
    let request = ListEvictionsRequest {
        namespace,
        name,
        node: visit.get("node").into(),
        zone: visit.get("zone").into(),
        causes: Some(visit.get("cause")).into_iter().filter(|cause| !cause.is_empty()).map(String::from).collect(),
        since_seconds: since::seconds(visit)?,
        node_selector: visit.node_selector(),
        page_token: String::new(),
    };
    let mut queries = visit.queries();
    let mut reply = all_pages(
        async move |page_token| queries.list_evictions(ListEvictionsRequest { page_token, ..request.clone() }).await,
        |reply| &mut reply.next_page_token,
        |whole, page| whole.evictions.extend(page.evictions),
    )
    .await?;
    reply.evictions.reverse();
    let events = reply.evictions.iter().map(|one| Event { lane: Tone::Warn.on(&one.cause), time: one.time });
    let axis = TimeAxis::new(visit, events, EVICTIONS_IN_A_PAGE, reply.basis.as_ref(), reply.coverage.as_ref());
    let paged = Paged::new(visit, reply.evictions.iter().enumerate().collect(), EVICTIONS_IN_A_PAGE, "eviction")?;
    render(Evictions { visit, form, reply: &reply, axis, paged })
}

/// The facts that a card's heading does not have.
fn further_facts(eviction: &Eviction) -> Facts {
    evictions::facts(eviction).into_iter().filter(|(name, _)| !matches!(*name, "Time" | "Cause" | "Node")).collect()
}

fn holders(eviction: &Eviction) -> Table {
    evictions::holders(eviction, Detail::Full)
}
