//! What a node's shutdown will do, and what its last one did.

use nodewise_proto::v1::{PlanShutdownRequest, ShutdownPlan, ShutdownVerification, VerifyShutdownRequest};
use nodewise_rules::{Past, shutdown};
use tonic::Status;

use crate::{
    View,
    caveat::{self, Caveat},
    history_coverage::HistoryCoverage,
};

pub fn plan(view: &View, PlanShutdownRequest { node }: PlanShutdownRequest) -> Result<ShutdownPlan, Status> {
    if view.world.reports.named(&node).is_none() {
        view.node(&node)?;
    }
    let no_plan =
        |reason: &str| Status::failed_precondition(format!("the shutdown of {node} cannot be planned: {reason}"));
    match view.world.with_host(&node, nodewise_host_rules::shutdown::plan).map_err(|gap| no_plan(&gap.to_string()))? {
        plan if plan.configured.is_none() => Err(no_plan(&plan.armed_reason)),
        plan => Ok(ShutdownPlan { basis: Some(view.basis()), ..plan }),
    }
}

pub fn verify(view: &View, request: VerifyShutdownRequest) -> Result<ShutdownVerification, Status> {
    let (world, node) = (&view.world, &request.node);
    require_node(view, node)?;
    let (verification, mut basis) = (shutdown::verify(world, node, &request.boot_id), view.basis());
    if verification.record.is_none() {
        caveat::append(&mut basis, why_a_record_may_be_missing(&world.past, &request));
    }
    Ok(ShutdownVerification { basis: Some(basis), ..verification })
}

/// Refuses a name that no node has or had. Records and boots outlive their Node.
pub(super) fn require_node(view: &View, node: &str) -> Result<(), Status> {
    let past = &view.world.past;
    if past.shutdowns.named(node).is_some()
        || past.boots.named(node).is_some()
        || view.world.reports.named(node).is_some()
    {
        return Ok(());
    }
    view.node(node).map(drop).map_err(|status| match HistoryCoverage::of_shutdowns(past).start_caveat() {
        Some(note) => {
            let message = format!("{} (No shutdown of it is recorded. {note})", status.message());
            Status::new(status.code(), message)
        }
        None => status,
    })
}

fn why_a_record_may_be_missing(past: &Past, request: &VerifyShutdownRequest) -> Vec<Caveat> {
    if past.since.is_none() {
        return vec![Caveat::NoShutdownHistory];
    }
    let coverage = HistoryCoverage::of_shutdowns(past);
    let records = past.shutdowns.named(&request.node).map_or(0, Vec::len);
    let is_capped = records >= Past::MAX_SHUTDOWNS_PER_NODE && !request.boot_id.is_empty();
    let cap = is_capped.then_some(Caveat::ShutdownsCapped(records));
    cap.into_iter().chain(coverage.start_caveat()).chain(coverage.gap_caveats()).collect()
}
