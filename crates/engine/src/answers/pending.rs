use nodewise_proto::v1::*;
use tonic::Status;

use crate::View;

pub fn explain(_: &View, _: ExplainPendingRequest) -> Result<ExplainPendingResponse, Status> {
    Err(Status::unimplemented("pending"))
}
