//! One of a node's shutdowns, the plan for its next, and a list of the others.

mod chart;
pub(crate) mod fleet;

use askama::Template;
use nodewise_proto::v1::{
    PlanShutdownRequest, ShutdownFilter, ShutdownPlan, ShutdownSummary, ShutdownVerification, VerifyShutdownRequest,
};
use nodewise_wording::{
    Detail, Facts, Tone,
    shutdown::{logind, plan, verification},
};
use tonic::Code;

use self::{chart::Chart, fleet::ShutdownList};
use crate::{
    limits::{Limits, answer_or_reason},
    page::{Page, render},
    show,
    visit::Visit,
};

#[derive(Template)]
#[template(path = "shutdown.html")]
struct ShutdownPage {
    visit: Visit,
    name: String,
    verified: ShutdownVerification,
    /// A record outlives its node, while a plan needs a live one. So this may be the reason why there is none.
    next: Result<ShutdownPlan, String>,
    /// Newest first.
    all: Vec<ShutdownSummary>,
    limits: Limits,
}

pub(crate) async fn shutdown(visit: Visit) -> Page {
    let (name, mut queries, mut limits) = (visit.required("name")?, visit.queries(), Limits::default());
    let request = VerifyShutdownRequest { node: name.clone(), boot_id: visit.get("boot").into() };
    let verified = queries.verify_shutdown(request).await?.into_inner();
    limits.add(&[], &verified.basis);
    let next = match queries.plan_shutdown(PlanShutdownRequest { node: name.clone() }).await {
        Ok(plan) => Ok(plan.into_inner()),
        Err(status) if status.code() == Code::NotFound => Err("There is no Node of this name now.".into()),
        Err(status) if status.code() == Code::FailedPrecondition => Err(format!("Not checked: {}", status.message())),
        Err(status) => return Err(status.into()),
    };
    next.iter().for_each(|plan| limits.add(&[], &plan.basis));
    let filter = ShutdownFilter { node: name.clone(), ..ShutdownFilter::default() };
    let all = answer_or_reason(fleet::newest_first(&visit, filter).await)?.unwrap_or_default();
    limits.add(&[], &all.basis);
    render(ShutdownPage { visit, name, verified, next, all: all.shutdowns, limits })
}

/// The facts that the page's headings do not have.
fn further(facts: Facts) -> Facts {
    facts.into_iter().filter(|(name, _)| !matches!(*name, "Node" | "Verdict" | "Graceful shutdown")).collect()
}
