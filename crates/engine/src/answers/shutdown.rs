//! What a node's shutdown will do, and what its last one did.

use nodewise_proto::v1::{PlanShutdownRequest, ShutdownPlan, ShutdownVerification, VerifyShutdownRequest};
use nodewise_rules::shutdown;
use tonic::Status;

use crate::View;

pub fn plan(view: &View, PlanShutdownRequest { node }: PlanShutdownRequest) -> Result<ShutdownPlan, Status> {
    if view.world.reports.named(&node).is_none() {
        view.node(&node)?;
    }
    let no_plan =
        |reason: &str| Status::failed_precondition(format!("the shutdown of {node} cannot be planned: {reason}"));
    match view.world.with_host(&node, shutdown::plan).map_err(no_plan)? {
        plan if plan.configured.is_none() => Err(no_plan(&plan.armed_reason)),
        plan => Ok(ShutdownPlan { basis: Some(view.basis()), ..plan }),
    }
}

pub fn verify(view: &View, request: VerifyShutdownRequest) -> Result<ShutdownVerification, Status> {
    let (world, node) = (&view.world, &request.node);
    // Records outlive their Node.
    if world.past.shutdowns.named(node).is_none() && world.reports.named(node).is_none() {
        view.node(node)?;
    }
    Ok(ShutdownVerification { basis: Some(view.basis()), ..shutdown::verify(world, node, &request.boot_id) })
}
