use nodewise_proto::v1::*;
use tonic::Status;

use crate::View;

pub fn plan(_: &View, _: PlanShutdownRequest) -> Result<ShutdownPlan, Status> {
    Err(Status::unimplemented("shutdown"))
}

pub fn verify(_: &View, _: VerifyShutdownRequest) -> Result<ShutdownVerification, Status> {
    Err(Status::unimplemented("shutdown"))
}
