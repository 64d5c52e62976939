//! What the autoscalers did, newest first.

use std::collections::BTreeSet;

use askama::Template;
use nodewise_proto::{
    all_pages,
    v1::{Decision, ListDecisionsRequest, ListDecisionsResponse},
};
use nodewise_wording::decisions;
use tonic::Status;

use crate::{
    form::{Field, Form},
    limits::require_narrowed,
    page::{Page, render},
    paging::Paged,
    show, since,
    time_axis::{Event, TimeAxis, format_time},
    visit::{Visit, link},
};

const DECISIONS_IN_A_PAGE: usize = 50;

#[derive(Template)]
#[template(path = "decisions.html")]
struct Decisions<'a> {
    visit: &'a Visit,
    form: &'a Form,
    reply: &'a ListDecisionsResponse,
    axis: TimeAxis,
    paged: Paged<(usize, &'a Decision)>,
}

/// Decisions under their days, each with its index in the whole list.
#[derive(Template)]
#[template(path = "decision_list.html")]
pub(crate) struct DecisionList<'a> {
    days: Vec<(String, Vec<(usize, &'a Decision)>)>,
}

/// A parameter of the address, its label, and the field of a decision that it filters by.
type Choice = (&'static str, &'static str, fn(&Decision) -> &str);
const CHOICES: [Choice; 3] =
    [("kind", "Kind", |one| &one.kind), ("group", "Group", |one| &one.node_group), ("zone", "Zone", |one| &one.zone)];

pub(crate) async fn page(visit: Visit) -> Page {
    let unfiltered = ListDecisionsRequest { with_steps: true, ..ListDecisionsRequest::default() };
    let all = newest_first(&visit, unfiltered.clone()).await?;
    // A zone or a group may be gone, so the choices are those that the decisions have.
    let choices = CHOICES.map(|(name, label, field)| {
        let values: BTreeSet<&str> = all.decisions.iter().map(field).filter(|value| !value.is_empty()).collect();
        Field::text(&visit, name, label).among("any", values)
    });
    let others = [Field::text(&visit, "node", "Node"), Field::namespace(&visit)];
    let form = Form::new(&visit, "Decisions", [since::field(&visit)].into_iter().chain(choices).chain(others));
    let list = async {
        let request = ListDecisionsRequest {
            node: visit.get("node").into(),
            zone: visit.get("zone").into(),
            node_group: visit.get("group").into(),
            kinds: Some(visit.get("kind")).into_iter().filter(|kind| !kind.is_empty()).map(String::from).collect(),
            namespace: visit.namespace(),
            since_seconds: since::seconds(&visit)?,
            ..unfiltered.clone()
        };
        let reply = if request == unfiltered { all } else { newest_first(&visit, request).await? };
        let events = reply.decisions.iter().map(|one| Event { lane: decisions::kind(one), time: one.time });
        let axis = TimeAxis::new(&visit, events, DECISIONS_IN_A_PAGE, reply.basis.as_ref(), reply.coverage.as_ref());
        let paged = Paged::new(&visit, reply.decisions.iter().enumerate().collect(), DECISIONS_IN_A_PAGE, "decision")?;
        render(Decisions { visit: &visit, form: &form, reply: &reply, axis, paged })
    };
    form.keep(list).await
}

pub(crate) async fn newest_first(
    visit: &Visit,
    request: ListDecisionsRequest,
) -> Result<ListDecisionsResponse, Status> {
    let (mut queries, namespace) = (visit.queries(), request.namespace.clone());
    let mut reply = all_pages(
        async move |page_token| queries.list_decisions(ListDecisionsRequest { page_token, ..request.clone() }).await,
        |reply| &mut reply.next_page_token,
        |whole, page| whole.decisions.extend(page.decisions),
    )
    .await?;
    require_narrowed(&namespace, &reply.basis)?;
    reply.decisions.reverse();
    Ok(reply)
}

impl Decisions<'_> {
    fn list(&self) -> DecisionList<'_> {
        DecisionList::new(&self.paged.items)
    }
}

impl<'a> DecisionList<'a> {
    pub fn new(entries: &[(usize, &'a Decision)]) -> Self {
        let day = |(_, decision): &(usize, &Decision)| when(decision, "%A, %-d %B %Y");
        let days = entries.chunk_by(|one, other| day(one) == day(other));
        Self { days: days.map(|entries| (day(&entries[0]), entries.to_vec())).collect() }
    }
}

fn when(decision: &Decision, format: &str) -> String {
    decision.time.map(|time| format_time(time.seconds, format)).unwrap_or_default()
}

/// What kind of place each is, its name, and the address of a node's page or of a group's or zone's decisions.
fn places(decision: &Decision) -> Vec<(&'static str, &str, String)> {
    let places = decisions::places(decision).into_iter().map(|(what, name)| match what {
        "node" => (what, name, link("/node", [("name", name)])),
        _ => (what, name, link("/decisions", [(what, name)])),
    });
    places.collect()
}
