//! Who holds the nodes that could go, and what they cost.

use askama::Template;
use nodewise_model::units;
use nodewise_proto::v1::{OwnerShare, RankOwnersRequest, RankOwnersResponse, Saving};
use nodewise_wording::{Detail, Note, Span, Table, cost};

use crate::{
    failure::Failure,
    form::{Field, Form},
    page::{Page, render},
    paging::Paged,
    show,
    visit::Visit,
};

const OWNERS_IN_A_PAGE: usize = 50;

#[derive(Template)]
#[template(path = "cost.html")]
struct Cost<'a> {
    visit: &'a Visit,
    form: &'a Form,
    reply: &'a RankOwnersResponse,
    headers: Vec<String>,
    /// The name and the amount of each figure of the total.
    totals: Vec<(String, String)>,
    paged: Paged<(&'a OwnerShare, Vec<Span>)>,
}

pub(crate) async fn page(visit: Visit) -> Page {
    let fields = [Field::text(&visit, "label", "Owners by label"), Field::namespace(&visit)];
    let form = Form::new(&visit, "Cost by owner", fields);
    form.keep(list(&visit, &form)).await
}

async fn list(visit: &Visit, form: &Form) -> Page {
    let label = visit.get("label");
    if label.contains(['=', ',', ' ']) {
        return Err(Failure::bad_query(format!("`label` is {label:?}, and it must be one label's key, such as team")));
    }
    let (namespace, node_selector) = (visit.namespace(), visit.node_selector());
    let request = RankOwnersRequest { label: label.into(), namespace, node_selector, ..RankOwnersRequest::default() };
    let reply = visit.queries().rank_owners(request).await?.into_inner();
    let Table { headers, mut rows } = cost::owners(&reply, Detail::Full);
    let totals = headers.iter().cloned().zip(rows.pop().into_iter().flatten().map(|cell| cell.text)).skip(1);
    let totals = totals.filter(|(_, amount)| !amount.trim().is_empty()).collect();
    let paged = Paged::new(visit, reply.owners.iter().zip(rows).collect(), OWNERS_IN_A_PAGE, "owner")?;
    render(Cost { visit, form, reply: &reply, headers, totals, paged })
}

impl Cost<'_> {
    /// An owner's part of the money, or of the nodes where the money is not known for all of them.
    fn share(&self, owner: &OwnerShare) -> String {
        let total = self.reply.total.clone().unwrap_or_default();
        let is_priced = total.unpriced_node_count == 0 && total.monthly > Some(0.0);
        let amount = |saving: &Saving| if is_priced { saving.monthly.unwrap_or(0.0) } else { saving.nodes };
        units::percent(owner.share.as_ref().map_or(0.0, amount) / amount(&total).max(f64::MIN_POSITIVE))
    }
}

/// What the figures leave out.
pub(crate) fn notes(reply: &RankOwnersResponse) -> Vec<Note> {
    let unpriced = cost::unpriced_nodes(reply.pricing.as_ref(), &reply.total, Detail::Full);
    cost::unknown_nodes(reply).into_iter().chain(unpriced).collect()
}
