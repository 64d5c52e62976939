//! A node's last shutdown, and the plan for its next.

mod chart;

use askama::Template;
use nodewise_proto::v1::{Basis, PlanShutdownRequest, ShutdownPlan, ShutdownVerification, VerifyShutdownRequest};
use tonic::{Response, Status};

use self::chart::Chart;
use crate::{
    page::{Page, render},
    show,
    visit::Visit,
};

/// A record outlives its node and a plan needs a live one, so either may be missing, with the reason.
#[derive(Template)]
#[template(path = "shutdown.html")]
struct ShutdownPage {
    visit: Visit,
    name: String,
    basis: Option<Basis>,
    last: Result<(ShutdownVerification, Chart), String>,
    next: Result<(ShutdownPlan, Chart), String>,
}

pub(crate) async fn shutdown(visit: Visit) -> Page {
    let (mut queries, name) = (visit.queries(), visit.required("name")?);
    let last = queries.verify_shutdown(VerifyShutdownRequest { node: name.clone(), ..Default::default() }).await;
    let next = queries.plan_shutdown(PlanShutdownRequest { node: name.clone() }).await;
    if let (Err(_), Err(status)) = (&last, &next) {
        return Err(status.clone().into());
    }
    let basis = last.iter().map(|reply| &reply.get_ref().basis).chain(next.iter().map(|reply| &reply.get_ref().basis));
    let basis = basis.flatten().next().cloned();
    render(ShutdownPage {
        visit,
        name,
        basis,
        last: charted(last, Chart::observed),
        next: charted(next, Chart::planned),
    })
}

fn charted<R>(reply: Result<Response<R>, Status>, draw: fn(&R) -> Chart) -> Result<(R, Chart), String> {
    let reply = reply.map_err(|status| status.message().to_owned())?.into_inner();
    let chart = draw(&reply);
    Ok((reply, chart))
}
